//! Logarithms in a small subgroup modulo a prime, by the three algorithms of Oswald (2005).
//!
//! Its Pollard's rho is corrected: squaring takes (a, b) to (2a, 2b), and multiplying by g raises a.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use morpho_coding::Meter;

use crate::ring::Ring;

/// The subgroup of prime order d modulo p = cd + 1, where d does not divide c.
pub(crate) struct Subgroup {
    ring: Ring,
    /// Steps need plain residues, which Montgomery's form would give only at twice the cost.
    divisor: ConstDivisor,
    order: u32,
    cofactor: UBig,
    pub(crate) generator: UBig,
}

/// A logarithm, and the iterations of the main loop that found it.
pub(crate) type Found = Option<(u32, usize)>;

/// base^exponent modulo a small number.
pub(crate) fn small_power(base: u32, exponent: u32, modulus: u32) -> u32 {
    let times = |a: u32, b: u32| (u64::from(a) * u64::from(b) % u64::from(modulus)) as u32;
    (0..u32::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
        times(times(power, power), if exponent >> bit & 1 == 1 { base } else { 1 })
    })
}

/// a / b modulo a small prime that does not divide b.
pub(crate) fn small_quotient(a: u32, b: u32, prime: u32) -> u32 {
    (u64::from(a) * u64::from(small_power(b, prime - 2, prime)) % u64::from(prime)) as u32
}

impl Subgroup {
    pub(crate) fn new(p: &UBig, order: u32) -> Self {
        let (ring, divisor) = (Ring::new(p.clone()), ConstDivisor::new(p.clone()));
        let mut group = Self { ring, divisor, order, cofactor: p / order, generator: UBig::ONE };
        let mut base = UBig::ONE;
        while group.generator.is_one() {
            base += 1u8;
            group.generator = group.project(&base, &mut Meter::new());
        }
        group
    }

    /// x^c, which is in the subgroup unless p divides x.
    pub(crate) fn project(&self, x: &UBig, meter: &mut Meter) -> UBig {
        self.ring.power(x, &self.cofactor, meter)
    }

    fn mul(&self, left: &UBig, right: &UBig, meter: &mut Meter) -> UBig {
        self.ring.count(1, meter);
        left * right % &self.divisor
    }

    /// Pollard's rho with Floyd's cycle finding, which stores nothing.
    pub(crate) fn rho(&self, y: &UBig, meter: &mut Meter) -> Found {
        // Each start fails with a chance of about 1 / d, unless y is outside the subgroup.
        const STARTS: u32 = 64;
        let d = self.order;
        // x is g^a y^b. The split is on x - 1 modulo 3, so that 1 is not squared.
        let mut step = |(x, a, b): &(UBig, u32, u32)| match x % 3u8 {
            1 => (self.mul(x, y, meter), *a, (b + 1) % d),
            2 => (self.mul(x, x, meter), 2 * a % d, 2 * b % d),
            _ => (self.mul(x, &self.generator, meter), (a + 1) % d, *b),
        };
        let (mut start, mut iterations) = (UBig::ONE, 0);
        for a in (0..STARTS).filter(|_| !y.is_zero()) {
            let mut slow = (start.clone(), a % d, 0);
            let mut fast = slow.clone();
            for _ in 0..d {
                let half = step(&fast);
                (slow, fast, iterations) = (step(&slow), step(&half), iterations + 1);
                if slow.0 == fast.0 {
                    break;
                }
            }
            if slow.0 == fast.0 && slow.2 != fast.2 {
                let (a, b) = ((fast.1 + d - slow.1) % d, (slow.2 + d - fast.2) % d);
                return Some((small_quotient(a, b, d), iterations));
            }
            start = start * &self.generator % &self.divisor;
        }
        None
    }
}

/// The first powers of g, by their low 64 bits.
pub(crate) struct Table {
    entries: Vec<(u64, u32)>,
    /// One over the first power that is not listed.
    giant_step: UBig,
}

fn low(number: &UBig) -> u64 {
    u64::try_from(number & UBig::from(u64::MAX)).unwrap_or(0)
}

impl Table {
    /// All d powers, so that one look-up finds a logarithm.
    pub(crate) fn full(group: &Subgroup, meter: &mut Meter) -> Option<Self> {
        Self::new(group, group.order, meter)
    }

    /// The square root of that many, for baby-step giant-step.
    pub(crate) fn baby_steps(group: &Subgroup, meter: &mut Meter) -> Option<Self> {
        Self::new(group, (group.order - 1).isqrt() + 1, meter)
    }

    /// `None` if two powers have the same low bits.
    fn new(group: &Subgroup, length: u32, meter: &mut Meter) -> Option<Self> {
        let (mut entries, mut power) = (Vec::with_capacity(length as usize), UBig::ONE);
        for exponent in 0..length {
            entries.push((low(&power), exponent));
            power = group.mul(&power, &group.generator, meter);
        }
        entries.sort_unstable();
        let giant_step = group.ring.power(&power, &UBig::from(group.order - 1), meter);
        entries.is_sorted_by(|a, b| a.0 < b.0).then_some(Self { entries, giant_step })
    }

    pub(crate) fn find(&self, group: &Subgroup, mut y: UBig, meter: &mut Meter) -> Found {
        let length = self.entries.len() as u32;
        for giant in 0..group.order.div_ceil(length) {
            if let Ok(at) = self.entries.binary_search_by_key(&low(&y), |entry| entry.0) {
                let exponent = (giant * length + self.entries[at].1) % group.order;
                return Some((exponent, giant as usize + 1));
            }
            y = group.mul(&y, &self.giant_step, meter);
        }
        None
    }
}
