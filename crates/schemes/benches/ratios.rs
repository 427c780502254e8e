//! Prints how much faster Morpho signs, verifies and combines than the textbook method.
//!
//! Everything is timed in turn, round after round, in thread CPU time. A ratio is the median of the
//! rounds' own ratios, so that a machine whose speed drifts cannot favour either side.

mod common;

use std::collections::BTreeMap;
use std::hint::black_box;

use common::{Ours, floor, textbooks};
use cpu_time::ThreadTime;

const ROUNDS: usize = 21;

/// Title, our measurement, its baseline, the ratio required, and one to stretch for.
const SPEED_UPS: [(&str, &str, &str, f64, Option<f64>); 6] = [
    ("bon09 verify, batch of 64", "bon09 64", "verify", 100.0, None),
    ("bon09 verify, batch of 256", "bon09 256", "verify", 160.0, Some(250.0)),
    ("cat12 verify, batch of 256", "cat12 256", "verify", 260.0, None),
    ("bon09 verify, alone, rows cached", "bon09 1", "verify", 17.0, Some(25.0)),
    ("bon09 sign, a generation at a time", "bon09 sign", "sign", 80.0, Some(120.0)),
    ("Combine 16 signatures", "bon09 combine", "combine", 140.0, Some(200.0)),
];
const OVER_FLOOR: [(&str, &str, f64, Option<f64>); 2] = [
    ("bon09 verify, batch of 256", "bon09 256", 2.7, None),
    ("cat12 verify, batch of 256", "cat12 256", 1.7, Some(1.25)),
];

/// What is required without AVX-512, where that differs: of two speed-ups, and over the floor.
const PORTABLE_SPEED_UPS: [(&str, f64); 2] = [("bon09 1", 14.0), ("bon09 sign", 60.0)];
const PORTABLE_OVER_FLOOR: [(&str, f64); 1] = [("bon09 256", 1.6)];

fn required_here(ours: &str, required: f64, portable: &[(&str, f64)]) -> f64 {
    let own = portable.iter().find(|(name, _)| *name == ours && !morpho_coding::uses_avx512());
    own.map_or(required, |&(_, required)| required)
}

/// Microseconds per packet, for `calls` calls that each handle `packets`.
fn time<T>(calls: u32, packets: u32, mut work: impl FnMut() -> T) -> f64 {
    let start = ThreadTime::now();
    (0..calls).for_each(|_| drop(black_box(work())));
    start.elapsed().as_secs_f64() * 1e6 / f64::from(calls * packets)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let [(old_release, old), (new_release, new)] = textbooks();
    let (mut bon09, mut cat12, point) = (Ours::new("bon09"), Ours::new("cat12"), new.sign());
    let round = |_| {
        BTreeMap::from([
            ("old sign", time(1, 1, || old.sign())),
            ("bon09 sign", time(3, 16, || bon09.sign())),
            ("new sign", time(1, 1, || new.sign())),
            ("old combine", time(1, 1, || old.combine())),
            ("bon09 combine", time(200, 1, || bon09.combine())),
            ("new combine", time(1, 1, || new.combine())),
            ("bon09 64", time(1, 64, || bon09.verify(64, true))),
            ("bon09 1", time(8, 1, || bon09.verify(1, false))),
            ("old verify", time(1, 1, || old.verify())),
            ("bon09 256", time(1, 256, || bon09.verify(256, true))),
            ("floor", time(100, 1, || floor(black_box(&point)))),
            ("cat12 256", time(1, 256, || cat12.verify(256, true))),
            ("new verify", time(1, 1, || new.verify())),
        ])
    };
    let rounds: Vec<BTreeMap<&str, f64>> = (0..ROUNDS).map(round).collect();
    let us = |name: &str| median(rounds.iter().map(|round| round[name]));
    let ratio = |over: &str, under: &str| median(rounds.iter().map(|r| r[over] / r[under]));
    let aim = |target: f64, met: bool| format!("{target}x {}", if met { "met" } else { "missed" });

    println!("| | Morpho | Baseline | Ratio | Required | Stretch |");
    println!("|---|---:|---:|---:|---|---|");
    for (title, ours, operation, required, stretch) in SPEED_UPS {
        let required = required_here(ours, required, &PORTABLE_SPEED_UPS);
        for (prefix, release) in [("old", old_release), ("new", new_release)] {
            let baseline = format!("{prefix} {operation}");
            let (ratio, ours, baseline) = (ratio(&baseline, ours), us(ours), us(&baseline));
            let [required, stretch] = [Some(required), stretch]
                .map(|target| target.map_or(String::new(), |at| aim(at, ratio >= at)));
            println!(
                "| {title}, against textbook {release} | {ours:.1} µs | {baseline:.0} µs | {ratio:.1}x | {required} | {stretch} |"
            );
        }
    }
    for (title, ours, required, stretch) in OVER_FLOOR {
        let required = required_here(ours, required, &PORTABLE_OVER_FLOOR);
        let (ratio, ours, floor) = (ratio(ours, "floor"), us(ours), us("floor"));
        let [required, stretch] = [Some(required), stretch]
            .map(|target| target.map_or(String::new(), |at| aim(at, ratio <= at)));
        println!(
            "| {title}, over the floor | {ours:.1} µs | {floor:.1} µs | {ratio:.2}x | {required} | {stretch} |"
        );
    }
    println!(
        "\nThe textbook method runs on bls12_381 {old_release}, of the thesis's time, and on {new_release}, the current one."
    );
}
