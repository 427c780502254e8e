//! What a node's port leads to. In a complete network, a port is the peer's index.

use morpho_node::Protocol;

/// The arc on which a node sends by a port.
#[inline]
pub(crate) fn arc(protocol: &Protocol, node: usize, port: usize) -> usize {
    let network = protocol.network();
    if network.is_complete() { network.arc_between(node, port) } else { protocol.ports(node)[port] }
}

/// The node at its other end.
#[inline]
pub(crate) fn peer(protocol: &Protocol, node: usize, port: usize) -> usize {
    let network = protocol.network();
    if network.is_complete() { port } else { network.head(protocol.ports(node)[port]) }
}
