//! The homomorphisms, and the counts and sizes that follow from a security level.

use std::ops::RangeInclusive;

/// The order of the image under [`Kind::Dlog`]: the largest prime of 20 bits.
pub(crate) const DLOG_ORDER: u32 = 1_048_573;
/// How many values a secret of an RSA denial can have.
pub(crate) const RSA_SECRETS: u32 = 1024;

/// A secret homomorphism from the units modulo n = pq.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// The Jacobi symbol over p.
    Jacobi,
    /// The quartic residue symbol over π, a Gaussian prime of norm p.
    Quartic,
    /// The same over πσ, of norm n. Half of each symbol is public, and does not travel.
    QuarticPiSigma,
    /// The logarithm in a subgroup modulo p, of about 2^20 elements.
    Dlog,
    /// A secret power modulo n. Its protocols are a reconstruction.
    Rsa,
}

/// What a signer is asked to prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::exhaustive_enums, reason = "a claim is true or false")]
pub enum Purpose {
    /// That all of some claims are true.
    Confirm,
    /// That one claim is false.
    Deny,
}

/// A security level and the size of the modulus. By default, 40 and 2048 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strength {
    pub(crate) level: u32,
    pub(crate) modulus_bits: u32,
}

/// A level or a modulus outside its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadStrength {
    /// The level.
    #[error("the security level must be from 1 to 128 bits")]
    Level,
    /// The modulus.
    #[error("the modulus must have from 256 to 4096 bits, in steps of 64")]
    Modulus,
}

impl Strength {
    const LEVELS: RangeInclusive<u32> = 1..=128;
    const MODULUS_BITS: RangeInclusive<u32> = 256..=4096;

    /// A guessed tag or answer passes with a chance of about 2^-`level`.
    pub fn new(level: u32, modulus_bits: u32) -> Result<Self, BadStrength> {
        if !Self::LEVELS.contains(&level) {
            Err(BadStrength::Level)
        } else if !Self::MODULUS_BITS.contains(&modulus_bits) || !modulus_bits.is_multiple_of(64) {
            Err(BadStrength::Modulus)
        } else {
            Ok(Self { level, modulus_bits })
        }
    }

    /// The security level, in bits.
    pub fn level(self) -> u32 {
        self.level
    }

    /// The bits of n.
    pub fn modulus_bits(self) -> u32 {
        self.modulus_bits
    }
}

impl Default for Strength {
    fn default() -> Self {
        Self { level: 40, modulus_bits: 2048 }
    }
}

/// The bytes that a kind takes at one strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// A tag.
    pub tag: usize,
    /// The challenge of a confirmation, however many claims it covers.
    pub confirmation: usize,
    /// The challenge of a denial.
    pub denial: usize,
    /// n, d, the counter that gives the key points, and their images.
    pub public_key: usize,
    /// The factors, and RSA's exponent.
    pub secret_key: usize,
}

impl Kind {
    /// Its sizes.
    pub fn sizes(self, strength: Strength) -> Sizes {
        Parameters::new(self, strength).sizes()
    }
}

/// All that is public of a key before it is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    pub(crate) kind: Kind,
    pub(crate) modulus_bits: usize,
    /// d, the order of the image; under RSA it is secret, and this is 0.
    pub(crate) order: u32,
    /// L, the symbols of a tag.
    pub(crate) symbols: usize,
    /// I and J, the rounds of a confirmation and of a denial, which are all sent at once.
    pub(crate) confirmations: usize,
    pub(crate) denials: usize,
}

impl Parameters {
    pub(crate) fn new(kind: Kind, Strength { level, modulus_bits }: Strength) -> Self {
        // What one symbol, one confirming round and one denying round are worth, in bits.
        let (order, worth) = match kind {
            Kind::Jacobi => (2, [1, 1, 1]),
            Kind::Quartic => (4, [2, 1, 1]),
            Kind::QuarticPiSigma => (4, [1, 1, 1]),
            Kind::Dlog => (DLOG_ORDER, [20, 20, 20]),
            Kind::Rsa => (0, [128, 128, RSA_SECRETS.ilog2()]),
        };
        let [symbols, confirmations, denials] = worth.map(|bits| level.div_ceil(bits) as usize);
        Self { kind, modulus_bits: modulus_bits as usize, order, symbols, confirmations, denials }
    }

    /// How many points fix the homomorphism.
    pub(crate) fn key_points(&self) -> usize {
        if matches!(self.kind, Kind::Dlog | Kind::Rsa) { 1 } else { 2 }
    }

    /// How many values a secret of a denial can have: the least prime factor of d.
    pub(crate) fn secrets(&self) -> u32 {
        match self.kind {
            Kind::Dlog => self.order,
            Kind::Rsa => RSA_SECRETS,
            _ => 2,
        }
    }

    /// N.
    pub(crate) fn modulus_bytes(&self) -> usize {
        self.modulus_bits.div_ceil(8)
    }

    /// The bits of one image.
    pub(crate) fn image_bits(&self) -> usize {
        match self.kind {
            Kind::Rsa => 8 * self.modulus_bytes(),
            _ => (self.order - 1).ilog2() as usize + 1,
        }
    }

    /// The bits of one image that a tag carries.
    pub(crate) fn symbol_bits(&self) -> usize {
        self.image_bits() - usize::from(self.kind == Kind::QuarticPiSigma)
    }

    pub(crate) fn sizes(&self) -> Sizes {
        let (bytes, blends) = (self.modulus_bytes(), self.denials * self.symbols);
        Sizes {
            tag: (self.symbols * self.symbol_bits()).div_ceil(8),
            confirmation: self.confirmations * bytes,
            denial: blends * bytes + (blends * self.image_bits()).div_ceil(8),
            public_key: bytes + 8 + (self.key_points() * self.image_bits()).div_ceil(8),
            secret_key: if self.kind == Kind::Rsa { 2 * bytes } else { bytes },
        }
    }
}
