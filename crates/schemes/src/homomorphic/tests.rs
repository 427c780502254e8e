use morpho_coding::{CodedPacket, Factors, Meter, Op, Shape, Stream, Symbol};
use morpho_curve::{Backend, Crypto, G1, Label, Real};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};

use super::{Batch, Keys, Party, Scheme, bon09};
use crate::Verdict::{CannotCheck, Invalid, Valid};
use crate::rig::{Rig, Signed};
use crate::*;

const SHAPE: Shape = Shape { generation_size: 6, symbols: 5 };

fn scheme(name: &str) -> SchemeHandle {
    Registry::builtin().get(name).unwrap()
}

fn rig(name: &str, sources: usize, crypto: Crypto) -> Rig {
    let scheme = scheme(name);
    Rig::new(&scheme, Rig::transfer(&scheme, SHAPE, sources), crypto).unwrap()
}

/// Mixed packets at the sink.
fn mixed(rig: &mut Rig, generation: u32, count: usize) -> Vec<Signed> {
    let [combiner, _, sink] = rig.route();
    let rows = rig.at_combiner(generation, rig.rows(generation)).unwrap();
    let packets = rig.recode(combiner, &rows, count, Factors::Narrow(8));
    rig.hop(&packets, combiner, sink).unwrap()
}

fn failures(scheme: &SchemeHandle) -> Vec<conformance::Check> {
    let checks = conformance::check(scheme).into_iter();
    checks.filter(|check| check.failure.is_some()).collect()
}

#[test]
fn every_scheme_conforms() {
    for scheme in super::builtin().iter().chain([&scheme("none")]) {
        assert_eq!(failures(scheme), [], "{scheme:?}");
    }
}

#[test]
fn sizes_follow_the_formulas() {
    let (m, n) = (SHAPE.generation_size, SHAPE.symbols);
    for t in 1..=3 {
        for (name, signature, material) in [
            ("bon09", 48, 0),
            ("cat12", 80, 0),
            ("sch17", 48, 144),
            ("zha18", 48, 0),
            ("li20", 48, 0),
            ("lin17", 288, 0),
            ("lin21", 48, 0),
            ("li18", 48 * t + 32, 0),
            ("sch18", 96 * t + 144, 144),
            ("sch19", 96 * t + 144, 144),
            ("ara19", 48 * n + 32 * n * (t - 1), 0),
            ("ara19-vector", 48 + 32 * n * (t - 1), 0),
            ("homomorphic-hash", 0, 48 * m / t + 48),
            ("homomorphic-mac", 32, 0),
        ] {
            let sizes = scheme(name).sizes(&Transfer::example(SHAPE, t));
            assert_eq!((sizes.signature, sizes.material), (signature, material), "{name}");
        }
    }
}

#[test]
fn pairings_across_generations_follow_the_formulas() {
    // Three sources, mixed where the scheme allows, so three keys; six generations.
    let (t, keys, g) = (3, 3, 6);
    for (name, expected) in [
        ("bon09", keys + 1),
        ("cat12", keys + 1),
        ("sch17", g + 1),
        ("zha18", keys + 1),
        ("li20", keys + 1),
        ("lin17", keys),
        ("lin21", keys + 1),
        ("li18", keys + 1),
        ("sch18", g * t + keys + 2),
        ("sch19", g * t + keys + 2),
        ("ara19", keys + 1),
        ("ara19-vector", keys + 1),
        ("homomorphic-hash", 0),
        ("homomorphic-mac", 0),
    ] {
        for each in [1, 10] {
            let mut rig = rig(name, t as usize, Crypto::Model);
            let packets: Vec<_> = (0..g as u32).flat_map(|g| mixed(&mut rig, g, each)).collect();
            rig.meter.clear();
            assert_eq!(rig.verify(rig.route()[2], &packets, 1), vec![Valid; packets.len()]);
            assert_eq!(rig.meter.count(Op::MillerLoop), expected, "{name}");
            assert_eq!(rig.meter.count(Op::FinalExponentiation), expected.min(1));
        }
    }
}

