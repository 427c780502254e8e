//! Signatures that must not verify.

use morpho_curve::{Backend, Element, G1, Hashed, Model, Real};
use proptest::prelude::*;

use super::*;
use crate::plain::pairing::{PairingScheme, Weighted};
use crate::plain::roster::Roster;
use crate::plain::statement::Statement;
use crate::plain::{bgls, bls, chch, chp, cyh, hess, lossw, sh, waters};

/// Shows that the weights, and nothing else, stop the pair that the conformance checks send.
#[test]
fn errors_that_cancel_pass_a_batch_without_weights() {
    fn passes<S: PairingScheme<Model>>() -> [bool; 2] {
        let keys = S::deal(&Roster::sources("test", &transfer("bls", 2), 2));
        let (stream, meter) = (&mut Stream::new(1, "test", 0), &mut Meter::new());
        let items = [(0, Symbol::ONE), (1, -Symbol::ONE)].map(|(signer, error)| {
            let statement = Statement::single(signer, [signer as u8; 32], [0; 32]);
            let signature = keys.sign(&statement, stream, meter).altered(error, meter).unwrap();
            let points = Hashed::all(&keys.labels(&statement, meter), meter);
            (keys.hash(&statement, &signature, meter).unwrap(), statement, signature, points)
        });
        [[1u64, 1], [1, 2]].map(|weights| {
            let batch = [0, 1].map(|index| {
                let (hashed, statement, signature, points) = &items[index];
                Weighted { weight: weights[index].into(), statement, signature, hashed, points }
            });
            keys.check(&batch, meter)
        })
    }
    let outcomes = [
        passes::<bls::Bls<_>>(),
        passes::<chp::Chp<_>>(),
        passes::<chch::ChCh<_>>(),
        passes::<hess::Hess<_>>(),
        passes::<waters::Waters<_>>(),
        passes::<cyh::Cyh<_>>(),
        passes::<bgls::Bgls<_>>(),
        passes::<sh::Sh<_>>(),
        passes::<lossw::Lossw<_>>(),
    ];
    assert_eq!(outcomes, [[true, false]; 9]);
}

#[test]
fn a_waters_batch_does_not_take_one_signatures_s2_for_anothers() {
    let mut rig = rig("waters", 1, Crypto::Model);
    let ([combiner, ..], meter) = (rig.route(), &mut Meter::new());
    let mut batch = Vec::new();
    for generation in 0..6 {
        let signed = rig.sign(generation, rig.rows(generation)).remove(0);
        let mut bytes = rig.seal(&signed, 0, combiner).unwrap();
        if generation == 3 {
            let mut slots = Slots::<Model>::decode(Layout::new(3, 0), &bytes, meter).unwrap();
            slots.g1[1] = G1::<Model>::generator();
            bytes = slots.encode(meter);
        }
        batch.push(rig.open(&signed, &bytes, 0, combiner).unwrap());
    }
    assert_eq!(rig.verify(combiner, &batch, 1), [Valid, Valid, Valid, Invalid, Valid, Valid]);
}

/// Valid elements in every slot, so that they reach the equations.
fn arbitrary<B: Backend>(layout: Layout, exponents: &[u64]) -> Vec<u8> {
    let (mut exponents, meter) = (exponents.iter().cycle(), &mut Meter::new());
    let mut next = || Symbol::from(*exponents.next().unwrap());
    let mut slots = Slots::<B>::zero(layout);
    slots.g1.fill_with(|| Element::generator().times(next(), meter));
    slots.g2.fill_with(|| Element::generator().times(next(), meter));
    slots.gt.fill_with(|| Element::generator().times(next(), meter));
    slots.scalars.fill_with(next);
    slots.encode(meter)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn made_up_signatures_are_refused_alike_by_both_backends(
        index in 0..12usize,
        exponents in prop::collection::vec(0..3u64, 1..8),
        route in prop::collection::vec(0..5u8, 0..3),
        copies in 1..7usize,
    ) {
        let scheme = builtin().remove(index);
        let layout = scheme.pairing_layout().unwrap();
        let [real, model] = [
            (Crypto::Real, arbitrary::<Real>(layout, &exponents)),
            (Crypto::Model, arbitrary::<Model>(layout, &exponents)),
        ]
        .map(|(crypto, mut bytes)| {
            let mut rig = rig(scheme.info().name, 1, crypto);
            if scheme.info().family == Family::Path {
                bytes.extend([0].iter().chain(&route));
            }
            let from = route.last().map_or(0, |&node| node.into());
            let packet = rig.sign(0, rig.rows(0)).remove(0);
            if let Some(opened) = rig.open(&packet, &bytes, from, 3) {
                // A relay may sign what it has not verified.
                drop(rig.seal(&opened, 3, 2));
                rig.verify(3, &vec![opened; copies], 2);
            }
            (rig.verdicts, rig.meter)
        });
        // All reach the equations, unless the route names node 4, which does not exist.
        let opens = scheme.info().family != Family::Path || !route.contains(&4);
        prop_assert_eq!(&real.0, &vec![Invalid; if opens { copies } else { 0 }]);
        prop_assert_eq!(real, model);
    }
}
