use morpho_coding::Stream;
use morpho_topology::{Graph, generate, limits};

pub(crate) fn read(text: &str) -> Graph {
    Graph::parse(text.as_bytes(), "graph").unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// One line per edge: its ends, and its rate, delay and loss where it has them.
pub(crate) fn edges(graph: &Graph) -> Vec<String> {
    let line = |edge: &morpho_topology::EdgeSpec| {
        let id = |node: usize| &graph.nodes()[node].id;
        let mut line =
            format!("{}{}{}", id(edge.from), if edge.directed { ">" } else { "-" }, id(edge.to));
        line.extend(edge.link.rate_bps.map(|rate| format!(" {rate}bps")));
        line.extend(edge.link.delay_ns.map(|delay| format!(" {delay}ns")));
        line.extend(edge.link.loss.map(|loss| format!(" {loss}")));
        line
    };
    graph.edges().iter().map(line).collect()
}

/// The same network in every format, and as people save it.
const SAME: &[&str] = &[
    "from,to,rate,delay,loss\nNew York,Łódź,2.5 Mbit/s,1.5 ms,0.007\nŁódź,007,10 Gbit/s,,\n",
    "Our links, 2024;;;;\n;;;;\n\nTarget ; Source;Bandwidth (Mb/s);Latency [ms];Loss %\nŁódź; \"New York\";2,5;1,5;0,7\n;;;;\n007;Łódź;10 000;n/a;\n",
    "sep=,\n#,NODE A,NODE B,RATE_MBPS,RTT_US,LOSS\n1,New York,Łódź,2.5,3000,0.7%\n2,Łódź,=\"007\",\"10,000.0\"\n",
    "src\tdst\tspeed\tdistance\tloss\n\t\tkbps\tkm\t-\nNew York\tŁódź\t2500\t300\t7E-03\nŁódź\t007\t1e7\n",
    "Links\n,,\nNew York,Łódź,2.5 Mbps,1.5 ms,0.7%\nŁódź,007,10GE\n",
    "# from to rate_kbps delay_us loss\n\"New York\" Łódź 2500 1500 0.007 # old\nŁódź 007 10000000\n",
    "\"New York\" -- Łódź 2.5 Mbps 1.5 ms loss=0.007\nŁódź -- 007 10G\n",
    "\"New York\" Łódź {'rate': '2.5 Mbps', 'delay_ms': 1.5, 'loss': 0.007}\nŁódź 007 {'bw_gbps': 10}\n",
    "/* drawn */ STRICT Graph \"g\" { edge [rate=\"10 Gb/s\"]\n subgraph cluster { edge [delay=1.5ms; loss=.007]\n \"New \" + \"York\":eth0:n -- Łódź }\n Łódź -- 007 // c\n Łódź -- \"New York\" [rate=2.5Mbps] }",
    "Creator \"x\"\ngraph\n[\n edge [ source \"New York\" target \"&#321;&oacute;d&#x17a;\" LinkSpeed \"2.5\" LinkSpeedUnits \"M\" dist 300 packet_loss 0.007 ]\n Node [ ID \"New York\" ] node [ id \"Łódź\" graphics [ x 1 y 2 ] ] node [ id 007 ] edge [ source \"łódź\" target 007 LinkLabel \"2 x 5 Gbps\" ] ]",
    r#"
<?xml version="1.0"?><!DOCTYPE graphml SYSTEM "graphml.dtd"><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="a" for="edge" attr.name="LinkSpeedRaw"><default>1.0E10</default></key><key id="b" attr.name="delay"/><key id="u" for="graph" attr.name="delay_unit"/>
<graph edgedefault="directed"><data key="u">ms</data><node id="New York"/><node id="Łódź"><graph><node id="007"/></graph></node>
<edge source="New York" target="Łódź" directed="false"><data key="a"><![CDATA[2500000]]></data><data key="b">1.5</data><data key="loss">0.007</data></edge>
<edge source="Łódź" target="007" directed="false"/></graph></graphml>"#,
    r#"{"nodes": [{"id": "New York"}, {"id": "Łódź"}, {"id": "007"}], "edges": [{"source": "New York", "target": "Łódź", "rate_bps": 2.5e6, "delay": "1.5 ms", "loss": 0.007}, {"source": "Łódź", "target": "007", "rate": "10 Gbps", "loss": NaN}]}"#,
    r#"{"graph": {"capacity_unit": "Mbps"}, "nodes": [{"name": "New York"}, {"name": "Łódź"}, {"name": "007"}], "links": [{"source": 0, "target": 1, "capacity": 2.5, "latency_s": 0.0015, "loss": 0.007}, {"source": 1, "target": 2, "capacity": 10000}]}"#,
];

#[test]
fn every_format_encoding_and_spelling_gives_the_same_network() {
    for text in SAME {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), windows.as_bytes(), &utf16] {
            let graph =
                Graph::parse(bytes, "graph.txt").unwrap_or_else(|error| panic!("{error}\n{text}"));
            let expected = ["New York-Łódź 2500000bps 1500000ns 0.007", "Łódź-007 10000000000bps"];
            assert_eq!(edges(&graph), expected, "{text}");
            assert_eq!(graph.nodes().len(), 3, "{text}");
        }
    }
}

