//! The inner loops of lattice signatures, behind the meter.
//!
//! Every result is the same on every machine: sums have a fixed order, and logarithms and
//! exponentials come from `libm`. Nothing here takes constant time.

use morpho_coding::{Meter, Op, Stream};

/// Separate running sums, so that the compiler may use vectors without changing their order.
const LANES: usize = 8;

/// The sum of products modulo 2^64, over the shorter of the two.
pub fn dot<T: Copy + Into<i64>>(left: &[T], right: &[i64], meter: &mut Meter) -> i64 {
    meter.record(Op::IntegerMulAdd, left.len().min(right.len()));
    let products = left.iter().zip(right).map(|(&left, &right)| right.wrapping_mul(left.into()));
    products.fold(0, i64::wrapping_add)
}

/// The sum of products, over the shorter of the two.
pub fn dot_real(left: &[f64], right: &[f64], meter: &mut Meter) -> f64 {
    let length = left.len().min(right.len());
    meter.record(Op::FloatMulAdd, length);
    let (left, left_rest) = left[..length].as_chunks::<LANES>();
    let (right, right_rest) = right[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(left, right)| left * right);
    sums.into_iter().chain(rest).sum()
}

/// Uniform 64-bit words.
pub fn words(count: usize, stream: &mut Stream, meter: &mut Meter) -> Vec<i64> {
    meter.record(Op::RandomWord, count);
    (0..count).map(|_| stream.word().cast_signed()).collect()
}

/// Standard normal numbers, by Marsaglia's polar method.
pub fn normals(count: usize, stream: &mut Stream, meter: &mut Meter) -> Vec<f64> {
    meter.record(Op::NormalSample, count);
    let mut normals = Vec::with_capacity(count + 1);
    while normals.len() < count {
        let point = [stream.unit(), stream.unit()].map(|unit| 2.0 * unit - 1.0);
        let square = point[0] * point[0] + point[1] * point[1];
        if 0.0 < square && square < 1.0 {
            let scale = (-2.0 * libm::log(square) / square).sqrt();
            normals.extend(point.map(|coordinate| coordinate * scale));
        }
    }
    normals.truncate(count);
    normals
}

/// An integer from the discrete Gaussian with this centre and standard deviation, by rejection
/// from a two-sided geometric distribution.
///
/// Rejection could go on for ever outside these bounds, so the deviation is held between 1/2 and
/// 2^40, and the centre within 2^50.
pub fn gaussian(centre: f64, deviation: f64, stream: &mut Stream, meter: &mut Meter) -> i64 {
    meter.record(Op::GaussianSample, 1);
    let within = |value: f64, least: f64, most: f64| value.max(least).min(most);
    let deviation = within(deviation, 0.5, (1u64 << 40) as f64);
    let centre = within(centre, -((1u64 << 50) as f64), (1u64 << 50) as f64);
    let nearest = centre.round() as i64;
    loop {
        let mut geometric = || (-deviation * libm::log(1.0 - stream.unit())) as i64;
        let offset = geometric() - geometric();
        let distance = ((nearest + offset) as f64 - centre) / deviation;
        let excess = (offset.abs() as f64 - 0.5) / deviation - 0.5 - 0.5 * distance * distance;
        if stream.chance(libm::exp(excess)) {
            return nearest + offset;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_discrete_gaussian_has_its_probabilities() {
        let (stream, meter) = (&mut Stream::new(1, "gaussian", 0), &mut Meter::new());
        let (centre, deviation, draws) = (-0.3, 1.8, 100_000);
        let samples =
            Vec::from_iter((0..draws).map(|_| gaussian(centre, deviation, stream, meter)));
        let density = |z: i64| libm::exp(-0.5 * ((z as f64 - centre) / deviation).powi(2));
        let total: f64 = (-40..40).map(density).sum();
        for z in -7..7 {
            let expected = f64::from(draws) * density(z) / total;
            let seen = samples.iter().filter(|&&sample| sample == z).count() as f64;
            assert!((seen - expected).abs() < 4.0 * expected.sqrt(), "{z}: {seen}, {expected}");
        }
        for odd in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0] {
            assert!(gaussian(odd, odd, stream, meter).unsigned_abs() < 1 << 51);
        }
    }

    #[test]
    fn normals_have_the_first_four_moments() {
        let samples = normals(100_001, &mut Stream::new(1, "normal", 0), &mut Meter::new());
        assert_eq!(samples.len(), 100_001);
        for (power, expected, slack) in
            [(1, 0.0, 0.02), (2, 1.0, 0.02), (3, 0.0, 0.05), (4, 3.0, 0.15)]
        {
            let moment = samples.iter().map(|x| x.powi(power)).sum::<f64>() / 100_001.0;
            assert!((moment - expected).abs() < slack, "{power}: {moment}");
        }
    }
}
