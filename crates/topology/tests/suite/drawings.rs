//! Files that were made to be drawn: Graphviz's and yEd's.

use crate::formats::reads_as;

#[test]
fn dot_edges_run_as_their_arrows_are_drawn() {
    for (text, expected) in [
        ("digraph { edge [dir=back]; p -> q; q -> r [dir=forward] }", &["q>p", "q>r"][..]),
        (
            "graph { p -- q [dir=forward]; q -- r [DIR=Back]; r -- s [dir=both] }",
            &["p>q", "r>q", "r-s"],
        ),
        ("digraph { { edge [dir=none] p -> q } q -> r }", &["p-q", "q>r"]),
        ("strict digraph { p -> q; p -> q [dir=back]; p -> q [dir=back] }", &["q>p"]),
    ] {
        reads_as(text, expected, "");
    }
}

#[test]
fn a_dot_key_names_one_edge_between_two_nodes() {
    let text = "graph { p -- q [key=0, rate_bps=1]; p -- q [key=1]; q -- p [key=0, delay_ns=2]; q -- r [key=0]; p -- q }";
    reads_as(text, &["p-q 1bps 2ns", "p-q", "q-r", "p-q"], "");
    reads_as("digraph { p -> q [key=k]; q -> p [key=k] }", &["p>q", "q>p"], "");
}

#[test]
fn a_dot_subgraph_keeps_its_nodes_and_settings_to_itself() {
    for (text, expected) in [
        ("graph { subgraph x { p { q } } r -- subgraph x {} }", &["r-p", "r-q"][..]),
        ("graph { subgraph y { subgraph x { p } } r -- subgraph x { q } }", &["r-q"]),
        (
            "graph { subgraph x { edge [delay_ns=1] } edge [rate_bps=2] subgraph x { p -- q } q -- r }",
            &["p-q 2bps 1ns", "q-r 2bps"],
        ),
        (
            "graph { delay_unit=us; p -- q [delay=1]; subgraph x { { q -- r [delay=1] } graph [delay_unit=ns] } r -- s [delay=1] }",
            &["p-q 1000ns", "q-r 1ns", "r-s 1000ns"],
        ),
    ] {
        reads_as(text, expected, "");
    }
    reads_as("graph { { rate_unit=bps } p -- q [rate=1] }", &["p-q"], "no unit");
    reads_as("graph { subgraph x { rate=\"1 Gbps\" p -- q } }", &["p-q"], "set on a graph");
}

/// A line from `p` to `q` for each pair of arrowheads, in GraphML and in GML.
fn drawn_in_yed(arrowheads: &[[&str; 2]]) -> [String; 2] {
    let (mut graphml, mut gml) = (String::new(), String::new());
    for [source, target] in arrowheads {
        let arrows = format!("<y:Line><y:Arrows source='{source}' target='{target}'/></y:Line>");
        graphml += &format!("<edge source='p' target='q'><data key='e'>{arrows}</data></edge>");
        let arrows = format!("sourceArrow \"{source}\" targetArrow \"{target}\"");
        let arrows = arrows.replace("sourceArrow \"none\"", "").replace("targetArrow \"none\"", "");
        gml += &format!("edge [ source p target q graphics [ {arrows} ] ]");
    }
    let nodes = "<node id='frame'><graph><node id='p'/></graph></node><node id='q'/>";
    [
        format!(
            "<graphml xmlns:y='y'><graph edgedefault='directed'>{nodes}{graphml}</graph></graphml>"
        ),
        format!(
            "Creator \"yFiles\" graph [ directed 1 node [ id frame isGroup 1 ] node [ id p ] node [ id q ] {gml} ]"
        ),
    ]
}

#[test]
fn yed_lines_run_as_their_arrowheads_say_and_frames_are_no_nodes() {
    for text in drawn_in_yed(&[["none", "none"], ["delta", "standard"]]) {
        let graph = reads_as(&text, &["p-q", "p-q"], "two-way");
        assert_eq!((graph.nodes().len(), graph.find("q")), (2, Ok(1)));
        assert!(graph.find("frame").is_err());
    }
    for text in drawn_in_yed(&[["none", "standard"], ["standard", "none"], ["none", "none"]]) {
        reads_as(&text, &["p>q", "q>p", "p>q"], "one-way too");
    }
}
