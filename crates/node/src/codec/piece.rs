//! A signed packet, parsed.

use morpho_coding::Symbol;
use morpho_schemes::{Agent, Claim, Signature};

use super::linear::mix;
use crate::wire::Content;
use crate::{Mark, Task, Work};

#[derive(Clone)]
pub(crate) struct Piece {
    pub(crate) slot: u16,
    pub(crate) content: Content,
    pub(crate) signature: Signature,
    pub(crate) mark: Mark,
}

impl Piece {
    pub(crate) fn claim(&self, generation: u32, link: usize) -> Claim<'_> {
        let message = self.content.message(generation, self.slot);
        Claim { message, signature: &self.signature, link }
    }

    /// One combination of coded `pieces` for each list of factors.
    pub(crate) fn combinations(
        pieces: &[&Self],
        factors: &[Vec<Symbol>],
        agent: &mut Agent,
        work: &mut Work,
    ) -> Vec<Self> {
        let packets: Vec<_> = pieces.iter().map(|piece| &piece.content).collect();
        if packets.is_empty() || factors.is_empty() {
            return Vec::new();
        }
        let signatures: Vec<&Signature> = pieces.iter().map(|piece| &piece.signature).collect();
        let signatures = agent.combine(&signatures, factors, work.meter(Task::Combine));
        let combined = |(factors, signature): (&Vec<Symbol>, Signature)| {
            let used = pieces.iter().zip(factors).filter(|(_, factor)| !factor.is_zero());
            let mark = used.map(|(piece, _)| piece.mark).fold(Mark::CLEAN, Mark::merge);
            let content = mix(&packets, factors, work.meter(Task::Recode))?;
            Some(Self { slot: 0, content, signature, mark })
        };
        factors.iter().zip(signatures).filter_map(combined).collect()
    }
}
