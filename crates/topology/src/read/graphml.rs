//! GraphML, with yEd's labels, geometry and arrowheads. Nested graphs are flattened.

use std::collections::BTreeMap;
use std::rc::Rc;

use roxmltree::Node;

use super::attributes::{Attributes, Key};
use super::draft::{Draft, is_directed};
use super::format::{Format, Sign, Source};
use super::xml::{Xml, attribute, children, is, own_text};
use super::yed::{self, Arrowheads};
use crate::Error;
use crate::text::excerpt;

pub(super) const FORMAT: Format = Format {
    name: "graphml",
    summary: "GraphML",
    extensions: &["graphml", "xml"],
    sign: Sign::Signature(|text| text.trim_start().starts_with('<')),
    read,
};

fn read(source: &Source) -> Result<Draft, Error> {
    let xml = Xml::parse(source.text)?;
    let line = |element: Node| xml.line(element);
    let root = xml.root();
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
    let in_graph = |element: &Node| element.parent().is_some_and(|parent| is(parent, "graph"));
    let members = || graph.descendants().filter(in_graph);
    let (mut groups, mut arrowheads) = (Vec::new(), Vec::new());
    for node in members().filter(|&element| is(element, "node")) {
        if children(node, "graph").next().is_some()
            || attribute(node, "yfiles.foldertype").is_some()
        {
            groups.push(draft.graph.nodes.len());
        }
        draft.declare(
            xml.required(node, "id")?,
            keys.attributes(node, "node", &line),
            line(node),
        )?;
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
        let from = draft.declared(xml.required(edge, "source")?, at)?;
        let to = draft.declared(xml.required(edge, "target")?, at)?;
        draft.join([from, to], directed, Rc::new(keys.attributes(edge, "edge", &line)), at)?;
        arrowheads.push(drawn_arrowheads(edge));
    }
    yed::follow_arrowheads(&mut draft, &arrowheads);
    yed::drop_frames(&mut draft, &groups);
    Ok(draft)
}

fn drawn_arrowheads(edge: Node) -> Arrowheads {
    let mut drawn = children(edge, "data").flat_map(|data| data.descendants());
    let arrows = drawn.find(|&element| is(element, "Arrows"))?;
    Some(["source", "target"].map(|end| attribute(arrows, end).is_some_and(yed::is_arrowhead)))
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
            let key = Key::or_stray(attribute(element, "attr.name").unwrap_or(id));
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
            if let Some(key) = self.by_id.get(id).cloned().unwrap_or_else(|| Key::or_stray(id)) {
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
