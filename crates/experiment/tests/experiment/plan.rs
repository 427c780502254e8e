//! Expanding a `[sweep]` into cells.

use morpho_experiment::{
    Error, Registry, ScenarioFile,
    sweep::{Plan, Unit},
};

fn plan(text: &str, settings: &[&str]) -> Result<Plan, Error> {
    let mut file = ScenarioFile::parse(text)?;
    for setting in settings.iter().chain(&["transfer.size=0"]) {
        file.set(setting)?;
    }
    Plan::sweep(&file, &Registry::builtin())
}

fn cells(text: &str, settings: &[&str]) -> Vec<String> {
    let manifest = plan(text, settings).unwrap().manifest;
    manifest.cells.iter().map(|cell| format!("{} {}", cell.case, cell.values.join(" "))).collect()
}

#[test]
fn cases_cross_varied_keys_in_the_order_written() {
    let text = r#"[sweep]
        vary = { "security.scheme" = ["bon09", "none"], "links.loss" = [0.0, 0.05] }
        case = [{ name = "coded" }, { name = "routed", set = { coding.mode = "routing", "security.scheme" = "none" } }]"#;
    let all = [
        "coded bon09 0.0",
        "coded bon09 0.05",
        "coded none 0.0",
        "coded none 0.05",
        "routed none 0.0",
        "routed none 0.05",
    ];
    assert_eq!(cells(text, &[]), all);
    assert_eq!(
        cells(text, &["links.loss=0.2"]),
        ["coded bon09 0.2", "coded none 0.2", "routed none 0.2"]
    );
    assert_eq!(
        cells(text, &["sweep.case=[]", "sweep.vary.links.loss=[1]"]),
        ["base bon09 1", "base none 1"]
    );
}

#[test]
fn a_key_may_apply_to_only_some_cells() {
    let text = "topology.hops = 2\ncoding.fanout = 3
        sweep.vary = { topology.kind = ['line', 'grid'], coding.strategy = ['planned', 'gossip'] }";
    let manifest = plan(text, &[]).unwrap().manifest;
    let keys: Vec<_> = manifest
        .cells
        .iter()
        .map(|cell| (cell.scenario.topology.hops, cell.scenario.coding.fanout))
        .collect();
    assert_eq!(keys, [(Some(2), None), (Some(2), Some(3)), (None, None), (None, Some(3))]);
}

#[test]
fn any_setting_can_go_on_an_axis() {
    let manifest = plan("sweep.vary.links.rate = ['2Mbps']", &[]).unwrap().manifest;
    let number = |key| manifest.cells[0].setting(key).map(|setting| setting.number);
    assert_eq!(number("links.rate"), Some(Some((2e6, Unit::BitsPerSecond))));
    assert_eq!(number("links.jitter"), Some(Some((0.0, Unit::Seconds))));
    assert_eq!(number("security.scheme"), Some(None));
    assert_eq!(number("links.rat"), None);
}

#[test]
fn a_mistake_in_any_cell_refuses_the_sweep_at_its_line() {
    let hundred = format!("{:?}", Vec::from_iter(1..=100));
    let huge = format!(
        "vary = {{ links.queue = {hundred}, cpu.queue = {hundred}, cpu.cores = {hundred} }}"
    );
    for (text, expected) in [
        (r#"vary = { "links.los" = [0.1] }"#, "did you mean `loss`"),
        (r#"vary = { "links.loss" = [0.1, 1.5] }"#, "from 0 to 1"),
        (r#"vary = { "links.loss" = [0.1, 0.1] }"#, "twice"),
        (r#"vary = { "links.loss" = 0.1 }"#, "a list of values"),
        (r#"vary = { "links.loss" = [] }"#, "a list of values"),
        (r#"vary = { "coding.fanout" = [2, 3] }"#, "does not apply"),
        (r#"vary = { "topology.sinks" = ["t1", "t3"] }"#, "no node `t3`"),
        (r#"vary = { "attack.2.probability" = [1] }"#, "no entry 2"),
        ("vary = { seed = [1, 2] }", "same seeds"),
        ("case = [{ name = 'a' }, { name = 'a' }]", "two cases"),
        ("case = [{ name = 'a', set = { coding.mod = 'routing' } }]", "did you mean `mode`"),
        (
            "case = [{ name = 'a', set = { coding.fanout = 2 } }, { name = 'b', set = { coding.strategy = 'gossip' } }]",
            "does not apply",
        ),
        ("seeds = 0", "from 1 to"),
    ] {
        let error = plan(&format!("[sweep]\n{text}"), &[]).unwrap_err().to_string();
        assert!(error.contains("scenario:2") && error.contains(expected), "{text}:\n{error}");
    }
    assert!(
        plan(&format!("[sweep]\n{huge}"), &[])
            .unwrap_err()
            .cause()
            .contains("limit of 10000 cells")
    );
    let shadowed =
        plan("sweep.case = [{ name = 'a', set = { links.loss = 0.1 } }]", &["links.loss=0.2"]);
    assert!(shadowed.unwrap_err().cause().contains("would change nothing"));
}
