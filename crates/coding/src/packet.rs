//! Augmented packets and their linear combinations.

use crate::rows::combine_rows;
use crate::sum::Term;
use crate::{Meter, Symbol};

/// The dimensions of a generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Rows in a generation, and so coefficients in a packet: m.
    pub generation_size: usize,
    /// Payload symbols in a packet: n.
    pub symbols: usize,
}

impl Shape {
    /// Generations of `generation_size` rows of `symbols` symbols.
    pub fn new(generation_size: usize, symbols: usize) -> Self {
        Self { generation_size, symbols }
    }

    /// File bytes in one row.
    pub fn row_bytes(self) -> usize {
        self.symbols * Symbol::FILE_BYTES
    }
}

/// A combination of a generation's rows, together with the coefficients that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodedPacket {
    elements: Vec<Symbol>,
    generation_size: usize,
}

impl CodedPacket {
    /// A packet from its two parts.
    pub fn new(coefficients: &[Symbol], payload: &[Symbol]) -> Self {
        Self { elements: [coefficients, payload].concat(), generation_size: coefficients.len() }
    }

    /// The packet whose coefficients and payload are all zero.
    pub fn zero(shape: Shape) -> Self {
        let elements = vec![Symbol::ZERO; shape.generation_size + shape.symbols];
        Self { elements, generation_size: shape.generation_size }
    }

    /// Row `row` of a generation, holding the start of `bytes`, padded with zeros if that is short.
    ///
    /// # Panics
    /// If `row` is not below the generation size.
    pub fn row(shape: Shape, row: usize, bytes: &[u8]) -> Self {
        let mut packet = Self::zero(shape);
        packet.coefficients_mut()[row] = Symbol::ONE;
        for (symbol, chunk) in packet.payload_mut().iter_mut().zip(bytes.chunks(Symbol::FILE_BYTES))
        {
            // 31 bytes are always below the field's order.
            *symbol = Symbol::from_slice(chunk).unwrap_or_default();
        }
        packet
    }

    /// The packet's dimensions.
    pub fn shape(&self) -> Shape {
        Shape::new(self.generation_size, self.elements.len() - self.generation_size)
    }

    /// The coefficients, then the payload.
    pub fn elements(&self) -> &[Symbol] {
        &self.elements
    }

    /// How much of each row the packet holds: u.
    pub fn coefficients(&self) -> &[Symbol] {
        &self.elements[..self.generation_size]
    }

    /// The combined data: v.
    pub fn payload(&self) -> &[Symbol] {
        &self.elements[self.generation_size..]
    }

    /// The coefficients, to fill in or alter.
    pub fn coefficients_mut(&mut self) -> &mut [Symbol] {
        &mut self.elements[..self.generation_size]
    }

    /// The payload, to fill in or alter.
    pub fn payload_mut(&mut self) -> &mut [Symbol] {
        &mut self.elements[self.generation_size..]
    }

    /// Bits in the widest coefficient; 0 if all are zero.
    pub fn coefficient_bits(&self) -> u32 {
        Symbol::widest(self.coefficients())
    }
}

/// The sum of `factors[i] * packets[i]`. Narrow factors are faster, and zero ones are free.
///
/// # Panics
/// If there are no packets, or they differ in shape.
pub fn combine(packets: &[&CodedPacket], factors: &[Symbol], meter: &mut Meter) -> CodedPacket {
    let shape = packets[0].shape();
    assert!(packets.iter().all(|packet| packet.shape() == shape), "packets differ in shape");
    let mut terms: Vec<Term> = Vec::with_capacity(packets.len());
    let all = factors.iter().zip(packets).map(|(factor, packet)| (*factor, packet.elements()));
    terms.extend(all.filter(|(factor, _)| !factor.is_zero()));
    let mut combined = CodedPacket::zero(shape);
    combine_rows(&terms, &mut combined.elements, meter);
    combined
}
