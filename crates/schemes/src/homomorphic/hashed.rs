//! Points hashed from a generation's id, which tie a signature to its generation and rows.

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Backend, G1};

use crate::{Generation, GenerationCache};

/// One node's cache of the points H(generation id, i). A point is hashed when it is first needed,
/// so a packet that holds few rows pays for few.
#[derive(Debug)]
pub struct HashedPoints<B: Backend> {
    scheme: &'static str,
    cache: GenerationCache<Vec<Option<G1<B>>>>,
}

impl<B: Backend> HashedPoints<B> {
    /// An empty cache, in a scheme's own domain.
    pub fn new(scheme: &'static str) -> Self {
        Self { scheme, cache: GenerationCache::new() }
    }

    /// Each non-zero scalar with its point, ready for [`Element::msm`](morpho_curve::Element::msm).
    /// The scalars belong to the points `first`, `first + 1` and so on.
    pub fn terms(
        &mut self,
        generation: &Generation,
        first: usize,
        scalars: &[Symbol],
        meter: &mut Meter,
    ) -> Vec<(G1<B>, Symbol)> {
        let points = self.cache.get_or_insert_with(generation.index, Vec::new);
        if points.len() < first + scalars.len() {
            points.resize(first + scalars.len(), None);
        }
        let mut terms = Vec::with_capacity(scalars.len());
        for (index, &scalar) in (first..).zip(scalars) {
            if !scalar.is_zero() {
                let label = || generation.label(self.scheme, "row").number(index as u64);
                let point = points[index].get_or_insert_with(|| G1::<B>::hash(&label(), meter));
                terms.push((*point, scalar));
            }
        }
        terms
    }

    /// Frees a generation's points.
    pub fn forget(&mut self, generation: u32) {
        self.cache.forget(generation);
    }
}
