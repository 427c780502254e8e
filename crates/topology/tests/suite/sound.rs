//! What must hold of reading any bytes at all. The fuzz target uses this file too.

use morpho_topology::{Format, Graph, limits};

/// Panics unless the bytes give a sound graph, or an error of one line with a fix.
pub(crate) fn check(bytes: &[u8], format: Option<Format>) {
    let graph = match Graph::parse_as(bytes, "damaged", format) {
        Ok(graph) => graph,
        Err(error) => {
            return assert!(!error.fix.is_empty() && !error.to_string().contains('\n'), "{error}");
        }
    };
    let nodes = graph.nodes();
    assert!((1..=limits::MAX_NODES).contains(&nodes.len()));
    for index in [0, nodes.len() / 2, nodes.len() - 1] {
        assert_eq!(graph.find(&nodes[index].id), Ok(index));
    }
    for edge in graph.edges() {
        let link = edge.link;
        assert!(edge.from.max(edge.to) < nodes.len());
        assert!(link.rate_bps.is_none_or(|rate| (1..=limits::MAX_RATE_BPS).contains(&rate)));
        assert!(link.loss.is_none_or(|loss| (0.0..=1.0).contains(&loss)));
    }
}
