use morpho_curve::{G1, Real};

use super::opening::Kind;
use super::*;
use crate::function::tests::{Forger, product, scheme, task};

/// The product of `degree` readings.
fn forger(degree: usize, general_key: bool) -> (Task, Forger<Key<Real>>) {
    let task = Task { general_key, ..task(degree, product(&Vec::from_iter(0..degree))) };
    let forger = Forger::new(deal(&task, &mut Meter::new()), &task);
    (task, forger)
}

#[test]
fn each_equation_of_one_level_alone_catches_a_lie_at_its_step() {
    let (task, forger) = forger(2, false);
    let [under_b, tensor, cross] = [1, 3, 4].map(|at| (at, 2));
    let doubled = |g1: &[_], g2: &[_]| forger.failing(2 * forger.output, &forger.scaled(g1, g2));
    forger.assert_signature_is_needed(&task);
    assert_eq!(doubled(&[], &[]), ["level"]);
    assert_eq!(doubled(&[tensor, cross], &[]), ["tensor"]);
    assert_eq!(doubled(&[tensor, cross], &[(0, 2)]), ["twin"]);
    assert_eq!(doubled(&[under_b, tensor, cross], &[]), ["beta"]);
}

#[test]
fn a_lie_between_two_levels_is_caught_where_it_starts() {
    let (_, forger) = forger(4, false);
    // Layer 1 is doubled: its X, Xb and pb, and so T_11 and the last pc four times over.
    let later = [(3, 2), (6, 2), (7, 2), (9, 4), (11, 4)];
    let failing = |g1: &[_]| forger.failing(4 * forger.output, &forger.scaled(g1, &[(1, 2)]));
    assert_eq!(failing(&later), ["alpha"]);
    assert_eq!(failing(&[&later[..], &[(1, 2), (2, 2)]].concat()), ["level"]);
}

#[test]
fn no_element_can_move_by_a_generator() {
    [1, 2, 7].into_iter().for_each(|degree| forger(degree, false).1.assert_no_element_can_move());
}

#[test]
fn the_identity_is_no_dataset_key() {
    forger(2, false).1.assert_identity_is_no_dataset_key();
}

#[test]
fn errors_cancel_under_equal_weights_and_not_under_fresh_ones() {
    forger(2, false).1.assert_weights_are_needed(3);
}

#[test]
fn no_key_holds_the_point_that_changes_an_output() {
    for general in [false, true] {
        let ((task, forger), meter) = (forger(2, general), &mut Meter::new());
        let circuit = Circuit::new(&task.function);
        let secrets = Secrets::new(&circuit, |purpose| task.key_stream(NAME, purpose, 0), meter);
        let published = match &forger.keys.opening().kind {
            Kind::Function(key) => {
                let levels = key.levels.iter().flat_map(|l| l.quadratic.iter().chain([&l.linear]));
                levels.chain(key.tensors.values()).flatten().copied().collect()
            }
            Kind::General(key) => [&key.cross[..], &key.products].concat(),
        };
        let missing = G1::<Real>::from_secret(&(secrets.hc * secrets.c[0]), meter);
        forger.assert_is_withheld(missing, &published);
    }
}

#[test]
fn a_proof_grows_by_the_same_for_each_level() {
    let bytes = |degree| scheme(NAME).check(&task(1, product(&vec![0; degree]))).unwrap().proof;
    assert_eq!([1, 2, 4, 8].map(bytes), [288, 528, 960, 1392]);
}
