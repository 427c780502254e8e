use morpho_topology::{Graph, Link, Network, generate, layout};

use crate::random_network;

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[test]
fn any_graph_gets_distinct_points_in_the_unit_square_every_time() {
    for seed in 0..30 {
        let network = random_network(seed, 20, seed as usize * 2, 1, 1);
        let points = layout(&network);
        assert_eq!(points, layout(&network));
        assert!(points.iter().flatten().all(|value| (0.0..=1.0).contains(value)));
        for (at, &point) in points.iter().enumerate() {
            assert!(points[..at].iter().all(|&other| distance(point, other) > 0.005), "{seed}");
        }
    }
}

#[test]
fn a_dag_runs_from_left_to_right() {
    let network = Network::from_graph(&generate::butterfly(), &Link::default()).unwrap();
    let points = layout(&network);
    assert!(network.edges.iter().all(|edge| points[edge.from][0] < points[edge.to][0]));
}

#[test]
fn a_large_grid_without_coordinates_is_unfolded() {
    let mut network =
        Network::from_graph(&generate::grid(40, 40).unwrap(), &Link::default()).unwrap();
    network.nodes.iter_mut().for_each(|node| node.position = None);
    let points = layout(&network);
    assert!(network.edges.iter().all(|edge| distance(points[edge.from], points[edge.to]) < 0.08));
    assert!(distance(points[0], points[1599]) > 0.9 && distance(points[39], points[1560]) > 0.9);
}

#[test]
fn a_map_is_not_cut_open_between_its_nodes() {
    let text =
        "graph { tokyo [lat=36, lon=140]; seattle [lat=48, lon=-122]; tokyo -- hub -- seattle }";
    let graph = Graph::parse(text.as_bytes(), "pacific.dot").unwrap();
    let points = layout(&Network::new(&graph, &Link::default(), false, &[0], &[1]).unwrap());
    assert!(
        points[0][0] < points[2][0] && points[2][0] < points[1][0] && points[1][1] < points[0][1]
    );
}
