//! What every node knows before the transfer starts, as if from a torrent file.

mod cost;
mod fit;
mod plan;
mod setup;
mod timing;

use std::ops::Range;
use std::sync::Once;

use bytes::Bytes;
use morpho_coding::{Meter, Shape, Stream, Symbol};
use morpho_curve::Crypto;
use morpho_schemes::{Dealer, Family, Notaries, SchemeHandle, Transfer};
use morpho_topology::{Network, Session};

pub(crate) use self::plan::Plan;
pub use self::setup::{Refusal, Setup, Subject};
use self::timing::Timing;
use crate::wire::Content;
use crate::{AttackSpec, Cpu, Layout, Mode, Packet, Payload, Settings, SimDuration, Strategy};

/// One source's share of a generation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The source's position among the network's sources.
    pub source: usize,
    /// The rows that it owns.
    pub rows: Range<usize>,
    /// The bytes of its file that they hold; the rest of them is padding.
    pub bytes: Range<usize>,
}

/// A transfer's plan, packet layout, timers and keys, which all its nodes share.
pub struct Protocol {
    pub(crate) network: Network,
    pub(crate) files: Vec<Payload>,
    pub(crate) cpus: Vec<Cpu>,
    pub(crate) settings: Settings,
    pub(crate) attacks: Vec<AttackSpec>,
    pub(crate) family: Family,
    pub(crate) sessions: Vec<Session>,
    pub(crate) plan: Plan,
    pub(crate) layout: Layout,
    pub(crate) timing: Timing,
    pub(crate) dealer: Dealer,
    pub(crate) notaries: Option<Notaries>,
    pub(crate) generations: u32,
    /// Distinct packets that a source makes per generation, where relays do not recode.
    pub(crate) slots: usize,
    /// Each node's outgoing arcs, in the order of its ports.
    arcs: Vec<Vec<usize>>,
    sink_positions: Vec<Option<usize>>,
    warmed: Once,
}

impl Protocol {
    /// Plans a transfer and deals its keys.
    pub fn new(setup: Setup) -> Result<Self, Refusal> {
        setup.check()?;
        let Setup { network, files, cpus, scheme, accountability, crypto, mut settings, attacks } =
            setup;
        let sessions = sessions(&network, &scheme, &mut settings)?;
        let plan = Plan::new(&network, &settings, &sessions)
            .map_err(|error| Refusal::new(Subject::Strategy, error.cause, error.fix))?;

        let mut transfer = describe(&network, &settings, &sessions, &plan, files[0].len());
        let notaries = |crypto| {
            let deal = |scheme: &SchemeHandle| scheme.notaries(&transfer, crypto);
            accountability
                .as_ref()
                .map(deal)
                .transpose()
                .map_err(|why| Refusal::unsupported(Subject::Accountability, why))
        };
        let (notaries, model_notaries) = (notaries(crypto)?, notaries(Crypto::Model)?);
        let layout = fit::Fit {
            settings: &settings,
            scheme: &scheme,
            transfer: &mut transfer,
            mtu: network.data_arcs().map(|arc| network.link(arc).mtu).min().unwrap_or(1500),
            coding_hops: matches!(plan, Plan::Flow(_)).then(|| plan.depth()),
            accountability_bytes: notaries.as_ref().map_or(0, Notaries::signature_bytes),
        }
        .layout()?;
        let per_source = files[0].len().div_ceil(sessions[0][0].1 * layout.payload_bytes).max(1);
        let generations = u32::try_from(per_source * sessions.len())
            .ok()
            .filter(|&count| count < 1 << 31)
            .ok_or_else(|| {
                let cause = "the transfer would take more than 2^31 generations";
                Refusal::new(Subject::Packet, cause, "use larger packets or generations")
            })?;
        transfer.generations = generations;
        let deal = |crypto| {
            scheme.deal(&transfer, crypto).map_err(|why| Refusal::unsupported(Subject::Scheme, why))
        };

        let mut arcs = vec![Vec::new(); network.nodes.len()];
        for arc in (0..network.arc_count()).filter(|&arc| network.carries_data(arc & !1)) {
            arcs[network.tail(arc)].push(arc);
        }
        let mut sink_positions = vec![None; network.nodes.len()];
        network.sinks.iter().enumerate().for_each(|(at, &node)| sink_positions[node] = Some(at));
        let mut protocol = Self {
            timing: Timing::new(&network, &settings, &plan, &layout, SimDuration::ZERO),
            dealer: deal(crypto)?,
            notaries,
            family: scheme.info().family,
            slots: slot_count(&settings),
            network,
            files,
            cpus,
            settings,
            attacks,
            sessions,
            plan,
            layout,
            generations,
            arcs,
            sink_positions,
            warmed: Once::new(),
        };
        let cpu = cost::busiest_cpu(&protocol, &deal(Crypto::Model)?, model_notaries.as_ref());
        let Self { network, settings, plan, .. } = &protocol;
        protocol.timing = Timing::new(network, settings, plan, &layout, cpu);
        Ok(protocol)
    }

