//! Coding at the source alone: first the rows, then combinations whose coefficients are public.

use morpho_coding::{Factors, Meter, Stream, Symbol};
use morpho_schemes::{Agent, Family};

use super::field::Field;
use super::interface::{Codec, sign_each};
use super::linear::mix;
use super::piece::Piece;
use crate::wire::Content;
use crate::{Layout, Task, Work};

pub(super) struct SourceOnly {
    pub(super) layout: Layout,
    pub(super) field: Field,
    pub(super) family: Family,
    pub(super) factors: Factors,
    pub(super) seed: u64,
    pub(super) parity: usize,
}

impl SourceOnly {
    fn factors(&self, generation: u32, live: usize, slot: usize) -> Vec<Symbol> {
        let mut stream = Stream::new(self.seed, "slot", u64::from(generation) << 16 | slot as u64);
        self.field.draw(self.factors, live, &mut stream)
    }

    fn parity_factors(&self, generation: u32, live: usize) -> impl Iterator<Item = Vec<Symbol>> {
        let slots = (self.layout.shape.generation_size..).take(self.parity_count(live));
        slots.map(move |slot| self.factors(generation, live, slot))
    }
}

impl Codec for SourceOnly {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn slots(&self) -> Option<usize> {
        Some(self.layout.shape.generation_size + self.parity)
    }

    fn field(&self) -> Option<Field> {
        Some(self.field)
    }

    fn imply(&self, generation: u32, live: usize, slot: u16, coefficients: &mut [Symbol]) {
        match coefficients.get_mut(usize::from(slot)) {
            Some(own) => *own = Symbol::ONE,
            None => {
                coefficients[..live].copy_from_slice(&self.factors(generation, live, slot.into()))
            }
        }
    }

    fn parity(&self, generation: u32, rows: &[Content], meter: &mut Meter) -> Vec<Content> {
        let (factors, rows) = (self.parity_factors(generation, rows.len()), Vec::from_iter(rows));
        factors.filter_map(|factors| mix(&rows, &factors, meter)).collect()
    }

    fn sign(
        &self,
        place @ (generation, _): (u32, usize),
        rows: Vec<Content>,
        agent: &mut Agent,
        work: &mut Work,
    ) -> Vec<Piece> {
        if self.family != Family::Homomorphic {
            let parity = self.parity(generation, &rows, work.meter(Task::Recode));
            return sign_each(&self.layout, place, rows, parity, agent, work);
        }
        // The rows' signatures combine into those of the parity.
        let mut pieces = sign_each(&self.layout, place, rows, Vec::new(), agent, work);
        let factors: Vec<_> = self.parity_factors(generation, pieces.len()).collect();
        let parity = Piece::combinations(&Vec::from_iter(&pieces), &factors, agent, work);
        let numbered = parity.into_iter().zip(self.layout.shape.generation_size..);
        pieces.extend(numbered.map(|(piece, slot)| Piece { slot: slot as u16, ..piece }));
        pieces
    }
}
