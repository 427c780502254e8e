//! Graphviz DOT. Ports are dropped and subgraphs are flattened. An edge runs as its arrows are drawn.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::attributes::{Attributes, Changes, Key};
use super::cursor::Cursor;
use super::dot_lexer::{Lexer, QUOTE};
use super::draft::Draft;
use super::format::{Format, Sign, Source};
use crate::Error;
use crate::limits::{MAX_EDGES, MAX_NODES, check_nesting, check_size};

pub(super) const FORMAT: Format = Format {
    name: "dot",
    summary: "Graphviz DOT",
    extensions: &["dot", "gv"],
    sign: Sign::Signature(recognises),
    read,
};

fn recognises(text: &str) -> bool {
    Parser::new(text).header().is_ok()
}

fn read(source: &Source) -> Result<Draft, Error> {
    let mut parser = Parser::new(source.text);
    parser.header()?;
    check_size(0, parser.lexer.count_edge_operators())?;
    parser.block(&mut Subgraph::default(), Defaults::default(), 1)?;
    parser.lexer.eat(";");
    let cursor = &mut parser.lexer.cursor;
    cursor.skip_blanks();
    if recognises(cursor.rest) {
        parser.draft.note("the file holds several graphs, and only the first was read");
    } else if !cursor.rest.is_empty() {
        let fix = "remove the `}` that closes the graph too early";
        return Err(cursor.expected("the end of the file", fix));
    }
    parser.draft.note_near_twins();
    Ok(parser.draft)
}

/// Where an edge's arrowheads are.
#[derive(Clone, Copy, PartialEq)]
enum Dir {
    Forward,
    Back,
    /// At both ends or at neither.
    TwoWay,
}

/// The meaningful part of `[name = value, ...]`.
#[derive(Default)]
struct Settings {
    changes: Changes,
    dir: Option<Dir>,
    /// Tells apart the edges between two nodes.
    key: Option<Rc<str>>,
}

/// What `node [...]` and `edge [...]` have set, here or in the blocks around.
#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
    dir: Option<Dir>,
}

/// What a graph or subgraph still has when it is opened again.
#[derive(Default)]
struct Subgraph {
    members: BTreeSet<usize>,
    attributes: Attributes,
    node_defaults: Changes,
    edge_defaults: Changes,
    dir: Option<Dir>,
    /// A name is looked up among its siblings alone.
    named: BTreeMap<String, Subgraph>,
}

/// One side of an edge.
struct Side {
    /// The nodes that are written there.
    nodes: Vec<usize>,
    /// A subgraph's name, which also stands for the nodes that it had before.
    subgraph: Option<String>,
}

/// An edge's ends and its key.
type EdgeName = ([usize; 2], Option<Rc<str>>);

