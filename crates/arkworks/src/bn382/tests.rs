use ark_ec::bn::BnConfig;
use ark_ec::scalar_mul::glv::GLVConfig;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveConfig, CurveGroup};
use ark_ff::{AdditiveGroup, Field, Fp6Config, Fp12Config, PrimeField, Zero};
use morpho_coding::Stream;
use num_bigint::{BigInt, BigUint};

use super::curves::{BETA, Bn382, Config, G1Config, G2Config};
use super::fields::{Fq, Fq2, Fq6Config, Fq12Config, Fr};
use super::hash::{FOUR_THIRDS, HALF, map};
use crate::groups::{Groups, p, pairings, q, random};

fn z() -> BigInt {
    -[94, 78, 67, 64, 48, 0].map(|bit| BigInt::from(1) << bit).into_iter().sum::<BigInt>()
}

/// A polynomial in z, highest power first.
fn at_z(coefficients: &[i32]) -> BigInt {
    coefficients.iter().fold(BigInt::ZERO, |sum, coefficient| sum * z() + coefficient)
}

fn element<F: PrimeField>(number: BigInt) -> F {
    let magnitude = F::from(number.magnitude().clone());
    if number < BigInt::ZERO { -magnitude } else { magnitude }
}

fn limbs(number: BigInt) -> Vec<u64> {
    number.to_u64_digits().1
}

fn hex(element: Fq) -> String {
    format!("{:x}", BigUint::from(element))
}

#[test]
fn every_constant_follows_from_z() {
    let (p, r) = (at_z(&[36, 36, 24, 6, 1]), at_z(&[36, 36, 18, 6, 1]));
    assert_eq!([limbs(p.clone()), limbs(r.clone())], [Fq::MODULUS.0, Fr::MODULUS.0]);
    for prime in [&p, &r] {
        // Euler's criterion gives -1 for 2 only if it is a non-residue; hardly any composite passes.
        assert_eq!((BigInt::from(2).modpow(&(prime >> 1), prime), prime.bits()), (prime - 1, 382));
    }
    assert_eq!(limbs(z()), Config::X);
    let digits = Config::ATE_LOOP_COUNT.iter().rev();
    assert_eq!(digits.fold(BigInt::ZERO, |sum, &digit| 2 * sum + digit), -at_z(&[6, 2]));

    // Powers of ξ, with the exponent (p^j - 1) / divisor reduced by the order of Fp2's units.
    let power = |j: usize, divisor: u32| {
        Fq6Config::NONRESIDUE.pow(limbs((p.pow(j as u32) - 1) / divisor % (&p * &p - 1)))
    };
    assert!(power(2, 2) != Fq2::ONE && power(2, 3) != Fq2::ONE, "ξ is a square or a cube");
    let sixth = Vec::from_iter((0..12).map(|j| power(j, 6)));
    assert_eq!(sixth, Fq12Config::FROBENIUS_COEFF_FP12_C1);
    for (j, root) in sixth[..6].iter().enumerate() {
        let found = [Fq6Config::FROBENIUS_COEFF_FP6_C1[j], Fq6Config::FROBENIUS_COEFF_FP6_C2[j]];
        assert_eq!(found, [root.square(), root.square().square()]);
    }
    assert_eq!([Config::TWIST_MUL_BY_Q_X, Config::TWIST_MUL_BY_Q_Y], [power(1, 3), power(1, 2)]);

    let cofactor: BigInt = 2 * &p - &r;
    assert_eq!(limbs(cofactor.clone()), G2Config::COFACTOR);
    assert_eq!(element::<Fr>(cofactor) * G2Config::COFACTOR_INV, Fr::ONE);
    let start = Affine::<G2Config>::new_unchecked(Fq2::new(Fq::ZERO, -Fq::ONE), Fq2::ONE);
    assert!(start.is_on_curve() && G1Config::GENERATOR.is_on_curve());
    assert_eq!(start.mul_by_cofactor(), G2Config::GENERATOR);
    let x = hex(G2Config::GENERATOR.x.c0);
    assert!(x.starts_with("124d7802") && x.ends_with("fd6fc24c"), "{x}");

    assert_eq!(
        (BETA, G1Config::LAMBDA),
        (element(at_z(&[18, 18, 9, 1])), element(at_z(&[36, 18, 6, 1])))
    );
    let signed =
        |(is_positive, size)| BigInt::from(BigUint::from(size)) * if is_positive { 1 } else { -1 };
    let rows = [&[2, 1][..], &[-6, -2, 0], &[6, 4, 1], &[2, 1]].map(at_z);
    assert_eq!(G1Config::SCALAR_DECOMP_COEFFS.map(signed), rows);
    assert_eq!((HALF.double(), FOUR_THIRDS * Fq::from(3)), (Fq::ONE, Fq::from(4)));
}

#[test]
fn the_pairing_is_bilinear_and_of_order_r() {
    let (stream, p, q) = (&mut Stream::new(1, "test", 0), p::<Bn382>(), q::<Bn382>());
    let unit = pairings::<Bn382>(&[(p, q)]);
    assert!(!unit.is_zero());
    assert_eq!(unit.0.pow(Fr::MODULUS), Field::ONE);
    assert!(G1Config::GENERATOR.mul_bigint(Fr::MODULUS).is_zero());
    assert!(G2Config::GENERATOR.mul_bigint(Fr::MODULUS).is_zero());
    for _ in 0..3 {
        let [a, b] = [(); 2].map(|()| random::<Bn382>(stream));
        // Affine points are multiplied bit by bit, without the endomorphism.
        assert_eq!(p * a, G1Config::GENERATOR.mul_bigint(a.into_bigint()));
        assert_eq!(pairings::<Bn382>(&[(p * a, q * b)]).0, unit.0.pow((a * b).into_bigint()));
    }
}

#[test]
fn the_hash_gives_the_known_answer_and_always_lands_on_the_curve() {
    let x = hex(Bn382::hash("TEST-BN382G1_XMD:SHA-256_SVDW_RO_", b"abc").into_affine().x);
    assert!(x.starts_with("1879b26aeef88e53") && x.ends_with("b74cb7e32bcb0b84"), "{x}");
    for u in -20..20 {
        let point = map(Fq::from(u));
        assert!(point.is_on_curve() && !point.is_zero(), "{u}");
    }
}
