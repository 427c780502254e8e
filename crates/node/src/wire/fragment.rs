//! Messages larger than the MTU, cut up and put together again.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use bytes::Bytes;

use super::header::Header;
use super::packet::Packet;

/// Cuts a message into packets with at most `room` bytes after each header, numbered in a row.
pub(crate) fn fragments(message: &Packet, room: usize) -> impl Iterator<Item = Packet> {
    let (header, body) = (message.header(), message.body());
    let count = body.len().div_ceil(room) as u16;
    (0..body.len()).step_by(room).zip(0..).map(move |(start, fragment)| {
        let mut packet = message.part(start, room);
        // An attacker's malformed header is repeated as it is.
        if let Some(header) = header {
            let sequence = header.sequence.wrapping_add(fragment.into());
            packet.stamp(Header { sequence, fragment, fragments: count, ..header });
        }
        packet
    })
}

/// Bytes that a link's unfinished messages may hold, beyond a few whole ones.
const MOST_BYTES: usize = 16 << 20;
/// What keeping a fragment is taken to cost, beyond its body.
const OVERHEAD_BYTES: usize = 64;

/// A link's unfinished messages, by the number of their first fragments.
#[derive(Default)]
pub(crate) struct Reassembly {
    messages: BTreeMap<u32, Unfinished>,
    bytes: usize,
}

struct Unfinished {
    header: Header,
    parts: BTreeMap<u16, Packet>,
    bytes: usize,
}

impl Unfinished {
    fn cost(&self) -> usize {
        self.bytes + self.parts.len() * OVERHEAD_BYTES
    }

    /// The parts in a row, without a copy if they still lie so.
    fn body(&self) -> Bytes {
        let parts = || self.parts.values().map(|part| part.parts()[1]);
        let whole = self.parts.values().next().map(Packet::body).cloned().unwrap_or_default();
        let follow = |at, part: &[u8]| (part.as_ptr() == at).then_some(part.as_ptr_range().end);
        match parts().try_fold(whole.as_ptr(), follow) == Some(whole.as_ptr_range().end) {
            true => whole,
            false => parts().collect::<Vec<_>>().concat().into(),
        }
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
        if !self.messages.contains_key(&header.sequence.wrapping_sub(header.fragment.into())) {
            *self = Self::default();
        }
    }

    fn take(&mut self, sequence: u32) -> Option<Unfinished> {
        self.messages.remove(&sequence).inspect(|message| self.bytes -= message.cost())
    }

    fn add(&mut self, header: Header, packet: Packet, most_bytes: usize) -> Option<Packet> {
        let sequence = header.sequence.wrapping_sub(header.fragment.into());
        let common = Header { sequence, fragment: 0, ..header };
        let mut message = (self.take(sequence).filter(|message| message.header == common))
            .unwrap_or(Unfinished { header: common, parts: BTreeMap::new(), bytes: 0 });
        if let Entry::Vacant(part) = message.parts.entry(header.fragment) {
            // Counting empty fragments too bounds how many are held.
            message.bytes += packet.parts()[1].len().max(1);
            part.insert(packet);
        }
        if message.bytes > most_bytes {
            return None;
        } else if message.parts.len() < usize::from(header.fragments) {
            self.bytes += message.cost();
            self.messages.insert(sequence, message);
            while self.bytes > MOST_BYTES + 16 * most_bytes {
                self.take(*self.messages.keys().next()?);
            }
            return None;
        }
        Some(Packet::new(Header { fragments: 1, ..common }, message.body()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.messages.is_empty()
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
            let mut packets: Vec<_> = fragments(&message, 100).collect();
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
