//! An honest packet with a signature that decodes but is wrong.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_schemes::Agent;

use super::meddling::Meddling;
use super::scene::{Action, Attack, Scene};
use crate::Description;

#[derive(Default)]
pub(super) struct AlterSignature;

impl Attack for AlterSignature {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let piece = scene.piece;
        let altered =
            scene.agent.alter(&piece.signature, Symbol::random(stream), &mut Meter::new())?;
        scene.encode(&piece.content, &altered).map(Action::Invalid)
    }

    fn meddling(&self) -> Meddling {
        Meddling { tags: true, ..Meddling::default() }
    }

    fn caveat(&self, description: &Description, _: &Agent) -> Option<&'static str> {
        (description.layout.signature_bytes == 0 && !description.is_tagged)
            .then_some("does nothing, as packets carry no signature")
    }
}
