//! Schemes that put one tag on each generation.

use std::collections::BTreeSet;

use morpho_coding::Stream;
use morpho_experiment::result::{Confirmation, Resource};
use morpho_node::AttackKind;
use morpho_schemes::Family;

use super::schemes::schemes_of;
use super::*;

const SMALL: [&str; 3] =
    ["security.modulus_bits=256", "coding.generation_size=4", "transfer.size=16 kB"];

fn small<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&SMALL, more].concat()
}

fn tags(result: &RunResult) -> &Confirmation {
    result.confirmation.as_ref().unwrap()
}

#[test]
fn without_an_attacker_short_tags_cost_little() {
    let goodput = |scheme| complete("", &[scheme, "transfer.size=5 MB"]);
    let (unsigned, tagged) =
        (goodput("security.scheme=none"), goodput("security.scheme=mova-dlog"));
    assert!(tagged.goodput_bps >= 0.85 * unsigned.goodput_bps);
    assert_eq!((tagged.packet.signature_bytes, tags(&tagged).tag_bytes), (0, 5));
    assert_eq!(tags(&tagged).confirmed, 2 * tagged.generations);
    assert_eq!(tags(&tagged).denials + tags(&tagged).fetched + tags(&tagged).failed_paths, 0);
    assert_eq!(unsigned.confirmation, None);
}

#[test]
fn a_confirmation_takes_two_round_trips_on_real_links() {
    let one =
        ["transfer.size=1 kB", "cpu.profile=free", "links.rate=1 Gbit/s", "links.delay=10 ms"];
    let result = complete(&line(3), &[&one[..], &["security.scheme=mova-dlog"]].concat());
    let time_s = tags(&result).max_time_s.unwrap();
    assert!((0.120..0.121).contains(&time_s), "{time_s}");
    // Over each link: a digest, a tag, 512 bytes of challenge, 32, 32 and 16, and four packets' headers.
    let least = 3 * (32 + 5 + 512 + 32 + 32 + 16 + 4 * 44);
    assert!((least..least + 3 * 50).contains(&tags(&result).exchange_bytes));

    let ordinary = complete(&line(3), &[&one[..], &["security.scheme=bls-generation"]].concat());
    let found = tags(&ordinary);
    assert_eq!((found.tag_bytes, found.exchange_bytes, found.max_time_s), (48, 0, Some(0.0)));
}

#[test]
fn the_source_works_for_every_sink() {
    let star = |sinks: usize| {
        let names = Vec::from_iter((0..sinks).map(|at| format!("t{at}")));
        let edges = Vec::from_iter(names.iter().map(|name| format!("r>{name}")));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let text = graph(&format!("s>r {}", edges.join(" ")), &["s"], &names);
        let slow = "[[node]]\nmatch = 's'\ncpu.slowdown = 3000";
        complete(&(text + slow), &small(&["security.scheme=mova-dlog", "security.batch=1"]))
    };
    // A logarithm's cost depends on its value, so one sink alone says too little.
    let [few, many] = [4, 12].map(star);
    let growth = tags(&many).source_cpu_s / tags(&few).source_cpu_s;
    assert!((2.7..3.3).contains(&growth), "{growth}");
    assert_eq!((many.limit.resource, tags(&many).failed_paths), (Resource::SourceCpu, 0));
}

#[test]
fn no_attack_by_a_relay_gets_wrong_bytes_delivered_or_stops_a_sink() {
    for scheme in schemes_of(&[Family::Generation]) {
        for kind in AttackKind::all().iter().map(|kind| kind.name()) {
            // The shortest way to t1 is through a, and the coded packets pass through c.
            for (node, probability) in [("a", 1.0), ("c", 0.5)] {
                let result = complete(&attack(node, kind, probability), &small(&[&scheme]));
                let found = tags(&result);
                if (kind, node) == ("payload", "a") {
                    assert!(found.denials > 0 && found.failed_paths > 0, "{scheme}");
                    assert!(result.pollution.accepted > 0 && result.pollution.rejected == 0);
                    assert!(result.pollution.detection_time_s.is_some());
                }
            }
        }
    }
}

#[test]
fn a_swapped_tag_is_mended_by_the_sources_hint() {
    let text = line(2) + &attack("r1", "signature", 1.0);
    let result = complete(&text, &small(&["security.scheme=mova-quartic"]));
    assert_eq!(result.pollution.injected, result.generations);
    assert_eq!((tags(&result).denials, tags(&result).fetched), (0, 0));
}

#[test]
fn a_sink_without_an_honest_path_delivers_nothing_and_the_run_ends() {
    for scheme in ["security.scheme=mova-dlog", "security.scheme=bls-generation"] {
        for (kind, why) in [("payload", "found no path"), ("drop", "stalled at rank 0")] {
            let result = run(&(line(3) + &attack("r2", kind, 1.0)), &small(&[scheme]));
            assert_eq!(
                (result.outcome, result.sinks[0].generations_decoded),
                (Outcome::Incomplete, 0)
            );
            let reason = result.reason.unwrap();
            assert!(reason.starts_with("no node made") && reason.contains(why), "{reason}");
        }
    }
}

