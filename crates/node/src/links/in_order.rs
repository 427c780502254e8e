//! The receiving end of a stream: packets wait for those numbered before them.

use std::collections::BTreeMap;

use crate::{Header, Kind, Mark, Packet};

/// With more waiting, the gap is given up. No honest sender runs this far ahead of one.
const MOST_WAITING: usize = 1 << 17;
/// The slot of a control packet that only fills a gap in the numbering.
const FILLER: u16 = 1;

pub(crate) type Received = (Header, Packet, Mark);

#[derive(Default)]
pub(super) struct InOrder {
    last: u32,
    waiting: BTreeMap<u32, Received>,
}

/// Stands for a packet that will not be sent again.
pub(super) fn filler(sequence: u32, parallel: u8) -> Packet {
    let header = Header { sequence, parallel, ..Header::new(Kind::Feedback, 0, FILLER) };
    Packet::new(header, Default::default())
}

impl InOrder {
    /// Takes the packet that has come, if any, and gives the next in order if that is there.
    pub(super) fn next(&mut self, mut arrived: Option<Received>) -> Option<Received> {
        loop {
            let expected = self.last.wrapping_add(1);
            if let Some(early) = arrived.take_if(|arrived| arrived.0.sequence != expected) {
                self.waiting.insert(early.0.sequence, early);
            }
            let next = match arrived.take().or_else(|| self.waiting.remove(&expected)) {
                None if self.waiting.len() > MOST_WAITING => self.waiting.pop_first()?.1,
                next => next?,
            };
            self.last = next.0.sequence;
            if (next.0.kind, next.0.slot) != (Kind::Feedback, FILLER) {
                return Some(next);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;

    #[test]
    fn each_packet_comes_out_as_soon_as_all_before_it_are_in() {
        let mut numbers: Vec<u32> = (1..=200).collect();
        Stream::new(1, "test", 0).shuffle(&mut numbers);
        let (mut stream, mut out) = (InOrder::default(), Vec::new());
        for (count, &sequence) in numbers.iter().enumerate() {
            let data = Header { sequence, ..Header::new(Kind::Data, 0, 0) };
            let packet = if sequence % 7 == 0 {
                filler(sequence, 0)
            } else {
                Packet::new(data, Default::default())
            };
            let mut next = stream.next(Some((packet.header().unwrap(), packet, Mark::CLEAN)));
            while let Some((header, ..)) = next {
                out.push(header.sequence);
                next = stream.next(None);
            }
            let unbroken = (1..).take_while(|number| numbers[..=count].contains(number));
            assert_eq!(out, unbroken.filter(|number| number % 7 != 0).collect::<Vec<_>>());
        }
    }
}
