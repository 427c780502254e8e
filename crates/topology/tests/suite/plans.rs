use std::collections::BTreeSet;

use morpho_coding::Stream;
use morpho_topology::{Capacity, Cuts, FlowPlan, Link, Network, Session, TreePlan, generate};
use petgraph::algo::{is_cyclic_directed, toposort};
use petgraph::graph::DiGraph;

use crate::random_network;

fn alone(network: &Network, size: usize) -> Vec<Session> {
    network.sources.iter().map(|&source| vec![(source, size)]).collect()
}

fn generated(graph: &morpho_topology::Graph) -> Network {
    Network::from_graph(graph, &Link::default()).expect("default terminals")
}

fn min_cut(network: &Network) -> f64 {
    Cuts::new(network, Capacity::Delivered).multicast(&network.sinks) as f64
}

fn reached(network: &Network, from: &[usize], open: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let mut reached: BTreeSet<usize> = from.iter().copied().collect();
    loop {
        let onward =
            network.data_arcs().filter(|&arc| reached.contains(&network.tail(arc)) && open(arc));
        let heads: Vec<usize> = onward.map(|arc| network.head(arc)).collect();
        let before = reached.len();
        reached.extend(heads);
        if reached.len() == before {
            return reached;
        }
    }
}

/// At the stated rate, no link, uplink or downlink is overloaded and one is full.
fn check_rate(network: &Network, size: usize, rate: u64, load: impl Fn(usize) -> f64) {
    let wire = |arc: usize| load(arc) / size as f64 * rate as f64 / (1.0 - network.link(arc).loss);
    let mut uses: Vec<f64> =
        network.data_arcs().map(|a| wire(a) / network.link(a).rate_bps as f64).collect();
    for (index, node) in network.nodes.iter().enumerate() {
        let sent: f64 = network.data_arcs().filter(|&a| network.tail(a) == index).map(wire).sum();
        let got: f64 = network.data_arcs().filter(|&a| network.head(a) == index).map(wire).sum();
        uses.extend(node.uplink_bps.map(|limit| sent / limit as f64));
        uses.extend(node.downlink_bps.map(|limit| got / limit as f64));
    }
    let busiest = uses.into_iter().fold(0.0, f64::max);
    assert!(rate == 0 || (busiest - 1.0).abs() < 1e-4, "{busiest}");
}

/// Checks every promise of a flow plan from its wants alone.
fn check_flows(network: &Network, size: usize, sessions: &[Session]) -> FlowPlan {
    let plan = FlowPlan::new(network, size, sessions).expect("a plan");
    let mut sent = vec![0; network.arc_count()];
    for (first, session) in sessions.iter().enumerate() {
        let generations = || (first as u32..plan.period() as u32).step_by(sessions.len());
        let sources: Vec<usize> = session.iter().map(|source| source.0).collect();
        let mut feeding = DiGraph::<(), ()>::new();
        for (sink, &target) in network.sinks.iter().enumerate() {
            let served =
                network.sources.iter().all(|&s| reached(network, &[s], |_| true).contains(&target));
            assert_eq!(plan.unreachable().contains(&sink), !served);
            assert_eq!(plan.reaches(sources[0], sink), served);
            let mut used = BTreeSet::new();
            for generation in generations() {
                let mut balance = vec![0i64; network.nodes.len()];
                for &(source, rows) in session.iter().filter(|_| served) {
                    balance[source] += rows as i64;
                    balance[target] -= rows as i64;
                }
                for arc in 0..network.arc_count() {
                    for (_, packets) in plan.wants(arc, generation).filter(|want| want.0 == sink) {
                        assert!(packets > 0 && plan.may_ask(generation, sink, arc));
                        balance[network.tail(arc)] -= packets as i64;
                        balance[network.head(arc)] += packets as i64;
                        used.insert(arc);
                    }
                }
                assert!(balance.iter().all(|&left| left == 0), "{balance:?}");
            }
            for (&a, &b) in used.iter().flat_map(|a| used.iter().map(move |b| (a, b))) {
                if network.head(a) == network.tail(b) {
                    feeding.extend_with_edges([(a as u32, b as u32)]);
                    assert!(plan.arc_depth(a) < plan.arc_depth(b) || sessions.len() > 1);
                    assert!(plan.arc_depth(b) <= plan.depth());
                }
            }
            let allowed = |arc: usize| plan.may_ask(first as u32, sink, arc);
            let arcs = (0..network.arc_count()).filter(|&arc| allowed(arc));
            let ends = arcs
                .inspect(|&arc| assert!(network.carries_data(arc) && network.tail(arc) != target));
            let ends = ends.map(|arc| (network.tail(arc) as u32, network.head(arc) as u32));
            assert!(!is_cyclic_directed(&DiGraph::<(), ()>::from_edges(ends)));
            if served {
                let short_of_sink = reached(network, &sources, |arc| network.tail(arc) != target);
                assert_eq!(reached(network, &sources, allowed), short_of_sink);
            }
        }
        assert!(toposort(&feeding, None).is_ok());
        for (arc, sent) in sent.iter_mut().enumerate() {
            let quota = |generation| plan.wants(arc, generation).map(|want| want.1).max();
            *sent += generations().filter_map(quota).sum::<usize>();
        }
    }
    for (arc, &sent) in sent.iter().enumerate() {
        assert!((plan.load(arc) - sent as f64 / plan.period() as f64).abs() < 1e-9);
    }
    check_rate(network, size, plan.rate_bps(), |arc| plan.load(arc));
    plan
}

