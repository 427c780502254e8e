//! Ordinary signatures over a packet's bytes, and the trait that a new one implements. None
//! survives recoding.
//!
//! A [`Scheme`] makes a key pair, signs a digest and verifies. Everything else is done for it:
//! hashing packets, encoding and subgroup checks, batch weights, finding the bad packets, the
//! attacks, and pricing. [`Registry::register_plain`](crate::Registry::register_plain) adds it.

mod authority;
mod batch;
mod bbs;
mod bgls;
mod bls;
mod boyen;
mod bs;
mod builtin;
mod chch;
mod chp;
mod cyh;
mod dealing;
mod ed25519;
mod encoding;
mod hess;
mod hop;
mod keys;
mod lossw;
mod manager;
mod membership;
mod merkle;
mod pairing;
mod pairing_keys;
mod role;
mod roster;
mod route;
mod scheme;
mod scheme_keys;
mod sh;
mod statement;
#[cfg(test)]
mod tests;
mod waters;

pub(crate) use builtin::{bls_scheme, builtin};
pub use encoding::Encoding;
pub use scheme::{Scheme, Weighted};
pub(crate) use scheme_keys::erase;
