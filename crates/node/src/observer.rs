//! Judges packets against the file, so that no verifier under test grades itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol, dot, gf256};
use sha2::{Digest, Sha256};

use crate::wire::{Content, Reassembly};
use crate::{Header, Kind, Mark, Packet, Protocol, Transmit};

/// Stands beside one node, in its driver, and marks the packets that pass.
///
/// It compares a random checksum of a payload with that of the rows which its coefficients name.
/// Pollution escapes it with probability 2^-64. Payloads of bytes are compared exactly.
pub struct Observer {
    protocol: Arc<Protocol>,
    weights: Vec<Symbol>,
    row_checksums: BTreeMap<u32, Vec<Symbol>>,
    parity_hashes: BTreeMap<u32, Vec<[u8; 32]>>,
    /// By port, the last message sent in fragments, and whether it agrees with the file.
    fragmented: BTreeMap<usize, (Packet, bool)>,
    /// By port, the message that is arriving, if arrivals are judged.
    arriving: Option<BTreeMap<usize, Reassembly>>,
}

impl Observer {
    const CACHED_GENERATIONS: usize = 64;

    /// An observer for one node; `None` if nobody attacks, so that every packet is clean.
    pub fn new(protocol: &Arc<Protocol>) -> Option<Self> {
        let mut stream = Stream::new(protocol.settings().seed, "observer", 0);
        (!protocol.attacks.is_empty()).then(|| Self {
            protocol: protocol.clone(),
            weights: (0..protocol.layout().shape.symbols).map(|_| stream.word().into()).collect(),
            row_checksums: BTreeMap::new(),
            parity_hashes: BTreeMap::new(),
            fragmented: BTreeMap::new(),
            arriving: None,
        })
    }

    /// For drivers over which no [`Mark`] travels: each arrival is judged against the file. That
    /// cannot tell how far pollution has come, nor see a damaged signature.
    pub fn judge_arrivals(&mut self) {
        self.arriving.get_or_insert_default();
    }

    /// Completes the mark of a packet that the node sends.
    pub fn sent(&mut self, transmit: &mut Transmit) {
        if transmit.kind == Kind::Fetched {
            transmit.mark = transmit.mark.crossing(|| true);
        }
        let whole = transmit.whole(self.protocol.layout().room());
        let Transmit { port, packet, kind: Kind::Data, mark, .. } = transmit else { return };
        *mark = mark.crossing(|| match (whole, self.fragmented.get(port)) {
            (None, _) => self.is_genuine(packet),
            (Some(whole), Some((last, is_genuine))) if whole.is_clone_of(last) => *is_genuine,
            (Some(whole), _) => {
                let is_genuine = self.is_genuine(&whole);
                self.fragmented.insert(*port, (whole, is_genuine));
                is_genuine
            }
        });
    }

    /// The mark to hand the node with a packet, given the one that it came with.
    pub fn arrived(&mut self, port: usize, packet: &Packet, mark: Mark) -> Mark {
        let Some(arriving) = &mut self.arriving else { return mark };
        let message = match packet.header() {
            Some(header) if header.kind != Kind::Data => None,
            Some(header) => {
                let most = self.protocol.layout().body_bytes();
                arriving.entry(port).or_default().push(header, packet.clone(), most)
            }
            None => Some(packet.clone()),
        };
        message.map_or(mark, |message| Mark::CLEAN.crossing(|| self.is_genuine(&message)))
    }

    fn is_genuine(&mut self, message: &Packet) -> bool {
        self.compare(message) == Some(true)
    }

    fn compare(&mut self, message: &Packet) -> Option<bool> {
        let Header { generation, slot, .. } = message.header()?;
        let (protocol, meter) = (&*self.protocol, &mut Meter::new());
        let layout = protocol.layout();
        let mut shares = protocol
            .parts(generation)
            .map(|part| (part.rows, protocol.files[part.source].slice(part.bytes)));
        let packet = match protocol.description.read(generation, slot, message, meter)? {
            // It is a combination of the source's own rows by construction.
            Content::Coded(packet) if packet.is_implied() => return Some(true),
            Content::Coded(packet) => packet,
            Content::Gf256(packet) => {
                let mut rest = packet.payload.to_vec();
                for (rows, bytes) in shares {
                    for (&factor, row) in packet.coefficients[rows].iter().zip(layout.rows(&bytes))
                    {
                        gf256::mul_add(&mut rest, factor, &row, meter);
                    }
                }
                return Some(rest.iter().fold(0, |any, byte| any | byte) == 0);
            }
            Content::Bytes(bytes) if usize::from(slot) >= layout.shape.generation_size => {
                if self.parity_hashes.len() > Self::CACHED_GENERATIONS {
                    self.parity_hashes.pop_first();
                }
                let hashes = self.parity_hashes.entry(generation).or_insert_with(|| {
                    let (codec, (_, file)) =
                        (&protocol.description.codec, shares.next().unwrap_or_default());
                    let rows = layout.rows(&file).take(layout.rows_for(file.len())).enumerate();
                    let rows: Vec<_> = rows.map(|(row, bytes)| codec.row(row, bytes)).collect();
                    let parity = codec.parity(generation, &rows, meter);
                    let shards = parity.iter().filter_map(Content::plain);
                    shards.map(|shard| Sha256::digest(shard).into()).collect()
                });
                let hash = hashes.get(usize::from(slot) - layout.shape.generation_size)?;
                return Some(Sha256::digest(&*bytes)[..] == hash[..]);
            }
            Content::Bytes(bytes) => {
                let row = layout.rows(&shares.next()?.1).nth(slot.into())?;
                let padding = bytes.strip_prefix(&row[..])?;
                return Some(padding.iter().all(|&byte| byte == 0));
            }
        };
        if self.row_checksums.len() > Self::CACHED_GENERATIONS {
            self.row_checksums.pop_first();
        }
        let rows = self.row_checksums.entry(generation).or_insert_with(|| {
            let mut checksums = Vec::new();
            for (rows, bytes) in shares {
                for (row, bytes) in rows.zip(layout.rows(&bytes)) {
                    let row = CodedPacket::row(packet.shape(), row, &bytes);
                    checksums.push(dot(&self.weights, row.payload(), meter));
                }
            }
            checksums
        });
        Some(dot(packet.coefficients(), rows, meter) == dot(&self.weights, packet.payload(), meter))
    }
}