/// Checks that every slot follows a tree from its owner to all the sinks served.
fn check_trees(network: &Network, size: usize, sessions: &[Session]) -> TreePlan {
    let plan = TreePlan::new(network, size, sessions).expect("a plan");
    for generation in 0..4 {
        let session = &sessions[generation as usize % sessions.len()];
        let owners: Vec<usize> =
            session.iter().flat_map(|&(node, rows)| vec![node; rows]).collect();
        for slot in 0..size + 3 {
            let origin = plan.origin(generation, slot);
            assert!(
                owners.get(slot).is_none_or(|&owner| owner == origin) && owners.contains(&origin)
            );
            let crosses = |arc: usize| plan.slots(arc, generation, size + 3).any(|s| s == slot);
            let nodes = reached(network, &[origin], crosses);
            assert_eq!(
                (0..network.arc_count()).filter(|&arc| crosses(arc)).count(),
                nodes.len() - 1
            );
            for (sink, node) in network.sinks.iter().enumerate() {
                assert!(nodes.contains(node) || plan.unreachable().contains(&sink));
            }
        }
    }
    check_rate(network, size, plan.rate_bps(), |arc| plan.load(arc));
    plan
}

#[test]
fn textbook_graphs_give_their_known_rates() {
    // The best tree packing of the combination network C(n, k) carries n / (n - k + 1).
    for (graph, coded, routed, depth) in [
        (generate::butterfly(), 2.0, 1.5, 4),
        (generate::layered(3, 4, 2).unwrap(), 4.0, 4.0, 4),
        (generate::layered(2, 3, 3).unwrap(), 3.0, 3.0, 3),
        (generate::line(9).unwrap(), 1.0, 1.0, 9),
        (generate::combination(4, 2).unwrap(), 2.0, 4.0 / 3.0, 2),
    ] {
        let network = generated(&graph);
        let flows = check_flows(&network, 16, &alone(&network, 16));
        assert_eq!((flows.rate_bps() as f64, flows.depth()), (coded * 1e7, depth));
        let trees = check_trees(&network, 16, &alone(&network, 16));
        assert_eq!(trees.rate_bps() as f64, f64::round(routed * 1e7));
        for arc in network.data_arcs().filter(|&arc| network.head(arc) != network.sinks[0]) {
            assert!(flows.may_ask(0, 0, arc), "every arc of a DAG is open to repairs");
        }
    }
}

#[test]
fn routing_reaches_the_min_cut_of_a_complete_graph() {
    // When every node is a sink, trees lose nothing to coding (Edmonds 1973).
    let network = generated(&generate::random_regular(20, 19, 1).unwrap());
    let plan = check_trees(&network, 16, &alone(&network, 16));
    assert!(plan.rate_bps() as f64 >= 0.99 * min_cut(&network), "{}", plan.rate_bps());
}

#[test]
fn routing_shares_out_unequal_uplinks() {
    // With a fast source, n peers can each get the sum of all uplinks over n .
    let mut network = generated(&generate::random_regular(13, 12, 1).unwrap());
    for (node, share) in network.nodes.iter_mut().zip([30, 1, 1, 1, 1, 2, 2, 3, 5, 8, 13, 21, 32]) {
        node.uplink_bps = Some(share * 100_000);
    }
    let plan = check_trees(&network, 16, &alone(&network, 16));
    assert!((970_000..=1_000_000).contains(&plan.rate_bps()), "{}", plan.rate_bps());
}

#[test]
fn tree_slots_rotate_to_the_stated_loads() {
    let network = generated(&generate::butterfly());
    for size in [1, 6, 16] {
        let plan = TreePlan::new(&network, size, &alone(&network, size)).unwrap();
        for arc in network.data_arcs() {
            let slots: usize = (0..300).map(|g| plan.slots(arc, g, 2 * size).count()).sum();
            assert!((slots as f64 / 600.0 - plan.load(arc)).abs() < 1e-9);
        }
    }
}

