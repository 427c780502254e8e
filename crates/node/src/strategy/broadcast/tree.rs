//! The shape of a packet's tree.

/// Nodes have *positions* from 0, and the leader sends to position 0 alone.
pub(super) trait Tree: Send + Sync {
    /// The positions below `end` that one sends to.
    fn children(&self, position: usize, end: usize) -> Vec<usize>;

    /// The position that sends to one above 0.
    fn parent(&self, position: usize) -> usize;
}
