//! The checks for schemes over plain bytes, and for those that also sign a packet's path.

use morpho_coding::{CodedPacket, Factors, Op, Stream, Symbol};
use morpho_curve::Flaw;

use super::case::{Case, ensure};
use crate::Verdict::{self, Invalid, Valid};
use crate::rig::{Failure, Rig, Signed};
use crate::{Body, Claim, Family, Message, SchemeHandle};

/// The checks that apply to this scheme.
pub(super) fn cases(scheme: &SchemeHandle) -> Vec<Case> {
    let only_if = |applies: bool, cases: &'static [Case]| if applies { cases } else { &[] };
    let pairings = only_if(scheme.pairing_layout().is_some(), PAIRING_CASES);
    [CASES, pairings, only_if(scheme.info().family == Family::Path, PATH_CASES)].concat()
}

const CASES: &[Case] = &[
    ("forwarded packets verify at every hop", every_hop),
    ("raw bytes verify, and no others", raw_bytes),
    ("a packet signed again still verifies", signed_again),
    ("signatures have the stated size and no other", wire_size),
    ("a changed payload, coefficient or length is refused", changed_packet),
    ("a changed generation or slot is refused", changed_name),
    ("a changed signature is refused", changed_signature),
    ("another key, a relay's signature and the zero signature are refused", other_key),
    ("recoded packets are refused", recoded),
    ("batches agree with single checks", batches_agree),
    ("batches refuse errors that cancel", cancelling_errors),
    ("constant bytes and malformed signatures are refused", bad_encodings),
    ("a hop's signature names its signer and no other, or is not offered", hop_signatures),
];

/// For signatures made of points, with one pairing equation for a whole batch.
const PAIRING_CASES: &[Case] = &[
    ("invalid points and points off the subgroup are refused", bad_points),
    ("a valid batch takes one final exponentiation", one_exponentiation),
];

const PATH_CASES: &[Case] = &[
    ("a valid signature shows the route that the packet took", true_route),
    ("a forged, shortened or reordered route is refused", false_routes),
    ("a packet from another sender or for another node is refused", wrong_ends),
    ("a route that loops or is too long is not signed", route_limits),
];

type Outcome = Result<(), Failure>;

/// A generation's packets as the relay holds them.
fn at_relay(rig: &mut Rig, generation: u32) -> Result<Vec<Signed>, Failure> {
    let [combiner, relay, _] = rig.route();
    let packets = rig.at_combiner(generation, rig.rows(generation))?;
    rig.hop(&packets, combiner, relay)
}

/// The same, as the sink holds them.
fn at_sink(rig: &mut Rig, generation: u32) -> Result<Vec<Signed>, Failure> {
    let [_, relay, sink] = rig.route();
    let packets = at_relay(rig, generation)?;
    rig.hop(&packets, relay, sink)
}

/// One packet, and the signature that the relay sends with it to the sink.
fn last_hop(rig: &mut Rig) -> Result<(Signed, Vec<u8>), Failure> {
    let [_, relay, sink] = rig.route();
    let packet = at_relay(rig, 0)?.remove(0);
    let bytes = rig.seal(&packet, relay, sink)?;
    Ok((packet, bytes))
}

fn sink_says(rig: &mut Rig, packets: &[Signed]) -> Vec<Verdict> {
    rig.verify(rig.route()[2], packets, 1)
}

fn accepted(rig: &mut Rig, packet: Signed) -> bool {
    sink_says(rig, &[packet]) == [Valid]
}

/// Whether node `to` opens these bytes from node `from`, and finds them valid.
fn passes(rig: &mut Rig, packet: &Signed, bytes: &[u8], from: usize, to: usize) -> bool {
    rig.open(packet, bytes, from, to).is_some_and(|opened| rig.verify(to, &[opened], 1) == [Valid])
}

fn every_hop(rig: &mut Rig) -> Outcome {
    let [combiner, relay, sink] = rig.route();
    let mut packets = rig.at_combiner(0, rig.rows(0))?;
    packets.extend(rig.at_combiner(1, rig.rows(1))?);
    for (node, next) in [(combiner, Some(relay)), (relay, Some(sink)), (sink, None)] {
        for size in [1, 2, packets.len()] {
            let verdicts = rig.verify(node, &packets[packets.len() - size..], 1);
            ensure(verdicts == vec![Valid; size], "an honest packet did not verify")?;
        }
        if let Some(next) = next {
            packets = rig.hop(&packets, node, next)?;
        }
    }
    Ok(())
}

