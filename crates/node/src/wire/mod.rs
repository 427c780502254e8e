//! The bytes that cross a link. Every parser here takes whatever an attacker sends.
#![deny(clippy::indexing_slicing, clippy::expect_used, clippy::panic)]

mod ack;
mod body;
mod data;
mod fragment;
mod header;
mod letter;
mod packet;
mod proof;
mod unwritten;

pub(crate) use ack::Ack;
pub use data::Layout;
pub(crate) use data::{Content, Gf256Packet, Row};
pub(crate) use fragment::{Reassembly, fragment, later_fragment, whole};
pub use header::{HEADER_BYTES, Header, IP_UDP_BYTES, Kind};
pub(crate) use letter::{Assembly, Envelope, Letter, Route};
pub use packet::Packet;
pub(crate) use proof::{Proof, exhibit, statement};
