//! One suite for every codec, and what each has of its own.

use morpho_experiment::{Registry, sweep::Plan};
use morpho_node::AttackKind;

use super::schemes::two_sources;
use super::*;

/// Mode, field, and the schemes that can sign it.
const CODECS: [(&str, &str, &[&str]); 6] = [
    ("routing", "scalar", &["merkle", "ed25519"]),
    ("source-only", "scalar", &["merkle", "bon09"]),
    ("source-only", "gf256", &["merkle", "ed25519"]),
    ("reed-solomon", "scalar", &["merkle", "ed25519", "bgls"]),
    ("recode", "scalar", &["bon09"]),
    ("recode", "gf256", &[]),
];
const REED_SOLOMON: &str = "coding.mode=reed-solomon";
const GF256: &str = "coding.field=gf256";
const UNSIGNED: &str = "security.scheme=none";
const OPEN_LOOP: &str = "coding.feedback=false";
const GOSSIP: &str = "coding.strategy=gossip";
/// Four generations of six rows, and a short one whose last row is short too.
const SMALL: &[&str] =
    &["coding.generation_size=6", "coding.chunk_size=61 B", "transfer.size=1600 B"];

/// Runs a check with the settings of every codec, under each scheme that signs it or under none.
fn for_each_codec(signed: bool, mut check: impl FnMut(&[&str])) {
    for (mode, field, schemes) in CODECS {
        for scheme in if signed { schemes } else { &["none"] } {
            let chosen =
                [("coding.mode", mode), ("coding.field", field), ("security.scheme", scheme)];
            let chosen = chosen.map(|(key, value)| format!("{key}={value}"));
            check(&[&chosen.each_ref().map(String::as_str), SMALL].concat());
        }
    }
}

fn seconds(result: &RunResult, node: &str, task: &str) -> f64 {
    let node = result.nodes.iter().find(|result| result.node == node).unwrap();
    node.cpu_s_by_task.get(task).copied().unwrap_or(0.0)
}

#[test]
fn every_codec_delivers_under_each_strategy_with_and_without_feedback() {
    let ways: [&[&str]; 4] = [
        &["links.loss=0.1"],
        &["links.loss=0.1", GOSSIP],
        &[OPEN_LOOP],
        &[OPEN_LOOP, GOSSIP, "coding.redundancy=3"],
    ];
    for signed in [false, true] {
        for_each_codec(signed, |codec| {
            for text in [String::new(), LAYERED.into(), two_sources()] {
                ways.iter().for_each(|way| drop(complete(&text, &[codec, way].concat())));
            }
            for size in ["transfer.size=1 B", "coding.generation_size=1"] {
                complete("", &[codec, &[size]].concat());
            }
        });
    }
}

#[test]
fn no_attack_gets_past_a_signed_codec() {
    for_each_codec(true, |codec| {
        for kind in AttackKind::all().iter().map(|kind| kind.name()) {
            for (text, strategy) in [
                (line(3) + &attack("r2", kind, 0.3), "coding.strategy=planned"),
                (attack("c", kind, 1.0), "coding.strategy=planned"),
                (attack("c", kind, 0.5), GOSSIP),
            ] {
                let result = complete(&text, &[codec, &[strategy]].concat());
                assert_eq!(result.pollution.accepted, 0, "{kind} {codec:?}");
            }
        }
    });
}

#[test]
fn without_signatures_pollution_gives_wrong_bytes_and_no_attack_does_worse() {
    for_each_codec(false, |codec| {
        for kind in AttackKind::all().iter().map(|kind| kind.name()) {
            let RunResult { outcome, pollution, .. } =
                run(&(line(3) + &attack("r2", kind, 0.4)), codec);
            let case = format!("{kind} {codec:?}");
            if matches!(kind, "payload" | "cancel" | "forge" | "replay") {
                assert_eq!(outcome, Outcome::Corrupt, "{case}");
            }
            // The observer and the sink's comparison with the file know nothing of each other.
            assert!(outcome != Outcome::Corrupt || pollution.accepted > 0, "{case}");
            if matches!(kind, "drop" | "stale" | "widen") {
                assert_eq!((outcome, pollution.accepted), (Outcome::Complete, 0), "{case}");
            }
        }
    });
}

#[test]
fn the_backends_agree_on_every_codec() {
    let text = line(3) + &attack("r1", "signature", 0.1) + &attack("r2", "payload", 0.2);
    for_each_codec(true, |codec| {
        let lossy = [codec, &["links.loss=0.1"]].concat();
        let real = complete(&text, &[&lossy[..], &["security.crypto=real"]].concat());
        assert!(real.pollution.rejected > 0, "{codec:?}");
        assert_eq!(real.digest, complete(&text, &lossy).digest, "{codec:?}");
    });
}