#[test]
fn edge_lists_are_split_and_directed_as_meant() {
    for (text, expected) in [
        ("a b\nb c\n", &["a-b", "b-c"][..]),
        ("source sink\n", &["source-sink"]),
        ("src dst\nsrc r\nr dst\n", &["src-dst", "src-r", "r-dst"]),
        (
            "Perth,+WA1 Hobart,+TAS2 7\nHobart,+TAS2 Perth,+WA1 7\n",
            &["Perth,+WA1>Hobart,+TAS2", "Hobart,+TAS2>Perth,+WA1"],
        ),
        ("New York,Boston,fibre\nNew York,Albany,radio\n", &["New York-Boston", "New York-Albany"]),
        ("Site 1,Site 2\nSite 2,Site 3\n", &["Site 1-Site 2", "Site 2-Site 3"]),
        ("a b 1,5\nb c 2,5\n", &["a-b", "b-c"]),
        ("a;b;1,5\nb;c;2,5\n", &["a-b", "b-c"]),
        ("# Directed graph: x\n# FromNodeId\tToNodeId\n1\t2\n", &["1>2"]),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", &["a>b", "b-c"]),
        ("Von;Nach\n1;2\n2;2\n", &["1-2", "2-2"]),
        ("My network\n1 2 5\n2 3 5\n", &["1-2", "2-3"]),
        ("1|2|-1\n2|3|0\n", &["1-2", "2-3"]),
        ("a -> b\nb -> c\n", &["a>b", "b>c"]),
        ("digraph { a -> {b c} -> d; d -> a [dir=both] }", &["a>b", "a>c", "b>d", "c>d", "d-a"]),
    ] {
        assert_eq!(edges(&read(text)), expected, "{text}");
    }
}

