//! Judges packets against the file, so that no verifier under test grades itself.

use std::collections::BTreeMap;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol, dot};

use crate::wire::Content;
use crate::{Header, Packet, Protocol};

/// What the observer knows of a packet. It travels beside the bytes, not in them, and nodes pass
/// it on without acting on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// Links that its pollution has crossed, this one included; 0 if it is clean.
    hops: u16,
    injected: bool,
    /// Its signature is wrong, which its contents need not show.
    broken: bool,
}

impl Mark {
    /// The mark of an honest packet, and of any that the observer has not seen.
    pub const CLEAN: Self = Self { hops: 0, injected: false, broken: false };

    /// Whether the packet disagrees with the file, or has had its signature damaged.
    pub fn is_polluted(self) -> bool {
        self.hops > 0
    }

    /// Whether an attack made this very packet, polluted or not.
    pub fn is_injected(self) -> bool {
        self.injected
    }

    /// Links that its pollution has crossed since it was injected, this one included.
    pub fn hops(self) -> u16 {
        self.hops
    }

    /// What a combination inherits from two of its inputs.
    pub(crate) fn merge(self, other: Self) -> Self {
        Self {
            hops: self.hops.max(other.hops),
            injected: false,
            broken: self.broken | other.broken,
        }
    }

    /// The mark that an attack's packet starts from.
    pub(crate) fn attacked(breaks_signature: bool) -> Self {
        Self { hops: 0, injected: true, broken: breaks_signature }
    }
}

/// Compares a random checksum of a payload with that of the rows which its coefficients name.
/// Pollution escapes it with probability 2^-64.
pub(crate) struct Observer {
    weights: Vec<Symbol>,
    row_checksums: BTreeMap<u32, Vec<Symbol>>,
}

impl Observer {
    const CACHED_GENERATIONS: usize = 64;

    pub(crate) fn new(protocol: &Protocol) -> Self {
        let mut stream = Stream::new(protocol.settings.seed, "observer", 0);
        let weights = (0..protocol.layout.shape.symbols).map(|_| stream.word().into()).collect();
        Self { weights, row_checksums: BTreeMap::new() }
    }

    /// The mark of a data message about to be sent, given what it inherits.
    pub(crate) fn judge(&mut self, protocol: &Protocol, message: &Packet, inherited: Mark) -> Mark {
        let polluted = inherited.broken || self.is_genuine(protocol, message) != Some(true);
        Mark { hops: if polluted { inherited.hops.saturating_add(1) } else { 0 }, ..inherited }
    }

    fn is_genuine(&mut self, protocol: &Protocol, message: &Packet) -> Option<bool> {
        let Header { generation, slot, .. } = message.header()?;
        let meter = &mut Meter::new();
        let packet = match protocol.read(generation, slot, message, meter)? {
            Content::Coded(packet) => packet,
            Content::Bytes(bytes) => {
                let (_, row) =
                    protocol.rows(&protocol.parts(generation).next()?).nth(slot.into())?;
                let padding = bytes.strip_prefix(&row[..])?;
                return Some(padding.iter().all(|&byte| byte == 0));
            }
        };
        if self.row_checksums.len() > Self::CACHED_GENERATIONS {
            self.row_checksums.pop_first();
        }
        let rows = self.row_checksums.entry(generation).or_insert_with(|| {
            let mut checksums = Vec::new();
            for part in protocol.parts(generation) {
                for (row, bytes) in protocol.rows(&part) {
                    let row = CodedPacket::row(packet.shape(), row, &bytes);
                    checksums.push(dot(&self.weights, row.payload(), meter));
                }
            }
            checksums
        });
        Some(dot(packet.coefficients(), rows, meter) == dot(&self.weights, packet.payload(), meter))
    }
}
