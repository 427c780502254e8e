//! Measures Figure 12 of Ferrara, Green, Hohenberger and Pedersen (2009) again, for all twelve
//! schemes over plain bytes: size, verification alone, and verification in batches of 200.
//!
//! As there, messages have 100 bytes. Times are thread CPU time per signature, and include parsing
//! and subgroup checks. Each round times a case singly and in a batch back to back, and a gain is
//! the median of the rounds' own ratios, so that a drifting machine cannot favour either.

use std::process::ExitCode;

use cpu_time::ThreadTime;
use morpho_coding::{Meter, Op, Shape, Stream};
use morpho_schemes::{
    Agent, Body, Claim, Crypto, Family, Message, Registry, Sealed, Transfer, Verdict,
};

const BATCH: usize = 200;
/// Signatures verified alone in each round.
const SINGLES: usize = 20;
const ROUNDS: usize = 11;
/// The least that batching should gain for the first case.
const BLS_TARGET: f64 = 5.0;

/// The paper's milliseconds alone and in a batch, on its curves MNT160, MNT192 and SS512.
type Paper = [(f64, f64); 3];

/// Scheme, title, sources, and the paper's figures. The sources are the group or ring.
const CASES: [(&str, &str, usize, Option<Paper>); 17] = [
    ("bls", "one signer", 1, Some([(47.6, 2.28), (77.8, 2.93), (52.3, 32.42)])),
    ("bls", "200 signers", BATCH, None),
    ("chp", "200 signers, one period", BATCH, Some([(73.6, 26.16), (119.0, 34.66), (93.0, 34.5)])),
    ("chp", "one signer, 200 periods", 1, None),
    ("chch", "200 signers", BATCH, Some([(49.1, 3.93), (79.7, 5.24), (73.3, 59.45)])),
    ("hess", "200 signers", BATCH, Some([(49.1, 6.7), (79.0, 8.72), (73.1, 55.94)])),
    ("waters", "200 signers", BATCH, Some([(91.2, 9.44), (138.64, 11.49), (61.1, 59.32)])),
    ("waters", "one signer", 1, None),
    ("bbs", "200 signers", BATCH, Some([(139.0, 24.8), (218.3, 34.18), (193.0, 198.03)])),
    ("bs", "200 signers (unproved)", BATCH, None),
    ("cyh", "ring of 2", 2, Some([(52.0, 6.03), (77.0, 8.3), (113.0, 105.69)])),
    ("cyh", "ring of 20", 20, Some([(86.5, 43.93), (126.8, 61.47), (829.3, 932.66)])),
    ("boyen", "ring of 2", 2, None),
    ("boyen", "ring of 20", 20, None),
    ("bgls", "one path of 3", 1, None),
    ("sh", "one path of 3", 1, None),
    ("lossw", "one path of 3", 1, None),
];

/// The microseconds that some work took for each signature, and its Miller loops in all.
#[derive(Clone, Copy)]
struct Cost {
    micros: f64,
    pairings: u64,
}

fn time(signatures: usize, work: impl FnOnce(&mut Meter)) -> Cost {
    let (mut meter, start) = (Meter::new(), ThreadTime::now());
    work(&mut meter);
    Cost {
        micros: start.elapsed().as_secs_f64() * 1e6 / signatures as f64,
        pairings: meter.count(Op::MillerLoop),
    }
}

struct Packet {
    generation: u32,
    body: [u8; 100],
    sender: usize,
    signature: Vec<u8>,
}

impl Packet {
    fn message(&self) -> Message<'_> {
        Message { generation: self.generation, slot: 0, body: Body::Bytes(&self.body) }
    }
}

/// The sources, two relays and a sink, and a batch that has reached the sink.
struct Subject {
    agents: Vec<Agent>,
    /// The nodes that a packet visits after its source.
    route: Vec<usize>,
    packets: Vec<Packet>,
}

