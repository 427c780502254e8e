//! The `real` backend: BLS12-381.
//!
//! Its modules stand in four layers, and none imports from a later one:
//!
//! 1. Arithmetic on single values: `digits`, `expand`, `field`, `point`, `coordinate`, `powers`,
//!    `fp12`, `windows`.
//! 2. The same on eight values at once: `lanes`.
//! 3. Algorithms that choose between the two: `roots`, `lists`, `msm`, `secret`, `decode`, `map`,
//!    `compressed`, `miller`.
//! 4. The groups as the backend offers them: `groups` and `target`.

#![allow(unsafe_code, reason = "the bindings to blst live here")]

mod compressed;
mod coordinate;
mod decode;
mod digits;
mod expand;
mod field;
mod fp12;
mod groups;
mod lanes;
mod lists;
mod map;
mod miller;
mod msm;
mod point;
mod powers;
mod roots;
mod secret;
mod target;
mod windows;

use crate::backend::{Backend, Crypto, Sealed};
pub(crate) use expand::hash_to_scalar;
use field::{Fp, Fp2};
use fp12::Target;
use miller::Lines;
use point::Affine;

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

    fn map_to_curve(inputs: &[(&str, &[u8])]) -> Vec<Self::RawG1> {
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

    fn lasting_lines(point: &Self::RawG2) -> Lines {
        Lines::lasting(point)
    }

    fn pair(terms: &[(Self::RawG1, &Lines)]) -> Target {
        miller::pairing(terms)
    }
}
