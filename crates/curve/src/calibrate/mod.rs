//! Measures this machine's profile.

mod probes;

use std::collections::BTreeMap;
use std::time::Duration;

use morpho_coding::{Op, Stream};
use nalgebra::DMatrix;

use self::probes::{Key, Probes, SHARED, columns};
use crate::backend::Kind;
use crate::price::{Grid, Price};
use crate::profile::{WITH_AVX512, WITHOUT_AVX512};
use crate::{Clock, Pace, Profile};

const ROUNDS: usize = 9;
/// For a profile that is used only once, and on a clock whose every sample takes a whole step.
const FEW_ROUNDS: usize = 5;
/// The least time for which each operation runs in each round.
const SLICE: Duration = Duration::from_micros(600);

/// Work that holds an operation which cannot run alone, and which this crate does not know.
/// Its price is what is left of the work's time after the others.
pub trait Chore {
    /// Does the work once.
    fn run(&mut self);
    /// The operation, how often one run does it, and the picoseconds that `profile` gives the rest.
    fn tally(&mut self, profile: &Profile) -> (Op, u64, u64);
}

/// Times all metered arithmetic on the calling thread, which takes some seconds. The handling of
/// packets and signatures is left free: `morpho_experiment::calibrate` measures that too.
///
/// Prices are those of an undisturbed core, even on a shared machine: each comes from the rounds in
/// which the core was fastest. `progress` gets the steps done and in all.
pub fn calibrate(progress: impl FnMut(usize, usize)) -> Profile {
    calibrate_with(None, &mut [], progress).0
}

/// The same, with the operations of some chores, and the pace for which the prices hold.
///
/// A profile `only_for` some operations may leave others [estimated](Profile::estimated).
pub fn calibrate_with(
    only_for: Option<&[Op]>,
    chores: &mut [&mut dyn Chore],
    mut progress: impl FnMut(usize, usize),
) -> (Profile, Pace) {
    let rounds = if only_for.is_none() && Clock::best().is_fine() { ROUNDS } else { FEW_ROUNDS };
    let mut probes = Probes::new(only_for.unwrap_or(Op::ALL)).all;
    let per_round = probes.len() + chores.len();
    let mut samples = vec![Vec::with_capacity(rounds); per_round];
    let (mut order, mut stream) = (Vec::from_iter(0..per_round), Stream::new(0, "calibration", 1));
    for step in 0..rounds * per_round {
        // In a job, an operation follows others, and does not find the caches as it left them.
        if step.is_multiple_of(per_round) {
            stream.shuffle(&mut order);
        }
        let index = order[step % per_round];
        let before = Pace::now();
        let picos = match index.checked_sub(probes.len()) {
            None => probes[index].time(SLICE),
            Some(chore) => Clock::best().mean(SLICE, &mut 1, || chores[chore].run()),
        };
        samples[index].push(Sample { picos, paces: [before, Pace::now()] });
        progress(step + 1, rounds * per_round);
    }
    let pace = Pace::undisturbed(samples.iter().flatten().flat_map(|sample| sample.paces));
    let mut figures = samples.into_iter().map(|samples| time_at(pace, samples));
    let times: BTreeMap<Key, u64> = probes.iter().map(|it| it.key).zip(&mut figures).collect();
    let measured = Op::ALL.iter().filter(|&&op| times.keys().any(|key| key.0 == op));
    let mut profile = Profile::of(hardware(), measured.map(|&op| (op, price(op, &times))));
    for (chore, time) in chores.iter_mut().zip(figures) {
        let (op, count, priced) = chore.tally(&profile);
        profile.set_price(op, time.saturating_sub(priced) / count.max(1));
    }
    (profile, pace)
}

/// One timing, with the core's pace before and after it.
#[derive(Clone)]
struct Sample {
    picos: u64,
    paces: [Pace; 2],
}

