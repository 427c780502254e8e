//! Graphviz DOT. Ports are dropped, subgraphs are flattened, and in a digraph an edge drawn with
//! `dir=both` or `dir=none` is undirected.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::attributes::{Attributes, Key};
use super::cursor::Cursor;
use super::draft::Draft;
use crate::Error;
use crate::limits::{MAX_EDGES, check_nesting, check_size};

const QUOTE: &str = "put names and values that hold spaces or punctuation in double quotes";

pub(super) fn recognises(text: &str) -> bool {
    Parser::new(text).header().is_ok()
}

pub(super) fn read(text: &str) -> Result<Draft, Error> {
    let mut parser = Parser::new(text);
    parser.header()?;
    parser.block(Defaults::default(), 1)?;
    parser.eat(";");
    parser.cursor.skip_blanks();
    if recognises(parser.cursor.rest) {
        parser.draft.note("the file holds several graphs, and only the first was read");
    } else if !parser.cursor.rest.is_empty() {
        return Err(parser
            .cursor
            .expected("the end of the file", "remove the `}` that closes the graph too early"));
    }
    parser.draft.note_near_twins();
    Ok(parser.draft)
}

/// What `node [...]` and `edge [...]` have set in a block.
#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
    two_way: bool,
}

/// The meaningful part of `[name = value, ...]`.
#[derive(Default)]
struct Settings {
    /// Key, value and line, by the key's slot.
    attributes: BTreeMap<(usize, bool, bool), (Key, String, usize)>,
    two_way: Option<bool>,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    draft: Draft,
    directed: bool,
    /// In a strict graph, the one edge between each pair of nodes.
    strict: Option<BTreeMap<[usize; 2], usize>>,
    /// Edges stated so far, which in a strict graph can be more than those kept.
    stated: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            cursor: Cursor::new(text),
            draft: Draft::default(),
            directed: false,
            strict: None,
            stated: 0,
        }
    }

    fn header(&mut self) -> Result<(), Error> {
        self.strict = self.keyword("strict").then(BTreeMap::new);
        self.directed = self.keyword("digraph");
        if !self.directed && !self.keyword("graph") {
            return Err(self
                .cursor
                .expected("`graph` or `digraph`", "start the file with `graph {`"));
        }
        self.block_start()
    }

    fn block_start(&mut self) -> Result<(), Error> {
        if !self.eat("{") {
            self.name()?;
            if !self.eat("{") {
                return Err(self.cursor.expected("`{`", QUOTE));
            }
        }
        Ok(())
    }

    /// Reads statements up to the closing brace, and returns the nodes that they name.
    fn block(&mut self, mut defaults: Defaults, depth: usize) -> Result<Vec<usize>, Error> {
        let opened = self.cursor.line;
        check_nesting(depth).map_err(|error| error.at(opened))?;
        let mut members = Vec::new();
        while !self.eat("}") {
            if self.cursor.rest.is_empty() {
                let fix = "add the missing `}`, or check that the file is whole";
                return Err(Error::new("a `{` is never closed", fix).at(opened));
            } else if self.eat(";") || self.eat(",") {
                continue;
            }
            let start = self.cursor;
            if self.keyword("node") {
                apply(&mut defaults.node, &self.settings()?);
            } else if self.keyword("edge") {
                let settings = self.settings()?;
                apply(&mut defaults.edge, &settings);
                defaults.two_way = settings.two_way.unwrap_or(defaults.two_way);
            } else if self.keyword("graph") {
                let settings = self.settings()?;
                apply(&mut self.draft.graph_attributes, &settings);
            } else if let Ok(name) = self.name()
                && self.eat("=")
            {
                let value = self.name()?;
                self.draft.graph_attributes.set(&name, &value, start.line);
            } else {
                self.cursor = start;
                members.extend(self.statement(&defaults, depth)?);
            }
        }
        members.sort_unstable();
        members.dedup();
        Ok(members)
    }

    /// A node statement, a subgraph or a chain of edges.
    fn statement(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<usize>, Error> {
        let line = self.cursor.line;
        let mut chain = vec![self.ends(defaults, depth)?];
        let (right, wrong, kind) =
            if self.directed { ("->", "--", "digraph") } else { ("--", "->", "graph") };
        while self.eat(right) {
            chain.push(self.ends(defaults, depth)?);
        }
        if self.eat(wrong) {
            let cause = format!("a `{kind}` has an edge written `{wrong}`");
            let fix = "use `--` in a `graph` and `->` in a `digraph`";
            return Err(Error::new(cause, fix).at(self.cursor.line));
        }
        let settings = self.settings()?;
        if let [nodes] = &chain[..] {
            nodes.iter().for_each(|&node| apply(&mut self.draft.node_attributes[node], &settings));
        }
        let mut attributes = defaults.edge.clone();
        apply(&mut attributes, &settings);
        let attributes = Rc::new(attributes);
        let directed = self.directed && !settings.two_way.unwrap_or(defaults.two_way);
        for pair in chain.windows(2) {
            self.stated += (pair[0].len() * pair[1].len()).min(MAX_EDGES + 1);
            check_size(0, self.stated).map_err(|error| error.at(line))?;
            for (&from, &to) in
                pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to)))
            {
                let key = if self.directed { [from, to] } else { [from.min(to), from.max(to)] };
                let next = self.draft.edge_attributes.len();
                match self.strict.as_mut().map(|edges| *edges.entry(key).or_insert(next)) {
                    Some(known) if known < next => {
                        apply(Rc::make_mut(&mut self.draft.edge_attributes[known]), &settings)
                    }
                    _ => self.draft.join([from, to], directed, attributes.clone(), line)?,
                }
            }
        }
        Ok(chain.concat())
    }

    /// One side of an edge: a subgraph, or nodes with commas between them.
    fn ends(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<usize>, Error> {
        if self.keyword("subgraph") || self.cursor.rest.starts_with('{') {
            self.block_start()?;
            return self.block(defaults.clone(), depth + 1);
        }
        let mut nodes = Vec::new();
        loop {
            let (name, known) = (self.name()?, self.draft.node_attributes.len());
            let node = self.draft.mention(&name, self.cursor.line)?;
            if node == known {
                self.draft.node_attributes[node] = defaults.node.clone();
            }
            nodes.push(node);
            while self.eat(":") {
                self.name()?;
            }
            if !self.eat(",") {
                return Ok(nodes);
            }
        }
    }

    /// Any number of `[name = value, ...]`.
    fn settings(&mut self) -> Result<Settings, Error> {
        let mut settings = Settings::default();
        while self.eat("[") {
            while !self.eat("]") {
                if !self.eat(",") && !self.eat(";") {
                    let (line, name) = (self.cursor.line, self.name()?);
                    if !self.eat("=") {
                        return Err(self.cursor.expected("`=`", QUOTE));
                    }
                    let value = self.name()?;
                    if name.eq_ignore_ascii_case("dir") {
                        settings.two_way =
                            Some(["both", "none"].contains(&value.to_lowercase().as_str()));
                    } else if let Some(key) = Key::new(&name) {
                        // These escapes stand for the node's id and for line breaks.
                        let blank = |value: String, escape| value.replace(escape, " ");
                        let value = ["\\N", "\\n", "\\l", "\\r"].into_iter().fold(value, blank);
                        settings
                            .attributes
                            .insert(key.slot(), (key, value.trim().to_owned(), line));
                    }
                }
            }
        }
        Ok(settings)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.cursor.skip_blanks();
        self.cursor.eat(symbol)
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.cursor.skip_blanks();
        let mut ahead = self.cursor;
        let found = ahead.take_while(in_word).eq_ignore_ascii_case(keyword);
        if found {
            self.cursor = ahead;
        }
        found
    }

    /// A word, a number, quoted strings joined by `+`, or HTML in angle brackets.
    fn name(&mut self) -> Result<String, Error> {
        self.cursor.skip_blanks();
        let start = self.cursor;
        if start.rest.starts_with('<') {
            return self.html();
        } else if start.rest.starts_with('"') {
            let mut text = self.quoted()?;
            while self.eat("+") {
                text += &self.quoted()?;
            }
            return Ok(text);
        }
        let sign = if self.cursor.eat("-") { "-" } else { "" };
        let word = self.cursor.take_while(in_word);
        let rest = self.cursor.rest;
        // Graphviz would silently read `leaf-1` as the two nodes `leaf` and `-1`.
        let hyphen = rest.starts_with('-') && !rest.starts_with("--") && !rest.starts_with("->");
        if word.is_empty() || hyphen {
            return Err(start.expected("a name", QUOTE));
        }
        Ok(format!("{sign}{word}"))
    }

    fn quoted(&mut self) -> Result<String, Error> {
        if !self.eat("\"") {
            return Err(self.cursor.expected("a quoted string", QUOTE));
        }
        let line = self.cursor.line;
        let mut text = String::new();
        loop {
            text += self.cursor.take_while(|c| c != '"' && c != '\\');
            let escapes = [("\\\"", "\""), ("\\\n", ""), ("\\\\", "\\\\"), ("\\", "\\")];
            match escapes.iter().find(|(escape, _)| self.cursor.eat(escape)) {
                Some((_, meaning)) => text += meaning,
                None if self.cursor.eat("\"") => return Ok(text),
                None => {
                    return Err(Error::new("a quotation mark is never closed", "close it").at(line));
                }
            }
        }
    }

    /// The text of an HTML string, without its tags.
    fn html(&mut self) -> Result<String, Error> {
        let (line, mut depth, mut text) = (self.cursor.line, 0, String::new());
        loop {
            let run = self.cursor.take_while(|c| c != '<' && c != '>');
            if depth == 1 {
                text.extend([run, " "]);
            }
            if self.cursor.eat("<") {
                depth += 1;
            } else if !self.cursor.eat(">") {
                return Err(Error::new("a `<` is never closed", "add the missing `>`").at(line));
            } else if depth == 1 {
                return Ok(text);
            } else {
                depth -= 1;
            }
        }
    }
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || (!c.is_ascii() && !c.is_whitespace())
}

fn apply(attributes: &mut Attributes, settings: &Settings) {
    for (key, value, line) in settings.attributes.values() {
        attributes.insert(key.clone(), value, *line);
    }
}
