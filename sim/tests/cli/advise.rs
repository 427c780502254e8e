//! `advise`.

use std::{fs, process::Stdio, thread, time::Duration};

use serde_json::Value;

use crate::{Folder, assert_says, json};

const SMALL: &str = "transfer.size = '12 kB'\nsecurity.crypto = 'model'\n";
/// These leave the modes and sizes to search, which takes few runs.
const NARROW: &str = "--set security.scheme=cat12 --set coding.strategy=planned \
    --set security.batch=16 --set coding.coefficient_bits=8";

fn with_scenario(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s.toml", format!("{SMALL}{more}"));
    folder
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn choices(advice: &Value) -> &[Value] {
    advice["choices"].as_array().unwrap()
}

#[test]
fn advice_is_safe_and_its_figures_are_those_of_plain_runs() {
    let folder = with_scenario("topology = { kind = 'file', path = 'net.csv' }\nlinks.loss = 0.02");
    folder.write("net.csv", "from,to\ns,a\ns,b\na,t\nb,t\n");
    let printed = folder.exits(0, "advise s.toml --out out --json");
    assert_says(&printed.stderr, &["trying every scheme", "confirming on fresh seeds"]);
    assert_eq!(printed.stdout, folder.read("out/advice.json"));
    let advice = json(&printed.stdout);

    let schemes = json(&folder.morpho("schemes --json"));
    for choice in choices(&advice) {
        let name = &choice["set"]["security.scheme"];
        let scheme = schemes.as_array().unwrap().iter().find(|it| it["name"] == *name).unwrap();
        assert!(name != "none" && scheme["known_forgery"].is_null(), "{name}");
    }
    let goodputs = Vec::from_iter(choices(&advice).iter().map(|it| number(&it["goodput_bps"])));
    assert!(goodputs.len() > 2 && goodputs.is_sorted_by(|one, next| one >= next), "{goodputs:?}");

    // The search used none of the seeds on which the finalists were measured.
    let (first, count) =
        (advice["first_seed"].as_u64().unwrap(), advice["seeds"].as_u64().unwrap());
    let names = fs::read_dir(folder.path("out/search")).unwrap().map(|it| it.unwrap().file_name());
    let seeds = names.filter_map(|it| it.to_str()?.split_once("-seed")?.1.parse::<u64>().ok());
    let seeds = Vec::from_iter(seeds);
    assert!(seeds.iter().all(|&seed| seed < first));
    assert_eq!(advice["runs"], seeds.len() + folder.rows("out/runs.csv").len());

    let mean = |scenario: &str| {
        let run = |seed| json(&folder.morpho(&format!("run {scenario} --set seed={seed} --json")));
        (first..first + count).map(|seed| number(&run(seed)["goodput_bps"])).sum::<f64>()
            / count as f64
    };
    let with = |choice: &Value| {
        let set = choice["set"].as_object().unwrap().iter();
        set.fold("s.toml".to_string(), |all, (key, value)| format!("{all} --set {key}={value}"))
    };
    let (safe, bare) = (mean(&with(&choices(&advice)[0])), mean(&with(&advice["unsigned"])));
    assert!((safe / goodputs[0] - 1.0).abs() < 1e-9);
    assert!((number(&advice["price_of_safety"]) - (1.0 - safe / bare)).abs() < 1e-9);
    assert!(safe > mean("s.toml"));

    let summary = folder.morpho("advise s.toml --out out");
    assert_says(
        &summary,
        &["Best safe configuration", "Limit", "price of safety", "run out/best.toml"],
    );
    assert!(summary.lines().all(|line| line.chars().count() <= 100), "{summary}");
    fs::remove_file(folder.path("net.csv")).unwrap();
    assert_eq!(mean("out/best.toml"), safe);
    folder.morpho("reproduce out");
    assert_says(
        &folder.read("out/figures/goodput.csv"),
        &[choices(&advice)[0]["case"].as_str().unwrap()],
    );

    let manual = include_str!("../../../docs/advice.md");
    let fields = [&advice, &advice["unsigned"]].map(|object| object.as_object().unwrap().keys());
    for field in fields.into_iter().flatten() {
        assert!(manual.contains(&format!("`{field}`")), "docs/advice.md lacks {field}");
    }
}

#[test]
fn the_search_finds_the_best_of_a_small_grid_and_leaves_fixed_keys_alone() {
    let grid = "[sweep.vary]\ncoding.mode = ['recode', 'source-only', 'routing']
        coding.generation_size = [4, 8, 16, 32, 64]";
    let folder = with_scenario(grid);
    let fixed = format!("{NARROW} --set transfer.size=60kB --set links.rate=1Mbps");
    let advice = json(&folder.morpho(&format!("advise s.toml {fixed} --out out --json")));
    assert_eq!(
        advice["searched"],
        serde_json::json!(["coding.mode", "coding.generation_size", "coding.field"])
    );
    for choice in choices(&advice) {
        assert_eq!((&choice["scheme"], &choice["batch"]), (&"cat12".into(), &16.into()));
        assert!(choice["set"].get("security.scheme").is_none());
    }
    assert_says(&folder.read("out/best.toml"), &["batch = 16", "rate = \"1 Mbit/s\""]);

    let fresh = "--set seed=100 --set sweep.seeds=2";
    let best = |out: &str, what: &str| {
        folder.morpho(&format!("sweep {what} {fresh} --out {out}"));
        let means = folder.column(&format!("{out}/summary.csv"), "goodput_bps_mean");
        means.iter().filter_map(|mean| mean.parse().ok()).fold(0.0, f64::max)
    };
    let (advised, possible) =
        (best("advised", "out/best.toml"), best("grid", &format!("s.toml {fixed}")));
    assert!(possible > 0.0 && advised >= 0.97 * possible, "{advised} of {possible}");
}

#[test]
fn crossing_flows_get_a_scheme_that_can_mix_them() {
    let folder = Folder::new();
    folder.write("s.toml", include_str!("../../../checks/advice/scenarios/two-sources.toml"));
    let fixed =
        "--set security.batch=64 --set coding.coefficient_bits=8 --set coding.generation_size=8";
    let advice = json(&folder.morpho(&format!("advise s.toml {fixed} --json")));
    // Unmixed, both sources share one link of 1 Mbit/s.
    assert!(number(&choices(&advice)[0]["goodput_bps"]) > 1e6, "{advice:#}");
}

#[test]
fn an_unsafe_scheme_is_not_advised_even_if_it_is_asked_for() {
    let folder = with_scenario("security.scheme = 'li20'");
    for scheme in ["none", "li20", "homomorphic-mac"] {
        let refused = folder.exits(2, &format!("advise s.toml --set security.scheme={scheme}"));
        assert_says(&refused.stderr, &[scheme, "never advised"]);
    }
    let impossible = "advise s.toml --set security.scheme=bls --set coding.mode=recode";
    assert_says(&folder.exits(2, impossible).stderr, &["no safe scheme can run", "bls"]);
    // That refusal leaves nothing in the way of the next question.
    folder.morpho(&format!("advise s.toml {NARROW}"));
}

#[test]
fn an_aggregate_gets_no_scheme_with_toy_parameters() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "topology = { kind = 'line', hops = 2 }\nsecurity.crypto = 'model'
        aggregate = { readings = 4, function = 'sum', at = 'r1' }",
    );
    let advice = json(&folder.morpho("advise s.toml --set security.batch=8 --out out --json"));
    assert!(choices(&advice).iter().all(|it| it["scheme"] != "gvw15" && it["scheme"] != "none"));
    assert_eq!(json(&folder.morpho("run out/best.toml --json"))["aggregate"]["verified"], true);
    assert_says(
        &folder.exits(2, "advise s.toml --set security.scheme=gvw15").stderr,
        &["never advised"],
    );
}

