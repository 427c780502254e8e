//! Which generations need attention.

use crate::short_set::ShortSet;

#[derive(Default)]
pub(crate) struct Agenda {
    /// Generations at which the strategy must look again.
    pub(crate) stale: Vec<u32>,
    /// Whether a packet that is kept at once leaves nothing to look at, until its generation is full.
    pub(crate) ignores_gains: bool,
    /// Generations with work for the CPU.
    pub(crate) runnable: ShortSet,
    /// Cores that run no job.
    pub(crate) free_cores: usize,
}

impl Agenda {
    #[inline]
    pub(crate) fn touch(&mut self, generation: u32) {
        if self.stale.last() != Some(&generation) {
            self.stale.push(generation);
        }
    }

    /// Whether the CPU, rather than a link, is what the node waits for.
    pub(crate) fn is_behind(&self) -> bool {
        self.free_cores == 0 && !self.runnable.is_empty()
    }
}
