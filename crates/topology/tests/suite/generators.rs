use std::collections::BTreeSet;

use morpho_topology::{Capacity, Cuts, Graph, Link, LinkSpec, Network, Position, generate};

/// Nodes, edges, sinks and multicast capacity in links.
fn shape(graph: &Graph) -> [usize; 4] {
    let network = Network::from_graph(graph, &Link::default()).expect("default terminals");
    let cut = Cuts::new(&network, Capacity::Unit).multicast(&network.sinks);
    let sinks = network.sinks.len();
    [graph.nodes().len(), graph.edges().len(), sinks, cut as usize]
}

#[test]
fn generated_graphs_have_their_textbook_shapes() {
    assert_eq!(shape(&generate::butterfly()), [7, 9, 2, 2]);
    assert_eq!(shape(&generate::layered(3, 4, 2).unwrap()), [15, 44, 2, 4]);
    assert_eq!(shape(&generate::line(9).unwrap()), [10, 9, 1, 1]);
    assert_eq!(shape(&generate::line(1).unwrap()), [2, 1, 1, 1]);
    assert_eq!(shape(&generate::grid(3, 4).unwrap()), [12, 17, 3, 2]);
    assert_eq!(shape(&generate::grid(1, 2).unwrap()), [2, 1, 1, 1]);
    assert_eq!(shape(&generate::tree(3, 2).unwrap()), [15, 14, 8, 1]);
    assert_eq!(shape(&generate::combination(6, 3).unwrap()), [27, 66, 20, 3]);
}

#[test]
fn combination_sinks_all_have_different_relays() {
    let graph = generate::combination(6, 3).unwrap();
    let relays = |&sink: &usize| {
        let edges = graph.edges().iter().filter(|edge| edge.to == sink);
        edges.map(|edge| edge.from).collect::<BTreeSet<_>>()
    };
    let sets: BTreeSet<_> = graph.sinks.iter().map(relays).collect();
    assert_eq!(sets.len(), 20);
}

#[test]
fn random_regular_graphs_are_simple_regular_and_connected() {
    for (count, degree) in [(2, 1), (9, 2), (8, 3), (6, 5), (7, 6), (300, 8)] {
        let graph = generate::random_regular(count, degree, 1).unwrap();
        let mut neighbours = vec![BTreeSet::new(); count];
        for edge in graph.edges() {
            assert!(neighbours[edge.from].insert(edge.to) && neighbours[edge.to].insert(edge.from));
        }
        assert!(neighbours.iter().all(|set| set.len() == degree));
        let network = Network::from_graph(&graph, &Link::default()).unwrap();
        let mut cuts = Cuts::new(&network, Capacity::Unit);
        assert!(network.sinks.iter().all(|&sink| cuts.min_cut(sink) > 0));
    }
    let with_seed = |seed| generate::random_regular(50, 4, seed).unwrap();
    assert_eq!(with_seed(1), with_seed(1));
    assert_ne!(with_seed(1), with_seed(2));
}

#[test]
fn geometric_graphs_join_exactly_the_near_pairs() {
    let graph = generate::random_geometric(80, 0.2, 3).unwrap();
    let point = |node: usize| match graph.nodes()[node].position {
        Some(Position::Plane { x, y }) => (x, y),
        other => panic!("{other:?}"),
    };
    let near = (0..80)
        .flat_map(|a| (a + 1..80).map(move |b| (a, b)))
        .filter(|&(a, b)| (point(a).0 - point(b).0).hypot(point(a).1 - point(b).1) <= 0.2);
    assert!(near.eq(graph.edges().iter().map(|edge| (edge.from, edge.to))));
}

#[test]
fn impossible_and_huge_graphs_are_refused() {
    const HUGE: usize = usize::MAX;
    for result in [
        generate::line(0),
        generate::line(HUGE),
        generate::layered(HUGE, HUGE, 1),
        generate::layered(2, 50_000, 1),
        generate::grid(1, 1),
        generate::grid(HUGE, 2),
        generate::tree(HUGE, 1),
        generate::tree(2, HUGE),
        generate::combination(2, 3),
        generate::combination(200, 100),
        generate::random_regular(5, 3, 1),
        generate::random_regular(4, 1, 1),
        generate::random_regular(HUGE, HUGE, 1),
        generate::random_geometric(10, f64::NAN, 1),
    ] {
        assert!(result.is_err());
    }
}

#[test]
fn defaults_fill_gaps_or_override() {
    let mut graph = Graph::new();
    let mut fast = LinkSpec::default();
    fast.rate_bps = Some(7);
    graph.add_edge("s", "a", false, fast).unwrap();
    graph.add_edge("a", "t", true, LinkSpec::default()).unwrap();
    graph.add_edge("t", "t", false, LinkSpec::default()).unwrap();
    let resolve = |replace| Network::new(&graph, &Link::default(), replace, &[0], &[2]).unwrap();
    assert_eq!(resolve(false).link(1).rate_bps, 7);
    assert_eq!(resolve(false).fallbacks.rate, [1]);
    assert_eq!(resolve(true).link(1).rate_bps, 10_000_000);
    assert!(resolve(false).data_arcs().eq([0, 1, 2]));
    assert!(Network::new(&graph, &Link::default(), false, &[0], &[0]).is_err());
    assert_eq!(graph.find(" A "), Ok(1));
    let error = generate::butterfly().find("t3").unwrap_err();
    assert!(error.fix.contains("did you mean `t1`"), "{error}");
}
