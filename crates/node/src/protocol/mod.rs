//! A transfer, set up: what its nodes know, their keys, and what only its driver may know.

mod bound;
mod fit;
mod rehearsal;
mod setup;

use std::sync::{Arc, Once};

use morpho_coding::{Shape, Stream};
use morpho_curve::Crypto;
use morpho_schemes::{Dealer, Family, HopKeys, SchemeHandle, Transfer};
use morpho_topology::{Network, Session};

use self::rehearsal::Rehearsal;
pub use self::setup::Setup;
use crate::description::Defence;
use crate::{
    AttackSpec, Cpu, Description, ForwarderFactory, Layout, Outline, Part, Payload, Refusal,
    Settings, SimDuration, Subject,
};

/// A transfer's description, strategy, keys, files and attackers. Each node gets its own part.
pub struct Protocol {
    pub(crate) description: Arc<Description>,
    pub(crate) factory: Box<dyn ForwarderFactory>,
    pub(crate) dealer: Dealer,
    pub(crate) hop_keys: Option<HopKeys>,
    pub(crate) files: Vec<Payload>,
    pub(crate) attacks: Vec<AttackSpec>,
    settings: Settings,
    /// By position, whether every source has a path to a sink.
    reachable: Vec<bool>,
    warmed: Once,
}

impl Protocol {
    /// Plans a transfer and deals its keys.
    pub fn new(setup: Setup) -> Result<Self, Refusal> {
        setup.check()?;
        let Setup { network, files, cpus, scheme, accountability, crypto, mut settings, attacks } =
            setup;
        let sessions = sessions(&network, &scheme, &mut settings)?;
        let Settings { seed, mode, generation_size, factors, feedback, redundancy, .. } = settings;
        let (strategy, fanout) = settings.strategy.choose();
        let outline = Outline {
            network: &network,
            generation_size,
            sessions: &sessions,
            recodes: mode.recodes(),
            feedback,
            redundancy,
            factors,
            fanout,
        };
        let mut factory = (strategy.start)(&outline)?;

        let mut transfer = for_scheme(&network, &settings, &sessions, files[0].len());
        transfer.max_hops = factory.most_hops(&outline).min(network.nodes.len() - 1);
        let hop_keys = |crypto| {
            let deal = |scheme: &SchemeHandle| scheme.hop_keys(&transfer, crypto);
            let dealt = accountability.as_ref().map(deal).transpose();
            dealt.map_err(|why| Refusal::unsupported(Subject::Accountability, why))
        };
        let real_hop_keys = hop_keys(crypto)?;
        let model_hop_keys =
            if crypto == Crypto::Model { real_hop_keys.clone() } else { hop_keys(Crypto::Model)? };
        let coefficient_bits = |size, factors| match mode.recodes() {
            true => {
                factory.coefficient_bits(&Outline { generation_size: size, factors, ..outline })
            }
            false => 0,
        };
        let layout = fit::Fit {
            settings: &settings,
            scheme: &scheme,
            transfer: &mut transfer,
            mtu: network.data_arcs().map(|arc| network.link(arc).mtu).min().unwrap_or(1500),
            coefficient_bits: &coefficient_bits,
            accountability_bytes: real_hop_keys.as_ref().map_or(0, HopKeys::signature_bytes),
        }
        .layout()?;
        let per_source = files[0].len().div_ceil(sessions[0][0].1 * layout.payload_bytes).max(1);
        transfer.generations = u32::try_from(per_source * sessions.len())
            .ok()
            .filter(|&count| count < 1 << 31)
            .ok_or_else(|| {
                let cause = "the transfer would take more than 2^31 generations";
                Refusal::new(Subject::Packet, cause, "use larger packets or generations")
            })?;
        let deal = |crypto| {
            scheme.deal(&transfer, crypto).map_err(|why| Refusal::unsupported(Subject::Scheme, why))
        };
        let dealer = deal(crypto)?;
        let model = if crypto == Crypto::Model { dealer.clone() } else { deal(Crypto::Model)? };

        let mut arcs = vec![Vec::new(); network.nodes.len()];
        for arc in (0..network.arc_count()).filter(|&arc| network.carries_data(arc & !1)) {
            arcs[network.tail(arc)].push(arc);
        }
        let mut sink_positions = vec![None; network.nodes.len()];
        network.sinks.iter().enumerate().for_each(|(at, &node)| sink_positions[node] = Some(at));
        let Settings { verify_probability, batch, shrink_batches, quarantine, .. } = settings;
        let family = scheme.info().family;
        let mut description = Description {
            codec: mode.codec(layout, family, factors, seed, factory.slots(&outline)),
            defence: Defence { verify_probability, batch, shrink_batches, quarantine },
            costs: Default::default(),
            file_bytes: files[0].len(),
            generations: transfer.generations,
            network,
            cpus,
            seed,
            feedback,
            redundancy,
            factors,
            family,
            sessions,
            layout,
            arcs,
            sink_positions,
        };
        let (hop_keys, rehearsed) = (real_hop_keys, model_hop_keys.as_ref());
        description.costs = Rehearsal {
            description: &description,
            files: &files,
            dealer: &model,
            hop_keys: rehearsed,
        }
        .costs(0);
        factory.prepare(&description);
        let (reachable, warmed) = (reachable(&description), Once::new());
        let description = Arc::new(description);
        Ok(Self {
            description,
            factory,
            dealer,
            hop_keys,
            files,
            attacks,
            settings,
            reachable,
            warmed,
        })
    }

