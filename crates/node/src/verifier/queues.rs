//! The packets that wait for the CPU, by generation.

use morpho_coding::{Meter, Stream};
use morpho_schemes::Agent;

use super::health::Healths;
use crate::event::Arrival;
use crate::run_map::RunMap;
use crate::slots::SlotSet;
use crate::{Description, SimTime};

#[derive(Default)]
pub(crate) struct Queue {
    /// Data waiting for the CPU, oldest first.
    pub(crate) waiting: Vec<Arrival>,
    /// Data that cannot be checked until more material comes.
    parked: Vec<Arrival>,
    waiting_material: Vec<Arrival>,
    /// The port and position of material that arrived and has not been rejected.
    material_seen: Vec<(usize, u16)>,
    pub(super) being_checked: usize,
    /// Whether waiting data should be checked now rather than held for a larger batch.
    pub(crate) released: bool,
    /// Whether a job is filling the scheme's caches, which another core must not use yet.
    pub(super) warming: bool,
    pub(super) warm: bool,
    /// Whether every packet is verified, as pollution has slipped through once.
    pub(super) wary: bool,
}

pub(crate) struct Verifier {
    /// Whether it checks any signatures, and so must check material too.
    pub(crate) verifies: bool,
    pub(crate) health: Healths,
    pub(crate) queues: RunMap<Box<Queue>>,
    pub(super) sampling: Stream,
    /// The most packets in a batch.
    pub(super) batch: usize,
    /// The most packets of one link that can wait.
    limit: usize,
}

impl Verifier {
    pub(crate) fn new(description: &Description, node: usize, agent: &Agent) -> Self {
        let defence = &description.defence;
        let must_verify =
            description.sink_position(node).is_some() || defence.verify_probability > 0.0;
        Self {
            verifies: must_verify && agent.can_verify(),
            health: Healths::new(description.ports(node).len(), defence.batch),
            queues: RunMap::default(),
            sampling: Stream::new(description.seed, "sampling", node as u64),
            batch: defence.batch,
            limit: description.cpus[node].queue,
        }
    }

    /// Lowers the size of batches, before any packet has come.
    pub(crate) fn limit_batches(&mut self, most: usize) {
        self.batch = self.batch.min(most);
        self.health.set_batch(self.batch);
    }

    fn queue(&mut self, generation: u32) -> &mut Queue {
        self.queues.get_or_insert_with(generation, Box::default)
    }

    pub(crate) fn has_room(&self, port: usize) -> bool {
        self.health[port].waiting < self.limit
    }

    /// Whether a link should wait, as its queue is filling or it is ignored. One that waits goes
    /// on only when its queue has drained somewhat.
    #[inline(always)]
    pub(crate) fn is_congested(&self, now: SimTime, port: usize, is_waiting: bool) -> bool {
        let health = &self.health[port];
        health.waiting * (2 + usize::from(is_waiting)) >= self.limit || now < health.ignored_until
    }

    #[inline]
    pub(crate) fn waiting(&self, generation: u32) -> &[Arrival] {
        self.queues.get(&generation).map_or(&[], |queue| &queue.waiting)
    }

    #[inline]
    pub(crate) fn has_work(&self, generation: u32) -> bool {
        let queue = self.queues.get(&generation);
        queue.is_some_and(|queue| queue.released || !queue.waiting_material.is_empty())
    }

    /// Whether packets of a generation wait that are likely to be good.
    pub(crate) fn has_trusted(&self, generation: u32) -> bool {
        self.waiting(generation).iter().any(|arrival| !self.health[arrival.port].is_distrusted())
    }

    /// Whether a core is at a generation's packets.
    pub(crate) fn is_checking(&self, generation: u32) -> bool {
        self.queues.get(&generation).is_some_and(|queue| queue.being_checked > 0)
    }

    pub(crate) fn packets_held(&self) -> usize {
        let held =
            |queue: &Queue| queue.waiting.len() + queue.parked.len() + queue.waiting_material.len();
        self.queues.values().map(|queue| held(queue)).sum()
    }

