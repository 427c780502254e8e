//! A link repairs what it loses. What arrives and is of no use is refused by its number, and only
//! its sender knows what it should have been.

use super::context::Context;
use super::message::{Message, Refusal, Why};
use super::pull::Pull;
use crate::Header;
use crate::pick::{Class, Order, Pick};

pub(super) fn refuse(context: &mut Context, port: usize, header: Header, why: Why) {
    let Header { sequence, generation, .. } = header;
    Message::Refusal(Refusal { sequence, generation, why }).send(context, port);
}

/// A message of this node's that its receiver has refused.
pub(super) struct Refused {
    pub(super) generation: u32,
    pub(super) order: Order,
    /// Whether the receiver still lacks what it should have been.
    pub(super) again: bool,
    /// Whether packets of the generation have been taken out of the store.
    pub(super) purged: bool,
}

/// Takes a refusal. If it shows that unverified packets were bad, they are refused in turn.
pub(super) fn take(
    context: &mut Context,
    pull: &mut Pull,
    port: usize,
    refusal: Refusal,
) -> Option<Refused> {
    let (generation, order) = context.links.ports[port].recall(refusal.sequence)?;
    let is_same = generation == refusal.generation;
    let (again, is_bad) = match refusal.why {
        Why::Bad { again } => (again, true),
        // A plan can reach its receiver late, but a request cannot.
        Why::Unwanted => (!is_same || order.class == Class::Pushed, false),
        Why::NoRoom => (true, false),
        Why::Holds(name) => (!is_same || order.pick != Pick::Held(name), false),
        Why::HoldsAll => (!is_same, false),
    };
    if again {
        context.links.ports[port].refused_at = Some(context.now);
    }
    if let Pick::Material(_) = order.pick {
        if again {
            context.order(generation, order);
        }
        return None;
    }
    let disowned = is_bad.then(|| context.purge(generation, order.pick)).flatten();
    for &(port, header) in disowned.iter().flatten() {
        let again = !pull.shuns(context, generation, port);
        refuse(context, port, header, Why::Bad { again });
    }
    Some(Refused { generation, order, again, purged: disowned.is_some() })
}
