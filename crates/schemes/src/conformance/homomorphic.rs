//! The checks for schemes that survive recoding.

use morpho_coding::{CodedPacket, Factors, Meter, Op, Symbol};
use morpho_curve::Flaw;

use super::case::{Case, ensure};
use crate::Verdict::{self, CannotCheck, Invalid, NeedsMaterial, Valid};
use crate::rig::{Failure, Rig, Signed};

/// How many of the first cases hold even without signatures.
pub(super) const WITHOUT_SECURITY: usize = 3;

pub(super) const CASES: &[Case] = &[
    ("combinations verify over several hops", several_hops),
    ("rows of zeros verify", rows_of_zeros),
    ("signatures have the stated size and no other", wire_size),
    ("a changed payload or coefficient is refused", changed_packet),
    ("a changed signature is refused", changed_signature),
    ("a changed generation is refused", changed_generation),
    ("a changed length is refused", changed_length),
    ("another key is refused", other_key),
    ("the zero packet is refused", zero_packet),
    ("batches agree with single checks", batches_agree),
    ("batches refuse errors that cancel", cancelling_errors),
    ("invalid points, points off the subgroup and large scalars are refused", bad_encodings),
    ("material is needed, checked and can come back", material),
    ("pairings do not grow with a generation's batch", pairings),
    ("forgeries succeed exactly where they are declared", forgeries),
];

type Outcome = Result<(), Failure>;

/// Packets as the relay is about to send them, after two rounds of recoding.
fn from_relay(rig: &mut Rig, generation: u32, count: usize) -> Result<Vec<Signed>, Failure> {
    let [combiner, relay, _] = rig.route();
    let rows = rig.at_combiner(generation, rig.rows(generation))?;
    let mixed = rig.recode(combiner, &rows, 2, Factors::Narrow(8));
    let mixed = rig.hop(&mixed, combiner, relay)?;
    Ok(rig.recode(relay, &mixed, count, Factors::Narrow(8)))
}

/// The same, as the sink holds them.
fn at_sink(rig: &mut Rig, generation: u32, count: usize) -> Result<Vec<Signed>, Failure> {
    let [_, relay, sink] = rig.route();
    let packets = from_relay(rig, generation, count)?;
    rig.hop(&packets, relay, sink)
}

fn sink_says(rig: &mut Rig, packets: &[Signed]) -> Vec<Verdict> {
    rig.verify(rig.route()[2], packets, 1)
}

fn accepted(rig: &mut Rig, packet: Signed) -> bool {
    sink_says(rig, &[packet]) == [Valid]
}

fn several_hops(rig: &mut Rig) -> Outcome {
    for (generation, factors) in [(0, Factors::Narrow(8)), (1, Factors::Full)] {
        let mut packets = rig.at_combiner(generation, rig.rows(generation))?;
        let [combiner, relay, sink] = rig.route();
        for (node, next) in [(combiner, Some(relay)), (relay, Some(sink)), (sink, None)] {
            let mut verdicts = rig.verify(node, &packets, 1);
            verdicts.extend(rig.verify(node, &packets[..1], 1));
            let excused = node == relay && rig.scheme.info().designated;
            let fine = |&verdict: &Verdict| verdict == Valid || excused && verdict == CannotCheck;
            ensure(verdicts.iter().all(fine), "an honest packet did not verify")?;
            if let Some(next) = next {
                // One packet is passed on as it came, and the others are mixed.
                let mut outputs = rig.recode(node, &packets, 2, factors);
                outputs.push(packets.swap_remove(0));
                packets = rig.hop(&outputs, node, next)?;
            }
        }
    }
    Ok(())
}

fn rows_of_zeros(rig: &mut Rig) -> Outcome {
    let (shape, [combiner, _, sink]) = (rig.transfer.shape, rig.route());
    let rows = (0..shape.generation_size).map(|row| CodedPacket::row(shape, row, &[]));
    let mut packets = rig.at_combiner(0, rows.collect())?;
    packets.extend(rig.recode(combiner, &packets, 1, Factors::Narrow(8)));
    let packets = rig.hop(&packets, combiner, sink)?;
    let verdicts = sink_says(rig, &packets);
    ensure(verdicts.iter().all(|&v| v == Valid), "padding did not verify")
}

