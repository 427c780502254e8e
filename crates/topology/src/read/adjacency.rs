//! Adjacency lists: a node and then all its neighbours on one line, or over several lines as in
//! networkx's `multiline_adjlist`.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::attributes::Attributes;
use super::direction;
use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line, SAMPLE, miscount, whole};
use super::quantity::{is_number, is_quantity, measured_by};
use super::repeats::Repeats;
use super::rows::{self, Separator};
use super::table::describe;
use crate::Error;
use crate::limits::{MAX_EDGES, check_size};

pub(super) const FORMAT: Format = Format {
    name: "adjacency-list",
    summary: "each node, then all its neighbours",
    extensions: &["adjlist", "adj", "multiline_adjlist"],
    sign: Sign::Shape(recognises),
    read,
};

/// A line's node, if a colon or an arrow sets it off, and what follows that.
fn head(text: &str) -> Option<(&str, &str)> {
    let (node, rest) = text.split_once("->").or_else(|| {
        // The colons of `fe80::1` and `r1:eth0` are part of the name.
        let (node, rest) = text.split_once(':')?;
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some((node, rest))
    })?;
    Some((node.trim(), rest)).filter(|_| !node.trim().is_empty() && !node.contains('{'))
}

/// A line's node and its neighbours. Where commas part the names, they may hold spaces.
fn names(line: Line<'_>) -> impl Iterator<Item = &str> {
    let text = line.text.split('#').next().unwrap_or_default();
    let (node, rest) = head(text).unwrap_or(("", text));
    let by_commas = rest.contains([',', ';']);
    let parts = rest.split(move |c: char| ",;\t".contains(c) || !by_commas && c.is_whitespace());
    let parts = std::iter::once(node).chain(parts);
    let parts =
        parts.map(|name| name.trim_matches(|c: char| c.is_whitespace() || "[]\"'".contains(c)));
    parts.filter(|name| !name.is_empty())
}

fn recognises(text: &str) -> bool {
    let top = Vec::from_iter(lines::data(text).take(SAMPLE));
    // networkx dates its adjacency lists, and none of its edge lists.
    let dated = lines::comments(text).take(2).any(|comment| {
        comment.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("GMT"))
    });
    if dated || is_multiline(text) {
        return true;
    }
    let lists = Vec::from_iter(top.iter().map(|&line| Vec::from_iter(names(line))));
    let nodes = BTreeSet::from_iter(lists.iter().filter_map(|list| list.first()));
    let is_detail = |name: &&str| {
        name.contains(['=', '{', '|'])
            || rows::arrow(name).is_some()
            || !is_number(name)
                && (is_quantity(name) || name.len() > 1 && measured_by(name).is_some())
    };
    if top.len() < 2 || nodes.len() < top.len() || lists.iter().flatten().any(is_detail) {
        return false;
    } else if top.iter().all(|line| !line.text.contains("->") && head(line.text).is_some()) {
        return true;
    }
    let has_header =
        || rows::rows(text, Separator::Spaces).take(3).any(|row| row.end_columns().is_some());
    let paired = BTreeSet::from_iter(lists.iter().flat_map(|list| list.iter().take(2)));
    // The first line may be a title.
    let mut further = lists[1..].iter().flat_map(|list| list.iter().skip(2)).peekable();
    let widths = BTreeSet::from_iter(lists[1..].iter().map(Vec::len));
    let is_ragged =
        widths.len() > 2 || widths.contains(&1) && lists.iter().any(|list| list.len() > 2);
    let names_further = further.peek().is_some()
        && lists
            .iter()
            .flat_map(|list| list.iter().skip(2))
            .any(|name| !is_number(name) && paired.contains(name));
    (is_ragged || names_further)
        && !top.iter().any(|line| line.text.contains([',', ';', '"']))
        && !has_header()
}

/// Whether a line is one neighbour with its dictionary, such as `b {'delay': '5 ms'}`.
fn is_multiline(text: &str) -> bool {
    lines::data(text)
        .take(SAMPLE)
        .any(|line| line.fields().nth(1).is_some_and(|rest| rest.starts_with('{')))
        && lines::data(text).next().is_some_and(|line| degree(line).is_some())
}

fn read(source: &Source) -> Result<Draft, Error> {
    let text = source.text;
    lines::check_lengths(text)?;
    let arrows = lines::data(text).next().is_some_and(|line| line.text.contains("->"));
    let declared = direction::declared(text).or(arrows.then_some(true));
    let directed = declared == Some(true);
    let mut draft = Draft::default();
    draft.repeats = Repeats::Mirrors;
    if is_multiline(text) {
        read_multiline(&mut draft, text, directed)?;
    } else {
        let entries = lines::data(text).flat_map(|line| names(line).skip(1));
        check_size(0, entries.take(MAX_EDGES + 1).count())?;
        for line in lines::data(text) {
            let mut names = names(line);
            let Some(node) = names.next() else { continue };
            let node = draft.mention(node, line.number)?;
            for neighbour in names {
                let neighbour = draft.mention(neighbour, line.number)?;
                draft.join_bare([node, neighbour], directed, line.number)?;
            }
        }
    }
    if declared.is_none() {
        draft.note(
            "an adjacency list does not say whether edges are directed, so they were read as \
                    two-way; for one-way edges, start the file with `# directed`",
        );
    }
    draft.note_near_twins();
    Ok(draft)
}

/// `node degree`.
fn degree(line: Line<'_>) -> Option<(&str, usize)> {
    let mut fields = line.fields();
    Some((fields.next()?, whole(fields.next()?)?)).filter(|_| fields.next().is_none())
}

fn read_multiline(draft: &mut Draft, text: &str, directed: bool) -> Result<(), Error> {
    check_size(0, lines::data(text).filter(|line| line.text.ends_with('}')).count())?;
    let mut lines = lines::data(text);
    while let Some(first) = lines.next() {
        let fix = "give a node and its number of neighbours, then a line for each of those";
        let (node, degree) =
            degree(first).ok_or_else(|| first.is_not("a node and its degree", fix))?;
        let from = draft.mention(node, first.number)?;
        for listed in 0..degree {
            let line =
                lines.next().ok_or_else(|| miscount(first.number, "neighbours", degree, listed))?;
            // With its node in front, the line is a row of an edge list.
            let cells = rows::words(&format!("node {}", line.text));
            let to = draft.mention(cells.get(1).map_or(line.text, String::as_str), line.number)?;
            let mut attributes = Attributes::default();
            if !cells.iter().skip(2).all(|cell| describe(&mut attributes, cell, line.number)) {
                return Err(line.is_not("a neighbour and its dictionary", fix));
            }
            draft.join([from, to], directed, Rc::new(attributes), line.number)?;
        }
    }
    Ok(())
}
