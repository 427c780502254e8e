//! A scenario in the terms of nodes and the engine.

use std::sync::Arc;

use morpho_coding::Factors;
use morpho_engine::{Change, Simulation};
use morpho_node::{
    Aggregation, AnyScheme, AttackSpec, Field, Flavour, Gossipsub, Mode, Protocol, Refusal,
    Settings, Setup, SimDuration, SimTime, Subject, Transport, Tuning,
};
use morpho_schemes::SchemeHandle;

use crate::prepare::{Attacker, Resolved, Target};
use crate::scenario::{self, CoefficientBits, Scenario, Verify};
use crate::{Error, Prepared};

/// The transfer with its failures and its time limit, ready for either driver.
pub(crate) fn simulation(prepared: &Prepared) -> Result<Simulation, Error> {
    let mut simulation = Simulation::new(protocol(prepared, &mut |_| ())?);
    simulation.changes = changes(prepared);
    simulation.ignored_sinks = prepared.ignored_sinks();
    simulation.attackers = prepared.attackers.iter().map(|attacker| attacker.node).collect();
    simulation.time_limit = SimTime::from_nanos(prepared.scenario.time_limit.nanos);
    Ok(simulation)
}

/// `progress` hears of keys that take seconds to make.
pub(crate) fn protocol(
    prepared: &Prepared,
    progress: &mut dyn FnMut(f64),
) -> Result<Arc<Protocol>, Error> {
    prepared.protocol.get_or_init(|| plan(prepared, progress).map(Arc::new)).clone()
}

fn plan(prepared: &Prepared, progress: &mut dyn FnMut(f64)) -> Result<Protocol, Error> {
    let protocol = match (&prepared.aggregate, &prepared.scheme) {
        (Some(resolved), _) => Protocol::aggregate(aggregation(prepared, resolved)),
        (None, AnyScheme::Packets(scheme)) => {
            Protocol::with_progress(transfer(prepared, scheme), progress)
        }
        (None, scheme) => Err(Refusal::new(
            Subject::Scheme,
            format!("`{}` signs readings, not the packets of a transfer", scheme.info().name),
            "add an [aggregate], or use a scheme such as `bon09`",
        )),
    };
    protocol.map_err(|refusal| refuse(prepared, refusal))
}

fn transfer(prepared: &Prepared, scheme: &SchemeHandle) -> Setup {
    let (network, files) = (prepared.network.clone(), prepared.payloads.clone());
    let mut setup = Setup::new(network, files, &prepared.cpus[0], scheme.clone());
    setup.cpus.clone_from(&prepared.cpus);
    setup.accountability.clone_from(&prepared.accountability);
    setup.settings = settings(&prepared.scenario);
    setup.settings.strategy = prepared.strategy;
    (setup.attacks, setup.crypto) = (attacks(prepared), crypto(prepared));
    setup
}

pub(super) fn aggregation(prepared: &Prepared, resolved: &Resolved) -> Aggregation {
    let Prepared { network, cpus, scheme, scenario, .. } = prepared;
    let (task, readings) = (resolved.task.clone(), resolved.readings.clone());
    let mut setup = Aggregation::new(network.clone(), task, readings, cpus.clone(), scheme.clone());
    (setup.at, setup.settings) = (resolved.at, settings(scenario));
    setup.per_signature = scenario.aggregate.as_ref().map_or(1, |it| it.per_signature as usize);
    (setup.attacks, setup.crypto) = (attacks(prepared), crypto(prepared));
    setup
}

fn attacks(prepared: &Prepared) -> Vec<AttackSpec> {
    prepared.attackers.iter().map(|attacker| attack(prepared, attacker)).collect()
}

fn crypto(prepared: &Prepared) -> morpho_curve::Crypto {
    match prepared.scenario.security.crypto {
        scenario::Crypto::Real => morpho_curve::Crypto::Real,
        scenario::Crypto::Model => morpho_curve::Crypto::Model,
    }
}

