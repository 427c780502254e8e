//! Seeded graphs, written in each format as people save it, must read back as they were.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use morpho_coding::Stream;
use morpho_topology::{Format, Graph};

use crate::sound;

/// A simple graph on the nodes from 0, of which the last may have no edge.
struct Drawn {
    nodes: usize,
    /// The lesser end, the greater, Mbit/s and ms.
    edges: Vec<[usize; 4]>,
}

impl Drawn {
    fn new(seed: u64) -> Self {
        let mut stream = Stream::new(seed, "test file", 0);
        let mut below = |count: usize| stream.below(count as u64) as usize;
        let joined = 4 + below(9);
        let mut pairs = BTreeSet::from([[0, 1], [0, 2], [0, 3]]);
        for node in 2..joined {
            pairs.extend([[below(node), node], [below(node), node]]);
        }
        let edges =
            pairs.into_iter().map(|[a, b]| [a, b, 1 + below(999), 2 + below(300)]).collect();
        Self { nodes: joined + below(2), edges }
    }

    fn each_edge(&self, line: impl Fn([usize; 4]) -> String) -> String {
        self.edges.iter().map(|&edge| line(edge) + "\n").collect()
    }

    fn each_node(&self, line: impl Fn(usize) -> String) -> String {
        (0..self.nodes).map(|node| line(node) + "\n").collect()
    }

    fn delay(&self, one: usize, other: usize) -> Option<usize> {
        let ends = [one.min(other), one.max(other)];
        self.edges.iter().find(|edge| edge[..2] == ends).map(|edge| edge[3])
    }

    /// ` n1 n5`: those of a node's neighbours that pass `listed`.
    fn neighbours(&self, node: usize, listed: impl Fn(usize) -> bool) -> String {
        let others =
            (0..self.nodes).filter(|&other| listed(other) && self.delay(node, other).is_some());
        others.fold(String::new(), |mut text, other| {
            write!(text, " n{other}").expect("a string takes any text");
            text
        })
    }
}

/// How one format is written, and what it keeps of a graph.
struct Writer {
    format: &'static str,
    /// The number in the first node's id.
    first: usize,
    rates: bool,
    delays: bool,
    write: fn(&Drawn) -> String,
}

const BARE: Writer =
    Writer { format: "", first: 0, rates: false, delays: false, write: |_| String::new() };

