//! Bounds on a multicast's rate, against brute force and known capacities.

use morpho_topology::{Link, Multicast, Network, generate};

use crate::random_network;

const LINK: f64 = 10e6;

fn network(pairs: &[(String, String)], directed: bool, sinks: &[String]) -> Network {
    let pairs = Vec::from_iter(pairs.iter().map(|(from, to)| (from.as_str(), to.as_str())));
    let sinks = Vec::from_iter(sinks.iter().map(String::as_str));
    Network::from_pairs(&pairs, directed, &Link::default(), &["0"], &sinks).expect("a small graph")
}

fn bound(network: &Network, codes: bool) -> f64 {
    let mut multicast = Multicast::new(network);
    multicast.codes = codes;
    multicast.bound()
}

/// Never below the true capacity, and within 1% of it.
#[track_caller]
fn assert_tight(bound: f64, capacity: f64) {
    assert!((1.0 - 1e-9..1.01).contains(&(bound / capacity)), "{bound} for {capacity}");
}

/// The least, over all sets of nodes that lack a sink, of what leaves the set for each source in it.
fn by_every_cut(network: &Network) -> f64 {
    let rate = |set: usize| {
        let holds = |node: usize| set >> node & 1 == 1;
        let sources = network.sources.iter().filter(|&&source| holds(source)).count();
        let leaving = network
            .data_arcs()
            .filter(|&arc| holds(network.tail(arc)) && !holds(network.head(arc)));
        let out: f64 = leaving
            .map(|arc| network.link(arc))
            .map(|it| it.rate_bps as f64 * (1.0 - it.loss))
            .sum();
        (sources > 0 && !network.sinks.iter().all(|&sink| holds(sink)))
            .then(|| out * network.sources.len() as f64 / sources as f64)
    };
    (0..1 << network.nodes.len()).filter_map(rate).fold(f64::INFINITY, f64::min)
}

#[test]
fn coding_is_bound_by_the_cut_that_leaves_its_sources_the_least_share() {
    let mut connected = 0;
    for seed in 0..150 {
        let mut network = random_network(seed, 8, 20, 1 + seed as usize % 4, 3);
        network.edges.iter_mut().step_by(3).for_each(|edge| edge.link.loss = 0.25);
        let expected = by_every_cut(&network);
        assert!((bound(&network, true) - expected).abs() < 10.0, "seed {seed}");
        connected += usize::from(expected > 0.0);
    }
    assert!((75..150).contains(&connected), "{connected}");
}

#[test]
fn trees_to_all_other_nodes_reach_the_min_cut() {
    // Edmonds 1973. Twelve nodes are too many for exact trees.
    for (seed, nodes) in (0..20).zip([5, 12].into_iter().cycle()) {
        let network = random_network(seed, nodes, 4 * nodes, 1, nodes - 1);
        assert!((bound(&network, false) - by_every_cut(&network)).abs() < 10.0, "seed {seed}");
    }
}

#[test]
fn routing_is_bound_below_the_min_cut_where_coding_gains() {
    let butterfly = Network::from_graph(&generate::butterfly(), &Link::default()).unwrap();
    assert_tight(bound(&butterfly, false), 1.5 * LINK);

    // With a sink behind each pair of n relays, a tree needs all relays but one.
    for relays in [3, 4] {
        let (mut pairs, mut sinks) = (Vec::new(), Vec::new());
        for one in 1..=relays {
            pairs.push(("0".into(), one.to_string()));
            for other in 1..one {
                sinks.push(format!("{one}+{other}"));
                pairs.extend(
                    [one, other].map(|relay| (relay.to_string(), format!("{one}+{other}"))),
                );
            }
        }
        let network = network(&pairs, true, &sinks);
        assert_tight(bound(&network, true), 2.0 * LINK);
        assert_tight(bound(&network, false), LINK * f64::from(relays) / f64::from(relays - 1));
    }
}

#[test]
fn peers_are_bound_by_the_sum_of_their_uplinks() {
    // Kumar and Ross 2006; a helper must first be sent what it passes on to all n sinks.
    for (sinks, helpers) in [(3, 0), (9, 0), (3, 2)] {
        let ids = Vec::from_iter((0..=sinks + helpers).map(|node: usize| node.to_string()));
        let pairs = ids
            .iter()
            .enumerate()
            .flat_map(|(at, to)| ids[..at].iter().map(move |from| (from.clone(), to.clone())));
        let mut network = network(&Vec::from_iter(pairs), false, &ids[1..=sinks]);
        network.nodes.iter_mut().for_each(|node| node.uplink_bps = Some(1_000_000));
        network.nodes[0].uplink_bps = Some(6_000_000);
        let (n, helpers) = (sinks as f64, helpers as f64);
        let capacity = 1e6 * (6.0 + n + helpers * (1.0 - 1.0 / n)) / n;
        assert_tight(bound(&network, true), capacity);
        assert_tight(bound(&network, false), capacity);
    }
}

#[test]
fn an_uplink_pays_for_what_is_lost_and_a_downlink_does_not() {
    let mut link = Link::default();
    link.loss = 0.2;
    let mut fork =
        Network::from_pairs(&[("s", "a"), ("s", "b")], true, &link, &["s"], &["a", "b"]).unwrap();
    fork.nodes[1].downlink_bps = Some(5_000_000);
    assert_tight(bound(&fork, true), 5e6);
    fork.edges[1].link.loss = 0.5;
    fork.nodes[0].uplink_bps = Some(6_500_000);
    assert_tight(bound(&fork, true), 6.5e6 / (1.0 / 0.8 + 1.0 / 0.5));
}

#[test]
fn a_cpu_is_shared_by_all_that_its_node_does() {
    let pairs = [("s", "r"), ("r", "a"), ("r", "b")];
    let fork = Network::from_pairs(&pairs, true, &Link::default(), &["s"], &["a", "b"]).unwrap();
    let mut multicast = Multicast::new(&fork);
    (multicast.cpus[1].receive, multicast.cpus[1].send) = (3e-7, 1e-7);
    assert_tight(multicast.bound(), 1.0 / (3e-7 + 2.0 * 1e-7));
    multicast.cpus[0].originate = 1e-6;
    assert_tight(multicast.bound(), 1e6);
    multicast.delivered[2] = 0.0;
    assert_eq!(multicast.bound(), 0.0);
}
