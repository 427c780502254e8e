//! The strategies `planned` and `gossip`: a window of generations, a policy for each, and reports.

mod factory;
mod feedback;
mod forwarder;
mod lane;
mod neighbours;
mod plan;
mod policy;
mod report;
mod schedule;
mod sinks;
mod state;
mod timing;
mod window;

pub(super) use self::factory::{gossip, planned};
