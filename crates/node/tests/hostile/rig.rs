//! Three nodes in a line with no runtime, and a way to feed the middle one anything at all.
//! The fuzz target uses this file too.

use std::sync::{Arc, OnceLock};

use morpho_coding::Stream;
use morpho_curve::{Crypto, Profile};
use morpho_node::{
    Cpu, Event, Gossipsub, Mark, Mode, Node, Protocol, Setup, SimDuration, SimTime, Strategy,
    StrategyKind, Transport, Tuning,
};
use morpho_schemes::{Entry, Registry};
use morpho_topology::{Link, Network};

pub(crate) const RELAY: usize = 1;

pub(crate) fn setup(scheme: &str, file_bytes: usize) -> Setup {
    let mut link = Link::default();
    link.mtu = 400;
    let network =
        Network::from_pairs(&[("s", "r"), ("r", "t")], false, &link, &["s"], &["r", "t"]).unwrap();
    let mut file = vec![0; file_bytes];
    Stream::new(1, "file", 0).fill(&mut file);
    let mut cpu = Cpu::new(Arc::new(Profile::free()));
    cpu.queue = 16;
    let mut setup =
        Setup::new(network, vec![file.into()], &cpu, Registry::builtin().get(scheme).unwrap());
    (setup.crypto, setup.settings.generation_size) = (Crypto::Model, 3);
    setup
}

fn strategy(name: &str) -> StrategyKind {
    *StrategyKind::builtin().iter().find(|kind| kind.name() == name).unwrap()
}

pub(crate) fn node(protocol: &Arc<Protocol>, id: usize) -> Node {
    Node::new(protocol.clone(), id, Stream::new(1, "weights", id as u64))
}

/// Lets a node do all that it can now, and gives what it sends.
pub(crate) fn pump(node: &mut Node, now: SimTime) -> Vec<(usize, Vec<u8>)> {
    node.handle_timeout(now);
    for jobs in 0.. {
        assert!(jobs < 100_000, "the node never rests");
        let Some(job) = node.poll_job(now).map(|job| job.id) else { break };
        node.handle_job_done(now, job);
    }
    std::iter::from_fn(|| node.poll_transmit(now))
        .map(|sent| (sent.port, sent.packet.to_vec()))
        .collect()
}

/// Runs an honest transfer, showing `watch` the nodes and each packet with its receiver and port.
pub(crate) fn transfer(
    protocol: &Arc<Protocol>,
    mut watch: impl FnMut(&[Node], usize, usize, &[u8]),
) {
    let mut nodes = [0, 1, 2].map(|id| node(protocol, id));
    let mut now = SimTime::ZERO;
    while !(nodes[1].is_finished() && nodes[2].is_finished()) {
        assert!(now < SimTime::from_nanos(600_000_000_000), "the transfer does not end");
        for id in 0..3 {
            for (port, bytes) in pump(&mut nodes[id], now) {
                let (to, port) = if id == RELAY { (2 * port, 0) } else { (RELAY, id / 2) };
                watch(&nodes, to, port, &bytes);
                nodes[to].handle_packet(now, port, bytes.into(), Mark::CLEAN);
            }
            while nodes[id].poll_event().is_some() {}
        }
        now = now + SimDuration::from_nanos(400_000);
    }
}

/// A transfer, and the packets that reached its relay when all were honest.
struct Case {
    protocol: Arc<Protocol>,
    is_signed: bool,
    genuine: Vec<(usize, Vec<u8>)>,
}

fn cases() -> &'static [Case] {
    type Variation = (&'static str, fn(&mut Setup));
    const VARIATIONS: &[Variation] = &[
        ("bon09", |_| ()),
        ("bon09", |setup| setup.crypto = Crypto::Real),
        ("none", |setup| setup.settings.feedback = false),
        ("sch17", |setup| setup.settings.chunk_bytes = Some(700)),
        ("homomorphic-hash", |setup| setup.settings.strategy = Strategy::Gossip(2)),
        ("cat12", |setup| setup.accountability = Registry::builtin().get("bls")),
        ("bls", |setup| setup.settings.mode = Mode::SourceOnly),
        ("bgls", |setup| setup.settings.mode = Mode::Routing),
        ("ed25519", |setup| {
            let mut gossipsub = Gossipsub::default();
            (gossipsub.chunks, setup.settings.blocks) = (4, 3);
            (setup.settings.mode, setup.settings.tuning) = (Mode::Routing, Tuning::new(gossipsub));
            setup.settings.strategy = Strategy::Registered(strategy("gossipsub"));
        }),
        ("mova-dlog", |setup| setup.settings.modulus_bits = Some(256)),
        ("bls-generation", |_| ()),
        ("merkle", |setup| {
            (setup.settings.mode, setup.settings.redundancy) = (Mode::ReedSolomon, 2.0);
            setup.settings.strategy = Strategy::Gossip(2);
            (setup.settings.transport, setup.settings.slow_start) = (Transport::Stream, true);
        }),
    ];
    static CASES: OnceLock<Vec<Case>> = OnceLock::new();
    let case = |&(scheme, vary): &Variation| {
        let mut setup = setup(scheme, 3000);
        vary(&mut setup);
        let (protocol, mut genuine) = (Arc::new(Protocol::new(setup).unwrap()), Vec::new());
        transfer(&protocol, |_, to, port, bytes| {
            genuine.extend((to == RELAY).then(|| (port, bytes.to_vec())))
        });
        Case { protocol, is_signed: scheme != "none", genuine }
    };
    CASES.get_or_init(|| VARIATIONS.iter().map(case).collect())
}

/// Reads `script` as packets for a relay that is also a sink: genuine ones, altered ones and raw
/// bytes. The relay must not panic, pass the MTU or, if the transfer is signed, decode wrongly.
/// Gives the number of generations that it decoded.
pub(crate) fn feed(script: &[u8]) -> usize {
    let Some((&choice, mut script)) = script.split_first() else { return 0 };
    let Case { protocol, is_signed, genuine } = &cases()[usize::from(choice) % cases().len()];
    let (mut relay, mut now, mut decoded) = (node(protocol, RELAY), SimTime::ZERO, 0);
    while let Some((&[action, which, place, value], rest)) = script.split_first_chunk() {
        script = rest;
        let (mut port, mut packet) = genuine[usize::from(which) % genuine.len()].clone();
        let anywhere = usize::from(place) * packet.len() / 256;
        match action % 10 {
            0 => packet[usize::from(place % 24).min(anywhere)] = value,
            1 => packet[anywhere] ^= value,
            2 => packet.truncate(anywhere),
            3 => {
                let (raw, rest) = script.split_at(script.len().min(value.into()));
                packet.truncate(usize::from(place % 32));
                packet.extend(raw);
                script = rest;
            }
            4 => port = usize::from(place % 3),
            5 => now = now + SimDuration::from_nanos(u64::from(value) << (place % 26)),
            _ => {}
        }
        relay.handle_packet(now, port, packet.into(), Mark::CLEAN);
        if action < 192 {
            assert!(pump(&mut relay, now).iter().all(|(_, bytes)| bytes.len() + 28 <= 400));
        }
        while let Some(event) = relay.poll_event() {
            if let Event::Decoded { generation, bytes, .. } = event {
                let sent =
                    &protocol.files()[0].to_vec()[protocol.parts(generation).next().unwrap().bytes];
                assert!(bytes.starts_with(sent) || !is_signed, "pollution was decoded");
                decoded += 1;
            }
        }
    }
    decoded
}
