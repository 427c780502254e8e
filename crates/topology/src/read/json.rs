//! Node-link JSON, as networkx, D3 and TopoHub write it, and its cousins from Cytoscape, vis.js
//! and graphology.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::value::RawValue;

use super::attributes::Attributes;
use super::cursor::Lines;
use super::draft::{Draft, is_directed};
use super::format::{Format, Sign, Source};
use crate::Error;
use crate::limits::{check_nesting, check_size};
use crate::text::excerpt;

pub(super) const FORMAT: Format = Format {
    name: "json",
    summary: "node-link JSON",
    extensions: &["json"],
    sign: Sign::Signature(|text| text.trim_start().starts_with(['{', '['])),
    read,
};

const SHAPE: &str =
    r#"write {"nodes": [{"id": "a"}, ...], "links": [{"source": "a", "target": "b"}, ...]}"#;

/// An object's members. They stay as slices of the text, which keeps their lines and their digits.
#[derive(Default)]
struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    /// Also lifts the members of the given inner objects into this one.
    fn new(value: &'a RawValue, wrappers: &[&str]) -> Option<Self> {
        let mut object = Self(serde_json::from_str(value.get()).ok()?);
        for wrapper in wrappers {
            let inner = object.get(&[wrapper]).and_then(|inner| Self::new(inner, &[]));
            for (name, value) in inner.unwrap_or_default().0 {
                object.0.entry(name).or_insert(value);
            }
        }
        Some(object)
    }

    fn get(&self, names: &[&str]) -> Option<&'a RawValue> {
        let named =
            |name: &&str| self.0.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        names.iter().filter_map(named).map(|(_, value)| *value).find(|value| value.get() != "null")
    }

    fn attributes(&self, line: &impl Fn(&RawValue) -> usize) -> Attributes {
        let mut attributes = Attributes::default();
        for (name, value) in self.0.iter().filter(|(_, value)| value.get() != "null") {
            attributes.set(name, &plain(value), line(value));
        }
        attributes
    }
}

/// A string's text, or anything else as written. A list such as `[0, 1]` can be an id.
fn plain(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().split_whitespace().collect())
}

