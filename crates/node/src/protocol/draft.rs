//! Describes a transfer for the packets that its strategy needs so far.

use morpho_coding::Shape;
use morpho_curve::Crypto;
use morpho_schemes::{Dealer, HopKeys, SchemeHandle, Transfer};
use morpho_topology::{Network, Session};

use super::fit::Fit;
use super::rehearsal::Rehearsal;
use super::setup::Setup;
use crate::blocks::Blocks;
use crate::description::{Defence, typical_arcs};
use crate::service::Service;
use crate::{
    Description, ForwarderFactory, Layout, Outline, Refusal, Settings, Subject, Transport,
};

pub(super) struct Draft {
    pub(super) description: Description,
    pub(super) transfer: Transfer,
    /// Keys of the `model` backend, with which costs are rehearsed.
    pub(super) model: (Dealer, Option<HopKeys>),
}

impl Draft {
    /// The packets, and the transfer as a scheme sees it.
    pub(super) fn size(
        setup: &Setup,
        outline: &Outline,
        factory: &dyn ForwarderFactory,
    ) -> Result<(Layout, Transfer), Refusal> {
        let Setup { network, files, scheme, settings, .. } = setup;
        let sessions = outline.sessions;
        let mut transfer = for_scheme(network, settings, sessions, files[0].len());
        transfer.max_hops = factory.most_hops(outline).min(network.nodes.len() - 1);
        let hop_keys = hop_keys(setup, &transfer, Crypto::Model)?;
        let coefficient_bits = |generation_size, factors| match outline.recodes {
            true => factory.coefficient_bits(&Outline { generation_size, factors, ..*outline }),
            false => 0,
        };
        let layout = Fit {
            code: setup.code(factory.slots(outline)),
            chunk_bytes: settings.chunk_bytes,
            scheme,
            transfer: &mut transfer,
            mtu: network.links().map(|link| link.mtu).min().unwrap_or(1500),
            coefficient_bits: &coefficient_bits,
            accountability_bytes: hop_keys.as_ref().map_or(0, HopKeys::signature_bytes),
        }
        .layout()?;
        let per_source = layout.rows_for(setup.block_bytes()).div_ceil(sessions[0][0].1);
        transfer.generations =
            u32::try_from(per_source * sessions.len() * settings.blocks as usize)
                .ok()
                .filter(|&count| count < 1 << 31)
                .ok_or_else(|| {
                    let cause = "the transfer would take more than 2^31 generations";
                    Refusal::new(Subject::Packet, cause, "use larger packets or generations")
                })?;
        Ok((layout, transfer))
    }

    pub(super) fn new(
        setup: &Setup,
        outline: &Outline,
        factory: &dyn ForwarderFactory,
    ) -> Result<Self, Refusal> {
        let Setup { network, files, cpus, settings, .. } = setup;
        let (layout, transfer) = Self::size(setup, outline, factory)?;
        let model = deal(setup, &transfer, Crypto::Model)?;
        let Settings { verify_probability, batch, shrink_batches, quarantine, .. } = *settings;
        let Settings { seed, field, factors, feedback, redundancy, .. } = *settings;
        let mut description = Description {
            codec: setup.code(factory.slots(outline)).codec(layout),
            defence: Defence { verify_probability, batch, shrink_batches, quarantine },
            costs: Default::default(),
            service: service(settings, factory),
            blocks: Blocks {
                count: settings.blocks,
                interval: settings.interval,
                bytes: setup.block_bytes(),
                generations: transfer.generations / settings.blocks,
            },
            generations: transfer.generations,
            last_rows: (layout.rows_for(setup.block_bytes()) - 1) % outline.sessions[0][0].1 + 1,
            network: network.clone(),
            cpus: cpus.clone(),
            seed,
            feedback,
            redundancy,
            field,
            factors,
            family: setup.family(),
            is_tagged: setup.is_tagged(),
            implies_payloads: setup.crypto == Crypto::Model,
            sessions: outline.sessions.to_vec(),
            layout,
            arcs: arcs_by_node(network),
            sink_positions: sink_positions(network),
            depth: Default::default(),
        };
        let (dealer, hop_keys) = (&model.0, model.1.as_ref());
        description.costs =
            Rehearsal { description: &description, files, dealer, hop_keys }.costs(0);
        Ok(Self { description, transfer, model })
    }

    /// The keys that the nodes get.
    pub(super) fn keys(&self, setup: &Setup) -> Result<(Dealer, Option<HopKeys>), Refusal> {
        match setup.crypto {
            Crypto::Model => Ok(self.model.clone()),
            crypto => deal(setup, &self.transfer, crypto),
        }
    }
}

pub(super) fn arcs_by_node(network: &Network) -> Vec<Vec<usize>> {
    let mut arcs = vec![Vec::new(); network.nodes.len()];
    for arc in (0..network.arc_count()).filter(|&arc| network.carries_data(arc & !1)) {
        arcs[network.tail(arc)].push(arc);
    }
    arcs
}

pub(super) fn sink_positions(network: &Network) -> Vec<Option<usize>> {
    let mut positions = vec![None; network.nodes.len()];
    network.sinks.iter().enumerate().for_each(|(at, &node)| positions[node] = Some(at));
    positions
}

fn service(settings: &Settings, factory: &dyn ForwarderFactory) -> Service {
    match (factory.transport(), settings.transport) {
        (Some(Transport::Stream), _) | (_, Transport::Stream) => {
            Service::Stream { slow_start: settings.slow_start }
        }
        (None, _) if settings.feedback => Service::Repaired,
        _ => Service::BestEffort,
    }
}

fn hop_keys(
    setup: &Setup,
    transfer: &Transfer,
    crypto: Crypto,
) -> Result<Option<HopKeys>, Refusal> {
    let deal = |scheme: &SchemeHandle| scheme.hop_keys(transfer, crypto);
    let dealt = setup.accountability.as_ref().map(deal).transpose();
    dealt.map_err(|why| Refusal::unsupported(Subject::Accountability, why))
}

fn deal(
    setup: &Setup,
    transfer: &Transfer,
    crypto: Crypto,
) -> Result<(Dealer, Option<HopKeys>), Refusal> {
    let dealer = setup.scheme.deal(transfer, crypto);
    let dealer = dealer.map_err(|why| Refusal::unsupported(Subject::Scheme, why))?;
    Ok((dealer, hop_keys(setup, transfer, crypto)?))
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
        typical_arcs(network).filter(|&arc| network.sources.contains(&network.tail(arc)));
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
    (transfer.level, transfer.modulus_bits) = (settings.level, settings.modulus_bits);
    transfer
}
