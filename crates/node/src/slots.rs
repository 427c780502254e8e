//! A set of small integers that needs no allocation while they stay below 64.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlotSet {
    low: u64,
    /// Never ends in a zero word, so that equal sets compare equal.
    high: Vec<u64>,
}

impl SlotSet {
    pub(crate) fn from_words(mut words: impl Iterator<Item = u64>) -> Self {
        let mut set = Self { low: words.next().unwrap_or(0), high: words.collect() };
        set.trim();
        set
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = u64> + Clone {
        std::iter::once(self.low).chain(self.high.iter().copied())
    }

    fn word(&self, at: usize) -> u64 {
        at.checked_sub(1).map_or(self.low, |at| self.high.get(at).copied().unwrap_or(0))
    }

    pub(crate) fn contains(&self, slot: u16) -> bool {
        self.word(usize::from(slot / 64)) >> (slot % 64) & 1 == 1
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.low == 0 && self.high.is_empty()
    }

    #[inline]
    pub(crate) fn insert(&mut self, slot: u16) {
        let bit = 1 << (slot % 64);
        match usize::from(slot / 64).checked_sub(1) {
            None => self.low |= bit,
            Some(at) => *self.high_word(at) |= bit,
        }
    }

    #[cold]
    fn high_word(&mut self, at: usize) -> &mut u64 {
        self.high.resize(self.high.len().max(at + 1), 0);
        &mut self.high[at]
    }

    pub(crate) fn remove(&mut self, slot: u16) {
        let bit = 1 << (slot % 64);
        match usize::from(slot / 64).checked_sub(1) {
            None => self.low &= !bit,
            Some(at) => {
                self.high.get_mut(at).into_iter().for_each(|word| *word &= !bit);
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        while self.high.pop_if(|word| *word == 0).is_some() {}
    }

    #[inline]
    fn merge(&self, other: &Self, merge: impl Fn(u64, u64) -> u64) -> Self {
        if self.high.is_empty() && other.high.is_empty() {
            return Self { low: merge(self.low, other.low), high: Vec::new() };
        }
        self.merge_long(other, merge)
    }

    #[cold]
    fn merge_long(&self, other: &Self, merge: impl Fn(u64, u64) -> u64) -> Self {
        let words = 1 + self.high.len().max(other.high.len());
        Self::from_words((0..words).map(|at| merge(self.word(at), other.word(at))))
    }

    #[inline]
    pub(crate) fn or(&self, other: &Self) -> Self {
        self.merge(other, |ours, theirs| ours | theirs)
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.merge(other, |ours, theirs| ours & !theirs)
    }

    #[inline]
    pub(crate) fn and(&self, other: &Self) -> Self {
        self.merge(other, |ours, theirs| ours & theirs)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u16> {
        let (mut at, mut word) = (0, self.low);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *self.high.get(at)?;
                at += 1;
            }
            let bit = word.trailing_zeros();
            word &= word - 1;
            Some((at * 64 + bit as usize) as u16)
        })
    }
}

impl FromIterator<u16> for SlotSet {
    fn from_iter<I: IntoIterator<Item = u16>>(slots: I) -> Self {
        let mut set = Self::default();
        slots.into_iter().for_each(|slot| set.insert(slot));
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use morpho_coding::Stream;

    use super::SlotSet;

    #[test]
    fn it_behaves_as_an_ordered_set_does() {
        let mut stream = Stream::new(1, "test", 0);
        for _ in 0..200 {
            let bound = 1 + stream.below(300);
            let mut draw = || (0..20).map(|_| stream.below(bound) as u16).collect::<BTreeSet<_>>();
            let (a, b) = (draw(), draw());
            let set = |slots: &BTreeSet<u16>| slots.iter().copied().collect::<SlotSet>();
            assert_eq!(set(&a).iter().collect::<BTreeSet<_>>(), a);
            assert_eq!(set(&a).or(&set(&b)), set(&(&a | &b)));
            assert_eq!(set(&a).and(&set(&b)), set(&(&a & &b)));
            let mut rest = set(&a);
            b.iter().for_each(|&slot| rest.remove(slot));
            assert_eq!(rest, set(&(&a - &b)));
            assert_eq!(rest, set(&a).minus(&set(&b)));
            assert!((0..400).all(|slot| set(&a).contains(slot) == a.contains(&slot)));
        }
    }
}
