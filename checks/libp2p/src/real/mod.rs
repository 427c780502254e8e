//! The real crate's side: warms a network up, publishes, and counts once it has drained.

mod lateness;
mod node;
mod pipe;
mod socket;
mod tally;
mod transport;
mod uplink;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::time::{Instant, sleep, sleep_until};

use self::node::{ID_BYTES, Node, Step};
use self::tally::Tally;
use self::transport::Shaped;
use crate::Result;
use crate::graph::{Graph, NODES, SOURCE};
use crate::setting::{Figures, HEARTBEAT, KEPT, Load};

/// Edges are dialled at random times within this. Were they dialled at once, the nearest peers would
/// answer first and fill the meshes.
const DIALLING: Duration = Duration::from_secs(5);
const WARM_UP_HEARTBEATS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Manner {
    pub wall_clock: bool,
    /// Whether nodes subscribe after all have dialled, and not before. The meshes come out larger.
    pub join_late: bool,
}

type Tallies = [Arc<Mutex<Tally>>];

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no task has panicked")
}

/// Gives the figures, and how late timers fired while copies were coming.
pub fn measure(graph: &Graph, load: Load, manner: Manner) -> Result<(Figures, Vec<Duration>)> {
    // A paused clock moves only when no task can run, so that CPU time counts for nothing.
    // Dropping the runtime stops every task.
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().start_paused(!manner.wall_clock).build()?.block_on(async {
        let set_up = DIALLING * if manner.join_late { 2 } else { 1 };
        let warm = Instant::now() + set_up + HEARTBEAT * WARM_UP_HEARTBEATS;
        let tallies = start(graph, load, manner, warm)?;
        let (mut lateness, mut seen) = (Vec::new(), 0);
        let probe = lateness::probe(|late| {
            let count = copies(&tallies);
            lateness.extend((std::mem::replace(&mut seen, count) != count).then_some(late));
        });
        tokio::select! {
            () = probe => {}
            () = drain(&tallies, graph, load, warm) => {}
        }
        Ok((figures(&tallies, graph, load)?, lateness))
    })
}

fn start(
    graph: &Graph,
    load: Load,
    manner: Manner,
    warm: Instant,
) -> Result<Vec<Arc<Mutex<Tally>>>> {
    // Not the graph's seed, lest an edge's delay decide when it is dialled.
    let (mut random, now) = (StdRng::seed_from_u64(!graph.seed), Instant::now());
    let mut tallies = Vec::new();
    for (index, transport) in Shaped::all(graph).into_iter().enumerate() {
        let late = DIALLING.mul_f64(1.0 + random.random::<f64>());
        let joins = if manner.join_late { now + late } else { now };
        let mut steps = vec![(joins, Step::Subscribe), (warm, Step::NoteMesh)];
        for address in transport.addresses() {
            steps.push((now + DIALLING.mul_f64(random.random()), Step::Dial(address)));
        }
        for nth in (0..load.messages as u32).filter(|_| index == SOURCE) {
            let mut bytes = vec![0; load.bytes()];
            random.fill(&mut bytes[..ID_BYTES]);
            steps.push((warm + load.interval * nth, Step::Publish(bytes)));
        }
        let node = Node::new(transport, HEARTBEAT.mul_f64(random.random()))?;
        tallies.push(node.tally.clone());
        tokio::spawn(node.run(steps));
    }
    Ok(tallies)
}

fn copies(tallies: &Tallies) -> usize {
    tallies.iter().map(|tally| lock(tally).copies).sum()
}

/// Waits until no copy has come for as long as a message is served, plus the time to send one to all.
async fn drain(tallies: &Tallies, graph: &Graph, load: Load, warm: Instant) {
    let to_all = Duration::from_secs_f64((8 * load.bytes() * NODES) as f64 / graph.uplink as f64);
    sleep_until(warm + load.interval * (load.messages as u32 - 1)).await;
    loop {
        let before = copies(tallies);
        sleep(HEARTBEAT * KEPT as u32 + to_all).await;
        if copies(tallies) == before {
            return;
        }
    }
}

fn figures(tallies: &Tallies, graph: &Graph, load: Load) -> Result<Figures> {
    let tallies: Vec<_> = tallies.iter().map(|tally| lock(tally)).collect();
    if let Some(fault) = tallies.iter().find_map(|tally| tally.fault.as_ref()) {
        return Err(format!("a libp2p node failed: {fault}").into());
    }
    if tallies.iter().map(|tally| tally.peers).sum::<usize>() != 2 * graph.edges.len() {
        return Err("libp2p had not connected the whole graph after the warm-up".into());
    }
    let published: BTreeMap<_, _> = tallies[SOURCE].published.iter().cloned().collect();
    let validated = tallies.iter().flat_map(|tally| &tally.validated);
    let mut times: Vec<Duration> = validated.map(|(id, at)| *at - published[id]).collect();
    let due = (NODES - 1) * load.messages;
    if times.len() != due {
        return Err(format!("libp2p delivered {} messages of {due}", times.len()).into());
    }
    times.sort();
    // Morpho leaves out what comes back to the source.
    let copies = tallies.iter().map(|tally| tally.copies).sum::<usize>() - tallies[SOURCE].copies;
    Ok(Figures {
        duplicates: (copies - due) as f64 / due as f64,
        median: times[due.div_ceil(2) - 1].as_secs_f64(),
        mesh_degree: tallies.iter().map(|tally| tally.mesh).sum::<usize>() as f64 / NODES as f64,
    })
}
