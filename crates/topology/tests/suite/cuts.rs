use morpho_coding::Stream;
use morpho_topology::{Capacity, Cuts, Link, Network, generate};

use crate::random_network;

/// Tries every side for every node.
fn brute_force(network: &Network, sink: usize, silent: &[usize]) -> u64 {
    let near = |set: u32, node: usize| set >> node & 1 == 1;
    let cost = |set: u32| {
        let crosses = |&arc: &usize| {
            let (tail, head) = (network.tail(arc), network.head(arc));
            near(set, tail) && !near(set, head) && !silent.contains(&tail)
        };
        let crossing = network.data_arcs().filter(crosses);
        crossing.map(|arc| network.link(arc).rate_bps).sum()
    };
    let sets = (0..1 << network.nodes.len())
        .filter(|&set| !near(set, sink) && network.sources.iter().all(|&s| near(set, s)));
    sets.map(cost).min().unwrap_or(0)
}

#[test]
fn min_cuts_match_brute_force() {
    for seed in 0..150 {
        let network = random_network(seed, 8, 6 + seed as usize % 18, 1 + seed as usize % 2, 4);
        let silent = if seed % 3 == 0 { vec![7] } else { vec![] };
        let mut cuts = Cuts::new(&network, Capacity::Rate).without(&silent);
        let mut values = Vec::new();
        for &sink in &network.sinks {
            let cut = cuts.bottleneck(sink);
            assert_eq!(cut.value, brute_force(&network, sink, &silent), "{seed}");
            let crossing: u64 = cut.arcs.iter().map(|&arc| network.link(arc).rate_bps).sum();
            assert_eq!(crossing, cut.value, "{seed}");
            values.extend((cut.value > 0).then_some(cut.value));
        }
        let least = values.into_iter().min().unwrap_or(0);
        assert_eq!(cuts.multicast(&network.sinks), least, "{seed}");
    }
}

#[test]
fn shared_uplinks_and_downlinks_match_petgraph_on_split_nodes() {
    for seed in 0..100 {
        let mut network = random_network(seed, 10, 30, 1, 5);
        let mut stream = Stream::new(seed, "test uplinks", 0);
        let mut split = petgraph::Graph::<(), u64>::new();
        let mut ends = Vec::new();
        for node in &mut network.nodes {
            let mut draw = || stream.chance(0.5).then(|| 1 + stream.below(6_000_000));
            (node.uplink_bps, node.downlink_bps) = (draw(), draw());
            let [entry, core, exit] = [(); 3].map(|()| split.add_node(()));
            split.add_edge(entry, core, node.downlink_bps.unwrap_or(1 << 40));
            split.add_edge(core, exit, node.uplink_bps.unwrap_or(1 << 40));
            ends.push([entry, core, exit]);
        }
        for arc in network.data_arcs() {
            let (tail, head) = (ends[network.tail(arc)][2], ends[network.head(arc)][0]);
            split.add_edge(tail, head, network.link(arc).rate_bps);
        }
        let mut cuts = Cuts::new(&network, Capacity::Rate);
        let mut values = Vec::new();
        for &sink in &network.sinks {
            let (flow, _) = petgraph::algo::dinics(&split, ends[0][1], ends[sink][1]);
            assert_eq!(cuts.min_cut(sink), flow, "{seed}");
            values.extend((flow > 0).then_some(flow));
        }
        let least = values.into_iter().min().unwrap_or(0);
        assert_eq!(cuts.multicast(&network.sinks), least, "{seed}");
    }
}

#[test]
fn an_uplink_can_be_the_bottleneck_and_loss_thins_links() {
    let mut link = Link::default();
    link.loss = 0.1;
    let mut network = Network::from_graph(&generate::butterfly(), &link).unwrap();
    let delivered = Cuts::new(&network, Capacity::Delivered).multicast(&network.sinks);
    assert_eq!(delivered, 18_000_000);
    network.nodes[0].uplink_bps = Some(5_000_000);
    let cut = Cuts::new(&network, Capacity::Rate).bottleneck(network.sinks[0]);
    assert_eq!((cut.value, cut.uplinks), (5_000_000, vec![0]));
    assert!(cut.arcs.is_empty());
}

#[test]
fn critical_arcs_are_those_whose_thinning_lowers_the_min_cut() {
    for seed in 0..60 {
        let mut network = random_network(seed, 8, 16, 1 + seed as usize % 2, 1);
        network.edges.iter_mut().for_each(|edge| edge.directed = true);
        let sink = network.sinks[0];
        let whole = brute_force(&network, sink, &[]);
        let matters = |&arc: &usize| {
            let mut thinned = network.clone();
            thinned.edges[arc / 2].link.rate_bps -= 1;
            brute_force(&thinned, sink, &[]) < whole
        };
        let expected: Vec<usize> = network.data_arcs().filter(matters).collect();
        assert_eq!(Cuts::new(&network, Capacity::Rate).critical_arcs(sink), expected, "{seed}");
    }
}

#[test]
fn a_node_is_reached_by_all_sources_if_each_alone_has_a_cut_to_it() {
    for seed in 0..150 {
        let network = random_network(seed, 8, 4 + seed as usize % 14, 1 + seed as usize % 3, 4);
        let reached = network.reached_by_all_sources();
        for &sink in &network.sinks {
            let reaches = |&source: &usize| {
                let mut alone = network.clone();
                alone.sources = vec![source];
                brute_force(&alone, sink, &[]) > 0
            };
            assert_eq!(reached[sink], network.sources.iter().all(reaches), "{seed}");
        }
    }
    let ids = Vec::from_iter((0..300).map(|source| format!("s{source}")));
    let sources = Vec::from_iter(ids.iter().map(String::as_str));
    let mut pairs = Vec::from_iter(sources.iter().map(|&source| (source, "all")));
    pairs.extend(sources[..299].iter().map(|&source| (source, "most")));
    let star =
        Network::from_pairs(&pairs, true, &Link::default(), &sources, &["all", "most"]).unwrap();
    let reached = star.reached_by_all_sources();
    assert_eq!([reached[star.sinks[0]], reached[star.sinks[1]]], [true, false]);
}
