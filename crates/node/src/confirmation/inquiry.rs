//! Finds the link at which a path failed, by nested reports.
//!
//! The inquiry goes towards the source. Each node puts its tally of the letters in question in
//! front of the report from upstream, and seals the whole with a key that it shares with the sink.
//! A relay can thus spoil no report without spoiling its neighbour's, and the first bad one lies
//! across a link that ends at an attacker, or is down or slow.

use bytes::Bytes;
use morpho_coding::Stream;
use serde::{Deserialize, Serialize};

use crate::sightings::{hash, route_hash};
use crate::strategy::Context;
use crate::wire::{Envelope, Route};
use crate::{SimDuration, Task};

/// A node's part of a report: its tally, and its seal.
pub(super) const LAYER_BYTES: usize = 32;
/// The most that a sink's question takes.
pub(super) const MOST_QUESTION_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Question {
    /// How long a node waits for the report, for each link between it and the source.
    hop_nanos: u64,
    serials: Vec<u32>,
}

/// An inquiry as one node has it.
pub(super) struct Inquiry {
    pub(super) envelope: Envelope,
    pub(super) question: Bytes,
    hop_time: SimDuration,
    tally: u128,
}

impl Inquiry {
    /// A sink's, about some of its requests.
    pub(super) fn open(
        context: &mut Context,
        (route, serial): (Route, u32),
        serials: Vec<u32>,
        hop_time: SimDuration,
    ) -> Option<Self> {
        let envelope =
            Envelope { route, is_outward: false, is_inquiry: true, serial, length: 0, offset: 0 };
        let question = Question { hop_nanos: hop_time.as_nanos(), serials };
        Self::read(context, envelope, postcard::to_allocvec(&question).ok()?.into())
    }

    /// `None` if the question is malformed.
    pub(super) fn read(context: &mut Context, envelope: Envelope, question: Bytes) -> Option<Self> {
        let bytes = question.get(..MOST_QUESTION_BYTES).unwrap_or(&question);
        let Question { hop_nanos, serials } = postcard::from_bytes(bytes).ok()?;
        let meter = context.work.meter(Task::Confirm);
        let tally = context.sightings.as_ref()?.tally(&envelope.route, &serials, meter);
        Some(Self { envelope, question, hop_time: SimDuration::from_nanos(hop_nanos), tally })
    }

    /// How long to wait for the report, so many links from the source.
    pub(super) fn patience(&self, links: usize) -> SimDuration {
        self.hop_time * links
    }

    /// This node's report, around what has come from upstream.
    pub(super) fn report(&self, context: &mut Context, upstream: &[u8]) -> Vec<u8> {
        let tally = self.tally.to_le_bytes();
        [&tally[..], &self.seal(context, context.node, &tally, upstream), upstream].concat()
    }

    /// The arc nearest to the sink whose far end has not vouched for what the sink saw.
    pub(super) fn judge(&self, context: &mut Context, mut report: &[u8]) -> Option<usize> {
        let tally = self.tally.to_le_bytes();
        self.envelope.route.iter().rev().map(|&arc| arc as usize).find(|&arc| {
            let Some((layer, upstream)) = report.split_at_checked(LAYER_BYTES) else { return true };
            report = upstream;
            let node = context.description.network.tail(arc);
            layer != [tally, self.seal(context, node, &tally, upstream)].as_flattened()
        })
    }

    /// It covers the question too, so that no relay can ask another in the sink's name.
    fn seal(&self, context: &mut Context, node: usize, tally: &[u8], upstream: &[u8]) -> [u8; 16] {
        let Context { description, work, .. } = context;
        let (Envelope { route, serial, .. }, meter) = (&self.envelope, work.meter(Task::Confirm));
        // A route's last arc names its sink.
        let pair = u64::from(route.last().copied().unwrap_or(0)) << 32 | node as u64;
        let mut key = [0; 32];
        Stream::new(description.seed, "inquiry keys", pair).fill(&mut key);
        let route = route_hash(route, meter).to_le_bytes();
        let asked = hash(&[&route, &serial.to_le_bytes(), &self.question], meter).to_le_bytes();
        hash(&[&key, &asked, tally, upstream], meter).to_le_bytes()
    }
}
