//! Multicast plans: which packets of each generation cross which arcs.

mod feeding;
mod flow;
mod mincost;
mod order;
mod packing;
mod problem;
mod quotas;
mod route;
mod trees;

pub use flow::FlowPlan;
pub use trees::TreePlan;

/// The sources of a generation, each as (node, rows that it owns), in the order of their rows.
///
/// A plan takes a list of sessions, and generation `g` belongs to `sessions[g % sessions.len()]`.
/// Every session's rows add up to the generation size.
pub type Session = Vec<(usize, usize)>;
