//! Points that every packet is multiplied with.

use std::sync::OnceLock;

use morpho_coding::{Meter, Op, Symbol};

use crate::backend::{Backend, RawPoint};
use crate::element::{Element, G1, charged_bits};

/// Public points of G1 that stay the same for a whole transfer, with a table of their multiples.
///
/// The table takes one to six megabytes and is built on first use. That is set-up, which no node is
/// charged for, so nodes may share it.
pub struct FixedBases<B: Backend> {
    points: Vec<G1<B>>,
    table: OnceLock<<B::RawG1 as RawPoint>::Table>,
}

impl<B: Backend> FixedBases<B> {
    /// Fixes these points.
    pub fn new(points: impl IntoIterator<Item = G1<B>>) -> Self {
        Self { points: points.into_iter().collect(), table: OnceLock::new() }
    }

    /// The points.
    pub fn points(&self) -> &[G1<B>] {
        &self.points
    }

    /// The sum of each point times its public scalar. Zero scalars are free.
    ///
    /// # Panics
    /// If there is not one scalar for each point.
    pub fn sum(&self, scalars: &[Symbol], meter: &mut Meter) -> G1<B> {
        assert_eq!(scalars.len(), self.points.len(), "one scalar per base");
        let terms = scalars.iter().filter(|scalar| !scalar.is_zero()).count();
        if terms == 0 {
            return G1::<B>::identity();
        }
        meter.record_sized(Op::G1MsmFixed, terms, charged_bits(scalars), 1);
        let table = self.table.get_or_init(|| {
            let points: Vec<B::RawG1> = self.points.iter().map(|point| point.0).collect();
            B::RawG1::table(&points)
        });
        Element(B::RawG1::table_sum(table, scalars))
    }
}
