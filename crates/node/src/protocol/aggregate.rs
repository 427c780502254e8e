//! An aggregate as a driver sees it: a transfer of one generation, whose file is the true outputs.

use std::sync::{Arc, Once};

use morpho_coding::{Meter, Shape};
use morpho_curve::Crypto;
use morpho_schemes::{Family, Registry, Transfer};

use super::draft::{arcs_by_node, sink_positions};
use super::{Protocol, Purpose};
use crate::aggregate::{Packing, Plan, Routes};
use crate::blocks::Blocks;
use crate::codec::Code;
use crate::confirmation::FirstWays;
use crate::description::Defence;
use crate::service::Service;
use crate::{
    Aggregation, Description, Layout, Mode, Refusal, Settings, SimDuration, Subject, Transport,
};

/// What the sinks of an aggregate ask about and check.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AggregateFacts {
    /// The node that evaluates; `None` if the sinks compute.
    pub evaluator: Option<usize>,
    /// The bytes of all readings, without their signatures.
    pub reading_bytes: usize,
    /// The bytes of the proof or, if the sinks compute, of the readings with their signatures.
    pub proof_bytes: usize,
}

impl Aggregation {
    /// Makes the refusals of [`Protocol::aggregate`] without making keys, and otherwise gives the
    /// byte budget of a full message of readings.
    pub fn check(&self) -> Result<Layout, Refusal> {
        Ok(draft(self)?.0.layout)
    }
}

impl Protocol {
    /// Routes an aggregate and deals its keys.
    pub fn aggregate(setup: Aggregation) -> Result<Self, Refusal> {
        let (description, packing, routes) = draft(&setup)?;
        let broken = || Refusal::new(Subject::Setup, "the setup is not valid", "check its parts");
        let truth =
            setup.task.function.apply(&setup.readings, &mut Meter::new()).ok_or_else(broken)?;
        // The keys of a transfer, of which there are none.
        let unsigned = Registry::builtin().get("none").ok_or_else(broken)?;
        let dealer = unsigned.deal(&Transfer::example(Shape::new(1, 1), 1), Crypto::Model);
        let dealer = dealer.map_err(|_| broken())?;
        let Settings { seed, feedback, transport, slow_start, batch, .. } = setup.settings;
        let generation_size = description.sessions[0][0].1;
        let (description, reachable) = (Arc::new(description), routes.reachable.clone());
        Ok(Self {
            first_ways: Arc::new(FirstWays::new(&description)),
            purpose: Purpose::Aggregate(Arc::new(Plan::new(
                setup,
                description.clone(),
                packing,
                routes,
            )?)),
            description,
            model: (dealer.clone(), None),
            dealer,
            hop_keys: None,
            files: vec![Plan::file_of(&truth).into()],
            attacks: Vec::new(),
            settings: Settings {
                seed,
                feedback,
                transport,
                slow_start,
                batch,
                generation_size,
                mode: Mode::Routing,
                ..Settings::default()
            },
            reachable,
            // One job may take any time, and a run in which nothing is left to happen ends anyway.
            stall_time: SimDuration::from_nanos(u64::MAX),
            warmed: Once::new(),
        })
    }

    /// `None` for a transfer.
    pub fn aggregate_facts(&self) -> Option<AggregateFacts> {
        let Purpose::Aggregate(plan) = &self.purpose else { return None };
        Some(AggregateFacts {
            evaluator: plan.evaluator(),
            reading_bytes: plan.reading_bytes(),
            proof_bytes: plan.evidence_bytes(),
        })
    }
}

impl AggregateFacts {
    /// The function's outputs in the file that a sink of an aggregate decoded.
    pub fn outputs(file: &[u8]) -> Vec<i128> {
        Plan::outputs_of(file)
    }
}

fn draft(setup: &Aggregation) -> Result<(Description, Packing, Routes), Refusal> {
    setup.check_parts()?;
    let packing = Packing::new(setup)?;
    let description = describe(setup, packing.layout());
    let routes = Routes::new(setup, &description)?;
    Ok((description, packing, routes))
}

fn describe(setup: &Aggregation, layout: Layout) -> Description {
    let Aggregation { network, cpus, task, settings, .. } = setup;
    let Settings { seed, field, factors, feedback, batch, slow_start, .. } = *settings;
    let bytes = task.function.outputs().len() * size_of::<i128>();
    let (rows, family, redundancy) = (layout.rows_for(bytes), Family::Unsigned, 1.0);
    let (mode, generation_size, wanted_slots) = (Mode::Routing, rows, 0);
    let code =
        Code { mode, field, factors, family, seed, generation_size, redundancy, wanted_slots };
    Description {
        codec: code.codec(layout),
        defence: Defence {
            verify_probability: 0.0,
            batch,
            shrink_batches: false,
            quarantine: None,
        },
        costs: Default::default(),
        service: match settings.transport {
            Transport::Stream => Service::Stream { slow_start },
            _ if feedback => Service::Repaired,
            _ => Service::BestEffort,
        },
        blocks: Blocks { count: 1, interval: SimDuration::ZERO, bytes, generations: 1 },
        generations: 1,
        last_rows: rows,
        network: network.clone(),
        cpus: cpus.clone(),
        seed,
        feedback,
        redundancy,
        field,
        factors,
        family,
        is_tagged: false,
        implies_payloads: false,
        sessions: vec![vec![(network.sources[0], rows)]],
        layout,
        arcs: arcs_by_node(network),
        sink_positions: sink_positions(network),
        depth: Default::default(),
    }
}