    /// Builds the shared tables that are otherwise built on first use. They are set-up, which a
    /// driver that times jobs by the clock must keep out of them.
    pub fn warm_up(&self) {
        self.warmed.call_once(|| cost::warm_up(self));
    }

    /// The graph.
    pub fn network(&self) -> &Network {
        &self.network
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
        &self.cpus[node]
    }

    /// The byte budget of a data packet.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many generations the files take.
    pub fn generations(&self) -> u32 {
        self.generations
    }

    /// For each of a node's *ports*, the arc on which it sends; it receives on the reverse one.
    pub fn ports(&self, node: usize) -> &[usize] {
        &self.arcs[node]
    }

    /// A node's position among the sinks, if it is one.
    pub fn sink_position(&self, node: usize) -> Option<usize> {
        self.sink_positions[node]
    }

    /// Whether every source has a path to the sink at this position.
    pub fn is_reachable(&self, sink: usize) -> bool {
        !self.plan.unreachable().contains(&sink)
    }

    /// A time without progress at any node after which none can be expected.
    pub fn stall_time(&self) -> SimDuration {
        self.timing.stall()
    }

    /// Which bytes of which files a generation holds.
    pub fn parts(&self, generation: u32) -> impl Iterator<Item = Part> + use<> {
        let sessions = self.sessions.len();
        let (round, first) = (generation as usize / sessions, generation as usize % sessions);
        let (rows, length) = (self.sessions[first][0].1, self.files[0].len());
        let bytes = rows * self.layout.payload_bytes;
        (0..self.sessions[first].len()).map(move |at| Part {
            source: first + at,
            rows: at * rows..(at + 1) * rows,
            bytes: (round * bytes).min(length)..((round + 1) * bytes).min(length),
        })
    }

    /// Whether packets are plain bytes that nobody signs, so that none need wait for a core.
    pub(crate) fn needs_no_cpu(&self) -> bool {
        self.family == Family::Unsigned && self.layout.shape.symbols == 0 && self.notaries.is_none()
    }

    /// The sources of a generation, with how many rows each owns.
    pub(crate) fn session(&self, generation: u32) -> &Session {
        &self.sessions[generation as usize % self.sessions.len()]
    }

    /// How many of a generation's rows a node owns.
    pub(crate) fn own_rows(&self, node: usize, generation: u32) -> usize {
        self.session(generation).iter().find(|source| source.0 == node).map_or(0, |source| source.1)
    }

    /// Each row of a part, with its file bytes and no padding.
    pub(crate) fn rows(&self, part: &Part) -> impl Iterator<Item = (usize, Bytes)> + use<> {
        let (bytes, width) =
            (self.files[part.source].slice(part.bytes.clone()), self.layout.payload_bytes);
        let starts = (0..).step_by(width);
        part.rows.clone().zip(starts).map(move |(row, start): (usize, usize)| {
            (row, bytes.slice(start.min(bytes.len())..(start + width).min(bytes.len())))
        })
    }

    /// The coefficients of a slot: first the rows themselves, then public random combinations.
    pub(crate) fn slot_coefficients(&self, generation: u32, slot: u16) -> Vec<Symbol> {
        let size = self.settings.generation_size;
        if usize::from(slot) < size {
            let unit = |row| if row == usize::from(slot) { Symbol::ONE } else { Symbol::ZERO };
            return (0..size).map(unit).collect();
        }
        let index = u64::from(generation) << 16 | u64::from(slot);
        self.settings.factors.draw(size, &mut Stream::new(self.settings.seed, "slot", index))
    }

    /// A data message's content.
    pub(crate) fn read(
        &self,
        generation: u32,
        slot: u16,
        message: &Packet,
        meter: &mut Meter,
    ) -> Option<Content> {
        let slots = if self.settings.mode == Mode::Recode { 1 } else { self.slots };
        if generation >= self.generations || usize::from(slot) >= slots {
            return None;
        }
        let implied = |into: &mut [Symbol]| {
            into.copy_from_slice(&self.slot_coefficients(generation, slot));
        };
        self.layout.read(message, implied, meter)
    }
}

/// Sources share generations if relays mix packets and the scheme can follow; else they take turns.
fn sessions(
    network: &Network,
    scheme: &SchemeHandle,
    settings: &mut Settings,
) -> Result<Vec<Session>, Refusal> {
    let (info, sources) = (scheme.info(), &network.sources);
    let recodes = settings.mode == Mode::Recode;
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

fn slot_count(settings: &Settings) -> usize {
    let size = settings.generation_size;
    let slots = match (settings.mode, settings.strategy) {
        (Mode::SourceOnly, Strategy::Gossip(fanout)) => size.saturating_mul(fanout),
        (Mode::SourceOnly, _) if !settings.feedback => {
            (size as f64 * settings.redundancy).round() as usize
        }
        _ => size,
    };
    slots.clamp(size, u16::MAX.into())
}

/// The transfer as a scheme sees it, but for its shape and its number of generations.
fn describe(
    network: &Network,
    settings: &Settings,
    sessions: &[Session],
    plan: &Plan,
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
    // Repairs and gossip stray from the shortest paths.
    transfer.max_hops = (2 * plan.depth() + 2).min(network.nodes.len() - 1);
    transfer
}
