//! Turbine and Rotor against the binomial law of their losses.

use morpho_node::AttackKind;

use super::*;

/// The chance that more than `spare` of `shards` are lost, each with the chance `loss`.
fn failure(shards: u32, spare: u32, loss: f64) -> f64 {
    let mut exactly = (1.0 - loss).powi(shards as i32);
    let mut enough = 0.0;
    for lost in 0..=spare {
        enough += exactly;
        exactly *= f64::from(shards - lost) / f64::from(lost + 1) * loss / (1.0 - loss);
    }
    1.0 - enough
}

#[test]
fn the_binomial_law_gives_the_published_rates() {
    let two_hops = 1.0 - 0.85 * 0.85;
    for (shards, spare, published) in [(20, 4, 0.689414), (32, 16, 0.002132), (64, 32, 0.000048)] {
        assert!((failure(shards, spare, two_hops) - published).abs() < 1e-6);
    }
}

/// Sends many blocks of one generation each, and holds the share that fails against `theory`.
#[track_caller]
fn fails_as_predicted(text: &str, settings: &[&str], theory: f64) {
    const BLOCKS: f64 = 400.0;
    let stream =
        format!("transfer={{size=128, blocks={BLOCKS}, interval='10 ms', deadline='5 s'}}");
    let code = ["coding.feedback=false", "coding.chunk_size=16", "coding.generation_size=8"];
    let result = run(text, &[&code[..], &[&stream, "cpu.profile=free"], settings].concat());
    let measured = 1.0 - result.on_time_share.unwrap();
    // Sinks share a shard's first hop, so only blocks count as samples.
    let error = (theory * (1.0 - theory) / BLOCKS).sqrt();
    assert!((measured - theory).abs() < 3.0 * error, "{measured} against {theory}");
}

#[test]
fn turbine_fails_when_its_two_hops_lose_more_than_the_parity() {
    // One of the ten sinks is a shard's root, and gets it in one hop.
    let loss = 0.1 * 0.15 + 0.9 * (1.0 - 0.85 * 0.85);
    let text = overlay("turbine", 11, "'all'");
    for (redundancy, shards) in [("coding.redundancy=1.25", 10), ("coding.redundancy=1.5", 12)] {
        let settings = ["links.loss=0.15", "security.scheme=none", redundancy];
        fails_as_predicted(&text, &settings, failure(shards, shards - 8, loss));
    }
}

#[test]
fn rotor_fails_when_most_relays_drop_or_pollute() {
    for kind in ["drop", "payload"] {
        let attack = format!("attack=[{{kind='{kind}', share=0.4}}]");
        fails_as_predicted(&overlay("rotor", 11, "'all'"), &[&attack], failure(16, 8, 0.4));
    }
}

#[test]
fn the_source_sends_each_shard_once_and_every_node_gets_it_once() {
    for (strategy, fanout) in [("turbine", "coding.fanout=3"), ("rotor", "seed=2")] {
        let result = complete(&overlay(strategy, 30, "'all'"), &[fanout, "transfer.size=30816"]);
        let rows = 30816u64.div_ceil(result.packet.payload_bytes);
        assert_eq!(result.duplicates_per_node, Some(rows as f64), "{strategy}");
        let from_source = result.links.iter().filter(|link| link.from == "n0");
        assert_eq!(from_source.map(|link| link.data.packets).sum::<u64>(), 2 * rows);
    }
}

#[test]
fn repair_makes_up_for_what_parity_cannot() {
    for strategy in ["turbine", "rotor"] {
        let text = overlay(strategy, 20, "'all'");
        let attack = "attack=[{kind='payload', share=0.7}]";
        assert_eq!(run(&text, &[attack, "coding.feedback=false"]).outcome, Outcome::Incomplete);
        assert_eq!(complete(&text, &[attack]).pollution.accepted, 0);
    }
}

#[test]
fn no_attack_keeps_the_block_from_an_honest_node() {
    for (nth, kind) in AttackKind::all().iter().enumerate() {
        let attack = format!("attack=[{{kind='{}', share=0.2}}]", kind.name());
        let scheme = ["security.scheme=merkle", "security.scheme=ed25519"][nth / 2 % 2];
        let text = overlay(["turbine", "rotor"][nth % 2], 11, "'all'");
        complete(&text, &[&attack, scheme, "links.rate=2 Mbit/s", "transfer.size=8 kB"]);
    }
}

#[test]
fn what_the_trees_cannot_do_is_refused_with_what_works() {
    assert!(refusal(&overlay("turbine", 20, "5"), &[]).contains("peers = \"all\""));
    let text = overlay("rotor", 20, "'all'");
    assert!(
        refusal(&text, &["coding.mode=recode", "security.scheme=bon09"]).contains("`reed-solomon`")
    );
    assert!(refusal(&text, &["security.scheme=bon09"]).contains("`source-only`"));
}
