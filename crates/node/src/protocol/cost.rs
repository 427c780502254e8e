//! Predicts each node's CPU time per generation, so that timers do not take a slow CPU for a loss.
//!
//! One generation is rehearsed on the `model` backend, which counts the same operations as `real`.

use morpho_coding::{Meter, Op, Stream, Symbol};
use morpho_schemes::{Claim, Dealer, Notaries};

use super::Protocol;
use crate::buffer::Piece;
use crate::{Mode, SimDuration, Task, Work, signing};

#[derive(Default)]
struct Costs {
    sign_generation: Work,
    send_one: Work,
    open_one: Meter,
    /// The first batch of a generation, which also fills the verifier's caches.
    first_batch: Meter,
    later_batch: Meter,
    verify_one: Meter,
    batch: usize,
    rank_one: Meter,
    decode_generation: Meter,
}

/// What one generation takes on the busiest CPU.
pub(super) fn busiest_cpu(
    protocol: &Protocol,
    model: &Dealer,
    notaries: Option<&Notaries>,
) -> SimDuration {
    let (network, settings) = (&protocol.network, &protocol.settings);
    let mut costs = rehearse(protocol, model, 0).unwrap_or_default();
    if let Some(notaries) = notaries {
        rehearse_accountability(protocol, notaries, &mut costs);
    }
    let sends = if settings.feedback { 1.0 } else { settings.redundancy };
    let mut loads = vec![(0.0, 0.0); network.nodes.len()];
    for arc in network.data_arcs() {
        let load = protocol.plan.load(arc) * sends;
        loads[network.head(arc)].0 += load;
        loads[network.tail(arc)].1 += load;
    }
    let time_at = |node: usize| {
        let (cpu, (received, sent)) = (&protocol.cpus[node], loads[node]);
        let all_of = |work: &Work| {
            Task::ALL.iter().fold(SimDuration::ZERO, |time, &task| time + cpu.time(work.get(task)))
        };
        let is_sink = protocol.sink_position(node).is_some();
        let useful = f64::min(received, settings.generation_size as f64);
        let mut time = all_of(&costs.send_one).scaled(sent)
            + (cpu.time(&costs.rank_one) + cpu.time(&costs.open_one)).scaled(useful);
        if useful > 0.0 && (is_sink || settings.verify_probability > 0.0) {
            let (one, batch) = (cpu.time(&costs.verify_one), cpu.time(&costs.later_batch));
            let batches = (useful / settings.batch as f64).ceil();
            time += (cpu.time(&costs.first_batch) - batch)
                + one.scaled(batches)
                + ((batch - one) / costs.batch.saturating_sub(1)).scaled(useful - batches);
        }
        if is_sink {
            time += cpu.time(&costs.decode_generation);
        }
        if network.sources.contains(&node) {
            time += all_of(&costs.sign_generation) / protocol.sessions.len();
        }
        time / cpu.cores
    };
    (0..network.nodes.len()).map(time_at).max().unwrap_or_default()
}

/// Has the real dealer build its tables, by using them for each session.
pub(super) fn warm_up(protocol: &Protocol) {
    for generation in 0..protocol.sessions.len() {
        rehearse(protocol, &protocol.dealer, generation as u32);
    }
    if let Some(notaries) = &protocol.notaries {
        rehearse_accountability(protocol, notaries, &mut Costs::default());
    }
}

/// Signs, sends and verifies one generation.
fn rehearse(protocol: &Protocol, dealer: &Dealer, generation: u32) -> Option<Costs> {
    let (network, layout) = (&protocol.network, &protocol.layout);
    let source = protocol.session(generation)[0].0;
    let next = network.head(network.data_arcs().find(|&arc| network.tail(arc) == source)?);
    let mut stream = Stream::new(0, "rehearsal", 0);
    let [mut signer, mut verifier] = [source, next].map(|node| dealer.agent(node, stream.clone()));
    let mut costs = Costs::default();
    let mut rows = Vec::new();
    for &(owner, _) in protocol.session(generation) {
        costs.sign_generation.clear();
        let mut agent = dealer.agent(owner, stream.clone());
        let signed =
            signing::sign(protocol, &mut agent, owner, generation, &mut costs.sign_generation);
        if let Some(material) = &signed.material {
            verifier.admit(generation, signed.position, material, &mut costs.first_batch);
        }
        rows.extend(signed.pieces);
    }

    let rows: Vec<&Piece> = rows.iter().collect();
    costs.batch = rows.len().min(protocol.settings.batch).min(16);
    let mut opened = Vec::new();
    for row in &rows[..costs.batch] {
        let work = &mut costs.send_one;
        work.clear();
        let piece = if protocol.settings.mode == Mode::Recode {
            let factors = [protocol.settings.factors.draw(rows.len(), &mut stream)];
            Piece::combinations(&rows, &factors, &mut signer, work).pop()?
        } else {
            (*row).clone()
        };
        let message = piece.content.message(generation, piece.slot);
        let sealed = signer.seal(message, &piece.signature, next, work.meter(Task::Combine))?;
        costs.open_one.clear();
        let signature = verifier.open(message, source, &sealed, &mut costs.open_one).ok()?;
        opened.push(Piece { signature, ..piece });
    }
    let claims: Vec<Claim> = opened.iter().map(|piece| piece.claim(generation, 0)).collect();
    verifier.verify(&claims, &mut costs.first_batch);
    verifier.verify(&claims, &mut costs.later_batch);
    verifier.verify(&claims[..1], &mut costs.verify_one);

    // Elimination would take long to rehearse for large generations, and its size is known.
    let (size, symbols) = (layout.shape.generation_size, layout.shape.symbols);
    if protocol.settings.mode != Mode::Routing {
        costs.rank_one.record(Op::FieldMul, size * size / 2);
        let sums = size * (size + 2 * symbols);
        costs.decode_generation.record_sized(Op::FieldSum, size.div_ceil(2), Symbol::BITS, sums);
    }
    Some(costs)
}

fn rehearse_accountability(protocol: &Protocol, notaries: &Notaries, costs: &mut Costs) {
    let mut notary = notaries.notary(0, Stream::new(0, "rehearsal", 0));
    let message = vec![0; protocol.layout.body_bytes()];
    let signature = notary.sign(&message, costs.send_one.meter(Task::Accountability));
    let batch = vec![(0, &message[..], &signature[..]); costs.batch.max(1)];
    notary.verify(&batch, &mut costs.first_batch);
    notary.verify(&batch, &mut costs.later_batch);
    notary.verify(&batch[..1], &mut costs.verify_one);
}
