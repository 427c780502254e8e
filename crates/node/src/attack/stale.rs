//! A valid packet that the neighbour already has, and so adds no rank.

use std::collections::BTreeMap;

use morpho_coding::Stream;

use super::scene::{Action, Attack, Scene};

const REMEMBERED: usize = 1024;

#[derive(Default)]
pub(super) struct Stale {
    /// The first message sent for each generation and port.
    first: BTreeMap<(u32, usize), Vec<u8>>,
}

impl Attack for Stale {
    fn tamper(&mut self, scene: &mut Scene, _: &mut Stream) -> Option<Action> {
        let first = self.first.get(&(scene.header.generation, scene.port))?;
        scene.renumbered(first.clone()).map(Action::Valid)
    }

    fn watch(&mut self, scene: &Scene) {
        if self.first.len() >= REMEMBERED {
            self.first.pop_first();
        }
        let key = (scene.header.generation, scene.port);
        self.first.entry(key).or_insert_with(|| scene.message.to_vec());
    }
}
