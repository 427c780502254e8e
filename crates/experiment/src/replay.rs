//! The run frame by frame: the types of `replay` in `result.json`.
//!
//! Its size has a limit, however long the run and however large the network.

use serde::{Deserialize, Serialize};

/// A whole percentage for each frame. It may end early, and then keeps its last value, or 0.
/// Only nothing is 0, and only everything is 100.
pub type Series = Vec<u8>;

/// What a report needs to play a run again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Replay {
    /// The length of a frame.
    pub frame_s: f64,
    /// How many there are. The last may reach past the run's end.
    pub frames: usize,
    /// The time line, in order.
    pub marks: Vec<Mark>,
    /// One entry for each of the result's nodes, or none if the network is too large to draw.
    pub nodes: Vec<NodeReplay>,
    /// Likewise for its links.
    pub links: Vec<LinkReplay>,
    /// In place of those, sets of nodes.
    pub groups: Vec<GroupReplay>,
}

impl Replay {
    /// The most frames.
    pub const MOST_FRAMES: usize = morpho_engine::Timeline::MOST_FRAMES;
    /// The most groups of one kind.
    pub const MOST_GROUPS: usize = 12;

    /// Whether a network can be read when drawn whole. Coordinates keep links short, and so allow more.
    pub fn is_drawable(nodes: usize, edges: usize, has_coordinates: bool) -> bool {
        const MOST_NODES: usize = 1000;
        const FEW_EDGES: usize = 300;
        let sparse = if has_coordinates { MOST_NODES * 3 / 2 } else { nodes * 5 / 4 };
        nodes <= MOST_NODES && edges <= sparse.max(FEW_EDGES)
    }
}

/// The first event of one kind in a frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mark {
    /// When it happened.
    pub time_s: f64,
    /// What happened.
    pub kind: MarkKind,
    /// The id of the node that failed, returned, attacked, was ignored, or made the plan.
    pub node: String,
    /// The other end of a link that failed or returned, or the neighbour that ignored the node.
    pub peer: Option<String>,
    /// The events of this kind in the frame.
    pub count: u64,
}

/// What a [`Mark`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MarkKind {
    /// An attack starts.
    #[default]
    Attack,
    /// A link or a node fails.
    Failure,
    /// It returns.
    Return,
    /// A node ignores a neighbour for the first time.
    Quarantine,
    /// A new plan is made.
    Plan,
}

/// One node over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodeReplay {
    /// The rank that it had reached, of that of the whole file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rank: Series,
    /// The time for which its cores were busy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cpu: Series,
    /// The time for which it had failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub down: Series,
    /// When it first took a polluted packet into its buffer, if it is honest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted_s: Option<f64>,
    /// When it first refused one, if it is honest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected_s: Option<f64>,
}

/// One direction of a link over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LinkReplay {
    /// The time for which it sent data and material.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub load: Series,
    /// The polluted share of all its data packets so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub polluted: Series,
    /// The time for which its receiver ignored it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quarantined: Series,
    /// The time for which its edge had failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub down: Series,
}

/// A set of nodes over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GroupReplay {
    /// What its nodes have in common: `region`, `class` or `hops` from a source.
    pub by: String,
    /// Which one, in words.
    pub name: String,
    /// How many nodes it has.
    pub members: u64,
    /// Those of them that attack.
    pub attackers: u64,
    /// Those that are sinks which the headline figures cover.
    pub sinks: u64,
    /// The blocks that those sinks had got right, of all their blocks.
    pub arrived: Series,
    /// The mean rank of its nodes but the sources.
    pub rank: Series,
    /// The data and material that its nodes sent, of what their uplinks or links can.
    pub load: Series,
    /// The time for which their cores were busy.
    pub cpu: Series,
    /// The polluted share of all their data packets so far.
    pub polluted: Series,
    /// Its nodes that some neighbour ignored.
    pub quarantined: Series,
}