    pub(crate) fn push(&mut self, arrival: Arrival) {
        self.health[arrival.port].waiting += 1;
        self.queue(arrival.header.generation).waiting.push(arrival);
    }

    /// The material that has come over a port, checked or not.
    pub(crate) fn material_seen(&self, generation: u32, port: usize) -> SlotSet {
        let seen = self.queues.get(&generation).into_iter().flat_map(|queue| &queue.material_seen);
        seen.filter(|seen| seen.0 == port).map(|seen| seen.1).collect()
    }

    pub(crate) fn push_material(&mut self, arrival: Arrival) {
        let queue = self.queue(arrival.header.generation);
        queue.material_seen.push((arrival.port, arrival.header.slot));
        queue.waiting_material.push(arrival);
    }

    /// Checks a generation's waiting material, if there is any and no other core is at it.
    pub(crate) fn check_material(
        &mut self,
        generation: u32,
        agent: &mut Agent,
        meter: &mut Meter,
    ) -> Option<Vec<(Arrival, bool)>> {
        let queue = self.queues.get_mut(&generation)?;
        if queue.waiting_material.is_empty() || queue.warming {
            return None;
        }
        queue.warming = true;
        let admit = |arrival: Arrival| {
            let position = usize::from(arrival.header.slot);
            let valid = agent.admit(generation, position, arrival.message.body(), meter);
            (arrival, valid)
        };
        Some(queue.waiting_material.drain(..).map(admit).collect())
    }

    /// Takes the verdict on material. Data that was parked for want of it waits for the CPU again.
    pub(crate) fn material_checked(&mut self, material: &Arrival, is_valid: bool) {
        let Some(queue) = self.queues.get_mut(&material.header.generation) else { return };
        queue.warming = false;
        if !is_valid {
            return queue
                .material_seen
                .retain(|&seen| seen != (material.port, material.header.slot));
        }
        for parked in queue.parked.drain(..) {
            self.health[parked.port].parked -= 1;
            self.health[parked.port].waiting += 1;
            queue.waiting.push(parked);
        }
    }

    /// Notes that a packet which took a place in a batch has had its verdict.
    pub(crate) fn checked(&mut self, generation: u32) {
        let queue = self.queue(generation);
        queue.being_checked -= 1;
        (queue.warm, queue.warming) = (true, false);
    }

    /// Sets a packet aside until more material comes, or gives it back if too many wait for that.
    pub(crate) fn park(&mut self, arrival: Arrival) -> Option<Arrival> {
        if self.health[arrival.port].parked >= self.limit {
            return Some(arrival);
        }
        self.health[arrival.port].parked += 1;
        self.queue(arrival.header.generation).parked.push(arrival);
        None
    }

    /// Parks all of a generation's data, and gives back what there was no room for.
    pub(crate) fn park_all(&mut self, generation: u32) -> Vec<Arrival> {
        let waiting = std::mem::take(&mut self.queue(generation).waiting);
        let park = |arrival: Arrival| {
            self.health[arrival.port].waiting -= 1;
            self.park(arrival)
        };
        waiting.into_iter().filter_map(park).collect()
    }

    /// Verifies all of a generation from now on. Says whether that is more than it did before.
    pub(crate) fn become_wary(&mut self, generation: u32) -> bool {
        !std::mem::replace(&mut self.queue(generation).wary, true) && self.verifies
    }

    /// Drops a generation, and gives back its unchecked data.
    pub(crate) fn forget(&mut self, generation: u32) -> Vec<Arrival> {
        let Some(mut queue) = self.queues.remove(&generation) else { return Vec::new() };
        queue.waiting.iter().for_each(|arrival| self.health[arrival.port].waiting -= 1);
        queue.parked.iter().for_each(|arrival| self.health[arrival.port].parked -= 1);
        queue.waiting.append(&mut queue.parked);
        queue.waiting
    }
}
