//! A function of signed readings, in place of a transfer.
//!
//! Gateways sign. Under a scheme for functions their readings go to one node, which sends the
//! outputs and a proof on to the sinks. Under a plain scheme they go to the sinks, which compute.

mod carrier;
mod cheat;
mod evaluator;
mod gateway;
mod keys;
mod message;
mod node;
mod packing;
mod plan;
mod role;
mod routes;
mod setup;
mod sink;

pub(crate) use self::node::AggregateNode;
pub(crate) use self::packing::Packing;
pub(crate) use self::plan::Plan;
pub(crate) use self::routes::Routes;
pub use self::setup::{Aggregation, AnyScheme};
