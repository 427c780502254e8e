//! Time and memory of whole scenarios, and how they grow.

use crate::run::{Measured, run};
use crate::{Fallible, verdict};

const HEADING: &str = "| Packet-hops | Wall time | CPU per hop | Peak memory | Memory per hop |\n\
                       |---|--:|--:|--:|--:|--:|";

fn print_row(title: &str, measured: &Measured) {
    let Measured { packet_hops: hops, wall_s, cpu_s, peak_bytes, .. } = measured;
    let (each_us, megabytes) = (cpu_s * 1e6 / hops, peak_bytes / 1e6);
    let each_bytes = peak_bytes / hops;
    println!(
        "| {title} | {hops} | {wall_s:.2} s | {each_us:.1} µs | {megabytes:.0} MB | {each_bytes:.0} B |"
    );
}

/// The built-in scenario, and block propagation as the network grows.
pub(crate) fn scenarios() -> Fallible<()> {
    println!("\n| Scenario {HEADING}");
    let built_in = run(None, &[], 1)?;
    print_row("Built-in", &built_in);
    let blocks = |nodes: u32| {
        let settings = ["security.crypto=model", &format!("topology.node_count={nodes}")];
        let measured = run(Some("benches/speed/gossip.toml"), &settings, 1);
        measured.inspect(|run| print_row(&format!("Block propagation, {nodes} nodes"), run))
    };
    let (_, small, large) = (blocks(100)?, blocks(1000)?, blocks(10_000)?);

    println!("\n| | Measured | Required |\n|---|--:|---|");
    let limit = |title: &str, figure: f64, most: f64, unit: &str| {
        println!("| {title} | {figure:.2}{unit} | {most}{unit} {} |", verdict(figure <= most));
    };
    let growth = |figure: fn(&Measured) -> f64| {
        (figure(&large) / large.packet_hops) / (figure(&small) / small.packet_hops)
    };
    limit("Built-in scenario", built_in.wall_s, 5.0, " s");
    limit("1000 nodes, time", small.wall_s, 60.0, " s");
    limit("1000 nodes, memory", small.peak_bytes / 1e9, 2.0, " GB");
    limit("10,000 nodes against 1000, time per hop", growth(|run| run.cpu_s), 1.5, "x");
    limit("10,000 nodes against 1000, memory per hop", growth(|run| run.peak_bytes), 1.5, "x");
    Ok(())
}

/// The built-in scenario under `model`, with one setting varied.
pub(crate) fn growth() -> Fallible<()> {
    let series: [(&str, &str, &[&str]); 2] = [
        ("File size", "transfer.size", &["1 MB", "10 MB", "100 MB"]),
        ("Generation size", "coding.generation_size", &["8", "16", "32", "64", "128"]),
    ];
    for (title, key, values) in series {
        println!("\n| {title} {HEADING}");
        for value in values {
            let settings =
                ["security.crypto=model", "transfer.size=5 MB", &format!("{key}={value}")];
            print_row(value, &run(None, &settings, 1)?);
        }
    }
    Ok(())
}
