//! The two kinds of sink: one checks a proof, and the other checks every reading and computes.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_schemes::HopSigner;
use morpho_schemes::function::{Rejected, Verifier};

use super::keys::{CURRENT, Keys, statement};
use super::message::{Label, Message};
use super::plan::Plan;
use super::role::{Outcome, Role};
use crate::{DropReason, Task, Work};

pub(super) fn sink(plan: &Arc<Plan>, weights: Stream) -> Box<dyn Role> {
    let (plan, waiting) = (plan.clone(), VecDeque::new());
    let checker = match &plan.keys {
        Keys::Function(_, verifier) => {
            return Box::new(ProofSink { verifier: verifier.clone(), plan, weights, waiting });
        }
        // Checking takes no key of the sink's own.
        Keys::Plain(keys) => Some(keys.signer(usize::MAX, weights)),
        Keys::Unsigned => None,
    };
    let (values, missing) = (vec![0; plan.readings.len()], plan.packing.all_labels().collect());
    Box::new(ComputingSink { plan, checker, waiting, values: Some(values), missing })
}

struct ProofSink {
    plan: Arc<Plan>,
    verifier: Verifier,
    weights: Stream,
    waiting: VecDeque<Message>,
}

impl Role for ProofSink {
    fn see(&mut self, message: &Message) {
        self.waiting.extend((message.label == Label::Result).then(|| message.clone()));
    }

    fn work(&mut self, work: &mut Work) -> Option<Vec<Outcome>> {
        let (message, meter) = (self.waiting.pop_front()?, work.meter(Task::Verify));
        let read = self.plan.packing.read_result(&message.body).ok_or(Rejected::Malformed);
        let verified = read.and_then(|(outputs, proof)| {
            self.verifier.verify(CURRENT, &outputs, proof, &mut self.weights, meter)?;
            Ok(outputs)
        });
        Some(match verified {
            Ok(outputs) => vec![Outcome::Accept(message), Outcome::Answer(outputs)],
            Err(Rejected::Malformed) => vec![Outcome::Drop(message, DropReason::Malformed)],
            Err(_) => vec![Outcome::Drop(message, DropReason::Invalid)],
        })
    }
}

struct ComputingSink {
    plan: Arc<Plan>,
    /// `None` if readings are not signed.
    checker: Option<HopSigner>,
    waiting: VecDeque<Message>,
    /// `None` once it has computed.
    values: Option<Vec<i64>>,
    missing: BTreeSet<Label>,
}

impl ComputingSink {
    /// The messages that wait, as far as one batch goes, and at least one.
    fn next_batch(&mut self) -> Vec<Message> {
        let Plan { packing, description, .. } = &*self.plan;
        let mut signatures = 0;
        let fits = |message: &&Message| {
            signatures += packing.indices(message.label).len().div_ceil(packing.per_signature);
            signatures <= description.defence.batch
        };
        let count = self.waiting.iter().take_while(fits).count().max(1);
        self.waiting.drain(..count.min(self.waiting.len())).collect()
    }

    /// For each well-formed message, whether all its signatures hold.
    fn check(&mut self, messages: &[Message], meter: &mut Meter) -> Vec<bool> {
        let Plan { packing, description, .. } = &*self.plan;
        let mut verdicts = vec![true; messages.len()];
        let Some(checker) = &mut self.checker else { return verdicts };
        let mut signed = Vec::new();
        for (at, Message { label, body, .. }) in messages.iter().enumerate() {
            let (values, signatures) = body.split_at(packing.plain_bytes(*label));
            let groups = values.chunks(packing.per_signature * packing.value_bytes());
            let firsts = packing.indices(*label).step_by(packing.per_signature);
            let statements =
                firsts.zip(groups).map(|(first, group)| statement(CURRENT, first, group));
            let gateway = label.gateway().unwrap_or(usize::MAX);
            let each = statements.zip(signatures.chunks(packing.signature_bytes));
            signed.extend(each.map(|(statement, signature)| (at, gateway, statement, signature)));
        }
        for batch in signed.chunks(description.defence.batch) {
            let claims = Vec::from_iter(batch.iter().map(|it| (it.1, &it.2[..], it.3)));
            let found = batch.iter().zip(checker.verify(&claims, meter));
            found.for_each(|(signed, holds)| verdicts[signed.0] &= holds);
        }
        verdicts
    }
}

impl Role for ComputingSink {
    fn see(&mut self, message: &Message) {
        self.waiting.push_back(message.clone());
    }

    fn work(&mut self, work: &mut Work) -> Option<Vec<Outcome>> {
        if let Some(values) = self.values.take_if(|_| self.missing.is_empty()) {
            let outputs = self.plan.task.function.apply(&values, work.meter(Task::Evaluate))?;
            return Some(vec![Outcome::Answer(outputs)]);
        }
        let (mut outcomes, mut readable) = (Vec::new(), Vec::new());
        for message in self.next_batch() {
            match self.plan.packing.read_values(message.label, &message.body) {
                None => outcomes.push(Outcome::Drop(message, DropReason::Malformed)),
                _ if self.missing.contains(&message.label) => readable.push(message),
                _ => outcomes.push(Outcome::Drop(message, DropReason::Redundant)),
            }
        }
        let verdicts = self.check(&readable, work.meter(Task::Verify));
        outcomes.extend(readable.into_iter().zip(verdicts).map(|(message, holds)| match holds {
            true => Outcome::Accept(message),
            false => Outcome::Drop(message, DropReason::Invalid),
        }));
        Some(outcomes).filter(|outcomes| !outcomes.is_empty())
    }

    fn accepted(&mut self, &Message { label, ref body, .. }: &Message) {
        let packing = &self.plan.packing;
        if let Some((all, (values, _))) = self.values.as_mut().zip(packing.read_values(label, body))
            && self.missing.remove(&label)
        {
            all[packing.indices(label)].copy_from_slice(&values);
        }
    }
}
