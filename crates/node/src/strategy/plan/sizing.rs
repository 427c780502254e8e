//! A transfer's first plan, which also says how packets are sized.

use std::sync::Arc;

use morpho_coding::{Factors, Symbol};

use super::choice::{Plan, Task};
use super::prices::Prices;
use crate::{Description, Outline, Refusal, Subject};

/// By arc, its rate if it delivers any data, and else 0.
pub(crate) fn full_rates(description: &Description) -> Vec<u64> {
    let network = &description.network;
    let rate = |arc| if description.delivers(arc) { network.link(arc).rate_bps } else { 0 };
    (0..network.arc_count()).map(rate).collect()
}

#[derive(Default)]
pub(crate) struct FirstPlan {
    is_made: bool,
    /// The most bits and hops that any plan so far has needed.
    bits: u32,
    depth: usize,
}

impl FirstPlan {
    /// Plans for packets of the present size. The first time, it may ask for wider coefficients.
    pub(crate) fn make(
        &mut self,
        description: &Description,
    ) -> Result<(Arc<Plan>, Arc<Prices>), Refusal> {
        let prices = Arc::new(Prices::new(description));
        let task = Task {
            description,
            prices: &prices,
            rates: full_rates(description),
            generations: description.blocks.burst(),
            only_trees: false,
            is_sized: std::mem::replace(&mut self.is_made, true),
        };
        let refusal =
            |error: morpho_topology::Error| Refusal::new(Subject::Strategy, error.cause, error.fix);
        let plan = Plan::new(&task).map_err(refusal)?;
        self.bits = self.bits.max(plan.coefficient_bits);
        self.depth = self.depth.max(plan.forecast.depth);
        Ok((Arc::new(plan), prices))
    }

    /// Room for one factor at the least, so that a later plan can merge.
    pub(crate) fn coefficient_bits(&self, outline: &Outline) -> u32 {
        match outline.factors {
            Factors::Narrow(bits) => bits.max(self.bits),
            _ => Symbol::BITS,
        }
    }

    /// Later plans and rescues stray from the first one's paths.
    pub(crate) fn most_hops(&self) -> usize {
        2 * self.depth.max(1) + 2
    }
}
