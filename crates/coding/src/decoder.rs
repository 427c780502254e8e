//! Incremental Gaussian elimination.

use blstrs::Scalar;
use nalgebra::DMatrix;

use crate::packet::all_implied;
use crate::rows::combine_rows;
use crate::sum::{Term, sum_of_products};
use crate::{CodedPacket, Meter, Op, Shape, Symbol};

/// Recovers a generation from any packets that span it.
///
/// Each packet is eliminated as it arrives, on its coefficients alone, which builds an LU
/// factorisation. Payloads are touched only by the two substitutions in [`finish`](Self::finish).
#[derive(Clone, Debug)]
pub struct Decoder {
    /// Column k: the multiples of earlier reduced rows that were taken from packet k.
    lower: DMatrix<Symbol>,
    /// Row k: packet k's reduced coefficients, scaled so that its pivot is one.
    upper: DMatrix<Symbol>,
    /// Column k: packet k's payload as it arrived. No rows if only the work is to be counted.
    payloads: DMatrix<Symbol>,
    shape: Shape,
    /// For each packet, its pivot's column and the scale of its reduced row.
    pivots: Vec<(usize, Scalar)>,
    free_columns: Vec<usize>,
}

impl Decoder {
    /// A decoder that has seen no packet.
    pub fn new(shape: Shape) -> Self {
        Self::keeping(shape, shape.symbols)
    }

    /// What a decoder would give and count for these packets, after the zero rows in `padding`,
    /// which are in order and free. Each row is cut to `row_bytes`.
    #[doc(hidden)]
    pub fn solve(
        (shape, row_bytes): (Shape, usize),
        padding: &[usize],
        packets: &[&CodedPacket],
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let (known, size) = (all_implied(packets), shape.generation_size);
        let only_counts = known.is_some() || !padding.is_empty();
        let mut decoder = Self::keeping(shape, if only_counts { 0 } else { shape.symbols });
        let mut unit = vec![Symbol::ZERO; size];
        for &row in padding {
            unit[row] = Symbol::ONE;
            decoder.eliminate(&unit, &mut Meter::new());
            unit[row] = Symbol::ZERO;
        }
        packets.iter().for_each(|packet| _ = decoder.push(packet, meter));
        let mut solved = decoder.finish(meter)?;
        if !only_counts && row_bytes == shape.row_bytes() {
            return Some(solved);
        }
        let live: Vec<usize> =
            (0..size).filter(|row| padding.binary_search(row).is_err()).collect();
        if only_counts && known.is_none() {
            // Zero rows add nothing to a payload, so the rest can be solved without them.
            let (mut decoder, free) =
                (Self::new(Shape::new(live.len(), shape.symbols)), &mut Meter::new());
            for packet in packets {
                let coefficients =
                    Vec::from_iter(live.iter().map(|&row| packet.coefficients()[row]));
                decoder.push(&CodedPacket::new(&coefficients, packet.payload()), free);
            }
            solved = decoder.finish(free)?;
        }
        // The system gives zeros that take no memory until they are written.
        let mut bytes = vec![0; size * row_bytes];
        for (nth, &row) in live.iter().enumerate() {
            let into = &mut bytes[row * row_bytes..][..row_bytes];
            match known {
                Some(known) => write(known.row(row), into),
                None => into.copy_from_slice(&solved[nth * shape.row_bytes()..][..row_bytes]),
            }
        }
        Some(bytes)
    }

    fn keeping(shape: Shape, symbols: usize) -> Self {
        let size = shape.generation_size;
        Self {
            lower: DMatrix::zeros(size, size),
            upper: DMatrix::zeros(size, size),
            payloads: DMatrix::zeros(symbols, size),
            shape,
            pivots: Vec::with_capacity(size),
            free_columns: (0..size).collect(),
        }
    }

    /// How many independent packets it has seen.
    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    /// Takes a packet, and says whether it raised the rank. One of another shape does not.
    pub fn push(&mut self, packet: &CodedPacket, meter: &mut Meter) -> bool {
        let rank = self.rank();
        let is_new = packet.shape() == self.shape && self.eliminate(packet.coefficients(), meter);
        if is_new && !self.payloads.is_empty() {
            self.payloads.column_mut(rank).copy_from_slice(packet.payload());
        }
        is_new
    }

