//! Both schemes of Table 2 of Aranha and Pagnin (2019), on both of its curves, with one library.
//!
//! This serves benchmarks alone. Beside blst, BN-382 on arkworks would show the gap between two
//! libraries, so BLS12-381 is here a second time. Nothing is metered, and nothing takes constant time.
//!
//! ```
//! use morpho_arkworks::{Curve, Scheme, Shape};
//! use morpho_coding::Stream;
//!
//! let (shape, stream) = (Shape { signers: 2, messages: 1 }, &mut Stream::new(1, "example", 0));
//! let sizes = Scheme::Ara19.run(Curve::Bn382, shape, stream, &mut |_, _, work| work())?;
//! assert_eq!((sizes.one, sizes.combined), (96, 144));
//! # Ok::<(), &str>(())
//! ```

mod ara19;
mod bn382;
mod groups;
mod sch18;
mod trial;

use ark_bls12_381::Bls12_381;
use morpho_coding::Stream;

use crate::ara19::Ara19;
use crate::bn382::Bn382;
use crate::sch18::Sch18;
pub use crate::trial::{Shape, Sizes, Step, Stopwatch};

/// A pairing-friendly curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Curve {
    /// The curve of Morpho's transfers.
    Bls12_381,
    /// RELIC's Barreto-Naehrig curve of 382 bits.
    Bn382,
}

impl Curve {
    /// Every curve.
    pub const ALL: &[Self] = &[Self::Bls12_381, Self::Bn382];

    /// Its name on the command line and in saved results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bls12_381 => "bls12-381",
            Self::Bn382 => "bn-382",
        }
    }

    /// The curve of this name, whatever its letter case and punctuation.
    pub fn named(name: &str) -> Option<Self> {
        let bare = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
        Self::ALL.iter().copied().find(|curve| bare(curve.name()) == bare(name))
    }
}

/// A multi-key linearly homomorphic signature on single scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// The paper's own, which it calls `mklhs`.
    Ara19,
    /// Schabhüser, Butin and Buchmann's. The paper cites their scheme of 2019, but the code that
    /// it measured follows that of 2018.
    Sch18,
}

impl Scheme {
    /// Both.
    pub const ALL: &[Self] = &[Self::Ara19, Self::Sch18];

    /// The name of the same scheme in transfers.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ara19 => "ara19",
            Self::Sch18 => "sch18",
        }
    }

    /// Makes keys, signs, evaluates a function with 32-bit coefficients and verifies, each step
    /// through the stopwatch. Fails if the right value is rejected, or a wrong one accepted.
    pub fn run(
        self,
        curve: Curve,
        shape: Shape,
        stream: &mut Stream,
        stopwatch: Stopwatch,
    ) -> Result<Sizes, &'static str> {
        let run = match (self, curve) {
            (Self::Ara19, Curve::Bls12_381) => trial::run::<Bls12_381, Ara19>,
            (Self::Ara19, Curve::Bn382) => trial::run::<Bn382, Ara19>,
            (Self::Sch18, Curve::Bls12_381) => trial::run::<Bls12_381, Sch18>,
            (Self::Sch18, Curve::Bn382) => trial::run::<Bn382, Sch18>,
        };
        run(shape, stream, stopwatch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes are those of the paper's Table 2, for two signers.
    #[test]
    fn both_schemes_verify_and_reject_on_both_curves() {
        let (shape, stream) = (Shape { signers: 2, messages: 2 }, &mut Stream::new(1, "test", 0));
        for (scheme, curve, sizes) in [
            (Scheme::Ara19, Curve::Bn382, (96, 48 + 2 * 48)),
            (Scheme::Ara19, Curve::Bls12_381, (80, 48 + 2 * 32)),
            (Scheme::Sch18, Curve::Bn382, (384, 144 + 2 * 240)),
            (Scheme::Sch18, Curve::Bls12_381, (384, 144 + 2 * 240)),
        ] {
            let found = scheme.run(curve, shape, stream, &mut |_, _, work| work()).unwrap();
            assert_eq!((found.one, found.combined), sizes);
        }
    }

    #[test]
    fn on_bn_382_no_part_of_a_signature_or_a_function_can_be_changed() {
        trial::tests::rejects_changes::<Bn382, Ara19>(&[
            |it| it.point += groups::p::<Bn382>(),
            |it| it.shares.swap(0, 1),
            |it| it.shares.truncate(1),
        ]);
        trial::tests::rejects_changes::<Bn382, Sch18>(&[
            |it| it.parts[0].a += groups::p::<Bn382>(),
            |it| it.parts[1].c += groups::p::<Bn382>(),
            |it| it.parts[1].certificate += groups::p::<Bn382>(),
            |it| it.r += groups::p::<Bn382>(),
            |it| it.s += groups::q::<Bn382>(),
            |it| it.parts.truncate(1),
        ]);
    }
}
