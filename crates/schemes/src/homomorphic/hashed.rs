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
        self.prepare(generation, used(first, scalars), meter);
        let points = self.cache.get(generation.index).map_or(&[][..], Vec::as_slice);
        let term = |index: usize| Some((points[index]?, scalars[index - first]));
        let mut terms = Vec::with_capacity(used(first, scalars).count());
        terms.extend(used(first, scalars).filter_map(term));
        terms
    }

    /// Hashes whichever of these points are missing, together, which is cheaper than in turn.
    pub fn prepare(
        &mut self,
        generation: &Generation,
        indices: impl Iterator<Item = usize>,
        meter: &mut Meter,
    ) {
        let points = self.cache.get_or_insert_with(generation.index, Vec::new);
        let mut missing = Vec::with_capacity(indices.size_hint().1.unwrap_or(0));
        missing.extend(indices.filter(|&index| points.get(index).is_none_or(Option::is_none)));
        missing.sort_unstable();
        missing.dedup();
        points.resize(points.len().max(missing.last().map_or(0, |last| last + 1)), None);
        let label = |&index: &usize| generation.label(self.scheme, "row").number(index as u64);
        let labels: Vec<_> = missing.iter().map(label).collect();
        for (index, point) in missing.into_iter().zip(Hashed::all(&labels, meter)) {
            points[index] = Some(point);
        }
    }

    /// Frees a generation's points.
    pub fn forget(&mut self, generation: u32) {
        self.cache.forget(generation);
    }
}

/// The places of the non-zero scalars, counting from `first`.
pub(super) fn used(first: usize, scalars: &[Symbol]) -> impl Iterator<Item = usize> {
    (first..).zip(scalars).filter(|(_, scalar)| !scalar.is_zero()).map(|(index, _)| index)
}