fn wire_size(rig: &mut Rig) -> Outcome {
    let ([_, relay, sink], sizes) = (rig.route(), rig.scheme.sizes(&rig.transfer));
    let packet = from_relay(rig, 0, 1)?.remove(0);
    let bytes = rig.seal(&packet, relay, sink)?;
    ensure(bytes.len() == sizes.signature, "a signature's length is not the stated one")?;
    let longer = [&bytes[..], &[0]].concat();
    for wrong in [&longer[..]].into_iter().chain(bytes.get(1..)) {
        let opened = rig.open(&packet, wrong, relay, sink);
        ensure(opened.is_none(), "a signature of another length was opened")?;
    }
    let materials = rig.announce(1, &rig.rows(1));
    let largest = materials.iter().flatten().map(Vec::len).max().unwrap_or(0);
    ensure(largest == sizes.material, "material's length is not the stated one")
}

fn changed_packet(rig: &mut Rig) -> Outcome {
    let (honest, shape) = (at_sink(rig, 0, 1)?.remove(0), rig.transfer.shape);
    for column in 0..shape.symbols {
        let mut changed = honest.clone();
        changed.packet.payload_mut()[column] += Symbol::ONE;
        ensure(!accepted(rig, changed), "a changed payload verified")?;
    }
    let mut moved = honest.clone();
    moved.packet.payload_mut()[0] += Symbol::ONE;
    moved.packet.payload_mut()[1] -= Symbol::ONE;
    ensure(!accepted(rig, moved), "errors in two symbols cancelled")?;
    for row in 0..shape.generation_size {
        let mut changed = honest.clone();
        changed.packet.coefficients_mut()[row] += Symbol::ONE;
        ensure(!accepted(rig, changed), "a changed coefficient verified")?;
    }
    Ok(())
}

fn changed_signature(rig: &mut Rig) -> Outcome {
    let [_, relay, sink] = rig.route();
    let packet = from_relay(rig, 0, 1)?.remove(0);
    let bytes = rig.seal(&packet, relay, sink)?;
    // Every slot starts at a multiple of 16. This bit negates a point, and changes a scalar.
    for at in (0..bytes.len()).step_by(16) {
        let mut changed = bytes.clone();
        changed[at] ^= 0x20;
        let passed = (rig.open(&packet, &changed, relay, sink)).is_some_and(|p| accepted(rig, p));
        ensure(!passed, "a signature with one bit flipped verified")?;
    }
    if let Some(signature) = rig.agents[relay].alter(&packet.signature, Symbol::ONE, &mut rig.meter)
    {
        let altered = rig.hop(&[Signed { signature, ..packet }], relay, sink)?;
        ensure(sink_says(rig, &altered) == [Invalid], "an altered signature verified")?;
    }
    Ok(())
}

fn changed_generation(rig: &mut Rig) -> Outcome {
    let honest = at_sink(rig, 0, 1)?.remove(0);
    for generation in [1, 2] {
        at_sink(rig, generation, 1)?;
    }
    for generation in [1, 2, rig.transfer.generations, u32::MAX] {
        let replayed = Signed { generation, ..honest.clone() };
        ensure(sink_says(rig, &[replayed]) == [Invalid], "a replayed packet was not invalid")?;
    }
    Ok(())
}

fn changed_length(rig: &mut Rig) -> Outcome {
    let honest = at_sink(rig, 0, 1)?.remove(0);
    let (u, v) = (honest.packet.coefficients(), honest.packet.payload());
    let padded = |symbols: &[Symbol]| [symbols, &[Symbol::ZERO]].concat();
    let (first, rest) = honest.packet.elements().split_at(1);
    for packet in [
        CodedPacket::new(u, &padded(v)),
        CodedPacket::new(&padded(u), v),
        CodedPacket::new(u, &v[1..]),
        CodedPacket::new(first, rest),
    ] {
        let changed = Signed { packet, ..honest.clone() };
        ensure(!accepted(rig, changed), "a packet of another shape verified")?;
    }
    Ok(())
}

