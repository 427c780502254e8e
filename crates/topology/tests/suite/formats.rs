//! How formats are told apart, how each varies, and what each refuses.

use morpho_topology::{Format, Graph, limits};

use crate::readers::{edges, read};

/// Asserts a file's edges, and that some note has these words.
#[track_caller]
pub(crate) fn reads_as(text: &str, expected: &[&str], note: &str) -> Graph {
    let graph = read(text);
    assert_eq!(edges(&graph), expected, "{text}");
    let noted = graph.notes.iter().any(|found| found.contains(note));
    assert!(noted || note.is_empty(), "no `{note}` in {:?}", graph.notes);
    graph
}

fn read_as(format: &str, text: &str) -> Result<Graph, morpho_topology::Error> {
    Graph::parse_as(text.as_bytes(), "net", Some(Format::named(format)?))
}

#[test]
fn a_file_that_fits_two_readings_names_the_one_taken_and_can_be_given_the_other() {
    for (text, format, taken, as_edge_list) in [
        ("3 2\n0 1\n1 2\n", "counted", &["0-1", "1-2"][..], 3),
        ("1 2\n2 3\n3 1\n#\n1 3\n", "tgf", &["1-3"], 4),
        ("2 1\n0 5 5\n1 6 6\n0 1 9\n", "inet", &["0-1"], 4),
        (
            "0 5 7\n5 0 3\n7 3 0\n",
            "delay-matrix",
            &["0-1 5000000ns", "0-2 7000000ns", "1-2 3000000ns"],
            3,
        ),
    ] {
        reads_as(text, taken, &format!("read as `{format}`"));
        assert_eq!(read_as("Edge List", text).unwrap().edges().len(), as_edge_list);
        assert!(read_as(format, text).unwrap().notes.iter().all(|note| !note.contains("--format")));
    }
    assert!(Format::named("pajek").unwrap_err().fix.contains("matrix-market"));
}

#[test]
fn edge_lists_that_resemble_other_formats_stay_edge_lists() {
    for (text, count) in [
        ("3 1\n0 1\n1 2\n", 3),
        ("# FromNodeId\tToNodeId\n3\t2\n0\t1\n1\t2\n", 3),
        ("1 2\n2 3\n#\n3 4\n", 3),
        ("s 1 5\n1 2 5\n5 3 5\n", 3),
        ("1 2 3\n2 3 5\n3 1 4\n", 3),
        ("2024\n1 2\n2 3\n", 2),
        ("a b 5 ms\nb c 7 ms 1%\nc d\n", 3),
        ("0 1 10Gbps 1ms\n1 2 10Gbps 1ms\n", 2),
    ] {
        let graph = read(text);
        assert_eq!(graph.edges().len(), count, "{text}");
        assert!(graph.notes.iter().all(|note| !note.contains("the file was read as")), "{text}");
    }
}

