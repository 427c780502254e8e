//! What a link's receiver tells its sender.
//!
//! A report states absolute facts, so a lost one needs no repair: the next says it all again.
#![deny(clippy::indexing_slicing, clippy::expect_used, clippy::panic)]

use crate::slots::SlotSet;
use crate::{Header, Kind};

/// A generation that the receiver still needs something for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) generation: u32,
    /// Whether it awaits more data on this link.
    pub(crate) wanted: bool,
    /// Packets that arrived on this link and were not rejected.
    pub(crate) counted: u32,
    /// Its rank, if it asks for anything that would raise it, planned or not.
    pub(crate) urgent_rank: Option<u32>,
    /// The sequence number of the latest packet found to be invalid.
    pub(crate) complaint: Option<u32>,
    /// Sinks for which it wants more than the plan says, and how many packets in all.
    pub(crate) raised: Vec<(u32, u32)>,
    /// The slots that it has, where relays do not recode.
    pub(crate) slots: SlotSet,
    /// The sources whose material it has.
    pub(crate) material: SlotSet,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Report {
    /// The sequence number that arrived last.
    pub(crate) acknowledged: u32,
    /// Whether the sender should pause, as the receiver's CPU queue is filling.
    pub(crate) congested: bool,
    /// Below this generation, one without an entry needs nothing more. From here on, nothing has
    /// arrived and the plan stands, unless the report is `cut_short`.
    pub(crate) horizon: u32,
    pub(crate) cut_short: bool,
    /// Consumers, each with its first unfinished generation.
    pub(crate) floors: Vec<(u32, u32)>,
    /// In rising order of generation.
    pub(crate) entries: Vec<Entry>,
}

impl Report {
    /// The most sinks that one entry raises.
    pub(crate) const MOST_RAISED: usize = 4096;

    /// The message, with as many entries as fit in `room` bytes after the header, and at least one.
    pub(crate) fn encode(&self, room: usize) -> Vec<u8> {
        const MOST_TRAILER_BYTES: usize = 6;
        let mut out = Vec::with_capacity(128);
        out.extend(Header::new(Kind::Feedback, 0, 0).encode());
        let end = out.len() + room.saturating_sub(MOST_TRAILER_BYTES);
        put(&mut out, self.acknowledged);
        put_pairs(&mut out, &self.floors);
        let (mut horizon, mut cut_short, mut previous) = (self.horizon, self.cut_short, 0);
        for (at, entry) in self.entries.iter().enumerate() {
            let start = out.len();
            entry.encode(previous, &mut out);
            if out.len() > end && at > 0 {
                out.truncate(start);
                (horizon, cut_short) = (entry.generation, true);
                break;
            }
            previous = entry.generation;
        }
        out.push(LAST | u8::from(self.congested) | u8::from(cut_short) << 1);
        put(&mut out, horizon);
        out
    }

    pub(crate) fn decode(body: &[u8]) -> Option<Self> {
        let mut reader = Reader(body);
        let (acknowledged, floors) = (reader.number()?, reader.pairs()?);
        let mut entries: Vec<Entry> = Vec::new();
        loop {
            let flags = reader.byte()?;
            if flags & LAST != 0 {
                let (congested, cut_short) = (flags & 1 != 0, flags & 2 != 0);
                let horizon = reader.number()?;
                let report = Self { acknowledged, congested, horizon, cut_short, floors, entries };
                return reader.0.is_empty().then_some(report);
            }
            let previous = entries.last().map_or(0, |entry| entry.generation);
            entries.push(Entry::decode(flags, previous, &mut reader)?);
        }
    }
}

const WANTED: u8 = 1;
const URGENT: u8 = 2;
const COMPLAINT: u8 = 4;
const RAISED: u8 = 8;
const SLOTS: u8 = 16;
const MATERIAL: u8 = 32;
const LAST: u8 = 128;

