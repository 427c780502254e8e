//! Accepted outputs against plain integer arithmetic, and the sizes of proofs.

use super::*;

/// A random formula of at most this degree, and its value worked out beside it.
fn formula(degree: u64, values: &[i64], stream: &mut Stream) -> (Polynomial, i128) {
    let mut small = || stream.below(9) as i128 - 4;
    if degree == 1 {
        let (constant, weights) = (small(), Vec::from_iter(values.iter().map(|_| small() / 2)));
        let sum: i128 = weights.iter().zip(values).map(|(w, &x)| w * i128::from(x)).sum();
        let form = Polynomial::weighted(weights).plus(&Polynomial::constant(constant));
        return (form.unwrap(), sum + constant);
    }
    let part = 1 + stream.below(degree - 1);
    let [(a, x), (b, y), (c, z)] = [part, degree - part, part].map(|d| formula(d, values, stream));
    (a.times(&b).unwrap().minus(&c).unwrap(), x * y - z)
}

/// A task of two random outputs, with readings and the outputs that they should give.
fn seeded(seed: u64, degree: u64, readings: usize, most: i64) -> (Task, Vec<i64>, Vec<i128>) {
    let stream = &mut Stream::new(seed, "formula", degree);
    let draw = |_| stream.below(2 * most as u64 + 1) as i64 - most;
    let values = Vec::from_iter((0..readings).map(draw));
    let degrees = [degree, 1 + stream.below(degree)];
    let (outputs, expected) = degrees.into_iter().map(|d| formula(d, &values, stream)).unzip();
    (Task::new(Function::new(readings, outputs).unwrap(), -most..=most, seed), values, expected)
}

#[test]
fn seeded_formulas_give_exact_values_on_both_backends() {
    for (name, degrees) in [("ara19", 1), ("cft22", 3), ("bcfl23", 8)] {
        for (degree, seed) in (1..=degrees).flat_map(|degree| (0..4).map(move |s| (degree, s))) {
            let (mut task, values, expected) = seeded(seed, degree, 1 + seed as usize, 1000);
            if name == "ara19" {
                task.gateways = vec![1; values.len()];
            }
            let (result, counts) = accepted(name, &task, &values, Crypto::Model);
            assert_eq!(result.outputs, expected, "{name}, degree {degree}, seed {seed}");
            if seed == 2 {
                let (real, real_counts) = accepted(name, &task, &values, Crypto::Real);
                assert_eq!((real.outputs, real_counts), (expected, counts));
            }
        }
    }
}

#[test]
fn seeded_formulas_give_exact_values_from_lattices() {
    for (degree, most) in [(1, 1_000_000), (2, 1000), (3, 20)] {
        let (task, values, expected) = seeded(degree, degree, 2, most);
        assert_eq!(task.function.degree(), degree as usize);
        assert_eq!(accepted("gvw15", &task, &values, Crypto::Real).0.outputs, expected);
    }
}

#[test]
fn a_function_key_gives_the_same_proof_as_the_general_key() {
    for (name, degrees) in [("cft22", 3), ("bcfl23", 5)] {
        for degree in 1..=degrees {
            let (mut task, values, _) = seeded(degree, degree, if degree < 4 { 3 } else { 1 }, 50);
            let crypto = if degree == 2 { Crypto::Real } else { Crypto::Model };
            let special = accepted(name, &task, &values, crypto).0;
            task.general_key = true;
            assert_eq!(accepted(name, &task, &values, crypto).0, special, "{name} {degree}");
        }
    }
}

#[test]
fn constants_zeros_and_the_widest_readings_are_proved() {
    let widest = Task::new(Function::weighted_sum(&[1 << 62, -3]).unwrap(), i64::MIN..=i64::MAX, 1);
    for name in ["ara19", "cft22", "bcfl23"] {
        let outputs =
            |task: &Task, values: &[i64]| accepted(name, task, values, Crypto::Real).0.outputs;
        assert_eq!(outputs(&task(2, Polynomial::constant(-7)), &[1, 2]), [-7]);
        assert_eq!(outputs(&task(1, Polynomial::default()), &[5]), [0]);
        assert_eq!(outputs(&task(3, product(&[1])), &[0, 0, 0]), [0]);
        assert_eq!(outputs(&widest, &[i64::MIN, i64::MAX]), [-(1 << 125) - 3 * ((1 << 63) - 1)]);
    }
    let constant = task(1, Polynomial::constant(-7));
    assert_eq!(accepted("gvw15", &constant, &[0], Crypto::Real).0.outputs, [-7]);
}

#[test]
fn the_variance_of_twenty_readings_has_a_short_proof() {
    let stream = &mut Stream::new(1, "readings", 0);
    let values = Vec::from_iter((0..20).map(|_| stream.below(256) as i64));
    let squares = values.iter().map(|x| x * x).sum::<i64>();
    let expected = [squares, values.iter().sum::<i64>().pow(2)].map(i128::from);
    let variance = |readings| Task::new(Function::variance(readings).unwrap(), 0..=255, 1);
    for (name, bytes) in [("cft22", 480), ("bcfl23", 528), ("gvw15", 6528)] {
        let (result, _) = accepted(name, &variance(20), &values, Crypto::Real);
        assert_eq!((&result.outputs[..], result.proof.len()), (&expected[..], bytes), "{name}");
    }
    // Past one piece of the long lists.
    for (name, bytes) in [("cft22", 480), ("bcfl23", 528)] {
        let (result, _) = accepted(name, &variance(260), &values.repeat(13), Crypto::Model);
        assert_eq!(result.outputs, [13 * expected[0], 169 * expected[1]]);
        assert_eq!(result.proof.len(), bytes);
        assert_eq!(scheme(name).check(&variance(1000)).unwrap().proof, bytes);
    }
}

#[test]
fn the_stated_key_sizes_count_the_points_that_are_made() {
    use morpho_coding::Op;
    for (name, degree) in [("cft22", 3), ("bcfl23", 2), ("bcfl23", 7)] {
        let (task, ..) = seeded(3, degree, 4, 50);
        let meter = &mut Meter::new();
        let sizes = scheme(name).deal(&task, Crypto::Model, meter).unwrap().sizes();
        let made = |op| {
            let batches = meter.usage().iter().filter(|usage| usage.op == op);
            batches.map(|usage| u64::from(usage.size) * usage.count).sum::<u64>()
        };
        let made = 48 * made(Op::G1MulGenerator) + 96 * made(Op::G2MulGenerator);
        // In a circuit of several levels, the node and the sink both hold the basis c.
        let stated = sizes.evaluation_key + sizes.verification_key;
        let shared = if degree == 7 { made / 20 } else { 0 };
        assert!((made..=made + shared).contains(&stated), "{name} {degree}: {made}, {stated}");
    }
}
