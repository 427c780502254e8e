//! The fields under G1 and G2. Multiplication is blst's assembly; addition is inlined here,
//! because a call would cost more than the work.

use std::fmt::Debug;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::{Add, Mul, Neg, Sub};

use blst::{blst_fp, blst_fp2};

/// Calls a blst function that writes its result through its first argument.
///
/// The function must initialise the whole result and only read its other arguments.
macro_rules! returning {
    ($function:path $(, $argument:expr)*) => {{
        let mut result = MaybeUninit::uninit();
        // SAFETY: `result` has room for the function's output, which it writes in full, and
        // every other argument is a live reference, or a slice's pointer with its own length.
        unsafe {
            $function(result.as_mut_ptr() $(, $argument)*);
            result.assume_init()
        }
    }};
}
pub(super) use returning;

/// The methods of [`Field`] that work in place.
macro_rules! in_place {
    ($multiply:path, $square:path) => {
        #[inline(always)]
        fn set_product(&mut self, a: &Self, b: &Self) {
            // SAFETY: all three are live references, and only the first is written.
            unsafe { $multiply(&mut self.0, &a.0, &b.0) }
        }

        #[inline(always)]
        fn set_square(&mut self, a: &Self) {
            // SAFETY: both are live references, and only the first is written.
            unsafe { $square(&mut self.0, &a.0) }
        }

        #[inline(always)]
        fn multiply(&mut self, other: &Self) {
            let own = &raw mut self.0;
            // SAFETY: both come from live references, and blst lets a result replace its input.
            unsafe { $multiply(own, own, &other.0) }
        }
    };
}

pub(super) const MODULUS: [u64; 6] = [
    0xb9fe_ffff_ffff_aaab,
    0x1eab_fffe_b153_ffff,
    0x6730_d2a0_f6b0_f624,
    0x6477_4b84_f385_12bf,
    0x4b1b_a7b6_434b_acd7,
    0x1a01_11ea_397f_e69a,
];

/// What the point formulas need of a coordinate.
pub trait Field:
    Copy
    + Debug
    + Eq
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    /// How many multiplications one inversion costs, which decides when to share one.
    const INVERSION_COST: usize;
    /// The degree over the base field.
    const DEGREE: usize;
    /// One `T` for each degree, the real part first.
    type Parts<T: Copy>: Copy + AsRef<[T]> + AsMut<[T]>;

    fn repeat<T: Copy>(part: T) -> Self::Parts<T>;
    fn split(&self) -> Self::Parts<Fp>;
    fn join(parts: Self::Parts<Fp>) -> Self;
    fn square(self) -> Self;
    /// Overwrites this with `a * b`. The operators copy their values, and a wide copy of limbs that
    /// were only just stored stalls the CPU, so the hottest formulas work in place.
    fn set_product(&mut self, a: &Self, b: &Self);
    fn set_square(&mut self, a: &Self);
    fn multiply(&mut self, other: &Self);
    fn scale_in_place(&mut self, factor: &Fp);
    /// Maps zero to zero.
    fn invert(self) -> Self;
    fn scale(self, factor: Fp) -> Self;
    fn is_zero(&self) -> bool;
    /// Takes `other` where `mask` is all ones and stays put where it is zero, without branching.
    fn take_if(&mut self, other: &Self, mask: u64);

    /// A sum that need not be reduced, and so may only be multiplied next. Montgomery's product of
    /// two values below three times the modulus is still fully reduced, as the modulus is below a
    /// ninth of the radix.
    #[inline(always)]
    fn loose_add(self, other: Self) -> Self {
        self + other
    }

    /// The same for a difference.
    #[inline(always)]
    fn loose_sub(self, other: Self) -> Self {
        self - other
    }

    #[inline(always)]
    fn double(self) -> Self {
        self + self
    }
}

/// An element of the base field, in Montgomery form.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Fp(pub(super) blst_fp);

/// An element of its quadratic extension.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Fp2(pub(super) blst_fp2);

#[inline(always)]
fn add_limbs(a: &[u64; 6], b: &[u64; 6]) -> [u64; 6] {
    let (mut sum, mut carry) = ([0; 6], false);
    for i in 0..6 {
        (sum[i], carry) = a[i].carrying_add(b[i], carry);
    }
    sum
}