/// Operations suffer unequally from a busy neighbour, so only the calmer half of the samples is
/// corrected for it. A low one of those is taken, as interruptions and first uses only add time.
fn time_at(pace: Pace, mut samples: Vec<Sample>) -> u64 {
    samples.sort_by_key(|Sample { picos, paces: [before, after] }| (*before.max(after), *picos));
    samples.truncate(samples.len().div_ceil(2));
    let corrected = |sample: &Sample| (sample.picos as f64 * pace.correction(&sample.paces)) as u64;
    let mut times = Vec::from_iter(samples.iter().map(corrected));
    times.sort_unstable();
    times[times.len() / 3]
}

/// Some operations cannot run alone, so their probes also hold others, which are taken out here.
fn price(op: Op, times: &BTreeMap<Key, u64>) -> Price {
    let time = |op: Op, size: u32, bits: u32| times.get(&(op, size, bits)).copied().unwrap_or(0);
    // The probe for Miller loops is a pairing of nine terms; the other is a pairing of one.
    let one_pairing = time(Op::FinalExponentiation, 0, 0);
    let miller_loop = time(Op::MillerLoop, 0, 0).saturating_sub(one_pairing) / 8;
    match op {
        Op::MillerLoop => return Price::Fixed(miller_loop),
        Op::FinalExponentiation => return Price::Fixed(one_pairing.saturating_sub(miller_loop)),
        _ if !op.is_sized() => return Price::Fixed(time(op, 0, 0)),
        _ => {}
    }
    let groups = [Kind::G1, Kind::G2, Kind::Gt].map(Kind::ops);
    let first_output = groups.iter().find(|ops| ops.msm_shared == op);
    let cell = |size: u32, bits: u32| match first_output {
        Some(ops) => time(op, size, bits).saturating_sub(time(ops.msm, size, bits)) / SHARED as u64,
        None if op == Op::ReedSolomonDecode => {
            let locator = time(Op::ReedSolomonLocate, 0, 0) / columns(size) as u64;
            time(op, size, bits).saturating_sub(locator)
        }
        None => time(op, size, bits),
    };
    let axis = |coordinate: fn(&Key) -> u32| {
        let mut axis: Vec<u32> = times.keys().filter(|k| k.0 == op).map(coordinate).collect();
        axis.sort_unstable();
        axis.dedup();
        axis
    };
    let (sizes, bits) = (axis(|key| key.1), axis(|key| key.2));
    let picoseconds = DMatrix::from_fn(sizes.len(), bits.len(), |i, j| cell(sizes[i], bits[j]));
    Price::Sized(Grid { sizes, bits, picoseconds })
}

/// Names this machine: the processor where the system gives one, with the architecture and system.
pub fn hardware() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let mut pairs = info.lines().filter_map(|line| line.split_once(':'));
        pairs.find_map(|(key, value)| (key.trim() == name).then(|| value.trim()))
    };
    let mut name = field("model name").unwrap_or("unnamed CPU").to_owned();
    if let (Some(family), Some(model)) = (field("cpu family"), field("model")) {
        name += &format!(" (family {family}, model {model})");
    }
    let (architecture, system) = (std::env::consts::ARCH, std::env::consts::OS);
    let is_present = cfg_select! {
        target_arch = "x86_64" => std::is_x86_feature_detected!("avx512ifma"),
        _ => false,
    };
    let (vectors, cause) = match morpho_coding::uses_avx512() {
        true => (WITH_AVX512, ""),
        false => (WITHOUT_AVX512, if is_present { " (turned off)" } else { "" }),
    };
    format!("{name} {vectors}{cause}, {architecture} {system}, one core")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_price_is_that_of_an_undisturbed_core_however_many_rounds_were_disturbed() {
        let pace = |micros| Pace::from(Duration::from_micros(micros));
        let sample = |picos, micros| Sample { picos, paces: [pace(micros); 2] };
        for calm in 0..ROUNDS {
            // The first use builds a table.
            let mut samples = vec![sample(90_000, 4)];
            samples.extend(vec![sample(1000, 4); calm]);
            samples.resize(ROUNDS, sample(2000, 8));
            assert_eq!(time_at(pace(4), samples), 1000, "{calm} calm rounds");
        }
        let barely_slowed = [vec![sample(1100, 8); 4], vec![sample(1000, 4); 5]].concat();
        assert_eq!(time_at(pace(4), barely_slowed), 1000);
    }
}
