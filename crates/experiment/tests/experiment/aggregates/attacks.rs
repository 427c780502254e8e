//! `miscompute`.

use super::*;

fn miscompute(node: &str, more: &str) -> String {
    format!("attack.0={{ node = '{node}', kind = 'miscompute'{more} }}")
}

fn small(scheme: &str) -> [&'static str; 2] {
    [
        "aggregate.readings=3",
        if scheme == "ara19" { "aggregate.function=sum" } else { "aggregate.function=variance" },
    ]
}

#[test]
fn every_lie_of_the_node_that_evaluates_is_rejected() {
    for scheme in PROOFS.into_iter().chain(["ara19", "ed25519", "bls"]) {
        let attack = miscompute("r1", "");
        let result = attempt(LINE, scheme, &[&small(scheme)[..], &[&attack]].concat()).unwrap();
        let (found, pollution) = (result.aggregate.unwrap(), result.pollution);
        assert_eq!(
            (result.outcome, found.value, found.verified),
            (Outcome::Incomplete, None, false)
        );
        assert_eq!(
            (pollution.injected, pollution.rejected, pollution.accepted),
            (4, 4, 0),
            "{scheme}"
        );
        assert!(result.reason.unwrap().contains("rejected 4"));
    }
}

#[test]
fn no_node_on_the_way_gets_a_wrong_value_accepted() {
    for scheme in ["cft22", "bcfl23", "ara19", "ed25519"] {
        for (seed, node) in (1..7).zip(["s", "r1", "r2"].into_iter().cycle()) {
            let (attack, seed) = (miscompute(node, ", probability = 0.7"), format!("seed={seed}"));
            let more = ["aggregate.readings=40", "links.loss=0.1", &attack, &seed];
            let result = attempt(LINE, scheme, &[&small(scheme)[..], &more].concat()).unwrap();
            assert_ne!(result.outcome, Outcome::Corrupt, "{scheme}, {node}, {seed}");
            assert_eq!(result.nodes.last().unwrap().pollution.accepted, 0);
        }
    }
}

#[test]
fn the_truth_is_accepted_after_a_lie() {
    for scheme in ["cft22", "ed25519"] {
        let attack = miscompute("r1", ", max_packets = 2");
        let result = attempt(LINE, scheme, &[&small(scheme)[..], &[&attack]].concat()).unwrap();
        assert_eq!(value(&result), variance(&seeded(1, 3)));
        assert_eq!(result.pollution.rejected, 2);
    }
}

#[test]
fn without_signatures_the_same_lies_work() {
    let result = attempt(LINE, "none", &[&miscompute("r1", "")]).unwrap();
    let found = result.aggregate.unwrap();
    assert_eq!((result.outcome, found.verified), (Outcome::Corrupt, false));
    assert_ne!(number(&found.exact.unwrap()), seeded(1, 20).iter().sum());
}

#[test]
fn an_attack_that_cannot_apply_names_one_that_can() {
    let payload = "attack.0={ node = 'r1', kind = 'payload' }";
    refused(attempt(LINE, "cft22", &[payload]), &["`payload`", "use `miscompute`"]);
    let mut transfer = ScenarioFile::default();
    refused(transfer.set(&miscompute("c", "")).unwrap().run(), &["`miscompute`", "use `payload`"]);
    let off_the_way = attempt("", "ed25519", &[&miscompute("c", "")]).unwrap();
    assert!(off_the_way.warnings.iter().any(|warning| warning.contains("does nothing")));
}
