//! What nodes tell all others about the plan.

use serde::{Deserialize, Serialize};

use crate::pick::Name;
use crate::strategy::context::Context;
use crate::strategy::message::Message;
use crate::strategy::signature::Signature;

const PURPOSE: &str = "report";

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
    /// The parties to those complaints, those in most disputes first.
    pub(super) suspects: Vec<u32>,
    /// The sinks that may themselves be the cause of the faults on their links.
    pub(super) doubted: Vec<u32>,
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
    /// The tail of an arc that has been complained of finds nothing wrong with it.
    Denial {
        serial: u32,
        arc: u32,
    },
    Notice(Notice),
}

impl Report {
    /// The report in `author`'s name, under this node's own signature.
    pub(super) fn signed_as(&self, context: &Context, author: usize) -> Message {
        let report = postcard::to_allocvec(self).unwrap_or_default();
        let mut signature = Signature::new(context, PURPOSE, &report);
        signature.author = author as u32;
        Message::Signed { report, signature }
    }

    pub(super) fn publish(&self, context: &mut Context) {
        self.signed_as(context, context.node).spread(context, None);
    }

    /// A report and its author, if the signature holds and the author could know what it says.
    pub(super) fn open(context: &Context, message: &Message) -> Option<(usize, Self)> {
        let Message::Signed { report, signature } = message else { return None };
        let author = signature.check(context, PURPOSE, report)?;
        let report = postcard::from_bytes(report).ok()?;
        let network = &context.description.network;
        let could_know = match report {
            Self::Notice(_) => author == network.sources[0],
            Self::Denial { arc, .. } => {
                (arc as usize) < network.arc_count() && network.tail(arc as usize) == author
            }
            Self::Complaint { complaint: Complaint { arc, .. }, .. }
            | Self::Recovery { arc, .. } => {
                let arc = arc as usize;
                arc < network.arc_count()
                    && [network.tail(arc), network.head(arc)].contains(&author)
            }
        };
        could_know.then_some((author, report))
    }
}
