//! Trivial Graph Format: an `id label` for each node, a lone `#`, and a `from to label` for each edge.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::attributes::Attributes;
use super::captions::rate_in_caption;
use super::direction;
use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line, SAMPLE};
use super::rows::words;
use super::table::describe;
use crate::Error;
use crate::limits::{MAX_NODES, check_size};

pub(super) const FORMAT: Format = Format {
    name: "tgf",
    summary: "Trivial Graph Format: nodes, a lone #, then edges",
    extensions: &["tgf"],
    sign: Sign::Shape(recognises),
    read,
};

/// The line that parts the nodes from the edges: a lone `#` or, failing that, one with a remark.
fn divider(text: &str) -> Option<Line<'_>> {
    let lines = lines::filled(text).skip_while(|line| line.comment().is_some());
    let mut marked = lines.filter(|line| line.text.starts_with('#'));
    let first = marked.clone().next()?;
    marked.find(|line| line.text == "#").or(Some(first))
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn recognises(text: &str) -> bool {
    let Some(divider) = divider(text).filter(|line| line.text == "#") else { return false };
    let nodes = lines::data(text).take_while(|line| line.number < divider.number);
    let (mut ids, mut labels) = (BTreeSet::new(), BTreeSet::new());
    for (id, label) in nodes.take(MAX_NODES + 1).map(|line| split(line.text)) {
        if !ids.insert(id) {
            return false;
        }
        labels.extend(Some(split(label).0).filter(|_| ids.len() <= SAMPLE));
    }
    let edges = lines::data(text).skip_while(|line| line.number < divider.number).take(SAMPLE);
    let ends = edges.map(|line| split(line.text)).flat_map(|(from, rest)| [from, split(rest).0]);
    let ends = Vec::from_iter(ends);
    let declared = |ends: &[&str]| ends.iter().all(|end| ids.contains(end));
    // An edge list would name nodes in its second column too, so one unknown end is then a mistake.
    let labelled = || !ids.iter().chain(&ends).any(|id| labels.contains(id));
    !ends.is_empty() && (declared(&ends) || declared(&ends[..2]) && labelled())
}

fn read(source: &Source) -> Result<Draft, Error> {
    let text = source.text;
    lines::check_lengths(text)?;
    let Some(divider) = divider(text) else {
        let fix = "list the nodes, then a line with `#` alone, then the edges";
        return Err(Error::new("no `#` parts the nodes from the edges", fix));
    };
    let nodes = lines::data(text).take_while(|line| line.number < divider.number);
    let edges = lines::data(text).skip_while(|line| line.number < divider.number);
    check_size(nodes.clone().count(), edges.clone().count())?;
    let mut draft = Draft::default();
    for line in nodes {
        let (id, label) = split(line.text);
        let mut attributes = Attributes::default();
        attributes.set("label", label.trim_matches('"'), line.number);
        draft.declare(id, attributes, line.number)?;
    }
    let mut unused = None;
    for line in edges {
        let (from, rest) = split(line.text);
        let (to, label) = split(rest);
        if to.is_empty() {
            return Err(line.is_not("an edge", "give the ids of its two nodes, as in `1 2`"));
        }
        let ends = [draft.declared(from, line.number)?, draft.declared(to, line.number)?];
        let mut attributes = Attributes::default();
        if !read_label(&mut attributes, label.trim_matches('"'), line.number) {
            unused.get_or_insert(line.number);
        }
        draft.join(ends, false, Rc::new(attributes), line.number)?;
    }
    if let Some(line) = unused {
        draft.note(format!(
            "numbers in the edges' labels, from line {line}, were not used; give them units, as in `10 Mbit/s 5 ms`"
        ));
    }
    direction::settle_all(&mut draft, text);
    if direction::declared(text).is_none() && draft.graph.edges.iter().any(|edge| !edge.directed) {
        draft.note(
            "TGF does not say whether edges are directed, so they were read as two-way; \
                    for one-way edges, start the file with `# directed`",
        );
    }
    Ok(draft)
}

/// Takes in a label such as `OC-48` or `10 Mbit/s, 5 ms`. False if a number in it is left unused.
fn read_label(attributes: &mut Attributes, label: &str, line: usize) -> bool {
    if label.is_empty() || rate_in_caption(label).is_some() {
        attributes.set("label", label, line);
        return true;
    }
    // Units are kept with their numbers only after an edge's two ends.
    let cells = words(&format!("from to {}", label.replace(", ", " ").replace(",\t", " ")));
    let unread = cells.iter().skip(2).filter(|cell| !describe(attributes, cell, line));
    unread.filter(|cell| cell.contains(|c: char| c.is_ascii_digit())).count() == 0
}
