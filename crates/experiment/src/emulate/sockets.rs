//! Runs nodes on UDP sockets: all of them in this process, or one.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use morpho_engine::udp::Station;
use tracing::{Dispatch, dispatcher};

use super::emulator::Emulator;
use super::report::{Emulated, NodeReport};
use crate::{Error, Simulated, files, simulate};

/// Where one node runs, and where its neighbours do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The node's id.
    pub node: String,
    /// The address to listen on and send from.
    pub bind: SocketAddrV4,
    /// Nodes' addresses, by id. Those that are not its neighbours are passed over.
    pub peers: Vec<(String, SocketAddrV4)>,
    /// How long to wait for all other nodes to appear.
    pub patience: Duration,
    /// A folder for what it decodes, if it is a sink.
    pub save_decoded: Option<PathBuf>,
}

impl Placement {
    /// A node that has no peers yet and waits 30 seconds for them.
    pub fn new(node: impl Into<String>, bind: SocketAddrV4) -> Self {
        let patience = Duration::from_secs(30);
        Self { node: node.into(), bind, peers: Vec::new(), patience, save_decoded: None }
    }
}

impl Emulator<'_> {
    /// Runs every node in this process, each on a port of 127.0.0.1 that the system chooses.
    /// `progress` gets the share that is done, and sinks write what they decode to `save_decoded`.
    pub fn run_on_loopback(
        &self,
        save_decoded: Option<&Path>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Emulated, Error> {
        let reports = self.reports_on_loopback(save_decoded, progress)?;
        self.merge(&Vec::from_iter(reports.into_iter().map(Some)))
    }

    pub(super) fn reports_on_loopback(
        &self,
        save_decoded: Option<&Path>,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Vec<NodeReport>, Error> {
        const STEPS: f64 = 1e6;
        let network = &self.prepared.network;
        let open = |_| {
            let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
            Ok((socket.local_addr()?, socket))
        };
        let opened: io::Result<(Vec<_>, Vec<_>)> = network.nodes.iter().map(open).collect();
        let (addresses, sockets) = opened.map_err(|error| {
            Error::failed(format!("cannot open a socket on 127.0.0.1: {error}"))
        })?;
        let done = &AtomicU64::new(0);
        let run = |node: usize, socket| {
            let peers = addresses.iter().copied().enumerate().collect();
            let mut before = 0;
            self.run_station(self.station(node, peers), socket, save_decoded, &mut |share| {
                let gain = (share * STEPS) as u64 - before;
                before += gain;
                let total = done.fetch_add(gain, Ordering::Relaxed) + gain;
                progress(total as f64 / STEPS / network.sinks.len() as f64);
            })
        };
        let log = &dispatcher::get_default(Dispatch::clone);
        thread::scope(|scope| {
            let start = |(node, socket)| {
                thread::Builder::new()
                    .spawn_scoped(scope, move || {
                        dispatcher::with_default(log, || run(node, socket))
                    })
                    .map_err(|error| Error::failed(format!("cannot start a thread: {error}")))
            };
            let threads: Result<Vec<_>, _> = sockets.into_iter().enumerate().map(start).collect();
            let join = |thread: thread::ScopedJoinHandle<'_, _>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads?.into_iter().map(join).collect()
        })
    }

    /// Runs one node, and saves its report in `folder`, in place of any from an earlier run.
    /// `progress` gets 0 when the transfer starts and then, at a sink, the share that is done.
    pub fn run_node(
        &self,
        placement: &Placement,
        folder: &Path,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(NodeReport, PathBuf), Error> {
        let node = self.find(&placement.node)?;
        let mut station = self.station(node, self.neighbours(node, placement)?);
        station.patience = placement.patience;
        let socket = UdpSocket::bind(placement.bind).map_err(|error| {
            Error::bad_input(format!(
                "cannot listen on {}: {error}; choose a free port on an address of this machine",
                placement.bind
            ))
        })?;
        let path = self.report_path(folder, node);
        files::ensure_writable_file(&path)?;
        files::ensure_replaceable(&path, files::Kind::Record)?;
        files::remove(&path)?;
        let report =
            self.run_station(station, socket, placement.save_decoded.as_deref(), progress)?;
        files::write_json(&path, &report)?;
        Ok((report, path))
    }

    /// The addresses of a node's neighbours, if each has one that it could send from.
    fn neighbours(
        &self,
        node: usize,
        placement: &Placement,
    ) -> Result<BTreeMap<usize, SocketAddr>, Error> {
        let (wanted, bind) = (self.neighbours_of(node), placement.bind);
        let mut peers = BTreeMap::new();
        for (id, address) in &placement.peers {
            let (peer, ip) = (self.find(id)?, address.ip());
            let fault = if !wanted.contains(&peer) {
                continue;
            } else if ip.is_unspecified() || ip.is_multicast() || ip.is_broadcast() {
                "is not one host's; give the address that it listens on".into()
            } else if address.port() == 0 {
                "has no port; give the one that it listens on".into()
            } else if *address == bind {
                "is this node's own; give each node its own port".into()
            } else if bind.ip().is_loopback() && !ip.is_loopback() {
                format!("cannot be reached from {bind}; bind to an address on its network")
            } else if peers.insert(peer, (*address).into()).is_some_and(|a| a != (*address).into())
            {
                "is its second; give it one".into()
            } else {
                continue;
            };
            return Err(Error::bad_input(format!("the address {address} of peer {id} {fault}")));
        }
        let missing = wanted.iter().filter(|peer| !peers.contains_key(peer));
        let missing: Vec<&str> = missing.map(|&peer| self.id(peer)).collect();
        if !missing.is_empty() {
            return Err(Error::bad_input(format!(
                "{} has no address for {}; give each of its neighbours as a peer",
                self.id(node),
                missing.join(", ")
            )));
        }
        Ok(peers)
    }

    fn station(&self, node: usize, peers: BTreeMap<usize, SocketAddr>) -> Station {
        let mut station = Station::new(self.transfer.clone(), node, peers);
        let short = u64::from_str_radix(&self.fingerprint[..16], 16).unwrap_or_default();
        station.fingerprint = short.to_be_bytes();
        station.pace = self.prepared.measurement.map(|it| it.pace);
        station
    }

    fn run_station(
        &self,
        mut station: Station,
        socket: UdpSocket,
        save_decoded: Option<&Path>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<NodeReport, Error> {
        let _span = simulate::span("udp").entered();
        let (node, id) = (station.node, self.id(station.node));
        station.transfer.keep_decoded = save_decoded.is_some();
        let (run, fidelity) = station.run(socket, progress).map_err(|error| match error.kind() {
            ErrorKind::InvalidInput => Error::bad_input(format!("node {id}: {error}")),
            ErrorKind::InvalidData => {
                Error::bad_input(format!("node {id}: {error}; give all nodes the same"))
            }
            ErrorKind::TimedOut => Error::failed(format!(
                "node {id} gave up waiting: {error}; start every node, and check their addresses"
            )),
            _ => Error::failed(format!("node {id}: {error}")),
        })?;
        let protocol = &self.transfer.protocol;
        let result = simulate::measure::result(self.prepared, protocol, &run);
        let report = self.report(node, &run, &result, fidelity);
        if let Some((folder, receipt)) = save_decoded.zip(run.nodes[node].receipt.as_ref()) {
            Simulated { result, decoded: vec![(id.into(), receipt.files(protocol))] }
                .save_decoded(folder)?;
        }
        Ok(report)
    }
}
