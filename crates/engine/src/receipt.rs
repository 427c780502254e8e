//! What a sink decoded, compared byte by byte with what was sent.

use std::collections::BTreeMap;

use morpho_node::{Payload, Protocol, SimDuration, SimTime};

/// Points kept of a sink's rank over time.
const CURVE_POINTS: u64 = 100;

/// How one block fared at a sink.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// When the sink had decoded all of it, from every source.
    pub decoded_at: Option<SimTime>,
    /// Whether any of it was decoded to wrong bytes.
    pub is_ruined: bool,
    generations_left: u32,
}

/// How one sink fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Receipt {
    /// When it had decoded every generation.
    pub finished_at: Option<SimTime>,
    /// One entry per block.
    pub blocks: Vec<Block>,
    /// How many generations it decoded, rightly or wrongly.
    pub generations_decoded: u32,
    /// The generations that it decoded to wrong bytes, in the order of decoding.
    pub ruined: Vec<u32>,
    /// Decoded bytes that differ from the files.
    pub wrong_bytes: u64,
    /// Its rank, summed over generations. One that has a tag counts only once that is found true.
    pub rank: u64,
    /// That sum over time, in about a hundred steps.
    pub rank_over_time: Vec<(SimTime, u64)>,
    /// When it first held 10% and 90% of the file, and the rows of the file that it then held.
    marks: [Option<(SimTime, u64)>; 2],
    /// Its rank without rows of padding, and what that comes to in the end.
    rows: u64,
    file_rows: u64,
    is_decoded: Vec<bool>,
    /// The ranks of generations that are not decoded.
    ranks: BTreeMap<u32, usize>,
    /// Decoded generations. Those equal to the files are kept only on request.
    kept: BTreeMap<u32, Vec<u8>>,
    keep_all: bool,
}

impl Receipt {
    pub(crate) fn new(protocol: &Protocol, keep_all: bool) -> Self {
        let mut blocks = vec![Block::default(); protocol.settings().blocks.max(1) as usize];
        for generation in 0..protocol.generations() {
            blocks[protocol.block(generation) as usize].generations_left += 1;
        }
        let rows =
            |file: &Payload| blocks.len() as u64 * rows_of(protocol, file.len() / blocks.len());
        let file_rows = protocol.files().iter().map(rows).sum();
        Self {
            finished_at: None,
            blocks,
            generations_decoded: 0,
            ruined: Vec::new(),
            wrong_bytes: 0,
            rank: 0,
            rank_over_time: Vec::new(),
            marks: [None; 2],
            rows: 0,
            file_rows,
            is_decoded: vec![false; protocol.generations() as usize],
            ranks: BTreeMap::new(),
            kept: BTreeMap::new(),
            keep_all,
        }
    }

    /// Whether it decoded every generation to the right bytes.
    pub fn is_correct(&self) -> bool {
        self.finished_at.is_some() && self.wrong_bytes == 0
    }

    /// The share of the file that it gained between holding 10% and 90%, and the time that this took.
    /// If it never held 90%, the span lasts until `ended_at`; if never 10%, it is the whole run.
    pub fn steady_span(&self, ended_at: SimTime) -> (f64, SimDuration) {
        let from = self.marks[0].unwrap_or((SimTime::ZERO, 0));
        let to = self.marks[1].unwrap_or((ended_at, self.rows));
        ((to.1 - from.1) as f64 / self.file_rows.max(1) as f64, to.0 - from.0)
    }

    /// Its first generation that is not decoded, and the rank reached there.
    pub fn stalled_at(&self) -> Option<(u32, usize)> {
        let generation = self.is_decoded.iter().position(|decoded| !decoded)? as u32;
        Some((generation, self.ranks.get(&generation).copied().unwrap_or(0)))
    }

    /// Each source's file as it was decoded, with zeros for generations that were not.
    pub fn files(&self, protocol: &Protocol) -> Vec<Vec<u8>> {
        let sent = protocol.files();
        let mut files: Vec<Vec<u8>> = sent.iter().map(|file| vec![0; file.len()]).collect();
        for generation in (0..protocol.generations()).filter(|&at| self.is_decoded[at as usize]) {
            for part in protocol.parts(generation) {
                let start = part.rows.start * protocol.layout().payload_bytes;
                let into = &mut files[part.source][part.bytes.clone()];
                match self.kept.get(&generation) {
                    Some(bytes) => into.copy_from_slice(&bytes[start..start + into.len()]),
                    None => into.copy_from_slice(sent[part.source].read(part.bytes).as_ref()),
                }
            }
        }
        files
    }

    pub(crate) fn accepted(
        &mut self,
        protocol: &Protocol,
        now: SimTime,
        generation: u32,
        rank: usize,
    ) {
        if self.is_decoded[generation as usize] {
            return;
        }
        let before = self.ranks.entry(generation).or_default();
        let gain = rank.saturating_sub(*before);
        *before += gain;
        if !protocol.is_tagged() {
            self.count(protocol, now, generation, (rank, gain));
        }
    }

    fn count(
        &mut self,
        protocol: &Protocol,
        now: SimTime,
        generation: u32,
        (rank, gain): (usize, usize),
    ) {
        self.rank += gain as u64;

        let size = protocol.settings().generation_size as u64;
        let filled = protocol.parts(generation).map(|part| rows_of(protocol, part.bytes.len()));
        let padding = size.saturating_sub(filled.sum());
        self.rows += (rank as u64).saturating_sub(padding).min(gain as u64);
        for (mark, tenths) in self.marks.iter_mut().zip([1, 9]) {
            // A batch arrives at one instant, and all of it belongs to the time before.
            if 10 * self.rows >= tenths * self.file_rows && mark.is_none_or(|mark| mark.0 == now) {
                *mark = Some((now, self.rows));
            }
        }

        let total = u64::from(protocol.generations()) * size;
        let last = self.rank_over_time.last().map_or(0, |point| point.1);
        if self.rank * CURVE_POINTS / total > last * CURVE_POINTS / total {
            self.rank_over_time.push((now, self.rank));
        }
    }

    /// Says whether the bytes are right.
    pub(crate) fn decoded(
        &mut self,
        protocol: &Protocol,
        now: SimTime,
        generation: u32,
        bytes: Vec<u8>,
    ) -> bool {
        if protocol.is_tagged() {
            let size = protocol.settings().generation_size;
            self.count(protocol, now, generation, (size, size));
        }
        let mut wrong = 0;
        for part in protocol.parts(generation) {
            let sent = protocol.files()[part.source].read(part.bytes);
            let sent = sent.as_ref();
            let got = &bytes[part.rows.start * protocol.layout().payload_bytes..][..sent.len()];
            if sent != got {
                wrong += sent.iter().zip(got).filter(|(sent, got)| sent != got).count() as u64;
            }
        }
        self.wrong_bytes += wrong;
        self.ruined.extend((wrong > 0).then_some(generation));
        if wrong > 0 || self.keep_all {
            self.kept.insert(generation, bytes);
        }
        let block = &mut self.blocks[protocol.block(generation) as usize];
        block.is_ruined |= wrong > 0;
        block.generations_left -= 1;
        block.decoded_at = (block.generations_left == 0).then_some(now);
        self.ranks.remove(&generation);
        self.is_decoded[generation as usize] = true;
        self.generations_decoded += 1;
        if self.generations_decoded == protocol.generations() {
            self.finished_at = Some(now);
        }
        wrong == 0
    }
}

fn rows_of(protocol: &Protocol, bytes: usize) -> u64 {
    bytes.div_ceil(protocol.layout().payload_bytes) as u64
}
