//! A source and a sink, with someone on the link between them who can change anything.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::Profile;
use morpho_mova::{Claim, Purpose};
use morpho_schemes::Registry;
use morpho_topology::{Link, Network};

use super::inquiry::{Inquiry, LAYER_BYTES};
use crate::strategy::Context;
use crate::wire::{Envelope, Letter};
use crate::{
    Confirmation, Cpu, Event, HEADER_BYTES, Header, Kind, Mark, Node, Packet, Protocol, Setup,
    SimDuration, SimTime,
};

const MOVA: [&str; 5] =
    ["mova-dlog", "mova-jacobi", "mova-quartic", "mova-quartic-pi-sigma", "mova-rsa"];
const FILE: &[u8] = b"one short generation";

fn protocol(scheme: &str) -> Arc<Protocol> {
    let mut link = Link::default();
    // Every letter is then one packet.
    link.mtu = 60_000;
    protocol_on(Network::from_pairs(&[("s", "t")], true, &link, &["s"], &["t"]).unwrap(), scheme)
}

fn protocol_on(network: Network, scheme: &str) -> Arc<Protocol> {
    let (cpu, scheme) = (Cpu::new(Arc::new(Profile::free())), Registry::builtin().get(scheme));
    let mut setup = Setup::new(network, vec![FILE.to_vec().into()], &cpu, scheme.unwrap());
    (setup.settings.level, setup.settings.modulus_bits) = (Some(24), Some(256));
    (setup.settings.generation_size, setup.settings.chunk_bytes) = (1, Some(31));
    Arc::new(Protocol::new(setup).unwrap())
}

fn pump(node: &mut Node, now: SimTime) -> Vec<(Kind, Vec<u8>)> {
    node.handle_timeout(now);
    while let Some(job) = node.poll_job(now).map(|job| job.id) {
        node.handle_job_done(now, job);
    }
    std::iter::from_fn(|| node.poll_transmit(now)).map(|it| (it.kind, it.packet.to_vec())).collect()
}

/// Runs until the sink delivers, which must be the file. Gives the number of its denials.
fn denials(protocol: &Arc<Protocol>, mut meddle: impl FnMut(Kind, &mut Vec<u8>)) -> usize {
    let mut nodes = [0, 1].map(|id| Node::new(protocol.clone(), id, Stream::new(1, "test", 0)));
    let (mut now, mut denials) = (SimTime::ZERO, 0);
    loop {
        for id in [0, 1] {
            for (kind, mut bytes) in pump(&mut nodes[id], now) {
                meddle(kind, &mut bytes);
                nodes[1 - id].handle_packet(now, 0, bytes.into(), Mark::CLEAN);
            }
        }
        while let Some(event) = nodes[1].poll_event() {
            match event {
                Event::Confirmation(Confirmation::Denied { .. }) => denials += 1,
                Event::Decoded { bytes, .. } => {
                    assert_eq!(&bytes[..FILE.len()], FILE);
                    return denials;
                }
                _ => {}
            }
        }
        now = now + SimDuration::from_nanos(5_000_000);
        assert!(now.as_secs_f64() < 60.0, "the sink never delivered");
    }
}

#[test]
fn altering_any_message_changes_no_verdict() {
    let stream = &mut Stream::new(1, "test", 0);
    for (scheme, is_polluted) in MOVA.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let protocol = protocol(scheme);
        let payload = protocol.layout().payload().start;
        let mut run = |target: usize| {
            let mut seen = 0;
            let denials = denials(&protocol, |kind, bytes| {
                if kind == Kind::Data {
                    bytes[payload] ^= u8::from(is_polluted);
                }
                seen += usize::from(kind == Kind::Exchange);
                if kind == Kind::Exchange && seen == target {
                    // Half of the changes hit the envelope or the claims.
                    let body = (bytes.len() - HEADER_BYTES) as u64;
                    let reach = if stream.chance(0.5) { body.min(50) } else { body };
                    bytes[HEADER_BYTES + stream.below(reach) as usize] ^= 1 << stream.below(8);
                }
            });
            assert_eq!(denials, usize::from(is_polluted), "{scheme}, message {target}");
            seen
        };
        // Two of a refused confirmation, four of the denial and one to fetch come before the last four.
        let messages = run(0);
        assert_eq!(messages, if is_polluted { 11 } else { 4 }, "{scheme}");
        (1..=messages).flat_map(|target| [target; 4]).for_each(|target| _ = run(target));
    }
}

/// The arc that a sink names on a line of four links, when so many nodes have seen the request, and
/// the report is changed as it leaves each node.
fn named(seen_by: usize, mut change: impl FnMut(usize, &mut Vec<u8>)) -> Option<usize> {
    let pairs = [("0", "1"), ("1", "2"), ("2", "3"), ("3", "4")];
    let network = Network::from_pairs(&pairs, true, &Link::default(), &["0"], &["4"]).unwrap();
    let (protocol, route) = (protocol_on(network, "bls-generation"), vec![0, 2, 4, 6]);
    let mut nodes = [0, 1, 2, 3, 4].map(|node| {
        let agent = protocol.dealer.agent(node, Stream::new(1, "test", 0));
        Context::new(protocol.description.clone(), node, agent)
    });
    let (is_outward, is_inquiry) = (false, false);
    let envelope =
        Envelope { route: route.clone(), is_outward, is_inquiry, serial: 1, length: 1, offset: 0 };
    for node in nodes.iter_mut().rev().take(seen_by) {
        node.sightings.as_mut().unwrap().note(Kind::Exchange, &envelope, &[7], &mut Meter::new());
    }
    let [others @ .., sink] = &mut nodes;
    let asked = Inquiry::open(sink, (route, 2), vec![1], SimDuration::ZERO).unwrap();
    let mut report = Vec::new();
    for (node, context) in others.iter_mut().enumerate() {
        let heard = Inquiry::read(context, asked.envelope.clone(), asked.question.clone()).unwrap();
        report = heard.report(context, &report);
        change(node, &mut report);
    }
    asked.judge(sink, &report)
}

