//! The observer's verdict on a packet.

/// What the observer knows of a packet. It travels beside the bytes, not in them, and nodes pass
/// it on without acting on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// Links that its pollution has crossed, this one included; 0 if it is clean.
    hops: u16,
    injected: bool,
    /// Its signature is wrong, which its contents need not show.
    broken: bool,
}

impl Mark {
    /// The mark of an honest packet, and of any that the observer has not seen.
    pub const CLEAN: Self = Self { hops: 0, injected: false, broken: false };

    /// Whether the packet disagrees with the file, or has had its signature damaged.
    #[inline]
    pub fn is_polluted(self) -> bool {
        self.hops > 0
    }

    /// Whether an attack made this very packet, polluted or not.
    #[inline]
    pub fn is_injected(self) -> bool {
        self.injected
    }

    /// Links that its pollution has crossed since it was injected, this one included.
    pub fn hops(self) -> u16 {
        self.hops
    }

    pub(crate) fn polluted_share(marks: impl ExactSizeIterator<Item = Self>) -> f64 {
        let all = marks.len();
        marks.filter(|mark| mark.is_polluted()).count() as f64 / all as f64
    }

    /// What a combination inherits from two of its inputs.
    #[inline]
    pub(crate) fn merge(self, other: Self) -> Self {
        Self {
            hops: self.hops.max(other.hops),
            injected: false,
            broken: self.broken | other.broken,
        }
    }

    /// The mark that an attack's packet starts from.
    pub(crate) fn attacked(breaks_signature: bool) -> Self {
        Self { hops: 0, injected: true, broken: breaks_signature }
    }

    /// The mark after one more link, given whether the contents agree with the file.
    pub(crate) fn crossing(self, is_genuine: impl FnOnce() -> bool) -> Self {
        let polluted = self.broken || !is_genuine();
        Self { hops: if polluted { self.hops.saturating_add(1) } else { 0 }, ..self }
    }
}
