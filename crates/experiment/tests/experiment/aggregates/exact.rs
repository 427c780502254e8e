//! What sinks accept, against rational arithmetic.

use morpho_coding::Stream;
use num_traits::ToPrimitive;

use super::*;

#[test]
fn named_functions_of_seeded_readings_are_exact() {
    let weights = ["3", "-1.5", "0", "0.25", "12"];
    for (seed, scheme) in (1..).zip(PROOFS.into_iter().chain(["ara19", "ed25519", "bls", "none"])) {
        let readings = seeded(seed, weights.len());
        let weighted = readings.iter().zip(weights).map(|(it, weight)| it * number(weight)).sum();
        for (function, expected) in [
            ("sum", readings.iter().sum()),
            ("mean", mean(&readings)),
            ("weighted-sum", weighted),
            ("variance", variance(&readings)),
        ] {
            let mut settings = vec![
                format!("seed={seed}"),
                format!("aggregate.readings={}", weights.len()),
                format!("aggregate.function={function}"),
            ];
            match (scheme, function) {
                ("ara19", "variance") => continue,
                (_, "weighted-sum") => {
                    settings.push(format!("aggregate.weights=[{}]", weights.join(",")))
                }
                _ => {}
            }
            let settings = Vec::from_iter(settings.iter().map(String::as_str));
            let result = attempt(LINE, scheme, &settings).unwrap();
            assert_eq!(value(&result), expected, "{function} under {scheme}");
            assert_eq!(result.aggregate.unwrap().value, expected.to_f64());
        }
    }
}

/// A formula of at most this degree, with what it comes to.
fn formula(
    readings: &[BigRational],
    degree: u64,
    depth: u32,
    stream: &mut Stream,
) -> (String, BigRational) {
    let pick = stream.below(if depth == 0 { 1 } else { 6 });
    let mut inner = |degree| formula(readings, degree, depth.saturating_sub(1), stream);
    match pick {
        1 => {
            let ((left, a), (right, b)) = (inner(degree), inner(degree));
            (format!("({left} - {right} + 0.5)"), a - b + number("0.5"))
        }
        2 => {
            let ((left, a), (right, b)) = (inner(degree), inner(1));
            (format!("(-{left}/3 + 2*{right})"), -a / number("3") + number("2") * b)
        }
        3 | 4 if degree > 1 => {
            let ((left, a), (right, b)) = (inner(degree - 1), inner(1));
            (format!("({left}*{right})"), a * b)
        }
        5 if degree > 1 => {
            let (base, a) = inner(1);
            (format!("({base}^{degree})"), a.pow(degree as i32))
        }
        _ => {
            let at = stream.below(readings.len() as u64) as usize;
            (format!("x{}", at + 1), readings[at].clone())
        }
    }
}

#[test]
fn random_formulas_of_signed_decimals_are_exact() {
    let mut stream = Stream::new(1, "test", 0);
    for (scheme, degree, rounds) in
        [("cft22", 3, 12), ("bcfl23", 4, 12), ("gvw15", 2, 4), ("ara19", 1, 6), ("ed25519", 5, 12)]
    {
        for _ in 0..rounds {
            let mut cell = |_| format!("{}.{}", stream.below(19) as i64 - 9, stream.below(10));
            let cells = Vec::from_iter((0..4).map(&mut cell));
            let readings = Vec::from_iter(cells.iter().map(|cell| number(cell)));
            let (text, expected) = formula(&readings[1..], degree, 3, &mut stream);
            // The last reading stands alone, so that the terms cannot all cancel.
            let table = format!("{}\n{}\n", cells[1..].join("\n"), cells[0]);
            let function = format!("aggregate.function={text} + x4");
            let result = over_table(table.as_bytes(), scheme, &[&function]).unwrap();
            assert_eq!(
                value(&result),
                expected + &readings[0],
                "{text} of {cells:?} under {scheme}"
            );
        }
    }
}

#[test]
fn formulas_bind_as_in_algebra() {
    for (text, expected) in [
        ("x1*x2 + 3*x3^2", "-5.25"),
        ("-x1^2", "-4"),
        ("x1 - x2 - x3", "4.5"),
        ("x1 / 4 / -3", "-1/6"),
        ("(X1 + x_2)**3 × x3²", "-0.25"),
        ("x1 / (1/3) + x2^0", "7"),
    ] {
        let result =
            over_table(b"2\n-3\n0.5\n", "ed25519", &[&format!("aggregate.function={text}")]);
        assert_eq!(result.unwrap().aggregate.unwrap().exact.unwrap(), expected, "{text}");
    }
}

#[test]
fn a_value_beyond_a_float_is_kept_whole() {
    let table = b"123456789012345.678\n-0.001\n123456789012345.679\n";
    let result = over_table(table, "cft22", &[]).unwrap();
    assert_eq!(result.aggregate.unwrap().exact.unwrap(), "246913578024691.356");
}

#[test]
fn several_gateways_share_the_readings() {
    for scheme in ["ara19", "ed25519"] {
        for count in [2, 100] {
            let settings = [&*format!("aggregate.readings={count}"), "aggregate.function=mean"];
            let result = attempt(THREE_GATEWAYS, scheme, &settings).unwrap();
            assert_eq!(value(&result), mean(&seeded(1, count)));
            let signers = result
                .nodes
                .iter()
                .filter(|node| node.sent.bytes > 0 && node.node.starts_with('g'));
            assert_eq!(signers.count(), count.min(3));
        }
    }
}
