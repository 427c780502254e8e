//! Signature schemes for coded and forwarded packets, with batch verification.
//!
//! A [`Registry`] names the schemes. A scheme deals a [`Transfer`]'s keys, and each node gets an
//! [`Agent`] that signs, combines and verifies with its own keys alone. Nothing here knows of
//! networks or time: work is counted on a [`Meter`](morpho_coding::Meter). To add a scheme, see
//! [`homomorphic`] or [`plain`]. Signatures on functions of readings are in [`function`].
//!
//! ```
//! use morpho_coding::{CodedPacket, Meter, Shape, Stream, Symbol, combine};
//! use morpho_schemes::{Claim, Crypto, Message, Registry, Transfer, Verdict};
//!
//! let shape = Shape::new(2, 4);
//! let scheme = Registry::builtin().get("bon09").ok_or("no such scheme")?;
//! let dealer = scheme.deal(&Transfer::example(shape, 1), Crypto::Real)?;
//! let agent = |node| dealer.agent(node, Stream::new(1, "weights", node as u64));
//! let (mut source, mut relay, meter) = (agent(0), agent(1), &mut Meter::new());
//!
//! let rows = [CodedPacket::row(shape, 0, b"first"), CodedPacket::row(shape, 1, b"second")];
//! let [a, b] = rows.each_ref().map(|row| source.sign(Message::coded(0, row), meter));
//!
//! // A relay mixes packets and signatures alike, without any secret.
//! let factors = vec![Symbol::from(3u64), Symbol::from(5u64)];
//! let mixed = combine(&[&rows[0], &rows[1]], &factors, meter);
//! let signature = &relay.combine(&[&a, &b], &[factors], meter)[0];
//! let mut polluted = mixed.clone();
//! polluted.payload_mut()[0] += Symbol::ONE;
//!
//! let claims = [&mixed, &polluted].map(|packet| {
//!     Claim { message: Message::coded(0, packet), signature, link: 0 }
//! });
//! assert_eq!(agent(2).verify(&claims, meter), [Verdict::Valid, Verdict::Invalid]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
pub mod bench;
mod cache;
pub mod conformance;
mod dealer;
pub mod function;
mod generation;
mod handle;
pub mod homomorphic;
mod hop;
mod info;
mod manager;
pub mod plain;
mod registry;
mod rig;
mod search;
mod slots;
mod tagger;
mod transfer;
mod unsigned;

pub use agent::{Agent, Body, Claim, Malformed, Message, Sealed, Signature, Verdict};
pub use cache::GenerationCache;
pub use dealer::Dealer;
pub use handle::SchemeHandle;
pub use hop::{HopKeys, HopSigner};
#[allow(deprecated)]
pub use hop::{Notaries, Notary};
pub use info::{Family, Info, Sizes, Unsupported};
pub use manager::GroupManager;
pub use morpho_curve::{Crypto, Flaw};
pub use registry::{Entry, RegisterError, Registry};
pub use search::batch_weight;
pub use slots::{Layout, Slots};
#[doc(hidden)]
pub use tagger::Tagger;
pub use transfer::{Descriptor, Generation, Transfer};
