//! The table of ratios: each row is Morpho against a baseline that was timed in turn with it.

use std::process::Command;

use crate::ns3::Ns3;
use crate::run::{Measured, output, run};
use crate::{Fallible, median, verdict};

pub(crate) const HEADING: &str =
    "| | Morpho | Baseline | Ratio | Required | Stretch |\n|---|--:|--:|--:|---|---|";
pub(crate) const SIGNATURES: [&str; 2] = ["morpho-schemes", "ratios"];
pub(crate) const CODING: [&str; 2] = ["morpho-coding", "rlnc"];
const ROUNDS: usize = 15;

/// Runs another crate's benchmark and prints the rows of its table. Gives back the rest of its text.
pub(crate) fn delegate(
    [package, bench]: [&str; 2],
    variables: &[(&str, &str)],
) -> Fallible<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.envs(variables.iter().copied());
    let printed = output(cargo.args(["bench", "--package", package, "--bench", bench]))?;
    let (_, table) =
        printed.split_once(HEADING.lines().next().unwrap_or(HEADING)).ok_or("no table")?;
    let (table, rest) = table.split_once("\n\n").unwrap_or((table, ""));
    table.lines().skip(2).for_each(|row| println!("{row}"));
    Ok(rest.to_owned())
}

/// The rows that AVX-512 speeds up, as a CPU without it runs them.
pub(crate) fn without_avx512() -> Fallible<()> {
    println!("\nWithout AVX-512:\n\n{HEADING}");
    for bench in [SIGNATURES, CODING] {
        delegate(bench, &[("MORPHO_NO_AVX512", "1")])?;
    }
    Ok(())
}

/// Each round is Morpho's figure, the baseline's, and how many times better the first is.
fn print_row(title: &str, unit: fn(f64) -> String, targets: [f64; 2], rounds: &[[f64; 3]]) {
    let [ours, baseline, ratio] = [0, 1, 2].map(|at| median(rounds.iter().map(|round| round[at])));
    let [required, stretch] = targets.map(|at| format!("{at}x {}", verdict(ratio >= at)));
    let (ours, baseline) = (unit(ours), unit(baseline));
    println!("| {title} | {ours} | {baseline} | {ratio:.2}x | {required} | {stretch} |");
}

pub(crate) fn line() -> Fallible<()> {
    const LINE: [&str; 3] = ["topology.kind=line", "topology.hops=9", "links.rate=100 Mbit/s"];
    let rows = [
        (
            "Unsigned `routing` on a line, against ns-3",
            ["coding.mode=routing", "security.scheme=none", "transfer.size=50 MB"],
            [8.0, 15.0],
        ),
        (
            "Coded and signed under `model`, against ns-3",
            ["security.crypto=model", "security.scheme=bon09", "transfer.size=10 MB"],
            [1.5, 3.0],
        ),
    ];
    let ns3 = Ns3::build().inspect_err(|error| {
        eprintln!("SKIPPING ns-3: it needs a C++ compiler, libns3-dev and libgsl-dev.\n{error}");
    });
    let mut rounds = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        let theirs = ns3.as_ref().map_or(Ok(f64::NAN), Ns3::hops_per_cpu_second)?;
        for ((_, settings, _), rounds) in rows.iter().zip(&mut rounds) {
            let Measured { packet_hops, cpu_s, .. } = run(None, &[LINE, *settings].concat(), 1)?;
            rounds.push([packet_hops / cpu_s, theirs, packet_hops / cpu_s / theirs]);
        }
    }
    let unit = |rate: f64| format!("{:.0}k hops/s", rate / 1e3);
    for ((title, _, targets @ [required, stretch]), rounds) in rows.into_iter().zip(rounds) {
        if ns3.is_ok() {
            print_row(title, unit, targets, &rounds);
        } else {
            let ours = unit(median(rounds.iter().map(|round| round[0])));
            println!("| {title} | {ours} | SKIPPED | | {required}x | {stretch}x |");
        }
    }
    Ok(())
}

pub(crate) fn layered() -> Fallible<()> {
    let layered = |crypto, threads| {
        run(Some("configs/layered.toml"), &[crypto, "transfer.size=1 MB"], threads)
    };
    let (mut backends, mut threads) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let model = layered("security.crypto=model", 1)?;
        let (one, two) = (layered("security.crypto=real", 1)?, layered("security.crypto=real", 2)?);
        if model.digest != one.digest || one.digest != two.digest {
            return Err("the layered runs gave different digests".into());
        }
        backends.push([model.cpu_s, one.cpu_s, one.cpu_s / model.cpu_s]);
        threads.push([two.wall_s, one.wall_s, one.wall_s / two.wall_s]);
    }
    let unit = |seconds: f64| format!("{seconds:.2} s");
    print_row("`model` against `real`, layered graph", unit, [12.0, 25.0], &backends);
    print_row("`real` on two threads against one, layered graph", unit, [1.6, 1.9], &threads);
    Ok(())
}
