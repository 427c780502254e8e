//! A signature as data, so that encoding, combining and tampering are written once.

use morpho_coding::{CodedPacket, Meter, Op, Symbol};
use morpho_curve::{Backend, BadEncoding, Element, Flaw, G1, G2, Gt, Raw};

use crate::Malformed;

/// How many elements of each kind a signature has. They travel in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Points of G1.
    pub g1: usize,
    /// Points of G2.
    pub g2: usize,
    /// Elements of GT.
    pub gt: usize,
    /// Scalars.
    pub scalars: usize,
}

impl Layout {
    /// Some points of G1 and some scalars.
    pub const fn new(g1: usize, scalars: usize) -> Self {
        Self { g1, g2: 0, gt: 0, scalars }
    }

    /// The length on the wire.
    pub const fn bytes(self) -> usize {
        48 * self.g1 + 96 * self.g2 + 288 * self.gt + Symbol::WIRE_BYTES * self.scalars
    }

    /// The bytes of each kind, in an encoding of the right length.
    fn parts(self, bytes: &[u8]) -> [&[u8]; 4] {
        let (g1, rest) = bytes.split_at(48 * self.g1);
        let (g2, rest) = rest.split_at(96 * self.g2);
        let (gt, scalars) = rest.split_at(288 * self.gt);
        [g1, g2, gt, scalars]
    }
}

type Decoded<R> = std::vec::IntoIter<Result<Element<R>, BadEncoding>>;

/// Decodes together the elements of one group, from several signatures' runs of them.
fn decode_group<'a, R: Raw>(runs: impl Iterator<Item = &'a [u8]>, meter: &mut Meter) -> Decoded<R> {
    let mut encodings: Vec<&[u8]> = Vec::new();
    let count = runs.size_hint().1.unwrap_or(0);
    for run in runs.filter(|run| !run.is_empty()) {
        encodings.reserve(if encodings.is_empty() { count } else { 0 });
        encodings.extend(run.chunks(Element::<R>::BYTES));
    }
    if encodings.is_empty() {
        return Decoded::default();
    }
    Element::decode_all(&encodings, meter).into_iter()
}

/// Uses up `count` elements, and gives them if all are good.
#[inline]
fn next<R: Raw>(count: usize, decoded: &mut Decoded<R>) -> Option<Vec<Element<R>>> {
    if count == 0 {
        return Some(Vec::new());
    }
    let mut good = Vec::with_capacity(count);
    good.extend(decoded.take(count).flatten());
    (good.len() == count).then_some(good)
}

/// The elements of a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slots<B: Backend> {
    /// Points of G1.
    pub g1: Vec<G1<B>>,
    /// Points of G2.
    pub g2: Vec<G2<B>>,
    /// Elements of GT.
    pub gt: Vec<Gt<B>>,
    /// Scalars.
    pub scalars: Vec<Symbol>,
}

impl<B: Backend> Slots<B> {
    /// The identity, or zero, in every slot.
    pub fn zero(layout: Layout) -> Self {
        Self {
            g1: vec![Element::identity(); layout.g1],
            g2: vec![Element::identity(); layout.g2],
            gt: vec![Element::identity(); layout.gt],
            scalars: vec![Symbol::ZERO; layout.scalars],
        }
    }

    /// Some points of G1 and some scalars.
    pub fn new(g1: impl Into<Vec<G1<B>>>, scalars: impl Into<Vec<Symbol>>) -> Self {
        Self { g1: g1.into(), g2: Vec::new(), gt: Vec::new(), scalars: scalars.into() }
    }

    /// How many slots of each kind there are.
    pub fn layout(&self) -> Layout {
        Layout {
            g1: self.g1.len(),
            g2: self.g2.len(),
            gt: self.gt.len(),
            scalars: self.scalars.len(),
        }
    }

