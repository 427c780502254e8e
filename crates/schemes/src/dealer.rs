//! A transfer's keys, once they have been made.

use std::fmt;
use std::sync::Arc;

use morpho_coding::Stream;

use crate::agent::{Agent, Role};

/// Holds a transfer's keys, and gives each node its own.
#[derive(Clone)]
pub struct Dealer(Arc<dyn Fn(usize, Stream) -> Box<dyn Role> + Send + Sync>);

impl Dealer {
    pub(crate) fn new<R: Role + 'static>(
        role: impl Fn(usize, Stream) -> R + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |node, stream| Box::new(role(node, stream))))
    }

    /// The agent of one node, holding exactly that node's keys.
    ///
    /// `weights` gives its batch weights and signing nonces. No attacker may know it, and it must
    /// serve nothing else.
    pub fn agent(&self, node: usize, weights: Stream) -> Agent {
        Agent::new(self.0(node, weights))
    }
}

impl fmt::Debug for Dealer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Dealer").finish_non_exhaustive()
    }
}