fn other_key(rig: &mut Rig) -> Outcome {
    let [combiner, relay, sink] = rig.route();
    let mut transfer = rig.transfer.clone();
    transfer.seed += 1;
    let mut other = Rig::new(&rig.scheme, transfer, rig.crypto)?;
    let rows = rig.at_combiner(0, rig.rows(0))?;

    let foreign = other.at_combiner(0, other.rows(1))?.remove(0);
    let bytes = other.seal(&foreign, combiner, sink)?;
    let passed = (rig.open(&foreign, &bytes, combiner, sink)).is_some_and(|p| accepted(rig, p));
    ensure(!passed, "a packet signed under other keys verified")?;

    // No other node, a co-source included, may sign the first source's row.
    let mut stolen = rows[0].clone();
    stolen.packet.payload_mut()[0] += Symbol::ONE;
    for node in 1..=relay {
        if !rig.agents[node].can_forge() {
            stolen.signature = rig.agents[node].sign(stolen.message(), &mut rig.meter);
            ensure(!accepted(rig, stolen.clone()), "a node signed a row that it does not own")?;
        }
    }
    Ok(())
}

fn zero_packet(rig: &mut Rig) -> Outcome {
    let mut packets = at_sink(rig, 0, 1)?;
    packets.push(Signed {
        packet: CodedPacket::zero(rig.transfer.shape),
        signature: rig.agents[0].zero_signature(),
        ..packets[0].clone()
    });
    packets.push(Signed { packet: packets[0].packet.clone(), ..packets[1].clone() });
    let verdicts = sink_says(rig, &packets);
    ensure(verdicts[..2] == [Valid, Invalid], "the zero packet verified")?;
    let unsigned = rig.scheme.signature_bytes(&rig.transfer) == 0;
    ensure(unsigned || verdicts[2] == Invalid, "the zero signature verified a packet")
}

fn batches_agree(rig: &mut Rig) -> Outcome {
    let (mut honest, sink) = (Vec::new(), rig.route()[2]);
    for generation in 0..3 {
        honest.extend(at_sink(rig, generation, 3)?);
    }
    rig.stream.shuffle(&mut honest);
    ensure(sink_says(rig, &[]).is_empty(), "an empty batch had verdicts")?;
    for (bad, links) in [(&[][..], 1), (&[4], 1), (&[0, 1, 8], 3)] {
        let (mut packets, mut expected) = (honest.clone(), vec![Valid; honest.len()]);
        for &index in bad {
            packets[index].packet.payload_mut()[0] += Symbol::ONE;
            expected[index] = Invalid;
        }
        let batched = rig.verify(sink, &packets, links);
        ensure(batched == expected, "a batch did not find exactly the bad packets")?;
        if links > 1 {
            let singly: Vec<_> = packets.chunks(1).flat_map(|p| sink_says(rig, p)).collect();
            ensure(singly == expected, "single checks disagreed with the batch")?;
        }
    }
    Ok(())
}

fn cancelling_errors(rig: &mut Rig) -> Outcome {
    let [_, relay, sink] = rig.route();
    let mut honest = from_relay(rig, 0, 2)?;
    let pair = [0, 1].map(|index| (&honest[index].packet, &honest[index].signature));
    let pair = rig.agents[relay].cancelling_pair(pair, &mut rig.stream, &mut rig.meter);
    let pair = pair.map(|(packet, signature)| Signed { packet, signature, ..honest[0].clone() });
    let pair = rig.hop(&pair, relay, sink)?;
    let without_weights = rig.sum(sink, &pair);
    ensure(accepted(rig, without_weights), "the errors do not cancel")?;
    ensure(sink_says(rig, &pair) == [Invalid; 2], "errors in two payloads cancelled")?;

    for (packet, error) in honest.iter_mut().zip([Symbol::ONE, -Symbol::ONE]) {
        match rig.agents[relay].alter(&packet.signature, error, &mut rig.meter) {
            Some(altered) => packet.signature = altered,
            None => return Ok(()),
        }
    }
    let pair = rig.hop(&honest, relay, sink)?;
    ensure(sink_says(rig, &pair) == [Invalid; 2], "errors in two signatures cancelled")
}