/// Points a refusal at the key that it is about.
pub(super) fn refuse(prepared: &Prepared, refusal: Refusal) -> Error {
    let Scenario { coding, attack, aggregate, .. } = &prepared.scenario;
    let misfit = |it: &scenario::Attack| (it.kind.name() == "miscompute") != aggregate.is_some();
    let attack = format!("attack.{}.kind", attack.iter().position(misfit).unwrap_or_default());
    let key = match refusal.subject {
        Subject::Scheme => "security.scheme",
        Subject::Accountability => "security.accountability",
        Subject::Strategy => "coding.strategy",
        Subject::Attack => &attack,
        Subject::Function => "aggregate.function",
        Subject::Evaluator => "aggregate.at",
        Subject::Setup if aggregate.is_some() => "topology.sources",
        _ if coding.chunk_size.is_some() => "coding.chunk_size",
        _ if coding.generation_size == 16 => "links.mtu",
        _ => "coding.generation_size",
    };
    prepared.refuse(key, refusal.cause, refusal.fix)
}

fn settings(scenario: &Scenario) -> Settings {
    let Scenario { links, transfer, coding, security, .. } = scenario;
    let mut settings = Settings::default();
    settings.seed = scenario.seed;
    settings.mode = match coding.mode {
        scenario::Mode::Recode => Mode::Recode,
        scenario::Mode::SourceOnly => Mode::SourceOnly,
        scenario::Mode::Routing => Mode::Routing,
        scenario::Mode::ReedSolomon => Mode::ReedSolomon,
    };
    settings.field = match coding.field {
        scenario::Field::Scalar => Field::Scalar,
        scenario::Field::Gf256 => Field::Gf256,
    };
    settings.fanout = coding.fanout.map(|fanout| fanout as usize);
    settings.tuning =
        scenario.gossipsub.as_ref().map(gossipsub).map(Tuning::new).unwrap_or_default();
    settings.transport = match links.transport {
        scenario::Transport::Datagram => Transport::Datagram,
        scenario::Transport::Stream => Transport::Stream,
    };
    settings.slow_start = links.slow_start;
    settings.blocks = transfer.blocks;
    settings.interval = SimDuration::from_nanos(transfer.interval.nanos);
    settings.generation_size = coding.generation_size as usize;
    settings.factors = match coding.coefficient_bits {
        CoefficientBits::Narrow(bits) => Factors::Narrow(bits.into()),
        CoefficientBits::Full => Factors::Full,
    };
    settings.feedback = coding.feedback;
    settings.redundancy = coding.redundancy;
    settings.chunk_bytes = coding.chunk_size.map(|size| size.bytes as usize);
    settings.verify_probability = match security.verify {
        Verify::EveryHop => security.verify_probability,
        Verify::Sinks => 0.0,
    };
    settings.batch = security.batch as usize;
    settings.shrink_batches = security.shrink_batches;
    settings.quarantine = security.quarantine.map(|time| SimDuration::from_nanos(time.nanos));
    settings.group_size = security.group_size.map(|size| size as usize);
    (settings.level, settings.modulus_bits) = (security.level, security.modulus_bits);
    settings
}

fn gossipsub(section: &scenario::Gossipsub) -> Gossipsub {
    let mut settings = Gossipsub::default();
    settings.mesh = section.mesh as usize;
    settings.mesh_low = section.mesh_low as usize;
    settings.mesh_high = section.mesh_high as usize;
    settings.lazy = section.lazy as usize;
    settings.gossip_factor = section.gossip_factor;
    settings.heartbeat = SimDuration::from_nanos(section.heartbeat.nanos);
    settings.flood_publish = section.flood_publish;
    settings.idontwant = section.idontwant;
    settings.flavour = match section.flavour {
        scenario::Flavour::Go => Flavour::Go,
        scenario::Flavour::Rust => Flavour::Rust,
    };
    settings.chunks = section.chunks as usize;
    settings.validation = SimDuration::from_nanos(section.validation.nanos);
    settings
}

pub(super) fn attack(prepared: &Prepared, attacker: &Attacker) -> AttackSpec {
    let mut spec = AttackSpec::new(attacker.node, prepared.attack_kinds[attacker.entry]);
    spec.probability = attacker.probability;
    spec.start = SimTime::from_nanos(attacker.start_ns);
    spec.max_packets = attacker.max_packets.unwrap_or(u64::MAX);
    spec
}

fn changes(prepared: &Prepared) -> Vec<Change> {
    let change = |change: &crate::prepare::Change| Change {
        at: SimTime::from_nanos(change.at_ns),
        target: match change.target {
            Target::Edge(edge) => morpho_engine::Target::Edge(edge),
            Target::Node(node) => morpho_engine::Target::Node(node),
        },
        up: change.up,
    };
    prepared.changes.iter().map(change).collect()
}
