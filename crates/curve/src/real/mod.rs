//! The `real` backend: BLS12-381.

#![allow(unsafe_code, reason = "the bindings to blst live here")]

mod digits;
mod field;
mod groups;
mod msm;
mod point;
mod target;

use blstrs::Scalar;

use crate::backend::{Backend, Crypto, Sealed};
use field::{Fp, Fp2};
use point::Affine;
use target::{Lines, Target};

/// The backend that computes on BLS12-381.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Real;

impl Sealed for Real {}

impl Backend for Real {
    const CRYPTO: Crypto = Crypto::Real;
    type RawG1 = Affine<Fp>;
    type RawG2 = Affine<Fp2>;
    type RawGt = Target;
    type Lines = Lines;

    fn lines(point: &Self::RawG2) -> Lines {
        Lines::new(point)
    }

    fn pair(terms: &[(Self::RawG1, &Lines)]) -> Target {
        target::pairing(terms)
    }
}

/// RFC 9380's `hash_to_field` for the scalar field: 48 bytes from `expand_message_xmd`, reduced.
pub(crate) fn hash_to_scalar(tag: &[u8], message: &[u8]) -> Scalar {
    let mut bytes = [0; 48];
    // SAFETY: each pointer comes with the length of its own slice.
    unsafe {
        blst::blst_expand_message_xmd(
            bytes.as_mut_ptr(),
            bytes.len(),
            message.as_ptr(),
            message.len(),
            tag.as_ptr(),
            tag.len(),
        );
    }
    Scalar::from_be_bytes_mod_order(&bytes)
}
