//! An aggregate, set up. Each node's roles take their own parts of it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use morpho_schemes::function::Task;

use super::keys::Keys;
use super::message::{Label, Message};
use super::packing::Packing;
use super::routes::Routes;
use super::setup::Aggregation;
use crate::{AttackSpec, Description, Refusal};

pub(crate) struct Plan {
    pub(super) description: Arc<Description>,
    pub(super) task: Task,
    pub(super) packing: Packing,
    pub(super) routes: Routes,
    pub(super) keys: Keys,
    pub(super) readings: Arc<[i64]>,
    pub(super) attacks: Vec<AttackSpec>,
    /// What the network carried for the earlier dataset, worked out when a cheat first replays it.
    pub(super) recorded: OnceLock<BTreeMap<Label, Message>>,
}

impl Plan {
    pub(crate) fn new(
        setup: Aggregation,
        description: Arc<Description>,
        packing: Packing,
        routes: Routes,
    ) -> Result<Self, Refusal> {
        let keys = Keys::deal(&setup)?;
        let Aggregation { task, readings, attacks, .. } = setup;
        Ok(Self {
            description,
            task,
            packing,
            routes,
            keys,
            readings,
            attacks,
            recorded: OnceLock::new(),
        })
    }

    pub(crate) fn evaluator(&self) -> Option<usize> {
        self.routes.evaluator
    }

    pub(crate) fn sends(&self, node: usize) -> bool {
        self.routes.sends(node)
    }

    pub(crate) fn reading_bytes(&self) -> usize {
        self.packing.reading_bytes()
    }

    pub(crate) fn evidence_bytes(&self) -> usize {
        self.packing.evidence_bytes()
    }

    /// Outputs as the file that a sink decodes, so that a driver can judge them as it does any.
    pub(crate) fn file_of(outputs: &[i128]) -> Vec<u8> {
        outputs.iter().flat_map(|output| output.to_le_bytes()).collect()
    }

    pub(crate) fn outputs_of(file: &[u8]) -> Vec<i128> {
        file.as_chunks().0.iter().map(|&bytes| i128::from_le_bytes(bytes)).collect()
    }
}
