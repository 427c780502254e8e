//! The secret homomorphisms.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;
use morpho_coding::{Meter, Stream};

use crate::gaussian::Gaussian;
use crate::kind::{Kind, Parameters};
use crate::logarithm::{Subgroup, Table};
use crate::primes::{self, Form};
use crate::ring::{Ring, random};
use crate::{jacobi, quartic};

pub(crate) enum Hom {
    /// p.
    Jacobi(UBig),
    /// π or πσ.
    Quartic(Gaussian),
    Dlog(Box<Subgroup>, Table),
    Rsa(Box<Rsa>),
}

/// x^e, computed modulo each prime.
pub(crate) struct Rsa {
    /// Each prime, with e modulo one less than it.
    halves: [(Ring, UBig); 2],
    /// One over q, modulo p.
    over_q: UBig,
}

/// The two primes of a key. `progress` hears how far the search has probably come.
pub(crate) fn factors(
    Parameters { kind, modulus_bits, order, .. }: &Parameters,
    stream: &mut Stream,
    progress: &mut dyn FnMut(f64),
) -> [UBig; 2] {
    let forms = match kind {
        Kind::Jacobi => [Form::OneModulo(2); 2],
        Kind::Quartic | Kind::QuarticPiSigma => [Form::OneModulo(4); 2],
        Kind::Dlog => [Form::OneModulo(2 * order), Form::OneModulo(2)],
        Kind::Rsa => [Form::Safe; 2],
    };
    [0, 1].map(|at| {
        let progress = &mut |share| progress((at as f64 + share) / 2.0);
        primes::generate(modulus_bits / 2, forms[at], stream, progress)
    })
}

impl Hom {
    /// `None` in the rare case that these primes, or the exponent that it draws, will not do.
    pub(crate) fn new(
        Parameters { kind, order, .. }: &Parameters,
        [p, q]: &[UBig; 2],
        stream: &mut Stream,
    ) -> Option<Self> {
        match kind {
            _ if p == q => None,
            Kind::Jacobi => Some(Self::Jacobi(p.clone())),
            Kind::Quartic => Some(Self::Quartic(Gaussian::over(p))),
            Kind::QuarticPiSigma => {
                Some(Self::Quartic(Gaussian::over(p).times(&Gaussian::over(q))))
            }
            Kind::Dlog if p / *order % *order == 0 || q % *order == 1 => None,
            Kind::Dlog => {
                let group = Subgroup::new(p, *order);
                let table = Table::baby_steps(&group, &mut Meter::new())?;
                Some(Self::Dlog(Box::new(group), table))
            }
            Kind::Rsa => {
                let bits = Ring::new(p * q).bits();
                Self::rsa([p, q], &(random(bits + 128, stream) | UBig::ONE))
            }
        }
    }

    /// For safe primes and an odd exponent. `None` unless that is a unit modulo φ(n).
    pub(crate) fn rsa([p, q]: [&UBig; 2], exponent: &UBig) -> Option<Self> {
        let is_unit = [p, q].iter().all(|&prime| !(exponent % (prime >> 1)).is_zero());
        let over_q = ConstDivisor::new(p.clone()).reduce(q.clone()).inv()?.residue();
        let halves = [p, q].map(|prime| (Ring::new(prime.clone()), exponent % (prime - 1u8)));
        is_unit.then(|| Self::Rsa(Box::new(Rsa { halves, over_q })))
    }

    /// The image of a unit. Any other number gets one too, so that nothing tells the two apart.
    pub(crate) fn of(&self, x: &UBig, meter: &mut Meter) -> UBig {
        match self {
            Self::Jacobi(p) => jacobi::bit(x, p, meter).into(),
            Self::Quartic(b) => quartic::exponent(&Gaussian::new(x.clone(), 0), b, meter).into(),
            Self::Dlog(group, table) => {
                let found = table.find(group, group.project(x, meter), meter);
                found.map_or(0, |(logarithm, _)| logarithm).into()
            }
            Self::Rsa(rsa) => {
                let [at_p, at_q] = rsa.halves.each_ref().map(|(ring, e)| ring.power(x, e, meter));
                let [p, q] = rsa.halves.each_ref().map(|half| &half.0.modulus);
                rsa.halves[0].0.count(2, meter);
                (at_p + p - &at_q % p) * &rsa.over_q % p * q + at_q
            }
        }
    }
}
