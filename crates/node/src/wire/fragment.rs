//! Messages larger than the MTU, cut up and put together again.

use std::collections::BTreeMap;

use super::{HEADER_BYTES, Header, body};

/// Cuts a message into packets with at most `room` bytes after each header.
pub(crate) fn fragments(message: &[u8], room: usize) -> impl Iterator<Item = Vec<u8>> {
    let header = Header::decode(message);
    let count = body(message).len().div_ceil(room) as u16;
    body(message).chunks(room).zip(0..).map(move |(chunk, fragment)| {
        let mut packet = [message.get(..HEADER_BYTES).unwrap_or_default(), chunk].concat();
        // An attacker's malformed header is repeated as it is.
        if let Some(header) = header {
            Header { fragment, fragments: count, ..header }.stamp(&mut packet);
        }
        packet
    })
}

/// The one message that a link is in the middle of. A fragment of another replaces it.
#[derive(Default)]
pub(crate) struct Reassembly {
    header: Option<Header>,
    parts: BTreeMap<u16, Vec<u8>>,
    bytes: usize,
}

impl Reassembly {
    /// Takes a packet, and gives the whole message once it is there. A message whose body would
    /// pass `most_bytes` is discarded.
    pub(crate) fn push(
        &mut self,
        header: Header,
        packet: Vec<u8>,
        most_bytes: usize,
    ) -> Option<Vec<u8>> {
        if header.fragments == 1 {
            return Some(packet);
        }
        let common = Header { fragment: 0, ..header };
        if self.header != Some(common) {
            *self = Self { header: Some(common), ..Self::default() };
        }
        // Counting empty fragments too bounds how many are held.
        self.bytes += body(&packet).len().max(1);
        if self.bytes > most_bytes {
            *self = Self::default();
            return None;
        }
        self.parts.insert(header.fragment, packet);
        if self.parts.len() < usize::from(header.fragments) {
            return None;
        }
        let whole = std::mem::take(self);
        let mut message = Vec::with_capacity(HEADER_BYTES + whole.bytes);
        message.extend(Header { fragments: 1, ..common }.encode());
        whole.parts.values().for_each(|part| message.extend_from_slice(body(part)));
        Some(message)
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;
    use crate::Kind;

    #[test]
    fn fragments_reassemble_in_any_order_but_not_past_the_limit() {
        let mut stream = Stream::new(1, "test", 0);
        for length in [101, 200, 201, 1234] {
            let mut message = vec![0; HEADER_BYTES + length];
            stream.fill(&mut message);
            Header::new(Kind::Data, 7, 3).stamp(&mut message);
            let mut packets: Vec<_> = fragments(&message, 100).collect();
            assert!(packets.iter().all(|packet| packet.len() <= HEADER_BYTES + 100));
            stream.shuffle(&mut packets);
            let reassemble = |limit| {
                let mut reassembly = Reassembly::default();
                let push = |p: &Vec<u8>| reassembly.push(Header::decode(p)?, p.clone(), limit);
                packets.iter().filter_map(push).collect::<Vec<_>>()
            };
            assert_eq!(reassemble(length), [message]);
            assert!(reassemble(length - 1).is_empty());
        }
    }
}