#[test]
fn counts_come_in_several_forms() {
    for (text, nodes, expected, note) in [
        ("4,2\n1,2\n2,3\n", 4, &["1-2", "2-3"][..], "`counted`"),
        ("3 3 2\n2 1\n3 2\n", 3, &["2-1", "3-2"], "`counted`"),
        ("3\n0 1\n1 2\n", 3, &["0-1", "1-2"], "`counted`"),
        ("3 2 0 2\n0 1 7\n1 2 7\n", 3, &["0-1", "1-2"], "column 3"),
        ("4 2\nx y\ny z\n", 3, &["x-y", "y-z"], "no edge names (1)"),
        ("2 1\n0 1\n1 0\n", 2, &["0>1", "1>0"], "both ways"),
        ("# directed\n3 2\n0 1\n2 1\n", 3, &["0>1", "2>1"], "`counted`"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", 4, &["1-2", "1-4", "2-3", "3-4"], "METIS"),
        ("4 9\n0 1\n1 2\n2 3\n", 6, &["4-9", "0-1", "1-2", "2-3"], "could be counts"),
    ] {
        assert_eq!(reads_as(text, expected, note).nodes().len(), nodes, "{text}");
    }
}

#[test]
fn a_link_listed_from_both_ends_is_one_link_unless_directed() {
    let general = "%%MatrixMarket matrix coordinate pattern general\n2 2 3\n1 2\n2 1\n2 2\n";
    reads_as(general, &["1>2", "2>1", "2>2"], "");
    reads_as(&general.replace("general", "symmetric"), &["1-2", "2-2"], "count once");
    reads_as("%%MatrixMarket matrix array real general\n2 2\n0\n0\n2.5\n0\n", &["1>2"], "not used");
    reads_as("x y z\ny x z\nz x y\n", &["x-y", "x-z", "y-z"], "count once");
    reads_as("# directed\nx y z\ny x z\nz\n", &["x>y", "x>z", "y>x", "y>z"], "");
    reads_as("1 2 3 4\n2 3 4\n3 4\n4\n", &["1-2", "1-3", "1-4", "2-3", "2-4", "3-4"], "two-way");
    reads_as("x 1\ny {'delay': '2 ms'}\ny 0\n", &["x-y 2000000ns"], "");
    reads_as(
        "# Undirected graph: x.txt\n# FromNodeId\tToNodeId\n7\t8\n8\t7\n",
        &["7-8"],
        "count once",
    );
    reads_as(
        "# Web pages, as a directed graph\n# Nodes: 3 Edges: 2\n7\t8\n",
        &["7>8"],
        "announces 3",
    );
}

#[test]
fn matrices_of_delays_are_read_however_they_are_laid_out() {
    let whole = ["p-q 4000000ns", "p-r 6000000ns", "q-r 8000000ns"];
    for (text, note) in [
        (",p,q,r\np,0,4,6\nq,4,0,8\nr,6,8,0\n\nMeasured in May\n", "read in ms"),
        ("Source;p;q;r\nR;6;8;1,5\np;;4\nq;;;\n", "diagonal"),
        ("p q r\np 0 4 6\nq 0 0 8\nr 0 0 0\n", "one-way"),
        (
            "Ping, in May (us)\n\tp\tq\tr\np\t-\t8000\t12000\nq\t8000\t-\t16000\nr\t12000\t16000\t-\n",
            "halved",
        ),
        ("latency_s,p,q,r\np,0,0.003,6 ms\nq,0.005,0,0.008\nr,NaN,-1,0\n", "mean of both"),
    ] {
        assert_eq!(reads_as(text, &whole, note).nodes().len(), 3);
    }
    reads_as(
        ",0,1,2\n0,0,4,inf\n1,4,0,8\n2,inf,8,0\n",
        &["0-1 4000000ns", "1-2 8000000ns"],
        "no link",
    );
    reads_as(",p,q\np,0,4\nq,4,0\nr,6,8\n", &whole, "only a row");
}

#[test]
fn ns3_rdma_is_read_as_its_simulators_read_it() {
    let links = "0 2 8GBps 0.001ms 0.01\n1 2 25000000000.0 2us\n";
    let expected = ["0-2 64000000000bps 1000ns 0.01", "1-2 25000000000bps 2000ns"];
    for header in ["3 1 2\n2", "3 0 2", "3 1 1 2\n2", "3 2 1 0 2 A100\n2"] {
        reads_as(
            &format!("{header}\n{links}0 9 1Gbps 1ms 0\n"),
            &expected,
            "other 1 were left out",
        );
    }
}

#[test]
fn sndlib_gives_what_is_installed_and_says_what_is_not() {
    let text = "?SNDlib native format; type: network; version: 1.0\nMETA (\n origin = a survey (old\n unit = GBITPERSEC\n)\n\
        NODES (\n p ( 0 0 )\n q(90 0)\n r\n)\nLINKS (\n l ( p q ) 2.5 0 0 0 ( )\n m ( q r ) 0.00 0 0 0 ( 40 1 )\n)\n\
        DEMANDS (\n d ( p r ) 1 5 UNLIMITED\n)\nADMISSIBLE_PATHS (\n d (\n  p0 ( l m )\n )\n)\n";
    // A quarter of the equator is 10,007.5 km.
    let graph =
        reads_as(text, &["p-q 2500000000bps 50037717ns", "q-r"], "1 of 2 links have no capacity");
    assert!(graph.notes.iter().any(|note| note.contains("modules")));
    let node =
        |id, x| format!("<node id='{id}'><coordinates><x>{x}</x><y>0</y></coordinates></node>");
    let xml = format!(
        "<network><networkStructure><nodes coordinatesType='geographical'>{}{}</nodes><links><link>\
         <source>p</source><target>q</target></link></links></networkStructure></network>",
        node("p", 0),
        node("q", 90)
    );
    reads_as(&xml, &["p-q 50037717ns"], "no capacity");
    reads_as(&xml.replace("geographical", "pixel"), &["p-q"], "");
}

#[test]
fn graphology_is_directed_unless_it_says_otherwise() {
    let rest = r#""nodes": [{"key": "a"}, {"key": "b"}], "attributes": {"delay_unit": "us"}, "edges": [
        {"source": "a", "target": "b", "attributes": {"delay": 3}}, {"source": "b", "target": "a", "undirected": true}]}"#;
    for start in ["{", r#"{"options": {"type": "mixed", "multi": true},"#] {
        reads_as(&format!("{start}{rest}"), &["a>b 3000ns", "b-a"], "");
    }
}