    fn eliminate(&mut self, coefficients: &[Symbol], meter: &mut Meter) -> bool {
        let size = self.shape.generation_size;
        if self.free_columns.is_empty() {
            return false;
        }
        let residue = |multiples: &Multiples, column: usize, meter: &mut Meter| {
            multiples.record(meter);
            match multiples.terms[..] {
                [] => coefficients[column],
                _ => coefficients[column] - multiples.of(&self.upper.as_slice()[column * size..]),
            }
        };
        let mut multiples = Multiples::default();
        for (row, &(column, _)) in self.pivots.iter().enumerate() {
            let multiple = residue(&multiples, column, meter);
            multiples.push(row, multiple);
        }
        let reduced: Vec<Symbol> =
            self.free_columns.iter().map(|&column| residue(&multiples, column, meter)).collect();
        let Some((taken, scale)) = (reduced.iter().enumerate())
            .find(|(_, entry)| !entry.is_zero())
            .and_then(|(at, entry)| Some((at, Scalar::from(entry.invert()?))))
        else {
            return false;
        };
        meter.record(Op::FieldInvert, 1);
        meter.record(Op::FieldMul, reduced.len());

        let rank = self.rank();
        for (&column, entry) in self.free_columns.iter().zip(reduced).filter(|it| !it.1.is_zero()) {
            self.upper[(rank, column)] = scaled(entry, scale);
        }
        for (row, multiple) in multiples.terms {
            self.lower[(row, rank)] = multiple;
        }
        self.pivots.push((self.free_columns.remove(taken), scale));
        true
    }

    /// The file bytes of every row in order, or nothing if the rank is not yet full.
    ///
    /// Only pollution makes a symbol wider than 31 bytes; its top byte is then dropped.
    pub fn finish(mut self, meter: &mut Meter) -> Option<Vec<u8>> {
        if !self.free_columns.is_empty() {
            return None;
        }
        let (symbols, size) = self.payloads.shape();
        let mut sums = vec![Symbol::ZERO; symbols];
        let payloads = self.payloads.as_mut_slice();
        let combine = |terms: &[Term], sums: &mut [Symbol], meter: &mut Meter| {
            if symbols > 0 {
                return combine_rows(terms, sums, meter);
            }
            let bits = Symbol::widest(terms.iter().map(|(factor, _)| factor));
            meter.record_sized(Op::FieldSum, terms.len(), bits, self.shape.symbols);
        };
        for (row, &(_, scale)) in self.pivots.iter().enumerate() {
            let earlier = (0..row).map(|at| (at, self.lower[(at, row)]));
            let mut terms = terms(earlier, payloads, symbols);
            terms.iter_mut().for_each(|(factor, _)| *factor = scaled(-*factor, scale));
            meter.record(Op::FieldMul, terms.len() + 1);
            terms.push((scale.into(), &payloads[row * symbols..]));
            combine(&terms, &mut sums, meter);
            payloads[row * symbols..][..symbols].copy_from_slice(&sums);
        }
        let mut bytes = vec![0; size * symbols * Symbol::FILE_BYTES];
        for (row, &(pivot, _)) in self.pivots.iter().enumerate().rev() {
            let later = (row + 1..size).map(|at| (at, self.upper[(row, self.pivots[at].0)]));
            let terms = terms(later, payloads, symbols);
            if !terms.is_empty() {
                combine(&terms, &mut sums, meter);
                let payload = payloads[row * symbols..].iter_mut();
                payload.zip(&sums).for_each(|(symbol, sum)| *symbol -= *sum);
            }
            write(
                &payloads[row * symbols..][..symbols],
                &mut bytes[pivot * symbols * Symbol::FILE_BYTES..],
            );
        }
        meter.record(Op::SymbolCopy, size * self.shape.symbols);
        Some(bytes)
    }
}

/// As much of a payload's file bytes as fits.
fn write(payload: &[Symbol], bytes: &mut [u8]) {
    let (whole, rest) = bytes.as_chunks_mut::<{ Symbol::FILE_BYTES }>();
    for (output, symbol) in whole.iter_mut().zip(payload) {
        output.copy_from_slice(&symbol.to_bytes()[..Symbol::FILE_BYTES]);
    }
    if let Some(last) = payload.get(whole.len()) {
        rest.copy_from_slice(&last.to_bytes()[..rest.len()]);
    }
}

/// The payloads whose multiple is not zero, each with that multiple.
fn terms(
    multiples: impl ExactSizeIterator<Item = (usize, Symbol)>,
    payloads: &[Symbol],
    symbols: usize,
) -> Vec<Term<'_>> {
    let mut terms = Vec::with_capacity(multiples.len() + 1);
    let used = multiples.filter(|(_, multiple)| !multiple.is_zero());
    terms.extend(used.map(|(row, multiple)| (multiple, &payloads[row * symbols..])));
    terms
}

fn scaled(symbol: Symbol, scale: Scalar) -> Symbol {
    Symbol::from_scaled(symbol.as_scaled() * scale)
}

/// The non-zero multiples of some rows. Uncoded rows leave most of them zero.
#[derive(Default)]
struct Multiples {
    terms: Vec<(usize, Symbol)>,
    bits: u32,
}

impl Multiples {
    fn push(&mut self, row: usize, multiple: Symbol) {
        if !multiple.is_zero() {
            self.bits = self.bits.max(multiple.bits());
            self.terms.push((row, multiple));
        }
    }

    fn of(&self, column: &[Symbol]) -> Symbol {
        let terms = self.terms.iter().map(|(row, multiple)| (multiple, &column[*row]));
        sum_of_products(self.bits, terms)
    }

    fn record(&self, meter: &mut Meter) {
        if !self.terms.is_empty() {
            meter.record_sized(Op::FieldDot, self.terms.len(), self.bits, 1);
        }
    }
}