    /// Compressed elements, then little-endian scalars.
    pub fn encode(&self, meter: &mut Meter) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.layout().bytes());
        self.g1.iter().for_each(|e| e.encode(&mut bytes, meter));
        self.g2.iter().for_each(|e| e.encode(&mut bytes, meter));
        self.gt.iter().for_each(|e| e.encode(&mut bytes, meter));
        meter.record(Op::SymbolCopy, self.scalars.len());
        for scalar in &self.scalars {
            bytes.extend_from_slice(&scalar.to_bytes());
        }
        bytes
    }

    /// Reads exactly one signature, checking each element's subgroup and each scalar's range.
    pub fn decode(layout: Layout, bytes: &[u8], meter: &mut Meter) -> Result<Self, Malformed> {
        Self::decode_all(&[(layout, bytes)], meter).remove(0)
    }

    /// The same for several signatures, which can be faster than one at a time.
    pub fn decode_all(
        encodings: &[(Layout, &[u8])],
        meter: &mut Meter,
    ) -> Vec<Result<Self, Malformed>> {
        let well_sized =
            || encodings.iter().filter(|(layout, bytes)| bytes.len() == layout.bytes());
        let mut g1 = decode_group(well_sized().map(|(at, bytes)| at.parts(bytes)[0]), meter);
        let mut g2 = decode_group(well_sized().map(|(at, bytes)| at.parts(bytes)[1]), meter);
        let mut gt = decode_group(well_sized().map(|(at, bytes)| at.parts(bytes)[2]), meter);
        let assemble = |&(layout, bytes): &(Layout, &[u8])| {
            if bytes.len() != layout.bytes() {
                return None;
            }
            let groups =
                (next(layout.g1, &mut g1), next(layout.g2, &mut g2), next(layout.gt, &mut gt));
            meter.record(Op::SymbolCopy, layout.scalars);
            let scalars = layout.parts(bytes)[3].as_chunks().0.iter().map(Symbol::from_bytes);
            let scalars = scalars.collect::<Option<_>>()?;
            Some(Self { g1: groups.0?, g2: groups.1?, gt: groups.2?, scalars })
        };
        encodings.iter().map(assemble).map(|slots| slots.ok_or(Malformed)).collect()
    }

    /// For each row of factors, that linear combination of `inputs`, slot by slot.
    ///
    /// # Panics
    /// If an input has another layout, or a row's length is not the number of inputs.
    pub fn combine(
        layout: Layout,
        inputs: &[&Self],
        rows: &[Vec<Symbol>],
        meter: &mut Meter,
    ) -> Vec<Self> {
        let mut outputs = vec![Self::zero(layout); rows.len()];
        macro_rules! combine_group {
            ($group:ident) => {
                for slot in 0..layout.$group {
                    let column: Vec<_> = inputs.iter().map(|input| input.$group[slot]).collect();
                    let sums = Element::combine(&column, rows, meter);
                    for (output, sum) in outputs.iter_mut().zip(sums) {
                        output.$group[slot] = sum;
                    }
                }
            };
        }
        combine_group!(g1);
        combine_group!(g2);
        combine_group!(gt);
        if layout.scalars > 0 && !inputs.is_empty() {
            let as_packet = |input: &&Self| CodedPacket::new(&[], &input.scalars);
            let vectors: Vec<CodedPacket> = inputs.iter().map(as_packet).collect();
            let vectors: Vec<&CodedPacket> = vectors.iter().collect();
            for (output, row) in outputs.iter_mut().zip(rows) {
                let sum = morpho_coding::combine(&vectors, row, meter);
                output.scalars.copy_from_slice(sum.payload());
            }
        }
        outputs
    }

    /// These slots with `error` times a generator added to the first, if there is one.
    pub(crate) fn altered(&self, error: Symbol, meter: &mut Meter) -> Option<Self> {
        fn shift<R: Raw>(element: &mut Element<R>, error: Symbol, meter: &mut Meter) {
            *element = element.plus(&Element::from_secret(&error.into(), meter), meter);
        }
        let mut slots = self.clone();
        if let Some(first) = slots.g1.first_mut() {
            shift(first, error, meter);
        } else if let Some(first) = slots.g2.first_mut() {
            shift(first, error, meter);
        } else if let Some(first) = slots.gt.first_mut() {
            shift(first, error, meter);
        } else {
            *slots.scalars.first_mut()? += error;
        }
        Some(slots)
    }

    /// An encoding whose first slot has the flaw; a scalar is made too large instead.
    pub(crate) fn malformed(layout: Layout, flaw: Flaw) -> Option<Vec<u8>> {
        let first = match layout {
            Layout { g1: 1.., .. } => G1::<B>::flawed_encoding(flaw),
            Layout { g2: 1.., .. } => G2::<B>::flawed_encoding(flaw),
            Layout { gt: 1.., .. } => Gt::<B>::flawed_encoding(flaw),
            Layout { scalars: 1.., .. } => vec![0xff; Symbol::WIRE_BYTES],
            _ => return None,
        };
        let mut bytes = Self::zero(layout).encode(&mut Meter::new());
        bytes[..first.len()].copy_from_slice(&first);
        Some(bytes)
    }
}