const WRITERS: &[Writer] = &[
    Writer {
        format: "counted",
        rates: true,
        write: |g| {
            let edges = g.each_edge(|[a, b, rate, _]| format!("{a} {b} {rate}Mbit/s"));
            format!("{} {}\n{edges}", g.nodes, g.edges.len())
        },
        ..BARE
    },
    Writer {
        format: "counted",
        first: 1,
        write: |g| {
            let edges = g.each_edge(|[a, b, ..]| format!("{} {}", a + 1, b + 1));
            format!("{}\n{}\n{edges}", g.nodes, g.edges.len())
        },
        ..BARE
    },
    Writer {
        format: "inet",
        write: |g| {
            let nodes = g.each_node(|node| format!("{node} {} {}", 7 * node, 90 - node));
            let edges = g.each_edge(|[a, b, weight, _]| format!("{a} {b} {weight}"));
            format!("{} {}\n{nodes}{edges}", g.nodes, g.edges.len())
        },
        ..BARE
    },
    Writer {
        format: "tgf",
        rates: true,
        delays: true,
        write: |g| {
            let edges =
                g.each_edge(|[a, b, rate, delay]| format!("n{a} n{b} {rate} Mbit/s, {delay} ms"));
            g.each_node(|node| format!("n{node} Site number {node}")) + "#\n" + &edges
        },
        ..BARE
    },
    Writer {
        format: "matrix-market",
        first: 1,
        write: |g| {
            let edges = g.each_edge(|[a, b, weight, _]| format!("{} {} {weight}", b + 1, a + 1));
            let size = format!("{0} {0} {1}", g.nodes, g.edges.len());
            format!("%%MatrixMarket matrix coordinate integer symmetric\n% 9 9 9\n{size}\n{edges}")
        },
        ..BARE
    },
    Writer {
        format: "matrix-market",
        first: 1,
        write: |g| {
            let places =
                (0..g.nodes).flat_map(|column| (column..g.nodes).map(move |row| (row, column)));
            let values = places.map(|(row, column)| g.delay(row, column).unwrap_or(0).to_string());
            let values = Vec::from_iter(values).join("\n");
            format!("%%MatrixMarket matrix array real symmetric\n{0} {0}\n{values}\n", g.nodes)
        },
        ..BARE
    },
    Writer {
        format: "adjacency-list",
        write: |g| {
            "# GMT Mon May 4\n".to_owned()
                + &g.each_node(|node| {
                    format!("n{node}{}", g.neighbours(node, |other| other > node))
                })
        },
        ..BARE
    },
    Writer {
        format: "adjacency-list",
        write: |g| g.each_node(|node| format!("n{node}:{}", g.neighbours(node, |_| true))),
        ..BARE
    },
    Writer {
        format: "delay-matrix",
        delays: true,
        write: |g| {
            let cells =
                |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..g.nodes).map(cell)).join(",");
            let trip = |a, b| g.delay(a, b).map_or("n/a".into(), |delay| (2 * delay).to_string());
            let rows = g.each_node(|a| format!("n{a},{}", cells(&|b| trip(a, b))));
            format!("Round trip (ms),{}\n{rows}", cells(&|node| format!("n{node}")))
        },
        ..BARE
    },
    Writer {
        format: "ns3-rdma",
        rates: true,
        delays: true,
        write: |g| {
            let edges =
                g.each_edge(|[a, b, rate, delay]| format!("{a} {b} {rate}Mbps {delay}ms 0"));
            format!("{} 2 {}\n0 1\n{edges}\nFirst, 3 counts.\n", g.nodes, g.edges.len())
        },
        ..BARE
    },
    Writer {
        format: "sndlib-native",
        rates: true,
        write: |g| {
            let nodes = g.each_node(|node| format!("  n{node}"));
            let links = g.each_edge(|[a, b, rate, _]| {
                format!("  l{a}_{b} ( n{a} n{b} ) {rate}.00 0 0 0 ( 40 1 )")
            });
            format!(
                "?SNDlib native format; type: network; version: 1.0\nNODES (\n{nodes})\nLINKS (\n{links})\n"
            )
        },
        ..BARE
    },
    Writer {
        format: "sndlib-xml",
        rates: true,
        write: |g| {
            let nodes = g.each_node(|node| format!("<node id=\"n{node}\"/>"));
            let links = g.each_edge(|[a, b, rate, _]| {
                let module =
                    format!("<preInstalledModule><capacity>{rate}</capacity></preInstalledModule>");
                format!("<link><source>n{a}</source><target>n{b}</target>{module}</link>")
            });
            let structure = format!("<nodes>{nodes}</nodes><links>{links}</links>");
            format!(
                "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<network><networkStructure>{structure}</networkStructure></network>"
            )
        },
        ..BARE
    },
    Writer {
        format: "json",
        rates: true,
        write: |g| {
            let nodes =
                g.each_node(|node| format!(r#",{{"key": "n{node}", "attributes": {{"id": 7}}}}"#));
            let edges = g.each_edge(|[a, b, rate, _]| {
                format!(r#",{{"source": "n{a}", "target": "n{b}", "attributes": {{"rate_mbps": {rate}}}}}"#)
            });
            let (nodes, edges) = (&nodes[1..], &edges[1..]);
            format!(
                r#"{{"options": {{"type": "undirected"}}, "nodes": [{nodes}], "edges": [{edges}]}}"#
            )
        },
        ..BARE
    },
];

/// The text as other systems and other hands would save it.
fn saved_otherwise(text: &str) -> [String; 8] {
    [
        text.to_owned(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        format!("\n \n{}\n", text.replace('\n', " \n\n")),
        text.replace(' ', "\t"),
        text.to_uppercase(),
        text.to_lowercase(),
        text.trim_end().to_owned(),
    ]
}

#[test]
fn each_format_gives_back_the_graph_that_was_written() {
    for (writer, seed) in WRITERS.iter().flat_map(|writer| (0..20).map(move |seed| (writer, seed)))
    {
        let drawn = Drawn::new(seed);
        let expected = Vec::from_iter(drawn.edges.iter().map(|&[a, b, rate, delay]| {
            let millions = |kept: bool, value: usize| kept.then_some(value as u64 * 1_000_000);
            ([a, b], false, millions(writer.rates, rate), millions(writer.delays, delay))
        }));
        let named = Format::named(writer.format).unwrap();
        for text in saved_otherwise(&(writer.write)(&drawn)) {
            for format in [None, Some(named)] {
                let graph = Graph::parse_as(text.as_bytes(), "net.txt", format);
                let graph = graph.unwrap_or_else(|error| panic!("{error}\n{text}"));
                let number = |node: usize| {
                    let digits = graph.nodes()[node].id.trim_start_matches(['n', 'N']);
                    digits.parse::<usize>().expect(&text) - writer.first
                };
                let mut edges = Vec::from_iter(graph.edges().iter().map(|edge| {
                    let (a, b) = (number(edge.from), number(edge.to));
                    ([a.min(b), a.max(b)], edge.directed, edge.link.rate_bps, edge.link.delay_ns)
                }));
                edges.sort();
                assert_eq!(edges, expected, "{text}");
                let nodes = BTreeSet::from_iter((0..graph.nodes().len()).map(number));
                assert_eq!(nodes, BTreeSet::from_iter(0..drawn.nodes), "{text}");
            }
        }
    }
}

#[test]
fn every_format_has_seeds_that_read_and_survives_their_damage() {
    const SCRAPS: &[u8] = b"\"'<>[]{}()=,;:#%&/-+. \n\t019x\xc3\xff";
    let mut stream = Stream::new(2, "test damage", 0);
    for &format in Format::all() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(format.name());
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in BTreeSet::from_iter(paths) {
            assert!(!Graph::read_as(&path, Some(format)).unwrap().edges().is_empty());
            let seed = std::fs::read(path).unwrap();
            for _ in 0..150 {
                let mut bytes = seed.clone();
                for _ in 0..=stream.below(3) {
                    let at = stream.below(bytes.len() as u64) as usize;
                    let end = bytes.len().min(at + stream.below(3).pow(3) as usize);
                    bytes.splice(at..end, [SCRAPS[stream.below(SCRAPS.len() as u64) as usize]]);
                }
                sound::check(&bytes, Some(format));
                sound::check(&bytes, None);
            }
        }
    }
}
