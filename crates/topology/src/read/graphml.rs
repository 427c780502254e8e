//! GraphML, with yEd's labels and geometry. Nested graphs are flattened.

use std::collections::BTreeMap;
use std::rc::Rc;

use roxmltree::{Document, Node, ParsingOptions};

use super::attributes::{Attributes, Key};
use super::cursor::{Cursor, Lines};
use super::draft::{Draft, is_directed};
use crate::Error;
use crate::limits::{check_nesting, check_size};
use crate::text::excerpt;

pub(super) fn read(text: &str) -> Result<Draft, Error> {
    screen(text)?;
    let lines = Lines::new(text);
    let xml = text.trim_start();
    let skipped = text.len() - xml.len();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).map_err(|error| {
        let line = match error {
            roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                lines.at(text.len())
            }
            _ => lines.at(skipped) + error.pos().row as usize - 1,
        };
        let cause = format!("this is not well-formed XML: {}", excerpt(&error.to_string()));
        Error::new(cause, "check that the file is whole, and write `&` as `&amp;`").at(line)
    })?;
    let line = |element: Node| lines.at(skipped + element.range().start);
    let root = document.root_element();
    let mut graphs = children(root, "graph");
    let Some(graph) = graphs.next().filter(|_| is(root, "graphml")) else {
        let cause = format!("`<{}>` holds no GraphML graph", excerpt(root.tag_name().name()));
        return Err(Error::new(cause, "export the network as GraphML").at(line(root)));
    };
    let keys = Keys::new(root, &line);
    let mut draft = Draft::default();
    draft.graph_attributes = keys.attributes(graph, "graph", &line);
    if graphs.next().is_some() {
        draft.note("the file holds several graphs, and only the first was read");
    }
    let required = |element: Node<'_, '_>, name: &str| {
        attribute(element, name).map(str::to_owned).ok_or_else(|| {
            let cause = format!("`<{}>` has no `{name}`", element.tag_name().name());
            Error::new(cause, "add it").at(line(element))
        })
    };
    let in_graph = |element: &Node| element.parent().is_some_and(|parent| is(parent, "graph"));
    let members = || graph.descendants().filter(in_graph);
    for node in members().filter(|&element| is(element, "node")) {
        draft.declare(&required(node, "id")?, keys.attributes(node, "node", &line), line(node))?;
    }
    if let Some(hyperedge) = members().find(|&element| is(element, "hyperedge")) {
        let fix = "replace it by a node with an edge to each of its ends";
        return Err(Error::new("a `<hyperedge>` is not a link", fix).at(line(hyperedge)));
    }
    for edge in members().filter(|&element| is(element, "edge")) {
        let at = line(edge);
        let inherited = || edge.ancestors().find_map(|graph| attribute(graph, "edgedefault"));
        let stated = attribute(edge, "directed").or_else(inherited);
        let directed = stated.map_or(Ok(false), |value| is_directed(value, at))?;
        let from = draft.declared(&required(edge, "source")?, at)?;
        let to = draft.declared(&required(edge, "target")?, at)?;
        draft.join([from, to], directed, Rc::new(keys.attributes(edge, "edge", &line)), at)?;
    }
    Ok(draft)
}

/// Refuses entity declarations, deep nesting and too many elements before a tree is built.
fn screen(text: &str) -> Result<(), Error> {
    let mut cursor = Cursor::new(text);
    let (mut depth, mut nodes, mut edges) = (0usize, 0, 0);
    while let Some(start) = cursor.rest.find('<') {
        cursor.take(start);
        let (rest, line) = (cursor.rest, cursor.line);
        let opaque = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((_, close)) = opaque.iter().find(|(open, _)| rest.starts_with(open)) {
            cursor.take(rest.find(close).unwrap_or(rest.len()));
            continue;
        } else if rest.starts_with("<!ENTITY") {
            let fix = "entities are never expanded or fetched, so write their text out in place";
            return Err(Error::new("the file declares an XML entity", fix).at(line));
        }
        let declaration = rest.starts_with("<!");
        let mut quote = None;
        let end = rest.bytes().position(|byte| {
            match quote {
                None if byte == b'"' || byte == b'\'' => quote = Some(byte),
                Some(open) if open == byte => quote = None,
                _ => {}
            }
            quote.is_none() && (byte == b'>' || (declaration && byte == b'['))
        });
        let tag = cursor.take(end.unwrap_or(rest.len()));
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !declaration {
            depth += usize::from(!tag.ends_with('/'));
            nodes += usize::from(tag.starts_with("<node "));
            edges += usize::from(tag.starts_with("<edge "));
            check_nesting(depth).and(check_size(nodes, edges)).map_err(|error| error.at(line))?;
        }
    }
    Ok(())
}

/// The declared `<key>`s.
struct Keys<'a> {
    by_id: BTreeMap<&'a str, Option<Key>>,
    /// By the kind of element that they are for.
    defaults: BTreeMap<&'static str, Attributes>,
}

impl<'a> Keys<'a> {
    fn new(root: Node<'a, '_>, line: &impl Fn(Node) -> usize) -> Self {
        let mut keys = Self { by_id: BTreeMap::new(), defaults: BTreeMap::new() };
        for element in children(root, "key") {
            let id = attribute(element, "id").unwrap_or_default();
            let key = Key::new(attribute(element, "attr.name").unwrap_or(id));
            let domain = attribute(element, "for").unwrap_or("all");
            if let Some((key, default)) = key.as_ref().zip(children(element, "default").next()) {
                for kind in ["graph", "node", "edge"] {
                    if domain.eq_ignore_ascii_case(kind) || domain == "all" {
                        let defaults = keys.defaults.entry(kind).or_default();
                        defaults.insert(key.clone(), &own_text(default), line(default));
                    }
                }
            }
            keys.by_id.insert(id, key);
        }
        keys
    }

    fn attributes(&self, element: Node, kind: &str, line: &impl Fn(Node) -> usize) -> Attributes {
        let mut attributes = self.defaults.get(kind).cloned().unwrap_or_default();
        for data in children(element, "data") {
            let id = attribute(data, "key").unwrap_or_default();
            if let Some(key) = self.by_id.get(id).cloned().unwrap_or_else(|| Key::new(id)) {
                attributes.insert(key, &own_text(data), line(data));
            }
            let labels = data.descendants().filter(|&e| is(e, "NodeLabel") || is(e, "EdgeLabel"));
            if let Some(label) = labels.map(own_text).find(|label| !label.trim().is_empty()) {
                attributes.set("drawn label", &label, line(data));
            }
            if let Some(geometry) = data.descendants().find(|&inner| is(inner, "Geometry")) {
                let number = |name| attribute(geometry, name)?.parse::<f64>().ok();
                for (axis, extent) in [("x", "width"), ("y", "height")] {
                    let centre =
                        number(axis).map(|edge| edge + number(extent).unwrap_or(0.0) / 2.0);
                    let centre = centre.map(|centre| centre.to_string()).unwrap_or_default();
                    attributes.set(&format!("graphics {axis}"), &centre, line(data));
                }
            }
        }
        attributes
    }
}

fn is(element: Node, name: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(name)
}

fn children<'a, 'i>(
    parent: Node<'a, 'i>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |&child| is(child, name))
}

fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    element
        .attributes()
        .find(|found| found.name().eq_ignore_ascii_case(name))
        .map(|found| found.value())
}

fn own_text(element: Node) -> String {
    element.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}