/// A change here changes the wire format.
#[test]
fn wire_bytes_are_pinned() {
    let mut lines = String::new();
    for scheme in super::builtin() {
        let mut rig = rig(scheme.info().name, 2, Crypto::Real);
        let ([combiner, relay, _], rows) = (rig.route(), rig.rows(0));
        let mut wire: Vec<Vec<u8>> = rig.announce(0, &rows).into_iter().flatten().collect();
        let first = rig.sign(0, rows.clone()).remove(0);
        wire.push(rig.seal(&first, 0, combiner).unwrap());
        let rows = rig.at_combiner(0, rows).unwrap();
        let mixed = rig.recode(combiner, &rows, 1, Factors::Narrow(8));
        wire.push(rig.seal(&mixed[0], combiner, relay).unwrap());
        let digest = Sha256::digest(wire.concat());
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        lines += &format!("{hex} {scheme:?}\n");
    }
    assert!(lines.lines().eq(include_str!("wire.txt").lines()), "\n{lines}");
}

/// The generation id and the signature, worked out from the manual with blstrs alone.
#[test]
fn bon09_signs_as_documented() {
    use blstrs::{G1Projective, G2Projective, Scalar};
    use group::Group;

    let mut rig = rig("bon09", 1, Crypto::Real);
    let row = rig.sign(7, rig.rows(7)).remove(2);
    let mut keys = rig.transfer.key_stream("bon09", "sign", 0);
    let mut draw = || Scalar::from(Symbol::random(&mut keys));
    let secret = draw();
    let generators = [(); SHAPE.symbols].map(|()| G1Projective::generator() * draw());
    let mut public_key = (G2Projective::generator() * secret).to_compressed().to_vec();
    public_key.extend(generators.iter().flat_map(G1Projective::to_compressed));

    let number = |value: usize| (value as u64).to_le_bytes().to_vec();
    let bytes = |value: &[u8]| [&number(value.len()), value].concat();
    let mut nonce = [0; 16];
    Stream::new(rig.transfer.seed, "file nonce", 0).fill(&mut nonce);
    let descriptor = [
        bytes(b"MORPHO-V01-bon09-descriptor-with-SHA-256"),
        number(SHAPE.symbols),
        number(SHAPE.generation_size),
        bytes(&nonce),
        number(rig.transfer.generations as usize),
        number(1),
        bytes(b"s0"),
        bytes(&Sha256::digest(public_key)),
        number(SHAPE.generation_size),
        number(rig.transfer.file_bytes as usize),
    ];
    let session = Sha256::digest(descriptor.concat());
    let id = Sha256::digest([&session[..], &7u32.to_le_bytes()].concat());

    let tag = b"MORPHO-V01-bon09-row-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";
    let mut message = G1Projective::hash_to_curve(&[bytes(&id), number(2)].concat(), tag, &[]);
    for (generator, &symbol) in generators.iter().zip(row.packet.payload()) {
        message += generator * Scalar::from(symbol);
    }
    assert_eq!(rig.seal(&row, 0, 1).unwrap(), (message * secret).to_compressed());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 56,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_signatures_never_verify_and_the_backends_agree_on_why(
        scheme in 0..super::builtin().len(),
        damage in prop::collection::btree_map(0..2000usize, 1..=255u8, 1..3),
    ) {
        let name = super::builtin()[scheme].info().name;
        let [real, model] = [Crypto::Real, Crypto::Model].map(|crypto| {
            let mut rig = rig(name, 2, crypto);
            let ([_, relay, sink], packet) = (rig.route(), mixed(&mut rig, 0, 1).remove(0));
            let honest = rig.seal(&packet, relay, sink).unwrap();
            let mut bytes = honest.clone();
            for (at, mask) in &damage {
                match at.checked_rem(honest.len()) {
                    Some(at) => bytes[at] = honest[at] ^ mask,
                    None => bytes.push(*mask),
                }
            }
            let opened = rig.open(&packet, &bytes, relay, sink);
            (opened.map(|opened| rig.verify(sink, &[opened], 1)), rig.meter)
        });
        prop_assert_ne!(&real.0, &Some(vec![Valid]));
        prop_assert_eq!(real, model);
    }
}

#[test]
fn exactly_the_expected_nodes_can_forge() {
    for scheme in super::builtin() {
        for sources in [1, 2] {
            let name = scheme.info().name;
            let rig = rig(name, sources, Crypto::Model);
            let expected: Vec<usize> = match name {
                "li20" | "homomorphic-mac" => (0..sources + 3).collect(),
                "li18" | "sch18" | "sch19" | "ara19" | "ara19-vector" if sources > 1 => vec![0, 1],
                "lin17" => vec![sources + 2],
                _ => vec![],
            };
            let nodes = 0..rig.agents.len();
            let forgers: Vec<usize> = nodes.filter(|&n| rig.agents[n].can_forge()).collect();
            assert_eq!(forgers, expected, "{name}");
        }
    }
}

