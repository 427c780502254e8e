//! An honest packet with a signature that decodes but is wrong.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_schemes::Agent;

use super::{Attack, Deed, Scene};
use crate::Protocol;

#[derive(Default)]
pub(super) struct AlterSignature;

impl Attack for AlterSignature {
    fn strike(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Deed> {
        let piece = scene.piece;
        let altered =
            scene.agent.alter(&piece.signature, Symbol::random(stream), &mut Meter::new())?;
        scene.encode(&piece.content, &altered).map(Deed::invalid)
    }

    fn caveat(&self, protocol: &Protocol, _: &Agent) -> Option<&'static str> {
        (protocol.layout.signature_bytes == 0)
            .then_some("does nothing, as packets carry no signature")
    }
}
