//! The hash tree over a generation's slots.

use morpho_coding::{Meter, Op};
use sha2::{Digest, Sha256};

use crate::{Body, Message, Transfer};

pub(super) const HASH_BYTES: usize = 32;
pub(super) type Hash = [u8; HASH_BYTES];

/// Stands for a subtree without a packet. Nobody knows a preimage of it.
const EMPTY: Hash = [0; HASH_BYTES];

/// The hashes in a path. Slots have 16 bits.
pub(super) fn depth(transfer: &Transfer) -> usize {
    let slots = transfer.shape.generation_size.saturating_add(transfer.parity);
    slots.min(1 << u16::BITS).next_power_of_two().ilog2() as usize
}

fn hash(parts: &[&[u8]], meter: &mut Meter) -> Hash {
    // Padding takes nine bytes at the least.
    let padded = parts.iter().map(|part| part.len()).sum::<usize>() + 9;
    meter.record(Op::Sha256Block, padded.div_ceil(64));
    let mut hash = Sha256::new();
    parts.iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}

pub(super) fn leaf(id: &Hash, message: Message, meter: &mut Meter) -> Hash {
    let slot = message.slot.to_le_bytes();
    match message.body {
        Body::Bytes(bytes) => hash(&[&[0], id, &slot, &[0], bytes], meter),
        Body::Coded(packet) => {
            meter.record(Op::SymbolCopy, packet.elements().len());
            let rows = (packet.coefficients().len() as u64).to_le_bytes();
            let symbols: Vec<_> = packet.elements().iter().map(|it| it.to_bytes()).collect();
            hash(&[&[0], id, &slot, &[1], &rows, symbols.as_flattened()], meter)
        }
    }
}

fn inner(left: &Hash, right: &Hash, meter: &mut Meter) -> Hash {
    hash(&[&[1], left, right], meter)
}

/// The root that a path leads to from a leaf, unless the tree has no such slot.
pub(super) fn climb(leaf: Hash, slot: u16, path: &[Hash], meter: &mut Meter) -> Option<Hash> {
    let (mut node, mut place) = (leaf, slot);
    for sibling in path {
        let (left, right) = if place % 2 == 0 { (&node, sibling) } else { (sibling, &node) };
        (node, place) = (inner(left, right, meter), place / 2);
    }
    (place == 0).then_some(node)
}

/// Node 1 is the root, and node i has the children 2i and 2i + 1.
pub(super) struct Tree(Vec<Hash>);

impl Tree {
    /// The tree of one generation's packets. Those in slots that it does not have are left out.
    pub(super) fn new<'a>(
        id: &Hash,
        depth: usize,
        messages: impl IntoIterator<Item = Message<'a>>,
        meter: &mut Meter,
    ) -> Self {
        let mut nodes = vec![EMPTY; 2 << depth];
        for message in messages {
            if let Some(node) = nodes.get_mut((1 << depth) + usize::from(message.slot)) {
                *node = leaf(id, message, meter);
            }
        }
        for at in (1..1 << depth).rev() {
            if nodes[2 * at..][..2] != [EMPTY; 2] {
                nodes[at] = inner(&nodes[2 * at], &nodes[2 * at + 1], meter);
            }
        }
        Self(nodes)
    }

    pub(super) fn root(&self) -> Hash {
        self.0[1]
    }

    pub(super) fn path(&self, slot: u16) -> impl Iterator<Item = &Hash> {
        let leaves = self.0.len() / 2;
        let leaf = leaves + usize::from(slot) % leaves;
        (0..leaves.ilog2()).map(move |level| &self.0[(leaf >> level) ^ 1])
    }
}
