//! G1, G2 and the optimal ate pairing.

use ark_ec::CurveConfig;
use ark_ec::bn::{Bn, BnConfig, TwistType};
use ark_ec::scalar_mul::glv::GLVConfig;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, BigInt, Field, MontFp};

use super::fields::{Fq, Fq2, Fq2Config, Fq6Config, Fq12Config, Fr, THIRD};

pub(crate) type Bn382 = Bn<Config>;

/// A cube root of 1 in Fp: 18z^3 + 18z^2 + 9z + 1.
pub(super) const BETA: Fq = MontFp!(
    "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
);

pub(crate) struct Config;

impl BnConfig for Config {
    type Fp = Fq;
    type Fp2Config = Fq2Config;
    type Fp6Config = Fq6Config;
    type Fp12Config = Fq12Config;
    type G1Config = G1Config;
    type G2Config = G2Config;

    const X: &[u64] = &[0x0001_0000_0000_0001, 0x4000_4009];
    const X_IS_NEGATIVE: bool = true;
    /// -(6z + 2) in signed digits, lowest first.
    const ATE_LOOP_COUNT: &[i8] = &{
        let mut digits = [0; 98];
        (digits[2], digits[51], digits[70], digits[81], digits[97]) = (1, 1, 1, 1, 1);
        (digits[49], digits[65], digits[67], digits[79], digits[95]) = (-1, -1, -1, -1, -1);
        digits
    };
    const TWIST_TYPE: TwistType = TwistType::D;
    const TWIST_MUL_BY_Q_X: Fq2 = THIRD[1];
    /// ξ^((p - 1) / 2).
    const TWIST_MUL_BY_Q_Y: Fq2 = Fq2::new(
        MontFp!(
            "-638700430303339892557553365968141326607938622304594835504169808173355661339733745452107727814904940067572466101393"
        ),
        MontFp!(
            "-638700430303339892557553365968141326607938622304594835504169808173355661339733745452107727814904940067572466101393"
        ),
    );
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct G1Config;

impl CurveConfig for G1Config {
    type BaseField = Fq;
    type ScalarField = Fr;

    const COFACTOR: &[u64] = &[1];
    const COFACTOR_INV: Fr = Fr::ONE;
}

impl SWCurveConfig for G1Config {
    type ZeroFlag = ();

    const COEFF_A: Fq = Fq::ZERO;
    const COEFF_B: Fq = MontFp!("2");
    const GENERATOR: Affine<Self> = Affine::new_unchecked(MontFp!("-1"), Fq::ONE);

    /// With the endomorphism, as arkworks does for BLS12-381.
    fn mul_projective(point: &Projective<Self>, scalar: &[u64]) -> Projective<Self> {
        Self::glv_mul_projective(*point, Fr::from_sign_and_limbs(true, scalar))
    }
}

impl GLVConfig for G1Config {
    const ENDO_COEFFS: &[Fq] = &[BETA];
    /// 36z^3 + 18z^2 + 6z + 1.
    const LAMBDA: Fr = MontFp!(
        "-279757133389234144191830469831944628105339274099835362170259067150754537277156560470039"
    );
    /// The rows (2z + 1, -6z^2 - 2z) and (6z^2 + 4z + 1, 2z + 1), each with whether it is positive.
    const SCALAR_DECOMP_COEFFS: [(bool, BigInt<6>); 4] = [
        (false, BigInt!("39614686052083932388084678657")),
        (false, BigInt!("2353985026507759885666718078812963744257862549236596342788")),
        (true, BigInt!("2353985026507759885666718078773349058205778616848511664131")),
        (false, BigInt!("39614686052083932388084678657")),
    ];

    fn endomorphism(point: &Projective<Self>) -> Projective<Self> {
        Projective::new_unchecked(point.x * BETA, point.y, point.z)
    }

    fn endomorphism_affine(point: &Affine<Self>) -> Affine<Self> {
        Affine::new_unchecked(point.x * BETA, point.y)
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct G2Config;

impl CurveConfig for G2Config {
    type BaseField = Fq2;
    type ScalarField = Fr;

    const COFACTOR: &[u64] = &[
        0x005a000000000019,
        0x09b400a08016832a,
        0x06e64dd9a31e2bef,
        0x6f82cefbe47879bc,
        0x2d996cc179c6d166,
        0x24009015183f9489,
    ];
    const COFACTOR_INV: Fr = MontFp!(
        "2770622752511369505791836434648839060818827066476148241310530325554827762213013061947520464070263704109294949498879"
    );
}

impl SWCurveConfig for G2Config {
    type ZeroFlag = ();

    const COEFF_A: Fq2 = Fq2::ZERO;
    const COEFF_B: Fq2 = Fq2::new(Fq::ONE, MontFp!("-1"));
    /// The cofactor times (-i, 1).
    const GENERATOR: Affine<Self> = Affine::new_unchecked(
        Fq2::new(
            MontFp!(
                "-2724215628443307379061405954585412601839247476882360367247004767380682594399589500594175784962901625670074385841607"
            ),
            MontFp!(
                "2127580874144378613475880097694979671144686201226177543280537411459481371980334118707745075268180570093660688282516"
            ),
        ),
        Fq2::new(
            MontFp!(
                "-2038223734685052347891744733640088167178845119005911673475491400890529806263610655241279089925641413186733690349994"
            ),
            MontFp!(
                "1507131581913400365788188242183202215902483551386256827699977312876265985809345997372246330537321022058099902937325"
            ),
        ),
    );
}
