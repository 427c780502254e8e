//! What the conformance checks cannot know: each scheme's own figures and features.

use morpho_coding::{Meter, Op, Shape, Stream, Symbol};
use morpho_curve::{Backend, Crypto, Element, G1, Hashed, Model, Real, Secret};
use proptest::prelude::*;
use sha2::{Digest, Sha256};

use super::{
    Roster, Scheme, Statement, Weighted, bgls, bls, chch, chp, cyh, hess, lossw, sh, waters,
};
use crate::Verdict::{Invalid, Valid};
use crate::rig::{Rig, Signed};
use crate::*;

const SHAPE: Shape = Shape { generation_size: 1, symbols: 2 };
const PATHS: [&str; 3] = ["bgls", "sh", "lossw"];

fn scheme(name: &str) -> SchemeHandle {
    Registry::builtin().get(name).unwrap()
}

fn transfer(name: &str, sources: usize) -> Transfer {
    Rig::transfer(&scheme(name), SHAPE, sources)
}

fn rig(name: &str, sources: usize, crypto: Crypto) -> Rig {
    Rig::new(&scheme(name), transfer(name, sources), crypto).unwrap()
}

/// The one packet of each of the first generations, after three hops.
fn at_sink(rig: &mut Rig, generations: usize) -> Vec<Signed> {
    let [combiner, relay, sink] = rig.route();
    let sent = |generation| rig.at_combiner(generation, rig.rows(generation)).unwrap();
    let packets: Vec<Signed> = (0..generations as u32).flat_map(sent).collect();
    let packets = rig.hop(&packets, combiner, relay).unwrap();
    rig.hop(&packets, relay, sink).unwrap()
}

/// The Miller loops that a node takes to accept one batch.
fn pairings(rig: &mut Rig, node: usize, packets: &[Signed]) -> usize {
    rig.meter.clear();
    assert_eq!(rig.verify(node, packets, 1), vec![Valid; packets.len()]);
    rig.meter.count(Op::MillerLoop) as usize
}

#[test]
fn all_twelve_conform() {
    let schemes = super::builtin();
    assert_eq!(schemes.len(), 12);
    for scheme in schemes {
        let checks = conformance::check(&scheme);
        assert_eq!(checks.len(), if PATHS.contains(&scheme.info().name) { 19 } else { 15 });
        for check in checks {
            assert_eq!(check.failure, None, "{scheme:?}: {}", check.name);
        }
    }
}

#[test]
fn sizes_follow_the_formulas() {
    for l in [1, 2, 20] {
        // A route takes one byte for each of the example's three hops.
        for (name, signature, public_key) in [
            ("bls", 48, 96),
            ("chp", 48, 96),
            ("chch", 96, 0),
            ("hess", 336, 0),
            ("waters", 144, 0),
            ("bbs", 624, 240),
            ("bs", 592, 96),
            ("cyh", 48 * (l + 1), 0),
            ("boyen", 80 * (l + 1), 432),
            ("bgls", 48 + 3, 96),
            ("sh", 48 + 3, 2 * 96),
            ("lossw", 96 + 3, 37296),
        ] {
            let given = Transfer { group_size: Some(l), ..transfer(name, 1) };
            for transfer in [given, transfer(name, l)] {
                let sizes = scheme(name).sizes(&transfer);
                assert_eq!((sizes.signature, sizes.public_key), (signature, public_key), "{name}");
            }
        }
    }
}

#[test]
fn pairings_follow_the_table() {
    let (l, z, k) = (3, 8, 256);
    for n in [1, 2, 3, 4, 5, 6, 200] {
        // Sources, and pairings. Rings have l members, and paths l signers.
        for (name, sources, expected) in [
            ("bls", 1, 2),
            ("bls", n, n + 1),
            ("chp", 1, 2),
            ("chp", n, 3.min(n + 1)),
            ("chch", n, 2),
            ("hess", n, 2),
            ("waters", 1, (2 * n + 1).min(z + 3)),
            ("waters", n, (2 * n + 1).min(z + 3)),
            ("bbs", n, 2),
            ("bs", n, 2),
            ("cyh", l, 2),
            ("boyen", l, n.min(3) * (l + 1)),
            ("bgls", 1, l + 1),
            ("sh", 1, l + 2),
            ("lossw", 1, (n + 1).min(l * k + 2)),
        ] {
            let mut rig = rig(name, sources, Crypto::Model);
            let (sink, packets) = (rig.route()[2], at_sink(&mut rig, n));
            assert_eq!(pairings(&mut rig, sink, &packets), expected, "{name}, batch of {n}");
        }
    }
}

