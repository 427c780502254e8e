//! A transfer ends wherever an honest path exists, and says so where none does.

use morpho_coding::Stream;

use super::*;

const WAYS: [&[&str]; 5] = [
    &[],
    &["coding.mode=routing", "security.scheme=bls"],
    &["coding.mode=source-only"],
    &["coding.strategy=gossip", "coding.fanout=2"],
    &["coding.strategy=gossip", "coding.mode=routing", "security.scheme=bls"],
];

#[test]
fn any_link_may_fail_that_leaves_a_path() {
    let ring = "s-a a-b b-t1 t1-c c-d d-t2 t2-e e-s a-d";
    for edges in ["s>a s>b a>c b>c c>d a>t1 b>t2 d>t1 d>t2", ring] {
        for (from, to) in edges.split(' ').filter_map(|edge| edge.split_once(['>', '-'])) {
            let text = graph(edges, &["s"], &["t1", "t2"])
                + &event("30 ms", &format!("link = ['{from}', '{to}']"), false);
            for way in WAYS {
                let result = complete(&text, &[way, &["transfer.size=200 kB"]].concat());
                assert!(result.warnings.is_empty(), "{:?}", result.warnings);
            }
        }
    }
}

#[test]
fn a_sink_that_was_away_holds_nobody_up_and_catches_up() {
    let text = event("10 ms", "node = 't2'", false) + &event("20 s", "node = 't2'", true);
    for way in WAYS {
        let result =
            complete(&text, &[way, &["coding.generation_size=4", "transfer.size=2 MB"]].concat());
        assert!(
            result.sinks[0].time_s < Some(10.0) && result.sinks[1].time_s > Some(20.0),
            "{way:?}"
        );
    }
}

#[test]
fn a_run_that_cannot_finish_stops_and_names_the_sink() {
    let cut = event("20 ms", "link = ['r1', 't1']", false);
    let result = run(
        &format!("{}{cut}", line(2)),
        &["cpu.profile=free", "coding.mode=routing", "security.scheme=none"],
    );
    // Packets take 1.2 ms and links 1 ms, so the 14th arrives at 20 ms, just in time.
    assert_eq!(result.outcome, Outcome::Incomplete);
    assert!(result.reason.unwrap().ends_with("sink t1 stalled at rank 14 of 16 in generation 0"));
    assert!(result.duration_s < 10.0);

    for kind in ["payload", "drop", "flood"] {
        for verify in ["security.verify=every-hop", "security.verify=sinks"] {
            let result = run(
                &format!("{}{}", line(3), attack("r1", kind, 1.0)),
                &[verify, "transfer.size=50 kB"],
            );
            assert!(result.outcome == Outcome::Incomplete && result.duration_s < 60.0, "{kind}");
        }
    }
    let reason = run("time_limit = '100 ms'", &[]).reason.unwrap();
    assert!(reason.starts_with("the time limit passed: sink t1 stalled"), "{reason}");
}

#[test]
fn an_unreachable_sink_is_named_and_holds_nobody_up() {
    for way in WAYS {
        let result = run(
            &graph("s>a a>t1 t2>a", &["s"], &["t1", "t2"]),
            &[way, &["cpu.profile=free"]].concat(),
        );
        assert!(result.sinks[0].goodput_bps > 0.9 * 10e6 * result.packet.payload_share, "{way:?}");
        assert_eq!(result.reason.unwrap(), "sink t2 is unreachable from the sources");
    }
}

#[test]
fn links_that_lose_almost_everything_still_carry_what_they_deliver() {
    let result = complete("", &["links.loss=0.9", "transfer.size=20 kB"]);
    // Sixteen packets take 0.2 s over a link that delivers 1 Mbit/s, and there are four links.
    assert!(result.duration_s < 2.0, "{} s", result.duration_s);
}

#[test]
fn an_event_after_the_end_is_warned_about() {
    let result = complete(&event("1 min", "node = 'c'", false), &["transfer.size=1 kB"]);
    assert!(result.warnings[0].contains("never fired"));
}

