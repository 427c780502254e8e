//! The rank test, which every arriving packet meets before any curve work.

use crate::sum::{scaled_cross, sum_of_products};
use crate::{CodedPacket, Meter, Op, Symbol};

/// The space spanned by the coefficient vectors of some packets.
///
/// It keeps a basis of the vectors *orthogonal* to that space. Only their directions matter, so
/// adding a packet takes no inversion, and testing one multiplies by its narrow coefficients.
#[derive(Clone, Debug)]
pub struct Span {
    /// Columns that the space determines, in the order in which they were taken.
    pivots: Vec<usize>,
    /// By column, whether it is no pivot.
    is_free: Vec<bool>,
    /// One for each free column. Absent while only rows have come, as each is then a unit vector.
    normals: Option<Vec<Normal>>,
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
        Self { pivots: Vec::new(), is_free: vec![true; generation_size], normals: None }
    }

    /// The span's dimension.
    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    /// The rows that, added as they are, would make the rank full.
    pub fn free_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.is_free.len()).filter(|&column| self.is_free[column])
    }

    /// Whether a packet with these coefficients would raise the rank. False for a wrong length.
    pub fn is_innovative(&self, coefficients: &[Symbol], meter: &mut Meter) -> bool {
        if coefficients.len() != self.is_free.len() {
            return false;
        } else if let Some(normals) = &self.normals {
            return products(normals, &self.pivots, coefficients, meter).any(|it| !it.is_zero());
        }
        let is_innovative = self.used_free_columns(coefficients).next().is_some();
        meter.record_sized(Op::FieldDot, 1, Symbol::widest(coefficients), is_innovative.into());
        is_innovative
    }

    fn used_free_columns(&self, coefficients: &[Symbol]) -> impl Iterator<Item = usize> {
        let columns = coefficients.iter().zip(&self.is_free).enumerate();
        columns.filter(|(_, (entry, is_free))| **is_free && !entry.is_zero()).map(|(at, _)| at)
    }

    fn take(&mut self, column: usize) {
        self.pivots.reserve_exact(self.is_free.len() - self.pivots.len());
        self.pivots.push(column);
        self.is_free[column] = false;
    }

    /// Adds a packet's coefficients, and says whether they raised the rank.
    pub fn insert(&mut self, coefficients: &[Symbol], meter: &mut Meter) -> bool {
        if coefficients.len() != self.is_free.len() {
            return false;
        } else if self.normals.is_none() {
            let mut used = self.used_free_columns(coefficients);
            let (Some(column), second) = (used.next(), used.next()) else { return false };
            drop(used);
            if second.is_none() {
                meter.record_sized(Op::FieldDot, 1, Symbol::widest(coefficients), 1);
                self.take(column);
                return true;
            }
            let unit = |column| Normal { column, own: Symbol::ONE, at_pivots: Vec::new() };
            self.normals = Some(self.free_columns().map(unit).collect());
        }
        let normals = self.normals.get_or_insert_default();
        let mut found = Vec::with_capacity(normals.len());
        found.extend(products(normals, &self.pivots, coefficients, meter));
        let Some(taken) = found.iter().position(|product| !product.is_zero()) else {
            return false;
        };
        let (pivot, keep) = (normals.remove(taken), found.remove(taken));
        let rank = self.pivots.len();
        let mut multiplications = 0;
        for (normal, product) in normals.iter_mut().zip(found) {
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
        if normals.is_empty() {
            self.normals = None;
        }
        self.take(pivot.column);
        true
    }

    /// The same for a packet's coefficients, which need not be read if it is known to be a row.
    #[doc(hidden)]
    #[inline]
    pub fn insert_packet(&mut self, packet: &CodedPacket, meter: &mut Meter) -> bool {
        let is_simple =
            self.normals.is_none() && packet.shape().generation_size == self.is_free.len();
        match packet.known_row().filter(|_| is_simple) {
            Some(row) if self.is_free[row] => {
                meter.record_sized(Op::FieldDot, 1, 1, 1);
                self.take(row);
                true
            }
            Some(_) => false,
            None => self.insert(packet.coefficients(), meter),
        }
    }
}

/// The inner product of `coefficients` with each normal.
fn products(
    normals: &[Normal],
    pivots: &[usize],
    coefficients: &[Symbol],
    meter: &mut Meter,
) -> impl Iterator<Item = Symbol> {
    let bits = Symbol::widest(coefficients);
    normals.iter().map(move |normal| {
        if normal.at_pivots.is_empty() && coefficients[normal.column].is_zero() {
            return Symbol::ZERO;
        }
        meter.record_sized(Op::FieldDot, normal.at_pivots.len() + 1, bits, 1);
        let terms = (pivots.iter().zip(&normal.at_pivots))
            .chain([(&normal.column, &normal.own)])
            .map(|(&column, entry)| (&coefficients[column], entry));
        sum_of_products(bits, terms)
    })
}
