//! Augmented packets and their linear combinations.

use std::ops::Range;
use std::sync::Arc;

use crate::implied::Implied;
use crate::rows::combine_rows;
use crate::sum::Term;
use crate::{Meter, Op, Shape, Symbol};

/// A combination of a generation's rows, together with the coefficients that made it.
#[derive(Clone, Debug)]
pub struct CodedPacket(Form);

#[derive(Clone, Debug)]
enum Form {
    Held { elements: Vec<Symbol>, generation_size: usize },
    Implied(Implied),
}

impl PartialEq for CodedPacket {
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.elements() == other.elements()
    }
}

impl Eq for CodedPacket {}

impl CodedPacket {
    /// A packet from its two parts.
    pub fn new(coefficients: &[Symbol], payload: &[Symbol]) -> Self {
        let elements = [coefficients, payload].concat();
        Self(Form::Held { elements, generation_size: coefficients.len() })
    }

    /// The packet whose coefficients and payload are all zero.
    pub fn zero(shape: Shape) -> Self {
        let elements = vec![Symbol::ZERO; shape.generation_size + shape.symbols];
        Self(Form::Held { elements, generation_size: shape.generation_size })
    }

    /// Row `row` of a generation, holding the start of `bytes`, padded with zeros if that is short.
    ///
    /// # Panics
    /// If `row` is not below the generation size.
    pub fn row(shape: Shape, row: usize, bytes: &[u8]) -> Self {
        let mut packet = Self::zero(shape);
        let (coefficients, payload) = packet.parts_mut();
        coefficients[row] = Symbol::ONE;
        payload.iter_mut().zip(Symbol::all_from_file(bytes)).for_each(|(into, read)| *into = read);
        packet
    }

    /// The packet's dimensions.
    #[inline]
    pub fn shape(&self) -> Shape {
        match &self.0 {
            Form::Held { elements, generation_size } => {
                Shape::new(*generation_size, elements.len() - generation_size)
            }
            Form::Implied(implied) => implied.shape(),
        }
    }

    /// The coefficients, then the payload.
    #[inline]
    pub fn elements(&self) -> &[Symbol] {
        match &self.0 {
            Form::Held { elements, .. } => elements,
            Form::Implied(implied) => implied.elements(),
        }
    }

    /// How much of each row the packet holds: u.
    #[inline]
    pub fn coefficients(&self) -> &[Symbol] {
        match &self.0 {
            Form::Held { elements, generation_size } => &elements[..*generation_size],
            Form::Implied(implied) => implied.coefficients(),
        }
    }

    /// The combined data: v.
    #[inline]
    pub fn payload(&self) -> &[Symbol] {
        match &self.0 {
            Form::Held { elements, generation_size } => &elements[*generation_size..],
            Form::Implied(implied) => implied.payload(),
        }
    }

    /// The coefficients, to fill in or alter.
    pub fn coefficients_mut(&mut self) -> &mut [Symbol] {
        self.parts_mut().0
    }

    /// The payload, to fill in or alter.
    pub fn payload_mut(&mut self) -> &mut [Symbol] {
        self.parts_mut().1
    }

    /// Bits in the widest coefficient; 0 if all are zero.
    #[inline]
    pub fn coefficient_bits(&self) -> u32 {
        self.implied()
            .map_or_else(|| Symbol::widest(self.coefficients()), Implied::coefficient_bits)
    }

    /// Once altered, a payload no longer follows from the rows.
    fn parts_mut(&mut self) -> (&mut [Symbol], &mut [Symbol]) {
        if self.is_implied() {
            *self = Self::new(self.coefficients(), self.payload());
        }
        match &mut self.0 {
            Form::Held { elements, generation_size } => elements.split_at_mut(*generation_size),
            Form::Implied(_) => Default::default(),
        }
    }

    #[inline]
    pub(crate) fn implied(&self) -> Option<&Implied> {
        match &self.0 {
            Form::Implied(implied) => Some(implied),
            Form::Held { .. } => None,
        }
    }
}

/// For simulators: packets that work out their payloads only when those are asked for.
#[doc(hidden)]
impl CodedPacket {
    /// As [`row`](Self::row) gives them from number `first` on. Their combinations hold no payload.
    pub fn implied_rows(
        shape: Shape,
        first: usize,
        bytes: impl Iterator<Item = impl AsRef<[u8]>>,
    ) -> impl Iterator<Item = Self> {
        Implied::rows(shape, first, bytes).map(|row| Self(Form::Implied(row)))
    }

    #[inline]
    pub fn is_implied(&self) -> bool {
        self.implied().is_some()
    }

    /// The row that it is known to be, without a look at its coefficients.
    #[inline]
    pub fn known_row(&self) -> Option<usize> {
        self.implied()?.as_row()
    }

    /// Shows `take` some symbols of the payload.
    pub fn symbols(&self, columns: Range<usize>, take: impl FnMut(Symbol)) {
        match self.implied() {
            Some(implied) => implied.symbols(columns, take),
            None => self.payload()[columns].iter().copied().for_each(take),
        }
    }

    /// The payload's dot product with weights, if that can be had without the payload and the
    /// payload is *dense*: no symbol is zero, and one has over 192 bits. A mix counts as dense if
    /// one of its rows is, which is wrong less than once in 2^60.
    pub fn dense_dot(&self, weights: &Arc<[Symbol]>) -> Option<Symbol> {
        self.implied()?.dense_dot(weights)
    }

    /// Frees a payload that can be worked out again.
    #[inline]
    pub fn shed(&mut self) {
        if let Form::Implied(implied) = &mut self.0 {
            implied.shed();
        }
    }
}

/// The first of some packets, if the payloads of all follow from the same rows.
pub(crate) fn all_implied<'a>(packets: &[&'a CodedPacket]) -> Option<&'a Implied> {
    let first = packets.first()?.implied()?;
    let is_alike = |packet: &&CodedPacket| packet.implied().is_some_and(|it| it.has_rows_of(first));
    packets.iter().all(is_alike).then_some(first)
}

/// The sum of `factors[i] * packets[i]`. Narrow factors are faster, and zero ones are free.
///
/// # Panics
/// If there are no packets, or they differ in shape.
pub fn combine(packets: &[&CodedPacket], factors: &[Symbol], meter: &mut Meter) -> CodedPacket {
    let shape = packets[0].shape();
    assert!(packets.iter().all(|packet| packet.shape() == shape), "packets differ in shape");
    let used = factors.iter().zip(packets).filter(|(factor, _)| !factor.is_zero());
    let length = shape.generation_size + shape.symbols;
    if let Some(first) = all_implied(packets) {
        let bits = Symbol::widest(used.clone().map(|(factor, _)| factor));
        meter.record_sized(Op::FieldSum, used.clone().count(), bits, length);
        let terms = used.filter_map(|(factor, packet)| Some((*factor, packet.implied()?)));
        return CodedPacket(Form::Implied(first.combine(terms)));
    }
    let mut terms: Vec<Term> = Vec::with_capacity(packets.len());
    terms.extend(used.map(|(factor, packet)| (*factor, packet.elements())));
    let mut elements = vec![Symbol::ZERO; length];
    combine_rows(&terms, &mut elements, meter);
    CodedPacket(Form::Held { elements, generation_size: shape.generation_size })
}
