//! What both sides are given.

use std::time::Duration;

pub const MESH: usize = 8;
pub const MESH_LOW: usize = 6;
pub const MESH_HIGH: usize = 12;
pub const LAZY: usize = 6;
pub const HEARTBEAT: Duration = Duration::from_millis(700);
/// Heartbeats for which a message is served, and advertised. Morpho has no keys for them.
pub const KEPT: usize = 6;
pub const ADVERTISED: usize = 3;
pub const VALIDATION: Duration = Duration::from_millis(10);

/// The messages that the source publishes.
#[derive(Clone, Copy)]
pub struct Load {
    pub kib: usize,
    pub messages: usize,
    pub interval: Duration,
}

/// Messages that do not meet, and that fall on different phases of the heartbeat.
const fn apart(kib: usize) -> Load {
    Load { kib, messages: 4, interval: Duration::from_millis(4400) }
}

pub const LOADS: [Load; 4] = [
    apart(16),
    apart(128),
    apart(512),
    // Only in a burst do copies wait in a peer's queue, from which IDONTWANT can take them.
    Load { kib: 128, messages: 8, interval: Duration::ZERO },
];

impl Load {
    pub fn bytes(&self) -> usize {
        self.kib * 1024
    }

    pub fn name(&self) -> String {
        match self.interval {
            Duration::ZERO => format!("{} x {} KiB", self.messages, self.kib),
            _ => format!("{} KiB", self.kib),
        }
    }
}

/// One run's outcome, on either side.
pub struct Figures {
    /// Copies beyond the first, per message and node other than the source.
    pub duplicates: f64,
    /// Seconds from a message's publication to the end of its validation at a node.
    pub median: f64,
    pub mesh_degree: f64,
}
