//! Coding at the source alone: first the rows, then combinations whose coefficients are public.

use morpho_coding::{Factors, Stream, Symbol, combine};
use morpho_schemes::{Agent, Family};

use super::interface::{Codec, sign_together};
use super::piece::Piece;
use crate::wire::Content;
use crate::{Layout, Task, Work};

pub(super) struct SourceOnly {
    pub(super) layout: Layout,
    pub(super) family: Family,
    pub(super) factors: Factors,
    pub(super) seed: u64,
    pub(super) slots: usize,
}

impl SourceOnly {
    fn factors(&self, generation: u32, live: usize, slot: usize) -> Vec<Symbol> {
        let mut stream = Stream::new(self.seed, "slot", u64::from(generation) << 16 | slot as u64);
        self.factors.draw(live, &mut stream)
    }
}

impl Codec for SourceOnly {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn slots(&self) -> Option<usize> {
        Some(self.slots)
    }

    fn imply(&self, generation: u32, live: usize, slot: u16, coefficients: &mut [Symbol]) {
        match coefficients.get_mut(usize::from(slot)) {
            Some(own) => *own = Symbol::ONE,
            None => {
                coefficients[..live].copy_from_slice(&self.factors(generation, live, slot.into()))
            }
        }
    }

    fn parity(
        &self,
        generation: u32,
        rows: &[Piece],
        agent: &mut Agent,
        work: &mut Work,
    ) -> Vec<Piece> {
        let (live, size) = (rows.len(), self.layout.shape.generation_size);
        let (rows, slots) = (Vec::from_iter(rows), size..size + self.parity_count(live));
        let factors: Vec<_> =
            slots.clone().map(|slot| self.factors(generation, live, slot)).collect();
        if self.family == Family::Homomorphic {
            let coded = slots.zip(Piece::combinations(&rows, &factors, agent, work));
            return coded.map(|(slot, piece)| Piece { slot: slot as u16, ..piece }).collect();
        }
        let rows: Vec<_> = rows.iter().filter_map(|row| row.content.coded()).collect();
        let meter = work.meter(Task::Recode);
        let code = |factors: &Vec<_>| Content::Coded(combine(&rows, factors, meter));
        let contents = factors.iter().map(code).collect();
        sign_together(agent, generation, slots, contents, work)
    }
}
