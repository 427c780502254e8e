//! Every attack against every defence.

use morpho_node::AttackKind;
use morpho_schemes::Family;

use super::schemes::{schemes_of, two_sources};
use super::*;

#[test]
fn signatures_stop_what_ruins_an_unsigned_transfer() {
    let text = attack("c", "payload", 0.1);
    let unsigned = run(&text, &["security.scheme=none"]);
    assert_eq!(unsigned.outcome, Outcome::Corrupt);
    assert!(
        unsigned.goodput_bps == 0.0 && unsigned.pollution.accepted > unsigned.pollution.injected
    );
    assert_eq!((unsigned.pollution.max_hops, unsigned.pollution.detection_time_s), (2, None));

    let RunResult { pollution: signed, packet, .. } = complete(&text, &[]);
    assert!(signed.injected > 0 && signed.rejected == signed.injected);
    assert_eq!((signed.accepted, signed.max_hops, signed.generations_ruined), (0, 1, 0));
    assert_eq!(signed.wasted_bytes, packet.ip_bytes * signed.injected);
    assert!(signed.wasted_cpu_s > 0.0 && signed.detection_time_s.is_some());
}

/// The packets that attackers replaced, added or withheld.
fn tampered(result: &RunResult) -> u64 {
    result.pollution.injected + dropped(result, "withheld")
}

/// Every attack, with the settings of a small transfer under each scheme that it cannot forge.
fn attacks_on_sound_schemes() -> Vec<(&'static str, String, [&'static str; 4])> {
    let modes = [
        (&[Family::Homomorphic][..], "coding.mode=recode"),
        (&[Family::PlainBytes, Family::Path], "coding.mode=routing"),
    ];
    let mut cases = Vec::new();
    for (families, mode) in modes {
        for scheme in schemes_of(families) {
            let is_forgeable = scheme.ends_with("li20") || scheme.ends_with("mac");
            let kinds = AttackKind::all().iter().map(|kind| kind.name());
            let shape =
                [mode, "coding.generation_size=6", "coding.chunk_size=62 B", "transfer.size=2 kB"];
            let sound = kinds.filter(|&kind| kind != "forge" || !is_forgeable);
            cases.extend(sound.map(|kind| (kind, scheme.clone(), shape)));
        }
    }
    cases
}

/// On a line every packet crosses the attacker, however nodes forward.
#[test]
fn every_attack_acts_and_none_gets_past_a_sound_scheme() {
    // A liar leaves data alone, and has tests of its own.
    for (kind, scheme, shape) in
        attacks_on_sound_schemes().into_iter().filter(|case| case.0 != "lie")
    {
        let text = line(3) + &attack("r2", kind, 0.3);
        let result = complete(&text, &[&shape[..], &[&scheme]].concat());
        let case = format!("{kind} under {scheme}");
        assert_eq!(result.pollution.accepted, 0, "{case}");

        let has_no_target = match kind {
            "widen" => result.packet.coefficient_bytes == 0,
            "signature" => result.packet.signature_bytes == 0,
            _ => false,
        };
        let is_warned_of = result.warnings.iter().any(|warning| warning.contains("does nothing"));
        assert_eq!(
            (tampered(&result) == 0, is_warned_of),
            (has_no_target, has_no_target),
            "{case}"
        );
    }
}

#[test]
fn a_transfer_finds_its_way_round_a_relay_that_attacks() {
    // lin17 serves only one sink.
    let cases = attacks_on_sound_schemes().into_iter().filter(|case| !case.1.ends_with("lin17"));
    for (kind, scheme, shape) in cases {
        for (node, probability) in [("c", 1.0), ("d", 0.3)] {
            let settings = [&shape[..], &[&scheme]].concat();
            let result = complete(&attack(node, kind, probability), &settings);
            assert_eq!(result.pollution.accepted, 0, "{kind} at {node} under {scheme}");
        }
    }
}

