//! One node of a transfer over UDP, and the addresses of its neighbours.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use morpho_curve::Pace;

use crate::Simulation;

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
    /// The pace for which the node's profile was measured on this machine, if it was. A slowed CPU
    /// then keeps to it, however the machine's speed changes.
    #[doc(hidden)]
    pub pace: Option<Pace>,
}

impl Station {
    /// A station that waits 30 seconds for the others.
    pub fn new(transfer: Simulation, node: usize, peers: BTreeMap<usize, SocketAddr>) -> Self {
        let patience = Duration::from_secs(30);
        Self { transfer, node, peers, fingerprint: [0; 8], patience, pace: None }
    }

    /// For each neighbour, the ports that lead to it, in the order of the header's `parallel`.
    pub(super) fn ports(&self) -> io::Result<BTreeMap<usize, Vec<usize>>> {
        let refuse = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        let protocol = &self.transfer.protocol;
        let network = protocol.network();
        if network.nodes.len() > MOST_NODES {
            return refuse(format!("a transfer over UDP has at most {MOST_NODES} nodes"));
        } else if network.is_complete() {
            return refuse("a transfer over UDP needs a network whose links are stored".into());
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

    pub(super) fn name(&self, node: usize) -> &str {
        &self.transfer.protocol.network().nodes[node].id
    }
}
