//! What a transfer is made from.

use morpho_curve::Crypto;
use morpho_schemes::{Family, SchemeHandle};
use morpho_topology::Network;

use crate::{
    AttackSpec, Cpu, ForwarderFactory, Payload, Refusal, Settings, StrategyKind, Subject, Transport,
};

/// Everything that describes a transfer.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup {
    /// The graph, with its sources and sinks.
    pub network: Network,
    /// One file per source, all of one length. Each holds its blocks one after another.
    pub files: Vec<Payload>,
    /// One processor per node.
    pub cpus: Vec<Cpu>,
    /// The scheme with which sources sign.
    pub scheme: SchemeHandle,
    /// A scheme over plain bytes with which each node also signs what it sends.
    pub accountability: Option<SchemeHandle>,
    /// The backend that computes signatures.
    pub crypto: Crypto,
    /// How nodes code, forward and defend themselves.
    pub settings: Settings,
    /// What dishonest nodes do.
    pub attacks: Vec<AttackSpec>,
}

impl Setup {
    /// An honest transfer with real signatures and default settings, on equal processors.
    pub fn new(network: Network, files: Vec<Payload>, cpu: &Cpu, scheme: SchemeHandle) -> Self {
        let (cpus, settings) = (vec![cpu.clone(); network.nodes.len()], Settings::default());
        let (crypto, attacks) = (Crypto::Real, Vec::new());
        Self { network, files, cpus, scheme, accountability: None, crypto, settings, attacks }
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        let Self { network, files, settings, .. } = self;
        let rules = [
            (!files.is_empty() && files.len() == network.sources.len(), "one file per source"),
            (files.iter().all(|file| file.len() == files[0].len()), "files of one length"),
            (
                settings.blocks > 0
                    && files.iter().all(|file| file.len().is_multiple_of(settings.blocks as usize)),
                "files of whole blocks",
            ),
            (self.cpus.len() == network.nodes.len(), "one processor per node"),
            (self.cpus.iter().all(|cpu| cpu.cores > 0 && cpu.queue > 0), "a core and a queue each"),
            ((1..=1024).contains(&settings.generation_size), "a generation size of 1 to 1024"),
            (settings.redundancy > 0.0, "a redundancy above 0"),
            (settings.batch > 0, "a batch of at least 1"),
            (self.attacks.iter().all(|spec| spec.node < network.nodes.len()), "attackers it has"),
        ];
        match rules.iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Refusal::new(
                Subject::Setup,
                "the setup is not valid",
                format!("give it {rule}"),
            )),
            None if settings.transport == Transport::Stream && !settings.feedback => {
                Err(Refusal::new(
                    Subject::Strategy,
                    "a stream needs acknowledgements, and there is no feedback",
                    "turn feedback on, or use the transport `datagram`",
                ))
            }
            None if self.attacks.iter().any(|spec| spec.kind.is_on_aggregates()) => {
                let cause = "`miscompute` is an attack on an aggregate, and this is a transfer";
                Err(Refusal::new(Subject::Attack, cause, "use `payload`, or add an [aggregate]"))
            }
            None => self.check_accountability(),
        }
    }

    pub(super) fn is_tagged(&self) -> bool {
        self.scheme.info().family == Family::Generation
    }

    /// What the signatures in packets cover.
    pub(super) fn family(&self) -> Family {
        if self.is_tagged() { Family::Unsigned } else { self.scheme.info().family }
    }

    /// Refuses tags on generations where a sink could not reach a source along a path.
    pub(super) fn check_tags(
        &self,
        strategy: StrategyKind,
        factory: &dyn ForwarderFactory,
    ) -> Result<(), Refusal> {
        let (cause, fix) = if !self.is_tagged() {
            return Ok(());
        } else if strategy.chunks.is_some() || factory.transport().is_some() {
            let cause = format!("`{}` has every node check what it passes on", strategy.name());
            (cause, "use the strategy `planned` or `gossip`")
        } else if !self.settings.feedback {
            ("there is no feedback".into(), "turn feedback on")
        } else if self.network.is_complete() {
            ("all nodes are peers, with no paths to try".into(), "give each a number of peers")
        } else {
            return Ok(());
        };
        let name = self.scheme.info().name;
        let cause = format!("under `{name}` only sinks check, and turn to the source, but {cause}");
        Err(Refusal::new(Subject::Scheme, cause, format!("{fix}, or a scheme that signs packets")))
    }

    pub(super) fn block_bytes(&self) -> usize {
        self.files[0].len() / self.settings.blocks as usize
    }

    /// Refuses what would let an honest node be framed, or leave nothing to prove.
    fn check_accountability(&self) -> Result<(), Refusal> {
        let info = self.scheme.info();
        let refuse = |cause: String, fix| Err(Refusal::new(Subject::Accountability, cause, fix));
        if self.accountability.is_none() {
            Ok(())
        } else if info.designated || matches!(self.family(), Family::Unsigned | Family::Path) {
            let cause = format!(
                "under `{}` a third node cannot tell that a packet is polluted, so nothing can be proved",
                info.name
            );
            refuse(cause, "use a scheme that every node can verify, such as `bon09`")
        } else if self.network.is_complete() {
            let cause = "every node would show each proof to every other, as all are peers";
            refuse(cause.into(), "give each node a number of peers, such as 35")
        } else if self.settings.verify_probability < 1.0 {
            let cause = "a relay that does not verify every packet could be framed by those that it passes on";
            refuse(cause.into(), "verify at every hop, with probability 1")
        } else {
            Ok(())
        }
    }
}
