//! What to ask for and what to send: one small state machine per generation.

mod flow;
mod gossip;
mod open_loop;
mod peer;
pub(super) mod rescue;
mod timers;
mod tree;
mod view;

pub(super) use self::flow::Flow;
pub(super) use self::gossip::Gossip;
pub(super) use self::open_loop::OpenLoop;
pub(super) use self::peer::Peer;
pub(super) use self::timers::Timers;
pub(super) use self::tree::Tree;
pub(super) use self::view::{Policy, View};
