//! Fp2 = Fp[i] / (i^2 + 1), Fp6 = Fp2[v] / (v^3 - ξ) with ξ = 1 + i, and Fp12 = Fp6[w] / (w^2 - v).
#![allow(unexpected_cfgs, reason = "the derive asks for a feature of its own crate")]

use ark_ff::{
    AdditiveGroup, Field, Fp2, Fp2Config, Fp6, Fp6Config, Fp12Config, Fp384, MontBackend,
    MontConfig, MontFp,
};

// 2 is a non-residue in both fields, which is all that square roots need of a generator.
#[derive(MontConfig)]
#[modulus = "5541245505022739011583672869577435255026888277144126952450651294188487038640194767986566260919128250811286032482323"]
#[generator = "2"]
pub(crate) struct FqConfig;

#[derive(MontConfig)]
#[modulus = "5541245505022739011583672869577435255026888277144126952448297309161979278754528049907713682488818304329661351460877"]
#[generator = "2"]
pub(crate) struct FrConfig;

pub(crate) type Fq = Fp384<MontBackend<FqConfig, 6>>;
pub(crate) type Fr = Fp384<MontBackend<FrConfig, 6>>;
pub(crate) type Fq2 = Fp2<Fq2Config>;

pub(crate) struct Fq2Config;

impl Fp2Config for Fq2Config {
    type Fp = Fq;

    const NONRESIDUE: Fq = MontFp!("-1");
    const FROBENIUS_COEFF_FP2_C1: &[Fq] = &[Fq::ONE, Self::NONRESIDUE];

    // Products with -1 need no multiplication.
    #[inline]
    fn mul_fp_by_nonresidue_in_place(element: &mut Fq) -> &mut Fq {
        element.neg_in_place()
    }

    #[inline]
    fn mul_fp_by_nonresidue_plus_one_and_add(element: &mut Fq, addend: &Fq) {
        *element = *addend;
    }

    #[inline]
    fn sub_and_mul_fp_by_nonresidue(element: &mut Fq, minuend: &Fq) {
        *element += minuend;
    }
}

/// Entry j is ξ^((p^j - 1) / 6), for j below 12.
const SIXTH: [Fq2; 12] = [
    Fq2::new(Fq::ONE, Fq::ZERO),
    Fq2::new(
        MontFp!(
            "-2754184058424689866925938671231095410458880542916691805529181383852667882250084853357353678713500007130125942306094"
        ),
        MontFp!(
            "2754184058424689866925938671231095410458880542916691805529181383852667882250084853357353678713500007130125942306094"
        ),
    ),
    Fq2::new(
        MontFp!(
            "139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        MontFp!(
            "638700430303339892557553365968141326607938622304594835504169808173355661339733745452107727814904940067572466101393"
        ),
        MontFp!(
            "-638700430303339892557553365968141326607938622304594835504169808173355661339733745452107727814904940067572466101393"
        ),
    ),
    Fq2::new(
        MontFp!(
            "139878566694617072095915234912441336512907997221417603966969509988068600713305512738823"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        MontFp!(
            "-2148361016294709252100180832378198517960069111922840311417300102162463495050376169177104854390723303613587624074836"
        ),
        MontFp!(
            "2148361016294709252100180832378198517960069111922840311417300102162463495050376169177104854390723303613587624074836"
        ),
    ),
    Fq2::new(MontFp!("-1"), Fq::ZERO),
    Fq2::new(
        MontFp!(
            "2754184058424689866925938671231095410458880542916691805529181383852667882250084853357353678713500007130125942306094"
        ),
        MontFp!(
            "-2754184058424689866925938671231095410458880542916691805529181383852667882250084853357353678713500007130125942306094"
        ),
    ),
    Fq2::new(
        MontFp!(
            "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        MontFp!(
            "-638700430303339892557553365968141326607938622304594835504169808173355661339733745452107727814904940067572466101393"
        ),
        MontFp!(
            "638700430303339892557553365968141326607938622304594835504169808173355661339733745452107727814904940067572466101393"
        ),
    ),
    Fq2::new(
        MontFp!(
            "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738823"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        MontFp!(
            "2148361016294709252100180832378198517960069111922840311417300102162463495050376169177104854390723303613587624074836"
        ),
        MontFp!(
            "-2148361016294709252100180832378198517960069111922840311417300102162463495050376169177104854390723303613587624074836"
        ),
    ),
];
/// The squares of the first six, and their fourth powers.
pub(super) const THIRD: [Fq2; 6] = [
    Fq2::new(Fq::ONE, Fq::ZERO),
    Fq2::new(
        Fq::ZERO,
        MontFp!(
            "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
        ),
    ),
    Fq2::new(
        MontFp!(
            "139878566694617072095915234912441336512907997221417603966969509988068600713305512738823"
        ),
        Fq::ZERO,
    ),
    Fq2::new(Fq::ZERO, Fq::ONE),
    Fq2::new(
        MontFp!(
            "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        Fq::ZERO,
        MontFp!(
            "139878566694617072095915234912441336512907997221417603966969509988068600713305512738823"
        ),
    ),
];
const TWO_THIRDS: [Fq2; 6] = [
    Fq2::new(Fq::ONE, Fq::ZERO),
    Fq2::new(
        MontFp!(
            "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738823"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        MontFp!(
            "-139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
        ),
        Fq::ZERO,
    ),
    Fq2::new(MontFp!("-1"), Fq::ZERO),
    Fq2::new(
        MontFp!(
            "139878566694617072095915234912441336512907997221417603966969509988068600713305512738823"
        ),
        Fq::ZERO,
    ),
    Fq2::new(
        MontFp!(
            "139878566694617072095915234912441336512907997221417603966969509988068600713305512738824"
        ),
        Fq::ZERO,
    ),
];

#[derive(Clone, Copy)]
pub(crate) struct Fq6Config;

impl Fp6Config for Fq6Config {
    type Fp2Config = Fq2Config;

    const NONRESIDUE: Fq2 = Fq2::new(Fq::ONE, Fq::ONE);
    const FROBENIUS_COEFF_FP6_C1: &[Fq2] = &THIRD;
    const FROBENIUS_COEFF_FP6_C2: &[Fq2] = &TWO_THIRDS;

    #[inline]
    fn mul_fp2_by_nonresidue_in_place(element: &mut Fq2) -> &mut Fq2 {
        *element = Fq2::new(element.c0 - element.c1, element.c0 + element.c1);
        element
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Fq12Config;

impl Fp12Config for Fq12Config {
    type Fp6Config = Fq6Config;

    const NONRESIDUE: Fp6<Fq6Config> = Fp6::new(Fq2::ZERO, Fq2::ONE, Fq2::ZERO);
    const FROBENIUS_COEFF_FP12_C1: &[Fq2] = &SIXTH;
}