/// `a - b`, and whether that is negative.
#[inline(always)]
fn borrow_limbs(a: &[u64; 6], b: &[u64; 6]) -> ([u64; 6], bool) {
    let (mut difference, mut borrow) = ([0; 6], false);
    for i in 0..6 {
        (difference[i], borrow) = a[i].borrowing_sub(b[i], borrow);
    }
    (difference, borrow)
}

/// `a - b`, plus the modulus if that is negative.
#[inline(always)]
fn subtract_limbs(a: &[u64; 6], b: &[u64; 6]) -> [u64; 6] {
    let (difference, borrow) = borrow_limbs(a, b);
    // Hidden from the optimiser, which would otherwise branch on a coin toss.
    let mask = black_box(u64::from(borrow).wrapping_neg());
    add_limbs(&difference, &MODULUS.map(|limb| limb & mask))
}

impl PartialEq for Fp {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (0..6).fold(0, |bits, i| bits | (self.0.l[i] ^ other.0.l[i])) == 0
    }
}

impl Add for Fp {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // Against constants, the optimiser breaks the chain of borrows apart.
        let l = subtract_limbs(&add_limbs(&self.0.l, &other.0.l), black_box(&MODULUS));
        Self(blst_fp { l })
    }
}

impl Sub for Fp {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let l = subtract_limbs(&self.0.l, &other.0.l);
        Self(blst_fp { l })
    }
}

impl Mul for Fp {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(returning!(blst::blst_fp_mul, &self.0, &other.0))
    }
}

impl Neg for Fp {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Field for Fp {
    const ZERO: Self = Self(blst_fp { l: [0; 6] });
    // 2^384 modulo the modulus.
    const ONE: Self = Self(blst_fp {
        l: [
            0x7609_0000_0002_fffd,
            0xebf4_000b_c40c_0002,
            0x5f48_9857_53c7_58ba,
            0x77ce_5853_7052_5745,
            0x5c07_1a97_a256_ec6d,
            0x15f6_5ec3_fa80_e493,
        ],
    });
    const INVERSION_COST: usize = 90;
    const DEGREE: usize = 1;
    type Parts<T: Copy> = [T; 1];

    in_place!(blst::blst_fp_mul, blst::blst_fp_sqr);

    #[inline(always)]
    fn scale_in_place(&mut self, factor: &Fp) {
        self.multiply(factor);
    }

    #[inline(always)]
    fn repeat<T: Copy>(part: T) -> [T; 1] {
        [part]
    }

    #[inline(always)]
    fn split(&self) -> [Fp; 1] {
        [*self]
    }

    #[inline(always)]
    fn join([value]: [Fp; 1]) -> Self {
        value
    }

    #[inline(always)]
    fn loose_add(self, other: Self) -> Self {
        Self(blst_fp { l: add_limbs(&self.0.l, &other.0.l) })
    }

    #[inline(always)]
    fn loose_sub(self, other: Self) -> Self {
        let (l, _) = borrow_limbs(&add_limbs(&self.0.l, black_box(&MODULUS)), &other.0.l);
        Self(blst_fp { l })
    }

    #[inline(always)]
    fn square(self) -> Self {
        Self(returning!(blst::blst_fp_sqr, &self.0))
    }

    fn invert(self) -> Self {
        Self(returning!(blst::blst_fp_inverse, &self.0))
    }

    #[inline(always)]
    fn scale(self, factor: Fp) -> Self {
        self * factor
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    #[inline(always)]
    fn take_if(&mut self, other: &Self, mask: u64) {
        for (limb, other) in self.0.l.iter_mut().zip(other.0.l) {
            *limb ^= (*limb ^ other) & mask;
        }
    }
}

impl Fp {
    /// Times 2^bits, for constants.
    pub(super) const fn shifted(self, bits: usize) -> Self {
        let (mut value, mut done) = (self.0.l, 0);
        while done < bits {
            let (mut reduced, mut top, mut borrow, mut at) = ([0; 6], 0, 0, 0);
            while at < 6 {
                (value[at], top) = (value[at] << 1 | top, value[at] >> 63);
                let difference = value[at] as i128 - MODULUS[at] as i128 + borrow;
                (reduced[at], borrow) = (difference as u64, difference >> 64);
                at += 1;
            }
            if borrow == 0 {
                value = reduced;
            }
            done += 1;
        }
        Self(blst_fp { l: value })
    }

