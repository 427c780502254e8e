//! A genuine packet of another generation, sent under this generation's number.

use std::collections::BTreeMap;

use morpho_coding::Stream;
use morpho_schemes::Agent;

use super::scene::{Action, Attack, Scene};
use crate::{Description, Header};

#[derive(Default)]
pub(super) struct Replay {
    /// For each port, a message from each of the last two generations seen there.
    seen: BTreeMap<usize, Vec<(Header, Vec<u8>)>>,
}

impl Attack for Replay {
    fn tamper(&mut self, scene: &mut Scene, _: &mut Stream) -> Option<Action> {
        self.watch(scene);
        let mut seen = self.seen.get(&scene.port)?.iter();
        let (old, message) = seen.find(|(old, _)| old.generation != scene.header.generation)?;
        let mut message = message.clone();
        Header { slot: old.slot, ..scene.header }.stamp(&mut message);
        Some(Action::Invalid(message))
    }

    fn watch(&mut self, scene: &Scene) {
        let seen = self.seen.entry(scene.port).or_default();
        if seen.iter().all(|(old, _)| old.generation != scene.header.generation) {
            seen.insert(0, (scene.header, scene.message.to_vec()));
            seen.truncate(2);
        }
    }

    fn caveat(&self, description: &Description, _: &Agent) -> Option<&'static str> {
        (description.generations == 1)
            .then_some("does nothing, as the transfer has only one generation")
    }
}
