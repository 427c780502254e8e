//! Chooses what a free core does next, and applies a job's results when it ends.

use std::sync::Arc;

use super::rooms::Honest;
use crate::codec::{Piece, Signed};
use crate::confirmation::{Done, Party, Solved};
use crate::encoder::Made;
use crate::event::Arrival;
use crate::store::Stage;
use crate::strategy::{self, Context, Gain, Progress};
use crate::verifier::{Accountability, Batch, Checked, Finding, Item};
use crate::wire::Proof;
use crate::{DropReason, Event, HEADER_BYTES, Job, JobId, Kind, Mark, SimTime, Task, Work};

/// A job's results, hidden until its time has passed.
enum Outcome {
    Signed { generation: u32, serial: u64, position: usize, signed: Signed },
    Admitted { generation: u32, serial: u64, verdicts: Vec<(Arrival, bool)> },
    Checked(Checked),
    Made(Made),
    Proved(Option<Proof>),
    Decoded { generation: u32, bytes: Vec<u8> },
    Solved(Box<Solved>),
    Confirmation(Box<Done>),
}

/// The jobs that a node's cores are running.
#[derive(Default)]
pub(crate) struct Cores {
    running: Vec<(JobId, Outcome)>,
    /// The work of the job that started last.
    charged: Work,
    started: u64,
}

impl Cores {
    /// The oldest generation goes first, and packets from distrusted links only when there is
    /// nothing else to do. Proofs and confirmations take turns with other jobs, so that neither can
    /// crowd out the other. What needs no metered operation is done at once, and is no job.
    #[inline]
    pub(crate) fn poll(&mut self, node: &mut Honest) -> Option<Job<'_>> {
        if may_start(node) { self.start(node) } else { None }
    }

    fn start(&mut self, node: &mut Honest) -> Option<Job<'_>> {
        let outcome = loop {
            let outcome = match self.started.is_multiple_of(2) {
                true => start_errand(node).or_else(|| start_first(node)),
                false => start_first(node).or_else(|| start_errand(node)),
            }?;
            charge_handling(&mut node.context, &outcome);
            if !node.context.work.is_empty() {
                break outcome;
            }
            apply(node, outcome);
            if !may_start(node) {
                return None;
            }
        };
        let polluted_share = match &outcome {
            Outcome::Checked(checked) => {
                Mark::polluted_share(checked.items.iter().map(|item| item.arrival.mark))
            }
            Outcome::Made(made) => {
                Mark::polluted_share(made.messages.iter().map(|queued| queued.mark))
            }
            _ => 0.0,
        };
        self.started += 1;
        let id = JobId(self.started);
        self.running.push((id, outcome));
        node.context.agenda.free_cores -= 1;
        std::mem::swap(&mut node.context.work, &mut self.charged);
        node.context.work.clear();
        Some(Job { id, work: &self.charged, polluted_share })
    }

    pub(crate) fn finish(&mut self, node: &mut Honest, id: JobId) {
        let Some(at) = self.running.iter().position(|(running, _)| *running == id) else { return };
        node.context.agenda.free_cores += 1;
        apply(node, self.running.swap_remove(at).1);
    }
}

#[inline]
fn may_start(node: &mut Honest) -> bool {
    if !node.context.agenda.stale.is_empty() {
        strategy::refresh_stale(&mut node.context, &mut *node.forwarder);
    }
    let agenda = &node.context.agenda;
    agenda.free_cores > 0
        && (!agenda.runnable.is_empty()
            || node.accountability.as_ref().is_some_and(Accountability::has_proofs)
            || node.party.as_ref().is_some_and(|party| party.has_work()))
}

#[inline]
fn charge_handling(Context { description, node, work, .. }: &mut Context, outcome: &Outcome) {
    let (task, messages) = match outcome {
        Outcome::Checked(checked) => (Task::Read, checked.items.len()),
        Outcome::Made(made) => (Task::Recode, made.messages.len()),
        _ => return,
    };
    if description.cpus[*node].prices_handling() {
        description.count_handling(messages, work.meter(task));
    }
}

