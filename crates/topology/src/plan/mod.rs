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
pub use problem::Session;
pub use trees::TreePlan;
