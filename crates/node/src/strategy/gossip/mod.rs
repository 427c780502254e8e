//! Gossip over reliable links: each innovative packet is answered with one to each of a few random
//! neighbours. A node says when it has a generation, and one that stays short asks such a neighbour
//! for the rest. Nobody waits for a slow neighbour.

mod asking;
mod factory;
mod fanout;
mod forwarder;
mod mesh;
mod neighbour;

pub(super) use self::factory::start;
pub(super) use self::fanout::Fanout;