fn bad_encodings(rig: &mut Rig) -> Outcome {
    let [combiner, relay, sink] = rig.route();
    let packet = from_relay(rig, 0, 1)?.remove(0);
    for (from, to) in [(0, combiner), (relay, sink)] {
        for flaw in [Flaw::Invalid, Flaw::OffSubgroup] {
            if let Some(bytes) = rig.agents[from].malformed(packet.message(), flaw) {
                let opened = rig.open(&packet, &bytes, from, to);
                ensure(opened.is_none(), "a flawed encoding was opened")?;
            }
        }
    }
    // Whatever the last slot holds, this is out of range for it.
    let mut bytes = rig.seal(&packet, relay, sink)?;
    let Some(last) = bytes.last_chunk_mut::<32>() else {
        return Ok(());
    };
    last.fill(0xff);
    let opened = rig.open(&packet, &bytes, relay, sink);
    ensure(opened.is_none(), "a value out of range was opened")
}

fn material(rig: &mut Rig) -> Outcome {
    let (packets, sink) = (at_sink(rig, 0, 1)?, rig.route()[2]);
    let (materials, later) = (rig.announce(0, &rig.rows(0)), rig.announce(2, &rig.rows(2)));
    rig.agents[sink].forget(0);
    if let (Some(first), Some(later)) = (&materials[0], &later[0]) {
        let mut wrong = vec![(0, later.clone()), (0, first[1..].to_vec()), (0, Vec::new())];
        wrong.extend([1, usize::MAX].map(|position| (position, first.clone())));
        for at in (0..first.len()).step_by(48) {
            let mut changed = first.clone();
            changed[at] ^= 0x20;
            wrong.push((0, changed));
        }
        for (position, bytes) in wrong {
            let admitted = rig.agents[sink].admit(0, position, &bytes, &mut rig.meter);
            ensure(!admitted, "changed or misplaced material was admitted")?;
        }
        let verdicts = sink_says(rig, &packets);
        ensure(verdicts == [NeedsMaterial], "a packet was judged without its material")?;
    }
    for _ in 0..2 {
        rig.admit(sink, 0, &materials)?;
    }
    ensure(sink_says(rig, &packets) == [Valid], "a forgotten generation did not come back")
}

fn pairings(rig: &mut Rig) -> Outcome {
    let packets = at_sink(rig, 0, 9)?;
    let [one, many] = [1, 9].map(|count| {
        let before = rig.meter.count(Op::MillerLoop);
        sink_says(rig, &packets[..count]);
        rig.meter.count(Op::MillerLoop) - before
    });
    ensure(many <= one, "a batch took more pairings than one packet")
}

fn forgeries(rig: &mut Rig) -> Outcome {
    let [combiner, _, sink] = rig.route();
    let rows = rig.at_combiner(0, rig.rows(0))?;
    for node in 0..=sink {
        let (agent, meter) = (&mut rig.agents[node], &mut Meter::new());
        let forged = agent.forge(rows[0].message(), &rows[0].signature, &mut rig.stream, meter);
        ensure(forged.is_some() == agent.can_forge(), "`forge` and `can_forge` disagree")?;
        if let Some((packet, signature)) = forged {
            ensure(rig.scheme.info().known_forgery.is_some(), "a forgery is not declared")?;
            let polluted = packet.coefficients() == rows[0].packet.coefficients()
                && packet.payload() != rows[0].packet.payload();
            ensure(polluted, "a forgery changed the coefficients, or nothing")?;
            let forged = Signed { packet, signature, ..rows[0].clone() };
            let spread = rig.recode(combiner, &[forged, rows[1].clone()], 1, Factors::Narrow(8));
            let spread = rig.hop(&spread, combiner, sink)?;
            ensure(sink_says(rig, &spread) == [Valid], "a declared forgery failed")?;
        }
    }
    Ok(())
}