#[test]
fn each_family_of_files_gives_its_rates_and_delays() {
    let zoo = |edge: &str| {
        let nodes = "node [ id 0 Latitude 0 Longitude 0 ] node [ id 1 Latitude 0 Longitude 90 ]";
        read(&format!("graph [ {nodes} edge [ source 0 target 1 {edge} ] ]")).edges()[0].link
    };
    // A quarter of the equator is 10,007.5 km.
    assert_eq!(zoo("").delay_ns.map(|ns| ns / 1000), Some(50_037));
    for (edge, rate) in [
        ("LinkLabel \"OC-192c\"", Some(9_953_280_000)),
        ("LinkLabel \"OC3 and below/STM1\"", Some(155_520_000)),
        ("LinkLabel \"OC3/OC12\"", None),
        ("LinkLabel \"Dark Blue\"", None),
        ("LinkLabel \"E1\"", Some(2_048_000)),
        ("label \"e1\"", None),
        ("LinkSpeed \"10/100\" LinkSpeedUnits \"M\"", None),
        ("LinkSpeed \"34-45\" LinkSpeedUnits \"M\"", None),
        ("LinkSpeedRaw 5.0 LinkLabel \"1 Gbps\"", Some(5)),
    ] {
        assert_eq!(zoo(edge).rate_bps, rate, "{edge}");
    }
    let shadow = read(
        "graph [ node [ id 0 host_bandwidth_up \"8 Kibit\" ] edge [ source 0 target 0 latency 2 jitter 5 ] ]",
    );
    assert_eq!(
        (shadow.nodes()[0].uplink_bps, shadow.edges()[0].link.jitter_ns),
        (Some(8192), None)
    );
    assert_eq!((edges(&shadow), shadow.self_loops()), (vec!["0-0 2000000000ns".to_owned()], 1));
    let rocketfuel = Graph::parse(b"a b 7\nb a 8\n", "maps/1.latencies.intra").unwrap();
    assert_eq!(edges(&rocketfuel), ["a>b 7000000ns", "b>a 8000000ns"]);
}

#[test]
fn nodes_are_found_by_id_or_by_a_label_of_their_own() {
    let graph = read(
        r#"<graphml xmlns:y="y"><graph><node id="n0"><data key="d"><y:Shape><y:NodeLabel>São
         Paulo</y:NodeLabel></y:Shape></data></node><node id="n1"><data key="label">None</data></node>
         <node id="n2"><data key="label">None</data></node><node id="n3"><data key="label">n0</data></node></graph></graphml>"#,
    );
    assert_eq!([graph.find("n0"), graph.find("sa\u{303}o paulo")], [Ok(0), Ok(0)]);
    assert_eq!(graph.find("None").unwrap_err().fix, "use an id: n1, n2");
}

#[test]
fn whatever_is_left_unused_or_assumed_is_noted() {
    for (text, note) in [
        ("from,to,rate\na,b,10\n", "`rate` was not used on line 2: it has no unit"),
        ("from,to,bandwith\na,b,10 Mbps\n", "columns not used: `bandwith`"),
        ("from,to,rate\na,b,0 bps\n", "a rate of 0"),
        ("a b 3\n", "column 3 was not used"),
        ("Paris Rome\nparis Oslo\n", "`Paris` and `paris`"),
        ("a b\nb a\nb c\n", "listed both ways (1) count twice"),
        ("graph { a [lat=500, lon=1]; b [lat=1, lon=1]; a -- b }", "not on the globe"),
    ] {
        let graph = read(text);
        assert!(graph.notes.iter().any(|found| found.contains(note)), "{:?}", graph.notes);
        assert_eq!(graph.edges()[0].link, Default::default(), "{text}");
    }
}

