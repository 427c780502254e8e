//! A source, which signs its readings a message at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_schemes::HopSigner;
use morpho_schemes::function::Signer;

use super::keys::{Keys, statement};
use super::message::{Label, Message};
use super::plan::Plan;
use super::role::{Outcome, Role};
use crate::{Task, Work};

pub(super) struct Gateway {
    plan: Arc<Plan>,
    position: usize,
    dataset: u64,
    /// Of the whole dataset, of which it reads only its share.
    readings: Arc<[i64]>,
    unsigned: VecDeque<Label>,
    plain: Option<HopSigner>,
    /// Opened by its first job, which pays for that.
    function: Option<Signer>,
}

impl Gateway {
    pub(super) fn new(
        plan: &Arc<Plan>,
        position: usize,
        dataset: u64,
        readings: Arc<[i64]>,
    ) -> Self {
        let nonces = Stream::new(plan.task.seed, "reading nonces", dataset << 32 | position as u64);
        let plain = match &plan.keys {
            Keys::Plain(keys) => Some(keys.signer(position, nonces)),
            _ => None,
        };
        let unsigned = plan.packing.labels(position).collect();
        Self { plan: plan.clone(), position, dataset, readings, unsigned, plain, function: None }
    }

    /// Its next message.
    pub(super) fn sign(&mut self, meter: &mut Meter) -> Option<Message> {
        let (label, packing) = (self.unsigned.pop_front()?, &self.plan.packing);
        let indices = packing.indices(label);
        let values = &self.readings[indices.clone()];
        let mut body = packing.write_values(values);
        if let Some(signer) = &mut self.plain {
            let groups = body.chunks(packing.per_signature * packing.value_bytes());
            let sign = |(first, group)| signer.sign(&statement(self.dataset, first, group), meter);
            let firsts = indices.step_by(packing.per_signature);
            body.extend(Vec::from_iter(firsts.zip(groups).flat_map(sign)));
        } else if let Keys::Function(keys, _) = &self.plan.keys {
            let signer = match &mut self.function {
                Some(signer) => signer,
                unopened => unopened.insert(keys.signer(self.position, self.dataset, meter).ok()?),
            };
            match label {
                Label::Opening { .. } => body.extend(signer.header()),
                _ => body.extend(signer.sign(indices.start, values, meter).ok()?.concat()),
            }
        }
        Some(Message::new(label, body))
    }
}

impl Role for Gateway {
    fn work(&mut self, work: &mut Work) -> Option<Vec<Outcome>> {
        Some(vec![Outcome::Send(self.sign(work.meter(Task::Sign))?)])
    }
}
