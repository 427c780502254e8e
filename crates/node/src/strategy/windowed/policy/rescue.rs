//! The last resort, under every strategy: a neighbour that says it is stuck gets whatever must
//! raise its rank, and a node that cannot fill it asks all its own neighbours in turn.
//!
//! A node of higher rank always has something new for one of lower rank. The source has full rank,
//! so by induction full rank reaches the end of any honest path, whatever the plan says.

use super::view::View;
use crate::pick::Pick;

/// Serves the neighbours that are stuck, and says whether there are any.
#[inline]
pub(crate) fn serve(view: &mut View) -> bool {
    let (rank, size) = (view.buffer.rank() as u32, view.size() as u32);
    let mut any = false;
    for (port, lane) in view.lanes.iter_mut().enumerate() {
        let output = &mut lane.output;
        let Some(theirs) = output.peer.urgent_rank else { continue };
        any = true;
        if view.description.codec.slots().is_some() {
            let room = size.saturating_sub(theirs).saturating_sub(output.outstanding);
            for slot in output.missing(&view.buffer.slots).iter().take(room as usize) {
                output.order(port, Pick::Slot(slot), view.orders);
            }
            continue;
        }
        // Where sources share a generation, none has full rank, and a lower rank may still help.
        let shared = view.description.session(view.generation).len() > 1;
        let useful =
            rank.saturating_sub(theirs).max(u32::from(shared && rank > 0 && theirs < size));
        for _ in output.outstanding..useful {
            output.order(port, Pick::Any, view.orders);
        }
    }
    any
}
