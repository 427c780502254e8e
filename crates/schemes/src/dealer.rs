//! A transfer's keys, once they have been made.

use std::fmt;
use std::sync::Arc;

use morpho_coding::Stream;

use crate::Descriptor;
use crate::agent::{Agent, Role};

/// Holds a transfer's keys, and gives each node its own.
#[derive(Clone)]
pub struct Dealer {
    descriptor: Option<Arc<Descriptor>>,
    role: Arc<dyn Fn(usize, Stream) -> Box<dyn Role> + Send + Sync>,
}

impl Dealer {
    pub(crate) fn new<R: Role + 'static>(
        role: impl Fn(usize, Stream) -> R + Send + Sync + 'static,
    ) -> Self {
        Self { descriptor: None, role: Arc::new(move |node, stream| Box::new(role(node, stream))) }
    }

    pub(crate) fn described_by(self, descriptor: Arc<Descriptor>) -> Self {
        Self { descriptor: Some(descriptor), ..self }
    }

    /// The public keys and generation ids; `None` if nothing is signed.
    pub fn descriptor(&self) -> Option<&Descriptor> {
        self.descriptor.as_deref()
    }

    /// The agent of one node, holding exactly that node's keys.
    ///
    /// `weights` gives its batch weights and signing nonces. No attacker may know it, and it must
    /// serve nothing else.
    pub fn agent(&self, node: usize, weights: Stream) -> Agent {
        Agent::new((self.role)(node, weights))
    }
}

impl fmt::Debug for Dealer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Dealer").finish_non_exhaustive()
    }
}
