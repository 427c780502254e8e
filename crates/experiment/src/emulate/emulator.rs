//! A transfer that is planned for real sockets, and the names of its nodes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use morpho_engine::Simulation;
use morpho_engine::udp::MOST_NODES;

use crate::scenario::Crypto;
use crate::simulate::setup;
use crate::{Error, Prepared, files, suggest};

/// A scenario that can run on real sockets.
pub struct Emulator<'a> {
    pub(super) prepared: &'a Prepared,
    pub(super) transfer: Simulation,
    /// SHA-256 of the version, the scenario and its inputs, in hex.
    pub(super) fingerprint: String,
}

impl<'a> Emulator<'a> {
    /// Plans the transfer. Refuses an aggregate, the `model` curve, and networks of more than 250
    /// nodes.
    pub fn new(prepared: &'a Prepared) -> Result<Self, Error> {
        check(prepared)?;
        let identity = (crate::VERSION, &prepared.scenario, prepared.inputs.records());
        Ok(Self {
            prepared,
            transfer: setup::simulation(prepared)?,
            fingerprint: files::sha256(crate::json::to_text(&identity).as_bytes()),
        })
    }

    pub(super) fn find(&self, id: &str) -> Result<usize, Error> {
        let ids = || self.prepared.network.nodes.iter().map(|node| node.id.as_str());
        ids().position(|known| known == id).ok_or_else(|| {
            Error::bad_input(format!("there is no node `{id}`; {}", suggest(id, ids())))
        })
    }

    pub(super) fn id(&self, node: usize) -> &str {
        &self.prepared.network.nodes[node].id
    }

    pub(super) fn neighbours_of(&self, node: usize) -> BTreeSet<usize> {
        let arcs = self.transfer.protocol.ports(node).iter();
        arcs.map(|&arc| self.prepared.network.head(arc)).collect()
    }

    /// A name for the node that is its own, and safe for a file or a container.
    pub(super) fn label(&self, node: usize) -> String {
        let id = self.id(node);
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if (1..=32).contains(&id.len()) && id.chars().all(is_plain) {
            id.into()
        } else {
            format!("node-{node}")
        }
    }

    pub(super) fn report_path(&self, folder: &Path, node: usize) -> PathBuf {
        folder.join(self.label(node) + ".json")
    }
}

/// Refuses what cannot run over UDP.
pub(super) fn check(prepared: &Prepared) -> Result<(), Error> {
    if prepared.aggregate.is_some() {
        let cause = "an aggregate runs in the simulator alone, and not over UDP";
        return Err(prepared.refuse("aggregate", cause, "use `morpho run`"));
    }
    if prepared.scenario.security.crypto == Crypto::Model {
        let cause = "the `model` curve is for the simulator alone: it has no security, and none of the real one's cost";
        return Err(prepared.refuse("security.crypto", cause, "set it to `real`"));
    }
    let nodes = prepared.network.nodes.len();
    if nodes > MOST_NODES {
        let cause = format!("there are {nodes} nodes, and at most {MOST_NODES} can run over UDP");
        return Err(prepared.refuse("topology", cause, "use a smaller one, or `morpho run`"));
    }
    if prepared.network.is_complete() {
        let cause = "an overlay of more than 64 nodes with all pairs joined cannot run over UDP";
        let help = "give `peers` a number, or use `morpho run`";
        return Err(prepared.refuse("topology.peers", cause, help));
    }
    Ok(())
}
