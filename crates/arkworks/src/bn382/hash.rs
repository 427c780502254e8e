//! Hashing to G1 with the Shallue-van de Woestijne map of RFC 9380, section 6.6.1, where Z = -1.
//! Aranha and Pagnin (2019) have Fouque and Tibouchi's variant.

use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ff::field_hashers::{DefaultFieldHasher, HashToField};
use ark_ff::{AdditiveGroup, BigInteger, Field, MontFp, PrimeField};
use sha2_previous::Sha256;

use super::curves::{BETA, Bn382, G1Config};
use super::fields::Fq;
use crate::groups::Groups;

pub(super) const HALF: Fq = MontFp!(
    "2770622752511369505791836434788717627513444138572063476225325647094243519320097383993283130459564125405643016241162"
);
pub(super) const FOUR_THIRDS: Fq = MontFp!(
    "3694163670015159341055781913051623503351258851429417968300434196125658025760129845324377507279418833874190688321550"
);

/// Of the three candidates for x, one always lies on the curve.
pub(super) fn map(u: Fq) -> Affine<G1Config> {
    let (less, more) = (Fq::ONE - u.square(), Fq::ONE + u.square());
    let e = (less * more).inverse().unwrap_or_default();
    let s = u * less * e * (BETA.double() + Fq::ONE);
    let candidates = [HALF - s, HALF + s, -Fq::ONE - FOUR_THIRDS * (more.square() * e).square()];
    let is_odd = |element: Fq| element.into_bigint().is_odd();
    let point = |x: Fq| {
        let y = (x.square() * x + G1Config::COEFF_B).sqrt()?;
        Some(Affine::new_unchecked(x, if is_odd(y) == is_odd(u) { y } else { -y }))
    };
    candidates.into_iter().find_map(point).unwrap_or_default()
}

impl Groups for Bn382 {
    /// There is no cofactor to clear.
    fn hash(domain: &str, message: &[u8]) -> Self::G1 {
        let hasher = <DefaultFieldHasher<Sha256> as HashToField<Fq>>::new(domain.as_bytes());
        let [first, second] = hasher.hash_to_field(message).map(map);
        first + second
    }
}
