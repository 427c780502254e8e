//! Holds Morpho's Rust flavour of gossipsub against the libp2p-gossipsub crate.

mod graph;
mod morpho;
mod options;
mod real;
mod setting;
mod table;

use std::process::ExitCode;
use std::time::Duration;

use graph::{Graph, NODES};
use options::{Options, USAGE};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Half the shortest link's delay. If a tenth of the timers are later, the times are the machine's.
const MOST_LATENESS: Duration = Duration::from_millis(5);

fn main() -> ExitCode {
    let outcome = Options::from_env().and_then(|options| match options {
        Some(options) => compare(&options),
        None => {
            println!("{USAGE}");
            Ok(true)
        }
    });
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Prints the table, and gives whether the sides agree.
fn compare(options: &Options) -> Result<bool> {
    let (graphs, megabits) = (options.graphs, options.uplink / 1_000_000);
    println!("{NODES} nodes at {megabits} Mbit/s; graphs: {graphs}\n\n{}", table::HEADING);
    let (mut all_agree, mut worst) = (true, Duration::ZERO);
    for &load in &options.loads {
        let (mut runs, mut lateness) = (Vec::new(), Vec::new());
        for graph in (1..=graphs).map(|seed| Graph::new(seed, options.uplink)) {
            let morpho = options.morpho.measure(&graph, load)?;
            let (real, late) = real::measure(&graph, load, options.manner)?;
            runs.push((morpho, real));
            lateness.extend(late);
        }
        let (row, agrees) = table::row(&load.name(), &runs);
        println!("{row}");
        all_agree &= agrees;
        lateness.sort();
        worst = worst.max(lateness.get(lateness.len() * 9 / 10).copied().unwrap_or_default());
    }
    println!("\nWhile copies came, 90% of timers in every row were at most {worst:.1?} late.");
    if worst > MOST_LATENESS {
        return Err("the run was disturbed: use a quieter machine or a slower uplink".into());
    }
    let verdict = if all_agree { "All ratios are" } else { "The ratios marked ! are not" };
    println!("{verdict} within {:.0}% of 1.", table::TOLERANCE * 100.0);
    Ok(all_agree)
}
