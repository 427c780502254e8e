//! Letters: the messages between a sink and a source, which travel in parts along a path.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The arcs from a source to a sink.
pub(crate) type Route = Vec<u32>;

/// What comes before each part of a letter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Envelope {
    pub(crate) route: Route,
    /// Whether it is for the sink.
    pub(crate) is_outward: bool,
    /// Whether it is an inquiry or its report, which every node on the route reads, in one part.
    pub(crate) is_inquiry: bool,
    /// The sink's number for the exchange or the fetch.
    pub(crate) serial: u32,
    /// The letter's length, and this part's place in it.
    pub(crate) length: u32,
    pub(crate) offset: u32,
}

/// A letter of the kind `Exchange`. One of the kind `Fetched` is a tag, and then the rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Letter {
    Challenge {
        denies: bool,
        /// Each generation, with the digest and the tag that the sink has for it.
        claims: Vec<(u32, [u8; 32], Vec<u8>)>,
        challenge: Vec<u8>,
    },
    Commitment([u8; 32]),
    /// The places of false claims, each with the true tag of its generation. Anyone can forge it.
    Refusal(Vec<(u32, Vec<u8>)>),
    Seed([u8; 32]),
    Opening([u8; 16]),
    Fetch(u32),
}

/// The parts of one letter that have come. Lost ones come again, and so out of order.
#[derive(Default)]
pub(crate) struct Assembly {
    parts: BTreeMap<usize, Vec<u8>>,
    length: usize,
    filled: usize,
}

impl Assembly {
    /// Takes a part, and says whether it fits with the others. None is empty or comes twice.
    pub(crate) fn add(&mut self, envelope: &Envelope, bytes: &[u8]) -> bool {
        let (start, length) = (envelope.offset as usize, envelope.length as usize);
        let end = start + bytes.len();
        let before = self.parts.range(..end).next_back();
        let fits = (start < end && end <= length)
            && (self.parts.is_empty() || length == self.length)
            && before.is_none_or(|(offset, part)| offset + part.len() <= start);
        if fits {
            self.parts.insert(start, bytes.to_vec());
            (self.length, self.filled) = (length, self.filled + bytes.len());
        }
        fits
    }

    /// The letter, if all of it is there. The next can then begin.
    pub(crate) fn take(&mut self) -> Option<Vec<u8>> {
        let is_whole = self.filled == self.length && self.filled > 0;
        is_whole.then(|| Vec::from_iter(std::mem::take(self).parts.into_values()).concat())
    }

    /// About the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        const PART_BYTES: usize = 64;
        self.filled + self.parts.len() * PART_BYTES
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;

    #[test]
    fn parts_in_any_order_make_the_letter_and_no_overlap_does() {
        let stream = &mut Stream::new(1, "test", 0);
        let at = |offset: usize, length: usize| Envelope {
            route: Vec::new(),
            is_outward: true,
            is_inquiry: false,
            serial: 0,
            length: length as u32,
            offset: offset as u32,
        };
        for length in [1, 9, 10, 11, 95] {
            let mut letter = vec![0; length];
            stream.fill(&mut letter);
            let mut parts = Vec::from_iter((0..).step_by(10).zip(letter.chunks(10)));
            stream.shuffle(&mut parts);
            let mut assembly = Assembly::default();
            for (offset, bytes) in parts {
                assert_eq!(assembly.take(), None);
                assert!(!assembly.add(&at(offset, length), &[]));
                assert!(assembly.add(&at(offset, length), bytes));
                assert!(!assembly.add(&at(offset + bytes.len() - 1, length), &[0]));
                assert!(!assembly.add(&at(length, length), &[0]));
                assert!(!assembly.add(&at(length, length + 1), &[0]));
            }
            assert_eq!(assembly.take(), Some(letter));
        }
    }
}
