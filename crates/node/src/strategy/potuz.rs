//! Coded gossip as Potuz (2025) proposes it: a block is one generation, and each node sends once,
//! a different combination to each of many peers, in the round after its first chunks come.
//!
//! The proposal counts rounds. Here a node takes a round to be over when the chunks that were sent
//! with its first should have come too. Nothing is asked for.

use std::collections::BTreeMap;

use super::context::Context;
use super::interface::{Forwarder, ForwarderFactory, Gain, Outline};
use super::kind::StrategyKind;
use super::plan::{Prices, longest_silence};
use crate::store::Finished;
use crate::{Description, Refusal, SimDuration, SimTime};

const USUAL_FANOUT: usize = 40;

pub(super) const KIND: StrategyKind = StrategyKind::new(
    "potuz",
    "Send one combination to each of many peers, once, soon after a block's first chunks come.",
    start,
)
.with_chunks("coding.generation_size", |_, generation_size| generation_size)
.with_defaults(&[("coding.generation_size", "10"), ("security.scheme", "homomorphic-hash")]);

struct Factory {
    fanout: usize,
    round: SimDuration,
}

fn start(outline: &Outline) -> Result<Box<dyn ForwarderFactory>, Refusal> {
    outline.needs_every_check("potuz")?;
    outline.require(
        outline.recodes || outline.generation_size == 1,
        || {
            "`potuz` sends a peer one chunk, which is of little use unless it is a combination"
                .into()
        },
        "use the mode `recode`, or a generation size of 1 for whole blocks",
    )?;
    let fanout = outline.fanout.unwrap_or(USUAL_FANOUT);
    Ok(Box::new(Factory { fanout, round: SimDuration::ZERO }))
}

impl ForwarderFactory for Factory {
    fn build(&self, _: usize) -> Box<dyn Forwarder> {
        let (due, sent, forgotten) = Default::default();
        Box::new(Potuz { fanout: self.fanout, round: self.round, next: 0, due, sent, forgotten })
    }

    /// A round is half the mean delay, and the time that the median node takes to send.
    fn prepare(&mut self, description: &Description) -> Result<(), Refusal> {
        let (network, bytes) = (&description.network, description.layout.ip_bytes());
        let sending = |arc: usize| {
            let (tail, link) = (network.tail(arc), network.link(arc));
            let peers = self.fanout.min(description.port_count(tail));
            let shared = network.nodes[tail]
                .uplink_bps
                .map(|rate| SimDuration::on_wire(bytes * peers, rate));
            shared.unwrap_or_default().max(SimDuration::on_wire(bytes, link.rate_bps))
        };
        let mut times: Vec<SimDuration> = description.typical_arcs().map(sending).collect();
        times.sort_unstable();
        let delays = description.typical_arcs().map(|arc| network.link(arc).delay_ns as f64 * 1e-9);
        let mean_delay = SimDuration::from_secs(delays.sum::<f64>() / times.len().max(1) as f64);
        self.round = mean_delay / 2 + times.get(times.len() / 2).copied().unwrap_or_default();
        Ok(())
    }

    fn stall_time(&self, description: &Description) -> SimDuration {
        description.longest_stall()
            + longest_silence(description, &Prices::new(description))
            + self.round * 4
    }
}

struct Potuz {
    fanout: usize,
    round: SimDuration,
    /// The next generation to start, if it is the node's own.
    next: u32,
    /// By generation, when the round of its first chunk ends.
    due: BTreeMap<u32, SimTime>,
    sent: Finished,
    forgotten: Finished,
}

impl Potuz {
    fn forget(&mut self, context: &mut Context) {
        let open = context.store.generations.iter().map(|(&generation, _)| generation);
        let is_spent =
            |&generation: &u32| self.sent.contains(generation) && context.is_through(generation);
        for generation in open.filter(is_spent).collect::<Vec<_>>() {
            context.forget(generation);
            self.forgotten.insert(generation);
        }
    }
}

impl Forwarder for Potuz {
    fn handle_timeout(&mut self, context: &mut Context) {
        let (now, started) = (context.now, context.description.blocks.started(context.now));
        self.forget(context);
        for generation in std::mem::replace(&mut self.next, started)..started {
            if context.description.own_rows(context.node, generation) > 0 {
                context.produce(generation);
            }
        }
        for (generation, _) in self.due.extract_if(.., |_, due| *due <= now) {
            self.sent.insert(generation);
            for port in context.sample(context.outputs(), self.fanout) {
                context.send(port, generation, 0);
            }
        }
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        self.due.values().copied().min()
    }

    fn handle_gain(&mut self, context: &mut Context, Gain { generation, .. }: Gain) {
        if !self.sent.contains(generation) {
            let due = self.due.entry(generation).or_insert(context.now + self.round);
            if context.missing(generation) == 0 {
                *due = context.now;
            }
        }
    }

    fn admit(&mut self, context: &mut Context, generation: u32) -> bool {
        generation < context.description.blocks.started(context.now)
            && !self.forgotten.contains(generation)
    }
}
