//! Prints the figures of docs/performance.md, each beside its target.
//!
//! `cargo bench -p morpho --bench speed` runs every part; name some after `--` to run only those.
//! A missed target is printed as missed, and is not an error.

mod growth;
mod metering;
mod ns3;
mod pace;
mod ratios;
mod release;
mod run;
mod scale;

use std::process::ExitCode;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The first four share one table.
const PARTS: [&str; 8] =
    ["signatures", "coding", "line", "layered", "portable", "metering", "scenarios", "growth"];

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "missed" }
}

fn print(named: &[String]) -> Fallible<()> {
    if let Some(name) = named.iter().find(|name| !PARTS.contains(&name.as_str())) {
        return Err(format!("`{name}` is not a part; choose from {}", PARTS.join(", ")).into());
    }
    let wants = |part: &&str| named.is_empty() || named.iter().any(|name| name == part);
    println!("{}", morpho_curve::hardware());
    if PARTS[..4].iter().any(wants) {
        println!("\n{}", ratios::HEADING);
    }
    let mut notes = String::new();
    for part in PARTS.into_iter().filter(wants) {
        match part {
            "signatures" => notes += &ratios::delegate(ratios::SIGNATURES, &[])?,
            "coding" => notes += &ratios::delegate(ratios::CODING, &[])?,
            "line" => ratios::line()?,
            "layered" => ratios::layered()?,
            "portable" => ratios::without_avx512()?,
            "metering" => metering::print()?,
            "scenarios" => scale::scenarios()?,
            _ => growth::print()?,
        }
    }
    print!("\n{notes}");
    Ok(())
}

fn main() -> ExitCode {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    print(&named).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