#[test]
fn an_inquiry_names_the_link_at_which_a_letter_or_a_report_was_spoilt() {
    assert_eq!(named(5, |_, _| {}), None);
    for node in 0..4 {
        let after = Some(2 * node);
        assert_eq!(named(4 - node, |_, _| {}), after, "the request never reached {node}");
        // Whichever node's part it spoils, the fault shows beside the one that did it.
        for byte in 0..LAYER_BYTES * (node + 1) {
            let flip = |at, report: &mut Vec<u8>| {
                if at == node {
                    report[byte] ^= 1;
                }
            };
            assert_eq!(named(5, flip), after, "node {node}, byte {byte}");
            let cut =
                |at, report: &mut Vec<u8>| report.truncate(if at == node { byte } else { 999 });
            assert_eq!(named(5, cut), after, "node {node}, {byte} bytes");
        }
    }
}

/// A source, and a sink that says what it likes.
struct Interview {
    source: Node,
    sequence: u32,
}

impl Interview {
    fn say(&mut self, letter: &[u8], length: usize) -> Option<Letter> {
        let (route, length) = (vec![0], length as u32);
        let envelope =
            Envelope { route, is_outward: false, is_inquiry: false, serial: 1, length, offset: 0 };
        self.sequence += 1;
        let header = Header { sequence: self.sequence, ..Header::new(Kind::Exchange, 0, 0) };
        let body = [&postcard::to_allocvec(&envelope).unwrap(), letter].concat();
        let at = |step: u32| SimTime::from_nanos(u64::from(10 * self.sequence + step) * 10_000_000);
        self.source.handle_packet(at(0), 0, Packet::new(header, body.into()), Mark::CLEAN);
        let sent = Vec::from_iter((0..10).flat_map(|step| pump(&mut self.source, at(step))));
        let (_, reply) = sent.iter().find(|sent| sent.0 == Kind::Exchange)?;
        let (_, letter): (Envelope, _) = postcard::take_from_bytes(&reply[HEADER_BYTES..]).unwrap();
        postcard::from_bytes(letter).ok()
    }

    fn ask(&mut self, letter: &Letter) -> Option<Letter> {
        let bytes = postcard::to_allocvec(letter).unwrap();
        self.say(&bytes, bytes.len())
    }
}

#[test]
fn a_source_gives_out_only_its_own_tags_and_refuses_what_is_malformed() {
    let (meter, refused) = (&mut Meter::new(), Some(Letter::Refusal(Vec::new())));
    for scheme in MOVA {
        let protocol = protocol(scheme);
        let stream = || Stream::new(1, "test", 0);
        let mut agent = protocol.dealer.agent(0, stream());
        let tagger = agent.tagger().unwrap();
        let own = tagger.own(0, || FILE, meter);
        let foreign = Claim::new([9; 32], own.tag.clone());
        let mut make = |claim: &Claim| {
            tagger.challenge(0, Purpose::Confirm, std::slice::from_ref(claim), meter).unwrap()
        };
        let ((mut verifier, good), (mut cheat, other)) = (make(&own), make(&foreign));
        let letter = |generation, claim: &Claim, count, challenge: &[u8]| Letter::Challenge {
            denies: false,
            claims: vec![(generation, claim.digest, claim.tag.clone()); count],
            challenge: challenge.to_vec(),
        };
        let fresh = || Interview { source: Node::new(protocol.clone(), 0, stream()), sequence: 0 };

        let hint = Some(Letter::Refusal(vec![(0, own.tag.clone())]));
        assert_eq!(fresh().ask(&letter(0, &foreign, 1, &other)), hint, "{scheme}");
        // A challenge about another digest, under a true claim, gets a commitment that stays shut.
        for (challenge, verifier, opens) in
            [(&other, &mut cheat, false), (&good, &mut verifier, true)]
        {
            let mut interview = fresh();
            let reply = interview.ask(&letter(0, &own, 1, challenge));
            let Some(Letter::Commitment(commitment)) = reply else { panic!("{scheme}: {reply:?}") };
            let reply = interview.ask(&Letter::Seed(verifier.reveal(commitment)));
            assert_eq!(matches!(reply, Some(Letter::Opening(_))), opens, "{scheme}");
        }

        let length = good.len();
        for malformed in [
            letter(1, &own, 1, &good),
            letter(u32::MAX, &own, 1, &good),
            letter(0, &own, 0, &good),
            letter(0, &Claim::new(own.digest, Vec::new()), 1, &good),
            letter(0, &own, 1, &good[1..]),
            letter(0, &own, 1, &[&good[..], &good].concat()),
            letter(0, &own, 1, &vec![0; length]),
            letter(0, &own, 1, &vec![0xff; length]),
        ] {
            assert_eq!(fresh().ask(&malformed), refused, "{scheme}: {malformed:?}");
        }
        assert_eq!(fresh().ask(&letter(0, &own, 1025, &good)), refused, "{scheme}");
        assert_eq!(fresh().say(&[0; 100], u32::MAX as usize), None);
        assert_eq!(fresh().say(&[0xff; 100], 100), None);
        assert_eq!(fresh().ask(&Letter::Seed([0; 32])), None);
    }
}
