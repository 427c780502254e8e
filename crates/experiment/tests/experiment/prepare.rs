//! Resolving a scenario into its network, payloads, events and attackers.

use std::fs;

use morpho_experiment::{Error, Prepared, RunResult, ScenarioFile, prepare::Target};

fn prepare(text: &str) -> Result<Prepared, Error> {
    ScenarioFile::parse(text)?.prepare()
}

fn ids(prepared: &Prepared, nodes: impl IntoIterator<Item = usize>) -> Vec<&str> {
    nodes.into_iter().map(|node| prepared.network().nodes[node].id.as_str()).collect()
}

fn attackers(text: &str) -> Vec<usize> {
    prepare(text).unwrap().attackers().iter().map(|attacker| attacker.node).collect()
}

#[test]
fn names_that_lead_nowhere_are_refused() {
    for (text, expected) in [
        ("[topology]\nsinks = [\n\"t1\",\n\"t22\"]", &["scenario:4", "did you mean `t2`"][..]),
        ("[topology]\nsinks = \"s\"", &["scenario:2", "both"]),
        ("[security]\nscheme = \"bon9\"", &["scenario:2", "did you mean `bon09`"]),
        ("[security]\naccountability = \"bon09\"", &["scenario:2", "plain bytes"]),
        ("[cpu]\nprofile = \"refrence\"", &["scenario:2", "did you mean `reference`"]),
        ("[cpu]\nprofile = \"Cargo.toml\"", &["scenario:2", "not a CPU profile"]),
        ("[[node]]\nmatch = \"x*\"", &["scenario:2", "matches no node"]),
        ("[[event]]\nat = 0\nlink = [\"s\", \"d\"]", &["scenario:3", "linked to a, b"]),
        ("[[attack]]\nkind = \"drop\"\nrandom_relays = 5", &["scenario:3", "only 4"]),
        ("[transfer]\nfile = \"Cargo.tml\"", &["scenario:2", "did you mean Cargo.toml"]),
        ("[transfer]\nfile = [\"Cargo.toml\", \"Cargo.toml\"]", &["2 files for 1 source"]),
        ("[links]\nloss = 0.9\nloss_burst = 2", &["scenario:3", "9.00"]),
        ("[topology]\nkind = \"layered\"\nlayers = 9000\nwidth = 9000", &["limit"]),
    ] {
        let error = prepare(text).err().unwrap().to_string();
        assert!(expected.iter().all(|words| error.contains(words)), "{expected:?} in:\n{error}");
    }
}

#[test]
fn later_node_entries_win_key_by_key() {
    let prepared = prepare(
        r#"node = [{ match = "T?", uplink = "1 kbit/s", downlink = "2 kbit/s" }, { match = ["*2"], uplink = "3 kbit/s" }]"#,
    )
    .unwrap();
    let rates: Vec<_> = prepared.network().nodes[4..]
        .iter()
        .map(|node| (node.uplink_bps, node.downlink_bps))
        .collect();
    assert_eq!(rates, [(None, None), (Some(1000), Some(2000)), (Some(3000), Some(2000))]);
}

#[test]
fn only_stars_and_question_marks_are_special_in_a_glob() {
    let sinks = ["r[1]a", "r1a", "{x,y}z", "xz", r"a\b", "a/b/c", "ÉÉ", "q*", "qq", "!n"];
    let edges = sinks.map(|sink| format!("{{ from = 's', to = '{sink}' }}")).join(", ");
    for (glob, expected) in [
        ("r[1]*", &["r[1]a"][..]),
        ("r[*", &["r[1]a"]),
        ("{x,y}?", &["{x,y}z"]),
        (r"a\*", &[r"a\b"]),
        ("a**", &[r"a\b", "a/b/c"]),
        ("A?B?C", &["a/b/c"]),
        (" é? ", &["ÉÉ"]),
        ("!*", &["!n"]),
        ("*1*a", &["r[1]a", "r1a"]),
        // An id that is spelt just so wins.
        ("q*", &["q*"]),
    ] {
        let text = format!("topology = {{ kind = 'inline', edges = [{edges}], sinks = '{glob}' }}");
        let prepared = prepare(&text).unwrap();
        assert_eq!(ids(&prepared, prepared.network().sinks.clone()), expected, "{glob}");
    }
}

