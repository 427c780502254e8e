//! Points hashed from a generation's id, which tie a signature to its generation and rows.

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Backend, Hashed};

use crate::{Generation, GenerationCache};

/// One node's cache of the points H(generation id, i). A point is hashed when it is first needed,
/// so a packet that holds few rows pays for few.
#[derive(Debug)]
pub struct HashedPoints<B: Backend> {
    scheme: &'static str,
    cache: GenerationCache<Vec<Option<Hashed<B>>>>,
}

impl<B: Backend> HashedPoints<B> {
    /// An empty cache, in a scheme's own domain.
    pub fn new(scheme: &'static str) -> Self {
        Self { scheme, cache: GenerationCache::new() }
    }

    /// Each non-zero scalar with its point, ready for [`Hashed::msm`].
    /// The scalars belong to the points `first`, `first + 1` and so on.
    pub fn terms(
        &mut self,
        generation: &Generation,
        first: usize,
        scalars: &[Symbol],
        meter: &mut Meter,
    ) -> Vec<(Hashed<B>, Symbol)> {
        let points = self.cache.get_or_insert_with(generation.index, Vec::new);
        if points.len() < first + scalars.len() {
            points.resize(first + scalars.len(), None);
        }
        let used = || (first..).zip(scalars).filter(|(_, scalar)| !scalar.is_zero());
        let missing: Vec<usize> = used().map(|(i, _)| i).filter(|&i| points[i].is_none()).collect();
        let label = |&index: &usize| generation.label(self.scheme, "row").number(index as u64);
        let labels: Vec<_> = missing.iter().map(label).collect();
        for (index, point) in missing.into_iter().zip(Hashed::all(&labels, meter)) {
            points[index] = Some(point);
        }
        used().filter_map(|(index, &scalar)| Some((points[index]?, scalar))).collect()
    }

    /// Frees a generation's points.
    pub fn forget(&mut self, generation: u32) {
        self.cache.forget(generation);
    }
}
