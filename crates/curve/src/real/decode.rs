//! Decompresses points and checks their subgroup, many at once.

use std::sync::LazyLock;

use super::coordinate::Coordinate;
use super::digits::Z;
use super::field::{Field, Fp, Fp2, invert_all};
use super::lanes::Lanes;
use super::point::{Affine, Jacobian};
use super::roots::square_roots;

/// The bits of the first byte that are flags rather than part of x.
const FLAGS: u8 = 0xe0;

/// What decoding in lanes needs of a coordinate.
pub(super) trait Decode: Coordinate {
    /// The subgroup is where multiplying by the product of these is `image` (Scott 2021).
    const FACTORS: &[u64];

    fn image(point: &Affine<Self>) -> Affine<Self>;
    /// For each value, a square root of it if that is easily found, and otherwise anything.
    fn likely_roots(values: &[Self]) -> Vec<Self>;
}

impl Decode for Fp {
    const FACTORS: &[u64] = &[Z, Z];

    fn image(point: &Affine<Self>) -> Affine<Self> {
        point.times_z_squared()
    }

    fn likely_roots(values: &[Self]) -> Vec<Self> {
        square_roots(values)
    }
}

impl Decode for Fp2 {
    const FACTORS: &[u64] = &[Z];

    /// Conjugates the coordinates and scales them, by factors that the generator gives away.
    fn image(point: &Affine<Self>) -> Affine<Self> {
        fn conjugate(value: Fp2) -> Fp2 {
            let [real, imaginary] = value.split();
            Fp2::join([real, -imaginary])
        }
        static FACTORS: LazyLock<[Fp2; 2]> = LazyLock::new(|| {
            let (from, to) = (Fp2::generator(), Fp2::generator().times_sparse(Z).to_affine());
            [to.x * conjugate(from.x).invert(), to.y * conjugate(from.y).invert()]
        });
        Affine { x: conjugate(point.x) * FACTORS[0], y: conjugate(point.y) * FACTORS[1] }
    }

    /// With n the root of the norm and s that of (a + n) / 2 or its negative, the root of a + bi
    /// has the parts s and b / 2s, in one order or the other.
    fn likely_roots(values: &[Self]) -> Vec<Self> {
        static HALF: LazyLock<Fp> = LazyLock::new(|| Fp::ONE.double().invert());
        let parts: Vec<[Fp; 2]> = values.iter().map(Fp2::split).collect();
        let norms =
            square_roots(&Vec::from_iter(parts.iter().map(|[a, b]| a.square() + b.square())));
        let means: Vec<Fp> = parts.iter().zip(norms).map(|([a, _], n)| (*a + n) * *HALF).collect();
        let roots = square_roots(&means);
        let inverses = invert_all(roots.iter().map(|root| root.double()).collect());
        let root = |at: usize| {
            let (root, other) = (roots[at], parts[at][1] * inverses[at]);
            Fp2::join(if root.square() == means[at] { [root, other] } else { [other, root] })
        };
        (0..values.len()).map(root).collect()
    }
}

pub(super) fn one<F: Coordinate>(bytes: &[u8]) -> Option<Affine<F>> {
    F::decompress(bytes).filter(F::in_subgroup)
}

/// What [`one`] gives for each.
pub(super) fn all<F: Decode>(encodings: &[&[u8]]) -> Vec<Option<Affine<F>>> {
    let Some(lanes) = Lanes::side_by_side(encodings.len(), F::DEGREE + 1) else {
        return encodings.iter().map(|bytes| one(bytes)).collect();
    };
    let b = F::join(F::repeat(Fp::ONE.double().double()));
    let xs: Vec<F> = encodings.iter().map(|bytes| abscissa(bytes)).collect();
    let squares: Vec<F> = xs.iter().map(|&x| x.square() * x + b).collect();
    let ys = F::likely_roots(&squares);

    // A point is taken only if blst writes it as these very bytes. Anything else is left to blst.
    let mut written = Vec::with_capacity(F::KIND.bytes());
    let mut decompress = |at: usize| {
        let point = Affine { x: xs[at], y: ys[at] };
        let mut is_written_so = |point: &Affine<F>| {
            written.clear();
            F::compress(point, &mut written);
            written == encodings[at]
        };
        let on_curve = (point.y.square() == squares[at]).then_some([point, -point]);
        let found = on_curve.into_iter().flatten().find(&mut is_written_so);
        found.or_else(|| F::decompress(encodings[at]))
    };
    let decompressed: Vec<Option<Affine<F>>> = (0..encodings.len()).map(&mut decompress).collect();

    let points: Vec<Affine<F>> =
        decompressed.iter().map(|p| p.unwrap_or(Affine::INFINITY)).collect();
    let multiples = lanes.times_sparse(&points, F::FACTORS);
    let is_in_subgroup = |point: &Affine<F>, multiple: Jacobian<F>| {
        point.is_infinite() || multiple.is_at(&F::image(point))
    };
    let both = decompressed.into_iter().zip(multiples);
    both.map(|(point, multiple)| point.filter(|point| is_in_subgroup(point, multiple))).collect()
}

/// The x that an encoding names, if it is a valid one. An imaginary part comes first.
fn abscissa<F: Field>(bytes: &[u8]) -> F {
    let mut parts = F::repeat(Fp::ZERO);
    for (part, chunk) in parts.as_mut().iter_mut().rev().zip(bytes.as_chunks::<48>().0) {
        let mut chunk = *chunk;
        chunk[0] &= !FLAGS;
        *part = Fp::reduce(&chunk);
    }
    F::join(parts)
}
