//! What a node does in an aggregate, beside passing messages on.

use super::message::Message;
use crate::{DropReason, Work};

/// What a job comes to, once it has ended.
pub(super) enum Outcome {
    Send(Message),
    Accept(Message),
    Drop(Message, DropReason),
    /// A sink has the function's outputs.
    Answer(Vec<i128>),
}

pub(super) trait Role: Send {
    /// Sees each message that reaches the node, or that another of its roles makes.
    fn see(&mut self, _message: &Message) {}

    /// Does a job's work, if there is any.
    fn work(&mut self, work: &mut Work) -> Option<Vec<Outcome>>;

    /// Learns that a job which accepted this message has ended.
    fn accepted(&mut self, _message: &Message) {}
}
