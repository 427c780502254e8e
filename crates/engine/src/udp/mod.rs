//! Runs one node in wall-clock time on a UDP socket.
//!
//! The node, its links and its counts are those of a [`Simulation`]. What differs:
//!
//! - A sender holds each packet back until its link would deliver it, so rates, delays, losses and
//!   failures apply on any network that is faster than the scenario's.
//! - A job lasts as long as its work really takes, stretched by the CPU's `slowdown`.
//! - A node handles each event at the time at which it was due, however late its thread gets to it.
//!   A coarse timer or a long job thus makes packets late, but costs a link none of its time.
//! - Batch weights come from the operating system. Keys still come from the seed, so this
//!   validates the simulator and protects nothing.
//! - Neighbours agree on when to start and stop through small status datagrams, which bypass the
//!   links and are not counted.
//!
//! ```
//! use std::net::UdpSocket;
//! use std::sync::Arc;
//!
//! use morpho_curve::Profile;
//! use morpho_engine::{Simulation, udp::Station};
//! use morpho_node::{Cpu, Protocol, Setup};
//! use morpho_schemes::Registry;
//! use morpho_topology::{Link, Network};
//!
//! let network = Network::from_pairs(&[("s", "t")], true, &Link::default(), &["s"], &["t"])?;
//! let scheme = Registry::builtin().get("bon09").ok_or("no such scheme")?;
//! let (file, cpu) = (vec![7; 30_000].into(), Cpu::new(Arc::new(Profile::reference())));
//! let transfer = Simulation::new(Arc::new(Protocol::new(Setup::new(network, vec![file], &cpu, scheme))?));
//!
//! let (s, t) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
//! let source = Station::new(transfer.clone(), 0, [(1, t.local_addr()?)].into());
//! let sink = Station::new(transfer, 1, [(0, s.local_addr()?)].into());
//! let sending = std::thread::spawn(move || source.run(s, &mut |_| ()));
//! let (run, _) = sink.run(t, &mut |_| ())?;
//! sending.join().map_err(|_| "the source panicked")??;
//! assert!(run.nodes[1].receipt.as_ref().is_some_and(|sink| sink.is_correct()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accord;
mod clock;
mod driver;
mod socket;

use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use crate::{Run, Simulation};

/// The most nodes, and the most parallel links between two of them, in a transfer over UDP.
pub const MOST_NODES: usize = 250;

/// One node of a transfer, and where its neighbours are.
#[derive(Clone)]
#[non_exhaustive]
pub struct Station {
    /// The transfer. Its time limit and changes count from the start that the nodes agree on.
    pub transfer: Simulation,
    /// Which of its nodes this is.
    pub node: usize,
    /// Each neighbour's address. Nothing is sent to any other, or taken from one.
    pub peers: BTreeMap<usize, SocketAddr>,
    /// Any value that differs between transfers. A neighbour with another is an error.
    pub fingerprint: [u8; 8],
    /// How long to wait for all other nodes to appear.
    pub patience: Duration,
}

/// How closely the machine kept to the scenario.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Fidelity {
    /// CPU time that the node's jobs really took.
    pub job_time: Duration,
    /// How long after their links would have delivered them packets left, on average.
    pub mean_lateness: Duration,
    /// The same for the latest.
    pub most_lateness: Duration,
    /// Packets that the socket would not take, or that came while the node was too far behind.
    pub overflows: u64,
    /// Datagrams from addresses that are no neighbour's.
    pub strangers: u64,
}

impl Station {
    /// A station that waits 30 seconds for the others.
    pub fn new(transfer: Simulation, node: usize, peers: BTreeMap<usize, SocketAddr>) -> Self {
        Self { transfer, node, peers, fingerprint: [0; 8], patience: Duration::from_secs(30) }
    }

    /// Waits for the other nodes, and runs until every sink has decoded, nothing moves any more
    /// or the time limit passes.
    ///
    /// `progress` gets 0 at the start and then, at a sink, the share of its rank reached. In the
    /// [`Run`] all other nodes are blank, and the digest is zero as no such run repeats.
    pub fn run(
        &self,
        socket: UdpSocket,
        progress: &mut dyn FnMut(f64),
    ) -> io::Result<(Run, Fidelity)> {
        let ports = self.ports()?;
        self.transfer.protocol.warm_up();
        let neighbours = ports.keys().map(|peer| (self.peers[peer], *peer)).collect();
        let ((run, job_time), fidelity) = socket::serve(&socket, &neighbours, |wire| {
            driver::Driver::new(self, ports, wire)?.run(progress)
        })?;
        Ok((run, Fidelity { job_time, ..fidelity }))
    }

    /// For each neighbour, the ports that lead to it, in the order of the header's `parallel`.
    fn ports(&self) -> io::Result<BTreeMap<usize, Vec<usize>>> {
        let refuse = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        let protocol = &self.transfer.protocol;
        let network = protocol.network();
        if network.nodes.len() > MOST_NODES {
            return refuse(format!("a transfer over UDP has at most {MOST_NODES} nodes"));
        } else if self.node >= network.nodes.len() {
            return refuse(format!("there is no node number {}", self.node));
        }
        let mut ports: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (port, &arc) in protocol.ports(self.node).iter().enumerate() {
            ports.entry(network.head(arc)).or_default().push(port);
        }
        let mut owners = BTreeMap::new();
        for (&peer, parallel) in &ports {
            let name = self.name(peer);
            let Some(address) = self.peers.get(&peer) else {
                return refuse(format!("neighbour {name} has no address"));
            };
            if let Some(other) = owners.insert(address, name) {
                return refuse(format!("{other} and {name} both have the address {address}"));
            } else if parallel.len() > MOST_NODES {
                return refuse(format!("more than {MOST_NODES} parallel links lead to {name}"));
            }
        }
        Ok(ports)
    }

    fn name(&self, node: usize) -> &str {
        &self.transfer.protocol.network().nodes[node].id
    }
}