#[inline]
fn start_errand(node: &mut Honest) -> Option<Outcome> {
    if let Some(party) = &mut node.party {
        return party.start(&mut node.context).map(|done| Outcome::Confirmation(done.into()));
    }
    let accountability = node.accountability.as_mut()?;
    let Context { description, node, store, agent, work, .. } = &mut node.context;
    let batch = Batch { description, node: *node, store, agent, work };
    accountability.check_proof(batch).map(Outcome::Proved)
}

fn start_first(node: &mut Honest) -> Option<Outcome> {
    for distrusted in [false, true] {
        let mut next = 0;
        while let Some(&generation) = node.context.agenda.runnable.from(next).first() {
            let outcome = start(node, generation, distrusted);
            match outcome {
                None => next = generation + 1,
                // Making packets changes nothing that a strategy looks at.
                Some(Outcome::Made(_)) => strategy::update_runnable(&mut node.context, generation),
                Some(_) => node.context.agenda.touch(generation),
            }
            if outcome.is_some() {
                return outcome;
            }
        }
    }
    None
}

fn start(node: &mut Honest, generation: u32, distrusted: bool) -> Option<Outcome> {
    let Honest { context, accountability, file, party, .. } = node;
    if let Some(made) = strategy::make(context, accountability.as_mut(), generation) {
        return Some(Outcome::Made(made));
    }
    let Context { now, node, description, verifier, store, agenda, agent, work, .. } = context;
    let state = store.generations.get_mut(&generation)?;
    let serial = state.serial;
    if state.may_sign(*now) {
        state.signing = Stage::Running;
        let ((position, part), file) =
            description.own_part(*node, generation).zip(file.as_ref())?;
        let bytes = (&file.slice(part.bytes), description.implies_payloads);
        let signed = description.codec.encode(generation, part.rows, bytes, agent, work);
        return Some(Outcome::Signed { generation, serial, position, signed });
    }
    if state.decoding == Stage::Due
        && let Some(bytes) =
            state.buffer.decode(&*description.codec, generation, agent, work.meter(Task::Decode))
    {
        state.decoding = Stage::Running;
        if party.is_some() {
            return Some(Outcome::Solved(Solved::new(context, generation, bytes).into()));
        }
        return Some(Outcome::Decoded { generation, bytes });
    }
    if let Some(verdicts) = verifier.check_material(generation, agent, work.meter(Task::Verify)) {
        return Some(Outcome::Admitted { generation, serial, verdicts });
    }
    let mut batch = Batch { description, node: *node, store, agent, work };
    let generations = agenda.runnable.from(generation);
    let mut checked =
        batch.check(verifier, generations, distrusted, |seen| agenda.stale.push(seen))?;
    if let Some(accountability) = accountability {
        accountability.check_senders(&mut batch, &mut checked);
    }
    Some(Outcome::Checked(checked))
}

fn apply(node: &mut Honest, outcome: Outcome) {
    match outcome {
        Outcome::Signed { generation, serial, position, signed } => {
            keep_signed(node, generation, serial, position, signed);
        }
        Outcome::Admitted { generation, serial, verdicts } => {
            keep_material(node, generation, serial, verdicts)
        }
        Outcome::Checked(checked) => apply_verdicts(node, checked),
        Outcome::Made(made) => strategy::enqueue(&mut node.context, &mut *node.forwarder, made),
        Outcome::Proved(proof) => proof.iter().for_each(|proof| convict(node, proof)),
        Outcome::Decoded { generation, bytes } => {
            let context = &mut node.context;
            if !context.store.finished.contains(generation) {
                context.events.push_back(Event::Decoded { generation, bytes });
                context.store.finished.insert(generation);
            }
            node.forwarder.handle_decoded(context, generation);
        }
        Outcome::Solved(solved) => {
            let (context, generation) = (&mut node.context, solved.generation);
            if let Some(Party::Sink(sink)) = node.party.as_deref_mut() {
                sink.solved(context, *solved);
            }
            node.forwarder.handle_decoded(context, generation);
        }
        Outcome::Confirmation(done) => {
            if let Some(party) = &mut node.party {
                party.finish(&mut node.context, *done);
            }
        }
    }
}