#[test]
fn sinks_take_their_odd_packets_in_the_same_generations() {
    for (width, size) in [(3, 16), (5, 4), (7, 1), (19, 16)] {
        let network = generated(&generate::layered(2, width, 3).unwrap());
        let plan = check_flows(&network, size, &alone(&network, size));
        assert!(plan.rate_bps() as f64 >= 0.99 * min_cut(&network), "{width} {size}");
    }
}

#[test]
fn random_graphs_are_planned_at_their_min_cut() {
    let mut ratios = Vec::new();
    for seed in 0..120 {
        let network = random_network(seed, 14, 20 + seed as usize % 25, 1, 1 + seed as usize % 6);
        let size = [16, 5, 64][seed as usize % 3];
        let flows = check_flows(&network, size, &alone(&network, size));
        let trees = check_trees(&network, size, &alone(&network, size));
        let cut = min_cut(&network);
        assert!(flows.rate_bps().max(trees.rate_bps()) as f64 <= cut, "{seed}");
        assert!(flows.rate_bps() as f64 >= 0.9 * cut, "{seed}: {} of {cut}", flows.rate_bps());
        ratios.extend((cut > 0.0).then(|| flows.rate_bps() as f64 / cut));
    }
    assert!(ratios.iter().sum::<f64>() >= 0.99 * ratios.len() as f64);
}

#[test]
fn several_sources_losses_and_uplinks_keep_every_promise() {
    for seed in 0..30 {
        let mut network = random_network(seed, 12, 30, 3, 3);
        let mut stream = Stream::new(seed, "test links", 0);
        for node in &mut network.nodes {
            node.uplink_bps = stream.chance(0.3).then(|| 500_000 + stream.below(5_000_000));
            node.downlink_bps = stream.chance(0.3).then(|| 500_000 + stream.below(5_000_000));
        }
        for edge in &mut network.edges {
            (edge.link.loss, edge.directed) = (0.3 * stream.unit(), false);
        }
        for sessions in [alone(&network, 8), vec![vec![(0, 3), (1, 4), (2, 1)]]] {
            let flows = check_flows(&network, 8, &sessions);
            assert_eq!(flows, FlowPlan::new(&network, 8, &sessions).unwrap());
            assert_eq!(flows.unreachable(), check_trees(&network, 8, &sessions).unreachable());
        }
    }
}

#[test]
fn sessions_make_room_for_each_other() {
    // Both sources' shortest paths cross x -> t, and only `a` has another way.
    let pairs = [("a", "x"), ("b", "x"), ("x", "t"), ("a", "y"), ("y", "z"), ("z", "t")];
    let network = Network::from_pairs(&pairs, true, &Link::default(), &["a", "b"], &["t"]).unwrap();
    assert_eq!(check_flows(&network, 16, &alone(&network, 16)).rate_bps(), 20_000_000);
    assert!(check_trees(&network, 16, &alone(&network, 16)).rate_bps() >= 19_000_000);
}

#[test]
fn repairs_can_go_round_any_one_failed_link_of_an_undirected_graph() {
    for seed in 0..60 {
        let mut network = random_network(seed, 16, 24, 1, 2);
        for edge in &mut network.edges {
            edge.directed = false;
        }
        let plan = FlowPlan::new(&network, 16, &alone(&network, 16)).unwrap();
        for (sink, node) in network.sinks.iter().enumerate() {
            for failed in 0..network.edges.len() {
                let any = reached(&network, &[0], |arc| arc / 2 != failed);
                let allowed =
                    reached(&network, &[0], |arc| arc / 2 != failed && plan.may_ask(0, sink, arc));
                assert_eq!(allowed.contains(node), any.contains(node), "{seed} {failed}");
            }
        }
    }
}

#[test]
fn impossible_plans_are_refused() {
    let mesh = generated(&generate::grid(60, 60).unwrap());
    let mut everyone = mesh.clone();
    everyone.sinks = (1..3600).collect();
    assert!(FlowPlan::new(&everyone, 16, &alone(&mesh, 16)).unwrap_err().fix.contains("gossip"));
    assert!(TreePlan::new(&mesh, 16, &alone(&mesh, 15)).is_err());
    // On a one-way ring, each sink's flow must pass the other's source first.
    let ring = [("a", "t"), ("t", "b"), ("b", "u"), ("u", "a")];
    let ring =
        Network::from_pairs(&ring, true, &Link::default(), &["a", "b"], &["t", "u"]).unwrap();
    assert!(FlowPlan::new(&ring, 2, &[vec![(0, 1), (2, 1)]]).unwrap_err().cause.contains("cycle"));
    check_flows(&ring, 2, &alone(&ring, 2));
}