struct Parser<'a> {
    lexer: Lexer<'a>,
    draft: Draft,
    directed: bool,
    strict: bool,
    /// The edges that a later statement can mean again, with their ends as first written.
    known: BTreeMap<EdgeName, (usize, [usize; 2])>,
    /// The edge of each pair stated so far, so some are listed again.
    stated: Vec<usize>,
    named_subgraphs: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            lexer: Lexer { cursor: Cursor::new(text) },
            draft: Draft::default(),
            directed: false,
            strict: false,
            known: BTreeMap::new(),
            stated: Vec::new(),
            named_subgraphs: 0,
        }
    }

    fn header(&mut self) -> Result<(), Error> {
        self.strict = self.lexer.keyword("strict");
        self.directed = self.lexer.keyword("digraph");
        if !self.directed && !self.lexer.keyword("graph") {
            let fix = "start the file with `graph {`";
            return Err(self.lexer.cursor.expected("`graph` or `digraph`", fix));
        }
        self.block_start().map(drop)
    }

    /// The name before the opening brace, if there is one.
    fn block_start(&mut self) -> Result<Option<String>, Error> {
        if self.lexer.eat("{") {
            return Ok(None);
        }
        let name = self.lexer.name()?;
        match self.lexer.eat("{") {
            true => Ok(Some(name)),
            false => Err(self.lexer.cursor.expected("`{`", QUOTE)),
        }
    }

    /// Reads statements up to the closing brace, and returns the nodes that they name.
    fn block(
        &mut self,
        graph: &mut Subgraph,
        mut defaults: Defaults,
        depth: usize,
    ) -> Result<Vec<usize>, Error> {
        let (opened, first_edge) = (self.lexer.cursor.line, self.stated.len());
        check_nesting(depth).map_err(|error| error.at(opened))?;
        graph.node_defaults.apply(&mut defaults.node);
        graph.edge_defaults.apply(&mut defaults.edge);
        defaults.dir = graph.dir.or(defaults.dir);
        let mut nodes = Vec::new();
        while !self.lexer.eat("}") {
            if self.lexer.cursor.rest.is_empty() {
                let fix = "add the missing `}`, or check that the file is whole";
                return Err(Error::new("a `{` is never closed", fix).at(opened));
            } else if self.lexer.eat(";") || self.lexer.eat(",") {
                continue;
            }
            let start = self.lexer;
            if self.lexer.keyword("node") {
                let changes = self.settings()?.changes;
                changes.apply(&mut defaults.node);
                graph.node_defaults.extend(&changes);
            } else if self.lexer.keyword("edge") {
                let Settings { changes, dir, .. } = self.settings()?;
                changes.apply(&mut defaults.edge);
                graph.edge_defaults.extend(&changes);
                (defaults.dir, graph.dir) = (dir.or(defaults.dir), dir.or(graph.dir));
            } else if self.lexer.keyword("graph") {
                self.settings()?.changes.apply(&mut graph.attributes);
            } else if let Ok(name) = self.lexer.name()
                && self.lexer.eat("=")
            {
                graph.attributes.set(&name, &self.lexer.name()?, start.cursor.line);
            } else {
                self.lexer = start;
                nodes.extend(self.statement(graph, &defaults, depth)?);
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        self.close(graph, &nodes, first_edge, depth);
        Ok(nodes)
    }

    /// A subgraph's units hold for what is stated inside it, and nowhere else.
    fn close(&mut self, graph: &Subgraph, nodes: &[usize], first_edge: usize, depth: usize) {
        let (units, others) = graph.attributes.split_units();
        self.draft.graph_attributes.inherit(&others);
        if depth == 1 {
            self.draft.graph_attributes.inherit(&units);
        } else if !units.is_empty() {
            nodes.iter().for_each(|&node| self.draft.node_attributes[node].inherit(&units));
            for &edge in &self.stated[first_edge..] {
                Rc::make_mut(&mut self.draft.edge_attributes[edge]).inherit(&units);
            }
        }
    }

    /// A node statement, a subgraph or a chain of edges.
    fn statement(
        &mut self,
        graph: &mut Subgraph,
        defaults: &Defaults,
        depth: usize,
    ) -> Result<Vec<usize>, Error> {
        let line = self.lexer.cursor.line;
        let mut chain = vec![self.side(graph, defaults, depth)?];
        let (right, wrong, kind) =
            if self.directed { ("->", "--", "digraph") } else { ("--", "->", "graph") };
        while self.lexer.eat(right) {
            chain.push(self.side(graph, defaults, depth)?);
        }
        if self.lexer.eat(wrong) {
            let cause = format!("a `{kind}` has an edge written `{wrong}`");
            let fix = "use `--` in a `graph` and `->` in a `digraph`";
            return Err(Error::new(cause, fix).at(self.lexer.cursor.line));
        }
        let settings = self.settings()?;
        if let [Side { nodes, .. }] = &chain[..] {
            for &node in nodes {
                settings.changes.apply(&mut self.draft.node_attributes[node]);
            }
        }
        let mut attributes = defaults.edge.clone();
        settings.changes.apply(&mut attributes);
        let attributes = Rc::new(attributes);
        for pair in chain.windows(2) {
            let count = pair[0].members(graph).len().saturating_mul(pair[1].members(graph).len());
            let total = self.stated.len() + count.min(MAX_EDGES + 1);
            check_size(0, total).map_err(|error| error.at(line))?;
            for &from in pair[0].members(graph).take(count) {
                for &to in pair[1].members(graph) {
                    self.edge([from, to], &settings, defaults.dir, &attributes, line)?;
                }
            }
        }
        Ok(chain.into_iter().flat_map(|side| side.nodes).collect())
    }

    /// Adds an edge or, if it has been stated before, applies the settings to that one.
    fn edge(
        &mut self,
        ends: [usize; 2],
        settings: &Settings,
        usual: Option<Dir>,
        attributes: &Rc<Attributes>,
        line: usize,
    ) -> Result<(), Error> {
        let next = self.draft.edge_attributes.len();
        let (mut index, mut written, mut dir) = (next, ends, settings.dir);
        if self.strict || settings.key.is_some() {
            let [from, to] = ends;
            let pair = if self.directed { ends } else { [from.min(to), from.max(to)] };
            let key = settings.key.clone().filter(|_| !self.strict);
            (index, written) = *self.known.entry((pair, key)).or_insert((next, ends));
        }
        if index == next {
            self.draft.join(ends, self.directed, attributes.clone(), line)?;
            dir = dir.or(usual);
        } else {
            settings.changes.apply(Rc::make_mut(&mut self.draft.edge_attributes[index]));
        }
        if let Some(dir) = dir {
            let ([tail, head], edge) = (written, &mut self.draft.graph.edges[index]);
            (edge.from, edge.to) = if dir == Dir::Back { (head, tail) } else { (tail, head) };
            edge.directed = dir != Dir::TwoWay;
        }
        self.stated.push(index);
        Ok(())
    }

    /// A subgraph, or nodes with commas between them.
    fn side(
        &mut self,
        graph: &mut Subgraph,
        defaults: &Defaults,
        depth: usize,
    ) -> Result<Side, Error> {
        if self.lexer.keyword("subgraph") || self.lexer.cursor.rest.starts_with('{') {
            return self.subgraph(graph, defaults, depth);
        }
        let mut nodes = Vec::new();
        loop {
            let (name, known) = (self.lexer.name()?, self.draft.node_attributes.len());
            let node = self.draft.mention(&name, self.lexer.cursor.line)?;
            if node == known {
                self.draft.node_attributes[node] = defaults.node.clone();
            }
            nodes.push(node);
            while self.lexer.eat(":") {
                self.lexer.name()?;
            }
            if !self.lexer.eat(",") {
                return Ok(Side { nodes, subgraph: None });
            }
        }
    }

    fn subgraph(
        &mut self,
        parent: &mut Subgraph,
        defaults: &Defaults,
        depth: usize,
    ) -> Result<Side, Error> {
        let Some(name) = self.block_start()? else {
            let nodes = self.block(&mut Subgraph::default(), defaults.clone(), depth + 1)?;
            return Ok(Side { nodes, subgraph: None });
        };
        self.named_subgraphs += usize::from(!parent.named.contains_key(&name));
        if self.named_subgraphs > MAX_NODES {
            let cause = format!("there are more than the limit of {MAX_NODES} named subgraphs");
            return Err(Error::new(cause, "leave out their names").at(self.lexer.cursor.line));
        }
        let graph = parent.named.entry(name.clone()).or_default();
        let nodes = self.block(graph, defaults.clone(), depth + 1)?;
        graph.members.extend(&nodes);
        Ok(Side { nodes, subgraph: Some(name) })
    }

    /// Any number of `[name = value, ...]`.
    fn settings(&mut self) -> Result<Settings, Error> {
        let mut settings = Settings::default();
        while self.lexer.eat("[") {
            while !self.lexer.eat("]") {
                if self.lexer.eat(",") || self.lexer.eat(";") {
                    continue;
                }
                let (line, name) = (self.lexer.cursor.line, self.lexer.name()?);
                if !self.lexer.eat("=") {
                    return Err(self.lexer.cursor.expected("`=`", QUOTE));
                }
                let value = self.lexer.name()?;
                if name.eq_ignore_ascii_case("dir") {
                    settings.dir = Some(match value.to_lowercase().as_str() {
                        "forward" => Dir::Forward,
                        "back" => Dir::Back,
                        "both" | "none" => Dir::TwoWay,
                        _ if self.directed => Dir::Forward,
                        _ => Dir::TwoWay,
                    });
                } else if name.eq_ignore_ascii_case("key") {
                    settings.key = Some(value.into());
                } else if let Some(key) = Key::or_stray(&name) {
                    // These escapes stand for the node's id and for line breaks.
                    let blank = |value: String, escape| value.replace(escape, " ");
                    let value = ["\\N", "\\n", "\\l", "\\r"].into_iter().fold(value, blank);
                    settings.changes.set(key, &value, line);
                }
            }
        }
        Ok(settings)
    }
}

impl Side {
    fn members<'a>(
        &'a self,
        parent: &'a Subgraph,
    ) -> Box<dyn ExactSizeIterator<Item = &'a usize> + 'a> {
        match self.subgraph.as_ref().and_then(|name| parent.named.get(name)) {
            Some(subgraph) => Box::new(subgraph.members.iter()),
            None => Box::new(self.nodes.iter()),
        }
    }
}
