//! Gaussian integers: x + yi, for integers x and y.

use dashu_int::ops::{BitTest, DivEuclid, SquareRoot};
use dashu_int::{IBig, Sign, UBig};
use morpho_coding::{Meter, Stream};

use crate::jacobi;
use crate::ring::{Ring, random};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Gaussian {
    pub(crate) re: IBig,
    pub(crate) im: IBig,
}

impl Gaussian {
    pub(crate) fn new(re: impl Into<IBig>, im: impl Into<IBig>) -> Self {
        Self { re: re.into(), im: im.into() }
    }

    /// One whose parts have at most so many bits.
    pub(crate) fn random(bits: usize, stream: &mut Stream) -> Self {
        Self::new(random(bits, stream), random(bits, stream))
    }

    /// A prime whose norm is p, a prime of the form 4k + 1: Euclid's algorithm on p and a square
    /// root of -1 reaches one of its parts (Cornacchia).
    pub(crate) fn over(p: &UBig) -> Self {
        let (meter, mut base) = (&mut Meter::new(), UBig::from(2u8));
        while jacobi::bit(&base, p, meter) == 0 {
            base += 1u8;
        }
        let root = Ring::new(p.clone()).power(&base, &(p >> 2), meter);
        let (limit, mut last, mut rest) = (p.sqrt(), p.clone(), root);
        while rest > limit {
            (rest, last) = (last % &rest, rest);
        }
        let other = (p - rest.sqr()).sqrt();
        Self::new(rest, other)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.re.is_zero() && self.im.is_zero()
    }

    pub(crate) fn is_one(&self) -> bool {
        self.re.is_one() && self.im.is_zero()
    }

    pub(crate) fn norm(&self) -> UBig {
        self.re.sqr() + self.im.sqr()
    }

    /// Compares norms by the parts' leading bits, which is wrong only where they nearly tie.
    pub(crate) fn is_smaller(&self, other: &Self) -> bool {
        let parts = [&self.re, &self.im, &other.re, &other.im];
        let shift = parts.iter().map(|part| part.bit_len()).max().unwrap_or(0).saturating_sub(60);
        let [a, b, c, d] = parts.map(|part| i128::try_from(part >> shift).unwrap_or(0).pow(2));
        a + b < c + d
    }

    /// The parts modulo 16.
    pub(crate) fn low(&self) -> [i32; 2] {
        [&self.re, &self.im].map(|part| {
            let (sign, words) = part.as_sign_words();
            let low = words.first().map_or(0, |&word| i32::from(word as u8));
            (if sign == Sign::Negative { -low } else { low }) & 15
        })
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        Self {
            re: &self.re * &other.re - &self.im * &other.im,
            im: &self.re * &other.im + &self.im * &other.re,
        }
    }

    pub(crate) fn subtract(&mut self, other: &Self) {
        self.re -= &other.re;
        self.im -= &other.im;
    }

    /// What the nearest multiple of `divisor`, which is not zero, leaves over.
    pub(crate) fn remainder(mut self, divisor: &Self) -> Self {
        let norm = IBig::from(divisor.norm());
        let scaled = self.times(&Self::new(divisor.re.clone(), -&divisor.im));
        let nearest = |part: IBig| (part + (&norm >> 1)).div_euclid(&norm);
        self.subtract(&Self::new(nearest(scaled.re), nearest(scaled.im)).times(divisor));
        self
    }

    /// Divides by i.
    fn turn(&mut self) {
        std::mem::swap(&mut self.re, &mut self.im);
        self.im = -std::mem::take(&mut self.im);
    }

    /// Divides a number other than zero by i^s (1 + i)^j, so that it is odd. Gives s and j.
    pub(crate) fn make_odd(&mut self) -> (usize, usize) {
        let zeros = [&self.re, &self.im].map(IBig::trailing_zeros);
        // 2 is i^3 (1 + i)^2.
        let twos = zeros.into_iter().flatten().min().unwrap_or(0);
        self.re >>= twos;
        self.im >>= twos;
        let is_even = zeros[0] == zeros[1];
        if is_even {
            self.re += &self.im;
            self.re >>= 1;
            self.im -= &self.re;
        }
        (3 * twos, 2 * twos + usize::from(is_even))
    }

    /// Divides an odd number by i^s, so that it is 1 modulo (1 + i)^3. Gives s.
    pub(crate) fn make_primary(&mut self) -> usize {
        let mut turns = 0;
        while turns < 3 && !matches!(self.low().map(|part| part & 3), [1, 0] | [3, 2]) {
            self.turn();
            turns += 1;
        }
        turns
    }
}
