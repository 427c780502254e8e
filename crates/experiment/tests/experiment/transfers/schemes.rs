//! Every homomorphic scheme carries whole transfers, alike on both backends.

use morpho_experiment::Registry;
use morpho_schemes::Family;

use super::*;

/// Each scheme of these families, as a setting.
pub(super) fn schemes_of(families: &[Family]) -> Vec<String> {
    let registry = Registry::builtin();
    let chosen = registry.iter().filter(|scheme| families.contains(&scheme.info().family));
    chosen.map(|scheme| format!("security.scheme={}", scheme.info().name)).collect()
}

/// Two sources whose files cross one bottleneck.
pub(super) fn two_sources() -> String {
    graph("a>c b>c c>d d>t1 d>t2 a>t1 b>t2", &["a", "b"], &["t1", "t2"])
}

fn assert_backends_agree(text: &str, settings: &[&str]) {
    let small =
        [settings, &["transfer.size=6 kB", "coding.generation_size=4", "links.loss=0.05"]].concat();
    let real = complete(text, &[&small[..], &["security.crypto=real"]].concat());
    assert_eq!(real.digest, complete(text, &small).digest, "{settings:?}");
}

#[test]
fn homomorphic_schemes_deliver_through_loss_and_pollution() {
    let schemes = schemes_of(&[Family::Homomorphic]);
    assert_eq!(schemes.len(), 14);
    for scheme in &schemes {
        let one_sink = format!("{LAYERED}sink_count = 1\n");
        let networks = match scheme.ends_with("lin17") {
            true => [
                (line(3), "r1"),
                (one_sink, "l2n2"),
                (graph("s-a s-b a-b a-c b-c c-t b-t", &["s"], &["t"]), "c"),
            ],
            false => [(line(3), "r1"), (LAYERED.into(), "l2n2"), (String::new(), "c")],
        };
        for (text, relay) in networks {
            complete(&text, &[scheme, "transfer.size=50 kB", "links.loss=0.05"]);
            let result = complete(
                &format!("{text}{}", attack(relay, "payload", 0.2)),
                &[scheme, "transfer.size=100 kB"],
            );
            assert!(result.pollution.rejected > 0, "{scheme} on {text}");
        }
        assert_backends_agree(&format!("{}{}", line(3), attack("r2", "payload", 0.2)), &[scheme]);
    }
}

#[test]
fn lin17_says_why_it_cannot_serve_two_sinks() {
    let error = scenario("", &["security.scheme=lin17"]).run().unwrap_err();
    assert!(error.cause().contains("one sink"), "{error}");
}

#[test]
fn two_sources_mix_under_multi_key_schemes_and_take_turns_under_the_others() {
    let bottleneck_share = |scheme: &str| {
        let scheme = format!("security.scheme={scheme}");
        let mut options = Options::default();
        options.keep_decoded = true;
        let settings = [&scheme, "transfer.size=100 kB", "cpu.profile=free"];
        let prepared = scenario(&two_sources(), &settings).prepare().unwrap();
        let sent = [0, 1].map(|source| prepared.payload(source).unwrap());
        let run = run_with(&two_sources(), &settings, &options);
        assert!(sent[0] != sent[1] && run.decoded.len() == 2);
        assert!(run.decoded.iter().all(|(_, files)| *files == sent), "{scheme}");
        let link = run.result.links.iter().find(|link| link.from == "c" && link.to == "d").unwrap();
        link.data.packets as f64 / (2 * 100_000u64.div_ceil(run.result.packet.payload_bytes)) as f64
    };
    for scheme in ["li18", "ara19", "sch18", "sch19", "ara19-vector", "homomorphic-hash"] {
        // A last generation that is short is routed.
        assert!((0.5..0.56).contains(&bottleneck_share(scheme)), "{scheme}");
    }
    assert!(bottleneck_share("bon09") >= 1.0);
    assert_backends_agree(&two_sources(), &["security.scheme=sch18"]);
}

#[test]
fn lost_material_is_sent_again_and_takes_bandwidth() {
    for scheme in ["security.scheme=sch17", "security.scheme=homomorphic-hash"] {
        let sent = |loss| complete(&line(1), &[scheme, loss, "transfer.size=500 kB"]);
        let (clean, lossy) = (sent("links.loss=0.0"), sent("links.loss=0.3"));
        assert_eq!(clean.links[0].material.packets, clean.generations);
        assert!(lossy.links[0].material.packets > lossy.generations);
    }
}
