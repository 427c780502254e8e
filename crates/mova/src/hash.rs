//! Hashes, kept apart by purpose.

use morpho_coding::{Meter, Op, Stream};
use sha2::{Digest, Sha256};

/// SHA-256 of `MORPHO-V01-mova-<purpose>` and the fields, each after its length in eight bytes.
pub(crate) fn hash(purpose: &str, fields: &[&[u8]], meter: &mut Meter) -> [u8; 32] {
    let (domain, mut hash, mut bytes) = (format!("MORPHO-V01-mova-{purpose}"), Sha256::new(), 0);
    for field in [domain.as_bytes()].iter().chain(fields) {
        hash.update((field.len() as u64).to_le_bytes());
        hash.update(field);
        bytes += 8 + field.len();
    }
    meter.record(Op::Sha256Block, bytes / 64 + 1);
    hash.finalize().into()
}

/// As many bytes as are wanted: ChaCha20 under that hash.
pub(crate) fn expand(purpose: &str, fields: &[&[u8]], meter: &mut Meter) -> Stream {
    Stream::from_key(hash(purpose, fields, meter))
}
