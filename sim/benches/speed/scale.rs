//! Time and memory of a block's way through ever larger networks.

use crate::release::{Release, VERSION};
use crate::run::{Measured, run, run_program};
use crate::{Fallible, median, verdict};

pub(crate) const HEADING: &str =
    "| Packet-hops | CPU time | Per hop | Peak memory |\n|---|--:|--:|--:|--:|";
/// The smallest network is run so often, as one short run says little on a shared machine.
const ROUNDS: usize = 5;

pub(crate) fn print_row(title: &str, Measured { packet_hops, cpu_s, peak_bytes, .. }: &Measured) {
    let (each_us, megabytes) = (cpu_s * 1e6 / packet_hops, peak_bytes / 1e6);
    println!("| {title} | {packet_hops} | {cpu_s:.2} s | {each_us:.1} µs | {megabytes:.0} MB |");
}

/// Figures, each beside the most that it should be.
#[derive(Default)]
pub(crate) struct Limits(String);

impl Limits {
    pub(crate) fn add(&mut self, title: &str, figure: f64, most: f64, unit: &str) {
        let verdict = verdict(figure <= most);
        self.0 += &format!("| {title} | {figure:.2}{unit} | {most}{unit} {verdict} |\n");
    }

    pub(crate) fn print(&self) {
        print!("\n| | Measured | Required |\n|---|--:|---|\n{}", self.0);
    }
}

/// The built-in scenario, and block propagation as the network grows.
pub(crate) fn scenarios() -> Fallible<()> {
    let release = Release::build().inspect_err(|error| {
        eprintln!("SKIPPING release {VERSION}: it needs git, tar and the history.\n{error}");
    });
    println!("\n| Scenario {HEADING}");
    let (built_in, mut limits) = (run(None, &[], 1)?, Limits::default());
    print_row("Built-in", &built_in);
    limits.add("Built-in scenario", built_in.wall_s, 5.0, " s");
    for (title, file) in [("Coded gossip", "gossip.toml"), ("Gossipsub", "gossipsub.toml")] {
        let config = format!("benches/speed/{file}");
        let block = |nodes: u32| run(Some(&config), &[&format!("topology.node_count={nodes}")], 1);
        let mut small = (0..ROUNDS).map(|_| block(1000)).collect::<Fallible<Vec<_>>>()?;
        small.sort_by(|a, b| a.cpu_s.total_cmp(&b.cpu_s));
        print_row(&format!("{title}, 1000 nodes"), &small[ROUNDS / 2]);
        let medium = block(10_000)?;
        print_row(&format!("{title}, 10,000 nodes"), &medium);
        limits.add(&format!("{title}, 10,000 nodes"), medium.peak_bytes / 1e9, 2.5, " GB");
        if let Some(release) = release.as_ref().ok().filter(|_| file == "gossip.toml") {
            let config = release.configs.join("block-propagation.toml");
            let earlier =
                run_program(&release.program, config.to_str(), &["topology.node_count=10000"], 1)?;
            print_row(&format!("The same in {VERSION}"), &earlier);
            limits.add(&format!("Time against {VERSION}"), medium.cpu_s / earlier.cpu_s, 0.5, "x");
        }
        let large = block(100_000)?;
        print_row(&format!("{title}, 100,000 nodes"), &large);
        limits.add(&format!("{title}, 100,000 nodes"), large.peak_bytes / 1e9, 20.0, " GB");
        let per_hop = |run: &Measured| run.cpu_s / run.packet_hops;
        let growth = per_hop(&large) / median(small.iter().map(per_hop));
        limits.add(&format!("{title}, time per hop of 100,000 against 1000"), growth, 1.5, "x");
    }
    limits.print();
    Ok(())
}