#[test]
fn only_li18_lets_a_co_source_sign_anothers_row_outright() {
    for name in ["li18", "sch18", "sch19", "ara19", "ara19-vector", "homomorphic-hash"] {
        let mut rig = rig(name, 2, Crypto::Real);
        let mut stolen = rig.at_combiner(0, rig.rows(0)).unwrap().remove(0);
        stolen.packet.payload_mut()[0] += Symbol::ONE;
        stolen.signature = rig.agents[1].sign(stolen.message(), &mut rig.meter);
        let expected = if name == "li18" { Valid } else { Invalid };
        assert_eq!(rig.verify(rig.route()[0], &[stolen], 1), [expected], "{name}");
    }
}

#[test]
fn the_two_equations_of_schabhueser_cannot_be_played_against_each_other() {
    for name in ["sch18", "sch19"] {
        let mut rig = rig(name, 1, Crypto::Real);
        let ([_, relay, sink], meter) = (rig.route(), &mut Meter::new());
        let mut packet = mixed(&mut rig, 0, 1).remove(0);
        let bytes = rig.seal(&packet, relay, sink).unwrap();
        let layout = Layout { g2: 1, ..Layout::new(3, 0) };
        let mut slots = Slots::<Real>::decode(layout, &bytes, meter).unwrap();
        // v + x with R - V(x) satisfies the plain sum of the equations.
        packet.packet.payload_mut()[0] += Symbol::ONE;
        let label = Label::new(rig.scheme.info().name, "column").number(0);
        slots.g1[2] = slots.g1[2].minus(&G1::<Real>::hash(&label, meter), meter);
        let forged = rig.open(&packet, &slots.encode(meter), relay, sink).unwrap();
        assert_eq!(rig.verify(sink, &[forged], 1), [Invalid]);
    }
}

#[test]
fn a_masked_signature_is_of_use_to_its_combiner_alone() {
    for name in ["lin17", "lin21"] {
        let transfer = Transfer { combiners: vec![1, 2], ..Transfer::example(SHAPE, 1) };
        let mut rig = Rig::new(&scheme(name), transfer, Crypto::Real).unwrap();
        let row = rig.sign(0, rig.rows(0)).remove(0);
        let bytes = rig.seal(&row, 0, 1).unwrap();
        for (node, verdict) in [(1, Valid), (2, Invalid)] {
            let opened = rig.open(&row, &bytes, 0, node).unwrap();
            assert_eq!(rig.verify(node, &[opened], 1), [verdict]);
        }
        assert_eq!(bytes.len(), 48);
        assert!(rig.open(&row, &bytes, 0, 3).is_none() && rig.seal(&row, 0, 3).is_err());
    }
}

#[test]
fn lin17_mixes_masked_and_designated_packets() {
    let transfer = Transfer { combiners: vec![1, 2, 3], ..Transfer::example(SHAPE, 1) };
    let mut rig = Rig::new(&scheme("lin17"), transfer, Crypto::Real).unwrap();
    let rows = rig.sign(0, rig.rows(0));
    let first = rig.hop(&rows[..1], 0, 1).unwrap();
    let both = [rig.hop(&first, 1, 2).unwrap(), rig.hop(&rows[1..2], 0, 2).unwrap()].concat();
    assert_eq!(rig.verify(2, &both, 2), [CannotCheck, Valid]);

    rig.meter.clear();
    rig.seal(&both[0], 2, 3).unwrap();
    assert_eq!(rig.meter.count(Op::GtEncode), 0, "forwarding compresses nothing");

    let mixed = rig.recode(2, &both, 1, Factors::Narrow(8));
    let mut at_sink =
        [rig.hop(&mixed, 2, 3).unwrap(), rig.hop(&rows[2..3], 0, 3).unwrap()].concat();
    at_sink.extend(rig.recode(3, &at_sink, 1, Factors::Narrow(8)));
    assert_eq!(rig.verify(3, &at_sink, 2), [Valid; 3]);
}

#[test]
fn a_relay_without_the_mac_key_recodes_but_neither_checks_nor_forges() {
    let transfer = Transfer { verifiers: vec![], ..Transfer::example(SHAPE, 1) };
    let mut rig = Rig::new(&scheme("homomorphic-mac"), transfer, Crypto::Real).unwrap();
    let packets = mixed(&mut rig, 0, 1);
    assert_eq!(rig.verify(1, &packets, 1), [CannotCheck]);
    assert!(!rig.agents[1].can_forge());
    assert_eq!(rig.verify(3, &packets, 1), [Valid]);
}