#[test]
fn an_inline_graph_sends_from_its_roots_to_its_leaves() {
    let prepared = prepare(
        r#"transfer.size = 100
        event = [{ at = "2 s", node = "r", up = true }, { at = "1 s", link = ["t", "r"], up = false }]
        [topology]
        kind = "inline"
        edges = [{ from = "s1", to = "r" }, { from = "s2", to = "r" }, { from = "r", to = "t" }, { from = "r", to = "t" }]"#,
    )
    .unwrap();
    assert_eq!(ids(&prepared, prepared.network().sources.clone()), ["s1", "s2"]);
    assert_eq!(ids(&prepared, prepared.network().sinks.clone()), ["t"]);
    assert_eq!(
        (prepared.payload(0).unwrap().len(), prepared.payload(1).unwrap().len()),
        (100, 100)
    );
    assert_ne!(prepared.payload(0).unwrap(), prepared.payload(1).unwrap());
    let targets: Vec<Target> = prepared.changes().iter().map(|change| change.target).collect();
    assert_eq!(targets, [Target::Edge(2), Target::Edge(3), Target::Node(1)]);
}

#[test]
fn random_attackers_follow_the_seed_alone_and_more_only_adds_some() {
    let text = |seed: u32, count: u32, scheme: &str| {
        format!(
            "seed = {seed}\ntransfer.size = 0\ntopology.kind = 'layered'\nsecurity.scheme = '{scheme}'
            attack = [{{ kind = 'drop', random_relays = {count} }}]"
        )
    };
    let three = attackers(&text(1, 3, "none"));
    assert_eq!(three, attackers(&text(1, 3, "bon09")));
    assert_ne!(three, attackers(&text(2, 3, "none")));
    let two = attackers(&text(1, 2, "none"));
    assert_eq!((two.len(), three.len()), (2, 3));
    assert!(two.iter().all(|node| three.contains(node)));
    assert_eq!(attackers(&text(1, 12, "none")), Vec::from_iter(1..=12));
}

#[test]
fn paths_are_relative_to_the_file_and_only_copies_are_recorded() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my photo.jpg"), "abc").unwrap();
    fs::write(folder.path().join("s.toml"), "transfer.file = 'my photo.jpg'\ncpu.profile = 'free'")
        .unwrap();
    let prepared = ScenarioFile::load(folder.path().join("s.toml")).unwrap().prepare().unwrap();
    let result = RunResult::begin(&prepared);
    // The hash of "abc" is FIPS 180's first example.
    assert_eq!(result.inputs[0].path, "inputs/my_photo-ba7816bf8f01.jpg");

    let out = folder.path().join("out");
    prepared.save_inputs(&out).unwrap();
    let again = ScenarioFile::from_scenario(&result.scenario, &out).prepare().unwrap();
    assert_eq!(&*again.payload(0).unwrap(), b"abc");
    assert_eq!(RunResult::begin(&again), result);
}

#[test]
fn capacity_is_given_with_and_without_the_attackers() {
    let capacities = |text: &str| {
        let result = RunResult::begin(&prepare(text).unwrap());
        (result.capacity_bps, result.capacity_without_attackers_bps)
    };
    assert_eq!(capacities(""), (20e6, None));
    assert_eq!(capacities("attack = [{ kind = 'drop', node = 'c' }]"), (20e6, Some(10e6)));
    assert_eq!(capacities("attack = [{ kind = 'drop', node = ['c', 'a'] }]"), (20e6, Some(0.0)));
}

#[test]
fn a_graph_file_gives_its_own_links_unless_overridden() {
    let folder = tempfile::tempdir().unwrap();
    let graph = folder.path().join("net.csv");
    fs::write(&graph, "source,target,rate\ns,r,2 Mbit/s\nr,t,\n").unwrap();
    let text = format!(
        "links.rate = '5 Mbit/s'\n[topology]\nkind = 'file'\npath = '{}'\nsources = 's'\nsinks = 't'\n",
        graph.display()
    );
    let rates = |prepared: &Prepared| {
        Vec::from_iter(prepared.network().edges.iter().map(|edge| edge.link.rate_bps))
    };

    let prepared = prepare(&text).unwrap();
    assert_eq!(rates(&prepared), [2_000_000, 5_000_000]);
    assert!(
        prepared
            .warnings()
            .iter()
            .any(|warning| warning.starts_with("1 of the file's 2 links give no rate"))
    );
    assert_eq!(rates(&prepare(&format!("{text}override_links = true")).unwrap()), [5_000_000; 2]);

    fs::write(&graph, "source,target,rate\ns,r,2 Mbit/s\nr,t,-5 Mbit/s\n").unwrap();
    let error = prepare(&text).err().unwrap().to_string();
    assert!(error.contains("net.csv:3") && error.contains("scenario:4"), "{error}");
}

