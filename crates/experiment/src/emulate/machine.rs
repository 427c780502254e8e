//! Gives a scenario the profile of the machine on which its nodes will really run.

use morpho_coding::Op;
use morpho_curve::Profile;
use morpho_node::SimTime;
use morpho_schemes::Registry;
use tracing::subscriber::{NoSubscriber, with_default};

use super::emulator::{Emulator, check};
use crate::calibration::{self, Measurement};
use crate::{Error, Options, Prepared};

/// How much of a transfer is tried out.
const TRIAL: SimTime = SimTime::from_nanos(1_500_000_000);
/// Less work than this is mostly first uses, and says nothing about the rest.
const LEAST_TRIAL_S: f64 = 0.001;

/// The scenario with this machine's profile, or as it is if it names a `cpu.profile`.
///
/// The operations that the transfer uses are measured, and its start is tried out on 127.0.0.1,
/// which takes a few seconds; `progress` gets the steps done and in all. It refuses what
/// [`Emulator::new`] would.
pub fn on_this_machine(
    prepared: Prepared,
    registry: &Registry,
    progress: impl FnMut(usize, usize),
) -> Result<Prepared, Error> {
    check(&prepared)?;
    if prepared.names_profile() {
        return Ok(prepared);
    }
    // The log is for the user's transfer.
    with_default(NoSubscriber::new(), || measure(prepared, registry, progress))
}

fn measure(
    prepared: Prepared,
    registry: &Registry,
    progress: impl FnMut(usize, usize),
) -> Result<Prepared, Error> {
    let nodes = prepared.under_model().run(&Options::default(), &mut |_| ())?.result.nodes;
    let is_used = |op: &Op| nodes.iter().any(|it| it.cpu_s_by_operation.contains_key(op.name()));
    let used = Vec::from_iter(Op::ALL.iter().copied().filter(is_used));
    let (mut profile, pace) = calibration::calibrate_for(Some(&used), progress)?;
    let prepared =
        prepared.with_profile(&profile, Measurement { pace, trial_factor: None }, registry)?;
    let Some((priced, took)) = busiest(&trial(&prepared, &profile)?) else { return Ok(prepared) };
    profile.fit(priced, took);
    let trial_factor = Some(took as f64 / priced as f64);
    prepared.with_profile(&profile, Measurement { pace, trial_factor }, registry)
}

/// One node's jobs in a trial, in seconds before any slowdown.
struct Jobs {
    priced: f64,
    took: f64,
    slowdown: f64,
}

/// Times the jobs of the nodes that have `profile`, at the start of the transfer. They take longer
/// than their operations alone, as sockets and other nodes have filled the caches in between.
fn trial(prepared: &Prepared, profile: &Profile) -> Result<Vec<Jobs>, Error> {
    let mut emulator = Emulator::new(prepared)?;
    emulator.transfer.time_limit = emulator.transfer.time_limit.min(TRIAL);
    let reports = emulator.reports_on_loopback(None, &|_| ())?;
    let text = profile.to_text();
    let nodes =
        reports.iter().zip(prepared.cpus()).filter(|(_, cpu)| cpu.profile.to_text() == text);
    let jobs = nodes.map(|(report, cpu)| Jobs {
        priced: report.node.cpu_s / cpu.slowdown,
        took: report.fidelity.steady_cpu_s.unwrap_or(report.fidelity.real_cpu_s),
        slowdown: cpu.slowdown,
    });
    Ok(jobs.collect())
}

/// The picoseconds of the busiest node by the profile, and of the one that really was. Those decide
/// the goodput, while idle nodes, whose jobs start coldest, would inflate a mean.
fn busiest(nodes: &[Jobs]) -> Option<(u128, u128)> {
    let most = |time: fn(&Jobs) -> f64| nodes.iter().map(time).fold(0.0, f64::max);
    let (priced, took) = (most(|it| it.priced * it.slowdown), most(|it| it.took * it.slowdown));
    (most(|it| it.priced) >= LEAST_TRIAL_S)
        .then_some(((priced * 1e12) as u128, (took * 1e12) as u128))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_busiest_nodes_count_and_a_short_trial_not_at_all() {
        let jobs = |priced, took, slowdown| Jobs { priced, took, slowdown };
        let factor = |nodes: &[Jobs]| busiest(nodes).map(|(priced, took)| 100 * took / priced);
        assert_eq!(factor(&[jobs(0.5, 0.75, 10.0), jobs(0.125, 0.5, 10.0)]), Some(150));
        assert_eq!(factor(&[jobs(0.25, 0.25, 64.0), jobs(0.5, 1.0, 1.0)]), Some(100));
        assert_eq!(factor(&[jobs(0.5, 0.5, 2.0), jobs(0.25, 0.625, 2.0)]), Some(125));
        assert_eq!(factor(&[jobs(0.0005, 0.005, 10.0)]), None);
        assert_eq!([factor(&[jobs(0.0, 0.5, 1.0)]), factor(&[])], [None; 2]);
    }
}