fn read(source: &Source) -> Result<Draft, Error> {
    let text = screen(source.text)?;
    let root: &RawValue = serde_json::from_str(&text).map_err(|error| {
        let fix = "check the commas, quotes and brackets there, and that the file is whole";
        Error::new(format!("this is not valid JSON: {error}"), fix).at(error.line())
    })?;
    let lines = Lines::new(&text);
    let line = |value: &RawValue| lines.at(value.get().as_ptr().addr() - text.as_ptr().addr());
    let misshapen = |what: &str, value: &RawValue| Error::new(what, SHAPE).at(line(value));
    let list = |value| {
        let items = serde_json::from_str::<Vec<&RawValue>>(RawValue::get(value));
        items.map_err(|_| misshapen("the nodes and the links must each be a list", value))
    };
    let top = Object::new(root, &["graph", "elements", "attributes"]);
    let edges = match &top {
        Some(top) => top.get(&["links", "edges"]),
        None => Some(root),
    };
    let edges = list(edges.ok_or_else(|| misshapen("the file has no `links` or `edges`", root))?)?;
    let top = top.unwrap_or_default();
    let nodes = top.get(&["nodes"]).map_or(Ok(Vec::new()), list)?;
    check_size(nodes.len(), edges.len())?;

    let mut draft = Draft::default();
    draft.graph_attributes = top.attributes(&line);
    // Only TopoHub, which is known by its statistics, puts degrees in `pos`.
    draft.pairs_are_degrees = top.get(&["stats"]).is_some();
    let graphology = graphology_direction(&top, &nodes);
    // graphology's `attributes` are the user's own, and may hold an `id`.
    let ids = if graphology.is_some() { ["key", "id"] } else { ["id", "key"] };
    for (index, &value) in nodes.iter().enumerate() {
        let (id, attributes) = match Object::new(value, &["data", "attributes", "position"]) {
            Some(node) => {
                let id = node.get(&ids).or_else(|| node.get(&["name", "label"]));
                (id.map(plain), node.attributes(&line))
            }
            None => (Some(plain(value)), Attributes::default()),
        };
        draft.declare(&id.unwrap_or_else(|| index.to_string()), attributes, line(value))?;
    }
    let directed = |object: &Object| {
        let flag = |name| object.get(&[name]).map(|value| is_directed(&plain(value), line(value)));
        flag("undirected").map(|undirected| Ok(!undirected?)).or_else(|| flag("directed"))
    };
    let all_directed = directed(&top).transpose()?.or(graphology).unwrap_or(false);
    let mut links = Vec::new();
    for value in edges {
        let edge = Object::new(value, &["data", "attributes"]).unwrap_or_default();
        let named = edge.get(&["source", "from", "src"]).zip(edge.get(&["target", "to", "dst"]));
        let ends = named.or_else(|| serde_json::from_str(value.get()).ok());
        let ends = ends.ok_or_else(|| {
            misshapen(
                &format!("the link `{}` lacks a `source` or a `target`", excerpt(&plain(value))),
                value,
            )
        })?;
        let directed = directed(&edge).transpose()?.unwrap_or(all_directed);
        links.push(([ends.0, ends.1], directed, edge.attributes(&line), line(value)));
    }
    // D3 and early networkx give a link's ends as places in the list of nodes.
    let place =
        |end: &RawValue| end.get().parse().ok().filter(|&place: &usize| place < nodes.len());
    let ends = || links.iter().flat_map(|link| link.0);
    let by_place = ends().all(|end| place(end).is_some())
        && !ends().all(|end| draft.graph.by_id.contains_key(end.get()));
    if by_place {
        draft.note("the links' ends are not ids, so they were read as places in the list of nodes");
    }
    for (ends, directed, attributes, line) in links {
        let mut node = |end: &RawValue| match place(end).filter(|_| by_place) {
            Some(place) => Ok(place),
            None if nodes.is_empty() => draft.mention(&plain(end), line),
            None => draft.declared(&plain(end), line),
        };
        let ends = [node(ends[0])?, node(ends[1])?];
        draft.join(ends, directed, Rc::new(attributes), line)?;
    }
    if nodes.is_empty() {
        draft.note_near_twins();
    }
    Ok(draft)
}

/// If the file is graphology's, whether its edges are directed unless they say `undirected`.
fn graphology_direction(top: &Object, nodes: &[&RawValue]) -> Option<bool> {
    let options = top.get(&["options"]).and_then(|options| Object::new(options, &[]));
    let kind = options.and_then(|options| options.get(&["type"])).map(plain);
    match kind.map(|kind| kind.to_lowercase()).as_deref() {
        Some("undirected") => Some(false),
        Some("directed" | "mixed") => Some(true),
        // Without options a graph is mixed.
        _ => {
            let node = Object::new(nodes.first()?, &[])?;
            let has = |name: &String| ["key", "attributes"].contains(&name.to_lowercase().as_str());
            (node.get(&["key"]).is_some() && node.0.keys().all(has)).then_some(true)
        }
    }
}

/// Checks the nesting and the lengths of lists, and makes JSON of the `NaN` and `Infinity` that Python writes.
fn screen(text: &str) -> Result<String, Error> {
    let mut clean = String::with_capacity(text.len());
    let (mut line, mut copied) = (1, 0);
    // For each open list or object, how many others it has held.
    let mut open: Vec<usize> = Vec::new();
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => line += 1,
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            _ if quoted || at < copied => {}
            b'[' | b'{' => {
                open.last_mut().into_iter().for_each(|held| *held += 1);
                let size = check_size(0, open.last().copied().unwrap_or(0));
                open.push(0);
                check_nesting(open.len()).and(size).map_err(|error| error.at(line))?;
            }
            b']' | b'}' => _ = open.pop(),
            b'N' | b'I' | b'-' => {
                if let Some(word) = ["NaN", "Infinity", "-Infinity"]
                    .iter()
                    .find(|word| text[at..].starts_with(**word))
                {
                    let json = if *word == "Infinity" { "\"Infinity\"" } else { "null" };
                    clean.extend([&text[copied..at], json]);
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    Ok(clean + &text[copied..])
}
