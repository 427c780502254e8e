//! A link or a relay that nobody needs does no harm, on seeded networks and in both modes.

use morpho_coding::Stream;

use super::*;

const MODES: [[&str; 2]; 2] = [
    ["coding.mode=recode", "security.scheme=cat12"],
    ["coding.mode=routing", "security.scheme=bls"],
];

/// A ring with chords and mixed links, from `n0` to some of the other nodes.
struct Ring {
    seed: u64,
    edges: Vec<String>,
    sinks: Vec<String>,
}

fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.below(choices.len() as u64) as usize]
}

fn edge(from: &str, to: &str, mbit: u32, delay_ms: u32, loss: f64) -> String {
    format!(
        "{{ from = '{from}', to = '{to}', rate = '{mbit} Mbit/s', delay = '{delay_ms} ms', loss = {loss:?} }}"
    )
}

fn usual_edge(stream: &mut Stream, from: &str, to: &str) -> String {
    let (mbit, delay_ms) = (pick(stream, &[2, 3, 6]), pick(stream, &[1, 3, 8, 15]));
    edge(from, to, mbit, delay_ms, pick(stream, &[0.0, 0.0, 0.02]))
}

impl Ring {
    fn new(seed: u64, sinks: u64) -> Self {
        let mut stream = Stream::new(seed, "ring", 0);
        let nodes = 7 + stream.below(4);
        let mut pairs: Vec<_> = (0..nodes).map(|node| (node, (node + 1) % nodes)).collect();
        pairs
            .extend((0..nodes).step_by(3).map(|node| (node, (node + 2 + stream.below(3)) % nodes)));
        let name = |node: u64| format!("n{node}");
        let edges =
            pairs.iter().map(|&(a, b)| usual_edge(&mut stream, &name(a), &name(b))).collect();
        Self { seed, edges, sinks: (0..sinks).map(|nth| name(nodes / 2 + nth)).collect() }
    }

    fn all() -> impl Iterator<Item = (Self, [&'static str; 2])> {
        let rings = |mode| (1..=4).map(move |seed| (Self::new(seed, 1 + seed % 3), mode));
        MODES.into_iter().flat_map(rings)
    }

    fn run(&self, more_edges: &[String], rest: &str, settings: &[&str]) -> RunResult {
        let Self { seed, sinks, .. } = self;
        let edges = [&self.edges, more_edges].concat().join(", ");
        let text = format!(
            "seed = {seed}\n[topology]\nkind = 'inline'\ndirected = false\nsources = ['n0']\n\
             sinks = {sinks:?}\nedges = [{edges}]\n{rest}"
        );
        complete(&text, &[&["cpu.profile=free", "transfer.size=3 MB"], settings].concat())
    }

    /// A relay `x` that any plan would like, between the source and the first sink.
    fn relay(&self) -> Vec<String> {
        let mut stream = Stream::new(self.seed, "relay", 0);
        ["n0", &self.sinks[0], "n2"].map(|peer| usual_edge(&mut stream, "x", peer)).into()
    }
}

#[test]
fn goodput_is_near_the_bound_and_never_above_it() {
    for (ring, mode) in Ring::all() {
        let result = ring.run(&[], "", &mode);
        let share = result.goodput_bps / result.bound_bps.unwrap();
        assert!((0.88..1.005).contains(&share), "seed {}, {mode:?}: {share}", ring.seed);
    }
}

#[test]
fn a_spare_link_does_no_harm_however_lossy_or_distant() {
    for (ring, mode) in Ring::all() {
        let without = ring.run(&[], "", &mode).goodput_bps;
        for (delay_ms, loss) in [(4, 0.7), (4, 0.95), (500, 0.0), (4000, 0.0)] {
            let spare = [edge("n0", &ring.sinks[0], 3, delay_ms, loss)];
            let ratio = ring.run(&spare, "", &mode).goodput_bps / without;
            assert!(ratio > 0.96, "seed {}, {mode:?}, {spare:?}: {ratio}", ring.seed);
        }
    }
}

#[test]
fn a_spare_relay_does_little_harm_however_slow_dead_or_hostile() {
    let slow = "[[node]]\nmatch = 'x'\ncpu = { profile = 'reference', slowdown = 2000 }".to_owned();
    let faults = [
        slow,
        event("0 s", "node = 'x'", false),
        attack("x", "drop", 1.0),
        attack("x", "payload", 1.0),
    ];
    for (ring, mode) in Ring::all() {
        let without = ring.run(&[], "", &mode).goodput_bps;
        for fault in &faults {
            let ratio = ring.run(&ring.relay(), fault, &mode).goodput_bps / without;
            assert!(ratio > 0.88, "seed {}, {mode:?}, {fault}: {ratio}", ring.seed);
        }
    }
}

#[test]
fn neither_a_larger_batch_nor_a_larger_file_lowers_goodput() {
    let mut ratios = Vec::new();
    for (ring, mode) in Ring::all() {
        let goodput = |more: &[&str]| ring.run(&[], "", &[&mode, more].concat()).goodput_bps;
        let busy = |batch| goodput(&["cpu.profile=reference", "cpu.slowdown=25", batch]);
        ratios.push(busy("security.batch=512") / busy("security.batch=32"));
        assert!(goodput(&[]) > 0.99 * goodput(&["transfer.size=1 MB"]), "seed {}", ring.seed);
    }
    // Another batch can tip the choice between two plans that are forecast alike.
    ratios.sort_by(f64::total_cmp);
    assert!(ratios[0] > 0.93 && ratios[ratios.len() / 2] > 0.995, "{ratios:?}");
}

#[test]
fn a_liar_leaves_each_sink_half_of_what_its_silence_would() {
    for ((ring, mode), strategy) in Ring::all().zip(["planned", "planned", "gossip"].iter().cycle())
    {
        let strategy = format!("coding.strategy={strategy}");
        let settings = [&mode[..], &[&strategy, "transfer.size=1 MB"]].concat();
        // A liar that is a sink may also ask for the file again.
        for liar in ["x"].into_iter().chain(ring.sinks.get(1).map(String::as_str)) {
            let first_sink = |attacks: &[&str]| {
                let text: String = attacks.iter().map(|kind| attack(liar, kind, 1.0)).collect();
                let result = ring.run(&ring.relay(), &text, &settings);
                (result.sinks[0].goodput_bps, result.digest)
            };
            let (silent, honest) = (first_sink(&["drop"]).0, first_sink(&[]).1);
            for attacks in [&["lie"][..], &["lie", "drop"]] {
                let (goodput, digest) = first_sink(attacks);
                let case = format!("seed {}, {settings:?}, {liar} {attacks:?}", ring.seed);
                assert!(goodput > 0.5 * silent && digest != honest, "{case}: {}", goodput / silent);
            }
        }
    }
}
