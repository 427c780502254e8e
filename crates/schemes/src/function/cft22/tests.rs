use morpho_curve::{G1, G2, Real};

use super::opening::Kind;
use super::*;
use crate::function::tests::{Forger, product, task};

/// The product of `degree` readings. In G1 a proof has the C_l, the T_l and pi.
fn forger(degree: usize, general_key: bool) -> (Task, Forger<Key<Real>>) {
    let task = Task { general_key, ..task(3, product(&[0, 1, 2][..degree])) };
    let forger = Forger::new(deal(&task, &mut Meter::new()), &task);
    (task, forger)
}

#[test]
fn each_equation_alone_catches_a_lie_at_its_step() {
    for degree in [2, 3] {
        let (task, forger) = forger(degree, false);
        forger.assert_signature_is_needed(&task);
        assert_eq!(forger.failing(forger.output + 1, &forger.honest), ["open"]);
        for l in 1..degree {
            // Everything from T_l on is doubled, which suits a twin of 2 * C'_l + Q.
            let later = Vec::from_iter((degree + l - 1..2 * degree).map(|at| (at, 2)));
            assert_eq!(forger.failing(2 * forger.output, &forger.scaled(&later, &[])), ["tensor"]);
            let mut proof = forger.scaled(&later, &[(l - 1, 2)]);
            let twin = &mut proof.opening.g2[l - 1];
            *twin = twin.plus(&G2::<Real>::generator(), &mut Meter::new());
            assert_eq!(forger.failing(2 * forger.output, &proof), ["twin"]);
        }
    }
}

#[test]
fn no_element_can_move_by_a_generator() {
    (1..=3).for_each(|degree| forger(degree, false).1.assert_no_element_can_move());
}

#[test]
fn the_identity_is_no_dataset_key() {
    forger(2, false).1.assert_identity_is_no_dataset_key();
}

#[test]
fn errors_cancel_under_equal_weights_and_not_under_fresh_ones() {
    forger(2, false).1.assert_weights_are_needed(2);
}

#[test]
fn no_key_holds_the_point_that_changes_an_output() {
    for general in [false, true] {
        let ((task, forger), meter) = (forger(2, general), &mut Meter::new());
        let secrets = Secrets::new(&task.function, task.key_stream(NAME, "opening", 0), meter);
        let published = match &forger.keys.opening().kind {
            Kind::Function(key) => [key.tensors.concat(), key.openings.clone()].concat(),
            Kind::General(key) => [key.shifted.concat(), key.powers.clone()].concat(),
        };
        let missing = G1::<Real>::from_secret(&(secrets.outputs[0] * secrets.top), meter);
        forger.assert_is_withheld(missing, &published);
    }
}
