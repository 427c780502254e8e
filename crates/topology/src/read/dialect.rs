//! The programs whose files give bare numbers a unit, in whatever format they are saved.

use super::attributes::{Attributes, Field, Key};
use super::draft::Draft;
use super::lines::whole;
use super::quantity::is_number;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Plain,
    /// With the unit of a bare latency.
    Shadow(&'static str),
    /// The options of `TCLink`.
    Mininet,
}

impl Dialect {
    pub(super) fn of(draft: &Draft) -> Self {
        shadow(draft).or_else(|| is_mininet(draft).then_some(Self::Mininet)).unwrap_or(Self::Plain)
    }

    pub(super) fn is_shadow(self) -> bool {
        matches!(self, Self::Shadow(_))
    }

    /// The unit of a number that has none; empty for a count or a share.
    pub(super) fn bare_unit(self, key: &Key) -> Option<&'static str> {
        match (self, key.field) {
            (Self::Mininet, _) if key.stem == "bw" => Some("Mbit/s"),
            (Self::Mininet, _) if key.stem == "loss" => Some("%"),
            (Self::Shadow(unit), Field::Delay | Field::RoundTrip) => Some(unit),
            (_, Field::Loss | Field::LossBurst | Field::Queue | Field::Mtu) => Some(""),
            _ => None,
        }
    }
}

/// Shadow changed from ms to seconds when it gave its bandwidths units.
fn shadow(draft: &Draft) -> Option<Dialect> {
    let nodes = draft.node_attributes.iter();
    let mut rates = nodes.flat_map(|node| node.all(Field::Uplink).chain(node.all(Field::Downlink)));
    rates.find_map(|rate| match rate.key.stem {
        "uplink" | "downlink" => None,
        "bandwidthup" | "bandwidthdown" if is_number(&rate.value) => Some(Dialect::Shadow("ms")),
        _ => Some(Dialect::Shadow("s")),
    })
}

/// A bare `bw` gives it away; so does a bare `loss` beside `max_queue_size`, or among nodes such as
/// `h1` and `s1`.
fn is_mininet(draft: &Draft) -> bool {
    let has_bare = |field, stem| {
        draft
            .edge_attributes
            .iter()
            .any(|edge| has_bare(edge, &draft.graph_attributes, field, stem))
    };
    let ids = || draft.graph.nodes.iter().map(|node| node.id.as_str());
    let is_named = |id: &str, kinds: &[char]| id.strip_prefix(kinds).and_then(whole).is_some();
    let hosts_and_switches = || {
        ids().all(|id| is_named(id, &['h', 's', 'r', 'H', 'S', 'R']))
            && ids().any(|id| is_named(id, &['h', 'H']))
    };
    has_bare(Field::Rate, "bw")
        || has_bare(Field::Loss, "loss")
            && (has_bare(Field::Queue, "maxqueuesize") || hosts_and_switches())
}

/// Whether an edge has a number by this name to which nothing gives a unit.
pub(super) fn has_bare(edge: &Attributes, graph: &Attributes, field: Field, stem: &str) -> bool {
    edge.all(field).any(|found| {
        let key = &found.key;
        let has_unit = key.unit.is_some() || edge.unit_of(key).or(graph.unit_of(key)).is_some();
        key.stem == stem && !has_unit && is_number(&found.value)
    })
}
