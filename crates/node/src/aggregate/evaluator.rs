//! The untrusted node, which gathers the readings and proves their function.
//!
//! It checks no signature: one that is wrong spoils the proof, and the sinks find that out.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::Meter;
use morpho_schemes::function::Reading;

use super::keys::Keys;
use super::message::{Label, Message};
use super::plan::Plan;
use super::role::{Outcome, Role};
use crate::{Mark, Task, Work};

pub(super) struct Evaluator {
    plan: Arc<Plan>,
    dataset: u64,
    /// The first well-formed copy of each.
    gathered: BTreeMap<Label, Message>,
    wanted: usize,
    has_evaluated: bool,
}

impl Evaluator {
    pub(super) fn new(plan: &Arc<Plan>, dataset: u64) -> Self {
        let (gathered, wanted) = (BTreeMap::new(), plan.packing.all_labels().count());
        Self { plan: plan.clone(), dataset, gathered, wanted, has_evaluated: false }
    }

    /// The result over the readings as `choose` leaves them, once all have come.
    pub(super) fn evaluate(
        &self,
        choose: impl FnOnce(&mut Vec<Reading>),
        meter: &mut Meter,
    ) -> Option<Message> {
        let Plan { keys: Keys::Function(keys, _), packing, .. } = &*self.plan else { return None };
        if self.gathered.len() < self.wanted {
            return None;
        }
        let (mut openings, mut readings) = (vec![&[][..]; packing.gateways()], Vec::new());
        for (&label, message) in &self.gathered {
            let (values, rest) = packing.read_values(label, &message.body)?;
            if let Label::Opening { gateway } = label {
                openings[gateway] = rest;
            }
            let signed = values.into_iter().zip(rest.chunks(packing.signature_bytes.max(1)));
            let reading = |(index, (value, signature))| Reading { index, value, signature };
            readings.extend(packing.indices(label).zip(signed).map(reading));
        }
        choose(&mut readings);
        let result = keys.evaluate(self.dataset, &openings, &readings, meter).ok()?;
        let body = packing.write_result(&result.outputs, &result.proof);
        let mark = self.gathered.values().fold(Mark::CLEAN, |all, part| all.merge(part.mark));
        Some(Message { mark, ..Message::new(Label::Result, body) })
    }
}

impl Role for Evaluator {
    fn see(&mut self, message: &Message) {
        let Message { label, ref body, .. } = *message;
        if label != Label::Result && self.plan.packing.read_values(label, body).is_some() {
            self.gathered.entry(label).or_insert_with(|| message.clone());
        }
    }

    fn work(&mut self, work: &mut Work) -> Option<Vec<Outcome>> {
        if self.has_evaluated || self.gathered.len() < self.wanted {
            return None;
        }
        self.has_evaluated = true;
        let result = self.evaluate(|_| (), work.meter(Task::Evaluate));
        let used = std::mem::take(&mut self.gathered).into_values().map(Outcome::Accept);
        Some(used.chain(result.map(Outcome::Send)).collect())
    }
}
