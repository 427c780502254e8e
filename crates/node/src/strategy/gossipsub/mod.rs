//! Gossipsub v1.2, as libp2p specifies it.

mod settings;

pub use self::settings::{Flavour, Gossipsub};