#[test]
fn links_win_over_a_file_in_the_keys_that_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let graph = folder.path().join("net.dot");
    fs::write(
        &graph,
        "digraph { s [uplink=\"1 Mbps\"] s -> t [delay=\"7 ms\", loss=0.25, label=\"OC-3\"] }",
    )
    .unwrap();
    let with = |overrides: &str| {
        prepare(&format!(
            "links = {{ rate = '5 Mbit/s', delay = '2 ms' }}\n\
             [topology]\nkind = 'file'\npath = {graph:?}\noverride_links = {overrides}"
        ))
    };
    for (overrides, expected, uplink) in [
        ("['rate']", (5_000_000, 7_000_000, 0.25), None),
        ("['Loss', 'delay']", (155_520_000, 2_000_000, 0.0), Some(1_000_000)),
        ("[]", (155_520_000, 7_000_000, 0.25), Some(1_000_000)),
        ("'TRUE'", (5_000_000, 2_000_000, 0.0), None),
    ] {
        let prepared = with(overrides).unwrap();
        let (network, warnings) = (prepared.network(), prepared.warnings().join("\n"));
        let link = network.edges[0].link;
        assert_eq!((link.rate_bps, link.delay_ns, link.loss), expected, "{overrides}");
        assert_eq!(network.nodes[0].uplink_bps, uplink);
        assert_eq!(warnings.contains("from a label"), uplink.is_some(), "{warnings}");
        assert!(!warnings.contains("give no"), "{warnings}");
    }
    let error = with("['speed']").err().unwrap().to_string();
    assert!(error.contains("scenario:5") && error.contains("rate, delay"), "{error}");
}

#[test]
fn each_node_gets_its_processor() {
    let prepared = prepare(
        "cpu = { cores = 2, profile = 'Free' }
        node = [{ match = 't*', cpu = { slowdown = 10, profile = 'reference' } }, { match = 't2', cpu = { cores = 4 } }]",
    )
    .unwrap();
    let cpus = Vec::from_iter(
        prepared.cpus()[4..]
            .iter()
            .map(|cpu| (cpu.cores, cpu.slowdown, cpu.profile.hardware().contains("free"))),
    );
    assert_eq!(cpus, [(2, 1.0, true), (2, 10.0, false), (4, 10.0, false)]);
}

#[test]
fn a_saved_run_keeps_the_reference_profile_that_it_had() {
    let folder = tempfile::tempdir().unwrap();
    let older = morpho_curve::Profile::free().to_text();
    fs::write(folder.path().join("built-in-reference.toml"), older).unwrap();
    fs::write(folder.path().join("s.toml"), "cpu.profile = 'built-in-reference.toml'").unwrap();
    let prepared = ScenarioFile::load(folder.path().join("s.toml")).unwrap().prepare().unwrap();
    prepared.save_inputs(folder.path()).unwrap();
    let mut saved = RunResult::begin(&prepared);
    saved.scenario.cpu.profile = "reference".into();

    let again =
        Prepared::from_saved(&saved.scenario, &saved.inputs, folder.path(), &Default::default())
            .unwrap();
    assert_eq!(*again.cpus()[0].profile, morpho_curve::Profile::free());
    assert_eq!(RunResult::begin(&again), saved);
}

#[test]
fn a_setting_that_can_have_no_effect_is_warned_of() {
    for (key, value, idle, effective) in [
        ("coding.coefficient_bits", "4", "coding.mode = 'routing'", ""),
        ("coding.redundancy", "2", "", "coding.feedback = false"),
        ("security.verify_probability", "0.5", "security.verify = 'sinks'", ""),
        ("security.batch", "1", "security.scheme = 'none'", ""),
        ("security.group_size", "8", "", "security.scheme = 'bbs'"),
        ("links.loss_burst", "3", "", "links.loss = 0.1"),
        (
            "links.delay",
            "'9 ms'",
            "topology = { kind = 'inline', edges = [{ from = 's', to = 't', delay = 0 }] }",
            "",
        ),
    ] {
        let warnings =
            |rest: &str| prepare(&format!("{key} = {value}\n{rest}")).unwrap().warnings().to_vec();
        assert!(warnings(idle)[0].starts_with(&format!("{key} has no effect")), "{key}");
        assert_eq!(warnings(effective), [""; 0]);
    }
}
