//! Whole transfers under the twelve pairing schemes over plain bytes.

use morpho_experiment::{Error, Outcome, RunResult, ScenarioFile};

const SCHEMES: [&str; 12] =
    ["bls", "chp", "chch", "hess", "waters", "bbs", "bs", "cyh", "boyen", "bgls", "sh", "lossw"];

/// A small file over the butterfly, routed under the model unless the settings say otherwise.
fn run(scheme: &str, settings: &[&str]) -> Result<RunResult, Error> {
    let mut file = ScenarioFile::parse(&format!(
        "transfer.size = \"20 kB\"\ncoding.mode = \"routing\"\n\
         security = {{ scheme = \"{scheme}\", crypto = \"model\" }}"
    ))?;
    for setting in settings {
        file.set(setting)?;
    }
    file.run()
}

#[test]
fn each_routes_a_file_within_the_mtu_alike_on_both_backends() {
    for scheme in SCHEMES {
        let [real, model] = [&["security.crypto=real"][..], &[]].map(|it| run(scheme, it).unwrap());
        assert_eq!(real.outcome, Outcome::Complete, "{scheme}");
        assert!(real.packet.largest_bytes <= 1500, "{scheme}");
        assert_eq!(real.digest, model.digest, "{scheme}");
    }
}

#[test]
fn none_accepts_a_polluted_packet_or_rejects_an_honest_one() {
    let attack = r#"attack=[{ node = "a", kind = "payload", probability = 0.5 }]"#;
    for scheme in SCHEMES {
        for mode in ["coding.mode=routing", "coding.mode=source-only"] {
            let result =
                run(scheme, &[attack, mode, "transfer.size=60 kB", "links.loss=0.1"]).unwrap();
            let pollution = &result.pollution;
            assert_eq!(result.outcome, Outcome::Complete, "{scheme}, {mode}");
            assert!(pollution.rejected > 0, "{scheme}, {mode}");
            assert_eq!((pollution.accepted, pollution.honest_rejected), (0, 0), "{scheme}, {mode}");
        }
    }
}

#[test]
fn each_says_why_it_cannot_be_recoded() {
    for scheme in SCHEMES {
        let refusal = run(scheme, &["coding.mode=recode"]).unwrap_err().to_string();
        assert!(refusal.contains(&format!("`{scheme}` signs a packet's bytes")), "{refusal}");
    }
}

#[test]
fn signed_paths_reach_every_node_of_a_lossy_mesh() {
    let mesh = r#"topology={ kind = "random-regular", node_count = 30, degree = 4 }"#;
    for scheme in ["bgls", "sh", "lossw"] {
        for strategy in ["coding.strategy=planned", "coding.strategy=gossip"] {
            let result = run(scheme, &[mesh, strategy, "links.loss=0.1"]).unwrap();
            assert_eq!((result.outcome, result.pollution.honest_rejected), (Outcome::Complete, 0));
        }
    }
}
