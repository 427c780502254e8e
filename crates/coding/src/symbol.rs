//! Elements of the scalar field, held as they travel.

use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use blst::blst_fr;
use blstrs::Scalar;
use ff::Field;

use crate::Stream;

/// The field's order r, least significant limb first.
pub(crate) const MODULUS: [u64; 4] =
    [0xffff_ffff_0000_0001, 0x53bd_a402_fffe_5bfe, 0x3339_d808_09a1_d805, 0x73ed_a753_299d_7d48];
/// -1 / r modulo 2^64.
pub(crate) const NEGATIVE_INVERSE: u64 = 0xffff_fffe_ffff_ffff;

/// An element of the BLS12-381 scalar field.
///
/// Unlike [`Scalar`] it is not in Montgomery form, so reading one is a copy and a small factor
/// stays small. Its arithmetic takes variable time: keep secrets in a [`Scalar`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symbol(pub(crate) [u64; 4]);

impl Symbol {
    /// The additive identity.
    pub const ZERO: Self = Self([0; 4]);
    /// The multiplicative identity.
    pub const ONE: Self = Self([1, 0, 0, 0]);
    /// Bits in the field's order.
    pub const BITS: u32 = 255;
    /// Bytes that a symbol takes on the wire.
    pub const WIRE_BYTES: usize = 32;
    /// Bytes of a file that a symbol holds.
    pub const FILE_BYTES: usize = 31;

    /// Reads a little-endian integer, refusing one that is not below the field's order.
    #[inline]
    pub fn from_bytes(bytes: &[u8; 32]) -> Option<Self> {
        let limbs = limbs_of(bytes);
        (limbs[3] < MODULUS[3] || subtract(limbs, MODULUS).1).then_some(Self(limbs))
    }

    /// Like [`from_bytes`](Self::from_bytes), for up to 32 bytes.
    #[inline]
    pub fn from_slice(bytes: &[u8]) -> Option<Self> {
        let mut padded = [0; 32];
        padded.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Self::from_bytes(&padded)
    }

    /// A file's bytes as symbols, the last padded with zeros.
    #[inline]
    pub(crate) fn all_from_file(bytes: &[u8]) -> impl Iterator<Item = Self> {
        // 31 bytes are always below the field's order.
        let read = |bytes: &[u8]| Self::from_slice(bytes).unwrap_or_default();
        let (whole, rest) = bytes.as_chunks::<{ Self::FILE_BYTES }>();
        whole.iter().map(move |bytes| read(bytes)).chain((!rest.is_empty()).then(|| read(rest)))
    }

    /// The little-endian encoding.
    #[inline]
    pub fn to_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        for (chunk, limb) in bytes.as_chunks_mut().0.iter_mut().zip(self.0) {
            *chunk = limb.to_le_bytes();
        }
        bytes
    }

    /// The integer's 64-bit limbs, least significant first.
    #[inline]
    pub fn limbs(self) -> [u64; 4] {
        self.0
    }

    /// A uniformly random element.
    pub fn random(stream: &mut Stream) -> Self {
        loop {
            let limbs = [stream.word(), stream.word(), stream.word(), stream.word() >> 1];
            if subtract(limbs, MODULUS).1 {
                return Self(limbs);
            }
        }
    }

    /// Whether this is zero.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    /// Bits needed to write the integer; 0 for zero.
    #[inline]
    pub fn bits(self) -> u32 {
        let top = self.0.iter().rposition(|&limb| limb != 0).unwrap_or(0);
        64 * (top as u32 + 1) - self.0[top].leading_zeros()
    }

    /// Bits needed to write the largest of `symbols`.
    pub fn widest<'a>(symbols: impl IntoIterator<Item = &'a Self>) -> u32 {
        let union = |all: [u64; 4], next: &Self| std::array::from_fn(|at| all[at] | next.0[at]);
        Self(symbols.into_iter().fold([0; 4], union)).bits()
    }

    /// The inverse, unless this is zero.
    pub fn invert(self) -> Option<Self> {
        if self == Self::ONE {
            return Some(self);
        }
        Option::<Scalar>::from(Scalar::from(self).invert()).map(Self::from)
    }

    /// These limbs taken as a Montgomery form: the element divided by 2^256, at no cost.
    #[inline]
    pub(crate) fn as_scaled(self) -> Scalar {
        Scalar::from(blst_fr { l: self.0 })
    }

    /// Undoes [`as_scaled`](Self::as_scaled).
    #[inline]
    pub(crate) fn from_scaled(scaled: Scalar) -> Self {
        Self(blst_fr::from(scaled).l)
    }
}

#[inline]
fn limbs_of(bytes: &[u8; 32]) -> [u64; 4] {
    let chunks = bytes.as_chunks().0;
    std::array::from_fn(|at| u64::from_le_bytes(chunks[at]))
}

/// The wrapping difference, and whether it borrowed.
#[inline]
pub(crate) fn subtract<const N: usize>(left: [u64; N], right: [u64; N]) -> ([u64; N], bool) {
    let mut borrow = false;
    let limbs = std::array::from_fn(|at| {
        let limb;
        (limb, borrow) = left[at].borrowing_sub(right[at], borrow);
        limb
    });
    (limbs, borrow)
}

#[inline]
fn wrapping_add(left: [u64; 4], right: [u64; 4]) -> [u64; 4] {
    let mut carry = false;
    std::array::from_fn(|at| {
        let limb;
        (limb, carry) = left[at].carrying_add(right[at], carry);
        limb
    })
}

/// `left - right`, plus the modulus if that is negative.
#[inline]
fn difference(left: [u64; 4], right: [u64; 4]) -> Symbol {
    let (limbs, negative) = subtract(left, right);
    let mask = u64::from(negative).wrapping_neg();
    Symbol(wrapping_add(limbs, MODULUS.map(|limb| limb & mask)))
}

impl From<u64> for Symbol {
    #[inline]
    fn from(value: u64) -> Self {
        Self([value, 0, 0, 0])
    }
}

impl From<u128> for Symbol {
    #[inline]
    fn from(value: u128) -> Self {
        Self([value as u64, (value >> 64) as u64, 0, 0])
    }
}

impl From<Scalar> for Symbol {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        Self::from_scaled(scalar * Self::ONE.as_scaled())
    }
}

impl From<Symbol> for Scalar {
    #[inline]
    fn from(symbol: Symbol) -> Self {
        /// 2^512 mod r.
        const R_SQUARED: Symbol = Symbol([
            0xc999_e990_f3f2_9c6d,
            0x2b6c_edcb_8792_5c23,
            0x05d3_1496_7254_398f,
            0x0748_d9d9_9f59_ff11,
        ]);
        symbol.as_scaled() * R_SQUARED.as_scaled()
    }
}

impl Add for Symbol {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        difference(wrapping_add(self.0, other.0), MODULUS)
    }
}

impl Sub for Symbol {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        difference(self.0, other.0)
    }
}

impl Neg for Symbol {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul for Symbol {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::from_scaled(Scalar::from(self) * other.as_scaled())
    }
}

impl AddAssign for Symbol {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Symbol {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl MulAssign for Symbol {
    #[inline]
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl num_traits::Zero for Symbol {
    fn zero() -> Self {
        Self::ZERO
    }

    fn is_zero(&self) -> bool {
        Self::is_zero(*self)
    }
}

impl num_traits::One for Symbol {
    fn one() -> Self {
        Self::ONE
    }
}