fn raw_bytes(rig: &mut Rig) -> Outcome {
    let (sink, meter) = (rig.route()[2], &mut rig.meter);
    let bodies: [&[u8]; 4] = [b"", b"\0", b"\0\0", b"text"];
    for (slot, body) in (0..).zip(bodies) {
        let message = |body| Message { generation: 0, slot, body: Body::Bytes(body) };
        let signature = rig.agents[0].sign(message(body), meter);
        let bytes = rig.agents[0].seal(message(body), &signature, sink, meter);
        let bytes = bytes.ok_or("a packet could not be sealed")?;
        let signature = &(rig.agents[sink].open(message(body), 0, &bytes, meter))
            .map_err(|error| error.to_string())?;
        let claims = bodies.map(|other| Claim { message: message(other), signature, link: 0 });
        let expected = bodies.map(|other| if other == body { Valid } else { Invalid });
        ensure(rig.agents[sink].verify(&claims, meter) == expected, "a verdict was wrong")?;
    }
    Ok(())
}

fn signed_again(rig: &mut Rig) -> Outcome {
    let mut packets = at_sink(rig, 0)?;
    rig.agents.iter_mut().for_each(|agent| agent.forget(0));
    packets.extend(at_sink(rig, 0)?);
    ensure(sink_says(rig, &packets).iter().all(|&v| v == Valid), "a copy did not verify")
}

fn wire_size(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], (packet, bytes)) = (rig.route(), last_hop(rig)?);
    let stated = rig.scheme.signature_bytes(&rig.transfer);
    ensure(bytes.len() == stated, "a signature's length is not the stated one")?;
    let (longer, last) = ([&bytes[..], &[0]].concat(), stated.saturating_sub(1));
    for wrong in [&longer[..], &bytes[..last], &bytes[..last.min(47)], &[]] {
        ensure(!passes(rig, &packet, wrong, relay, sink), "another length was accepted")?;
    }
    Ok(())
}

fn changed_packet(rig: &mut Rig) -> Outcome {
    let honest = at_sink(rig, 0)?.remove(0);
    let (elements, rows) = (honest.packet.elements(), rig.transfer.shape.generation_size);
    let mut changes =
        vec![([elements, &[Symbol::ZERO]].concat(), rows), (elements.into(), rows + 1)];
    for at in 0..elements.len() {
        let mut changed = elements.to_vec();
        changed[at] += Symbol::ONE;
        changes.push((changed, rows));
    }
    for (elements, rows) in changes {
        let packet = CodedPacket::new(&elements[..rows], &elements[rows..]);
        ensure(!accepted(rig, Signed { packet, ..honest.clone() }), "a changed packet verified")?;
    }
    Ok(())
}

fn changed_name(rig: &mut Rig) -> Outcome {
    let honest = at_sink(rig, 0)?.remove(0);
    for (generation, slot) in [(0, 1), (0, 256), (1, 0), (2, 0), (rig.transfer.generations, 0)] {
        let moved = Signed { generation, slot, ..honest.clone() };
        ensure(!accepted(rig, moved), "a packet verified under another name")?;
    }
    Ok(())
}

fn changed_signature(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], (packet, bytes)) = (rig.route(), last_hop(rig)?);
    // Every slot starts at a multiple of 16. This bit negates a point, and changes a scalar.
    for at in (0..bytes.len()).step_by(16) {
        let mut changed = bytes.clone();
        changed[at] ^= 0x20;
        ensure(!passes(rig, &packet, &changed, relay, sink), "a changed signature verified")?;
    }
    for (error, valid) in [(Symbol::ZERO, true), (Symbol::ONE, false)] {
        let signature = rig.agents[relay].alter(&packet.signature, error, &mut rig.meter);
        let signature = signature.ok_or("a signature could not be altered")?;
        let altered = rig.hop(&[Signed { signature, ..packet.clone() }], relay, sink)?.remove(0);
        ensure(accepted(rig, altered) == valid, "an altered signature got the wrong verdict")?;
    }
    Ok(())
}

fn other_key(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], (mut packet, _)) = (rig.route(), last_hop(rig)?);
    let mut transfer = rig.transfer.clone();
    transfer.seed += 1;
    let (_, foreign) = last_hop(&mut Rig::new(&rig.scheme, transfer, rig.crypto)?)?;
    ensure(!passes(rig, &packet, &foreign, relay, sink), "another key's signature verified")?;

    let own = rig.agents[relay].sign(packet.message(), &mut rig.meter);
    for signature in [own, rig.agents[relay].zero_signature()] {
        packet.signature = signature;
        let bytes = rig.seal(&packet, relay, sink)?;
        ensure(!passes(rig, &packet, &bytes, relay, sink), "a relay signed for the source")?;
    }
    Ok(())
}

fn recoded(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], packets) = (rig.route(), at_relay(rig, 0)?);
    let mixed = rig.recode(relay, &packets, 2, Factors::Narrow(8));
    let mixed = rig.hop(&mixed, relay, sink)?;
    ensure(sink_says(rig, &mixed) == [Invalid; 2], "a recoded packet verified")
}

