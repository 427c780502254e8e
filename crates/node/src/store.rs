//! The accepted packets, by generation. It knows nothing of ports or links.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::codec::{Buffer, Held};
use crate::run_map::RunMap;
use crate::slots::SlotSet;
use crate::{Description, SimTime};

/// How far along a job is that a generation needs once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Due,
    Running,
    Done,
}

pub(crate) struct Generation {
    /// Tells this state from one that the node had for the same generation and forgot.
    pub(crate) serial: u64,
    pub(crate) buffer: Buffer,
    /// Each source's material, by its position in the session.
    pub(crate) material: Vec<Option<Arc<[u8]>>>,
    pub(crate) signing: Stage,
    /// From when the strategy wants the node's own rows.
    pub(crate) sign_from: SimTime,
    pub(crate) decoding: Stage,
    /// How often unverified packets have been taken out of the buffer.
    pub(crate) purges: u32,
}

impl Generation {
    pub(crate) fn held_material(&self) -> SlotSet {
        (0..).zip(&self.material).filter(|(_, bytes)| bytes.is_some()).map(|(at, _)| at).collect()
    }

    pub(crate) fn material_count(&self) -> usize {
        self.material.iter().flatten().count()
    }

    pub(crate) fn may_sign(&self, now: SimTime) -> bool {
        self.signing == Stage::Due && self.sign_from <= now
    }

    /// Whether its own rows have been called for and are not there yet.
    pub(crate) fn is_signing(&self) -> bool {
        self.signing != Stage::Done && self.sign_from < SimTime::NEVER
    }

    pub(crate) fn may_decode(&self) -> bool {
        self.decoding == Stage::Due && self.buffer.is_full()
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) generations: RunMap<Box<Generation>>,
    pub(crate) finished: Finished,
    /// The latest generation that anything has arrived for.
    pub(crate) frontier: u32,
    opened: u64,
    /// The room of the last generation that was forgotten, which is still in the CPU's cache.
    spare: Vec<Held>,
}

impl Store {
    pub(crate) fn open(&mut self, description: &Description, node: usize, generation: u32) {
        let stage = |due| if due { Stage::Due } else { Stage::Done };
        let is_sink = description.sink_position(node).is_some();
        let has_material = description.layout.material_bytes > 0;
        let sources = if has_material { description.session(generation).len() } else { 0 };
        self.opened += 1;
        let mut state = Generation {
            serial: self.opened,
            buffer: Buffer::new(&*description.codec, description.padding(generation)),
            material: vec![None; sources],
            signing: stage(description.own_rows(node, generation) > 0),
            sign_from: SimTime::NEVER,
            decoding: stage(is_sink && !self.finished.contains(generation)),
            purges: 0,
        };
        state.buffer.held = std::mem::take(&mut self.spare);
        self.generations.insert(generation, Box::new(state));
    }

    /// Says whether the generation was there.
    pub(crate) fn forget(&mut self, generation: u32) -> bool {
        let Some(mut state) = self.generations.remove(&generation) else { return false };
        self.spare = std::mem::take(&mut state.buffer.held);
        self.spare.clear();
        true
    }

    /// A generation's state, unless that has been forgotten since a job noted its `serial`.
    #[inline]
    pub(crate) fn still(&mut self, generation: u32, serial: u64) -> Option<&mut Generation> {
        let state = self.generations.get_mut(&generation)?;
        (state.serial == serial).then_some(state)
    }
}

/// The generations that a node has finished, in whatever order.
#[derive(Default)]
pub(crate) struct Finished {
    floor: u32,
    above: BTreeSet<u32>,
}

impl Finished {
    pub(crate) fn floor(&self) -> u32 {
        self.floor
    }

    /// The generations below `end` that are not finished, in order.
    pub(crate) fn open(&self, end: u32) -> impl Iterator<Item = u32> {
        (self.floor..end).filter(|generation| !self.above.contains(generation))
    }

    /// Finishes every generation below `floor`.
    pub(crate) fn raise(&mut self, floor: u32) {
        if floor > self.floor {
            (self.floor, self.above) = (floor, self.above.split_off(&floor));
            self.insert(floor - 1);
        }
    }

    pub(crate) fn contains(&self, generation: u32) -> bool {
        generation < self.floor || self.above.contains(&generation)
    }

    pub(crate) fn insert(&mut self, generation: u32) {
        if generation >= self.floor {
            self.above.insert(generation);
        }
        while self.above.remove(&self.floor) {
            self.floor += 1;
        }
    }
}
