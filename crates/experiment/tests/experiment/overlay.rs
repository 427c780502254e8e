//! Preparing overlays, shares of nodes and blocks, and the defaults that follow from a strategy.

use std::{collections::BTreeSet, fs};

use morpho_experiment::{
    Error, Prepared, Registry, RunResult, Scenario, ScenarioFile, prepare::Target, scenario::Mode,
    sweep::Plan,
};
use morpho_node::StrategyKind;

const OVERLAY: &str = "topology = { kind = 'overlay', node_count = 101, peers = 5 }\n";

fn file(text: &str, settings: &[&str]) -> ScenarioFile {
    let mut file = ScenarioFile::parse(text).unwrap();
    for setting in settings {
        file.set(setting).unwrap();
    }
    file
}

fn prepare(text: &str, settings: &[&str]) -> Result<Prepared, Error> {
    file(text, settings).prepare()
}

fn attackers(settings: &[&str]) -> BTreeSet<usize> {
    prepare(OVERLAY, settings).unwrap().attackers().iter().map(|it| it.node).collect()
}

#[test]
fn mistakes_are_told_their_key_and_cause() {
    for (settings, expected) in [
        (&["topology.peers=101"][..], "none of 101 nodes can have 101 peers"),
        (&["topology.peers=some"], "or \"all\""),
        (&["topology.regions=earth"], "it takes \"world\""),
        (&["topology.regions=Cargo.toml"], "Cargo.toml"),
        (
            &["node=[{share=0.6}, {share=0.5}]"],
            "`node.1.share` brings the shares of [[node]] to 1.1",
        ),
        (&["node=[{share=0.6, match='n1'}]"], "exclude each other"),
        (&["node=[{uplink='1 Mbit/s'}]"], "needs a `match` or a `share`"),
        (&["attack=[{kind='drop', share=0.6}, {kind='zero', share=0.6}]"], "add up to 1 at most"),
        (&["attack=[{kind='drop', share=1}, {kind='zero', node='n1'}]"], "only 99 are honest"),
        (&["topology.peers=all", "event=[{at=0, link=['n1', 'n1']}]"], "to itself"),
        (&["topology.peers=all", "links={loss=0.9, loss_burst=2}"], "cannot lose"),
        (&["transfer={blocks=5000, size='1 MB'}"], "5000 blocks of 1 MB each are past the limit"),
        (&["transfer={blocks=9, interval='8000 h'}"], "365 days"),
        (&["transfer.deadline=0"], "more than zero"),
        (&["topology.node_count=200", "transfer={blocks=9000, size=1}"], "at most 5025"),
        (&["coding={mode='reed-solomon', redundancy=0.9}"], "at least 1"),
        (&["gossipsub.mesh=4"], "set coding.strategy to \"gossipsub\""),
    ] {
        let error = prepare(OVERLAY, settings).err().unwrap().to_string();
        assert!(error.contains(expected), "no `{expected}` in:\n{error}");
    }
}

#[test]
fn settings_that_can_have_no_effect_are_warned_of() {
    for (settings, expected) in [
        (&["links.slow_start=true"][..], Some("links.slow_start")),
        (&["links.slow_start=true", "links.transport=stream"], None),
        (&["links.delay=5 ms"], Some("links.delay")),
        (&["links.rate=1 Mbit/s", "links.loss=0.1"], None),
        (&["transfer.interval=1 s"], Some("transfer.interval")),
        (&["transfer={blocks=60, interval='12 s', size=1}"], Some("the last block")),
        (&["coding={mode='routing', field='gf256'}"], Some("coding.field")),
        (&["coding={mode='reed-solomon', redundancy=3}"], None),
        (&["node=[{share=0.001}]"], Some("node.0.share")),
        (&["attack=[{kind='drop', share=0.001}]"], Some("attack.0.share")),
        (&["attack=[{kind='drop', share=0}]"], None),
    ] {
        match (prepare(OVERLAY, settings).unwrap().warnings(), expected) {
            ([warning], Some(start)) => assert!(warning.starts_with(start), "{warning}"),
            (warnings, _) => assert!(warnings.is_empty() && expected.is_none(), "{settings:?}"),
        }
    }
}

#[test]
fn shares_of_nodes_do_not_overlap_and_leave_out_only_the_sources() {
    let classes = "node=[{share=0.335, uplink='1 Gbit/s', cpu={cores=2}}, {share=0.335, downlink='1 Mbit/s'}, {share=0.33, cpu={cores=3}}]";
    let classes_of = |seed: &str| {
        let prepared = prepare(OVERLAY, &[classes, seed]).unwrap();
        let nodes = prepared.network().nodes.iter().zip(prepared.cpus());
        let class = |(node, cpu): (&morpho_topology::Node, &morpho_node::Cpu)| {
            (
                node.uplink_bps.unwrap() / 1_000_000,
                node.downlink_bps.unwrap() / 1_000_000,
                cpu.cores,
            )
        };
        Vec::from_iter(nodes.map(class))
    };
    let nodes = classes_of("seed=1");
    let count = |class| nodes.iter().filter(|&&it| it == class).count();
    assert_eq!(nodes[0], (10, 10, 1));
    assert_eq!([(1000, 10, 2), (10, 1, 1), (10, 10, 3)].map(count), [34, 33, 33]);
    assert_ne!(nodes, classes_of("seed=2"));
}

