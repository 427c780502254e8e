//! Checks that a transfer suits gossipsub, and gives each node its mesh.

use morpho_schemes::Family;

use super::cache::Hashed;
use super::forwarder::Router;
use super::settings::Gossipsub;
use super::warm_up::meshes;
use crate::strategy::interface::{Forwarder, ForwarderFactory, Outline};
use crate::strategy::kind::StrategyKind;
use crate::strategy::plan::{Prices, longest_silence};
use crate::{Description, Refusal, SimDuration, Transport};

/// Where all are peers, each heartbeat opens streams to a quarter of them.
const MOST_PEERS: usize = 500;

pub(in crate::strategy) const KIND: StrategyKind = StrategyKind::new(
    "gossipsub",
    "Push whole messages over a mesh and advertise them beyond it, as libp2p does.",
    start,
)
.with_chunks("gossipsub.chunks", |tuning, _| tuning.get::<Gossipsub>().chunks)
.with_defaults(&[("coding.mode", "routing"), ("security.scheme", "bls")]);

struct Factory {
    settings: Gossipsub,
    meshes: Vec<Vec<usize>>,
    hashed: Hashed,
}

fn start(outline: &Outline) -> Result<Box<dyn ForwarderFactory>, Refusal> {
    let (settings, info, nodes) =
        (outline.tuning.get::<Gossipsub>(), outline.scheme.info(), outline.network.nodes.len());
    outline.needs_checked_slots("gossipsub", "routing")?;
    outline.require(
        outline.feedback,
        || "gossipsub runs over streams, and there is no feedback".into(),
        "turn feedback on",
    )?;
    outline.require(
        info.family != Family::Path && !info.designated,
        || {
            format!(
                "gossipsub knows a message by its bytes, which `{}` changes on the way",
                info.name
            )
        },
        "use a scheme such as `bls`, `ed25519` or `merkle`",
    )?;
    outline.require(
        !outline.network.is_complete() || nodes <= MOST_PEERS,
        || format!("gossipsub would keep a stream for each pair of {nodes} nodes, and {MOST_PEERS} nodes are the most"),
        "give each node a number of peers, such as 35",
    )?;
    outline.require(
        (settings.mesh_low..=settings.mesh_high).contains(&settings.mesh)
            && settings.heartbeat > SimDuration::ZERO,
        || "the settings of gossipsub contradict each other".into(),
        "keep the mesh between its low and high marks, and the heartbeat above zero",
    )?;
    Ok(Box::new(Factory { settings, meshes: Vec::new(), hashed: Hashed::default() }))
}

impl ForwarderFactory for Factory {
    fn build(&self, node: usize) -> Box<dyn Forwarder> {
        let mesh = self.meshes.get(node).cloned().unwrap_or_default();
        Box::new(Router::new(self.settings, mesh, self.hashed.clone()))
    }

    fn prepare(&mut self, description: &Description) -> Result<(), Refusal> {
        self.meshes = meshes(description, &self.settings);
        Ok(())
    }

    fn transport(&self) -> Option<Transport> {
        Some(Transport::Stream)
    }

    fn slots(&self, outline: &Outline) -> usize {
        outline.with_parity()
    }

    fn stall_time(&self, description: &Description) -> SimDuration {
        description.longest_stall()
            + longest_silence(description, &Prices::new(description))
            + self.settings.heartbeat * 8
            + self.settings.validation
    }
}
