//! What is refused before any work, and in what words.

use super::*;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, crate::Unsupported>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_task_beyond_a_scheme_is_refused_with_its_cause() {
    let power = |degree| task(1, Polynomial::reading(0).power(degree).unwrap());
    let variance = |n, most| Task::new(Function::variance(n).unwrap(), 0..=most, 1);
    let general = |n| Task { general_key: true, ..variance(n, 255) };
    let shared = |gateways| Task { gateways, ..task(3, product(&[0])) };
    let cube = Polynomial::weighted(vec![1; 100_000]).power(3).unwrap();
    let wide = (1..100).map(|w| Polynomial::weighted(vec![w; 900]).power(2).unwrap());
    let wide = wide.fold(Polynomial::default(), |sum, square| sum.plus(&square).unwrap());
    for (name, task, cause) in [
        ("ara19", power(2), "degree 2, and `ara19` stops at 1; choose `cft22`"),
        ("cft22", power(4), "degree 4, and `cft22` stops at 3; choose `bcfl23`"),
        ("bcfl23", power(9), "degree 9, and `bcfl23` stops at 8"),
        ("gvw15", power(5), "noise of this function of degree 5"),
        ("gvw15", variance(20, 1 << 20), "could wrap: `gvw15` computes modulo 2^40"),
        ("gvw15", variance(501, 1), "at most 500 readings"),
        ("cft22", variance(20, i64::MAX), "could wrap"),
        ("bcfl23", variance(20, i64::MAX), "could wrap"),
        ("cft22", variance(2000, 255), "a key of 193 MB"),
        ("bcfl23", variance(2000, 255), "a key of 193 MB"),
        (
            "cft22",
            Task::new(Function::new(100_000, vec![cube]).unwrap(), 0..=1, 1),
            "past the limit",
        ),
        ("cft22", task(900, wide.clone()), "multiplications"),
        ("bcfl23", task(900, wide), "multiplications"),
        ("bcfl23", general(40), "a key of 235 MB"),
        ("cft22", general(300), "multiplications"),
        ("cft22", shared(vec![1, 2]), "one signer, and there are 2 gateways"),
        ("ara19", shared(vec![1, 1]), "do not add up"),
        ("ara19", shared(vec![usize::MAX, 4]), "do not add up"),
        ("ara19", shared(Vec::new()), "do not add up"),
        ("cft22", variance(2, -1), "no reading lies from 0 to -1"),
    ] {
        let meter = &mut Meter::new();
        assert_refused(scheme(name).deal(&task, Crypto::Real, meter), cause);
        assert_eq!(meter.usage(), []);
    }
}

#[test]
fn a_function_that_is_too_large_is_not_built() {
    let (x, huge) = (Polynomial::reading(0), Polynomial::constant(i128::MAX));
    assert_refused(huge.clone().plus(&huge), "127 bits");
    assert_refused(Polynomial::constant(2).power(u32::MAX), "127 bits");
    assert_refused(x.power(u32::MAX), "degree 64");
    let add = |sum: Polynomial, i| sum.plus(&product(&[i, i])).unwrap();
    assert_refused((0..2000).fold(Polynomial::default(), add).power(2), "names readings");
    assert_refused(Function::variance(usize::MAX), "give 1 to 1000000");
    assert_refused(Function::sum(0), "there are 0 readings");
    assert_refused(Function::new(2, vec![product(&[0, 2])]), "reading 3 of only 2");
    assert_refused(Function::new(2, Vec::new()), "0 outputs");
    assert_eq!(x.power(3).unwrap().minus(&product(&[0, 0, 0])), Ok(Polynomial::default()));
}

#[test]
fn a_range_holds_every_value_and_knows_that_squares_are_not_negative() {
    let function = Function::variance(3).unwrap();
    assert_eq!(function.ranges(&(-4..=2)), Ok(vec![0..=48, 0..=144]));
    let mixed = product(&[0, 1]).minus(&product(&[2, 2, 2])).unwrap();
    assert_eq!(task(3, mixed).function.ranges(&(-4..=2)), Ok(vec![-16..=80]));
}

#[test]
fn a_gateway_signs_one_value_for_each_of_its_own_readings() {
    let task = Task { gateways: vec![1, 2], ..task(3, product(&[0])) };
    let meter = &mut Meter::new();
    let keys = scheme("ara19").deal(&task, Crypto::Model, meter).unwrap();
    assert_refused(keys.signer(2, 0, meter), "no gateway 2");
    let mut signer = keys.signer(1, 0, meter).unwrap();
    let first = signer.sign(1, &[5, 6], meter).unwrap();
    assert_eq!(signer.sign(2, &[6], meter).unwrap(), first[1..]);
    assert_refused(signer.sign(2, &[7], meter), "a second value");
    assert_refused(signer.sign(2, &[101], meter), "outside -100..=100");
    for (first, count) in [(0, 1), (2, 2), (usize::MAX, 1)] {
        assert_refused(signer.sign(first, &vec![5; count], meter), "only readings 1..3");
    }
}
