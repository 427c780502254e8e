//! Reed-Solomon at the source: the rows and a fixed number of parity shards, all plain bytes.
//! Any that are as many as the rows decode.

use morpho_coding::{Memo, Meter, reed_solomon};
use morpho_schemes::{Agent, Body, Message};

use super::field::Field;
use super::interface::{Codec, Received};
use super::piece::Piece;
use crate::Layout;
use crate::wire::{Content, Row};

pub(super) struct ReedSolomon {
    pub(super) layout: Layout,
    pub(super) parity: usize,
    /// The codewords that sources have made. Shards that are all of one can decode to no other.
    pub(super) codewords: Memo<Vec<Vec<u8>>>,
}

impl ReedSolomon {
    /// Whether encoding decoded `rows` gives the packets that their source signed. If it does not,
    /// the source signed no codeword, and sinks with other shards would decode other bytes.
    fn is_codeword(
        &self,
        generation: u32,
        rows: &[u8],
        valid: &Piece,
        agent: &mut Agent,
        meter: &mut Meter,
    ) -> bool {
        let rows: Vec<&[u8]> = rows.chunks(self.layout.payload_bytes).collect();
        let parity = reed_solomon::encode(&rows, self.parity_count(rows.len()), meter);
        let first_parity = self.layout.shape.generation_size as u16;
        let parity = parity.iter().flatten().map(Vec::as_slice).zip(first_parity..);
        let message = |(bytes, slot)| Message { generation, slot, body: Body::Bytes(bytes) };
        let messages: Vec<_> = rows.into_iter().zip(0..).chain(parity).map(message).collect();
        agent.confirm(&valid.claim(generation, 0), &messages, meter)
    }
}

impl Codec for ReedSolomon {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn slots(&self) -> Option<usize> {
        Some(self.layout.shape.generation_size + self.parity)
    }

    fn field(&self) -> Option<Field> {
        None
    }

    fn has_fixed_rate(&self) -> bool {
        true
    }

    fn parity(&self, generation: u32, rows: &[Content], meter: &mut Meter) -> Vec<Content> {
        let rows: Vec<&[u8]> = rows.iter().filter_map(Content::plain).collect();
        let parity = reed_solomon::encode(&rows, self.parity_count(rows.len()), meter);
        let shards = rows.iter().map(|row| row.to_vec()).chain(parity.iter().flatten().cloned());
        let shards: Vec<Vec<u8>> = shards.collect();
        let bytes = shards.len() * self.layout.payload_bytes;
        self.codewords.put((generation, 0), shards, bytes);
        parity.into_iter().flatten().map(|shard| Content::Bytes(Row::new(shard))).collect()
    }

    fn decode(&self, received: Received, agent: &mut Agent, meter: &mut Meter) -> Option<Vec<u8>> {
        let Received { generation, pieces, padding } = received;
        let size = self.layout.shape.generation_size;
        // A short generation is a shorter code, whose parity follows its last row.
        let live = size - padding.len();
        let number = |slot: usize| if slot < size { slot } else { slot - padding.len() };
        let shards = (pieces.iter())
            .filter_map(|piece| Some((number(piece.slot.into()), piece.content.plain()?)));
        let needs_parity = shards.clone().filter(|&(number, _)| number < live).count() < live;
        let is_known = |codeword: &Vec<Vec<u8>>| {
            let is_its =
                |(number, shard)| codeword.get(number).is_some_and(|it: &Vec<u8>| it == shard);
            shards.clone().count() >= live && shards.clone().all(is_its)
        };
        let mut rows = match self.codewords.get((generation, 0)) {
            Some(codeword) if needs_parity && is_known(&codeword) => {
                reed_solomon::record_decoding(codeword.len(), self.layout.payload_bytes, meter);
                codeword[..live].concat()
            }
            _ => reed_solomon::decode(live, self.parity_count(live), shards, meter)?,
        };
        if needs_parity
            && agent.signs_generations()
            && !self.is_codeword(generation, &rows, pieces.first()?, agent, meter)
        {
            return None;
        }
        rows.resize(size * self.layout.payload_bytes, 0);
        Some(rows)
    }

    fn estimate(&self, _rank: &mut Meter, decode: &mut Meter) {
        let Layout { shape, payload_bytes, .. } = self.layout;
        if self.parity > 0 {
            reed_solomon::record_decoding(
                shape.generation_size + self.parity,
                payload_bytes,
                decode,
            );
        }
    }
}
