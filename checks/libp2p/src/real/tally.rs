//! What is counted at a node.

use std::io;
use std::sync::{Arc, Mutex};

use libp2p_gossipsub::{
    DataTransform, IdentityTransform, Message, MessageId, RawMessage, TopicHash,
};
use tokio::time::Instant;

use super::lock;

#[derive(Default)]
pub struct Tally {
    /// Every whole message received, first or not.
    pub copies: usize,
    pub published: Vec<(MessageId, Instant)>,
    pub validated: Vec<(MessageId, Instant)>,
    pub peers: usize,
    /// The mesh's size when the warm-up ended.
    pub mesh: usize,
    /// What makes the run worthless.
    pub fault: Option<String>,
}

/// Gossipsub transforms each copy before it asks whether it has seen it.
pub struct Counter(pub Arc<Mutex<Tally>>);

impl DataTransform for Counter {
    fn inbound_transform(&self, message: RawMessage) -> io::Result<Message> {
        lock(&self.0).copies += 1;
        IdentityTransform.inbound_transform(message)
    }

    fn outbound_transform(&self, _: &TopicHash, data: Vec<u8>) -> io::Result<Vec<u8>> {
        Ok(data)
    }
}
