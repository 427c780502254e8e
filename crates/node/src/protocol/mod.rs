//! A transfer, set up: what its nodes know, their keys, and what only its driver may know.

mod aggregate;
mod bound;
mod draft;
mod fit;
mod rehearsal;
mod setup;

use std::sync::{Arc, Once};

use morpho_coding::Stream;
use morpho_schemes::{Dealer, Descriptor, Family, HopKeys, SchemeHandle};
use morpho_topology::{Network, Session};

pub use self::aggregate::AggregateFacts;
use self::draft::Draft;
pub use self::fit::MOST_GENERATION_BYTES;
use self::rehearsal::Rehearsal;
pub use self::setup::Setup;
use crate::aggregate::Plan;
use crate::confirmation::FirstWays;
use crate::{
    AttackSpec, Cpu, Description, ForwarderFactory, Layout, Outline, Part, Payload, Refusal,
    Settings, SimDuration, Subject,
};

/// What makes the nodes.
pub(crate) enum Purpose {
    Transfer(Box<dyn ForwarderFactory>),
    Aggregate(Arc<Plan>),
}

/// A transfer's description, strategy, keys, files and attackers. Each node gets its own part.
pub struct Protocol {
    pub(crate) description: Arc<Description>,
    pub(crate) purpose: Purpose,
    pub(crate) dealer: Dealer,
    pub(crate) hop_keys: Option<HopKeys>,
    /// The keys under `model`, with which costs are rehearsed.
    model: (Dealer, Option<HopKeys>),
    pub(crate) files: Vec<Payload>,
    pub(crate) attacks: Vec<AttackSpec>,
    settings: Settings,
    /// By position, whether every source has a path to a sink.
    reachable: Vec<bool>,
    stall_time: SimDuration,
    /// The ways along which sinks first turn to each source.
    pub(crate) first_ways: Arc<FirstWays>,
    warmed: Once,
}

impl Protocol {
    /// Plans a transfer and deals its keys.
    pub fn new(setup: Setup) -> Result<Self, Refusal> {
        Self::with_progress(setup, &mut |_| ())
    }

    /// The same, telling `progress` the share of the keys that are made, if they take seconds.
    pub fn with_progress(mut setup: Setup, progress: &mut dyn FnMut(f64)) -> Result<Self, Refusal> {
        setup.check()?;
        let (strategy, fanout) = setup.settings.strategy.choose();
        if let Some((key, chunks)) = strategy.chunks {
            let chunks = chunks(&setup.settings.tuning, setup.settings.generation_size);
            let block_bytes = setup.block_bytes();
            setup.settings.cut_blocks(block_bytes, chunks, key)?;
        }
        let sessions = sessions(&setup.network, &setup.scheme, &mut setup.settings)?;
        let Settings { mode, generation_size, factors, feedback, redundancy, .. } = setup.settings;
        let outline = Outline {
            network: &setup.network,
            generation_size,
            sessions: &sessions,
            recodes: mode.recodes(),
            feedback,
            redundancy,
            factors,
            fanout: setup.settings.fanout.or(fanout),
            verify_probability: setup.settings.verify_probability,
            tuning: &setup.settings.tuning,
            scheme: &setup.scheme,
        };
        let mut factory = (strategy.start)(&outline)?;
        setup.check_tags(strategy, &*factory)?;
        if setup.is_tagged() {
            setup.scheme.make_keys(&Draft::size(&setup, &outline, &*factory)?.1, progress);
        }
        // A plan depends on the packets' size, and their size on what the plan needs.
        let mut draft = Draft::new(&setup, &outline, &*factory)?;
        factory.prepare(&draft.description)?;
        loop {
            let (layout, transfer) = Draft::size(&setup, &outline, &*factory)?;
            if transfer.max_hops == draft.transfer.max_hops && layout == draft.description.layout {
                break;
            }
            let earlier = draft.description.layout;
            draft = Draft::new(&setup, &outline, &*factory)?;
            if layout != earlier {
                factory.prepare(&draft.description)?;
            }
        }
        let (dealer, hop_keys) = draft.keys(&setup)?;
        let (reachable, warmed) = (draft.description.reachable(|_| true), Once::new());
        let (description, Setup { files, attacks, settings, .. }) =
            (Arc::new(draft.description), setup);
        Ok(Self {
            stall_time: factory.stall_time(&description),
            first_ways: Arc::new(FirstWays::new(&description)),
            description,
            purpose: Purpose::Transfer(factory),
            dealer,
            hop_keys,
            model: draft.model,
            files,
            attacks,
            settings,
            reachable,
            warmed,
        })
    }

    /// Makes the shared tables and seeded files that are otherwise made on first use. They are
    /// set-up, which a driver that times jobs by the clock must keep out of them.
    pub fn warm_up(&self) {
        let Self { description, files, dealer, hop_keys, .. } = self;
        let rehearsal = Rehearsal { description, files, dealer, hop_keys: hop_keys.as_ref() };
        let sessions = 0..description.sessions.len() as u32;
        self.warmed.call_once(|| {
            files.iter().for_each(Payload::make_in_advance);
            sessions.for_each(|generation| drop(rehearsal.costs(generation)));
        });
    }

