//! Reading scenarios: defaults, overrides, spellings, and what each mistake is told.

use morpho_experiment::{
    Error, ErrorKind, Scenario, ScenarioFile,
    scenario::{CoefficientBits, Mode, TopologyKind, schema},
};
use proptest::prelude::*;

fn read(text: &str, settings: &[&str]) -> Result<Scenario, Error> {
    let mut file = ScenarioFile::parse(text)?;
    for setting in settings {
        file.set(setting)?;
    }
    file.scenario()
}

#[track_caller]
fn refused(text: &str, settings: &[&str], expected: &[&str]) {
    let error = read(text, settings).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadInput);
    for words in expected {
        assert!(error.to_string().contains(words), "no `{words}` in:\n{error}");
    }
}

#[test]
fn an_empty_file_is_the_documented_defaults() {
    let written = r#"
        format = 1
        seed = 1
        time_limit = "10 min"
        topology.kind = "butterfly"
        links = { rate = "10 Mbit/s", delay = "1 ms", jitter = 0, loss = 0.0, queue = 100, mtu = 1500 }
        transfer.size = "1 MB"
        coding = { mode = "recode", strategy = "planned", generation_size = 16, coefficient_bits = 8, feedback = true, redundancy = 1.0 }
        security = { scheme = "bon09", verify = "every-hop", verify_probability = 1.0, batch = 64, shrink_batches = true, crypto = "real" }
        cpu = { profile = "reference", cores = 1, slowdown = 1.0, queue = 1024 }
    "#;
    assert_eq!(read("", &[]).unwrap(), read(written, &[]).unwrap());
}

#[test]
fn mistakes_are_told_their_line_cause_and_fix() {
    for (text, expected) in [
        (
            "seed = 1\n[links]\nlos = 0.1",
            &["scenario:3", "unknown key `links.los`", "did you mean `loss`"][..],
        ),
        ("[link]\nloss = 0.1", &["scenario:1", "did you mean `links`"]),
        ("[links]\nseed = 3", &["scenario:2", "at the top"]),
        ("[coding]\nscheme = \"cat12\"", &["under [security]"]),
        ("[links]\nloss = 1.5", &["scenario:2", "from 0 to 1", "0.015"]),
        ("[links]\nloss = nan", &["scenario:2", "finite"]),
        ("[links]\nrate = \"10 ms\"", &["scenario:2", "Mbit/s"]),
        ("[links]\nrate = 10", &["scenario:2", "no unit"]),
        ("[links]\nrate = \"0 bit/s\"", &["from 1 bit/s"]),
        ("[links]\nrate = 10 Mbit/s", &["scenario:2", "`rate = \"10 Mbit/s\"`"]),
        ("[links]\nloss = 0.1\nLoss = 0.2", &["scenario:3", "twice"]),
        ("[links]\nloss = [0.1, 0.2]", &["single value", "[sweep]"]),
        ("[coding]\nmode = \"recod\"", &["did you mean `recode`"]),
        ("[coding]\ngeneration_size = 1025", &["from 1 to 1024"]),
        ("[coding]\ngeneration_size = 2.5", &["whole number"]),
        ("[coding]\ncoefficient_bits = 65", &["1 to 64"]),
        ("[coding]\nfanout = 4", &["scenario:2", "does not apply", "gossip"]),
        ("[topology]\nkind = \"line\"\nlayers = 2", &["scenario:3", "\"layered\""]),
        ("[topology]\nkind = \"file\"", &["topology.path"]),
        ("[transfer]\nsize = \"1 TB\"", &["limit of 4 GB"]),
        ("[transfer]\nsize = 1\nfile = \"a\"", &["scenario:3", "exclude"]),
        ("[attack]\nkind = \"drop\"", &["[[attack]]"]),
        ("[[attack]]\nnode = \"c\"", &["`attack.0.kind` is missing", "payload"]),
        ("[[attack]]\nkind = \"drop\"", &["random_relays"]),
        ("[[node]]\nmatch = \"c\"\ncpu = { slowdwn = 2 }", &["scenario:3", "`slowdown`"]),
        ("[[node]]\nmatch = \"c\"\nuplink = \"5 MB\"", &["scenario:3", "node.0.uplink"]),
        ("seed\u{a0}= 2", &["scenario:1", "non-breaking"]),
        ("format = 2", &["from 1 to 1"]),
        ("seed = -1\nsed = 2", &["scenario:1", "scenario:2"]),
    ] {
        refused(text, &[], expected);
    }
}

