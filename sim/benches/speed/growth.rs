//! Whether time and memory follow the job, where they could easily grow faster.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::run::{MORPHO, Measured, run, scratch};
use crate::scale::{HEADING, Limits, print_row};
use crate::{Fallible, median};

const ROUNDS: usize = 3;

/// A title, a scenario, its settings, and those of the small and of the large run.
type Case =
    (&'static str, Option<&'static str>, &'static [&'static str], [&'static [&'static str]; 2]);

const TENFOLD: [Case; 5] = [
    ("File", None, &[], [&["transfer.size=10 MB"], &["transfer.size=100 MB"]]),
    (
        "Grid",
        None,
        &["topology.kind=grid"],
        [
            &["topology.rows=44", "topology.columns=44"],
            &["topology.rows=440", "topology.columns=440"],
        ],
    ),
    (
        "Star",
        None,
        &["topology.kind=tree", "topology.depth=1"],
        [&["topology.branching=100"], &["topology.branching=1000"]],
    ),
    (
        "1 kB in 64 chunks",
        None,
        &["transfer.size=1 kB", "coding.generation_size=64"],
        [&["coding.chunk_size=400 kB"], &["coding.chunk_size=4 MB"]],
    ),
    (
        "Flood",
        Some("benches/speed/flood.toml"),
        &[],
        [&["links.rate=10 Gbit/s"], &["links.rate=100 Gbit/s"]],
    ),
];

const GENERATIONS: Case = (
    "Generations",
    None,
    &["transfer.size=5 MB"],
    [&["coding.generation_size=16"], &["coding.generation_size=128"]],
);

const OVERSIZED: [&[&str]; 4] = [
    &["topology.kind=random-regular", "topology.node_count=200000"],
    &["topology.kind=overlay", "topology.node_count=100000", "topology.peers=30"],
    &["topology.kind=overlay", "topology.node_count=200000"],
    &["topology.kind=random-regular", "topology.node_count=200000", "transfer.blocks=100"],
];

/// How many times the large run's hops, time and memory are the small one's.
fn ratios((title, config, common, sizes): Case) -> Fallible<[f64; 3]> {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let measure = |size| run(config, &[&["security.crypto=model"], common, size].concat(), 1);
        rounds.push([measure(sizes[0])?, measure(sizes[1])?]);
    }
    for (at, size) in sizes.iter().enumerate() {
        rounds.sort_by(|a, b| a[at].cpu_s.total_cmp(&b[at].cpu_s));
        print_row(&format!("{title}, `{}`", size[0]), &rounds[ROUNDS / 2][at]);
    }
    let figures: [fn(&Measured) -> f64; 3] =
        [|it| it.packet_hops, |it| it.cpu_s, |it| it.peak_bytes];
    Ok(figures.map(|of| median(rounds.iter().map(|[small, large]| of(large) / of(small)))))
}

/// The seconds until a run is refused.
fn refusal(settings: &[&str]) -> Fallible<f64> {
    let mut command = Command::new(MORPHO);
    command.arg("run").args(settings.iter().flat_map(|setting| ["--set", setting]));
    command.arg("--out").arg(scratch()?.join("run")).stderr(Stdio::null());
    #[allow(clippy::disallowed_methods, reason = "this times a process from outside")]
    let start = Instant::now();
    match command.status()?.code() {
        Some(2) => Ok(start.elapsed().as_secs_f64()),
        _ => Err(format!("{command:?} was not refused").into()),
    }
}

pub(crate) fn print() -> Fallible<()> {
    println!("\n| Under `model` {HEADING}");
    let mut limits = Limits::default();
    for case in TENFOLD {
        let [hops, time, memory] = ratios(case)?;
        for (what, ratio) in [("time", time), ("memory", memory)] {
            limits.add(
                &format!("{}, {what} for ten times the hops", case.0),
                10.0 * ratio / hops,
                15.0,
                "x",
            );
        }
    }
    let [hops, time, _] = ratios(GENERATIONS)?;
    limits.add("Generations of 128 against 16, time per hop", time / hops, 6.0, "x");
    let refusals: Vec<f64> = OVERSIZED.into_iter().map(refusal).collect::<Fallible<_>>()?;
    limits.add("Slowest refusal", refusals.into_iter().fold(0.0, f64::max), 1.0, " s");
    limits.print();
    Ok(())
}
