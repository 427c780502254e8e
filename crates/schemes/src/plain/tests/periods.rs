//! `chp`, which may sign only once in a period.

use morpho_curve::Real;

use super::*;
use crate::plain::roster::Roster;
use crate::plain::statement::Statement;
use crate::plain::{chp, keys, pairing_keys};

#[test]
fn chp_shares_pairings_by_period_only_among_many_signers() {
    for (sources, periods, expected) in [(1, 50, 2), (4, 50, 5), (9, 2, 5), (9, 5, 10)] {
        let mut rig = rig("chp", sources, Crypto::Real);
        let (sink, mut packets) = (rig.route()[2], at_sink(&mut rig, sources * periods));
        assert_eq!(pairings(&mut rig, sink, &packets), expected);
        let hashes = rig.meter.usage().iter().filter(|usage| usage.op == Op::G1Map);
        assert_eq!(Vec::from_iter(hashes.map(|usage| usage.size as usize)), [2 * periods]);
        packets[1].packet.payload_mut()[0] += Symbol::ONE;
        assert_eq!(rig.verify(sink, &packets[..9], 1)[..3], [Valid, Invalid, Valid]);
    }
}

#[test]
fn two_chp_signatures_in_one_period_let_anyone_forge_in_that_period() {
    let keys =
        pairing_keys::deal::<Real, chp::Chp<_>>(&Roster::sources("chp", &transfer("chp", 1), 1));
    let (stream, meter) = (&mut Stream::new(1, "test", 0), &mut Meter::new());
    let statement = |message, period| Statement::single(0, [message; 32], [period; 32]);
    let [(s1, b1), (s2, b2)] = [1, 2].map(|message| {
        let statement = statement(message, 0);
        (keys.sign(&statement, None, stream, meter).g1[0], chp::factor(&statement, meter))
    });
    // From here on, nothing secret is used.
    let x_b = s1.minus(&s2, meter).times((b1 - b2).invert().unwrap(), meter);
    for (period, forged) in [(0, true), (1, false)] {
        let statement = statement(3, period);
        let point = x_b.times(chp::factor(&statement, meter) - b1, meter).plus(&s1, meter);
        let signature = &Slots::new([point], []);
        let claim = [Some(keys::Signed { statement, signature, link: 0 })];
        assert_eq!(keys.verify(&claim, stream, meter), [forged]);
    }
}

#[test]
fn a_chp_source_repeats_a_signature_but_never_signs_a_second_message_in_its_period() {
    let mut rig = rig("chp", 1, Crypto::Real);
    let sealed = |rig: &mut Rig, contents| {
        rig.agents[0].forget(5);
        let signed = rig.sign(5, rig.rows(contents)).remove(0);
        rig.seal(&signed, 0, 1).unwrap()
    };
    let [first, other, again] = [5, 6, 5].map(|contents| sealed(&mut rig, contents));
    let nothing = Slots::<Real>::zero(Layout::new(1, 0)).encode(&mut Meter::new());
    assert!(first == again && first != nothing && other == nothing);
}

#[test]
fn signing_together_gives_the_same_signatures_and_refusals_as_one_at_a_time() {
    for scheme in builtin() {
        // The third repeats a slot with other contents, and the fourth has no generation.
        let names = [(0, 0), (0, 1), (0, 1), (u32::MAX, 0)].into_iter();
        let names = names.chain((2..20).map(|slot| (1, slot)));
        let bodies: Vec<[u8; 1]> = (0..22).map(|index| [index]).collect();
        let messages: Vec<Message> = (names.zip(&bodies))
            .map(|((generation, slot), body)| Message { generation, slot, body: Body::Bytes(body) })
            .collect();
        let [together, singly] = [messages.len(), 1].map(|size| {
            let Rig { agents, meter, .. } = &mut rig(scheme.info().name, 1, Crypto::Model);
            let signatures: Vec<_> =
                messages.chunks(size).flat_map(|it| agents[0].sign_all(it, meter)).collect();
            let seal = |(message, signature)| agents[0].seal(message, signature, 1, meter);
            messages.iter().copied().zip(&signatures).map(seal).collect::<Vec<_>>()
        });
        // A tree's root depends on which packets are signed together.
        let is_tree = rig(scheme.info().name, 1, Crypto::Model).agents[0].signs_generations();
        assert_eq!(together == singly, !is_tree, "{scheme:?}");
        // What is refused gets the zero signature. A path is signed only when it is sealed.
        if scheme.info().family == Family::PlainBytes {
            let refused: Vec<_> = (0..22).filter(|&index| together[index] == together[3]).collect();
            let expected: &[usize] = if scheme.info().name == "chp" { &[2, 3] } else { &[3] };
            assert_eq!(refused, expected, "{scheme:?}");
        }
    }
}
