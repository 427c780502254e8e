//! Runs one node in wall-clock time on a UDP socket.
//!
//! The node, its links and its counts are those of a [`Simulation`]. What differs:
//!
//! - A sender holds each packet back until its link would deliver it, so rates, delays, losses and
//!   failures apply on any network that is faster than the scenario's.
//! - A job lasts the CPU time that its work really takes, stretched by the CPU's `slowdown`.
//! - A node handles each event at the time at which it was due, however late its thread gets to it.
//!   A coarse timer or a wait for a core thus makes packets late, but costs a link or a CPU none of
//!   its time.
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

mod clock;
mod driver;
mod handshake;
mod socket;
mod station;
mod stopwatch;

use std::io;
use std::net::UdpSocket;

pub use self::socket::Fidelity;
pub use self::station::{MOST_NODES, Station};
use crate::Run;

impl Station {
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
        let ((run, stopwatch), fidelity) = socket::serve(&socket, &neighbours, |wire| {
            driver::Driver::new(self, ports, wire)?.run(progress)
        })?;
        let job_time_has_waits = morpho_curve::Clock::best().counts_waiting();
        let (job_time, steady_job_time) = (stopwatch.total, stopwatch.governor.map(|it| it.total));
        Ok((run, Fidelity { job_time, steady_job_time, job_time_has_waits, ..fidelity }))
    }
}