#[test]
fn redundancy_makes_up_for_loss_without_feedback() {
    for mode in ["coding.mode=recode", "coding.mode=source-only"] {
        let settings = [mode, "coding.feedback=false", "links.loss=0.03", "transfer.size=500 kB"];
        assert_eq!(run("", &settings).outcome, Outcome::Incomplete);
        complete("", &[&settings[..], &["coding.redundancy=1.8"]].concat());
    }
    complete("", &["coding.feedback=false", "cpu.slowdown=5", "transfer.size=500 kB"]);
}

#[test]
fn random_graphs_with_loss_and_a_bad_relay_finish_wherever_an_honest_path_exists() {
    let cases = std::env::var("MORPHO_RANDOM_GRAPHS").map_or(300, |count| count.parse().unwrap());
    let (mut finished, mut cut_off) = (0, 0);
    for case in 0..cases {
        let mut stream = Stream::new(case, "random graph", 0);
        let (nodes, directed) = (5 + stream.below(10), stream.chance(0.5));
        let mut edges: Vec<(u64, u64)> =
            (1..nodes).map(|node| (stream.below(node), node)).collect();
        edges.extend(
            (0..stream.below(2 * nodes))
                .map(|_| (stream.below(nodes), stream.below(nodes)))
                .collect::<Vec<_>>(),
        );
        let bad = 1 + stream.below(nodes - 4);
        let sinks: Vec<u64> = (nodes - 1 - stream.below(3)..nodes).collect();
        let mut pick =
            |choices: &[&'static str]| choices[stream.below(choices.len() as u64) as usize];

        let edge = |&(from, to): &(u64, u64)| {
            let (rate, delay) =
                (pick(&["1", "10", "10", "10", "40"]), pick(&["0", "1", "1", "20"]));
            format!(
                "{{ from = 'n{from}', to = 'n{to}', rate = '{rate} Mbit/s', delay = '{delay} ms' }}"
            )
        };
        let list = edges.iter().map(edge).collect::<Vec<_>>().join(", ");
        let names: Vec<String> = sinks.iter().map(|sink| format!("n{sink}")).collect();
        let kind = pick(&[
            "payload", "drop", "stale", "widen", "garbage", "zero", "flood", "cancel", "lie",
        ]);
        let text = format!(
            "seed = {case}\n[topology]\nkind = 'inline'\ndirected = {directed}\nsources = ['n0']\nsinks = {names:?}\nedges = [{list}]\n{}",
            attack(&format!("n{bad}"), kind, pick(&["1.0", "1.0", "0.5"]).parse().unwrap())
        );
        let mut settings = vec![
            "transfer.size=50 kB",
            pick(&["links.loss=0.02", "links.loss=0.1", "links.loss=0.25"]),
            pick(&["links.jitter=0 ms", "links.jitter=2 ms", "links.loss_burst=4"]),
            pick(&["coding.generation_size=16", "coding.generation_size=5"]),
            pick(&["cpu.profile=free", "cpu.profile=reference", "cpu.cores=2"]),
        ];
        settings.extend(WAYS[[0, 0, 0, 0, 0, 1, 2, 3, 4][case as usize % 9]]);
        let result = run(&text, &settings);

        let mut reached = vec![0];
        for _ in 0..nodes {
            let both_ways =
                edges.iter().flat_map(|&(a, b)| [Some((a, b)), (!directed).then_some((b, a))]);
            for (from, to) in both_ways.flatten() {
                if from != bad && reached.contains(&from) && !reached.contains(&to) {
                    reached.push(to);
                }
            }
        }
        let case = format!("{text}\n{settings:?}\n{:?}", result.reason);
        assert_eq!((result.pollution.accepted, result.pollution.honest_rejected), (0, 0), "{case}");
        for (sink, outcome) in sinks.iter().zip(&result.sinks) {
            assert!(
                outcome.correct || !reached.contains(sink) && outcome.wrong_bytes == 0,
                "{case}"
            );
            *(if outcome.correct { &mut finished } else { &mut cut_off }) += 1;
        }
    }
    assert!(finished > cases && cut_off > 0);
}
