//! Messages larger than the MTU, cut up and put together again.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::header::Header;
use super::packet::Packet;

/// One of a message's fragments, each of which has `room` bytes of its body and a number of its own.
pub(crate) fn fragment(message: &Packet, fragment: u16, room: usize) -> Packet {
    let mut packet = message.part(usize::from(fragment) * room, room);
    if let Some(header) = message.header() {
        let sequence = header.sequence.wrapping_add(fragment.into());
        let fragments = message.body_len().div_ceil(room) as u16;
        packet.stamp(Header { sequence, fragment, fragments, ..header });
    }
    packet
}

/// The fragment so many after a full one, from which on the message has `left` bytes.
#[inline]
pub(crate) fn later_fragment(earlier: &Packet, steps: u16, left: usize) -> Packet {
    let room = earlier.body_len();
    let mut packet = earlier.shifted((usize::from(steps) * room) as i32, room.min(left));
    if let Some(header) = earlier.header() {
        let sequence = header.sequence.wrapping_add(steps.into());
        packet.stamp(Header { sequence, fragment: header.fragment.wrapping_add(steps), ..header });
    }
    packet
}

/// The message, with a body of so many bytes, that a fragment was cut from.
pub(crate) fn whole(part: &Packet, fragment: u16, room: usize, bytes: usize) -> Packet {
    let mut message = part.shifted(-((usize::from(fragment) * room) as i32), bytes);
    if let Some(header) = part.header() {
        let sequence = header.sequence.wrapping_sub(fragment.into());
        message.stamp(Header { sequence, fragment: 0, fragments: 1, ..header });
    }
    message
}

/// Bytes that a link's unfinished messages may hold, beyond a few whole ones.
const MOST_BYTES: usize = 16 << 20;
/// What keeping a fragment is taken to cost, beyond its body.
const OVERHEAD_BYTES: usize = 64;

/// A link's unfinished messages, by the number of their first fragments.
#[derive(Default)]
pub(crate) struct Reassembly {
    /// The one that a fragment last came for, as the next is most likely for it too.
    latest: Option<Box<Unfinished>>,
    others: BTreeMap<u32, Box<Unfinished>>,
    bytes: usize,
}

struct Unfinished {
    header: Header,
    /// The first so many fragments, while they still lie in a row as their sender cut them.
    start: Packet,
    joined: u16,
    rest: BTreeMap<u16, Packet>,
    bytes: usize,
}

impl Unfinished {
    fn count(&self) -> usize {
        usize::from(self.joined) + self.rest.len()
    }

    fn cost(&self) -> usize {
        self.bytes + self.count() * OVERHEAD_BYTES
    }

    fn add(&mut self, fragment: u16, packet: Packet) {
        if fragment < self.joined || self.rest.contains_key(&fragment) {
            return;
        }
        // Counting empty fragments too bounds how many are held.
        self.bytes += packet.body_len().max(1);
        if fragment == 0 {
            self.start = packet;
        } else if fragment > self.joined || !self.start.body.join(&packet.body) {
            self.rest.insert(fragment, packet);
            return;
        }
        self.joined += 1;
        while let Entry::Occupied(next) = self.rest.entry(self.joined)
            && self.start.body.join(&next.get().body)
        {
            next.remove();
            self.joined += 1;
        }
    }

    fn finish(self) -> Packet {
        let (header, mut message) = (Header { fragments: 1, ..self.header }, self.start);
        if !self.rest.is_empty() {
            let parts = [&message].into_iter().chain(self.rest.values()).map(Packet::body);
            return Packet::new(header, parts.collect::<Vec<_>>().concat().into());
        }
        message.stamp(header);
        message
    }
}

impl Reassembly {
    /// Takes a packet, and gives the whole message once it is there. A message whose body would
    /// pass `most_bytes` is discarded, as are the oldest when too many are unfinished.
    #[inline]
    pub(crate) fn push(
        &mut self,
        header: Header,
        packet: Packet,
        most_bytes: usize,
    ) -> Option<Packet> {
        if header.fragments == 1 { Some(packet) } else { self.add(header, packet, most_bytes) }
    }

    /// Gives up all but the message that this header belongs to, on a link that resends nothing.
    pub(crate) fn keep_only(&mut self, header: Header) {
        let sequence = header.sequence.wrapping_sub(header.fragment.into());
        if self.latest.as_ref().is_none_or(|latest| latest.header.sequence != sequence)
            && !self.others.contains_key(&sequence)
        {
            *self = Self::default();
        }
    }

    fn take(&mut self, sequence: u32) -> Option<Box<Unfinished>> {
        let latest = self.latest.take_if(|latest| latest.header.sequence == sequence);
        let message = latest.or_else(|| self.others.remove(&sequence));
        message.inspect(|message| self.bytes -= message.cost())
    }

    fn set_latest(&mut self, message: Option<Box<Unfinished>>) {
        if let Some(earlier) = std::mem::replace(&mut self.latest, message) {
            self.others.insert(earlier.header.sequence, earlier);
        }
    }

    #[inline(never)]
    fn add(&mut self, header: Header, packet: Packet, most_bytes: usize) -> Option<Packet> {
        let sequence = header.sequence.wrapping_sub(header.fragment.into());
        let common = Header { sequence, fragment: 0, ..header };
        let new = || {
            let (start, rest) = Default::default();
            Box::new(Unfinished { header: common, start, joined: 0, rest, bytes: 0 })
        };
        let mut message =
            self.take(sequence).filter(|message| message.header == common).unwrap_or_else(new);
        message.add(header.fragment, packet);
        if message.bytes > most_bytes {
            return None;
        } else if message.count() == usize::from(header.fragments) {
            return Some(message.finish());
        }
        self.bytes += message.cost();
        self.set_latest(Some(message));
        while self.bytes > MOST_BYTES + 16 * most_bytes {
            self.set_latest(None);
            self.take(*self.others.keys().next()?);
        }
        None
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.latest.is_none() && self.others.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;
    use crate::{HEADER_BYTES, Kind};

    #[test]
    fn fragments_reassemble_in_any_order_but_not_past_the_limit() {
        let mut stream = Stream::new(1, "test", 0);
        for length in [101, 200, 201, 1234] {
            let mut message = vec![0; HEADER_BYTES + length];
            stream.fill(&mut message);
            Header::new(Kind::Data, 7, 3).stamp(&mut message);
            let message = Packet::from(message);
            let count = length.div_ceil(100) as u16;
            let mut packets = Vec::from_iter((0..count).map(|at| fragment(&message, at, 100)));
            for (at, packet) in (0..).zip(&packets) {
                let left = length - 100 * usize::from(at);
                assert_eq!(later_fragment(&fragment(&message, 0, 100), at, left), *packet);
                assert_eq!(whole(packet, at, 100, length), message);
            }
            assert!(packets.iter().all(|packet| packet.len() <= HEADER_BYTES + 100));
            stream.shuffle(&mut packets);
            let reassemble = |limit| {
                let mut reassembly = Reassembly::default();
                let push = |p: &Packet| reassembly.push(p.header()?, p.clone(), limit);
                packets.iter().filter_map(push).collect::<Vec<_>>()
            };
            assert_eq!(reassemble(length), std::slice::from_ref(&message));
            assert!(reassemble(length - 1).is_empty());
            let mut reassembly = Reassembly::default();
            let mut copies = packets.iter().map(|packet| Packet::from(packet.to_vec()));
            assert_eq!(copies.find_map(|p| reassembly.push(p.header()?, p, length)), Some(message));
        }
    }
}
