//! Hashing to G1 as in RFC 9380, up to but without clearing the cofactor.
//!
//! Clearing takes a third of a hash's time and is linear, so a sum of hashes needs it only once.
//! blst does not offer the steps apart, hence this file. Its inputs are public.

use std::sync::LazyLock;

use super::digits::Z;
use super::expand::expand_message;
use super::field::{Field, Fp, invert_all};
use super::lanes::Lanes;
use super::point::{Addition, Affine, Jacobian, add_in_batch, normalise};
use super::roots::square_roots;

/// The curve y^2 = x^3 + A*x + B, which is 11-isogenous to G1's (RFC 9380, section 8.8.1).
const A: &str = "00144698a3b8e9433d693a02c96d4982b0ea985383ee66a8d8e8981aefd881ac98936f8da0e0f97f5cf428082d584c1d";
const B: &str = "12e2908d11688030018b12e8753eee3b2016c1f0f24f4070a0b9c14fcef35ef55a23215a316ceaa5d1cc48e98e172be0";
/// The isogeny's kernel polynomial h, from the constant term up, without its leading 1. Its square
/// is the RFC's `x_den`.
const KERNEL: [&str; 5] = [
    "133341fb0962a34cb0504a9c4fada0a5090d38679b4c040d5d1c3afb023a3409fcc0815fea66d8b02bbef9c8b5a66e07",
    "0264908af037bcede00d054cf5d4775e83eb6cf63c76b969f8ed174fb59fcff78d201f46f6cfc4ed6552e59ce75177b0",
    "1335c502c1f54c49aceea65e87fd7203ba0f626f305fc0cfd606a5dae9f3c8e81a4b3b69600129fabd307c69bf319d39",
    "094440f65f408a6e930e16e3e92dd17bf60d6e9679a8d3d58593de55ac23703042d609537eb3549aac234d896ca82944",
    "04afe09d5cf4956a23b6b71f59d2b3407b415a774b7be81bbb6fa99cbc798e0ac98ba725a5bc328016b1c268b4766e85",
];

struct Constants {
    a: Fp,
    b: Fp,
    /// Both the RFC's non-square Z and the isogeny's degree.
    eleven: Fp,
    over_eleven: Fp,
    minus_b_over_a: Fp,
    /// A square root of -Z^3.
    root: Fp,
    /// h and its first three derivatives.
    kernel: [Vec<Fp>; 4],
}

static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| {
    let small = |value: u8| Fp::reduce(&[value]);
    let parse = |hex: &str| {
        let digits = hex.chars().filter_map(|digit| digit.to_digit(16));
        digits.fold(Fp::ZERO, |sum, digit| sum * small(16) + small(digit as u8))
    };
    let (a, b, eleven) = (parse(A), parse(B), small(11));
    let mut next: Vec<Fp> = KERNEL.map(parse).into_iter().chain([Fp::ONE]).collect();
    let kernel = [(); 4].map(|()| {
        let derivative = (1..).zip(&next[1..]).map(|(power, &c)| small(power) * c).collect();
        std::mem::replace(&mut next, derivative)
    });
    Constants {
        a,
        b,
        eleven,
        over_eleven: eleven.invert(),
        minus_b_over_a: -b * a.invert(),
        root: (-eleven * eleven.square()).square_root(),
        kernel,
    }
});

fn is_odd(value: Fp) -> bool {
    let mut limbs = [0; 6];
    // SAFETY: `limbs` has the length of a field element.
    unsafe { blst::blst_uint64_from_fp(limbs.as_mut_ptr(), &value.0) };
    limbs[0] & 1 == 1
}

fn evaluate(polynomial: &[Fp], x: Fp) -> Fp {
    let terms = polynomial.iter().rev().copied();
    terms.reduce(|sum, coefficient| sum * x + coefficient).unwrap_or(Fp::ZERO)
}

impl Constants {
    /// The first x that the simplified SWU map tries, given 1 / (w^2 + w) for w = Z * u^2.
    fn candidate(&self, inverse: Fp) -> Fp {
        match inverse.is_zero() {
            true => -self.minus_b_over_a * self.over_eleven,
            false => self.minus_b_over_a * (Fp::ONE + inverse),
        }
    }

    /// The rest of that map, given that x and a root of the curve's cubic there or of its negative.
    fn map(&self, u: Fp, w: Fp, Affine { mut x, mut y }: Affine<Fp>, cubic: Fp) -> Affine<Fp> {
        if y.square() != cubic {
            // The curve's cubic at w * x is w^3 times its value at x.
            (x, y) = (w * x, y * u.square() * u * self.root);
        }
        if is_odd(y) != is_odd(u) {
            y = -y;
        }
        Affine { x, y }
    }

