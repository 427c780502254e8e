//! Overlays, their matrices of delays, and complete networks against the same ones stored.

use std::collections::BTreeSet;

use morpho_topology::{
    Capacity, Cuts, Graph, Link, LinkSpec, Multicast, Network, Regions, Survey, generate,
};
use petgraph::{algo::connected_components, graph::UnGraph};
use proptest::prelude::*;

const MS: u64 = 1_000_000;

fn overlay(nodes: usize, peers: Option<usize>, seed: u64) -> Network {
    let graph = generate::overlay(nodes, peers, &Regions::world(), seed).expect("a small overlay");
    Network::from_graph(&graph, &Link::default()).expect("its own terminals")
}

fn matrix(text: &str) -> Result<Regions, String> {
    Regions::parse(text.as_bytes(), "delays.csv").map_err(|error| error.to_string())
}

#[test]
fn every_node_has_its_peers_in_one_connected_simple_graph() {
    for (nodes, peers) in [(2, 1), (200, 1), (200, 2), (300, 35), (30, 29)] {
        let network = overlay(nodes, Some(peers), 7);
        let ends = || network.edges.iter().map(|edge| (edge.from as u32, edge.to as u32));
        let graph = UnGraph::<(), ()>::from_edges(ends());
        assert_eq!((graph.node_count(), connected_components(&graph)), (nodes, 1));
        assert!(graph.node_indices().all(|node| graph.neighbors(node).count() >= peers));
        let distinct = BTreeSet::from_iter(ends().map(|(a, b)| (a.min(b), a.max(b))));
        assert!(distinct.len() == network.edges.len() && distinct.iter().all(|(a, b)| a != b));
        assert_eq!(network, overlay(nodes, Some(peers), 7));
    }
    assert_ne!(overlay(50, Some(4), 1).edges, overlay(50, Some(4), 2).edges);
    for (nodes, peers, cause) in
        [(10, 10, "less than"), (10, 0, "at least 1"), (200_000, 99, "limit")]
    {
        let error = generate::overlay(nodes, Some(peers), &Regions::world(), 1).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// By the published weights, the mean delay is 66 ms and a third of all pairs share a region.
#[test]
fn the_world_has_its_mean_delay_and_its_share_of_neighbours() {
    let network = overlay(20_000, None, 1);
    let pairs = || (1..20_000).map(|node| (node - 1, node));
    let delay = |(a, b)| network.link(network.arc_between(a, b)).delay_ns as f64;
    let mean_ms = pairs().map(delay).sum::<f64>() / 19_999e6;
    let near = pairs().filter(|&(a, b)| network.nodes[a].region == network.nodes[b].region);
    assert!((mean_ms - 66.0).abs() < 2.0, "{mean_ms}");
    assert!((near.count() as f64 / 19_999.0 - 1.0 / 3.0).abs() < 0.02);
}

#[test]
fn a_complete_network_has_the_links_cuts_and_bound_of_the_same_one_stored() {
    let [mut complete, mut stored] = [None, Some(69)].map(|peers| overlay(70, peers, 3));
    assert!(complete.is_complete() && complete.edges.is_empty() && !stored.is_complete());
    assert_eq!(overlay(64, None, 3).edges.len(), 64 * 63 / 2);
    for network in [&mut complete, &mut stored] {
        network.nodes[0].uplink_bps = Some(40_000_000);
        network.nodes[9].downlink_bps = Some(7_000_000);
        network.nodes[1..].iter_mut().for_each(|node| node.uplink_bps = Some(2_000_000));
        network.limit_at_nodes(50_000_000);
    }
    for arc in 0..stored.arc_count() {
        let (from, to) = (stored.tail(arc), stored.head(arc));
        let same = complete.arc_between(from, to);
        assert_eq!((complete.tail(same), complete.head(same)), (from, to));
        assert_eq!(same ^ 1, complete.arc_between(to, from));
        assert!(complete.carries_data(same) && stored.arc_between(from, to) == arc);
        assert_eq!(complete.link(same).delay_ns, stored.link(arc).delay_ns);
    }
    assert!(!complete.carries_data(complete.arc_between(5, 5)));
    let delays = |network: &Network| BTreeSet::from_iter(network.links().map(|link| link.delay_ns));
    assert_eq!(delays(&complete), delays(&stored));

    let cuts = |network: &Network| {
        let (mut rates, mut units) =
            (Cuts::new(network, Capacity::Rate), Cuts::new(network, Capacity::Unit));
        (rates.weakest(&network.sinks), rates.bottleneck(9), rates.bottleneck(8), units.min_cut(8))
    };
    assert_eq!(cuts(&complete), cuts(&stored));
    // Every bit that a sink gets has left some uplink.
    let all_uplinks = (40e6 + 69.0 * 2e6) / 69.0;
    for network in [&complete, &stored] {
        assert!((Multicast::new(network).bound() / all_uplinks - 1.0).abs() < 1e-6);
    }
    let error = Survey::new(&Graph::new(), &complete).plan(16).unwrap_err();
    assert!(error.fix.contains("give `peers` a number"));
}

#[test]
fn links_are_as_fast_as_their_faster_end() {
    let mut graph = Graph::new();
    for (from, to) in [("a", "b"), ("b", "c")] {
        graph.add_edge(from, to, false, LinkSpec::default()).unwrap();
    }
    let mut network = Network::new(&graph, &Link::default(), false, &[0], &[2]).unwrap();
    network.nodes[0].uplink_bps = Some(900);
    network.limit_at_nodes(50);
    assert_eq!(Vec::from_iter(network.links().map(|link| link.rate_bps)), [900, 50]);
    assert_eq!((network.nodes[0].downlink_bps, network.nodes[2].uplink_bps), (Some(50), Some(50)));
}

#[test]
fn a_matrix_reads_the_same_however_a_spreadsheet_saved_it() {
    for text in [
        ",New York,Oslo\nNew York,2.5,45\nOslo,45,1\n",
        "\u{feff}sep=;\r\nFrom;New York;Oslo;;\r\nOslo;45;1;;\r\n;;;;\r\nnew york;2,5;45\r\n",
        "Delays of 2026\n# estimates\n\"Region, by name\",\"New York\",Oslo\n\"New York\",\"2,5 ms\",0.045 s\nOslo,-,1000us",
        "Delay (us)\tNew York\tOslo\nNew York\t2500\nOslo\t45 000\t1 ms\n",
        "\tNew York\tWeight\tOslo\nNew York\t2.5\t30%\t45\nOslo\t\t0.7\t1\n",
    ] {
        let regions = matrix(text).unwrap();
        assert_eq!(regions.names(), ["New York", "Oslo"], "{text}");
        let delays = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(a, b)| regions.delay_ns(a, b));
        assert_eq!(delays, [2_500_000, 45 * MS, 45 * MS, MS], "{text}");
        assert!(generate::overlay(2, None, &regions, 1).unwrap().notes.is_empty());
    }
}

#[test]
fn weights_decide_the_regions_and_uneven_directions_give_their_mean() {
    let regions = matrix(",weight,a,b,c\na,1,1,10,9\nb,3,30,1,9\nc,0,9,9,1").unwrap();
    let graph = generate::overlay(4000, Some(1), &regions, 1).unwrap();
    let count = |name| graph.nodes().iter().filter(|it| it.region.as_deref() == Some(name)).count();
    assert!(count("a").abs_diff(1000) < 90 && count("c") == 0);
    let delays = BTreeSet::from_iter(graph.edges().iter().filter_map(|edge| edge.link.delay_ns));
    assert_eq!(delays, [MS, 20 * MS].into());
    assert!(graph.notes[0].contains("`a` to `b` with 10 ms there and 30 ms back"));
}

#[test]
fn a_bad_matrix_is_told_its_line_and_cause() {
    let wide = Vec::from_iter((0..502).map(|at| format!("r{at}"))).join(",");
    for (text, expected) in [
        ("", "no matrix"),
        (",a,b\na,1,2", "delays.csv:1: `b` has a column but no row"),
        (
            ",oslo,b\noslo,1,2\nb,2,1\nolso,1,2",
            ":4: `olso` has a row but no column; did you mean `oslo`",
        ),
        (",a,b\na,1,2\nA,1,2", ":3: `a` has two rows"),
        (",a,a\na,1,2", "heads two columns"),
        (",a,,b\na,1,,2", "column 3 has no name"),
        (",a,b\na,1,\nb,,1", ":2: there is no delay between `a` and `b`"),
        (",a,b\na,1,2\nb,2,", ":3: there is no delay within `b`"),
        (",a,b\na,1,#N/A\nb,2,1", ":2: from `a` to `b`: `#N/A` is not a delay"),
        (",a,b\na,1,2 Mbit/s\nb,2,1", "from `a` to `b`"),
        (",a,b\na,1,-2\nb,2,1", "from `a` to `b`"),
        (",a,b\na,1,25 h\nb,2,1", "one day"),
        (",a,b\na,1,2,5\nb,2,1", "has 4 cells"),
        (",weight,a\na,-1,2", ":2: the weight of `a`"),
        (",weight,a\na,0,2", "every weight is 0"),
        (&wide, "limit of 500 regions"),
    ] {
        let error = matrix(text).unwrap_err();
        assert!(error.contains(expected), "no `{expected}` in: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_matrix_is_refused_or_makes_an_overlay(
        text in r#"(,weight)?,a,b\n(a(,[0-9e."%é -]{0,3}){1,4}\n)(b?([,;][0-9]{0,2}){1,3}\n){0,2}"#,
    ) {
        match matrix(&text) {
            Ok(regions) => prop_assert!(generate::overlay(9, Some(2), &regions, 1).is_ok()),
            Err(error) => prop_assert!(error.starts_with("delays.csv")),
        }
    }
}
