//! Measures signing, verifying and combining on the real curve.
//!
//! Times are the calling thread's CPU time per packet, and include encoding, parsing and subgroup
//! checks. Within each shape the schemes take turns, round after round, so that a drifting machine
//! treats them alike. Every verdict is checked, so a scheme cannot be fast by being wrong.
//!
//! ```
//! use morpho_schemes::Registry;
//! use morpho_schemes::bench::{self, Operation, Plan};
//!
//! let mut plan = Plan::empty();
//! (plan.symbols, plan.generation_sizes) = (vec![4], vec![2]);
//! let schemes = Vec::from_iter(Registry::builtin().get("cat12"));
//! let rows = bench::run(&schemes, &plan, |_| ())?;
//! let sign = rows.iter().find(|row| row.operation == Operation::Sign);
//! assert!(sign.is_some_and(|row| row.signature_bytes == 80 && row.median_us > 0.0));
//! # Ok::<(), bench::BenchError>(())
//! ```

mod cell;
mod curves;
mod functions;
mod handling;
mod row;
mod subject;
mod timing;
mod trial;
mod undeniable;

#[doc(hidden)]
pub use handling::SignatureChore;
pub use morpho_arkworks::Curve;
use morpho_arkworks::Scheme;
use morpho_coding::Shape;
use morpho_curve::Profile;

use crate::function::{Function, Handle};
use crate::{Family, SchemeHandle, Unsupported};
use cell::Cell;
pub use row::{Operation, Row, Workload};
use subject::Subject;
use trial::Trial;

/// The shape of a packet at the default MTU.
const PACKET: Shape = Shape { generation_size: 16, symbols: 41 };
/// A shape stops after two rounds once it has taken this many microseconds for one scheme.
const PATIENCE_US: f64 = 250_000.0;
const MAX_LENGTH: usize = 1024;
const MAX_BATCH: usize = 4096;
const MAX_ROUNDS: usize = 1000;

/// What to measure. The default takes a minute or so.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// Batch sizes for [`Workload::Packet`].
    pub batches: Vec<usize>,
    /// Packet lengths for [`Workload::Grid`].
    pub symbols: Vec<usize>,
    /// Generation sizes for [`Workload::Grid`].
    pub generation_sizes: Vec<usize>,
    /// Numbers of sources for [`Workload::Signers`].
    pub signers: Vec<usize>,
    /// Whether to run [`Workload::AranhaPagnin`].
    pub aranha_pagnin: bool,
    /// Percentages of bad signatures for [`Workload::Invalid`]. None by default, as each takes
    /// seconds for each scheme.
    pub invalid_percents: Vec<usize>,
    /// Numbers of readings for [`Workload::WeightedSum`] and [`Workload::Variance`].
    pub readings: Vec<usize>,
    /// The schemes for those two workloads. None by default.
    pub function_schemes: Vec<Handle>,
    /// Whether to run [`Workload::Undeniable`].
    pub undeniable: bool,
    /// The curves on which `ara19` and `sch18`, if they are among the schemes, also run
    /// [`Workload::AranhaPagnin`] with arkworks. None by default.
    pub curves: Vec<Curve>,
    /// Samples of each figure. In the grid and with several signers, slow ones stop at two; slow
    /// keys for a function are made once.
    pub rounds: usize,
    /// The profile that [`Row::metered_us`] is priced with.
    pub profile: Profile,
}

impl Default for Plan {
    fn default() -> Self {
        let lengths = vec![1, 2, 8, 32, 128];
        Self {
            batches: vec![64],
            symbols: lengths.clone(),
            generation_sizes: lengths,
            signers: vec![1, 2, 4, 8, 16],
            aranha_pagnin: true,
            readings: vec![20],
            undeniable: true,
            ..Self::empty()
        }
    }
}

