//! Forwarding without feedback: sources follow a schedule, and every packet is sent once.

mod factory;
mod mixing;
mod relay;
mod scheduled;

pub(super) use self::factory::{gossip, planned};
