//! Runs of squarings in the cyclotomic subgroup, on Karabina's compressed form (2013). Its four
//! coefficients have eight parts, which take a lane each.

use super::super::field::{Field, Fp, Fp2};
use super::instructions::{LANES, Mask};
use super::limbs::Simd;
use super::pack::{Loose, Pack};

const IMAGINARY: Mask = 0b1010_1010;
const UPPER: Mask = 0b1111_0000;

#[inline(always)]
fn times_i<S: Simd>(value: &Pack<S, Fp>) -> Loose<S, Fp> {
    let swapped = value.permute([1, 0, 3, 2, 5, 4, 7, 6]).loose();
    (-swapped).with(IMAGINARY, swapped)
}

/// As in the whole square, two squares (a + b w^3)^2 come from ab and (a + b)(a + w^6 b).
fn square<S: Simd>(own: &mut Pack<S, Fp>) {
    own.simd.run(
        #[inline(always)]
        || {
            let a = own.permute([6, 7, 0, 1, 6, 7, 0, 1]).loose();
            let b = own.permute([2, 3, 4, 5, 2, 3, 4, 5]);
            let left = (a + b.loose()).with(UPPER, a).carry();
            let right = (a + b.loose() + times_i(&b)).with(UPPER, b.loose()).carry();
            let real = left.permute([0, 0, 2, 2, 4, 4, 6, 6]);
            let imaginary = left.permute([1, 1, 3, 3, 5, 5, 7, 7]);
            let products = Pack::dot([(&real, &right), (&imaginary, &times_i(&right).carry())]);
            let ab = products.permute([4, 5, 6, 7, 4, 5, 6, 7]);
            let twisted = ab.loose() + times_i(&ab);
            let even = (products.loose() - ab.loose() - twisted).triple() - own.loose().double();
            let odd = (ab.loose().with(0b1100_0000, twisted).triple() + own.loose()).double();
            *own = even.with(UPPER, odd).shrink();
        },
    );
}

/// The coefficients of w^2, w^4, w^5 and w after each run of squarings, given those before.
pub(super) fn compressed_squares<S: Simd>(
    simd: S,
    coefficients: [Fp2; 4],
    runs: &[usize],
) -> Vec<[Fp2; 4]> {
    let parts: [Fp; LANES] = std::array::from_fn(|at| coefficients[at / 2].split()[at % 2]);
    let mut pack = Pack::new(simd, parts.each_ref());
    let run = |&length: &usize| {
        (0..length).for_each(|_| square(&mut pack));
        let parts = pack.values();
        std::array::from_fn(|at| Fp2::join([parts[2 * at], parts[2 * at + 1]]))
    };
    runs.iter().map(run).collect()
}
