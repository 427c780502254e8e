//! Two invalid packets in a row whose errors cancel in a batch without weights.

use std::collections::BTreeMap;

use morpho_coding::{Meter, Stream, Symbol};

use super::payload::Payload;
use super::scene::{Action, Attack, Scene};
use crate::wire::Content;

#[derive(Default)]
pub(super) struct Cancel {
    /// For each port, the second half of a pair.
    owed: BTreeMap<usize, Vec<u8>>,
}

impl Attack for Cancel {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        if let Some(second) = self.owed.remove(&scene.port) {
            return scene.renumbered(second).map(Action::Invalid);
        }
        let (piece, meter) = (scene.piece, &mut Meter::new());
        let [first, second] = match &piece.content {
            Content::Coded(packet) => (scene.agent)
                .cancelling_pair([(packet, &piece.signature); 2], stream, meter)
                .map(|(packet, signature)| scene.encode(&Content::Coded(packet), &signature)),
            Content::Gf256(_) | Content::Bytes(_) => {
                let error = Symbol::random(stream);
                [error, -error].map(|error| {
                    let signature = scene.agent.alter(&piece.signature, error, meter)?;
                    scene.encode(&piece.content, &signature)
                })
            }
        };
        let Some((first, second)) = first.zip(second) else { return Payload.tamper(scene, stream) };
        self.owed.insert(scene.port, second);
        Some(Action::Invalid(first))
    }

    fn insists(&self, port: usize) -> bool {
        self.owed.contains_key(&port)
    }
}
