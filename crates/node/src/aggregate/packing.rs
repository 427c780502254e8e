//! How readings and outputs lie in messages.

use std::ops::{Range, RangeInclusive};

use morpho_coding::Shape;
use morpho_schemes::Unsupported;

use super::keys;
use super::message::Label;
use super::setup::{Aggregation, AnyScheme};
use crate::{HEADER_BYTES, IP_UDP_BYTES, Layout, Refusal, Subject};

/// The node that evaluates holds them all at once.
const MOST_SIGNED_BYTES: usize = 300_000_000;
/// Each sink that computes holds every reading.
const MOST_FORWARDED: usize = 100_000_000;

/// An integer in a known range, as its distance from the least in the fewest whole bytes.
#[derive(Clone, Copy)]
struct Number {
    least: i128,
    span: u128,
    bytes: usize,
}

impl Number {
    fn of(range: &RangeInclusive<i128>) -> Self {
        let span = range.end().abs_diff(*range.start());
        let bytes = (u128::BITS - span.leading_zeros()).div_ceil(8).max(1) as usize;
        Self { least: *range.start(), span, bytes }
    }

    fn write(self, value: i128, out: &mut Vec<u8>) {
        out.extend(&value.wrapping_sub(self.least).to_le_bytes()[..self.bytes]);
    }

    fn read(self, bytes: &[u8]) -> Option<i128> {
        let distance = bytes.iter().rev().fold(0, |high, &low| high << 8 | u128::from(low));
        self.least.checked_add_unsigned(distance).filter(|_| distance <= self.span)
    }
}

/// A message holds as many signed readings as fit one packet, or else one signature's in fragments.
pub(crate) struct Packing {
    mtu: usize,
    reading: Number,
    outputs: Vec<Number>,
    shares: Vec<Range<usize>>,
    per_message: usize,
    pub(super) per_signature: usize,
    pub(super) signature_bytes: usize,
    opening_bytes: usize,
    /// `None` if sinks get the readings themselves.
    proof_bytes: Option<usize>,
}

impl Packing {
    pub(crate) fn new(setup: &Aggregation) -> Result<Self, Refusal> {
        let task = &setup.task;
        let refuse = |subject| move |why: Unsupported| Refusal::unsupported(subject, why);
        let ranges = task.function.ranges(&task.range).map_err(refuse(Subject::Function))?;
        let largest_share = task.gateways.iter().copied().max().unwrap_or(1);
        let (per_signature, signature_bytes, opening_bytes, proof_bytes) = match &setup.scheme {
            AnyScheme::Function(scheme) => {
                let sizes = scheme.check(task).map_err(refuse(Subject::Scheme))?;
                (1, sizes.signature, sizes.header, Some(sizes.proof))
            }
            AnyScheme::Packets(scheme) => match keys::plain_signature_bytes(scheme)? {
                0 => (1, 0, 0, None),
                bytes => (setup.per_signature.min(largest_share), bytes, 0, None),
            },
        };
        let mtu = setup.network.links().map(|link| link.mtu).min().unwrap_or(1500);
        let room = mtu.saturating_sub(IP_UDP_BYTES + HEADER_BYTES).max(1);
        let reading = Number::of(&((*task.range.start()).into()..=(*task.range.end()).into()));
        let signatures = (room / (per_signature * reading.bytes + signature_bytes)).max(1);
        let packing = Self {
            mtu,
            reading,
            outputs: ranges.iter().map(Number::of).collect(),
            shares: task.shares().collect(),
            per_message: (signatures * per_signature).min(largest_share),
            per_signature,
            signature_bytes,
            opening_bytes,
            proof_bytes,
        };

        let (signed, readings) = (packing.signed_bytes(), setup.readings.len());
        let sinks = setup.network.sinks.len();
        let longest = packing.layout().body_bytes().max(packing.length(Label::Result).unwrap_or(0));
        if signed > MOST_SIGNED_BYTES {
            let cause = format!(
                "under `{}` the signed readings take {} MB, past the limit of {} MB",
                setup.scheme.info().name,
                signed.div_ceil(1_000_000),
                MOST_SIGNED_BYTES / 1_000_000
            );
            let most = MOST_SIGNED_BYTES / (reading.bytes + signature_bytes);
            let fix = format!("use at most {most} readings, or a scheme with shorter signatures");
            Err(Refusal::new(Subject::Scheme, cause, fix))
        } else if proof_bytes.is_none() && readings.saturating_mul(sinks) > MOST_FORWARDED {
            let cause = format!(
                "{readings} readings forwarded to {sinks} sinks are past the limit of {MOST_FORWARDED} in all"
            );
            Err(Refusal::new(Subject::Scheme, cause, "use fewer of either, or a proof"))
        } else if longest.div_ceil(room) > u16::MAX.into() {
            let cause =
                format!("a message of {longest} bytes would take more than 65535 fragments");
            Err(Refusal::new(Subject::Packet, cause, "use a larger MTU"))
        } else {
            Ok(packing)
        }
    }