#[test]
fn lossw_pairs_by_base_once_that_is_fewer_and_still_finds_a_bad_packet() {
    let mut rig = rig("lossw", 1, Crypto::Model);
    let (sink, mut packets) = (rig.route()[2], at_sink(&mut rig, 800));
    for (n, expected) in [(768, 769), (769, 770), (800, 770)] {
        assert_eq!(pairings(&mut rig, sink, &packets[..n]), expected);
    }
    packets[7].slot += 1;
    let expected: Vec<_> = (0..800).map(|i| if i == 7 { Invalid } else { Valid }).collect();
    assert_eq!(rig.verify(sink, &packets, 1), expected);
}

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
    let keys = chp::Chp::<Real>::deal(&Roster::sources("chp", &transfer("chp", 1), 1));
    let (stream, meter) = (&mut Stream::new(1, "test", 0), &mut Meter::new());
    let statement = |message, period| Statement::single(0, [message; 32], [period; 32]);
    let [(s1, b1), (s2, b2)] = [1, 2].map(|message| {
        let statement = statement(message, 0);
        (keys.sign(&statement, stream, meter).g1[0], chp::factor(&statement, meter))
    });
    // From here on, nothing secret is used.
    let x_b = s1.minus(&s2, meter).times((b1 - b2).invert().unwrap(), meter);
    for (period, forged) in [(0, true), (1, false)] {
        let statement = statement(3, period);
        let point = x_b.times(chp::factor(&statement, meter) - b1, meter).plus(&s1, meter);
        let signature = &Slots::new([point], []);
        let claim = [Some(super::batch::Signed { statement, signature, link: 0 })];
        assert_eq!(super::batch::verify(&keys, &claim, stream, meter), [forged]);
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
    for scheme in super::builtin() {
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
        assert_eq!(together, singly, "{scheme:?}");
    }
}