#[test]
fn under_attack_the_price_is_taken_against_a_calm_network() {
    let folder = with_scenario("attack = [{ node = 'a', kind = 'payload', probability = 0.5 }]");
    let summary = folder.morpho(&format!("advise s.toml {NARROW} --out out"));
    assert_says(&summary, &["sinks decode wrong bytes", "no signatures and no attackers"]);
    let advice = json(&folder.read("out/advice.json"));
    let (best, calm) = (&choices(&advice)[0], &advice["unsigned_without_attackers"]);
    assert_eq!(best["complete_runs"], best["runs"]);
    let price = 1.0 - number(&best["goodput_bps"]) / number(&calm["goodput_bps"]);
    assert!(price > 0.0 && advice["price_of_safety"] == price);
}

#[test]
fn it_says_so_when_nothing_safe_finishes() {
    let folder = with_scenario("time_limit = '1 ms'");
    let summary = folder.morpho(&format!("advise s.toml {NARROW} --out out"));
    assert_says(&summary, &["Nothing safe finishes", "time_limit"]);
    let advice = json(&folder.read("out/advice.json"));
    assert!(choices(&advice).is_empty() && advice["reason"].is_string());
    assert!(!folder.path("out/best.toml").exists());
}

#[test]
fn a_killed_search_resumes_to_the_same_bytes_for_any_jobs() {
    let folder = with_scenario("links.loss = 0.05");
    let advise = |out: &str, jobs| format!("advise s.toml {NARROW} --out {out} --jobs {jobs}");
    folder.morpho(&advise("whole", 3));

    let mut command = folder.command(&advise("killed", 1));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let saved = || {
        let runs = fs::read_dir(folder.path("killed/search")).into_iter().flatten();
        runs.filter(|run| run.as_ref().unwrap().path().join("result.json").exists()).count()
    };
    while saved() < 3 && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_says(&folder.exits(0, &advise("killed", 1)).stderr, &["finished runs from killed"]);
    for name in ["advice.json", "best.toml", "runs.csv"] {
        assert_eq!(folder.read(format!("killed/{name}")), folder.read(format!("whole/{name}")));
    }
    let runs = &json(&folder.read("whole/advice.json"))["runs"];
    assert_says(
        &folder.exits(0, &advise("whole", 1)).stderr,
        &[&format!("kept {runs} finished runs")],
    );
}

#[test]
fn other_advice_needs_force_and_an_edited_best_is_never_replaced() {
    let folder = with_scenario("");
    let advise = format!("advise s.toml {NARROW} --set coding.mode=routing --out out");
    folder.morpho(&advise);
    let other = format!("{advise} --set links.delay=2ms");
    assert_says(&folder.exits(2, &other).stderr, &["links.delay was", "--force"]);
    folder.morpho(&format!("{other} --force"));
    let edited = folder.read("out/best.toml").replace("\"2 ms\"", "\"3 ms\"");
    folder.write("out/best.toml", &edited);
    assert_says(&folder.exits(2, &format!("{other} --force")).stderr, &["best.toml was edited"]);
    assert_eq!(folder.read("out/best.toml"), edited);
}