impl Entry {
    fn encode(&self, previous: u32, out: &mut Vec<u8>) {
        let flags = [
            (self.wanted, WANTED),
            (self.urgent_rank.is_some(), URGENT),
            (self.complaint.is_some(), COMPLAINT),
            (!self.raised.is_empty(), RAISED),
            (!self.slots.is_empty(), SLOTS),
            (!self.material.is_empty(), MATERIAL),
        ];
        out.push(flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum());
        put(out, self.generation - previous);
        put(out, self.counted);
        self.urgent_rank.into_iter().chain(self.complaint).for_each(|number| put(out, number));
        if !self.raised.is_empty() {
            put_pairs(out, &self.raised);
        }
        for set in [&self.slots, &self.material].into_iter().filter(|set| !set.is_empty()) {
            put(out, set.words().count() as u64);
            set.words().for_each(|word| put(out, word));
        }
    }

    fn decode(flags: u8, previous: u32, reader: &mut Reader) -> Option<Self> {
        let has = |flag: u8| flags & flag != 0;
        Some(Self {
            generation: previous.checked_add(reader.number()?)?,
            wanted: has(WANTED),
            counted: reader.number()?,
            urgent_rank: if has(URGENT) { Some(reader.number()?) } else { None },
            complaint: if has(COMPLAINT) { Some(reader.number()?) } else { None },
            raised: if has(RAISED) { reader.pairs()? } else { Vec::new() },
            slots: if has(SLOTS) { reader.set()? } else { SlotSet::default() },
            material: if has(MATERIAL) { reader.set()? } else { SlotSet::default() },
        })
    }
}

/// Writes a number as LEB128.
fn put(out: &mut Vec<u8>, number: impl Into<u64>) {
    let mut number = number.into();
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn put_pairs(out: &mut Vec<u8>, pairs: &[(u32, u32)]) {
    put(out, pairs.len() as u64);
    pairs.iter().flat_map(|&(first, second)| [first, second]).for_each(|number| put(out, number));
}

/// Lists grow only as their items are read, so a forged count allocates nothing.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn word(&mut self) -> Option<u64> {
        let mut word = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            word |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(word);
            }
        }
        None
    }

    fn number(&mut self) -> Option<u32> {
        self.word()?.try_into().ok()
    }

    fn pairs(&mut self) -> Option<Vec<(u32, u32)>> {
        (0..self.number()?).map(|_| Some((self.number()?, self.number()?))).collect()
    }

    fn set(&mut self) -> Option<SlotSet> {
        let count = self.number().filter(|&words| words <= 1 << 10)?;
        let words: Vec<u64> = (0..count).map(|_| self.word()).collect::<Option<_>>()?;
        Some(SlotSet::from_words(words.into_iter()))
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;
    use crate::HEADER_BYTES;

    fn random_report(stream: &mut Stream) -> Report {
        let mut number = || (stream.word() >> 32 >> stream.below(32)) as u32;
        let entry = |generation: u32| Entry {
            generation: generation * 3,
            wanted: number() % 2 == 0,
            counted: number(),
            urgent_rank: Some(number()).filter(|rank| rank % 2 == 0),
            complaint: Some(number()).filter(|sequence| sequence % 2 == 0),
            raised: (0..number() % 3).map(|_| (number(), number())).collect(),
            slots: (0..number() % 3).map(|_| (number() % 200) as u16).collect(),
            material: (0..number() % 2).map(|_| (number() % 9) as u16).collect(),
        };
        let entries = (0..30).map(entry).collect();
        let (floors, congested) = (vec![(number(), number())], number() % 2 == 0);
        Report { acknowledged: number(), congested, horizon: 90, cut_short: false, floors, entries }
    }

    #[test]
    fn reports_survive_the_wire_and_say_where_they_were_cut() {
        let mut stream = Stream::new(1, "test", 0);
        for _ in 0..100 {
            let report = random_report(&mut stream);
            let message = report.encode(9000);
            let whole = message.split_at(HEADER_BYTES).1;
            assert_eq!(Report::decode(whole).as_ref(), Some(&report));
            assert!((0..whole.len()).all(|end| Report::decode(whole.split_at(end).0).is_none()));

            let message = report.encode(150);
            assert!(message.len() <= HEADER_BYTES + 150);
            let short = Report::decode(message.split_at(HEADER_BYTES).1).unwrap();
            let kept = report.entries.iter().filter(|entry| entry.generation < short.horizon);
            assert!(short.cut_short && kept.eq(&short.entries));
        }
    }
}
