//! The attack `miscompute`, which costs its node no CPU time.
//!
//! In place of each result or part of the readings that it sends, the node tries one lie after
//! another. The genuine message follows only if it leaves off before it has tried them all.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_schemes::function::Reading;

use super::evaluator::Evaluator;
use super::gateway::Gateway;
use super::keys::{CURRENT, EARLIER};
use super::message::{Label, Message};
use super::plan::Plan;
use super::role::Role;
use crate::{AttackSpec, Mark, SimTime};

#[derive(Clone, Copy)]
enum Lie {
    WrongValue,
    Omitted,
    Doubled,
    OtherDataset,
}

pub(super) struct Cheat {
    plan: Arc<Plan>,
    attacks: Vec<AttackSpec>,
    stream: Stream,
    /// The readings that have passed, with which it can evaluate as it likes.
    seen: Evaluator,
}

impl Cheat {
    /// `None` if the node is honest.
    pub(super) fn new(plan: &Arc<Plan>, node: usize) -> Option<Self> {
        let attacks = Vec::from_iter(plan.attacks.iter().copied().filter(|it| it.node == node));
        (!attacks.is_empty()).then(|| Self {
            plan: plan.clone(),
            attacks,
            stream: Stream::new(plan.description.seed, "miscompute", node as u64),
            seen: Evaluator::new(plan, CURRENT),
        })
    }

    pub(super) fn see(&mut self, message: &Message) {
        self.seen.see(message);
    }

    /// What it sends in place of a message.
    pub(super) fn replace(&mut self, now: SimTime, message: Message) -> Vec<Message> {
        // Another's lie goes on as it is, or a row of cheats would multiply them.
        if matches!(message.label, Label::Opening { .. }) || message.mark.is_polluted() {
            return vec![message];
        }
        let mut lies = [Lie::WrongValue, Lie::Omitted, Lie::Doubled, Lie::OtherDataset];
        self.stream.shuffle(&mut lies);
        let mut sent = Vec::new();
        for lie in lies {
            let is_active = |spec: &AttackSpec| now >= spec.start && spec.max_packets > 0;
            let mut active = (0..self.attacks.len()).filter(|&at| is_active(&self.attacks[at]));
            let Some(at) = active.find(|&at| self.stream.chance(self.attacks[at].probability))
            else {
                sent.push(message);
                return sent;
            };
            if let Some(body) = self.tell(lie, &message).filter(|body| *body != message.body) {
                self.attacks[at].max_packets -= 1;
                sent.push(Message {
                    mark: Mark::attacked(true),
                    ..Message::new(message.label, body)
                });
            }
        }
        if sent.is_empty() { vec![message] } else { sent }
    }

    /// `None` if it lacks what this lie takes.
    fn tell(&mut self, lie: Lie, message: &Message) -> Option<Vec<u8>> {
        let mut body = message.body.to_vec();
        match (lie, message.label) {
            (Lie::WrongValue, _) => *body.first_mut()? ^= 1,
            (Lie::OtherDataset, label) => {
                let recorded = self.plan.recorded.get_or_init(|| earlier_dataset(&self.plan));
                body = recorded.get(&label)?.body.to_vec();
            }
            (_, Label::Result) => {
                let index = self.reading_in_use()?;
                let choose = |readings: &mut Vec<Reading>| match lie {
                    Lie::Omitted => drop(readings.remove(index)),
                    _ => readings.push(readings[index]),
                };
                body = self.seen.evaluate(choose, &mut Meter::new())?.body.to_vec();
            }
            (_, label) => {
                // The first signature's readings are left out, or also take the next one's place.
                let packing = &self.plan.packing;
                let mut signatures = body.split_off(packing.plain_bytes(label).min(body.len()));
                let values = packing.per_signature * packing.value_bytes();
                for (part, width) in
                    [(&mut body, values), (&mut signatures, packing.signature_bytes)]
                {
                    match lie {
                        Lie::Omitted => drop(part.drain(..width.min(part.len()))),
                        _ if part.len() >= 2 * width => part.copy_within(..width, width),
                        _ => return None,
                    }
                }
                body.extend(signatures);
            }
        }
        Some(body)
    }

    /// One of the readings that the function depends on.
    fn reading_in_use(&mut self) -> Option<usize> {
        let terms = self.plan.task.function.outputs().first()?.terms();
        let forms = terms.iter().filter_map(|(_, factors)| factors.first());
        let used = Vec::from_iter(forms.flat_map(|form| form.weights()).map(|&(index, _)| index));
        used.get(self.stream.below(used.len().max(1) as u64) as usize).copied()
    }
}

/// Every message of an honest run over other readings in the same range.
fn earlier_dataset(plan: &Arc<Plan>) -> BTreeMap<Label, Message> {
    let (mut stream, range) =
        (Stream::new(plan.task.seed, "earlier readings", 0), &plan.task.range);
    let choices = range.end().abs_diff(*range.start()).saturating_add(1);
    let draw = |_| range.start().wrapping_add_unsigned(stream.below(choices));
    let readings: Arc<[i64]> = (0..plan.readings.len()).map(draw).collect();
    let (mut evaluator, mut messages) = (Evaluator::new(plan, EARLIER), Vec::new());
    for position in 0..plan.packing.gateways() {
        let mut gateway = Gateway::new(plan, position, EARLIER, readings.clone());
        messages.extend(std::iter::from_fn(|| gateway.sign(&mut Meter::new())));
    }
    messages.iter().for_each(|message| evaluator.see(message));
    messages.extend(evaluator.evaluate(|_| (), &mut Meter::new()));
    messages.into_iter().map(|message| (message.label, message)).collect()
}