    /// The graph.
    #[inline]
    pub fn network(&self) -> &Network {
        &self.description.network
    }

    /// The settings. Sources that mix their files round the generation size down to equal shares.
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Each source's file.
    pub fn files(&self) -> &[Payload] {
        &self.files
    }

    /// A node's processor.
    #[inline]
    pub fn cpu(&self, node: usize) -> &Cpu {
        &self.description.cpus[node]
    }

    /// The byte budget of a data packet.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.description.layout
    }

    /// How many generations the files take.
    #[inline]
    pub fn generations(&self) -> u32 {
        self.description.generations
    }

    /// How many rows of a generation each of its sources fills. Only a block's last can be short.
    pub fn filled_rows(&self, generation: u32) -> usize {
        self.description.live(generation)
    }

    /// The sources' public keys and the generation ids; `None` unless a scheme signs packets.
    pub fn descriptor(&self) -> Option<&Descriptor> {
        self.dealer.descriptor()
    }

    /// Under accountability, every node's public key.
    pub fn hop_public_keys(&self) -> Option<Vec<Vec<u8>>> {
        self.hop_keys.as_ref().map(HopKeys::public_keys)
    }

    /// For each of a node's *ports*, the arc on which it sends; it receives on the reverse one.
    /// A complete network lists none: there a port is the peer's index.
    #[inline]
    pub fn ports(&self, node: usize) -> &[usize] {
        &self.description.arcs[node]
    }

    /// A node's position among the sinks, if it is one.
    pub fn sink_position(&self, node: usize) -> Option<usize> {
        self.description.sink_positions[node]
    }

    /// Whether every source has a path to the sink at this position.
    pub fn is_reachable(&self, sink: usize) -> bool {
        self.reachable.get(sink).is_none_or(|&reachable| reachable)
    }

    /// A time without progress at any node after which none can be expected.
    pub fn stall_time(&self) -> SimDuration {
        self.stall_time
    }

    /// Whether generations have tags, so that a sink counts one only once it has found that true.
    #[inline]
    pub fn is_tagged(&self) -> bool {
        self.description.is_tagged
    }

    /// By node, whether it does nothing until a packet reaches it, and so need not be made before.
    #[doc(hidden)]
    pub fn bystanders(&self) -> Vec<bool> {
        let network = self.network();
        let is_left_out = |node| match &self.purpose {
            Purpose::Transfer(factory) => factory.leaves_out(node),
            Purpose::Aggregate(_) => false,
        };
        let mut bystanders: Vec<bool> = (0..network.nodes.len()).map(is_left_out).collect();
        let attackers = self.attacks.iter().map(|attack| &attack.node);
        let others = network.sources.iter().chain(&network.sinks).chain(attackers);
        others.for_each(|&node| bystanders[node] = false);
        bystanders
    }

    /// The block that a generation belongs to.
    pub fn block(&self, generation: u32) -> u32 {
        self.description.blocks.locate(generation).0
    }

    /// Which bytes of which files a generation holds.
    pub fn parts(&self, generation: u32) -> impl Iterator<Item = Part> + use<> {
        self.description.parts(generation)
    }
}

impl AttackSpec {
    /// How the attack falls short of its name in this transfer, if it does.
    pub fn caveat(&self, protocol: &Protocol) -> Option<&'static str> {
        if let Purpose::Aggregate(plan) = &protocol.purpose {
            return (!plan.sends(self.node))
                .then_some("does nothing, as no route leaves that node");
        }
        let agent = protocol.dealer.agent(self.node, Stream::new(0, "unused", 0));
        self.kind.build().caveat(&protocol.description, &agent)
    }
}

/// Sources share generations if relays mix packets and the scheme can follow; else they take turns.
fn sessions(
    network: &Network,
    scheme: &SchemeHandle,
    settings: &mut Settings,
) -> Result<Vec<Session>, Refusal> {
    let (info, sources) = (scheme.info(), &network.sources);
    let recodes = settings.mode.recodes();
    if recodes
        && !matches!(info.family, Family::Unsigned | Family::Homomorphic | Family::Generation)
    {
        let cause = format!(
            "`{}` signs a packet's bytes, so its signature does not survive a relay's recoding",
            info.name
        );
        let fix =
            "use the mode `routing` or `source-only`, or a homomorphic scheme such as `bon09`";
        return Err(Refusal::new(Subject::Scheme, cause, fix));
    }
    let rows = settings.generation_size / sources.len();
    if !(recodes && info.multi_source && rows > 0) {
        return Ok(sources.iter().map(|&node| vec![(node, settings.generation_size)]).collect());
    }
    settings.generation_size = rows * sources.len();
    Ok(vec![sources.iter().map(|&node| (node, rows)).collect()])
}
