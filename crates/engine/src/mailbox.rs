//! What the schedule holds for one host between its turns.

use std::task::Waker;

use morpho_node::SimTime;

use crate::inbox::Delivery;

#[derive(Default)]
pub(crate) struct Mailbox {
    pub(crate) mail: Vec<Delivery>,
    /// While the host is busy, this counts only new mail.
    pub(crate) next_event: SimTime,
    /// The end of the turn that it has been called to.
    pub(crate) until: Option<SimTime>,
    pub(crate) task: Option<Waker>,
}

impl Mailbox {
    pub(crate) fn call(&mut self, until: SimTime) {
        (self.until, self.next_event) = (Some(until), SimTime::NEVER);
        self.task.iter().for_each(Waker::wake_by_ref);
    }
}