fn batches_agree(rig: &mut Rig) -> Outcome {
    let honest = [at_sink(rig, 0)?, at_sink(rig, 1)?].concat();
    for (bad, links) in [(0b00_0001, 1), (0b10_0000, 2), (0b01_0110, 3), (0b11_1111, 1)] {
        let (mut packets, mut expected) = (honest.clone(), vec![Valid; honest.len()]);
        for index in (0..honest.len()).filter(|index| bad >> index & 1 == 1) {
            packets[index].packet.payload_mut()[0] += Symbol::ONE;
            expected[index] = Invalid;
        }
        let verdicts = rig.verify(rig.route()[2], &packets, links);
        ensure(verdicts == expected, "a batch's verdict was wrong")?;
    }
    Ok(())
}

fn cancelling_errors(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], held) = (rig.route(), at_relay(rig, 0)?);
    for pair in [[0, 1], [2, 2]] {
        let mut pair = pair.map(|index| held[index].clone());
        let parts = pair.each_ref().map(|signed| (&signed.packet, &signed.signature));
        let spoilt = rig.agents[relay].cancelling_pair(parts, &mut rig.stream, &mut rig.meter);
        for (signed, (packet, signature)) in pair.iter_mut().zip(spoilt) {
            (signed.packet, signed.signature) = (packet, signature);
        }
        // Alone, and in a batch that is large enough for any second form of the equation.
        let batch = rig.hop(&[&pair[..], &held].concat(), relay, sink)?;
        for size in [2, batch.len()] {
            let expected = [Invalid, Invalid, Valid, Valid, Valid];
            let verdicts = sink_says(rig, &batch[..size]);
            ensure(verdicts == expected[..size], "errors that cancel went unnoticed")?;
        }
    }
    Ok(())
}

fn bad_encodings(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], (packet, honest)) = (rig.route(), last_hop(rig)?);
    for bytes in [0, 0xff].map(|byte| vec![byte; honest.len()]) {
        ensure(!passes(rig, &packet, &bytes, relay, sink), "constant bytes verified")?;
    }
    // A signature that is only bytes has no malformed encoding.
    for flaw in [Flaw::Invalid, Flaw::OffSubgroup] {
        let bytes = rig.agents[relay].malformed(packet.message(), flaw);
        let opened = bytes.and_then(|bytes| rig.open(&packet, &bytes, relay, sink));
        ensure(opened.is_none(), "a bad encoding was opened")?;
    }
    Ok(())
}

fn bad_points(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], (packet, honest)) = (rig.route(), last_hop(rig)?);
    let mut encodings = vec![vec![0xff; honest.len()], vec![0; honest.len()]];
    for flaw in [Flaw::Invalid, Flaw::OffSubgroup] {
        let bytes = rig.agents[relay].malformed(packet.message(), flaw);
        encodings.push(bytes.ok_or("no malformed signature could be made")?);
    }
    for bytes in encodings {
        ensure(rig.open(&packet, &bytes, relay, sink).is_none(), "a bad encoding was opened")?;
    }
    Ok(())
}

fn one_exponentiation(rig: &mut Rig) -> Outcome {
    let packets = [at_sink(rig, 0)?, at_sink(rig, 1)?].concat();
    let before = rig.meter.count(Op::FinalExponentiation);
    sink_says(rig, &packets);
    ensure(rig.meter.count(Op::FinalExponentiation) == before + 1, "the batch was split")
}

fn hop_signatures(rig: &mut Rig) -> Outcome {
    let Ok(keys) = rig.scheme.hop_keys(&rig.transfer, rig.crypto) else {
        let is_anonymous = rig.scheme.info().family == Family::PlainBytes;
        return ensure(is_anonymous, "a path names its signers, but no hop keys were offered");
    };
    // These bytes hold points, so the backends sign different messages.
    let ([combiner, relay, sink], (_, sent)) = (rig.route(), last_hop(rig)?);
    let at = |node| keys.signer(node, Stream::new(1, "weights", node as u64));
    let (mut signer, meter) = (at(relay), &mut rig.meter);
    let messages: Vec<Vec<u8>> = (0..5).map(|index| [&sent[..], &[index]].concat()).collect();
    let signatures: Vec<Vec<u8>> = messages.iter().map(|bytes| signer.sign(bytes, meter)).collect();
    let fits = |signature: &Vec<u8>| signature.len() == keys.signature_bytes();
    ensure(signatures.iter().all(fits), "a hop's signature does not have the stated length")?;

    let (message, signature) = (&messages[0][..], &signatures[0][..]);
    let other = at(combiner).sign(message, meter);
    let mut claims = vec![(combiner, message, &other[..])];
    claims.extend(messages.iter().zip(&signatures).map(|(m, s)| (relay, &m[..], &s[..])));
    let (honest, mut verifier) = (claims.len(), at(sink));
    ensure(verifier.verify(&claims, meter) == vec![true; honest], "a true claim was refused")?;
    claims.extend([
        (combiner, message, signature),
        (relay, message, &other),
        (relay, &messages[1], signature),
        (relay, message, &signature[1..]),
        (usize::MAX, message, signature),
    ]);
    let expected: Vec<bool> = (0..claims.len()).map(|index| index < honest).collect();
    ensure(verifier.verify(&claims, meter) == expected, "a node could be framed")
}

