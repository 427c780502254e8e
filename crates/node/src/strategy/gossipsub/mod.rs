//! Gossipsub v1.2, as libp2p specifies it, with whole blocks or with the chunks of EIP-8411.
//!
//! Left out: topics, peer exchange, compression, and all of the score but invalid messages.

mod cache;
mod factory;
mod forwarder;
mod mesh;
mod rpc;
mod serving;
mod settings;
mod warm_up;

pub(super) use self::factory::KIND;
pub use self::settings::{Flavour, Gossipsub};
