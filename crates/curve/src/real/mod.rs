//! The `real` backend: BLS12-381.

#![allow(unsafe_code, reason = "the bindings to blst live here")]

mod decode;
mod digits;
mod field;
mod groups;
mod lanes;
mod map;
mod msm;
mod point;
mod powers;
mod secret;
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

    fn map_to_curve(inputs: &[(String, &[u8])]) -> Vec<Self::RawG1> {
        let elements =
            inputs.iter().flat_map(|(tag, input)| map::hash_to_field(tag.as_bytes(), input));
        map::map_pairs(&elements.collect::<Vec<_>>())
    }

    fn clear_and_add(pairs: &[[Self::RawG1; 2]]) -> Vec<Self::RawG1> {
        map::clear_and_add(pairs)
    }

    fn lines(point: &Self::RawG2) -> Lines {
        Lines::new(point)
    }

    fn pair(terms: &[(Self::RawG1, &Lines)]) -> Target {
        target::pairing(terms)
    }
}

/// RFC 9380's `expand_message_xmd` with SHA-256.
fn expand_message<const LENGTH: usize>(tag: &[u8], message: &[u8]) -> [u8; LENGTH] {
    let mut bytes = [0; LENGTH];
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
    bytes
}

/// RFC 9380's `hash_to_field` for the scalar field.
pub(crate) fn hash_to_scalar(tag: &[u8], message: &[u8]) -> Scalar {
    Scalar::from_be_bytes_mod_order(&expand_message::<48>(tag, message))
}