#[test]
fn every_attack_acts_alike_on_both_backends() {
    for kind in AttackKind::all() {
        let text = line(2) + &attack("r1", kind.name(), 0.5);
        let settings = ["coding.generation_size=4", "transfer.size=20 kB", "links.delay=40 ms"];
        let real = complete(&text, &[&settings[..], &["security.crypto=real"]].concat());
        let honest = complete(&line(2), &settings);
        assert!(
            real.digest != honest.digest && (tampered(&real) > 0) == (kind.name() != "lie"),
            "{kind:?}"
        );
        assert_eq!(real.digest, complete(&text, &settings).digest, "{kind:?}");
    }
}

#[test]
fn forgeries_work_exactly_where_they_are_known() {
    let outcome = |text: &str, node, scheme: &str| {
        let scheme = format!("security.scheme={scheme}");
        let result = run(
            &format!("{text}{}", attack(node, "forge", 0.3)),
            &[&scheme, "transfer.size=40 kB"],
        );
        (result.outcome, result.warnings.iter().any(|warning| warning.contains("falls back")))
    };
    for scheme in ["li20", "homomorphic-mac"] {
        assert_eq!(outcome("", "c", scheme), (Outcome::Corrupt, false), "{scheme}");
    }
    for scheme in ["li18", "sch18", "sch19", "ara19", "ara19-vector"] {
        assert_eq!(outcome(&two_sources(), "a", scheme), (Outcome::Corrupt, false), "{scheme}");
        assert_eq!(outcome(&two_sources(), "c", scheme), (Outcome::Complete, true), "{scheme}");
    }
    assert_eq!(outcome("", "c", "bon09"), (Outcome::Complete, true));
    assert_eq!(outcome(&two_sources(), "a", "homomorphic-hash"), (Outcome::Complete, true));
}

#[test]
fn a_relay_that_does_not_verify_has_no_mac_key() {
    let settings =
        ["security.scheme=homomorphic-mac", "security.verify=sinks", "transfer.size=100 kB"];
    let pollution = complete(&(line(2) + &attack("r1", "forge", 0.1)), &settings).pollution;
    assert!(pollution.rejected > 0 && pollution.accepted == 0, "{pollution:?}");
}

#[test]
fn goodput_survives_a_bad_relay() {
    for (probability, least) in [(0.1, 0.85), (1.0, 0.45)] {
        assert!(
            efficiency(&complete(&attack("c", "payload", probability), FREE_5_MB), 20e6) >= least
        );
    }
    let cases = [
        ("l1n2", "drop", 1.0),
        ("l2n3", "payload", 1.0),
        ("l2n1", "drop", 0.9),
        ("l3n4", "payload", 0.6),
        ("l3n1", "drop", 1.0),
    ];
    for (node, kind, probability) in cases {
        let result = complete(&format!("{LAYERED}{}", attack(node, kind, probability)), FREE_5_MB);
        // The middle layer has links to spare.
        let capacity = if node.starts_with("l2") { 40e6 } else { 30e6 };
        assert_eq!(result.capacity_without_attackers_bps, Some(capacity));
        assert!(efficiency(&result, capacity) >= 0.85, "{kind} at {node}");
    }
}

#[test]
fn a_verifier_serves_three_honest_links_while_the_fourth_floods() {
    let goodput = |kind, more: &[&str]| {
        let text = format!("{LAYERED}{}", attack("l3n1", kind, 1.0));
        complete(&text, &[&["transfer.size=3 MB"], more].concat()).goodput_bps
    };
    let without_the_link = goodput("drop", &[]);
    assert!(goodput("flood", &[]) > 0.75 * without_the_link);
    assert!(goodput("flood", &["security.quarantine=1 s"]) > 0.9 * without_the_link);
}

