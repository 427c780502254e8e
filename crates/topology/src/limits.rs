//! The largest inputs accepted. Anything larger is refused before the work starts.

use crate::Error;

/// Bytes in a topology file.
pub const MAX_FILE_BYTES: u64 = 128_000_000;
/// Levels of nested lists, elements or subgraphs in a topology file.
pub const MAX_NESTING: usize = 64;
/// Bytes in one line of an edge list, a CSV file or another format of rows.
pub const MAX_ROW_BYTES: usize = 100_000;
/// A rate in a topology file: one petabit per second.
pub const MAX_RATE_BPS: u64 = 1_000_000_000_000_000;
/// A delay or a jitter in a topology file: one day.
pub const MAX_DELAY_NS: u64 = 86_400_000_000_000;
/// Nodes in a graph.
pub const MAX_NODES: usize = 200_000;
/// Edges in a graph.
pub const MAX_EDGES: usize = 2_000_000;
/// Regions in a matrix of delays.
pub const MAX_REGIONS: usize = 500;
/// Bytes in the file of such a matrix.
pub const MAX_MATRIX_BYTES: u64 = 16_000_000;
/// Sessions x sinks x (nodes + arcs) in a plan.
pub const MAX_PLAN_SIZE: usize = 10_000_000;
/// [`MAX_PLAN_SIZE`]'s product, times the mean number of links by which a sink can be fed.
pub const MAX_PLAN_WORK: usize = 200_000_000;

pub(crate) fn check_size(nodes: usize, edges: usize) -> Result<(), Error> {
    for (count, limit, what) in [(nodes, MAX_NODES, "nodes"), (edges, MAX_EDGES, "edges")] {
        if count > limit {
            return Err(Error::new(
                format!("the graph has more than the limit of {limit} {what}"),
                "use a smaller graph",
            ));
        }
    }
    Ok(())
}

pub(crate) fn check_nesting(depth: usize) -> Result<(), Error> {
    if depth > MAX_NESTING {
        let cause = format!("the nesting is deeper than the limit of {MAX_NESTING} levels");
        return Err(Error::new(cause, "look for something left unclosed, or flatten the file"));
    }
    Ok(())
}
