//! `bound_bps`, against capacities worked out by hand and against what transfers reach.

use morpho_coding::Stream;
use morpho_experiment::{Registry, RunResult};

use morpho_schemes::Family;

use super::{LAYERED, attack, complete, graph, line, run};

const FREE: &[&str] = &["cpu.profile=free", "transfer.size=60 kB"];

/// The bound is so many Mbit/s on the wire, or at most 1% more.
#[track_caller]
fn assert_wire(result: &RunResult, mbit: f64) {
    let wire = result.bound_bps.unwrap() / result.packet.payload_share / 1e6;
    assert!((mbit - 1e-6..=1.01 * mbit).contains(&wire), "{wire}, not {mbit}");
}

#[test]
fn the_butterfly_allows_20_with_coding_and_15_without() {
    for (mode, mbit) in [("recode", 20.0), ("source-only", 15.0), ("routing", 15.0)] {
        let mode = format!("coding.mode={mode}");
        assert_wire(&run("", &[FREE, &[&mode]].concat()), mbit);
        assert_wire(&run("", &[FREE, &[&mode, "links.loss=0.1"]].concat()), 0.9 * mbit);
    }
}

#[test]
fn without_feedback_a_chunk_needs_all_its_fragments() {
    let settings = [FREE, &["links.loss=0.1", "coding.chunk_size=3.5 kB"]].concat();
    assert_wire(&run(&line(1), &settings), 9.0);
    let open = [&settings[..], &["coding.feedback=false"]].concat();
    assert_wire(&run(&line(1), &open), 10.0 * 0.9 * 0.9 * 0.9);
    // Bursts of four begin after one delivered packet in 36.
    let bursty = run(&line(1), &[&open[..], &["links.loss_burst=4"]].concat());
    assert_wire(&bursty, 9.0 * (35.0 / 36.0) * (35.0 / 36.0));
}

#[test]
fn attackers_and_what_fails_during_the_run_are_taken_out() {
    let down = |at: &str, what: &str| format!("[[event]]\nat = '{at}'\n{what}\n");
    for (more, mbit) in [
        (String::new(), 40.0),
        (attack("l1n1", "drop", 0.5), 30.0),
        (down("1 ms", "node = 'l1n1'") + &down("2 ms", "link = ['s', 'l1n2']"), 20.0),
        (down("500 s", "node = 'l1n1'"), 40.0),
    ] {
        assert_wire(&run(&format!("{LAYERED}{more}"), FREE), mbit);
    }
    assert_eq!(run(&(line(2) + &attack("r1", "drop", 0.1)), FREE).bound_bps, Some(0.0));
}

#[test]
fn several_sources_count_together_and_the_weakest_sets_the_pace() {
    let text = graph("a>t b>t", &["a", "b"], &["t"]) + "[[node]]\nmatch = 'a'\nuplink = '2 Mbit/s'";
    let result =
        complete(&text, &["cpu.profile=free", "transfer.size=300 kB", "coding.mode=routing"]);
    assert_wire(&result, 4.0);
    for rate in [result.goodput_bps, result.steady_goodput_bps.unwrap()] {
        assert!((0.8..1.25).contains(&(rate / result.bound_bps.unwrap())), "{rate}");
    }
}

#[test]
fn one_slow_cpu_comes_near_its_bound_and_never_passes_it_under_any_scheme() {
    let registry = Registry::builtin();
    // The bound leaves out what confirming a generation's tag takes.
    let schemes = registry.iter().filter(|scheme| scheme.info().family != Family::Generation);
    for scheme in schemes.map(|scheme| scheme.info().name) {
        for node in ["s", "r1", "t1"].into_iter().filter(|_| scheme != "none") {
            let text = line(2) + &format!("[[node]]\nmatch = '{node}'\ncpu.slowdown = 20000");
            let scheme = format!("security.scheme={scheme}");
            let settings = ["coding.mode=routing", "transfer.size=100 kB", "time_limit=100000 s"];
            let result = complete(&text, &[&settings[..], &[&scheme, "security.batch=4"]].concat());
            let share = result.goodput_bps / result.bound_bps.unwrap();
            assert!((0.6..=1.0).contains(&share), "{scheme} at {node}: {share}");
        }
    }
}

#[test]
fn the_bound_is_the_same_on_the_real_curve() {
    let bound = |crypto| run("", &["transfer.size=10 kB", "cpu.slowdown=100", crypto]).bound_bps;
    assert_eq!(bound("security.crypto=real"), bound("security.crypto=model"));
}

#[test]
fn no_lossless_transfer_passes_its_bound() {
    let mut near = 0;
    for seed in 0..60 {
        let mut stream = Stream::new(seed, "bounded transfer", 0);
        let mut draw = |count: usize| stream.below(count as u64) as usize;
        let ids = ["a", "b", "c", "d", "e", "f"];
        let mut edges = Vec::from_iter((1..6).map(|to| format!("{}-{}", ids[draw(to)], ids[to])));
        edges.extend((3..6).map(|to| format!("{}-{}", ids[draw(to)], ids[to])));
        let mut text = graph(&edges.join(" "), &ids[..1 + draw(2)], &ids[3 + draw(3)..]);
        for limit in ["uplink = '4 Mbit/s'", "downlink = '6 Mbit/s'", "cpu.slowdown = 200"] {
            text += &format!("[[node]]\nmatch = '{}'\n{limit}\n", ids[draw(6)]);
        }
        let (mode, scheme) = [
            ("recode", "cat12"),
            ("recode", "sch18"),
            ("source-only", "lin21"),
            ("routing", "bls"),
            ("routing", "sh"),
        ][draw(5)];
        let (mode, scheme) = (format!("coding.mode={mode}"), format!("security.scheme={scheme}"));
        let batch = format!("security.batch={}", [1, 64][draw(2)]);
        let result = run(&text, &[&mode, &scheme, &batch, "transfer.size=60 kB"]);
        let share = result.goodput_bps / result.bound_bps.unwrap();
        assert!(share <= 1.0, "{share}: {mode} {scheme} {batch}\n{text}");
        near += usize::from(share > 0.7);
    }
    assert!(near >= 15, "only {near} runs came near enough to test the bound");
}
