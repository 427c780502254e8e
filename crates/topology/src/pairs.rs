//! The links of a network in which all pairs can talk, worked out from the nodes' regions.

use std::sync::Arc;

/// Something for every pair of nodes, kept once for each pair of regions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AllPairs<T> {
    region_of: Arc<[usize]>,
    regions: usize,
    values: Arc<[T]>,
}

impl<T> AllPairs<T> {
    pub(crate) fn new(
        region_of: Vec<usize>,
        regions: usize,
        value: impl Fn(usize, usize) -> T,
    ) -> Self {
        let values = (0..regions * regions).map(|at| value(at / regions, at % regions)).collect();
        Self { region_of: region_of.into(), regions, values }
    }

    pub(crate) fn between(&self, one: usize, other: usize) -> &T {
        &self.values[self.region_of[one] * self.regions + self.region_of[other]]
    }

    pub(crate) fn map<U>(&self, change: impl Fn(&T) -> U) -> AllPairs<U> {
        let values = self.values.iter().map(change).collect();
        AllPairs { region_of: self.region_of.clone(), regions: self.regions, values }
    }

    /// The values for the pairs of regions that two different nodes have.
    pub(crate) fn in_use(&self) -> impl Iterator<Item = &T> {
        let mut nodes = vec![0; self.regions];
        self.region_of.iter().for_each(|&region| nodes[region] += 1);
        let is_used = move |at: usize| {
            let (one, other) = (at / self.regions, at % self.regions);
            nodes[one] > 0 && nodes[other] > usize::from(one == other)
        };
        self.values.iter().enumerate().filter(move |(at, _)| is_used(*at)).map(|(_, value)| value)
    }
}
