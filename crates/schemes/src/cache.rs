//! What a node remembers about generations, within a bound.

use std::collections::BTreeMap;

/// A value for each generation in use. When it is full, the least recently used one goes.
#[derive(Clone, Debug)]
pub struct GenerationCache<T> {
    entries: BTreeMap<u32, (u64, T)>,
    uses: u64,
}

impl<T> GenerationCache<T> {
    /// The most generations held: more than a transfer's window on any realistic link.
    pub const CAPACITY: usize = 4096;

    /// An empty cache, which allocates nothing.
    pub fn new() -> Self {
        Self { entries: BTreeMap::new(), uses: 0 }
    }

    /// The generation's value, if it is held.
    pub fn get(&self, generation: u32) -> Option<&T> {
        self.entries.get(&generation).map(|(_, value)| value)
    }

    /// The generation's value, made first if it is not held. This counts as a use.
    pub fn get_or_insert_with(&mut self, generation: u32, make: impl FnOnce() -> T) -> &mut T {
        if self.entries.len() >= Self::CAPACITY && !self.entries.contains_key(&generation) {
            let oldest = self.entries.iter().min_by_key(|(_, (used, _))| *used);
            if let Some((&oldest, _)) = oldest {
                self.entries.remove(&oldest);
            }
        }
        self.uses += 1;
        let entry = self.entries.entry(generation);
        let (used, value) = entry.or_insert_with(|| (0, make()));
        *used = self.uses;
        value
    }

    /// Drops the generation's value.
    pub fn forget(&mut self, generation: u32) {
        self.entries.remove(&generation);
    }
}

impl<T> Default for GenerationCache<T> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_the_least_recently_used_generation() {
        let capacity = GenerationCache::<u32>::CAPACITY as u32;
        let mut cache = GenerationCache::new();
        for generation in (0..capacity).chain([0, capacity]) {
            cache.get_or_insert_with(generation, || generation);
        }
        assert_eq!(cache.entries.len(), capacity as usize);
        assert_eq!([0, 1, 2].map(|g| cache.get(g)), [Some(&0), None, Some(&2)]);
    }
}
