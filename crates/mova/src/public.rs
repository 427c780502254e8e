//! A public key, and the pairs of a point and its image that a claim asserts.

use std::fmt;

use dashu_int::UBig;
use morpho_coding::Meter;

use crate::hash::expand;
use crate::jacobi;
use crate::kind::{Kind, Parameters, Sizes};
use crate::packing::{pack, unpack};
use crate::ring::Ring;

/// That a digest has a tag.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claim {
    /// The hash of what is said to be signed.
    pub digest: [u8; 32],
    /// Its tag, as bytes.
    pub tag: Vec<u8>,
}

impl Claim {
    /// The claim that `digest` has this tag.
    pub fn new(digest: [u8; 32], tag: Vec<u8>) -> Self {
        Self { digest, tag }
    }
}

/// Why there will be no proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A tag or the challenge has the wrong length or a value out of range, or the claims are too
    /// few or too many.
    #[error("the claims or the challenge are malformed")]
    Malformed,
    /// The claims at these places were to be confirmed, and are false. Which symbol is wrong is
    /// never said, as that would give a tag away bit by bit.
    #[error("the claims at {0:?} are false")]
    False(Vec<usize>),
    /// The claim was to be denied, and is true.
    #[error("the claim is true")]
    True,
}

/// A point, and what is said to be its image.
#[derive(Clone)]
pub(crate) struct Pair {
    pub(crate) point: UBig,
    pub(crate) image: UBig,
}

/// n, and the images of enough points to fix the homomorphism.
pub struct PublicKey {
    pub(crate) parameters: Parameters,
    pub(crate) ring: Ring,
    /// Gives the key's points.
    pub(crate) counter: u32,
    pub(crate) pairs: Vec<Pair>,
}

impl PublicKey {
    /// The most claims that one confirmation covers.
    pub const MOST_CLAIMS: usize = 1024;

    /// The sizes of its tags and challenges.
    pub fn sizes(&self) -> Sizes {
        self.parameters.sizes()
    }

    /// n, d, the counter and the images, each little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let images = Vec::from_iter(self.pairs.iter().map(|pair| pair.image.clone()));
        let numbers = [self.parameters.order, self.counter].map(u32::to_le_bytes);
        let images = pack(&images, self.parameters.image_bits());
        [&self.ring.modulus.to_le_bytes(), numbers.as_flattened(), &images].concat()
    }

    /// Whether these bytes could be the tag of anything.
    pub fn is_tag(&self, tag: &[u8], meter: &mut Meter) -> bool {
        self.symbols(tag, meter).is_some()
    }

    pub(crate) fn points(
        &self,
        purpose: &str,
        input: &[u8],
        count: usize,
        meter: &mut Meter,
    ) -> Vec<UBig> {
        let stream = &mut expand(purpose, &[input], meter);
        (0..count).map(|_| self.ring.draw(stream, meter)).collect()
    }

    /// X_1 to X_L.
    pub(crate) fn points_of(&self, digest: &[u8; 32], meter: &mut Meter) -> Vec<UBig> {
        self.points("point", digest, self.parameters.symbols, meter)
    }

    pub(crate) fn is_residue(&self, number: &UBig) -> bool {
        !number.is_zero() && *number < self.ring.modulus
    }

    pub(crate) fn is_image(&self, number: &UBig) -> bool {
        match self.parameters.kind {
            Kind::Rsa => self.is_residue(number),
            _ => *number < UBig::from(self.parameters.order),
        }
    }

    /// An RSA tag must be a unit: under 0, every expected answer would be 0.
    fn symbols(&self, tag: &[u8], meter: &mut Meter) -> Option<Vec<UBig>> {
        let symbols = unpack(tag, self.parameters.symbols, self.parameters.symbol_bits())?;
        let mut is_unit =
            |symbol| self.ring.invert(&self.ring.enter(symbol, meter), meter).is_some();
        let is_valid = |symbol| {
            self.is_image(symbol) && (self.parameters.kind != Kind::Rsa || is_unit(symbol))
        };
        symbols.iter().all(is_valid).then(|| symbols.clone())
    }

    pub(crate) fn tag_of(&self, mut images: Vec<UBig>) -> Vec<u8> {
        let Self { parameters, .. } = self;
        images.iter_mut().for_each(|it| *it >>= parameters.image_bits() - parameters.symbol_bits());
        pack(&images, parameters.symbol_bits())
    }

    /// What a claim asserts.
    pub(crate) fn asserted(&self, claim: &Claim, meter: &mut Meter) -> Result<Vec<Pair>, Refusal> {
        let symbols = self.symbols(&claim.tag, meter).ok_or(Refusal::Malformed)?;
        let points = self.points_of(&claim.digest, meter).into_iter();
        let pair = |(point, symbol): (UBig, UBig)| {
            let image = match self.parameters.kind {
                Kind::QuarticPiSigma => {
                    2u8 * symbol + jacobi::bit(&point, &self.ring.modulus, meter)
                }
                _ => symbol,
            };
            self.usable(Pair { point, image }, meter)
        };
        Ok(points.zip(symbols).map(pair).collect())
    }

    /// RSA's pairs are squared, as the order of the squares has no small factor. A tag Y and n - Y
    /// are therefore equally true.
    pub(crate) fn usable(&self, pair: Pair, meter: &mut Meter) -> Pair {
        if self.parameters.kind != Kind::Rsa {
            return pair;
        }
        self.ring.count(2, meter);
        let [point, image] = [pair.point, pair.image].map(|it| it.sqr() % &self.ring.modulus);
        Pair { point, image }
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "PublicKey({:?}, {} bits)", self.parameters.kind, self.ring.bits())
    }
}