#[test]
fn shrinking_batches_and_quarantine_save_a_verifiers_time() {
    // Only a verifier that falls behind has batches to shrink.
    let flooded = |kind, setting| {
        let settings = [setting, "links.rate=40 Mbit/s", "transfer.size=4 MB"];
        let result = complete(&attack("d", kind, 1.0), &settings);
        (result.goodput_bps, result.nodes.into_iter().find(|node| node.node == "t1").unwrap())
    };
    let (_, unflooded) = flooded("drop", "security.shrink_batches=true");
    let (fixed_bps, fixed) = flooded("flood", "security.shrink_batches=false");
    let (shrinking_bps, shrinking) = flooded("flood", "security.shrink_batches=true");
    let (_, quarantine) = flooded("flood", "security.quarantine=2 s");
    let wasted = [&fixed, &shrinking, &quarantine].map(|node| node.cpu_s - unflooded.cpu_s);
    assert!(wasted[1] < 0.9 * wasted[0] && shrinking_bps > 1.1 * fixed_bps, "{wasted:?}");
    assert!(wasted[2] < wasted[1] / 5.0 && quarantine.drops["quarantined"] > 0, "{wasted:?}");
}

#[test]
fn unverified_pollution_spreads_but_never_stalls_a_transfer() {
    for verify in ["security.verify=sinks", "security.verify_probability=0.3"] {
        for (node, probability) in [("l1n1", 0.1), ("l1n1", 1.0), ("l2n2", 1.0)] {
            let text = format!("{LAYERED}{}", attack(node, "payload", probability));
            let result = complete(&text, &[verify, "transfer.size=200 kB"]);
            assert!(result.pollution.accepted > 0 && result.pollution.max_hops > 1);
            let mut relays = result.nodes.iter().filter(|node| node.node.starts_with('l'));
            assert_eq!(
                relays.all(|relay| relay.pollution.rejected == 0),
                verify.ends_with("sinks")
            );
        }
    }
}

#[test]
fn an_attack_keeps_to_its_start_and_its_budget() {
    let text = attack("c", "payload", 1.0);
    let once = run(&format!("{text}max_packets = 1\nstart = '200 ms'"), &["security.scheme=none"]);
    assert_eq!((once.pollution.injected, once.pollution.generations_ruined), (1, 1));
    assert_eq!(
        complete(&format!("{text}start = '10 s'"), &["security.scheme=none"]).pollution.injected,
        0
    );
}

#[test]
fn accountability_names_the_polluter_and_nobody_else() {
    for (seed, kind) in (1..).zip([
        "payload",
        "signature",
        "replay",
        "cancel",
        "flood",
        "coefficients",
        "garbage",
        "payload",
    ]) {
        let text =
            format!("{LAYERED}[[attack]]\nrandom_relays = 1\nkind = '{kind}'\nprobability = 0.3");
        let seed = format!("seed={seed}");
        let result = complete(
            &text,
            &[&seed, "security.accountability=bls", "links.loss=0.05", "transfer.size=200 kB"],
        );
        let attacker = result.nodes.iter().find(|node| !node.attacks.is_empty()).unwrap();
        assert_eq!(
            result.pollution.proven_polluters,
            std::slice::from_ref(&attacker.node),
            "{kind}"
        );
        assert_eq!(result.packet.accountability_bytes, 48);
    }
    for kind in ["stale", "widen", "zero", "drop"] {
        let text = line(4) + &attack("r2", kind, 0.5);
        let result = complete(&text, &["security.accountability=chch", "transfer.size=100 kB"]);
        assert!(tampered(&result) > 0 && result.pollution.proven_polluters.is_empty(), "{kind}");
    }
    for (setting, cause) in [
        ("security.verify=sinks", "could be framed"),
        ("security.scheme=lin21", "nothing can be proved"),
        ("security.scheme=none", "nothing can be proved"),
    ] {
        let error = scenario("", &["security.accountability=bls", setting]).run().unwrap_err();
        assert!(error.cause().contains(cause), "{setting}: {error}");
    }
}
