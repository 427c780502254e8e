//! A data message whose bytes are made only if something looks at them, such as a capture, a
//! socket or an attacker. An honest receiver takes its packet as it is.

use std::ops::Range;
use std::sync::OnceLock;

use bytes::Bytes;
use morpho_coding::{CodedPacket, Symbol};

#[derive(Debug)]
pub(crate) struct Unwritten {
    pub(super) packet: CodedPacket,
    pub(super) coefficient_width: usize,
    pub(super) signature: Vec<u8>,
    /// Where the payload starts and ends.
    payload: Range<usize>,
    bytes: OnceLock<Bytes>,
}

impl Unwritten {
    pub(super) fn new(packet: CodedPacket, coefficient_width: usize, signature: Vec<u8>) -> Self {
        let start = packet.shape().generation_size * coefficient_width;
        let payload = start..start + packet.shape().symbols * Symbol::WIRE_BYTES;
        Self { packet, coefficient_width, signature, payload, bytes: OnceLock::new() }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.payload.end + self.signature.len()
    }

    pub(super) fn bytes(&self) -> &Bytes {
        // The payload that is worked out for the clone goes with it.
        let write = || write(&self.packet.clone(), self.coefficient_width, &self.signature).into();
        self.bytes.get_or_init(write)
    }

    /// Appends some of its bytes.
    pub(super) fn append(&self, range: Range<usize>, out: &mut Vec<u8>) {
        let (Range { start: first, end: last }, width) =
            (self.payload.clone(), self.coefficient_width);
        let (base, mut from) = (out.len(), range.start);
        if let Some(row) = self.packet.known_row().filter(|_| range.end <= first) {
            out.resize(base + range.len(), 0);
            let one = (row * width).checked_sub(range.start).and_then(|at| out.get_mut(base + at));
            return one.into_iter().for_each(|one| *one = 1);
        }
        // Whole coefficients and symbols are written, and the ends cut off.
        if range.start < first {
            let wanted = range.start / width..range.end.min(first).div_ceil(width);
            from = wanted.start * width;
            write_coefficients(
                self.packet.coefficients().get(wanted).unwrap_or_default(),
                width,
                out,
            );
        }
        if range.start < last && range.end > first {
            let start = range.start.saturating_sub(first) / Symbol::WIRE_BYTES;
            let end = (range.end.min(last) - first).div_ceil(Symbol::WIRE_BYTES);
            from = from.min(first + start * Symbol::WIRE_BYTES);
            self.packet.symbols(start..end, |symbol| out.extend_from_slice(&symbol.to_bytes()));
        }
        if range.end > last {
            let wanted = self.signature.get(range.start.saturating_sub(last)..);
            out.extend_from_slice(wanted.unwrap_or_default());
        }
        if from < range.start {
            out.drain(base..base + range.start - from);
        }
        out.truncate(base + range.len());
    }
}

/// A data message's body. Coefficients must fit the width.
pub(super) fn write(packet: &CodedPacket, coefficient_width: usize, signature: &[u8]) -> Vec<u8> {
    let (coefficients, payload) = (packet.coefficients(), packet.payload());
    let plain = coefficients.len() * coefficient_width + payload.len() * Symbol::WIRE_BYTES;
    let mut message = Vec::with_capacity(plain + signature.len());
    write_coefficients(coefficients, coefficient_width, &mut message);
    payload.iter().for_each(|symbol| message.extend_from_slice(&symbol.to_bytes()));
    message.extend_from_slice(signature);
    message
}

#[inline]
fn write_coefficients(coefficients: &[Symbol], width: usize, out: &mut Vec<u8>) {
    match width {
        0 => {}
        1 => out.extend(coefficients.iter().map(|coefficient| coefficient.limbs()[0] as u8)),
        // Copying a whole symbol and cutting it short is quicker than copying a part.
        _ => coefficients.iter().for_each(|coefficient| {
            let end = out.len() + width;
            out.extend_from_slice(&coefficient.to_bytes());
            out.truncate(end);
        }),
    }
}

#[cfg(test)]
#[allow(clippy::indexing_slicing, reason = "no attacker reaches a test")]
mod tests {
    use morpho_coding::{Factors, Meter, Shape, Stream, combine};

    use super::*;

    #[test]
    fn any_range_is_that_of_the_written_message() {
        let (shape, mut stream) = (Shape::new(3, 2), Stream::new(1, "test", 0));
        let rows = Vec::from_iter(CodedPacket::implied_rows(shape, 0, [[7; 62], [9; 62]].iter()));
        let factors = Factors::Narrow(8).draw(2, &mut stream);
        let mixed = combine(&Vec::from_iter(&rows), &factors, &mut Meter::new());
        for (packet, width) in [(&rows[1], 0), (&rows[1], 1), (&mixed, 1), (&mixed, 5)] {
            let message = Unwritten::new(packet.clone(), width, vec![1, 2, 3]);
            let written = message.bytes().clone();
            assert_eq!(written.len(), 3 * width + 64 + 3);
            for (start, end) in
                (0..=written.len()).flat_map(|end| (0..=end).map(move |at| (at, end)))
            {
                let mut out = vec![0xff];
                message.append(start..end, &mut out);
                assert_eq!(out, [&[0xff], &written[start..end]].concat(), "{start}..{end}");
            }
        }
    }
}