#[test]
fn deep_nesting_is_refused() {
    refused(&format!("a = {}{}", "[".repeat(50_000), "]".repeat(50_000)), &[], &["TOML"]);
    refused(&format!("{}b = 1", "a.".repeat(50_000)), &[], &["TOML"]);
    refused("", &[&format!("{}b=1", "a.".repeat(50_000))], &["is not a key"]);
}

#[test]
fn spelling_that_leaves_no_doubt_changes_nothing() {
    let clean = "[links]\nrate = \"2 Mbit/s\"\nloss = 0.07\n[coding]\nmode = \"source-only\"\ngeneration_size = 8";
    let typed = "\u{feff}[Links]\r\n\r\nRATE='2Mbps'\r\nloss = \"7 %\"\r\n[coding]\r\nmode = \"Source Only\"\r\ngeneration-size = \"8\"";
    assert_eq!(read(clean, &[]).unwrap(), read(typed, &[]).unwrap());
}

#[test]
fn settings_are_toml_or_plain_text_and_reach_into_lists() {
    let settings = [
        "links.rate=2 Mbit/s",
        "coding.mode=routing",
        "coding.coefficient_bits=full",
        "topology.sinks=[\"t1\", 7]",
        "attack.0.probability = 0.5",
        "attack.1={ kind = \"drop\", node = \"a\" }",
    ];
    let scenario = read("[[attack]]\nnode = \"c\"\nkind = \"zero\"", &settings).unwrap();
    assert_eq!(scenario.links.rate.bps, 2_000_000);
    assert_eq!(scenario.coding.mode, Mode::Routing);
    assert_eq!(scenario.coding.coefficient_bits, CoefficientBits::Full);
    assert_eq!(scenario.topology.sinks.unwrap().0, ["t1", "7"]);
    assert_eq!((scenario.attack[0].probability, scenario.attack[1].probability), (0.5, 1.0));

    refused("", &["links.los=1"], &["--set", "did you mean `loss`"]);
    refused("", &["links.loss"], &["KEY=VALUE"]);
    refused("", &["attack.3.kind=drop"], &["no entry 3"]);
    refused("[[attack]]", &["attack.kind=drop"], &["attack.0.kind"]);
}

#[test]
fn an_override_retires_the_keys_that_it_makes_pointless() {
    let text = "[topology]\nkind = \"layered\"\nlayers = 5\n[transfer]\nsize = 10";
    let scenario = read(text, &["topology.kind=line", "transfer.file=photo.jpg"]).unwrap();
    assert_eq!(scenario.topology.kind, TopologyKind::Line);
    assert_eq!((scenario.topology.layers, scenario.topology.hops), (None, Some(9)));
    assert_eq!(scenario.transfer.size, None);
    refused(text, &["topology.kind=line", "topology.width=2"], &["does not apply"]);
}

#[test]
fn a_filled_in_scenario_reads_back_as_itself() {
    let text = r#"
        topology = { kind = "inline", edges = [{ from = 1, to = "t", rate = "1234567 bit/s", delay = "1 ns" }] }
        coding = { strategy = "gossip", chunk_size = "11 KiB" }
        node = [{ match = ["t", "1"], cpu = { slowdown = 0.1 } }]
        event = [{ at = "90 s", link = [1, "t"], up = false }]
        attack = [{ random_relays = 0, kind = "flood", max_packets = 3 }]
    "#;
    let scenario = read(text, &[]).unwrap();
    assert_eq!(ScenarioFile::from_scenario(&scenario, "").scenario().unwrap(), scenario);
}

/// Every dotted key of the format.
pub(crate) fn keys(schema: &serde_json::Value, prefix: &str) -> Vec<String> {
    if let Some(properties) = schema["properties"].as_object() {
        properties
            .iter()
            .flat_map(|(key, schema)| keys(schema, &format!("{prefix}{key}.")))
            .collect()
    } else if schema["items"]["properties"].is_object() {
        keys(&schema["items"], &format!("{prefix}0."))
    } else {
        vec![prefix.trim_end_matches('.').to_string()]
    }
}

#[test]
fn every_key_checks_its_value_and_points_at_it() {
    let keys = keys(schema(), "");
    assert!(keys.len() > 70);
    for key in keys {
        refused("", &[&format!("{key}=[[true]]")], &["--set", &format!("`{key}")]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_value_is_taken_or_refused_with_its_place(
        key in proptest::sample::select(keys(schema(), "")),
        value in r#"[-0-9e.]{0,22}( ?(ms|MB|Mbps|%))?|[\[\]{}"'=a1,é\n\t ]{0,8}|\PC{0,6}"#,
    ) {
        if let Err(error) = read("", &[&format!("{key}={value}")]) {
            prop_assert!(error.to_string().contains("--set"), "{error}");
        }
    }
}
