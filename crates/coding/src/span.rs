//! The rank test, which every arriving packet meets before any curve work.

use crate::sum::{scaled_cross, sum_of_products};
use crate::{Meter, Op, Symbol};

/// The space spanned by the coefficient vectors of some packets.
///
/// It keeps a basis of the vectors *orthogonal* to that space. Only their directions matter, so
/// adding a packet takes no inversion, and testing one multiplies by its narrow coefficients.
#[derive(Clone, Debug)]
pub struct Span {
    /// Columns that the space determines, in the order in which they were taken.
    pivots: Vec<usize>,
    normals: Vec<Normal>,
}

/// A vector orthogonal to the span, zero outside its own free column and the pivots.
#[derive(Clone, Debug)]
struct Normal {
    column: usize,
    own: Symbol,
    /// Entries at the first pivots; the rest are zero. The normals are not kept in one matrix, as
    /// nodes hold many spans: a square one takes four times the memory that these entries ever
    /// fill, and one that grows with the rank takes up to a sixth more instructions.
    at_pivots: Vec<Symbol>,
}

impl Span {
    /// The empty span of a generation of `generation_size` rows.
    pub fn new(generation_size: usize) -> Self {
        let unit = |column| Normal { column, own: Symbol::ONE, at_pivots: Vec::new() };
        Self { pivots: Vec::new(), normals: (0..generation_size).map(unit).collect() }
    }

    /// The span's dimension.
    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    /// The rows that, added as they are, would make the rank full.
    pub fn free_columns(&self) -> impl Iterator<Item = usize> {
        self.normals.iter().map(|normal| normal.column)
    }

    /// Whether a packet with these coefficients would raise the rank. False for a wrong length.
    pub fn is_innovative(&self, coefficients: &[Symbol], meter: &mut Meter) -> bool {
        self.products(coefficients, meter).any(|product| !product.is_zero())
    }

    /// Adds a packet's coefficients, and says whether they raised the rank.
    pub fn insert(&mut self, coefficients: &[Symbol], meter: &mut Meter) -> bool {
        let mut products = Vec::with_capacity(self.normals.len());
        products.extend(self.products(coefficients, meter));
        let Some(taken) = products.iter().position(|product| !product.is_zero()) else {
            return false;
        };
        let (pivot, keep) = (self.normals.remove(taken), products.remove(taken));
        let rank = self.rank();
        let mut multiplications = 0;
        for (normal, product) in self.normals.iter_mut().zip(products) {
            if product.is_zero() {
                continue;
            }
            // Every entry is divided by 2^256, which keeps the direction.
            let cancel = -product;
            normal.at_pivots.resize(rank, Symbol::ZERO);
            for (at, entry) in normal.at_pivots.iter_mut().enumerate() {
                let other = pivot.at_pivots.get(at).copied().unwrap_or_default();
                *entry = scaled_cross([keep, *entry], [cancel, other]);
            }
            let scaled = |a: Symbol, b: Symbol| Symbol::from_scaled(a.as_scaled() * b.as_scaled());
            normal.at_pivots.push(scaled(cancel, pivot.own));
            normal.own = scaled(keep, normal.own);
            // Two products under one reduction are three quarters of two multiplications.
            multiplications += 3 * rank / 2 + 2;
        }
        meter.record(Op::FieldMul, multiplications);
        self.pivots.push(pivot.column);
        true
    }

    /// The inner product of `coefficients` with each normal.
    fn products(&self, coefficients: &[Symbol], meter: &mut Meter) -> impl Iterator<Item = Symbol> {
        let fits = coefficients.len() == self.pivots.len() + self.normals.len();
        let bits = Symbol::widest(coefficients);
        self.normals.iter().filter(move |_| fits).map(move |normal| {
            if normal.at_pivots.is_empty() && coefficients[normal.column].is_zero() {
                return Symbol::ZERO;
            }
            meter.record_sized(Op::FieldDot, normal.at_pivots.len() + 1, bits, 1);
            let terms = (self.pivots.iter().zip(&normal.at_pivots))
                .chain([(&normal.column, &normal.own)])
                .map(|(&column, entry)| (&coefficients[column], entry));
            sum_of_products(bits, terms)
        })
    }
}