    /// The bytes of a full message of readings.
    pub(crate) fn layout(&self) -> Layout {
        Layout {
            mtu: self.mtu,
            shape: Shape::new(1, 0),
            coefficient_width: 0,
            payload_bytes: self.per_message * self.reading.bytes,
            signature_bytes: self.per_message.div_ceil(self.per_signature) * self.signature_bytes,
            accountability_bytes: 0,
            material_bytes: self.opening_bytes,
        }
    }

    pub(super) fn gateways(&self) -> usize {
        self.shares.len()
    }

    pub(super) fn value_bytes(&self) -> usize {
        self.reading.bytes
    }

    /// All that a gateway sends, in order.
    pub(super) fn labels(&self, gateway: usize) -> impl Iterator<Item = Label> + use<> {
        let parts = self.shares[gateway].len().div_ceil(self.per_message);
        let opening = (self.opening_bytes > 0).then_some(Label::Opening { gateway });
        opening.into_iter().chain((0..parts).map(move |part| Label::Readings { gateway, part }))
    }

    /// All that the gateways send.
    pub(super) fn all_labels(&self) -> impl Iterator<Item = Label> {
        (0..self.gateways()).flat_map(|gateway| self.labels(gateway))
    }

    /// The readings that a message holds; none unless it is a part that exists.
    pub(super) fn indices(&self, label: Label) -> Range<usize> {
        let Label::Readings { gateway, part } = label else { return 0..0 };
        let share = self.shares.get(gateway).cloned().unwrap_or_default();
        let start =
            share.start.saturating_add(part.saturating_mul(self.per_message)).min(share.end);
        start..(start + self.per_message).min(share.end)
    }

    /// The bytes at a message's start that hold values, and so no curve point.
    pub(super) fn plain_bytes(&self, label: Label) -> usize {
        match label {
            Label::Result => self.outputs.iter().map(|output| output.bytes).sum(),
            _ => self.indices(label).len() * self.reading.bytes,
        }
    }

    /// `None` if there is no such message.
    pub(super) fn length(&self, label: Label) -> Option<usize> {
        let rest = match label {
            Label::Opening { gateway } => self.shares.get(gateway).map(|_| self.opening_bytes)?,
            Label::Readings { .. } => {
                self.indices(label).len().div_ceil(self.per_signature) * self.signature_bytes
            }
            Label::Result => self.proof_bytes?,
        };
        Some(self.plain_bytes(label) + rest).filter(|&length| length > 0)
    }

    /// The bytes of all readings, without signatures.
    pub(super) fn reading_bytes(&self) -> usize {
        self.shares.last().map_or(0, |last| last.end) * self.reading.bytes
    }

    fn signed_bytes(&self) -> usize {
        self.all_labels().filter_map(|label| self.length(label)).sum()
    }

    /// What a sink checks: the proof or, in its place, the signed readings.
    pub(super) fn evidence_bytes(&self) -> usize {
        self.proof_bytes.unwrap_or_else(|| self.signed_bytes())
    }

    pub(super) fn write_values(&self, values: &[i64]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(values.len() * self.reading.bytes);
        values.iter().for_each(|&value| self.reading.write(value.into(), &mut bytes));
        bytes
    }

    /// The values and the signatures of a message, unless it is malformed.
    pub(super) fn read_values<'a>(
        &self,
        label: Label,
        body: &'a [u8],
    ) -> Option<(Vec<i64>, &'a [u8])> {
        let (values, signatures) = self.split(label, body)?;
        let read = |bytes| self.reading.read(bytes)?.try_into().ok();
        Some((values.chunks(self.reading.bytes).map(read).collect::<Option<_>>()?, signatures))
    }

    pub(super) fn write_result(&self, outputs: &[i128], proof: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.outputs.iter().zip(outputs).for_each(|(number, &it)| number.write(it, &mut bytes));
        bytes.extend(proof);
        bytes
    }

    /// The outputs and the proof, unless the message is malformed.
    pub(super) fn read_result<'a>(&self, body: &'a [u8]) -> Option<(Vec<i128>, &'a [u8])> {
        let (mut outputs, proof) = self.split(Label::Result, body)?;
        let read = |number: &Number| number.read(outputs.split_off(..number.bytes)?);
        Some((self.outputs.iter().map(read).collect::<Option<_>>()?, proof))
    }

    fn split<'a>(&self, label: Label, body: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        (self.length(label)? == body.len()).then(|| body.split_at(self.plain_bytes(label)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_takes_the_bytes_that_its_range_needs_and_no_other_is_read() {
        for (range, bytes) in
            [(7..=7, 1), (-128..=127, 1), (-1..=255, 2), (i128::MIN..=i128::MAX, 16)]
        {
            let number = Number::of(&range);
            for value in [*range.start(), *range.end()] {
                let mut written = Vec::new();
                number.write(value, &mut written);
                assert_eq!((written.len(), number.read(&written)), (bytes, Some(value)));
            }
        }
        assert_eq!(Number::of(&(-5..=5)).read(&[11]), None);
    }
}
