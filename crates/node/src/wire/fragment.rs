//! Messages larger than the MTU, cut up and put together again.

use std::collections::BTreeMap;

use super::header::Header;
use super::packet::Packet;

/// Cuts a message into packets with at most `room` bytes after each header.
pub(crate) fn fragments(message: &Packet, room: usize) -> impl Iterator<Item = Packet> {
    let (header, body) = (message.header(), message.body());
    let count = body.len().div_ceil(room) as u16;
    body.chunks(room).zip(0..).map(move |(chunk, fragment)| {
        let mut packet = message.with_body(body.slice_ref(chunk));
        // An attacker's malformed header is repeated as it is.
        if let Some(header) = header {
            packet.stamp(Header { fragment, fragments: count, ..header });
        }
        packet
    })
}

/// The one message that a link is in the middle of. A fragment of another replaces it.
#[derive(Default)]
pub(crate) struct Reassembly {
    header: Option<Header>,
    parts: BTreeMap<u16, Packet>,
    bytes: usize,
}

impl Reassembly {
    /// Takes a packet, and gives the whole message once it is there. A message whose body would
    /// pass `most_bytes` is discarded.
    #[inline]
    pub(crate) fn push(
        &mut self,
        header: Header,
        packet: Packet,
        most_bytes: usize,
    ) -> Option<Packet> {
        if header.fragments == 1 { Some(packet) } else { self.add(header, packet, most_bytes) }
    }

    fn add(&mut self, header: Header, packet: Packet, most_bytes: usize) -> Option<Packet> {
        let common = Header { fragment: 0, ..header };
        if self.header != Some(common) {
            *self = Self { header: Some(common), ..Self::default() };
        }
        // Counting empty fragments too bounds how many are held.
        self.bytes += packet.body().len().max(1);
        if self.bytes > most_bytes {
            *self = Self::default();
            return None;
        }
        self.parts.insert(header.fragment, packet);
        if self.parts.len() < usize::from(header.fragments) {
            return None;
        }
        let whole = std::mem::take(self);
        let mut body = Vec::with_capacity(whole.bytes);
        whole.parts.values().for_each(|part| body.extend_from_slice(part.body()));
        Some(Packet::new(Header { fragments: 1, ..common }, body.into()))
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
            assert_eq!(reassemble(length), [message]);
            assert!(reassemble(length - 1).is_empty());
        }
    }
}
