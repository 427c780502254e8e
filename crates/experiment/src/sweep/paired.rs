//! Differences between cells, seed by seed. What a seed does to both cancels, which leaves a far
//! narrower interval than their two means have.

use super::{
    manifest::Cell,
    statistics::{Estimate, StudentT},
    summary::{CellSummary, Summary},
};

impl CellSummary {
    /// Its goodput less that of `other`, over the seeds on which both have a run that counts.
    pub fn goodput_less(&self, other: &Self) -> Option<Estimate> {
        let difference = |(seed, own): (&usize, &f64)| Some(own - other.goodputs.get(seed)?);
        Estimate::of(self.goodputs.iter().filter_map(difference), &mut StudentT::default())
    }
}

impl Summary {
    /// The best cell that has no known forgery and completed every run.
    pub fn leader(&self) -> Option<(&Cell, &CellSummary)> {
        self.ranking().into_iter().find(|(cell, found)| {
            cell.known_forgery.is_none() && found.runs > 0 && found.complete_runs == found.runs
        })
    }
}
