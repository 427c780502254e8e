//! criterion benchmarks of the event loop: whole transfers without signatures, per packet sent.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use morpho_curve::Profile;
use morpho_engine::{Run, Simulation, Stop};
use morpho_node::{Cpu, Mode, Protocol, Setup};
use morpho_schemes::Registry;
use morpho_topology::{Link, Network, generate};

const FILE_BYTES: usize = 1_000_000;

fn protocol(mode: Mode) -> Result<Arc<Protocol>, Box<dyn Error>> {
    let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
    let scheme = Registry::builtin().get("none").ok_or("no such scheme")?;
    let cpu = Cpu::new(Arc::new(Profile::reference()));
    let mut setup = Setup::new(network, vec![vec![7; FILE_BYTES].into()], &cpu, scheme);
    setup.settings.mode = mode;
    Ok(Arc::new(Protocol::new(setup)?))
}

fn transfer(protocol: &Arc<Protocol>) -> Run {
    let run = Simulation::new(Arc::clone(protocol)).run(&mut ()).expect("a run");
    assert_eq!(run.stop, Stop::Finished);
    run
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let mut group = criterion.benchmark_group("event_loop");
    // Routing does no arithmetic, so it times little but the loop.
    for (name, mode) in [("routing", Mode::Routing), ("recode", Mode::Recode)] {
        let protocol = protocol(mode)?;
        let sent = transfer(&protocol).nodes.iter().map(|node| node.sent.packets).sum();
        group.throughput(Throughput::Elements(sent));
        group.bench_function(name, |b| b.iter(|| transfer(&protocol)));
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