impl Plan {
    /// A plan with no workload yet.
    pub fn empty() -> Self {
        Self {
            batches: Vec::new(),
            symbols: Vec::new(),
            generation_sizes: Vec::new(),
            signers: Vec::new(),
            aranha_pagnin: false,
            invalid_percents: Vec::new(),
            readings: Vec::new(),
            function_schemes: Vec::new(),
            undeniable: false,
            curves: Vec::new(),
            rounds: 3,
            profile: Profile::reference(),
        }
    }

    /// Refuses a value outside its limits. [`run`] does this too.
    pub fn check(&self) -> Result<(), BenchError> {
        for (what, values, least, most) in [
            ("batch size", &self.batches[..], 1, MAX_BATCH),
            ("number of symbols", &self.symbols, 1, MAX_LENGTH),
            ("generation size", &self.generation_sizes, 1, MAX_LENGTH),
            ("number of signers", &self.signers, 1, PACKET.generation_size),
            ("percentage of invalid signatures", &self.invalid_percents, 0, 100),
            ("number of readings", &self.readings, 1, Function::MAX_READINGS),
            ("number of rounds", &[self.rounds], 1, MAX_ROUNDS),
        ] {
            if let Some(&value) = values.iter().find(|value| !(least..=most).contains(value)) {
                return Err(BenchError::OutOfRange { what, value, least, most });
            }
        }
        Ok(())
    }

    /// The workloads that a scheme for functions refuses, and why. [`run`] leaves them out.
    pub fn refusals(&self) -> Vec<(Workload, Unsupported)> {
        self.function_trials().into_iter().flatten().filter_map(Result::err).collect()
    }

    /// The trials that take turns, group by group.
    fn trials(&self, schemes: &[SchemeHandle]) -> Vec<Vec<Box<dyn Trial>>> {
        fn boxed(trials: impl Iterator<Item = impl Trial + 'static>) -> Vec<Box<dyn Trial>> {
            trials.map(|trial| Box::new(trial) as _).collect()
        }
        let tags =
            schemes.iter().filter(|it| self.undeniable && it.info().family == Family::Generation);
        let is_chosen = |scheme: &&Scheme| schemes.iter().any(|it| it.info().name == scheme.name());
        let on_curves =
            |&scheme| self.curves.iter().map(move |&curve| curves::Trial::new(scheme, curve));
        let functions =
            self.function_trials().into_iter().map(|it| boxed(it.into_iter().flatten()));
        let others = [
            boxed(tags.map(undeniable::Trial::new)),
            boxed(Scheme::ALL.iter().filter(is_chosen).flat_map(on_curves)),
        ];
        functions.chain(others).collect()
    }

    /// For each workload and number of readings, a trial of each scheme.
    fn function_trials(&self) -> Vec<Vec<Result<functions::Trial, (Workload, Unsupported)>>> {
        let mut trials = Vec::new();
        for workload in [Workload::WeightedSum, Workload::Variance] {
            for &readings in &self.readings {
                let task = functions::task(workload, readings);
                let trial = |scheme| functions::Trial::new(scheme, workload, &task.clone()?);
                let all = self.function_schemes.iter().map(trial);
                trials.push(all.map(|trial| trial.map_err(|why| (workload, why))).collect());
            }
        }
        trials
    }

    fn cells(&self) -> Vec<Cell> {
        let cell = |workload, shape: Shape| Cell {
            workload,
            shape,
            signers: 1,
            coefficient_bits: 8,
            batches: vec![shape.generation_size],
            invalid_percents: Vec::new(),
        };
        let mut cells = Vec::new();
        if !self.batches.is_empty() {
            let batches = self.batches.clone();
            cells.push(Cell { batches, ..cell(Workload::Packet, PACKET) });
        }
        for &generation_size in &self.generation_sizes {
            let shapes = self.symbols.iter().map(|&n| Shape::new(generation_size, n));
            cells.extend(shapes.map(|shape| cell(Workload::Grid, shape)));
        }
        for &signers in &self.signers {
            cells.push(Cell { signers, ..cell(Workload::Signers, PACKET) });
        }
        if self.aranha_pagnin {
            cells.push(Cell {
                signers: 10,
                coefficient_bits: 32,
                batches: vec![1],
                ..cell(Workload::AranhaPagnin, Shape::new(160, 1))
            });
        }
        if !self.invalid_percents.is_empty() {
            cells.push(Cell {
                batches: vec![1024],
                invalid_percents: self.invalid_percents.clone(),
                ..cell(Workload::Invalid, PACKET)
            });
        }
        cells
    }
}