impl Subject {
    fn new(name: &str, sources: usize) -> Self {
        let scheme = Registry::builtin().get(name).expect("a built-in scheme");
        let mut transfer = Transfer::example(Shape::new(1, 4), sources);
        transfer.sessions = (0..sources).map(|source| vec![(source, 0..1)]).collect();
        let dealer = scheme.deal(&transfer, Crypto::Real).expect("keys");
        let agent = |node| dealer.agent(node, Stream::new(1, "weights", node as u64));
        let first_hop = if scheme.info().family == Family::Path { sources } else { sources + 2 };
        let mut subject = Self {
            agents: (0..sources + 3).map(agent).collect(),
            route: (first_hop..sources + 3).collect(),
            packets: Vec::new(),
        };
        let packets = (0..BATCH).map(|index| subject.send(index, &mut Meter::new()));
        subject.packets = packets.collect();
        subject
    }

    /// Signs a packet, at its source and at any relays.
    fn send(&mut self, index: usize, meter: &mut Meter) -> Packet {
        let (generation, mut body) = (index as u32, [0; 100]);
        Stream::new(1, "message", index as u64).fill(&mut body);
        let message = Message { generation, slot: 0, body: Body::Bytes(&body) };
        let mut sender = index % (self.agents.len() - 3);
        let mut held = self.agents[sender].sign(message, meter);
        let (sink, relays) = self.route.split_last().expect("a sink");
        for &relay in relays {
            let bytes = self.agents[sender].seal(message, &held, relay, meter).expect("a route");
            held = self.agents[relay].open(message, sender, &bytes, meter).expect("a signature");
            sender = relay;
        }
        let signature = self.agents[sender].seal(message, &held, *sink, meter).expect("a route");
        Packet { generation, body, sender, signature }
    }

    /// Parses and verifies the first `count` packets, `batch` at a time.
    fn verify(&mut self, count: usize, batch: usize, meter: &mut Meter) {
        let sink = self.agents.last_mut().expect("a sink");
        for packets in self.packets[..count].chunks(batch) {
            let sealed: Vec<Sealed> = (packets.iter())
                .map(|it| Sealed { message: it.message(), from: it.sender, bytes: &it.signature })
                .collect();
            let opened: Vec<_> = sink
                .open_all(&sealed, meter)
                .into_iter()
                .map(|it| it.expect("a signature"))
                .collect();
            let claims: Vec<Claim> = (packets.iter().zip(&opened))
                .map(|(packet, signature)| Claim { message: packet.message(), signature, link: 0 })
                .collect();
            assert_eq!(sink.verify(&claims, meter), vec![Verdict::Valid; packets.len()]);
        }
    }

    /// Signing, verifying alone, and verifying in a batch.
    fn round(&mut self) -> [Cost; 3] {
        [
            time(SINGLES, |meter| (0..SINGLES).for_each(|index| drop(self.send(index, meter)))),
            time(SINGLES, |meter| self.verify(SINGLES, 1, meter)),
            time(BATCH, |meter| self.verify(BATCH, BATCH, meter)),
        ]
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> ExitCode {
    let mut subjects = CASES.map(|(name, _, sources, _)| Subject::new(name, sources));
    let rounds: Vec<_> = (0..ROUNDS).map(|_| subjects.each_mut().map(Subject::round)).collect();
    let gain = |case: usize| median(rounds.iter().map(|r| r[case][1].micros / r[case][2].micros));

    println!("Microseconds per signature; {}\n", morpho_curve::hardware());
    println!(
        "| Scheme | Batch | Bytes | Sign | Verify alone | In a batch | Gain \
         | Paper's gain | Pairings alone, batch |\n|---|---|{}",
        "--:|".repeat(7)
    );
    for (case, (name, title, _, paper)) in CASES.iter().enumerate() {
        let [sign, alone, batch] =
            [0, 1, 2].map(|i| median(rounds.iter().map(|r| r[case][i].micros)));
        let [_, one, all] = rounds[0][case];
        let gains = |paper: Paper| paper.map(|(one, all)| format!("{:.1}", one / all)).join(", ");
        println!(
            "| `{name}` | {title} | {} | {sign:.0} | {alone:.0} | {batch:.0} | {:.1} | {} | {}, {} |",
            subjects[case].packets[0].signature.len(),
            gain(case),
            paper.map(gains).unwrap_or_default(),
            one.pairings / SINGLES as u64,
            all.pairings,
        );
    }
    let met = gain(0) >= BLS_TARGET;
    let verdict = if met { "met" } else { "missed" };
    println!(
        "\nBatching gains {:.2}x for one bls signer; the target of {BLS_TARGET}x is {verdict}.",
        gain(0)
    );
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
