//! What a source sends.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use morpho_coding::Stream;
use sha2::{Digest, Sha256};

/// How much of a seeded file is kept, so that sinks find what the source has just read.
const KEPT_BYTES: usize = 4 << 20;
/// How much of it is made in advance, where jobs are timed.
const ADVANCE_BYTES: usize = 64 << 20;
/// How much is made at a time for hashing.
const HASHED_BYTES: usize = 1 << 16;

/// A file, cheap to clone. Make one from a `Vec<u8>` or an `Arc<[u8]>`, or from a stream.
#[derive(Clone)]
pub struct Payload {
    length: usize,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Given(Bytes),
    Seeded(Arc<Mutex<Seeded>>),
}

struct Seeded {
    stream: Stream,
    /// Its first bytes, if they were made in advance.
    head: Bytes,
    /// Recent reads, by where they start.
    kept: BTreeMap<usize, Bytes>,
    kept_bytes: usize,
    /// A source reads in order, so the file is hashed on the way and need not be made twice.
    hash: Sha256,
    hashed_bytes: usize,
}

impl Payload {
    /// The first `length` bytes of a stream. They are made as they are read, so a long file takes
    /// no more memory than a short one.
    pub fn seeded(stream: Stream, length: usize) -> Self {
        let (head, kept, hash) = (Bytes::new(), BTreeMap::new(), Sha256::new());
        let seeded = Seeded { stream, head, kept, kept_bytes: 0, hash, hashed_bytes: 0 };
        Self { length, contents: Contents::Seeded(Arc::new(Mutex::new(seeded))) }
    }

    /// How many bytes it has.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Those of its bytes that lie in a range.
    pub fn read(&self, range: Range<usize>) -> impl AsRef<[u8]> + use<> {
        self.slice(range)
    }

    /// All its bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        self.slice(0..self.length).into()
    }

    /// SHA-256 of the files, one after another.
    pub fn sha256(files: &[Self]) -> [u8; 32] {
        let (mut hash, mut done) = match files.first().map(|first| &first.contents) {
            Some(Contents::Seeded(seeded)) => {
                let seeded = lock(seeded);
                (seeded.hash.clone(), seeded.hashed_bytes)
            }
            _ => (Sha256::new(), 0),
        };
        for file in files {
            for start in (std::mem::take(&mut done)..file.length).step_by(HASHED_BYTES) {
                hash.update(file.slice(start..start.saturating_add(HASHED_BYTES)));
            }
        }
        hash.finalize().into()
    }

    /// Makes the start of a seeded file now, and not in the job that first reads it.
    pub(crate) fn make_in_advance(&self) {
        if let Contents::Seeded(seeded) = &self.contents {
            let mut seeded = lock(seeded);
            let mut head = vec![0; self.length.min(ADVANCE_BYTES)];
            seeded.stream.fill_from(0, &mut head);
            seeded.head = head.into();
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Bytes {
        let end = range.end.min(self.length);
        let range = range.start.min(end)..end;
        match &self.contents {
            Contents::Given(bytes) => bytes.slice(range),
            Contents::Seeded(seeded) => lock(seeded).read(range),
        }
    }
}

impl From<Vec<u8>> for Payload {
    fn from(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len(), contents: Contents::Given(bytes.into()) }
    }
}

impl From<Arc<[u8]>> for Payload {
    fn from(bytes: Arc<[u8]>) -> Self {
        Self { length: bytes.len(), contents: Contents::Given(Bytes::from_owner(bytes)) }
    }
}

fn lock(seeded: &Mutex<Seeded>) -> MutexGuard<'_, Seeded> {
    seeded.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Seeded {
    fn read(&mut self, range: Range<usize>) -> Bytes {
        if range.end <= self.head.len() {
            return self.head.slice(range);
        }
        if let Some(kept) = self.kept.get(&range.start).filter(|kept| kept.len() >= range.len()) {
            return kept.slice(..range.len());
        }
        let mut bytes = vec![0; range.len()];
        self.stream.fill_from(range.start as u64, &mut bytes);
        if range.contains(&self.hashed_bytes) {
            self.hash.update(&bytes[self.hashed_bytes - range.start..]);
            self.hashed_bytes = range.end;
        }
        let bytes = Bytes::from(bytes);
        self.kept_bytes += bytes.len();
        self.kept_bytes -= self.kept.insert(range.start, bytes.clone()).map_or(0, |old| old.len());
        while self.kept_bytes > KEPT_BYTES
            && let Some((_, oldest)) = self.kept.pop_first()
        {
            self.kept_bytes -= oldest.len();
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seeded_file_read_in_any_order_is_the_stream_filled_at_once() {
        let mut choices = Stream::new(1, "test", 0);
        for length in [0, 1, 5, 1000, 70_001, KEPT_BYTES + 77] {
            let stream = Stream::new(2, "file", length as u64);
            let mut whole = vec![0; length];
            stream.clone().fill(&mut whole);
            let files = [Payload::seeded(stream, length), Arc::<[u8]>::from(&whole[..]).into()];
            let mut next = 0;
            for read in 0..40 {
                if read == 20 && length % 2 == 1 {
                    files.iter().for_each(Payload::make_in_advance);
                }
                let start = if choices.chance(0.5) {
                    next
                } else {
                    choices.below(length as u64 + 3) as usize
                };
                let end = start + choices.below(length as u64 / 10 + 9) as usize;
                next = if start == next { end } else { next };
                for file in &files {
                    let expected = &whole[start.min(length)..end.min(length)];
                    assert!(file.read(start..end).as_ref() == expected, "{start}..{end}");
                }
            }
            let twice: [u8; 32] = Sha256::digest([&whole[..], &whole].concat()).into();
            assert_eq!(Payload::sha256(&files), twice);
            assert_eq!(Payload::sha256(&[files[1].clone(), files[0].clone()]), twice);
            assert!(files[0].to_vec() == whole);
        }
    }
}
