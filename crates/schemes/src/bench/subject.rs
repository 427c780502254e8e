//! One scheme at one shape: its packets, and the stopwatch.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::Range;
use std::sync::LazyLock;

use morpho_coding::{CodedPacket, Factors, Op, Symbol, combine};
use morpho_curve::{Crypto, Profile};

use super::cell::Cell;
use super::timing::time_once;
use super::{Operation, Row, Workload};
use crate::rig::{Failure, Rig, Signed};
use crate::{Family, Message, SchemeHandle, Sealed, Verdict};

/// A sample repeats its operation until it has run for this many microseconds.
const SAMPLE_US: f64 = 500.0;

/// Microseconds that reading the clock takes; it is a system call.
static CLOCK_US: LazyLock<f64> =
    LazyLock::new(|| (0..100).map(|_| time_once(|| ()).0).fold(f64::MAX, f64::min));

/// What some work took.
#[derive(Clone, Copy, Default)]
struct Cost {
    measured_us: f64,
    metered_us: f64,
    pairings: f64,
}

impl Cost {
    /// Adds `share` of `other`.
    fn plus(self, share: f64, other: Self) -> Self {
        Self {
            measured_us: self.measured_us + share * other.measured_us,
            metered_us: self.metered_us + share * other.metered_us,
            pairings: self.pairings + share * other.pairings,
        }
    }
}

/// A packet on its way: the sender, the receiver and the signature's bytes.
#[derive(Clone)]
struct Sent {
    signed: Signed,
    hop: (usize, usize),
    bytes: Vec<u8>,
    valid: bool,
}

/// An operation, its batch size and its percentage of bad packets.
type Key = (Operation, usize, usize);

pub(super) struct Subject<'a> {
    rig: Rig,
    cell: &'a Cell,
    profile: &'a Profile,
    materials: Vec<Vec<Option<Vec<u8>>>>,
    /// The first source's first two rows, or its only one.
    source_rows: Vec<Sent>,
    /// A mix of all rows under the cell's coefficients.
    coded: Option<Sent>,
    /// Enough packets for the largest batch, a generation's worth at a time.
    batch: Vec<Sent>,
    /// A generation's worth of packets at the combiner, each from one source.
    inputs: Vec<Signed>,
    /// The rows that are signed again and again, each time in a generation of their own.
    rows: Vec<CodedPacket>,
    next_generation: u32,
    samples: BTreeMap<Key, Vec<Cost>>,
    spent_us: f64,
}

impl<'a> Subject<'a> {
    pub(super) fn new(
        scheme: &SchemeHandle,
        cell: &'a Cell,
        profile: &'a Profile,
    ) -> Result<Self, Failure> {
        let mut transfer = Rig::transfer(scheme, cell.shape, cell.signers);
        transfer.generations = 1 << 24;
        let rig = Rig::new(scheme, transfer, Crypto::Real)?;
        let packets = cell.batches.iter().copied().max().unwrap_or(1);
        let generations = packets.div_ceil(cell.shape.generation_size) as u32;
        let mut subject = Self {
            rows: rig.rows(0),
            rig,
            cell,
            profile,
            materials: Vec::new(),
            source_rows: Vec::new(),
            coded: None,
            batch: Vec::new(),
            inputs: Vec::new(),
            next_generation: generations,
            samples: BTreeMap::new(),
            spent_us: 0.0,
        };
        let recodes = scheme.info().family == Family::Homomorphic;
        for generation in 0..generations {
            let rows = subject.rig.rows(generation);
            subject.materials.push(subject.rig.announce(generation, &rows));
            if recodes && cell.workload != Workload::Invalid {
                subject.prepare_coded(generation, &rows, packets)?;
            } else {
                subject.prepare_forwarded(generation, rows)?;
            }
        }
        subject.batch.truncate(packets);
        // Builds the fixed tables and each node's one-off keys, which are set-up.
        let first = subject.source_rows[0].clone();
        subject.receive(std::slice::from_ref(&first), true)?;
        if subject.batch[0].hop != first.hop {
            let (from, to) = subject.batch[0].hop;
            let held = subject.rig.hop(&[first.signed], first.hop.0, from)?.remove(0);
            let forwarded = subject.send(held, (from, to))?;
            subject.receive(&[forwarded], true)?;
        }
        Ok(subject)
    }