/// How far a benchmark has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Steps finished.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
    /// The workload of the last step.
    pub workload: Workload,
    /// Its scheme.
    pub scheme: &'static str,
}

/// Why a benchmark did not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BenchError {
    /// The plan asks for too much or too little.
    #[error("{value} cannot be a {what}; choose from {least} to {most}")]
    #[non_exhaustive]
    OutOfRange {
        /// Which setting.
        what: &'static str,
        /// What was asked.
        value: usize,
        /// The least allowed.
        least: usize,
        /// The most allowed.
        most: usize,
    },
    /// A scheme gave a wrong result.
    #[error("`{scheme}` cannot be measured: {failure}; run its conformance checks")]
    #[non_exhaustive]
    Scheme {
        /// Its name.
        scheme: &'static str,
        /// What it did.
        failure: String,
    },
    /// Both the CPU clock and the wall clock move in steps longer than an operation.
    #[error("no clock of this system is fine enough to time an operation; use another machine")]
    CoarseClock,
}

/// Measures each scheme, and the plan's schemes for functions, in each workload that suits it.
/// `none` suits none.
pub fn run(
    schemes: &[SchemeHandle],
    plan: &Plan,
    mut progress: impl FnMut(Progress),
) -> Result<Vec<Row>, BenchError> {
    plan.check()?;
    if !morpho_curve::Clock::best().is_fine() {
        return Err(BenchError::CoarseClock);
    }
    let cells = plan.cells();
    let suited = |cell: &Cell| schemes.iter().filter(|scheme| cell.suits(scheme)).count();
    let trials = plan.trials(schemes);
    let total = cells.iter().map(suited).sum::<usize>() * (1 + plan.rounds)
        + trials.iter().flatten().count() * plan.rounds;
    let (mut rows, mut done) = (Vec::new(), 0);
    for cell in &cells {
        let workload = cell.workload;
        let mut step = |scheme: &'static str| {
            done += 1;
            progress(Progress { done, total, workload, scheme });
            move |failure| BenchError::Scheme { scheme, failure }
        };
        let mut subjects = Vec::new();
        for scheme in schemes.iter().filter(|scheme| cell.suits(scheme)) {
            let subject = Subject::new(scheme, cell, &plan.profile);
            subjects.push(subject.map_err(step(scheme.info().name))?);
        }
        let may_stop = !matches!(workload, Workload::Packet | Workload::Invalid);
        for round in 0..plan.rounds {
            for subject in &mut subjects {
                let enough = may_stop && round >= 2 && subject.spent_us() > PATIENCE_US;
                let outcome = if enough { Ok(()) } else { subject.round() };
                outcome.map_err(step(subject.name()))?;
            }
        }
        rows.extend(subjects.into_iter().flat_map(Subject::into_rows));
    }
    for mut trials in trials {
        for _ in 0..plan.rounds {
            for trial in &mut trials {
                let (scheme, workload) = trial.about();
                trial.round().map_err(|failure| BenchError::Scheme { scheme, failure })?;
                done += 1;
                progress(Progress { done, total, workload, scheme });
            }
        }
        rows.extend(trials.iter().flat_map(|trial| trial.rows(&plan.profile)));
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Registry;

    #[test]
    fn a_plan_gives_one_row_for_each_operation_and_shape_that_suits_a_scheme() {
        let schemes = ["none", "sch17", "li18"].map(|name| Registry::builtin().get(name).unwrap());
        let plan = Plan {
            batches: vec![20],
            symbols: vec![1],
            generation_sizes: vec![1, 3],
            signers: vec![3],
            rounds: 2,
            ..Plan::empty()
        };
        let mut steps = Vec::new();
        let rows = run(&schemes, &plan, |step| steps.push((step.done, step.total))).unwrap();
        assert_eq!(steps, Vec::from_iter((1..=21).map(|done| (done, 21))));
        assert_eq!(rows.len(), 7 * 5);
        for row in &rows {
            assert!(0.0 < row.min_us && row.min_us <= row.median_us && row.median_us <= row.max_us);
            assert_eq!((row.samples, row.known_forgery.is_some()), (2, row.scheme == "li18"));
        }
        let pairings = |workload, scheme: &str, operation| {
            let key = (workload, scheme, operation);
            let row = rows.iter().find(|r| (r.workload, &*r.scheme, r.operation) == key);
            row.unwrap().pairings
        };
        assert_eq!(pairings(Workload::Signers, "li18", Operation::VerifyCoded), 4.0);
        // Two generations: a certificate each, then g + 1.
        assert_eq!(pairings(Workload::Packet, "sch17", Operation::VerifyBatch), 7.0 / 20.0);
    }

    #[test]
    fn a_function_is_measured_under_each_kind_of_key_that_a_scheme_has() {
        let schemes = ["ara19", "cft22"].map(|name| Registry::builtin().function_scheme(name));
        let function_schemes = schemes.into_iter().flatten().collect();
        let plan = Plan { readings: vec![3], function_schemes, rounds: 2, ..Plan::empty() };
        let mut steps = Vec::new();
        let rows = run(&[], &plan, |step| steps.push((step.done, step.total))).unwrap();
        assert_eq!(steps, Vec::from_iter((1..=6).map(|done| (done, 6))));
        assert_eq!(rows.len(), 5 + 8 + 8);
        assert!(matches!(plan.refusals()[..], [(Workload::Variance, _)]));
        let key = (Workload::Variance, Operation::Verify);
        let verify = rows.iter().find(|row| (row.workload, row.operation) == key).unwrap();
        assert_eq!((verify.pairings, verify.proof_bytes, verify.samples), (9.0, Some(480), 2));
        assert_eq!(verify.caveat.as_deref(), Some("reconstruction"));
    }

    #[test]
    fn tags_are_measured_as_they_are_used_and_in_oswalds_tables() {
        let schemes =
            ["mova-jacobi", "bls-generation"].map(|name| Registry::builtin().get(name).unwrap());
        let rows =
            run(&schemes, &Plan { undeniable: true, rounds: 1, ..Plan::empty() }, |_| ()).unwrap();
        let find = |operation| rows.iter().find(|row| row.operation == operation).unwrap();
        let challenges = [Operation::Confirm, Operation::Deny].map(|it| find(it).proof_bytes);
        assert_eq!(challenges, [Some(10_240), Some(409_800)]);
        assert_eq!(
            (find(Operation::Verify).pairings, find(Operation::Verify).signature_bytes),
            (2.0, 48)
        );
        let euclid = find(Operation::Table);
        assert_eq!((euclid.table, euclid.case.as_deref()), (Some(4), Some("Euclid's way")));
        assert!(euclid.iterations.is_some_and(|mean| (mean / 188.0 - 1.0).abs() < 0.05));
        assert!(rows.iter().all(|row| row.workload == Workload::Undeniable && row.curve.is_none()));
    }

    #[test]
    fn a_plan_past_its_limits_is_refused_at_once() {
        let plan = Plan { symbols: vec![1, 0], ..Plan::default() };
        let error = run(&[], &plan, |_| ()).unwrap_err().to_string();
        assert_eq!(error, "0 cannot be a number of symbols; choose from 1 to 1024");
    }
}
