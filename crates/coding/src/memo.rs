//! What one simulated node has worked out, kept for the others that work out the same.
//!
//! It saves only the simulator's time. Whoever uses an entry checks that its input was the same,
//! and meters the work as if it had done it.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

const MOST_BYTES: usize = 16 << 20;

/// Entries by generation and slot. The oldest generations make room for new ones.
pub struct Memo<T>(RwLock<Entries<T>>);

struct Entries<T> {
    by_place: BTreeMap<(u32, u16), (Arc<T>, usize)>,
    bytes: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RwLock::new(Entries { by_place: BTreeMap::new(), bytes: 0 }))
    }
}

impl<T> Memo<T> {
    /// The latest entry for a place, if it is still there.
    pub fn get(&self, place: (u32, u16)) -> Option<Arc<T>> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.by_place.get(&place).map(|entry| entry.0.clone())
    }

    /// Keeps an entry of so many bytes.
    pub fn put(&self, place: (u32, u16), entry: T, bytes: usize) {
        let entries = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        let replaced = entries.by_place.insert(place, (Arc::new(entry), bytes));
        entries.bytes = entries.bytes + bytes - replaced.map_or(0, |old| old.1);
        while entries.bytes > MOST_BYTES
            && let Some((_, (_, bytes))) = entries.by_place.pop_first()
        {
            entries.bytes -= bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_generations_stay() {
        let memo = Memo::default();
        for generation in [0, 1, 1, 1, 2, 3] {
            memo.put((generation, 0), generation, MOST_BYTES / 3);
        }
        let kept = [0, 1, 2, 3].map(|generation| memo.get((generation, 0)).as_deref().copied());
        assert_eq!(kept, [None, Some(1), Some(2), Some(3)]);
    }
}
