//! Chooses what a free core does next, and applies a job's results when it ends.

use std::sync::Arc;

use super::Node;
use super::check::Checked;
use super::recode::Made;
use crate::generation::{Arrival, Stage};
use crate::signing::{self, Signed};
use crate::wire::Proof;
use crate::{DropReason, Event, Job, JobId, SimTime, Task};

/// A job's results, hidden until its time has passed.
pub(super) enum Outcome {
    Signed { generation: u32, epoch: u64, signed: Signed },
    Admitted { generation: u32, epoch: u64, verdicts: Vec<(Arrival, bool)> },
    Checked(Checked),
    Made(Made),
    Proved(Option<Proof>),
    Decoded { generation: u32, bytes: Vec<u8> },
}

impl Node {
    /// Starts a job if a core is free and there is work. The oldest generation goes first, and
    /// proofs and packets from distrusted links only when there is nothing else to do. What needs
    /// no metered operation is done at once, and is no job.
    pub fn poll_job(&mut self, now: SimTime) -> Option<Job<'_>> {
        let outcome = loop {
            self.refresh_stale(now);
            if self.runnable.is_empty() || self.running.len() >= self.protocol.cpu(self.id).cores {
                return None;
            }
            let outcome = self.start_first(now)?;
            if !self.work.is_empty() {
                break outcome;
            }
            self.apply(now, outcome);
        };
        let polluted_share = match &outcome {
            Outcome::Checked(checked) => checked.polluted_share(),
            Outcome::Made(made) => made.polluted_share(),
            _ => 0.0,
        };
        let id = JobId(self.next_number());
        self.running.push((id, outcome));
        std::mem::swap(&mut self.work, &mut self.charged);
        self.work.clear();
        Some(Job { id, work: &self.charged, polluted_share })
    }

    fn start_first(&mut self, now: SimTime) -> Option<Outcome> {
        for distrusted in [false, true] {
            if distrusted && let Some(proof) = self.check_proof() {
                return Some(Outcome::Proved(proof));
            }
            let mut next = 0;
            while let Some(&generation) = self.runnable.from(next).first() {
                let outcome = self.start(now, generation, distrusted);
                match outcome {
                    None => next = generation + 1,
                    // Making packets changes nothing that a policy looks at.
                    Some(Outcome::Made(_)) => self.update_runnable(now, generation),
                    Some(_) => self.touch(generation),
                }
                if outcome.is_some() {
                    return outcome;
                }
            }
        }
        None
    }

    fn start(&mut self, now: SimTime, generation: u32, distrusted: bool) -> Option<Outcome> {
        if let Some(made) = self.make_packets(generation) {
            return Some(Outcome::Made(made));
        }
        let may_sign = self.may_sign(now, generation);
        let state = self.generations.get_mut(&generation)?;
        let (protocol, epoch) = (&*self.protocol, state.epoch);
        if may_sign {
            state.signing = Stage::Running;
            let signed =
                signing::sign(protocol, &mut self.agent, self.id, generation, &mut self.work);
            return Some(Outcome::Signed { generation, epoch, signed });
        }
        if state.decoding == Stage::Due
            && let Some(bytes) =
                state.buffer.decode(&protocol.layout, self.work.meter(Task::Decode))
        {
            state.decoding = Stage::Running;
            return Some(Outcome::Decoded { generation, bytes });
        }
        if !state.waiting_material.is_empty() && !state.warming {
            state.warming = true;
            let meter = self.work.meter(Task::Verify);
            let admit = |arrival: Arrival| {
                let position = usize::from(arrival.header.slot);
                let valid = self.agent.admit(generation, position, arrival.message.body(), meter);
                (arrival, valid)
            };
            let verdicts = state.waiting_material.drain(..).map(admit).collect();
            return Some(Outcome::Admitted { generation, epoch, verdicts });
        }
        self.check_batch(generation, distrusted).map(Outcome::Checked)
    }

    /// Ends a job: its verdicts, packets and bytes appear now. An unknown id is ignored.
    pub fn handle_job_done(&mut self, now: SimTime, id: JobId) {
        let Some(at) = self.running.iter().position(|(running, _)| *running == id) else { return };
        let (_, outcome) = self.running.swap_remove(at);
        self.apply(now, outcome);
    }

    fn apply(&mut self, now: SimTime, outcome: Outcome) {
        match outcome {
            Outcome::Signed { generation, epoch, signed } => {
                self.keep_signed(now, generation, epoch, signed)
            }
            Outcome::Admitted { generation, epoch, verdicts } => {
                self.keep_material(now, generation, epoch, verdicts);
            }
            Outcome::Checked(checked) => self.apply_verdicts(now, checked),
            Outcome::Made(made) => self.enqueue(made),
            Outcome::Proved(proof) => proof.iter().for_each(|proof| self.convict(proof)),
            Outcome::Decoded { generation, bytes } => {
                if self.generations.get(&generation).is_some_and(|state| !state.gave_up) {
                    self.rescued = 0;
                }
                if !self.finished.contains(generation) {
                    self.events.push_back(Event::Decoded { generation, bytes });
                    self.finish(now, generation);
                }
            }
        }
    }

    fn keep_signed(&mut self, now: SimTime, generation: u32, epoch: u64, signed: Signed) {
        let Some(state) =
            self.generations.get_mut(&generation).filter(|state| state.epoch == epoch)
        else {
            return;
        };
        state.signing = Stage::Done;
        if let Some(held) = state.material.get_mut(signed.position) {
            *held = signed.material.map(Arc::from);
        }
        for piece in signed.pieces {
            let slot = piece.slot;
            if state.buffer.insert(piece, None, self.work.meter(Task::Read)) {
                state.policy.gained(None, slot);
            }
        }
        self.gained(now, generation);
    }

    /// What follows from a generation's buffer having grown.
    pub(super) fn gained(&mut self, now: SimTime, generation: u32) {
        self.touch(generation);
        self.last_activity = now;
        let Some(state) = self.generations.get_mut(&generation) else { return };
        state.last_gain = now;
        if state.buffer.rank() == self.protocol.settings.generation_size && self.gossips() {
            self.announce = true;
            if !self.is_sink() {
                self.finish(now, generation);
            }
        }
    }

    fn keep_material(
        &mut self,
        now: SimTime,
        generation: u32,
        epoch: u64,
        verdicts: Vec<(Arrival, bool)>,
    ) {
        self.touch(generation);
        for (arrival, valid) in verdicts {
            let Some(state) =
                self.generations.get_mut(&generation).filter(|state| state.epoch == epoch)
            else {
                return;
            };
            state.warming = false;
            if !valid {
                state.lanes[arrival.port].input.material.remove(arrival.header.slot);
                self.note_drop(&arrival, DropReason::Invalid);
                self.blame(now, arrival.port);
                continue;
            }
            state.material[usize::from(arrival.header.slot)] =
                Some(arrival.message.body()[..].into());
            for parked in state.parked.drain(..) {
                self.ports[parked.port].parked -= 1;
                self.ports[parked.port].waiting += 1;
                state.waiting.push(parked);
            }
        }
    }
}