fn keep_signed(node: &mut Honest, generation: u32, serial: u64, position: usize, signed: Signed) {
    let context = &mut node.context;
    let Some(state) = context.store.generations.get_mut(&generation) else { return };
    if state.serial != serial {
        return;
    }
    state.signing = Stage::Done;
    if let Some(held) = state.material.get_mut(position) {
        *held = signed.material.map(Arc::from);
    }
    let meter = context.work.meter(Task::Read);
    state.buffer.awaited.extend(signed.pieces.iter().map(|piece| u64::from(piece.slot)));
    let keep = |piece: Piece| Some(piece.slot).zip(state.buffer.insert(piece, None, meter).ok());
    let kept: Vec<_> = signed.pieces.into_iter().filter_map(keep).collect();
    context.agenda.touch(generation);
    for (slot, name) in kept {
        node.forwarder
            .handle_gain(context, Gain { generation, slot, from: None, name, sequence: 0 });
    }
}

fn keep_material(node: &mut Honest, generation: u32, serial: u64, verdicts: Vec<(Arrival, bool)>) {
    node.context.agenda.touch(generation);
    for (arrival, is_valid) in verdicts {
        let Some(state) = node.context.store.still(generation, serial) else { return };
        if is_valid {
            state.material[usize::from(arrival.header.slot)] =
                Some(arrival.message.body()[..].into());
        }
        node.context.verifier.material_checked(&arrival, is_valid);
        if !is_valid {
            node.context.events.push_back(arrival.dropped(DropReason::Invalid));
            node.blame(arrival.port);
        }
    }
}

fn apply_verdicts(node: &mut Honest, checked: Checked) {
    checked.proofs.iter().for_each(|proof| convict(node, proof));
    if node.context.description.defence.shrink_batches {
        checked.resize_batches(&mut node.context.verifier);
    }
    for Item { arrival, serial, material, finding } in checked.items {
        node.pace(arrival.port);
        let (context, port, header) = (&mut node.context, arrival.port, arrival.header);
        context.agenda.touch(header.generation);
        let Some(state) = context.store.still(header.generation, serial) else {
            let reason = if let Finding::Dropped(reason) = finding {
                reason
            } else {
                DropReason::OutsideWindow
            };
            context.events.push_back(arrival.dropped(reason));
            continue;
        };
        if !matches!(finding, Finding::Dropped(DropReason::Malformed) | Finding::Redundant(_)) {
            context.verifier.checked(header.generation);
        }
        match finding {
            Finding::Valid(piece) => node.keep(port, header, piece, None),
            Finding::Unverified(piece) => node.keep(port, header, piece, Some(Box::new(arrival))),
            Finding::NeedsMaterial if state.material_count() > material => {
                context.verifier.push(arrival)
            }
            Finding::NeedsMaterial => {
                if let Some(arrival) = context.verifier.park(arrival) {
                    strategy::drop_data(
                        context,
                        &mut *node.forwarder,
                        &arrival,
                        DropReason::CpuQueueFull,
                        None,
                    );
                }
            }
            Finding::Dropped(reason) => {
                if reason.is_rejection() {
                    node.blame(port);
                }
                strategy::drop_data(
                    &mut node.context,
                    &mut *node.forwarder,
                    &arrival,
                    reason,
                    None,
                );
            }
            Finding::Redundant(name) => {
                let (forwarder, reason) = (&mut *node.forwarder, DropReason::Redundant);
                strategy::drop_data(context, forwarder, &arrival, reason, Some(name));
            }
        }
    }
}

/// Cuts a proven polluter off, and shows the proof to the other neighbours.
fn convict(node: &mut Honest, proof: &Proof) {
    if !node
        .accountability
        .as_mut()
        .is_some_and(|accountability| accountability.convict(proof.accused))
    {
        return;
    }
    node.context.events.push_back(Event::Convicted { polluter: proof.accused });
    for port in 0..node.context.links.ports.len() {
        let Context { links, verifier, .. } = &mut node.context;
        let link = &mut links.ports[port];
        if link.peer != proof.accused {
            links.send_control(
                port,
                Kind::Proof,
                proof.encode(),
                Proof::PREFIX_BYTES + HEADER_BYTES,
            );
            continue;
        }
        (link.sends_data, link.receives_data, link.is_closed) = (false, false, true);
        link.outbox.clear();
        link.pulled.clear();
        verifier.health[port].ignored_until = SimTime::NEVER;
        node.context.events.push_back(Event::Quarantined { port, until: SimTime::NEVER });
        node.tell(port, Progress::CutOff);
    }
}
