//! Erasure-coded broadcast down a fresh tree for each packet, which every node works out for itself.
//! All nodes can reach each other and have equal stakes. What is lost is repaired on request.

mod factory;
mod forwarder;
mod repair;
mod rotor;
mod shuffle;
mod tree;
mod turbine;

pub(super) use self::rotor::KIND as ROTOR;
pub(super) use self::turbine::KIND as TURBINE;