#[test]
fn a_source_cannot_replace_its_manifest() {
    let mut rig = rig("homomorphic-hash", 1, Crypto::Model);
    let packets = mixed(&mut rig, 0, 1);
    let second = rig.announce(0, &rig.rows(1));
    assert!(rig.admit(3, 0, &second).is_err());
    assert_eq!(rig.verify(3, &packets, 1), [Valid]);
}

#[test]
fn only_the_rows_in_use_are_hashed_and_only_once() {
    let mut rig = rig("bon09", 1, Crypto::Model);
    let rows = rig.at_combiner(0, rig.rows(0)).unwrap();
    for (count, hashes) in [(2, 2), (3, 1), (3, 0)] {
        rig.meter.clear();
        rig.verify(1, &rows[..count], 1);
        let maps = rig.meter.usage().iter().filter(|usage| usage.op == Op::G1Map);
        assert_eq!(maps.map(|usage| usage.size).sum::<u32>(), hashes);
    }
}

#[test]
fn every_part_of_the_descriptor_is_bound() {
    let changes: [fn(&mut Transfer); 4] = [
        |_| (),
        |transfer| transfer.generations -= 1,
        |transfer| transfer.file_bytes -= 1,
        |transfer| transfer.node_ids[0].push('x'),
    ];
    for change in changes {
        let mut honest = rig("bon09", 1, Crypto::Model);
        let mut transfer = honest.transfer.clone();
        change(&mut transfer);
        let expected = if transfer == honest.transfer { Valid } else { Invalid };
        let mut other = Rig::new(&honest.scheme, transfer, Crypto::Model).unwrap();
        assert_eq!(other.verify(3, &mixed(&mut honest, 0, 1), 1), [expected]);
    }
}

#[test]
fn impossible_transfers_are_refused_with_a_reason() {
    let example = Transfer::example;
    for (name, transfer, reason) in [
        ("lin17", Transfer { sinks: vec![2, 3], ..example(SHAPE, 1) }, "one sink"),
        ("bon09", example(SHAPE, 2), "cannot mix"),
        ("li18", example(SHAPE, 7), "must each own some rows"),
        ("li18", example(SHAPE, 0), "no sources"),
        ("bon09", example(Shape::new(4, 0), 1), "no payload"),
        ("bon09", Transfer { sinks: vec![9], ..example(SHAPE, 1) }, "does not exist"),
    ] {
        let error = scheme(name).deal(&transfer, Crypto::Model).unwrap_err();
        assert!(error.reason.contains(reason), "{error}");
    }
}

/// `bon09` under another name, with a verifier that looks at the first packet of a batch only.
struct Careless(&'static str);
struct CarelessParty<B: Backend>(bon09::Bon09Party<B>);

impl Scheme for Careless {
    fn info(&self) -> Info {
        Info::new(self.0, Family::Homomorphic)
    }

    fn layout(&self, transfer: &Transfer) -> Layout {
        bon09::Bon09.layout(transfer)
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        bon09::Bon09.sizes(transfer)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (dealt, keys) = bon09::Dealt::<B>::new(self.0, transfer);
        Ok(Keys::new(keys, move |node| CarelessParty(dealt.party(node))))
    }
}

impl<B: Backend> Party<B> for CarelessParty<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        meter.record(Op::FieldMul, usize::from(B::CRYPTO == Crypto::Real));
        self.0.sign(generation, packets, stream, meter)
    }

    fn verify(&mut self, batch: Batch<B>, stream: &mut Stream, meter: &mut Meter) -> bool {
        self.0.verify(Batch(&batch.0[..1]), stream, meter)
    }
}

#[test]
fn the_suite_catches_a_faulty_scheme() {
    let mut registry = Registry::builtin();
    assert_eq!(registry.register(Careless("bon09")), Err(RegisterError::Taken("bon09")));
    assert_eq!(registry.register(Careless("A b")), Err(RegisterError::BadName("A b")));
    registry.register(Careless("careless")).unwrap();
    let failed = failures(&registry.get("careless").unwrap());
    for expected in ["batches agree", "real and model agree"] {
        assert!(failed.iter().any(|check| check.name.starts_with(expected)), "{failed:?}");
    }
}