#[test]
fn xml_is_decoded_as_it_declares() {
    let file = |start: &str, encoding: &str, name: &[u8]| {
        let head =
            format!("{start}<?xml version='1.0' encoding='{encoding}'?><graphml><graph><node id='");
        Graph::parse(&[head.as_bytes(), name, b"'/></graph></graphml>"].concat(), "net")
    };
    for (start, encoding, bytes, name) in [
        ("", "ISO-8859-2", &b"\xa3\xf3d\xbc"[..], "Łódź"),
        ("\n", "Shift_JIS", b"\x93\x8c\x8b\x9e", "東京"),
        ("", "koi8-r", b"\xf5\xc6\xc1", "Уфа"),
        ("\u{feff}", "ISO-8859-2", "Łódź".as_bytes(), "Łódź"),
        ("", "utf-16", "Łódź".as_bytes(), "Łódź"),
    ] {
        assert_eq!(file(start, encoding, bytes).unwrap().nodes()[0].id, name);
    }
    assert!(file("", "cp-nowhere", b"\xa3").unwrap_err().cause.contains("not known"));
    assert!(file("", "Shift_JIS", b"\x93").unwrap_err().cause.contains("not written in it"));
}

#[test]
fn bad_files_are_refused_with_their_line_and_cause() {
    for (format, text, line, cause) in [
        ("counted", "3 5\n0 1\n", 1, "announces 5 edges"),
        ("counted", "3 1\n0 7\n", 1, "announces 3 nodes"),
        ("counted", "2 1\n\n0 1 -5ms\n", 3, "negative"),
        ("", "3 5\n0 1 1\n1 2 2\n2 3 3\n0 1 9\n", 1, "announces 8"),
        ("inet", "2 1\n0 1 1\n1 2 2\n0 5 9\n", 4, "no node `5`"),
        ("", "1 Oslo\n2 Rome\n#\n1 2\n2 3\n", 5, "no node `3`"),
        ("", "%%MatrixMarket matrix coordinate real general\n2 3 0\n", 2, "3 columns"),
        ("", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", 2, "announces 2"),
        ("", "%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 1\n", 3, "not an entry"),
        ("", "x 2\ny {}\n", 1, "announces 2"),
        ("", "Bandwidth (Gbit/s),p,q\np,0,4\nq,4,0\n", 1, "not of delays"),
        ("", ",p,q\np,0,1\nq,1,0\n", 1, "adjacency matrix"),
        ("", "delay,p,q\np,0,soon\nq,4,0\n", 2, "from `p` to `q`"),
        ("", "3 1 2\n2\n0 2 1Gbps 1us 0\n", 1, "announces 2"),
        ("", "3 1 1\n2\n0 3 1Gbps 1us 0\n", 3, "among 3 nodes"),
        ("", "?SNDlib native format; type: solution; version: 1.0\n", 1, "not the header"),
        ("", "NODES (\n p\n)\nLINKS (\n l ( p p ) 1\n)\n", 5, "not a link"),
        ("", "NODES (\n p\n", 1, "never closed"),
        ("", "c a path\np edge 3 2\ne 1 2\ne 2 3\n", 2, "DIMACS"),
    ] {
        let error =
            Graph::parse_as(text.as_bytes(), "net", Format::named(format).ok()).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{error}\n{text}");
    }
}

#[test]
fn counts_past_a_limit_are_refused_before_any_row_is_read() {
    let (nodes, edges) = (limits::MAX_NODES + 1, limits::MAX_EDGES + 1);
    let names = Vec::from_iter((0..2001).map(|node| format!("n{node}"))).join(",");
    for (format, text) in [
        ("counted", format!("{nodes} 1\n0 1\n")),
        ("counted", "5 99999999999999999999999\n0 1\n".into()),
        ("inet", format!("5 {edges}\n")),
        ("ns3-rdma", format!("{nodes} 0 1\n")),
        ("matrix-market", format!("%%MatrixMarket matrix coordinate\n5 5 {edges}\n")),
        ("matrix-market", format!("%%MatrixMarket matrix array\n{nodes} {nodes}\n")),
        ("delay-matrix", format!("ms,{names}\nn0,0,1\nn1,1,0\n")),
        ("tgf", "x\n".repeat(nodes) + "#\n"),
        // A mistake at the start would be reported first, if these were parsed.
        ("dot", "graph { = /* \" */".to_owned() + &"--".repeat(edges)),
        ("json", "[!".to_owned() + &"[]".repeat(edges)),
        ("sndlib-native", "NODES (\n".to_owned() + &"x\n".repeat(nodes)),
    ] {
        let error = read_as(format, &text).unwrap_err();
        assert!(error.cause.contains("limit"), "{format}: {error}");
    }
}
