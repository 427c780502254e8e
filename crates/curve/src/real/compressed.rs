//! The power z in the cyclotomic subgroup, with its long runs of squarings in compressed form
//! (Karabina 2013). That suits lanes too slow to beat blst at whole products.

use super::digits::Z;
use super::field::{Field, Fp, Fp2, invert_all};
use super::fp12::Target;
use super::lanes::Lanes;
use super::powers::Cyclotomic;

/// The squarings before each of z's three lowest bits. From the third up, z is 7 times 15.
const RUNS: [usize; 3] = [16, 32, 9];
const _: () = assert!(Z == (((((7 * 15) << RUNS[2]) + 1) << RUNS[1]) + 1) << RUNS[0]);

/// What [`Cyclotomic::power_z`] gives.
pub(super) fn power_z(lanes: Lanes, element: &Target) -> Target {
    let [_, c1, c2, _, c4, c5] = element.coefficients();
    let squares = lanes.compressed_squares([c2, c4, c5, c1], &RUNS);
    let inverses = invert_all(squares.iter().map(|[.., c1]| c1.double().double()).collect());
    if inverses.iter().any(Fp2::is_zero) {
        return element.power_z();
    }
    let [first, second, third] = [0, 1, 2].map(|at| decompress(squares[at], inverses[at]));
    // Times 2^bits - 1.
    let ones = |base: Target, bits| {
        (0..bits).fold(base, |power, _| power.square()).times(&base.conjugate())
    };
    // z is negative.
    first.times(&second).times(&ones(ones(third, 3), 4)).conjugate()
}

/// Given 1 / 4c1.
fn decompress([c2, c4, c5, c1]: [Fp2; 4], inverse: Fp2) -> Target {
    let twist = Fp2::join([Fp::ONE; 2]);
    let triple = |value: Fp2| value.double() + value;
    let c3 = (twist * c5.square() + triple(c2.square()) - c4.double()) * inverse;
    let c0 = twist * (c3.square().double() + c1 * c5 - triple(c2 * c4)) + Fp2::ONE;
    Target::from_coefficients([c0, c1, c2, c3, c4, c5])
}
