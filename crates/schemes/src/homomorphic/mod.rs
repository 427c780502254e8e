//! Linearly homomorphic schemes, and the traits that a new one implements.
//!
//! A [`Scheme`] states its signature's [`Layout`](crate::Layout) and deals each node a [`Party`],
//! which signs packets and checks one weighted [`Batch`]. Everything else is done for it: generation
//! ids, encoding and subgroup checks, length checks, refusing the zero packet, combining, drawing
//! batch weights, finding the bad packets, and pricing.
//!
//! The schemes' own files use one notation. P and Q generate G1 and G2, and all groups are written
//! additively. A packet is (u, v): m coefficients and n payload symbols. A generation has t
//! sources. H hashes to G1, d is a packet's batch weight, and S\[x\] is the sum of d * x over a batch.

mod ara19;
mod ara19_vector;
mod batch;
mod bon09;
mod builtin;
mod cat12;
mod certified;
mod hash;
mod hashed;
mod identities;
mod keys;
mod li18;
mod li20;
mod lin17;
mod lin21;
mod mac;
mod masks;
mod role;
mod sch17;
mod sch18;
mod sch19;
mod scheme;
#[cfg(test)]
mod tests;
mod zha18;

pub use batch::{Batch, Weighted};
pub(crate) use builtin::builtin;
pub use hashed::HashedPoints;
pub(crate) use role::Homomorphic;
pub use scheme::{Designation, Keys, Party, Scheme};
