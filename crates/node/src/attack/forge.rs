//! The best known forgery against the scheme in use, from the keys that the node really holds.

use morpho_coding::{Meter, Stream};
use morpho_schemes::Agent;

use super::payload::Payload;
use super::scene::{Action, Attack, Scene};
use crate::Description;
use crate::wire::{Content, Row};

#[derive(Default)]
pub(super) struct Forge;

impl Attack for Forge {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let (piece, header) = (scene.piece, scene.header);
        let message = piece.content.message(header.generation, header.slot);
        match scene.agent.forge(message, &piece.signature, stream, &mut Meter::new()) {
            Some((packet, signature)) => {
                scene.encode(&Content::Coded(packet), &signature).map(Action::Valid)
            }
            // Who can forge a signature over plain bytes holds a key that signs for the source.
            None if scene.agent.can_forge() && piece.content.coded().is_none() => {
                let mut bytes = vec![0; scene.description.layout.payload_bytes];
                stream.fill(&mut bytes);
                let content = Content::Bytes(Row::new(bytes));
                let signature = scene
                    .agent
                    .sign(content.message(header.generation, header.slot), &mut Meter::new());
                scene.encode(&content, &signature).map(Action::Valid)
            }
            None => Payload.tamper(scene, stream),
        }
    }

    fn caveat(&self, _: &Description, agent: &Agent) -> Option<&'static str> {
        (!agent.can_forge())
            .then_some("falls back to `payload`, as no known forgery is open to this node")
    }
}
