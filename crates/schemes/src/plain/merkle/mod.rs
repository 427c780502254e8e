//! `merkle`: one Ed25519 signature on the root of a hash tree (Merkle 1987) over all packets of a
//! generation, rows and parity. Wong and Lam (1999) sign flows so, and so do Turbine and Rotor.
//!
//! ```text
//! Leaf    SHA-256(0, generation's id, slot, contents), at the slot's place
//! Inner   SHA-256(1, left, right)
//! Sign    Ed25519 on the generation's id and the root
//! Packet  that signature, then the siblings of the leaf's path, from the bottom up
//! Verify  hash up to a root; check the signature unless this node has, for this root
//! ```
//!
//! Every tree of a transfer has the depth of a full generation, so that all packets have one size.

mod role;
mod tree;

use morpho_curve::{Crypto, Model, Real};

use self::role::{SIGNATURE_BYTES, dealer};
use self::tree::{HASH_BYTES, depth};
use crate::handle::AnyScheme;
use crate::{Dealer, Family, HopKeys, Info, Sizes, Transfer, Unsupported};

const NAME: &str = "merkle";

pub(super) struct Merkle;

impl AnyScheme for Merkle {
    fn info(&self) -> Info {
        Info {
            summary: "one signed root for each generation, and a path to it in each packet",
            citation: "Wong and Lam 1999",
            assumption: "discrete logarithm, collision resistance",
            security_model: "random oracle",
            ..Info::new(NAME, Family::PlainBytes)
        }
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Sizes::new(SIGNATURE_BYTES + depth(transfer) * HASH_BYTES, 32, 32)
    }

    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        Ok(match crypto {
            Crypto::Real => dealer::<Real>(NAME, transfer),
            Crypto::Model => dealer::<Model>(NAME, transfer),
        })
    }

    fn hop_keys(&self, _: &Transfer, _: Crypto) -> Result<HopKeys, &'static str> {
        Err("it signs whole generations, not single packets")
    }
}
