//! What the schemes need of a curve.

use ark_bls12_381::{Bls12_381, g1};
use ark_ec::hashing::HashToCurve;
use ark_ec::hashing::curve_maps::wb::WBMap;
use ark_ec::hashing::map_to_curve_hasher::MapToCurveBasedHasher;
use ark_ec::pairing::{Pairing, PairingOutput};
use ark_ec::{AdditiveGroup, PrimeGroup};
use ark_ff::PrimeField;
use ark_ff::field_hashers::DefaultFieldHasher;
use morpho_coding::Stream;
use sha2_previous::Sha256;

pub(crate) type Scalar<E> = <E as Pairing>::ScalarField;

pub(crate) trait Groups: Pairing {
    /// RFC 9380's `hash_to_curve` with SHA-256, under a domain tag.
    fn hash(domain: &str, message: &[u8]) -> Self::G1;
}

impl Groups for Bls12_381 {
    fn hash(domain: &str, message: &[u8]) -> Self::G1 {
        type Hasher =
            MapToCurveBasedHasher<g1::G1Projective, DefaultFieldHasher<Sha256>, WBMap<g1::Config>>;
        // It fails only for a curve whose constants are wrong.
        Hasher::new(domain.as_bytes()).and_then(|it| it.hash(message)).unwrap_or_default().into()
    }
}

pub(crate) fn p<E: Pairing>() -> E::G1 {
    E::G1::generator()
}

pub(crate) fn q<E: Pairing>() -> E::G2 {
    E::G2::generator()
}

pub(crate) fn random<E: Pairing>(stream: &mut Stream) -> Scalar<E> {
    let mut bytes = [0; 64];
    stream.fill(&mut bytes);
    PrimeField::from_le_bytes_mod_order(&bytes)
}

/// Each element times its coefficient, summed. So few short terms gain nothing from buckets, and
/// so only share their doublings.
pub(crate) fn sum<G: AdditiveGroup>(terms: impl Iterator<Item = (G, u32)>) -> G {
    let terms = Vec::from_iter(terms);
    (0..u32::BITS).rev().fold(G::ZERO, |sum, bit| {
        let set = terms.iter().filter(|term| term.1 >> bit & 1 == 1);
        set.fold(sum.double(), |sum, term| sum + term.0)
    })
}

/// One product of pairings. It is not generic over iterators, which would compile it many times.
#[inline(never)]
pub(crate) fn pairings<E: Pairing>(terms: &[(E::G1, E::G2)]) -> PairingOutput<E> {
    E::multi_pairing(terms.iter().map(|term| term.0), terms.iter().map(|term| term.1))
}