    /// The isogeny, by Kohel's form of Vélu's formulas, given 1 / h(x). With f = y^2 and g = h'/h,
    /// x becomes 11x + 2*h_4 - 2f'g - 4fg', and y is multiplied by the derivative of that.
    fn isogeny(&self, Affine { x, y }: Affine<Fp>, inverse: Fp) -> Affine<Fp> {
        if inverse.is_zero() {
            return Affine::INFINITY;
        }
        let triple = |value: Fp| value.double() + value;
        let [g, second, third] = [1, 2, 3].map(|order| evaluate(&self.kernel[order], x) * inverse);
        let g1 = second - g.square();
        let g2 = third - g * (second + g1.double());
        let (twice_f, f1) = (y.square().double(), triple(x.square()) + self.a);
        let image = self.eleven * x + (self.kernel[0][4] - f1 * g - twice_f * g1).double();
        let slope = self.eleven - (triple(x.double() * g + f1 * g1) + twice_f * g2).double();
        // That lands on y^2 = x^3 + 4 * 11^6.
        let scale = self.over_eleven.square();
        Affine { x: image * scale, y: y * slope * scale * self.over_eleven }
    }
}

/// Maps each pair of field elements to one point of the curve, sharing the inversions.
pub(super) fn map_pairs(elements: &[Fp]) -> Vec<Affine<Fp>> {
    let constants = &*CONSTANTS;
    let ws: Vec<Fp> = elements.iter().map(|u| constants.eleven * u.square()).collect();
    let inverses = invert_all(ws.iter().map(|&w| w.square() + w).collect());
    let xs: Vec<Fp> = inverses.into_iter().map(|inverse| constants.candidate(inverse)).collect();
    let cubics: Vec<Fp> =
        xs.iter().map(|&x| (x.square() + constants.a) * x + constants.b).collect();
    let ys = square_roots(&cubics);
    let map =
        |i: usize| constants.map(elements[i], ws[i], Affine { x: xs[i], y: ys[i] }, cubics[i]);
    let mut points: Vec<Affine<Fp>> = (0..elements.len()).map(map).collect();
    let inverses = invert_all(points.iter().map(|p| evaluate(&constants.kernel[0], p.x)).collect());
    for (point, inverse) in points.iter_mut().zip(inverses) {
        *point = constants.isogeny(*point, inverse);
    }
    let mut additions = (0..points.len() / 2).map(|i| Addition::new(2 * i, 2 * i + 1)).collect();
    add_in_batch(&mut points, &mut additions);
    points.into_iter().step_by(2).collect()
}

/// The two field elements that a message is hashed to.
pub(super) fn hash_to_field(tag: &[u8], message: &[u8]) -> [Fp; 2] {
    let bytes: [u8; 128] = expand_message(tag, message);
    [Fp::reduce(&bytes[..64]), Fp::reduce(&bytes[64..])]
}

/// Multiplies by 1 - z, which takes any point of the curve into G1.
pub(super) fn clear_cofactor(point: &Affine<Fp>) -> Jacobian<Fp> {
    point.times_sparse(Z + 1)
}

/// Clears the cofactor of each pair's first point, and adds its second.
pub(super) fn clear_and_add(pairs: &[[Affine<Fp>; 2]]) -> Vec<Affine<Fp>> {
    let points: Vec<Affine<Fp>> = pairs.iter().map(|[point, _]| *point).collect();
    let mut sums = match Lanes::side_by_side(points.len(), 2) {
        Some(lanes) => lanes.times_sparse(&points, &[Z + 1]),
        None => vec![Jacobian::INFINITY; points.len()],
    };
    for (sum, [point, addend]) in sums.iter_mut().zip(pairs) {
        // Lanes give up on a point of small order.
        if sum.z.is_zero() {
            *sum = clear_cofactor(point);
        }
        sum.add_affine(addend);
    }
    normalise(&sums)
}

#[cfg(test)]
mod tests {
    use std::mem::MaybeUninit;

    use super::super::field::returning;
    use super::*;

    #[test]
    fn the_map_agrees_with_blst_even_on_its_exceptional_inputs() {
        let [u, v] = hash_to_field(b"tag", b"message");
        // Here w = -1, so that w^2 + w = 0.
        let pole = (-CONSTANTS.over_eleven).square_root();
        let pairs = [[u, v], [u, u], [u, -u], [Fp::ZERO, v], [pole, v]];
        for (ours, [u, v]) in map_pairs(pairs.as_flattened()).iter().zip(pairs) {
            let theirs = Jacobian::from(returning!(blst::blst_map_to_g1, &u.0, &v.0));
            assert_eq!(clear_cofactor(ours).to_affine(), theirs.to_affine());
        }
    }
}