    fn send(&mut self, signed: Signed, hop: (usize, usize)) -> Result<Sent, Failure> {
        let bytes = self.rig.seal(&signed, hop.0, hop.1)?;
        Ok(Sent { signed, hop, bytes, valid: true })
    }

    /// Source rows: straight to the combiner, or along the whole route if relays sign the path.
    fn prepare_forwarded(
        &mut self,
        generation: u32,
        rows: Vec<CodedPacket>,
    ) -> Result<(), Failure> {
        let [combiner, relay, sink] = self.rig.route();
        let (mut packets, mut hop) = (self.rig.sign(generation, rows), (0, combiner));
        if self.rig.scheme.info().family == Family::Path {
            packets = self.rig.hop(&packets, 0, combiner)?;
            (packets, hop) = (self.rig.hop(&packets, combiner, relay)?, (relay, sink));
        }
        for signed in packets {
            let sent = self.send(signed, hop)?;
            self.batch.push(sent);
        }
        self.source_rows = self.batch.iter().take(2).cloned().collect();
        Ok(())
    }

    /// Signing every row of a large generation would take longer than measuring. So each source
    /// signs two mixes of all its rows, and the packets are made from those, which costs a verifier
    /// or a combiner the same.
    fn prepare_coded(
        &mut self,
        generation: u32,
        rows: &[CodedPacket],
        wanted: usize,
    ) -> Result<(), Failure> {
        let [combiner, _, sink] = self.rig.route();
        let factors = Factors::Narrow(self.cell.coefficient_bits);
        let sources = self.rig.sources(generation);
        let mut mixes = Vec::new();
        for (source, own) in &sources {
            let rig = &mut self.rig;
            let own_rows: Vec<&CodedPacket> = rows[own.clone()].iter().collect();
            for _ in 0..2 {
                let factors = factors.draw(own.len(), &mut rig.stream);
                let packet = combine(&own_rows, &factors, &mut rig.meter);
                let signature =
                    rig.agents[*source].sign(Message::coded(generation, &packet), &mut rig.meter);
                let signed = Signed { generation, slot: 0, packet, signature };
                mixes.extend(rig.hop(&[signed], *source, combiner)?);
            }
        }
        let count = wanted.min(rows.len());
        let mut packets = self.rig.recode(combiner, &mixes, count, Factors::Narrow(8));
        if generation == 0 {
            let first_mixes: Vec<Signed> = mixes.iter().step_by(2).cloned().collect();
            packets[0] = self.rig.sum(combiner, &first_mixes);
            self.coded = Some(self.send(packets[0].clone(), (combiner, sink))?);
            for ((_, own), pair) in sources.iter().zip(mixes.chunks(2)) {
                let inputs = self.rig.recode(combiner, pair, own.len(), Factors::Narrow(12));
                self.inputs.extend(inputs);
            }
            let first_rows = rows[..sources[0].1.len().min(2)].to_vec();
            for signed in self.rig.sign(0, first_rows) {
                let sent = self.send(signed, (0, combiner))?;
                self.source_rows.push(sent);
            }
        }
        for signed in packets {
            let sent = self.send(signed, (combiner, sink))?;
            self.batch.push(sent);
        }
        Ok(())
    }