/// Shows that the weights, and nothing else, stop the pair that the conformance checks send.
#[test]
fn errors_that_cancel_pass_a_batch_without_weights() {
    fn passes<S: Scheme<Model>>() -> [bool; 2] {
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

/// A change here changes the wire format.
#[test]
fn wire_bytes_are_pinned() {
    let mut lines = String::new();
    for scheme in super::builtin() {
        let mut rig = rig(scheme.info().name, 2, Crypto::Real);
        let [combiner, relay, sink] = rig.route();
        let packets = rig.at_combiner(1, rig.rows(1)).unwrap();
        let packets = rig.hop(&packets, combiner, relay).unwrap();
        let mut wire = rig.seal(&packets[0], relay, sink).unwrap();
        if let Ok(notaries) = scheme.notaries(&rig.transfer, Crypto::Real) {
            let mut notary = notaries.notary(relay, Stream::new(1, "notary", 0));
            wire.extend(notary.sign(b"pinned", &mut rig.meter));
        }
        let hex: String = Sha256::digest(wire).iter().map(|byte| format!("{byte:02x}")).collect();
        lines += &format!("{hex} {scheme:?}\n");
    }
    assert!(lines.lines().eq(include_str!("wire.txt").lines()), "\n{lines}");
}

#[test]
fn a_bls_notary_signs_as_blstrs_does() {
    let transfer = transfer("bls", 1);
    let notaries = scheme("bls").notaries(&transfer, Crypto::Real).unwrap();
    let ours = notaries.notary(2, Stream::new(1, "notary", 2)).sign(b"abc", &mut Meter::new());

    let prefixed = |bytes: &[u8]| [&(bytes.len() as u64).to_le_bytes(), bytes].concat();
    let tag = prefixed(b"MORPHO-V01-bls-notary-with-SHA-256");
    let digest = Sha256::digest([tag, prefixed(b"abc")].concat());
    let tag = b"MORPHO-V01-bls-message-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";
    let point = blstrs::G1Projective::hash_to_curve(&prefixed(&digest), tag, &[]);
    let key = Secret::random(&mut transfer.key_stream("bls", "notary", 2)).reveal();
    assert_eq!(ours, (point * blstrs::Scalar::from(key)).to_compressed());
}

/// What a notary signs differs between the backends, and its bill must not.
#[test]
fn a_notarys_operation_counts_do_not_depend_on_what_the_bytes_hold() {
    for name in ["bls", "chp", "chch", "hess", "waters", "bgls", "sh", "lossw"] {
        let notaries = scheme(name).notaries(&transfer(name, 1), Crypto::Model).unwrap();
        let bill = |contents: u16, count: usize, distinct: usize| {
            let mut meter = Meter::new();
            let mut notary = notaries.notary(1, Stream::new(1, "notary", 1));
            let message =
                |index| [contents, (index % distinct) as u16].map(u16::to_le_bytes).concat();
            let messages: Vec<Vec<u8>> = (0..count).map(message).collect();
            let signatures: Vec<_> = messages.iter().map(|m| notary.sign(m, &mut meter)).collect();
            let exhibits = messages.iter().zip(&signatures).map(|(m, s)| (1, &m[..], &s[..]));
            assert_eq!(notary.verify(&Vec::from_iter(exhibits), &mut meter), vec![true; count]);
            meter
        };
        // Short words are rare, and `lossw` changes its equation past 256 signatures.
        for (count, distinct, trials) in [(1, 1, 600), (5, 5, 50), (260, 2, 3)] {
            let first = bill(0, count, distinct);
            assert!((1..trials).all(|contents| bill(contents, count, distinct) == first), "{name}");
        }
    }
}

#[test]
fn schemes_that_hide_their_signer_cannot_be_notaries() {
    for (name, why) in [
        ("bbs", "only the group's manager can tell who signed"),
        ("bs", "only the group's manager can tell who signed"),
        ("cyh", "nobody can tell which member of a ring signed"),
        ("boyen", "nobody can tell which member of a ring signed"),
        ("bon09", "it does not sign plain bytes"),
        ("none", "it does not sign plain bytes"),
    ] {
        let refusal = scheme(name).notaries(&transfer(name, 1), Crypto::Model).unwrap_err();
        assert_eq!(refusal.reason, format!("`{name}` cannot hold a node to account: {why}"));
    }
}

#[test]
fn a_source_can_sign_anothers_packets_exactly_if_they_share_a_group_or_ring() {
    for scheme in super::builtin() {
        let mut rig = rig(scheme.info().name, 2, Crypto::Model);
        let mut packet = rig.sign(0, rig.rows(0)).remove(0);
        packet.signature = rig.agents[1].sign(packet.message(), &mut rig.meter);
        let arrived = rig.hop(&[packet], 1, 2).unwrap();
        let anonymous = ["bbs", "bs", "cyh", "boyen"].contains(&scheme.info().name);
        assert_eq!(scheme.info().has_group, anonymous);
        assert_eq!(rig.verify(2, &arrived, 1) == [Valid], anonymous, "{scheme:?}");

        let forgers: Vec<bool> = rig.agents.iter().map(Agent::can_forge).collect();
        assert_eq!(forgers, [anonymous, anonymous, false, false, false]);
        let (honest, info) = (&arrived[0], scheme.info());
        let forged = rig.agents[1].forge(
            honest.message(),
            &honest.signature,
            &mut rig.stream,
            &mut rig.meter,
        );
        assert_eq!(forged.is_some(), anonymous);
        if let Some((packet, signature)) = forged {
            assert_ne!(packet.payload(), honest.packet.payload());
            assert_eq!(
                rig.verify(2, &[Signed { packet, signature, ..honest.clone() }], 1),
                [Valid]
            );
        }
        assert_eq!(info.known_forgery.is_some(), anonymous || info.identity_based);
    }
}

#[test]
fn a_group_or_ring_holds_every_source_and_has_a_limit() {
    for name in ["bbs", "bs", "cyh", "boyen"] {
        let sized = |size| Transfer { group_size: Some(size), ..transfer(name, 2) };
        for (size, remedy) in [(0, "at least 2"), (1, "at least 2"), (usize::MAX, "at most 4096")] {
            assert!(scheme(name).signature_bytes(&sized(size)) > 0);
            let refusal = scheme(name).deal(&sized(size), Crypto::Model).unwrap_err();
            assert!(refusal.remedy.contains(remedy), "{refusal}");
        }
        let mut rig = Rig::new(&scheme(name), sized(7), Crypto::Real).unwrap();
        let packets = at_sink(&mut rig, 3);
        assert_eq!(rig.verify(rig.route()[2], &packets, 1), [Valid; 3]);
    }
}

/// Each of the first four generations' packets, signed by its source and sealed.
fn signed_by_members(rig: &mut Rig, manager: &GroupManager) -> Vec<(Signed, Vec<u8>)> {
    let agent = |node| manager.dealer().agent(node, Stream::new(2, "weights", node as u64));
    rig.agents = (0..rig.agents.len()).map(agent).collect();
    let sealed = |source: usize| {
        let signed = rig.sign(source as u32, rig.rows(0)).remove(0);
        let bytes = rig.seal(&signed, source, 4).unwrap();
        (signed, bytes)
    };
    (0..4).map(sealed).collect()
}

fn accepted(rig: &mut Rig, sent: &[(Signed, Vec<u8>)]) -> Vec<bool> {
    let opened: Vec<_> =
        sent.iter().map(|(it, bytes)| rig.open(it, bytes, 0, 4).unwrap()).collect();
    rig.verify(4, &opened, 1).into_iter().map(|verdict| verdict == Valid).collect()
}

#[test]
fn a_manager_opens_signatures_and_revokes_members() {
    for name in ["bbs", "bs"] {
        let [real, model] = [Crypto::Real, Crypto::Model].map(|crypto| {
            let transfer = Transfer { group_size: Some(6), ..transfer(name, 4) };
            let mut manager = scheme(name).group_manager(&transfer, crypto).unwrap();
            let mut rig = Rig::new(&scheme(name), transfer, crypto).unwrap();
            let open = |manager: &GroupManager, rig: &mut Rig, sent: &[(Signed, Vec<u8>)]| {
                let open = |(it, bytes): &(Signed, Vec<u8>)| {
                    manager.open(it.message(), bytes, &mut rig.meter)
                };
                sent.iter().map(open).collect::<Vec<_>>()
            };

            // Agents from `deal` belong to the same group.
            let mut borrowed = rig.sign(0, rig.rows(0)).remove(0);
            borrowed.signature = rig.agents[2].sign(borrowed.message(), &mut rig.meter);
            let bytes = rig.seal(&borrowed, 2, 4).unwrap();
            let moved = Signed { slot: 1, ..borrowed.clone() };
            let odd = [(borrowed.clone(), bytes.clone()), (moved, bytes), (borrowed, vec![])];
            assert_eq!(open(&manager, &mut rig, &odd), [Some(2), None, None]);

            let earlier = signed_by_members(&mut rig, &manager);
            assert_eq!(open(&manager, &mut rig, &earlier), [0, 1, 2, 3].map(Some));
            let revoked = [1, 3, 1, 4, 99].map(|node| manager.revoke(node));
            assert_eq!(revoked, [true, true, false, false, false]);
            let later = signed_by_members(&mut rig, &manager);
            assert_eq!(accepted(&mut rig, &later), [true, false, true, false]);
            assert_eq!(open(&manager, &mut rig, &later), [Some(0), None, Some(2), None]);
            assert_eq!(accepted(&mut rig, &earlier), [name == "bs", false, name == "bs", false]);

            let before = rig.meter.count(Op::MillerLoop);
            accepted(&mut rig, &later[..1]);
            assert_eq!(rig.meter.count(Op::MillerLoop) - before, if name == "bs" { 5 } else { 2 });
            rig.meter
        });
        assert_eq!(real, model);
    }
    assert!(scheme("cyh").group_manager(&transfer("cyh", 1), Crypto::Model).is_err());
}

#[test]
fn sh_is_closed_before_each_sink_and_a_sink_can_forward_it() {
    let transfer = Transfer { sinks: vec![2, 3], ..transfer("sh", 1) };
    let mut rig = Rig::new(&scheme("sh"), transfer, Crypto::Real).unwrap();
    let mut packets = rig.sign(0, rig.rows(0));
    for (node, expected) in [(1, 2), (2, 4), (3, 6)] {
        packets = rig.hop(&packets, node - 1, node).unwrap();
        assert_eq!(pairings(&mut rig, node, &packets), expected);
    }
}

#[test]
fn a_route_takes_the_fewest_bytes_that_number_every_node() {
    for (nodes, width) in [(256, 1), (257, 2), (65536, 2), (65537, 3)] {
        let mut transfer = transfer("bgls", 1);
        transfer.node_ids = (0..nodes).map(|node| format!("n{node}")).collect();
        assert_eq!(scheme("bgls").signature_bytes(&transfer), 48 + 3 * width);
        let dealer = scheme("bgls").deal(&transfer, Crypto::Model).unwrap();
        let (message, meter) =
            (Message { generation: 0, slot: 0, body: Body::Bytes(b"") }, &mut Meter::new());
        let agent = |node| dealer.agent(node, Stream::new(1, "weights", node as u64));
        let mut signature = agent(0).sign(message, meter);
        for (hops, (from, to)) in (1..).zip([(0, nodes - 1), (nodes - 1, 1)]) {
            let bytes = agent(from).seal(message, &signature, to, meter).unwrap();
            assert_eq!(bytes.len(), 48 + hops * width);
            let cut = agent(to).open(message, from, &bytes[..bytes.len() - 1], meter);
            assert_eq!(cut.is_ok(), (hops, width) == (2, 1));
            signature = agent(to).open(message, from, &bytes, meter).unwrap();
        }
        assert_eq!(signature.route(), [0, nodes - 1]);
        assert_eq!(
            agent(1).verify(&[Claim { message, signature: &signature, link: 0 }], meter),
            [Valid]
        );
    }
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
        ..ProptestConfig::default()
    })]

    #[test]
    fn made_up_signatures_are_refused_alike_by_both_backends(
        index in 0..12usize,
        exponents in prop::collection::vec(0..3u64, 1..8),
        route in prop::collection::vec(0..5u8, 0..3),
        copies in 1..7usize,
    ) {
        let scheme = super::builtin().remove(index);
        let layout = (scheme.plain().unwrap().layout)(1);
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
        prop_assert!(!real.0.contains(&Valid));
        prop_assert_eq!(real, model);
    }
}
