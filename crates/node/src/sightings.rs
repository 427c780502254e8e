//! What a node has seen of recent letters, so that it can answer a sink's inquiry.

use std::collections::{BTreeMap, VecDeque};

use morpho_coding::{Meter, Op};
use sha2::{Digest, Sha256};

use crate::Kind;
use crate::wire::{Envelope, Route};

/// Requests that are remembered, past which the oldest are forgotten.
const MOST_REQUESTS: usize = 1 << 16;

/// A request: the hash of its route, and its serial number.
type Key = (u128, u32);

/// By request, the sum of its parts' hashes in both directions. Parts come in any order.
#[derive(Default)]
pub(crate) struct Sightings {
    sums: BTreeMap<Key, u128>,
    oldest_first: VecDeque<Key>,
}

impl Sightings {
    pub(crate) fn note(&mut self, kind: Kind, envelope: &Envelope, part: &[u8], meter: &mut Meter) {
        let key = (route_hash(&envelope.route, meter), envelope.serial);
        let Envelope { is_outward, length, offset, .. } = *envelope;
        let (flags, numbers) = ([kind as u8, is_outward.into()], [key.1, length, offset]);
        let seen = hash(&[&flags, numbers.map(u32::to_le_bytes).as_flattened(), part], meter);
        let sum = self.sums.entry(key).or_insert_with(|| {
            self.oldest_first.push_back(key);
            0
        });
        *sum = sum.wrapping_add(seen);
        if self.sums.len() > MOST_REQUESTS {
            self.oldest_first.pop_front().map(|oldest| self.sums.remove(&oldest));
        }
    }

    /// The same at two nodes if the same parts of these requests have passed both.
    pub(crate) fn tally(&self, route: &Route, serials: &[u32], meter: &mut Meter) -> u128 {
        let route = route_hash(route, meter);
        let sums = serials.iter().filter_map(|&serial| self.sums.get(&(route, serial)));
        sums.fold(0, |tally, sum| tally.wrapping_add(*sum))
    }
}

pub(crate) fn route_hash(route: &Route, meter: &mut Meter) -> u128 {
    hash(&[Vec::from_iter(route.iter().map(|arc| arc.to_le_bytes())).as_flattened()], meter)
}

/// The first half of SHA-256.
pub(crate) fn hash(pieces: &[&[u8]], meter: &mut Meter) -> u128 {
    let bytes: usize = pieces.iter().map(|piece| piece.len()).sum();
    meter.record(Op::Sha256Block, (bytes + 9).div_ceil(64));
    let digest = pieces.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    u128::from_le_bytes(std::array::from_fn(|at| digest[at]))
}
