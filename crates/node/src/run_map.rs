//! An ordered map for keys that mostly follow one another, as a node's generations do.

use std::ops::{Bound, Range, RangeBounds};

/// Finds a key in one step while there is no gap below it or none above, and by bisection otherwise.
/// Removing the first moves all the others, so large values belong in boxes.
pub(crate) struct RunMap<V> {
    entries: Vec<(u32, V)>,
    /// The first key, if there is one, at hand for guessing.
    first: u32,
}

impl<V> Default for RunMap<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), first: 0 }
    }
}

impl<V> RunMap<V> {
    /// A key's place, or where it would go.
    #[inline(always)]
    fn place(&self, key: u32) -> Result<usize, usize> {
        let guess = key.wrapping_sub(self.first) as usize;
        match self.entries.get(guess) {
            Some(entry) if entry.0 == key => Ok(guess),
            _ if self.entries.is_empty() => Err(0),
            _ => self.bisect(key),
        }
    }

    #[inline(never)]
    fn bisect(&self, key: u32) -> Result<usize, usize> {
        let last = self.entries.last().map_or(0, |last| last.0);
        let Some(back) = last.checked_sub(key) else { return Err(self.entries.len()) };
        // Old keys may linger before a gap.
        if let Some(at) = self.entries.len().checked_sub(back as usize + 1)
            && self.entries[at].0 == key
        {
            return Ok(at);
        }
        self.entries.binary_search_by_key(&key, |entry| entry.0)
    }

    fn places(&self, keys: impl RangeBounds<u32>) -> Range<usize> {
        let before = |key| self.place(key).unwrap_or_else(|at| at);
        let after = |key| self.place(key).map_or_else(|at| at, |at| at + 1);
        let start = match keys.start_bound() {
            Bound::Included(&key) => before(key),
            Bound::Excluded(&key) => after(key),
            Bound::Unbounded => 0,
        };
        let end = match keys.end_bound() {
            Bound::Included(&key) => after(key),
            Bound::Excluded(&key) => before(key),
            Bound::Unbounded => self.entries.len(),
        };
        start..end.max(start)
    }

    #[inline]
    pub(crate) fn contains_key(&self, key: &u32) -> bool {
        self.place(*key).is_ok()
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: &u32) -> Option<&V> {
        self.place(*key).ok().map(|at| &self.entries[at].1)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, key: &u32) -> Option<&mut V> {
        self.place(*key).ok().map(|at| &mut self.entries[at].1)
    }

    pub(crate) fn insert(&mut self, key: u32, value: V) {
        match self.place(key) {
            Ok(at) => self.entries[at].1 = value,
            Err(at) => self.insert_at(at, key, value),
        }
    }

    fn insert_at(&mut self, at: usize, key: u32, value: V) {
        self.entries.insert(at, (key, value));
        self.note_first();
    }

    fn note_first(&mut self) {
        self.first = self.first().unwrap_or(0);
    }

    #[inline]
    pub(crate) fn get_or_insert_with(&mut self, key: u32, value: impl FnOnce() -> V) -> &mut V {
        let at = self.place(key).unwrap_or_else(|at| {
            self.insert_at(at, key, value());
            at
        });
        &mut self.entries[at].1
    }

    pub(crate) fn remove(&mut self, key: &u32) -> Option<V> {
        let (_, value) = self.entries.remove(self.place(*key).ok()?);
        self.note_first();
        Some(value)
    }

    pub(crate) fn first(&self) -> Option<u32> {
        self.entries.first().map(|entry| entry.0)
    }

    pub(crate) fn remove_below(&mut self, key: u32) {
        self.entries.drain(self.places(..key));
        self.note_first();
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (&u32, &V)> {
        self.range(..)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.iter().map(|entry| &entry.1)
    }

    pub(crate) fn range(
        &self,
        keys: impl RangeBounds<u32>,
    ) -> impl DoubleEndedIterator<Item = (&u32, &V)> {
        self.entries[self.places(keys)].iter().map(|(key, value)| (key, value))
    }

    pub(crate) fn range_mut(
        &mut self,
        keys: impl RangeBounds<u32>,
    ) -> impl Iterator<Item = (&u32, &mut V)> {
        let places = self.places(keys);
        self.entries[places].iter_mut().map(|(key, value)| (&*key, value))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use morpho_coding::Stream;

    use super::RunMap;

    #[test]
    fn it_behaves_as_an_ordered_map_does() {
        let mut stream = Stream::new(1, "test", 0);
        let (mut ours, mut theirs) = (RunMap::default(), BTreeMap::new());
        for step in 0..5000 {
            let [key, other] = [0; 2].map(|_| stream.below(20) as u32);
            if stream.chance(f64::from(step % 500) / 500.0) {
                ours.insert(key, step);
                theirs.insert(key, step);
            } else {
                assert_eq!(ours.remove(&key), theirs.remove(&key));
            }
            assert_eq!(ours.get(&other), theirs.get(&other));
            let (low, high) = (key.min(other), key.max(other));
            assert!(ours.range(low..=high).eq(theirs.range(low..=high)));
            assert!(ours.range_mut(low..high).eq(theirs.range_mut(low..high)));
            assert!(ours.iter().eq(theirs.iter()));
        }
    }
}
