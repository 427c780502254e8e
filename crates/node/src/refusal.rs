//! Why a transfer can be refused.

use morpho_schemes::Unsupported;

/// Why a transfer cannot be set up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {fix}")]
#[non_exhaustive]
pub struct Refusal {
    /// Which choice is at fault.
    pub subject: Subject,
    /// What is wrong.
    pub cause: String,
    /// What would work.
    pub fix: String,
}

/// The part of a [`Setup`](crate::Setup) that a [`Refusal`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// Its parts do not match.
    Setup,
    /// The packet does not fit.
    Packet,
    /// The scheme cannot do what is asked.
    Scheme,
    /// Nodes cannot be held accountable in this transfer.
    Accountability,
    /// The network cannot be planned.
    Strategy,
    /// An attack does not apply.
    Attack,
    /// An aggregate's function cannot be computed exactly.
    Function,
    /// The node that is to evaluate an aggregate is not on a way from the sources to the sinks.
    Evaluator,
}

impl Refusal {
    /// Says what is wrong, and what would work.
    pub fn new(subject: Subject, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { subject, cause: cause.into(), fix: fix.into() }
    }

    pub(crate) fn unsupported(subject: Subject, refused: Unsupported) -> Self {
        Self::new(subject, refused.reason, refused.remedy)
    }
}
