//! Under `model` honest payloads are not held, and relays outside the plan are not made. Under
//! `real` payloads are mixed byte by byte, so it is the judge.

use super::*;

#[test]
fn model_gives_the_counts_and_bytes_of_real_with_or_without_pollution() {
    let options = |folder: &std::path::Path| {
        let mut options = Options::default();
        (options.keep_decoded, options.pcap) = (true, Some(folder.to_owned()));
        options
    };
    let mut corrupt = 0;
    for attack in [String::new(), attack("l2n1", "payload", 0.2)] {
        for settings in [
            &["coding.strategy=gossip", "coding.chunk_size=4 kB", "coding.generation_size=6"][..],
            &["coding.strategy=gossip", "coding.coefficient_bits=full"],
            &["coding.feedback=false", "coding.redundancy=2"],
            &["coding.mode=source-only"],
        ] {
            let [real, model] = ["security.crypto=real", "security.crypto=model"].map(|crypto| {
                let common =
                    [crypto, "security.scheme=none", "links.loss=0.05", "transfer.size=40 kB"];
                let folder = tempfile::tempdir().unwrap();
                let settings = [&common, settings].concat();
                let run =
                    run_with(&format!("{LAYERED}{attack}"), &settings, &options(folder.path()));
                (run, std::fs::read(folder.path().join("capture.pcap")).unwrap())
            });
            assert!(real.1 == model.1 && real.0.decoded == model.0.decoded, "{settings:?}");
            let [real, model] = [real.0.result, model.0.result];
            assert_eq!(real.digest, model.digest, "{settings:?}");
            assert_eq!((&real.nodes, &real.sinks), (&model.nodes, &model.sinks));
            assert_eq!(real.pollution, model.pollution);
            corrupt += usize::from(model.outcome == Outcome::Corrupt);
        }
    }
    assert!((2..=4).contains(&corrupt), "{corrupt}");
}

#[test]
fn a_relay_that_the_plan_left_out_takes_over_when_a_link_fails() {
    let text = graph("s>a a>t s>b b>c c>d d>t", &["s"], &["t"]);
    let narrow = format!("{text}[[node]]\nmatch = 't'\ndownlink = '5 Mbit/s'\n");
    let sent = |result: &RunResult| result.nodes.iter().find(|it| it.node == "c").unwrap().sent;
    assert_eq!(sent(&complete(&narrow, &["transfer.size=1 kB"])).packets, 0);
    let failing = narrow + &event("0 ms", "node = 'a'", false);
    assert!(sent(&complete(&failing, &["transfer.size=1 kB"])).packets > 0);
}
