//! What nodes tell all others about the plan, and how that is signed.
//!
//! The signature is an ideal one: it has the size of Ed25519's and costs no time, and a node can
//! make only its own. A transfer needs a few for each failure.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::pick::Name;
use crate::strategy::context::Context;
use crate::strategy::message::Message;

/// One end of an arc says that a packet is overdue there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Complaint {
    pub(super) epoch: u32,
    pub(super) arc: u32,
    pub(super) generation: u32,
    pub(super) name: Name,
    /// The share of its planned rate at which the arc has run, in percent.
    pub(super) percent: u8,
}

/// All that a plan is made from, beside the description.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Facts {
    /// Arcs in order, each with the most bits per second to count on.
    pub(super) limits: Vec<(u32, u64)>,
    /// About how many generations are left.
    pub(super) generations: u32,
}

/// The leader starts an epoch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Notice {
    pub(super) epoch: u32,
    pub(super) first: u32,
    pub(super) facts: Facts,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Report {
    /// `serial` grows with each of an author's reports.
    Complaint {
        serial: u32,
        complaint: Complaint,
    },
    /// An arc that had fallen silent is heard again.
    Recovery {
        serial: u32,
        arc: u32,
    },
    Notice(Notice),
}

fn signature(context: &Context, author: u32, report: &[u8]) -> [[u8; 32]; 2] {
    let key = [context.description.seed.to_le_bytes(), u64::from(author).to_le_bytes()];
    let hash =
        Sha256::new_with_prefix("report").chain_update(key.as_flattened()).chain_update(report);
    [0, 1].map(|half| hash.clone().chain_update([half]).finalize().into())
}

impl Report {
    /// The report in `author`'s name, under this node's own signature.
    pub(super) fn signed_as(&self, context: &Context, author: usize) -> Message {
        let report = postcard::to_allocvec(self).unwrap_or_default();
        let signature = signature(context, context.node as u32, &report);
        Message::Signed { author: author as u32, report, signature }
    }

    pub(super) fn publish(&self, context: &mut Context) {
        self.signed_as(context, context.node).spread(context, None);
    }

    /// A report and its author, if the signature holds and the author could know what it says.
    pub(super) fn open(context: &Context, message: &Message) -> Option<(usize, Self)> {
        let Message::Signed { author, report, signature: claimed } = message else { return None };
        let is_signed = signature(context, *author, report) == *claimed;
        let (author, report) = (*author as usize, postcard::from_bytes(report).ok()?);
        let network = &context.description.network;
        let could_know = match report {
            Self::Notice(_) => author == network.sources[0],
            Self::Complaint { complaint: Complaint { arc, .. }, .. }
            | Self::Recovery { arc, .. } => {
                let arc = arc as usize;
                arc < network.arc_count()
                    && [network.tail(arc), network.head(arc)].contains(&author)
            }
        };
        (is_signed && could_know).then_some((author, report))
    }
}