fn true_route(rig: &mut Rig) -> Outcome {
    let ([combiner, relay, sink], source) = (rig.route(), rig.owner(1, 0));
    let long = at_sink(rig, 1)?.remove(0);
    let short = rig.at_combiner(1, rig.rows(1))?;
    let short = rig.hop(&short[..1], combiner, sink)?.remove(0);
    ensure(long.signature.route() == [source, combiner, relay], "the route is not the true one")?;
    ensure(short.signature.route() == [source, combiner], "the route is not the true one")?;
    ensure(sink_says(rig, &[long, short]) == [Valid; 2], "two routes did not verify together")
}

fn false_routes(rig: &mut Rig) -> Outcome {
    // One more node, so that two relays can change places between the route's true ends.
    rig.transfer.node_ids.insert(rig.route()[0], "detour".into());
    rig.transfer.sinks = vec![rig.transfer.node_ids.len() - 1];
    rig.transfer.max_hops = 4;
    *rig = Rig::new(&rig.scheme, rig.transfer.clone(), rig.crypto)?;
    let [combiner, relay, sink] = rig.route();
    let detour = combiner - 1;
    let packets = rig.at_combiner(0, rig.rows(0))?;
    let packets = rig.hop(&packets[..1], combiner, detour)?;
    let packet = rig.hop(&packets, detour, relay)?.remove(0);
    let bytes = rig.seal(&packet, relay, sink)?;

    let taken = [0, combiner, detour, relay];
    let aggregate = &bytes[..bytes.len() - taken.len()];
    let mut routes = vec![vec![], vec![relay], vec![0, relay], vec![combiner, 0, detour, relay]];
    routes.extend((1..=taken.len()).map(|length| taken[..length].to_vec()));
    for first in 0..=sink {
        routes.push(vec![0, first, relay]);
        routes.extend((0..=sink).map(|second| vec![0, first, second, relay]));
    }
    for route in routes {
        let nodes = route.iter().map(|&node| node as u8);
        let claimed: Vec<u8> = aggregate.iter().copied().chain(nodes).collect();
        let passed = passes(rig, &packet, &claimed, route.last().copied().unwrap_or(relay), sink);
        ensure(passed == (route == taken), &format!("route {route:?} got the wrong verdict"))?;
    }
    Ok(())
}

fn wrong_ends(rig: &mut Rig) -> Outcome {
    let ([combiner, relay, sink], packet) =
        (rig.route(), rig.at_combiner(0, rig.rows(0))?.remove(0));
    let bytes = rig.seal(&packet, combiner, relay)?;
    ensure(passes(rig, &packet, &bytes, combiner, relay), "an honest packet did not verify")?;
    ensure(!passes(rig, &packet, &bytes, combiner, sink), "a packet for another node verified")?;
    ensure(!passes(rig, &packet, &bytes, 0, relay), "a packet from another sender verified")?;
    ensure(!passes(rig, &packet, &bytes, relay, sink), "a relay left itself out of the route")?;
    // The sink overhears the packet, and adds itself as if it had been the addressee.
    let overheard = rig.open(&packet, &bytes, combiner, sink).ok_or("a signature did not open")?;
    let bytes = rig.seal(&overheard, sink, relay)?;
    ensure(!passes(rig, &packet, &bytes, sink, relay), "a node put itself into the route")
}

fn route_limits(rig: &mut Rig) -> Outcome {
    let ([combiner, relay, sink], packet) = (rig.route(), at_relay(rig, 0)?.remove(0));
    for to in [0, combiner, relay, sink + 1] {
        ensure(rig.seal(&packet, relay, to).is_err(), "a loop or an unknown node was signed")?;
    }
    rig.transfer.max_hops = 2;
    *rig = Rig::new(&rig.scheme, rig.transfer.clone(), rig.crypto)?;
    let packet = at_relay(rig, 0)?.remove(0);
    ensure(rig.seal(&packet, relay, sink).is_err(), "a route past the limit was signed")
}
