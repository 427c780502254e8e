//! Times a scheme that tags generations: as a transfer uses it, and in the tables of Oswald (2005).

use std::collections::BTreeMap;

use morpho_coding::{Meter, Op, Shape, Stream};
use morpho_curve::{Crypto, Profile};
use morpho_mova::tables::{self, Line};
use morpho_mova::{Claim, Purpose};

use super::row::{Operation, Row, Workload};
use super::timing::{rounded, time, time_once};
use crate::generation::mova_kind;
use crate::rig::Failure;
use crate::{Agent, SchemeHandle, Transfer};

/// The claims that are checked together, beside one alone.
const BATCH: usize = 8;
const SOURCE: usize = 0;

#[derive(Default)]
struct Samples {
    times_us: Vec<f64>,
    meter: Meter,
    /// What the sink sends as its challenge.
    bytes: Option<usize>,
}

/// A line of a table, with each round's time and the iterations of every input so far.
struct Measured {
    line: Line,
    times_us: Vec<f64>,
    iterations: Vec<usize>,
}

pub(super) struct Trial {
    scheme: SchemeHandle,
    transfer: Transfer,
    stream: Stream,
    /// The source and a sink, from the first round on.
    agents: Option<[Agent; 2]>,
    /// Each sample takes new ones, as a source remembers its tags.
    generation: u32,
    samples: BTreeMap<(Operation, usize), Samples>,
    lines: Vec<Measured>,
}

impl Trial {
    pub(super) fn new(scheme: &SchemeHandle) -> Self {
        let mut transfer = Transfer::example(Shape::new(1, 1), 1);
        transfer.generations = u32::MAX;
        let (stream, samples) = (Stream::new(1, "bench tags", 0), BTreeMap::new());
        let scheme = scheme.clone();
        Self { scheme, transfer, stream, agents: None, generation: 0, samples, lines: Vec::new() }
    }

    fn start(&mut self) -> Result<[Agent; 2], Failure> {
        if let Some(kind) = mova_kind(self.scheme.info().name) {
            let blank = |line| Measured { line, times_us: Vec::new(), iterations: Vec::new() };
            self.lines = tables::lines(kind, &mut self.stream).into_iter().map(blank).collect();
        }
        let dealer =
            self.scheme.deal(&self.transfer, Crypto::Real).map_err(|why| why.to_string())?;
        let secret = |node: usize| Stream::new(1, "bench weights", node as u64);
        Ok([SOURCE, self.transfer.sinks[0]].map(|node| dealer.agent(node, secret(node))))
    }

    /// The work gives the bytes of its challenge, if any, or `None` if its verdict is wrong.
    fn sample(
        &mut self,
        key: (Operation, usize),
        work: impl FnMut(&mut Meter) -> Option<Option<usize>>,
    ) -> Result<(), Failure> {
        let (us, meter, outcome) = time(work);
        let samples = self.samples.entry(key).or_default();
        samples.times_us.push(us / key.1 as f64);
        (samples.meter, samples.bytes) = (meter, outcome.ok_or("it gave a wrong verdict")?);
        Ok(())
    }

    fn use_tags(&mut self, [source, sink]: &mut [Agent; 2]) -> Result<(), Failure> {
        let (source, sink) = source.tagger().zip(sink.tagger()).ok_or("it makes no tags")?;
        let mut generation = self.generation;
        let mut claim = |meter: &mut Meter| {
            generation += 1;
            source.own(generation, || [], meter)
        };
        let claims = Vec::from_iter((0..BATCH).map(|_| claim(&mut Meter::new())));
        self.sample((Operation::Sign, 1), |meter| (!claim(meter).tag.is_empty()).then_some(None))?;
        self.generation = generation;
        let Some(key) = source.secret_key() else {
            return [1, BATCH].into_iter().try_for_each(|count| {
                self.sample((Operation::Verify, count), |meter| {
                    sink.check(0, &claims[..count], meter).iter().all(|&is| is).then_some(None)
                })
            });
        };
        let wrong = [Claim::new(claims[0].digest, claims[1].tag.clone())];
        for (operation, purpose, claims) in [
            (Operation::Confirm, Purpose::Confirm, &claims[..1]),
            (Operation::Confirm, Purpose::Confirm, &claims[..]),
            (Operation::Deny, Purpose::Deny, &wrong[..]),
        ] {
            self.sample((operation, claims.len()), |meter| {
                let (mut verifier, challenge) = sink.challenge(0, purpose, claims, meter).ok()?;
                let is_known = |_| purpose == Purpose::Confirm;
                let prover = key.commit(purpose, claims, &challenge, is_known, meter).ok()?;
                let nonce =
                    prover.open(key.public(), &verifier.reveal(prover.commitment()), meter)?;
                verifier.accepts(&nonce, meter).then_some(Some(challenge.len()))
            })?;
        }
        Ok(())
    }
}

impl super::trial::Trial for Trial {
    fn about(&self) -> (&'static str, Workload) {
        (self.scheme.info().name, Workload::Undeniable)
    }

    fn round(&mut self) -> Result<(), Failure> {
        let mut agents = self.agents.take().map_or_else(|| self.start(), Ok)?;
        self.use_tags(&mut agents)?;
        self.agents = Some(agents);
        for Measured { line, times_us, iterations } in &mut self.lines {
            let runs = Vec::from_iter((0..line.inputs).map(|_| (line.draw)(&mut self.stream)));
            let (us, counts) =
                time_once(|| Vec::from_iter(runs.into_iter().filter_map(|run| run())));
            times_us.push(us / line.inputs as f64);
            iterations.extend(counts);
        }
        Ok(())
    }

    fn rows(&self, profile: &Profile) -> Vec<Row> {
        let caveat = self.scheme.info().caveat.map(String::from);
        let used = self.samples.iter().map(|(&(operation, batch), samples)| Row {
            batch,
            metered_us: rounded(profile.total(&samples.meter) as f64 / 1e6 / batch as f64),
            pairings: samples.meter.count(Op::MillerLoop) as f64 / batch as f64,
            signature_bytes: self.scheme.material_bytes(&self.transfer),
            caveat: caveat.clone(),
            proof_bytes: samples.bytes,
            ..Row::timed(self.about(), operation, &samples.times_us)
        });
        let listed = self.lines.iter().map(|Measured { line, times_us, iterations }| {
            let mean = iterations.iter().sum::<usize>() as f64 / iterations.len() as f64;
            Row {
                table: Some(line.table),
                case: Some(line.name.clone()),
                iterations: (!iterations.is_empty()).then(|| rounded(mean)),
                ..Row::timed(self.about(), Operation::Table, times_us)
            }
        });
        used.chain(listed).collect()
    }
}
