//! A valid multiple of the packet whose coefficients fill their width, so that nobody can mix it.

use morpho_coding::{Stream, Symbol};
use morpho_schemes::Agent;

use super::scene::{Action, Attack, Scene};
use crate::codec::Piece;
use crate::{Description, Field, Work};

#[derive(Default)]
pub(super) struct Widen;

impl Attack for Widen {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let width = scene.description.layout.coefficient_bits();
        let spare = width.checked_sub(scene.piece.content.coded()?.coefficient_bits())? as usize;
        let factor = if width == Symbol::BITS {
            Symbol::random(stream)
        } else {
            let mut bytes = [0; Symbol::WIRE_BYTES];
            bytes[spare / 8] = 1 << (spare % 8);
            Symbol::from_bytes(&bytes)?
        };
        let wide =
            Piece::combinations(&[scene.piece], &[vec![factor]], scene.agent, &mut Work::default())
                .pop()?;
        scene.encode(&wide.content, &wide.signature).map(Action::Valid)
    }

    fn caveat(&self, description: &Description, _: &Agent) -> Option<&'static str> {
        match description.field {
            _ if description.layout.coefficient_width == 0 => {
                Some("does nothing, as packets carry no coefficients")
            }
            Field::Gf256 => Some("does nothing, as coefficients in GF(256) have one width"),
            Field::Scalar => None,
        }
    }
}