#[test]
fn on_any_graph_a_sink_finishes_if_it_has_an_honest_path() {
    const NODES: usize = 12;
    let (schemes, kinds) = (schemes_of(&[Family::Generation]), AttackKind::all());
    let mut recovered = 0;
    for seed in 0..40 {
        let mut stream = Stream::new(seed, "tagged transfer", 0);
        let mut draw = |count: usize| stream.below(count as u64) as usize;
        let edges = BTreeSet::from_iter((1..NODES).chain(3..NODES).map(|to| (draw(to), to)));
        let attackers = BTreeSet::from_iter((0..3).map(|_| 2 + draw(NODES - 5)));
        let written = Vec::from_iter(edges.iter().map(|(from, to)| format!("n{from}-n{to}")));
        let sources = &["n0", "n1"][..1 + draw(2)];
        let mut text = graph(&written.join(" "), sources, &["n9", "n10", "n11"]);
        for node in &attackers {
            text +=
                &attack(&format!("n{node}"), kinds[draw(kinds.len())].name(), [1.0, 0.2][draw(2)]);
        }
        let seed = format!("seed={seed}");
        let settings = small(&[
            &seed,
            &schemes[draw(schemes.len())],
            ["links.loss=0", "links.loss=0.2"][draw(2)],
            ["coding.strategy=planned", "coding.strategy=gossip"][draw(2)],
            ["coding.mode=recode", "coding.mode=routing", "coding.field=gf256"][draw(3)],
            ["transfer.blocks=1", "transfer.blocks=2"][draw(2)],
            ["links.transport=datagram", "links.transport=stream"][draw(2)],
            "transfer.interval=1 s",
        ]);
        let result = run(&text, &settings);

        // Sources 0 and 1 are neighbours, so one search serves both.
        let mut honest = BTreeSet::from([0]);
        for &(a, b) in (0..NODES).flat_map(|_| &edges) {
            if !attackers.contains(&a)
                && !attackers.contains(&b)
                && (honest.contains(&a) || honest.contains(&b))
            {
                honest.extend([a, b]);
            }
        }
        for (node, sink) in (9..).zip(&result.sinks) {
            let case = format!("{text}{settings:?}\n{:?}", result.reason);
            assert!(sink.wrong_bytes == 0 && (sink.correct || !honest.contains(&node)), "{case}");
        }
        recovered +=
            usize::from(tags(&result).failed_paths > 0 && result.outcome == Outcome::Complete);
    }
    assert!(recovered >= 10, "only {recovered} runs had to leave a path");
}

/// The one honest way winds through gaps in walls of attackers. A search that could not place a
/// fault would take thousands of paths.
#[test]
fn no_more_paths_fail_than_attackers_have_links() {
    const SIDE: usize = 7;
    let nodes = Vec::from_iter((0..SIDE).flat_map(|row| (0..SIDE).map(move |at| (row, at))));
    let is_wall = |&(row, column): &(usize, usize)| {
        [(1, 3), (3, 6), (5, 0)].iter().any(|&(wall, gap)| column == wall && row != gap)
    };
    let name = |(row, column): (usize, usize)| format!("n{row}_{column}");
    let links = nodes.iter().flat_map(|&(row, column)| {
        let ends = [(row + 1, column), (row, column + 1)].into_iter();
        ends.filter(|end| end.0.max(end.1) < SIDE).map(move |end| [(row, column), end])
    });
    let written = Vec::from_iter(links.clone().map(|ends| ends.map(name).join("-")));
    let tainted = links.filter(|ends| ends.iter().any(is_wall)).count() as u64;
    for (scheme, kinds) in [
        ("security.scheme=bls-generation", &["payload"][..]),
        ("security.scheme=mova-dlog", &["lie", "drop", "garbage", "payload"]),
    ] {
        let mut text = graph(&written.join(" "), &["n0_0"], &["n6_6"]);
        for (&node, kind) in nodes.iter().filter(|node| is_wall(node)).zip(kinds.iter().cycle()) {
            text += &attack(&name(node), kind, 1.0);
        }
        let result = complete(&text, &small(&[scheme, "transfer.size=2 kB"]));
        let failed = tags(&result).failed_paths;
        assert!((3..=tainted).contains(&failed), "{scheme}: {failed} of {tainted}");
    }
}

#[test]
fn the_exchange_survives_loss_and_a_link_that_fails() {
    let lossy = ["security.scheme=mova-jacobi", "links.loss=0.4", "links.loss_burst=3"];
    let result = complete(&attack("c", "payload", 1.0), &small(&lossy));
    assert!(tags(&result).denials > 0);

    // Both ways pass through every relay, so only another link will do.
    let text =
        graph("s-a a-t s-b b-a", &["s"], &["t"]) + &event("1 ms", "link = ['s', 'a']", false);
    assert!(tags(&complete(&text, &small(&["security.scheme=mova-dlog"]))).failed_paths > 0);
}

#[test]
fn both_backends_agree() {
    for scheme in ["security.scheme=bls-generation", "security.scheme=mova-dlog"] {
        for kind in ["payload", "signature", "garbage", "lie"] {
            let digest =
                |crypto| complete(&attack("a", kind, 0.7), &small(&[scheme, crypto])).digest;
            assert_eq!(digest("security.crypto=real"), digest("security.crypto=model"), "{kind}");
        }
    }
}

#[test]
fn what_cannot_work_is_refused_and_what_is_weak_is_warned_of() {
    for (text, setting, cause) in [
        (String::new(), "coding.feedback=false", "there is no feedback"),
        (String::new(), "security.accountability=bls", "nothing can be proved"),
        (String::new(), "security.modulus_bits=1000", "in steps of 64"),
        (overlay("potuz", 20, "6"), "seed=1", "every node check"),
        (String::new(), "security.crypto=BN-382", "another field"),
        (String::new(), "security.curve=bn382", "morpho bench --curves"),
    ] {
        let message = refusal(&text, &["security.scheme=mova-rsa", setting]);
        assert!(message.contains(cause), "{setting}: {message}");
    }
    let warnings = |scheme| run("", &small(&[scheme, "security.level=20"])).warnings.join("\n");
    let weak = warnings("security.scheme=mova-dlog");
    assert!(weak.contains("once in 2^20") && weak.contains("whoever factors it"), "{weak}");
    assert!(warnings("security.scheme=bon09").contains("security.level has no effect"));
}
