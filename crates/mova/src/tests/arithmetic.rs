//! The homomorphisms against their definitions, known answers and the report's iteration counts.

use dashu_int::ops::{BitTest, RemEuclid};
use dashu_int::{IBig, UBig};
use morpho_coding::Meter;

use super::{big, stream};
use crate::gaussian::Gaussian;
use crate::hom::Hom;
use crate::kind::{DLOG_ORDER, Kind};
use crate::logarithm::{Subgroup, Table};
use crate::primes::{self, Form};
use crate::ring::{Ring, random};
use crate::{jacobi, quartic, tables};

const XS: [u64; 6] = [2, 3, 5, 7, 11, 123_456];

fn is_prime(number: u64) -> bool {
    number > 1 && (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor))
}

fn power(base: &UBig, exponent: &UBig, modulus: &UBig) -> UBig {
    Ring::new(modulus.clone()).power(base, exponent, &mut Meter::new())
}

fn prime(bits: usize, form: Form, purpose: &str) -> UBig {
    primes::generate(bits, form, &mut stream(purpose), &mut |_| ())
}

#[test]
fn the_homomorphisms_give_the_known_answers() {
    let images = |hom: Hom| XS.map(|x| u64::try_from(hom.of(&big(x), &mut Meter::new())).unwrap());
    assert_eq!(images(Hom::Jacobi(big(1009))), [0, 0, 0, 0, 1, 1]);
    assert_eq!(images(Hom::Quartic(Gaussian::new(-15, 28))), [2, 2, 2, 0, 1, 1]);
    let product = Gaussian::new(-961, 314);
    assert_eq!(quartic::basic(&Gaussian::new(12, 35), &product).exponent, Some(1));
    assert_eq!(images(Hom::Quartic(product)), [3, 1, 1, 3, 3, 1]);
    let group = Subgroup::new(&big(607), 101);
    assert_eq!(group.generator, big(64));
    let table = Table::baby_steps(&group, &mut Meter::new()).unwrap();
    assert_eq!(images(Hom::Dlog(Box::new(group), table)), [1, 78, 14, 8, 44, 40]);
    assert_eq!(images(Hom::rsa([&big(1019), &big(1187)], &big(5)).unwrap())[5], 982_368);
}

#[test]
fn the_test_of_primes_agrees_with_trial_division_and_keys_have_their_form() {
    let stream = &mut stream("primes");
    // Carmichael numbers and strong pseudoprimes to the base 2 are among them.
    for number in (5..9000).step_by(2).chain([25_326_001, 3_215_031_751, 4_294_967_291]) {
        assert_eq!(primes::passes(&big(number), 12, stream), is_prime(number), "{number}");
    }
    let fermat = |number: &UBig| power(&big(3), &(number - 1u8), number).is_one();
    let safe = prime(128, Form::Safe, "safe");
    assert!(fermat(&safe) && fermat(&(&safe >> 1)) && &safe >> 126 == big(3));
    let special = prime(192, Form::OneModulo(2 * DLOG_ORDER), "special");
    assert!(fermat(&special) && &special % DLOG_ORDER == 1 && special.bit_len() == 192);
}

#[test]
fn both_jacobi_symbols_are_products_of_eulers_criterion() {
    let stream = &mut stream("jacobi");
    let small = (3..40).filter(|&number| is_prime(number)).map(big);
    let primes = Vec::from_iter(small.chain([prime(256, Form::OneModulo(2), "large")]));
    for (p, q) in primes.iter().flat_map(|p| primes.iter().map(move |q| (p, q))) {
        for _ in 0..20 {
            let a = random(1 + stream.below(300) as usize, stream);
            let euler = |p: &UBig| Some(power(&a, &(p >> 1), p)).filter(|it| !it.is_zero());
            let expected = euler(p).zip(euler(q)).map(|(x, y)| u32::from(x.is_one() != y.is_one()));
            assert_eq!(jacobi::euclid(&a, &(p * q)).exponent, expected, "{a} over {p} x {q}");
            assert_eq!(jacobi::binary(&a, &(p * q)).exponent, expected, "{a} over {p} x {q}");
        }
    }
}

/// The definition: modulo π = x + yi, i is -x / y, and the symbol is A^((p - 1) / 4).
fn by_definition(a: &Gaussian, pi: &Gaussian) -> Option<u32> {
    let p = pi.norm();
    let reduced = |number: IBig| number.rem_euclid(IBig::from(p.clone()));
    let i = reduced(-&pi.re * power(&reduced(pi.im.clone()), &(&p - 2u8), &p));
    let symbol = power(&reduced(&a.re + &a.im * &i), &(&p >> 2), &p);
    (0..4).find(|&t| power(&i, &big(t.into()), &p) == symbol)
}