    pub(super) fn name(&self) -> &'static str {
        self.rig.scheme.info().name
    }

    pub(super) fn spent_us(&self) -> f64 {
        self.spent_us
    }

    /// Takes one sample of everything.
    pub(super) fn round(&mut self) -> Result<(), Failure> {
        if self.cell.workload == Workload::Invalid {
            return self.round_with_bad_packets();
        }
        self.sample((Operation::Sign, 1, 0), Self::sign)?;
        self.sample((Operation::VerifySource, 1, 0), Self::verify_source)?;
        for &size in &self.cell.batches {
            let batch = self.batch[..size].to_vec();
            self.sample((Operation::VerifyBatch, size, 0), |s| s.receive(&batch, true))?;
        }
        if let Some(coded) = self.coded.clone().map(|sent| [sent]) {
            // The batch has left generation 0 cached.
            self.sample((Operation::VerifyCoded, 1, 0), |s| s.receive(&coded, false))?;
            self.sample((Operation::Combine, 1, 0), Self::combine)?;
        }
        Ok(())
    }

    fn round_with_bad_packets(&mut self) -> Result<(), Failure> {
        let honest = self.batch.clone();
        self.sample((Operation::VerifySource, 1, 0), |subject| {
            let mut total = Cost::default();
            for (index, sent) in honest.chunks(1).enumerate() {
                let cost = subject.receive(sent, index % subject.rows.len() == 0)?;
                total = total.plus(1.0 / honest.len() as f64, cost);
            }
            Ok(total)
        })?;
        for &percent in &self.cell.invalid_percents {
            let (mut batch, mut order) = (honest.clone(), Vec::from_iter(0..honest.len()));
            self.rig.stream.shuffle(&mut order);
            for &index in &order[..honest.len() * percent / 100] {
                batch[index].signed.packet.payload_mut()[0] += Symbol::random(&mut self.rig.stream);
                batch[index].valid = false;
            }
            let key = (Operation::VerifyBatch, batch.len(), percent);
            self.sample(key, |subject| subject.receive(&batch, true))?;
        }
        Ok(())
    }

    fn sample(
        &mut self,
        key: Key,
        mut work: impl FnMut(&mut Self) -> Result<Cost, Failure>,
    ) -> Result<(), Failure> {
        let (start, mut total, mut count) = (self.spent_us, Cost::default(), 0.0);
        while self.spent_us - start < SAMPLE_US {
            total = total.plus(1.0, work(self)?);
            count += 1.0;
        }
        self.samples.entry(key).or_default().push(Cost::default().plus(1.0 / count, total));
        Ok(())
    }

    fn time<T>(
        &mut self,
        work: impl FnOnce(&mut Rig) -> Result<T, Failure>,
    ) -> Result<Cost, Failure> {
        self.rig.meter.clear();
        self.rig.verdicts.clear();
        let (elapsed_us, outcome) = time_once(|| work(&mut self.rig));
        // Quick work may read as zero, and a sample must still end.
        self.spent_us += elapsed_us.max(1.0);
        outcome.map(|_| Cost {
            measured_us: (elapsed_us - *CLOCK_US).max(0.001),
            metered_us: self.profile.total(&self.rig.meter) as f64 / 1e6,
            pairings: self.rig.meter.count(Op::MillerLoop) as f64,
        })
    }

    /// The mean over the first source's rows, from at most two runs of `length` rows. The first run
    /// also pays for the generation, and the second stands for all later ones.
    fn per_row(
        &mut self,
        length: usize,
        mut run: impl FnMut(&mut Self, Range<usize>) -> Result<Cost, Failure>,
    ) -> Result<Cost, Failure> {
        let rows = self.rig.sources(0)[0].1.len();
        let first = Cost::default().plus(1.0 / rows as f64, run(self, 0..length.min(rows))?);
        let second = length..rows.min(2 * length);
        if second.is_empty() {
            return Ok(first);
        }
        let runs = (rows - length) as f64 / second.len() as f64;
        Ok(first.plus(runs / rows as f64, run(self, second)?))
    }

    fn sign(&mut self) -> Result<Cost, Failure> {
        let (generation, combiner) = (self.next_generation, self.rig.route()[0]);
        self.next_generation += 1;
        let own = self.rows[self.rig.sources(0)[0].1.clone()].to_vec();
        let unsigned = |row: usize| Signed {
            generation,
            slot: row as u16,
            packet: own[row].clone(),
            signature: Default::default(),
        };
        let cost = self.per_row(16, |subject, rows| {
            let mut packets: Vec<Signed> = rows.clone().map(unsigned).collect();
            subject.time(|rig| {
                if rows.start == 0 {
                    black_box(rig.agents[0].announce(generation, &own, &mut rig.meter));
                }
                rig.sign_as(0, &mut packets);
                packets.iter().map(|p| rig.seal(p, 0, combiner)).collect::<Result<Vec<_>, _>>()
            })
        });
        self.rig.agents[0].forget(generation);
        cost
    }

    fn verify_source(&mut self) -> Result<Cost, Failure> {
        let rows = self.source_rows.clone();
        // The other sources' material belongs to their own rows.
        let others = self.materials[0].split_off(1);
        let cost =
            self.per_row(1, |subject, row| subject.receive(&rows[row.clone()], row.start == 0));
        self.materials[0].extend(others);
        cost
    }

    /// Opens and verifies one batch; if `afresh`, at a node that knows nothing of its generations.
    fn receive(&mut self, packets: &[Sent], afresh: bool) -> Result<Cost, Failure> {
        let (from, to) = packets[0].hop;
        let mut generations: Vec<u32> = packets.iter().map(|sent| sent.signed.generation).collect();
        generations.dedup();
        generations.retain(|_| afresh);
        generations.iter().for_each(|&generation| self.rig.agents[to].forget(generation));
        let mut opened: Vec<Signed> = packets.iter().map(|sent| sent.signed.clone()).collect();
        let sealed: Vec<Sealed> = (packets.iter())
            .map(|sent| Sealed { message: sent.signed.message(), from, bytes: &sent.bytes })
            .collect();
        let materials = std::mem::take(&mut self.materials);
        let cost = self.time(|rig| {
            for generation in generations {
                rig.admit(to, generation, &materials[generation as usize])?;
            }
            let signatures = rig.agents[to].open_all(&sealed, &mut rig.meter);
            for (signed, signature) in opened.iter_mut().zip(signatures) {
                signed.signature = signature.map_err(|error| error.to_string())?;
            }
            Ok(rig.verify(to, &opened, 1))
        });
        self.materials = materials;
        let cost = Cost::default().plus(1.0 / packets.len() as f64, cost?);
        let verdicts = self.rig.verdicts.iter().map(|&verdict| verdict == Verdict::Valid);
        if !verdicts.eq(packets.iter().map(|sent| sent.valid)) {
            return Err("a verdict was wrong".into());
        }
        Ok(cost)
    }

    fn combine(&mut self) -> Result<Cost, Failure> {
        let ([combiner, relay, _], inputs) = (self.rig.route(), self.inputs.clone());
        let factors = Factors::Narrow(self.cell.coefficient_bits);
        let factors = [factors.draw(inputs.len(), &mut self.rig.stream)];
        let signatures: Vec<_> = inputs.iter().map(|input| &input.signature).collect();
        self.time(|rig| {
            let (agent, meter) = (&mut rig.agents[combiner], &mut rig.meter);
            let combined = agent.combine(&signatures, &factors, meter);
            // The payload's own mixing is not the scheme's cost, so any packet stands in for it.
            Ok(agent.seal(inputs[0].message(), &combined[0], relay, meter))
        })
    }

    pub(super) fn into_rows(self) -> Vec<Row> {
        let (scheme, cell) = (&self.rig.scheme, self.cell);
        let row = |((operation, batch, invalid_percent), costs): (Key, Vec<Cost>)| {
            let mut times: Vec<f64> = costs.iter().map(|cost| cost.measured_us).collect();
            times.sort_by(f64::total_cmp);
            let samples = times.len();
            let mean = |of: fn(&Cost) -> f64| costs.iter().map(of).sum::<f64>() / samples as f64;
            let rounded = |us: f64| (us * 1000.0).round() / 1000.0;
            Row {
                scheme: scheme.info().name.into(),
                workload: cell.workload,
                operation,
                symbols: cell.shape.symbols,
                generation_size: cell.shape.generation_size,
                signers: cell.signers,
                batch,
                invalid_percent,
                samples,
                median_us: rounded((times[samples / 2] + times[(samples - 1) / 2]) / 2.0),
                min_us: rounded(times[0]),
                max_us: rounded(times[samples - 1]),
                metered_us: rounded(mean(|cost| cost.metered_us)),
                pairings: (mean(|cost| cost.pairings) * 1e6).round() / 1e6,
                signature_bytes: scheme.signature_bytes(&self.rig.transfer),
                known_forgery: scheme.info().known_forgery.map(String::from),
                caveat: scheme.info().caveat.map(String::from),
                readings: None,
                proof_bytes: None,
                key_bytes: None,
                pairing_us: None,
                curve: None,
                table: None,
                case: None,
                iterations: None,
            }
        };
        self.samples.into_iter().map(row).collect()
    }
}
