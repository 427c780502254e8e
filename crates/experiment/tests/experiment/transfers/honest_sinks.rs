//! Headline figures cover the honest sinks alone.

use morpho_experiment::Outcome;

use super::{attack, complete, graph, line, run, scenario};

const SMALL: &str = "transfer.size=60 kB";

#[test]
fn a_run_neither_waits_for_an_attacking_sink_nor_counts_it() {
    let slow = "[[node]]\nmatch = 'x'\ndownlink = '10 kbit/s'\n";
    let text = graph("s>t s>x", &["s"], &["t", "x"]) + slow + &attack("x", "payload", 1.0);
    let result = complete(&text, &["transfer.size=10 kB"]);
    let [honest, attacker] = &result.sinks[..] else { panic!("two sinks") };
    assert!(attacker.ignored && !attacker.decoded && !honest.ignored);
    assert_eq!(result.goodput_bps, honest.goodput_bps);
    assert_eq!((result.decode_time_s.p100, result.correct_share), (honest.time_s, Some(1.0)));
    assert_eq!(result.reason, None);
    assert!(result.bound_bps.unwrap() > 1e6 && result.capacity_bps == 10e6);
}

#[test]
fn a_polluted_attacker_does_not_make_the_run_corrupt() {
    let text = graph("s>t s>r r>x", &["s"], &["t", "x"]) + &attack("r", "payload", 1.0);
    let settings = [SMALL, "security.scheme=none"];
    let result = run(&text, &settings);
    assert_eq!((result.outcome, result.correct_share), (Outcome::Corrupt, Some(0.5)));
    assert_eq!(result.steady_goodput_bps, None);

    let result = complete(&(text + &attack("x", "drop", 1.0)), &settings);
    assert!(result.sinks[1].wrong_bytes > 0);
    assert_eq!(result.pollution.generations_ruined, 0);
}

#[test]
fn with_no_honest_sink_all_count_and_the_result_says_so() {
    let result = complete(&(line(2) + &attack("t1", "drop", 1.0)), &[SMALL]);
    assert!(result.goodput_bps > 0.0 && !result.sinks[0].ignored);
    assert!(result.warnings[0].starts_with("no sink is honest"), "{:?}", result.warnings);
}

#[test]
fn percentiles_are_nearest_ranks_among_honest_sinks() {
    let text = "topology = { kind = 'random-regular', node_count = 121, degree = 4 }
        links.jitter = '1 ms'\ncoding = { strategy = 'gossip', generation_size = 4 }
        attack = [{ random_relays = 10, kind = 'payload', probability = 0.01 }]";
    let result = complete(text, &["transfer.size=4 kB"]);
    let honest = result.nodes.iter().filter(|node| node.attacks.is_empty());
    let sinks = honest.filter_map(|node| result.sinks.iter().find(|sink| sink.node == node.node));
    let mut times = Vec::from_iter(sinks.map(|sink| sink.time_s.unwrap()));
    times.sort_by(f64::total_cmp);
    assert_eq!(times.len(), 110);
    let found = result.decode_time_s;
    assert_eq!(
        [found.p50, found.p90, found.p95, found.p99, found.p100],
        [55, 99, 105, 109, 110].map(|rank| Some(times[rank - 1]))
    );
}

#[test]
fn sampling_is_warned_of_where_sinks_forward() {
    let warnings = |text: &str| {
        scenario(text, &["security.verify_probability=0.1"])
            .prepare()
            .unwrap()
            .warnings()
            .join("\n")
    };
    let mesh = "topology = { kind = 'random-regular', node_count = 30, degree = 6 }";
    assert!(warnings(mesh).ends_with("applies to 0 of the 29 nodes that forward"));
    let chain = graph("s-r r-t t-u", &["s"], &["t", "u"]);
    assert!(warnings(&chain).ends_with("applies to 1 of the 2 nodes that forward"));
    assert_eq!(warnings(&graph("s-r r-t r-u", &["s"], &["t", "u"])), "");
}