#[test]
fn a_larger_share_of_attackers_contains_a_smaller_one() {
    let [none, few, many, all] = [0.0, 0.1, 0.3, 1.0]
        .map(|share| attackers(&[&format!("attack=[{{kind='drop', share={share}}}]")]));
    assert_eq!([none.len(), few.len(), many.len()], [0, 10, 30]);
    assert!(few.is_subset(&many) && all == (1..=100).collect());
    let mixed = "attack=[{kind='drop', share=0.2}, {kind='zero', random_relays=7}, {kind='zero', share=0.5}]";
    assert_eq!(attackers(&[mixed, "topology.peers=all"]).len(), 77);
}

#[test]
fn a_matrix_is_saved_with_the_result_and_gives_the_same_network_again() {
    let folder = tempfile::tempdir().unwrap();
    let (scenario, out) = (folder.path().join("s.toml"), folder.path().join("out"));
    fs::write(folder.path().join("rtt.csv"), ",east,west\neast,1,30\nwest,40,2\n").unwrap();
    fs::write(&scenario, "[topology]\nkind = 'overlay'\nnode_count = 9\nregions = 'rtt.csv'")
        .unwrap();
    let prepared = ScenarioFile::load(&scenario).unwrap().prepare().unwrap();
    prepared.save_inputs(&out).unwrap();
    fs::remove_file(folder.path().join("rtt.csv")).unwrap();

    let result = RunResult::begin(&prepared);
    let again = Prepared::from_saved(&result.scenario, &result.inputs, &out, &Registry::builtin());
    assert_eq!(again.unwrap().network(), prepared.network());
    assert!(result.warnings[0].contains("not symmetric"));
    let regions = BTreeSet::from_iter(result.nodes.iter().filter_map(|it| it.region.as_deref()));
    assert_eq!(regions, ["east", "west"].into());
}

#[test]
fn a_link_of_a_complete_network_can_fail() {
    let prepared =
        prepare(OVERLAY, &["topology.peers=all", "event=[{at=0, link=['n7', 'n3']}]"]).unwrap();
    let (network, Target::Edge(edge)) = (prepared.network(), prepared.changes()[0].target) else {
        panic!("no edge fails");
    };
    assert_eq!((network.tail(2 * edge), network.head(2 * edge)), (3, 7));
}

#[test]
fn seeded_blocks_differ_and_a_file_is_repeated() {
    let payload = |settings| prepare("transfer.blocks = 3", settings).unwrap().payload(0).unwrap();
    assert_eq!(BTreeSet::from_iter(payload(&["transfer.size=50"]).chunks(50)).len(), 3);
    assert_eq!(payload(&["transfer.file=Cargo.toml"]), fs::read("Cargo.toml").unwrap().repeat(3));
}

#[test]
fn a_strategy_gives_its_defaults_to_the_keys_that_nobody_wrote() {
    let own = StrategyKind::new("own", "", |_| unreachable!("it is never run"))
        .with_defaults(&[("coding.mode", "Reed Solomon"), ("links.queue", "7")]);
    let mut registry = Registry::builtin();
    registry.add(own).unwrap();
    let read = |text: &str, settings: &[&str]| {
        let Scenario { coding, links, .. } = file(text, settings).scenario_with(&registry).unwrap();
        (coding.mode, coding.redundancy, coding.fanout, links.queue)
    };
    assert_eq!(read("coding.strategy = 'own'", &[]), (Mode::ReedSolomon, 2.0, None, 7));
    let settings = ["coding.strategy=own", "coding.mode=recode", "coding.fanout=9"];
    assert_eq!(read("links.queue = 100", &settings), (Mode::Recode, 1.0, Some(9), 100));
    assert_eq!(
        read("coding.strategy = 'own'", &["coding.strategy=planned"]),
        (Mode::Recode, 1.0, None, 100)
    );
}

#[test]
fn the_gossipsub_section_stays_at_the_top_of_a_sweep_over_strategies() {
    let text = r#"
        transfer.size = "64 kB"
        gossipsub.lazy = 3
        [sweep]
        case = [
            { name = "planned" },
            { name = "whole", set = { coding.strategy = "gossipsub" } },
            { name = "chunks", set = { "coding.strategy" = "gossipsub", "gossipsub.chunks" = 64 } },
        ]"#;
    let cells = Plan::sweep(&file(text, &[]), &Registry::builtin()).unwrap().manifest.cells;
    let lazy = Vec::from_iter(cells.iter().map(|it| Some(it.scenario.gossipsub.as_ref()?.lazy)));
    assert_eq!(lazy, [None, Some(3), Some(3)]);
    assert_eq!(cells[2].scenario.security.scheme, "merkle");
    assert!(prepare(text, &[]).unwrap().notes()[0].contains("`gossipsub` does not apply"));

    let chunked = "coding.strategy = 'gossipsub'\ngossipsub.chunks = 8";
    assert_eq!(file(chunked, &["security.scheme=bls"]).scenario().unwrap().security.scheme, "bls");
    for (setting, expected) in [
        ("gossipsub.mesh=13", "mesh_low <= mesh <= mesh_high"),
        ("gossipsub.mesh_low=9", "`gossipsub.mesh_low` is out of order"),
        ("gossipsub.chunks=1025", "from 1 to 1024"),
        ("gossipsub.heartbeat=0", "at least 1 ms"),
        ("coding.fanout=3", "does not apply"),
    ] {
        let error = file(chunked, &[setting]).scenario().unwrap_err().to_string();
        assert!(error.contains(expected), "no `{expected}` in:\n{error}");
    }
}
