//! What an aggregate is made from.

use std::sync::Arc;

use morpho_curve::Crypto;
use morpho_schemes::function::{self, Task};
use morpho_schemes::{Info, SchemeHandle};
use morpho_topology::Network;

use crate::{AttackSpec, Cpu, Refusal, Settings, Subject, Transport};

/// Routes are searched from each gateway.
const MOST_GATEWAYS: usize = 10_000;

/// A scheme from either of a registry's lists.
#[derive(Clone, Debug)]
pub enum AnyScheme {
    /// One that signs packets. In an aggregate, the readings are forwarded and the sinks compute.
    Packets(SchemeHandle),
    /// One under which a node proves a function's value.
    Function(function::Handle),
}

impl AnyScheme {
    /// Its name, features and known weaknesses.
    pub fn info(&self) -> &Info {
        match self {
            Self::Packets(scheme) => scheme.info(),
            Self::Function(scheme) => scheme.info(),
        }
    }
}

/// Everything that describes an aggregate.
#[derive(Clone)]
#[non_exhaustive]
pub struct Aggregation {
    /// The graph. Its sources are the task's gateways, in order.
    pub network: Network,
    /// The function, the readings' range and each gateway's share of them.
    pub task: Task,
    /// What the gateways read.
    pub readings: Arc<[i64]>,
    /// One processor per node.
    pub cpus: Vec<Cpu>,
    /// The scheme with which gateways sign.
    pub scheme: AnyScheme,
    /// The node that evaluates. By default, the first on the way that every gateway reaches.
    pub at: Option<usize>,
    /// Under a plain scheme, the readings that one signature covers.
    pub per_signature: usize,
    /// The backend that computes signatures.
    pub crypto: Crypto,
    /// Of these, the seed, the batch and what links promise apply.
    pub settings: Settings,
    /// The nodes that miscompute.
    pub attacks: Vec<AttackSpec>,
}

impl Aggregation {
    /// An honest aggregate with real signatures and default settings.
    pub fn new(
        network: Network,
        task: Task,
        readings: Arc<[i64]>,
        cpus: Vec<Cpu>,
        scheme: AnyScheme,
    ) -> Self {
        let (crypto, settings, attacks) = (Crypto::Real, Settings::default(), Vec::new());
        Self {
            network,
            task,
            readings,
            cpus,
            scheme,
            at: None,
            per_signature: 1,
            crypto,
            settings,
            attacks,
        }
    }

    pub(crate) fn check_parts(&self) -> Result<(), Refusal> {
        let Self { network, task, readings, settings, .. } = self;
        let (nodes, shares) = (network.nodes.len(), Vec::from_iter(task.shares()));
        let named = self.attacks.iter().map(|spec| spec.node).chain(self.at);
        let rules = [
            (shares.len() == network.sources.len(), "one share per source"),
            (
                shares.last().is_some_and(|last| last.end == readings.len()),
                "shares of all readings",
            ),
            (readings.len() == task.function.readings(), "the readings that its function takes"),
            (readings.iter().all(|value| task.range.contains(value)), "readings in its range"),
            (self.cpus.len() == nodes, "one processor per node"),
            (self.cpus.iter().all(|cpu| cpu.cores > 0), "a core each"),
            (settings.batch > 0 && self.per_signature > 0, "batches of at least 1"),
            (named.into_iter().all(|node| node < nodes), "nodes that it has"),
        ];
        let (subject, cause, fix) = if let Some((_, rule)) = rules.iter().find(|rule| !rule.0) {
            (Subject::Setup, "the setup is not valid".into(), format!("give it {rule}"))
        } else if shares.len() > MOST_GATEWAYS {
            let cause = format!("there are {} gateways", shares.len());
            (Subject::Setup, cause, format!("name at most {MOST_GATEWAYS} sources"))
        } else if settings.transport == Transport::Stream && !settings.feedback {
            let cause = "a stream needs acknowledgements, and there is no feedback";
            let fix = "turn feedback on, or use the transport `datagram`";
            (Subject::Strategy, cause.into(), fix.into())
        } else if let Some(spec) = self.attacks.iter().find(|spec| !spec.kind.is_on_aggregates()) {
            let cause = format!("the attack `{}` is on a transfer's packets", spec.kind.name());
            (Subject::Attack, cause, "on an aggregate, use `miscompute`".into())
        } else {
            return Ok(());
        };
        Err(Refusal::new(subject, cause, fix))
    }
}