    /// Builds the shared tables that are otherwise built on first use. They are set-up, which a
    /// driver that times jobs by the clock must keep out of them.
    pub fn warm_up(&self) {
        let Self { description, files, dealer, hop_keys, .. } = self;
        let rehearsal = Rehearsal { description, files, dealer, hop_keys: hop_keys.as_ref() };
        let sessions = 0..description.sessions.len() as u32;
        self.warmed.call_once(|| sessions.for_each(|generation| drop(rehearsal.costs(generation))));
    }

    /// The graph.
    pub fn network(&self) -> &Network {
        &self.description.network
    }

    /// The settings. Sources that mix their files round the generation size down to equal shares.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Each source's file.
    pub fn files(&self) -> &[Payload] {
        &self.files
    }

    /// A node's processor.
    pub fn cpu(&self, node: usize) -> &Cpu {
        &self.description.cpus[node]
    }

    /// The byte budget of a data packet.
    pub fn layout(&self) -> &Layout {
        &self.description.layout
    }

    /// How many generations the files take.
    pub fn generations(&self) -> u32 {
        self.description.generations
    }

    /// For each of a node's *ports*, the arc on which it sends; it receives on the reverse one.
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
        self.factory.stall_time(&self.description)
    }

    /// Which bytes of which files a generation holds.
    pub fn parts(&self, generation: u32) -> impl Iterator<Item = Part> + use<> {
        self.description.parts(generation)
    }
}

impl AttackSpec {
    /// How the attack falls short of its name in this transfer, if it does.
    pub fn caveat(&self, protocol: &Protocol) -> Option<&'static str> {
        let agent = protocol.dealer.agent(self.node, Stream::new(0, "unused", 0));
        self.kind.build().caveat(&protocol.description, &agent)
    }
}

fn reachable(description: &Description) -> Vec<bool> {
    let network = &description.network;
    let mut reachable = vec![true; network.sinks.len()];
    for &source in &network.sources {
        let reached = description.reached_from(source, |_| true);
        reachable
            .iter_mut()
            .zip(&network.sinks)
            .for_each(|(reachable, &sink)| *reachable &= reached[sink]);
    }
    reachable
}

/// Sources share generations if relays mix packets and the scheme can follow; else they take turns.
fn sessions(
    network: &Network,
    scheme: &SchemeHandle,
    settings: &mut Settings,
) -> Result<Vec<Session>, Refusal> {
    let (info, sources) = (scheme.info(), &network.sources);
    let recodes = settings.mode.recodes();
    if recodes && !matches!(info.family, Family::Unsigned | Family::Homomorphic) {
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

/// The transfer as a scheme sees it, but for its shape, generations and hops.
fn for_scheme(
    network: &Network,
    settings: &Settings,
    sessions: &[Session],
    file_bytes: usize,
) -> Transfer {
    let with_rows = |session: &Session| {
        let sources = session.iter().enumerate();
        sources.map(|(at, &(node, rows))| (node, at * rows..(at + 1) * rows)).collect()
    };
    let first_hops =
        network.data_arcs().filter(|&arc| network.sources.contains(&network.tail(arc)));
    let mut combiners: Vec<usize> = first_hops.map(|arc| network.head(arc)).collect();
    combiners.sort_unstable();
    combiners.dedup();

    let mut transfer = Transfer::example(Shape::new(settings.generation_size, 1), 1);
    transfer.seed = settings.seed;
    transfer.file_bytes = file_bytes as u64;
    transfer.sessions = sessions.iter().map(with_rows).collect();
    transfer.node_ids = network.nodes.iter().map(|node| node.id.clone()).collect();
    transfer.sinks = network.sinks.clone();
    transfer.combiners = combiners;
    transfer.verifiers = if settings.verify_probability > 0.0 {
        (0..network.nodes.len()).collect()
    } else {
        network.sinks.clone()
    };
    transfer.group_size = settings.group_size;
    transfer
}