#[test]
fn packets_take_the_bytes_that_their_code_and_scheme_need() {
    let merkle = "security.scheme=merkle";
    // Coefficients, signature and payload share what the headers leave of 1500 bytes.
    for (settings, expected) in [
        (&[UNSIGNED, GF256, GOSSIP][..], [32, 0, 1424]),
        (&[UNSIGNED, GF256, "coding.mode=source-only"], [0, 0, 1456]),
        (&["security.scheme=ed25519", "coding.mode=routing"], [0, 64, 1392]),
        (&[merkle, "coding.mode=routing"], [0, 64 + 5 * 32, 1232]),
        (&[merkle, REED_SOLOMON], [0, 64 + 6 * 32, 1200]),
        (&[merkle, REED_SOLOMON, "coding.redundancy=2.1"], [0, 64 + 7 * 32, 1168]),
        (&[merkle, REED_SOLOMON, "coding.chunk_size=963 B"], [0, 64 + 6 * 32, 964]),
    ] {
        let sized = [settings, &["coding.generation_size=32", "transfer.size=50 kB"]].concat();
        let packet = complete(&line(3), &sized).packet;
        let bytes = [packet.coefficient_bytes, packet.signature_bytes, packet.payload_bytes];
        assert_eq!((bytes, packet.padding_bytes), (expected, 0), "{settings:?}");
    }
}

#[test]
fn reed_solomon_adds_parity_in_proportion() {
    // Shards of 62 bytes make four generations of six rows and one of two.
    for (redundancy, parity) in [("1", 0), ("1.5", 4 * 3 + 1), ("2", 4 * 6 + 2)] {
        let redundancy = format!("coding.redundancy={redundancy}");
        // The run would end before the last parity has left, but for a sink that never finishes.
        let text = graph("s>t s>u", &["s"], &["t", "u"]) + &event("0 s", "node = 'u'", false);
        let result =
            run(&text, &[SMALL, &[REED_SOLOMON, UNSIGNED, OPEN_LOOP, &redundancy]].concat());
        assert_eq!(result.links[0].data.packets, 26 + parity, "{redundancy}");
    }
}

/// A generation of 4 + 4 shards fails if more than 4 are lost: at a loss of a half, 93 times in 256.
#[test]
fn reed_solomon_fails_as_often_as_the_binomial_says() {
    let shape = ["coding.generation_size=4", "coding.chunk_size=10 B", "transfer.size=40 kB"];
    let settings = [&shape[..], &[REED_SOLOMON, UNSIGNED, OPEN_LOOP, "links.loss=0.5"]].concat();
    let sink = run(&line(1), &settings).sinks.remove(0);
    // 363 of 1000, with a standard deviation of 15.
    assert!((318..408).contains(&(1000 - sink.generations_decoded)), "{sink:?}");
    assert_eq!(sink.generations_ruined, 0);
}

#[test]
fn a_plan_with_feedback_leaves_parity_unsent() {
    let goodput = |mode| complete("", &[mode, UNSIGNED, "cpu.profile=free"]).goodput_bps;
    assert_eq!(goodput(REED_SOLOMON), goodput("coding.mode=routing"));
}

#[test]
fn a_sink_that_needs_parity_pays_to_decode_and_under_merkle_to_encode_again() {
    let decoding = |scheme, loss| {
        let code = [REED_SOLOMON, OPEN_LOOP, "coding.redundancy=4", scheme, loss];
        let result = complete(&line(1), &[SMALL, &code].concat());
        seconds(&result, &result.sinks[0].node, "decode")
    };
    let [merkle, ed25519] = ["security.scheme=merkle", "security.scheme=ed25519"];
    assert_eq!(decoding(merkle, "links.loss=0.0"), 0.0);
    let [checked, unchecked] = [merkle, ed25519].map(|scheme| decoding(scheme, "links.loss=0.2"));
    assert!(checked > unchecked && unchecked > 0.0, "{checked} {unchecked}");
}

#[test]
fn the_planner_merges_over_gf256_and_fills_the_butterfly() {
    let result = complete("", &[UNSIGNED, GF256, "transfer.size=2 MB"]);
    assert_eq!(result.packet.coefficient_bytes, 16);
    assert!(efficiency(&result, result.capacity_bps) > 0.9, "{}", result.goodput_bps);
    assert!(seconds(&result, "c", "recode") > 0.0 && seconds(&result, "t1", "decode") > 0.0);
}

#[test]
fn a_homomorphic_scheme_is_refused_over_bytes_and_told_what_works() {
    for (setting, fix) in [(REED_SOLOMON, "`merkle`"), (GF256, "`scalar`")] {
        let error =
            scenario("", &["security.scheme=bon09", setting]).run().unwrap_err().to_string();
        assert!(error.contains("`bon09` signs scalars") && error.contains(fix), "{error}");
    }
}

#[test]
fn ed25519_holds_a_polluter_to_account() {
    let settings = [REED_SOLOMON, "security.scheme=merkle", "security.accountability=ed25519"];
    let result = complete(&attack("c", "payload", 0.5), &[SMALL, &settings].concat());
    assert_eq!((result.packet.accountability_bytes, result.pollution.accepted), (64, 0));
    assert!(dropped(&result, "quarantined") > 0);
}

#[test]
fn a_comparison_gives_each_scheme_a_code_that_it_can_sign() {
    for (setting, unsigned, plain) in
        [(REED_SOLOMON, "reed-solomon", "reed-solomon"), (GF256, "recode", "routing")]
    {
        let file = scenario("", &[setting]);
        let plan = Plan::comparison(&file, &Registry::builtin(), &["cat12".into()]).unwrap();
        let cells = Vec::from_iter(plan.manifest.cells.iter().map(|cell| cell.values.clone()));
        let signed = ["bls", "ed25519", "merkle"].map(|scheme| [scheme, plain]);
        let others = [["none", unsigned], ["none", "routing"], ["cat12", "recode"]];
        assert_eq!(cells, [others, signed].concat());
        assert!(plan.refusals.iter().all(Option::is_none), "{:?}", plan.refusals);
    }
}