    /// A non-empty big-endian integer, modulo the field's order.
    pub(super) fn reduce(bytes: &[u8]) -> Self {
        Self(returning!(blst::blst_fp_from_be_bytes, bytes.as_ptr(), bytes.len()))
    }

    /// A square root of this value, or else of its negative.
    pub(super) fn square_root(self) -> Self {
        let mut root = Self::ZERO;
        // SAFETY: both arguments are live references. blst writes self^((p + 1) / 4) either way.
        unsafe { blst::blst_fp_sqrt(&mut root.0, &self.0) };
        root
    }
}

impl Fp2 {
    #[inline(always)]
    const fn new(real: Fp, imaginary: Fp) -> Self {
        Self(blst_fp2 { fp: [real.0, imaginary.0] })
    }
}

impl PartialEq for Fp2 {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.split() == other.split()
    }
}

impl Add for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(returning!(blst::blst_fp2_add, &self.0, &other.0))
    }
}

impl Sub for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(returning!(blst::blst_fp2_sub, &self.0, &other.0))
    }
}

impl Mul for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(returning!(blst::blst_fp2_mul, &self.0, &other.0))
    }
}

impl Neg for Fp2 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Field for Fp2 {
    const ZERO: Self = Self::new(Fp::ZERO, Fp::ZERO);
    const ONE: Self = Self::new(Fp::ONE, Fp::ZERO);
    const INVERSION_COST: usize = 35;
    const DEGREE: usize = 2;
    type Parts<T: Copy> = [T; 2];

    in_place!(blst::blst_fp2_mul, blst::blst_fp2_sqr);

    #[inline(always)]
    fn scale_in_place(&mut self, factor: &Fp) {
        *self = self.scale(*factor);
    }

    #[inline(always)]
    fn repeat<T: Copy>(part: T) -> [T; 2] {
        [part; 2]
    }

    #[inline(always)]
    fn split(&self) -> [Fp; 2] {
        [Fp(self.0.fp[0]), Fp(self.0.fp[1])]
    }

    #[inline(always)]
    fn join([real, imaginary]: [Fp; 2]) -> Self {
        Self::new(real, imaginary)
    }

    #[inline(always)]
    fn square(self) -> Self {
        Self(returning!(blst::blst_fp2_sqr, &self.0))
    }

    fn invert(self) -> Self {
        Self(returning!(blst::blst_fp2_inverse, &self.0))
    }

    #[inline(always)]
    fn scale(self, factor: Fp) -> Self {
        let [real, imaginary] = self.split();
        Self::new(real * factor, imaginary * factor)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    #[inline(always)]
    fn take_if(&mut self, other: &Self, mask: u64) {
        let ([mut real, mut imaginary], other) = (self.split(), other.split());
        real.take_if(&other[0], mask);
        imaginary.take_if(&other[1], mask);
        *self = Self::new(real, imaginary);
    }
}

/// Inverts many values with one inversion (Montgomery 1987). Zeros stay zero.
pub(super) fn invert_all<F: Field>(mut values: Vec<F>) -> Vec<F> {
    let mut products = Vec::with_capacity(values.len());
    let mut product = F::ONE;
    for value in values.iter().filter(|value| !value.is_zero()) {
        products.push(product);
        product = product * *value;
    }
    let mut inverse = product.invert();
    let non_zero = values.iter_mut().rev().filter(|value| !value.is_zero());
    for (value, before) in non_zero.zip(products.into_iter().rev()) {
        (*value, inverse) = (inverse * before, inverse * *value);
    }
    values
}

/// All ones if `a == b`, else zero, without a branch.
pub(super) fn equality_mask(a: u32, b: u32) -> u64 {
    black_box((u64::from(a ^ b).wrapping_sub(1) >> 63).wrapping_neg())
}