#[test]
fn bad_files_are_refused_with_their_line_and_cause() {
    for (text, line, cause) in [
        ("from,to,loss\na,b,0\nb,c,5\n", 3, "not a share"),
        ("from,to,rate\na,b,10 ms\n", 2, "unit of duration"),
        ("from,to,delay\na,b,-1 ms\n", 2, "negative"),
        ("from,to,delay\na,b,900 h\n", 2, "over the limit"),
        ("from;to;rate_kbps\na;b;1,500\n", 2, "decimals or thousands"),
        ("from;to;rate_kbps\na;b;1.500\nb;c;2,5\n", 2, "decimals or thousands"),
        ("from,to,rate_kbps\na,b,2,5\n", 2, "not one edge"),
        ("from,to,rate_kbps\na,b,1\nTotal,,1\n", 3, "not one edge"),
        ("from,to\na,b\n#REF!,b\n", 3, "not one edge"),
        ("from,to,note\na,b,\"old\nb,c,new\n", 2, "never closed"),
        ("1 2 3 4\n2 3\n3 4\n", 2, "not one edge"),
        ("0,1,1,0\n1,0,0,1\n1,0,0,1\n0,1,1,0\n", 1, "adjacency matrix"),
        ("*Vertices 2\n1 a\n", 1, "Pajek"),
        ("graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", 3, "second node"),
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", 2, "no node `2`"),
        ("graph [\nnode [ id 1\n", 2, "never closed"),
        ("graph {\na -> b }", 2, "written `->`"),
        ("graph {\nleaf-1 -- b }", 2, "expected a name"),
        ("<graphml>\n<graph>\n<node id='a'></graph>", 3, "not well-formed"),
        ("<!DOCTYPE g [\n<!ENTITY a SYSTEM 'other.xml'>]><graphml>&a;</graphml>", 2, "entity"),
        ("{\"nodes\": [1],\n\"links\": [\n{\"source\": 1}]}", 3, "lacks"),
    ] {
        let error = Graph::parse(text.as_bytes(), "net").map(|graph| edges(&graph)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("net:{line}: ")), "{error}\n{text}");
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn inputs_past_the_limits_are_refused() {
    let names = |count: usize| (0..count).map(|n| format!("n{n} ")).collect::<String>();
    for text in [
        "graph [ ".to_owned() + &"a [ ".repeat(100_000),
        "graph ".to_owned() + &"{".repeat(100_000),
        "<graphml>".to_owned() + &"<a b='/>'>".repeat(100_000),
        "[".repeat(100_000),
        "a,".repeat(limits::MAX_ROW_BYTES),
        format!("graph {{ {{{0}}} -- {{{0}}} }}", names(1500)),
        format!("graph {{ {} }}", names(limits::MAX_NODES + 1)),
    ] {
        let error = Graph::parse(text.as_bytes(), "big").map(|_| ()).unwrap_err();
        assert!(error.cause.contains("limit"), "{error}");
    }
}

#[test]
fn a_damaged_file_gives_a_sound_graph_or_an_error() {
    const SCRAPS: &[u8] = b"\"'<>[]{}=,;:#&\\/-+. \n\t09eE%\xc3\xff";
    let mut stream = Stream::new(1, "test damage", 0);
    for text in SAME.iter().cycle().take(6000) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=stream.below(4) {
            let at = stream.below(bytes.len() as u64) as usize;
            let end = bytes.len().min(at + stream.below(3).pow(4) as usize);
            bytes.splice(at..end, [SCRAPS[stream.below(SCRAPS.len() as u64) as usize]]);
        }
        match Graph::parse(&bytes, "damaged") {
            Ok(graph) => assert!(graph.edges().iter().all(|edge| {
                edge.from.max(edge.to) < graph.nodes().len()
                    && edge.link.rate_bps != Some(0)
                    && edge.link.loss.is_none_or(|loss| (0.0..=1.0).contains(&loss))
            })),
            Err(error) => assert!(!error.fix.is_empty() && !error.cause.contains('\n'), "{error}"),
        }
    }
}

#[test]
fn the_shipped_graphs_match_their_generators() {
    let shipped = |name: &str| {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../topologies");
        Graph::read(&folder.join(name)).unwrap()
    };
    let summary = |graph: Graph| {
        let mut lines = edges(&graph);
        lines.sort();
        let terminals = graph.sources.iter().chain(&graph.sinks);
        (lines, terminals.map(|&node| graph.nodes()[node].id.clone()).collect::<Vec<_>>())
    };
    assert_eq!(summary(shipped("butterfly.dot")), summary(generate::butterfly()));
    assert_eq!(summary(shipped("layered.dot")), summary(generate::layered(3, 4, 2).unwrap()));
    for name in ["abilene.gml", "sensors.csv"] {
        let stated =
            |edge: &morpho_topology::EdgeSpec| edge.link.rate_bps.and(edge.link.delay_ns).is_some();
        assert!(shipped(name).edges().iter().all(stated), "{name}");
    }
}