#[test]
fn the_three_quartic_algorithms_agree_with_the_definition() {
    let stream = &mut stream("quartic");
    let small = (5..110).step_by(4).filter(|&number| is_prime(number)).map(big);
    let large = ["p", "q"].map(|name| prime(512, Form::OneModulo(4), name));
    let norms = Vec::from_iter(small.chain(large));
    let primes = Vec::from_iter(norms.iter().map(Gaussian::over));
    assert!(primes.iter().map(Gaussian::norm).eq(norms));
    let mut undefined = 0;
    for (pi, sigma) in primes.iter().flat_map(|pi| primes.iter().map(move |sigma| (pi, sigma))) {
        for bits in [2, 5, 9, 70, 1024] {
            let mut a = Gaussian::random(bits, stream);
            a.subtract(&Gaussian::random(bits, stream));
            let [first, second] = [pi, sigma].map(|prime| by_definition(&a, prime));
            let both = first.zip(second).map(|(s, t)| (s + t) % 4);
            undefined += usize::from(both.is_none());
            for algorithm in [quartic::basic, quartic::damgard_frandsen, quartic::mixed] {
                assert_eq!(algorithm(&a, pi).exponent, first, "{a:?} over {pi:?}");
                assert_eq!(
                    algorithm(&a, &pi.times(sigma)).exponent,
                    both,
                    "{a:?}, {pi:?}, {sigma:?}"
                );
            }
        }
    }
    assert!(undefined > 20, "too few cases have a common factor");
}

#[test]
fn the_three_logarithms_undo_a_power() {
    let (stream, meter) = (&mut stream("logarithms"), &mut Meter::new());
    for (p, order) in [(big(607), 101), (prime(128, Form::OneModulo(2 * 65_537), "p"), 65_537)] {
        let group = Subgroup::new(&p, order);
        let tables = [Table::full, Table::baby_steps].map(|build| build(&group, meter).unwrap());
        let drawn = Vec::from_iter((0..100).map(|_| stream.below(order.into()) as u32));
        for exponent in (0..101).chain([order - 1]).chain(drawn) {
            let y = power(&group.generator, &big(exponent.into()), &p);
            let [full, steps] = tables.each_ref().map(|table| table.find(&group, y.clone(), meter));
            for found in [full, steps, group.rho(&y, meter)] {
                assert_eq!(found.map(|found| found.0), Some(exponent));
            }
        }
        assert_eq!(
            (tables[1].find(&group, big(0), meter), group.rho(&big(0), meter)),
            (None, None)
        );
    }
}

/// Oswald (2005), tables 2 to 5. Its 76.18 for a random B has lost a digit.
#[test]
fn iteration_counts_are_within_a_twentieth_of_the_reports() {
    let mut reported = vec![
        (2, "basic", 249.27),
        (2, "Damgård-Frandsen", 512.84),
        (3, "random B, basic", 249.66),
        (3, "random B, Damgård-Frandsen", 766.18),
        (3, "random B, mixed", 510.19),
        (3, "πσ, basic", 248.81),
        (3, "πσ, Damgård-Frandsen", 766.12),
        (3, "πσ, mixed", 511.92),
        (3, "π, basic", 123.87),
        (3, "π, Damgård-Frandsen", 640.71),
        (3, "π, mixed", 255.95),
        (4, "Euclid's way", 187.71),
        (5, "d = 600011, Hom by steps", 388.36),
        (5, "d = 600011, Hom by rho", 1037.49),
    ];
    let stream = &mut stream("tables");
    for kind in [Kind::Jacobi, Kind::Quartic, Kind::QuarticPiSigma, Kind::Dlog] {
        for line in tables::lines(kind, stream) {
            let at = reported.iter().position(|it| (it.0, it.1) == (line.table, &line.name));
            let Some((_, name, expected)) = at.map(|at| reported.remove(at)) else { continue };
            let total: usize = (0..2 * line.inputs).map(|_| (line.draw)(stream)().unwrap()).sum();
            let mean = total as f64 / (2 * line.inputs) as f64;
            assert!((mean / expected - 1.0).abs() < 0.05, "{name}: {mean}, not {expected}");
        }
    }
    assert_eq!(reported, []);
}
