//! GML (Himsolt 1997), as the Topology Zoo, Shadow, networkx, igraph and yEd write it.

use std::rc::Rc;

use super::attributes::Attributes;
use super::cursor::Cursor;
use super::draft::{Draft, is_directed};
use super::format::{Format, Sign, Source};
use super::yed::{self, Arrowheads};
use crate::Error;
use crate::limits::{check_nesting, check_size};

pub(super) const FORMAT: Format = Format {
    name: "gml",
    summary: "GML",
    extensions: &["gml"],
    sign: Sign::Signature(recognises),
    read,
};

const SYNTAX: &str = "GML is made of `key value` and `key [ ... ]`, with text in double quotes";

/// Whether the text opens with some `key value` pairs and then `graph [`.
fn recognises(text: &str) -> bool {
    let mut cursor = Cursor::new(text);
    for _ in 0..20 {
        match entry(&mut cursor) {
            Ok(Entry::Open(key)) => return key.eq_ignore_ascii_case("graph"),
            Ok(Entry::Pair(..)) => {}
            _ => break,
        }
    }
    false
}

enum Entry<'a> {
    Pair(&'a str, &'a str),
    Open(&'a str),
    Close,
    End,
}

fn entry<'a>(cursor: &mut Cursor<'a>) -> Result<Entry<'a>, Error> {
    let bare = |c: char| !c.is_whitespace() && !"[]\"".contains(c);
    cursor.skip_blanks();
    if cursor.rest.is_empty() {
        return Ok(Entry::End);
    } else if cursor.eat("]") {
        return Ok(Entry::Close);
    } else if !cursor.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Err(cursor.expected("a key", SYNTAX));
    }
    let key = cursor.take_while(bare);
    cursor.skip_blanks();
    if cursor.eat("[") {
        return Ok(Entry::Open(key));
    }
    let start = *cursor;
    if cursor.eat("\"") {
        let value = cursor.take_while(|c| c != '"');
        if !cursor.eat("\"") {
            return Err(Error::new("a quotation mark is never closed", "close it").at(start.line));
        }
        return Ok(Entry::Pair(key, value));
    }
    match cursor.take_while(bare) {
        "" => Err(start.expected(&format!("a value for `{}`", crate::text::excerpt(key)), SYNTAX)),
        value => Ok(Entry::Pair(key, value)),
    }
}

/// One `node [ ... ]` or `edge [ ... ]`.
#[derive(Default)]
struct Item {
    line: usize,
    id: Option<String>,
    ends: [Option<String>; 2],
    directed: Option<bool>,
    /// networkx writes a list by repeating its key.
    pos: Vec<String>,
    is_group: bool,
    arrowheads: Arrowheads,
    attributes: Attributes,
}

impl Item {
    fn set(&mut self, key: &str, value: String, line: usize) -> Result<(), Error> {
        let slot = match key.to_ascii_lowercase().as_str() {
            "id" => &mut self.id,
            "source" => &mut self.ends[0],
            "target" => &mut self.ends[1],
            other => {
                match other {
                    "directed" => self.directed = Some(is_directed(&value, line)?),
                    "pos" => self.pos.push(value),
                    "isgroup" => self.is_group = value != "0",
                    _ => self.attributes.set(key, &value, line),
                }
                return Ok(());
            }
        };
        slot.get_or_insert(value);
        Ok(())
    }

    /// Takes in one pair of `graphics [ ... ]`.
    fn draw(&mut self, key: &str, value: &str) {
        let is = |word: &str| value.eq_ignore_ascii_case(word);
        let [source, target] = self.arrowheads.unwrap_or_default();
        self.arrowheads = match key.to_ascii_lowercase().as_str() {
            "sourcearrow" => Some([yed::is_arrowhead(value), target]),
            "targetarrow" => Some([source, yed::is_arrowhead(value)]),
            "arrow" => Some([is("first") || is("both"), is("last") || is("both")]),
            _ => self.arrowheads,
        };
    }
}

fn read(source: &Source) -> Result<Draft, Error> {
    let mut cursor = Cursor::new(source.text);
    let (mut groups, mut by_yed) = (Vec::new(), false);
    let mut draft = Draft::default();
    let mut open: Vec<(&str, usize)> = Vec::new();
    let (mut item, mut edges) = (Item::default(), Vec::new());
    let (mut graphs, mut directed) = (0, false);
    let is = |list: &(&str, usize), key: &str| list.0.eq_ignore_ascii_case(key);
    loop {
        cursor.skip_blanks();
        let line = cursor.line;
        let in_graph = graphs == 1 && open.first().is_some_and(|list| is(list, "graph"));
        match entry(&mut cursor)? {
            Entry::Open(key) => {
                open.push((key, line));
                check_nesting(open.len()).map_err(|error| error.at(line))?;
                match open[..] {
                    [list] if is(&list, "graph") => graphs += 1,
                    [list] if is(&list, "node") || is(&list, "edge") => {
                        let fix = "remove the `]` that closes the graph too early";
                        return Err(
                            Error::new(format!("`{key}` is outside `graph [ ... ]`"), fix).at(line)
                        );
                    }
                    [_, _] => item = Item { line, ..Item::default() },
                    _ => {}
                }
            }
            Entry::Pair(key, value) if in_graph => match &open[1..] {
                [] if key.eq_ignore_ascii_case("directed") => directed = is_directed(value, line)?,
                [] => draft.graph_attributes.set(key, value, line),
                [_] => item.set(key, unescape(value), line)?,
                [_, inner] => {
                    if is(inner, "graphics") {
                        item.draw(key, value);
                    }
                    item.attributes.set(&format!("{:.40}.{key}", inner.0), &unescape(value), line)
                }
                _ => {}
            },
            Entry::Pair(key, value) => {
                by_yed |=
                    key.eq_ignore_ascii_case("creator") && value.eq_ignore_ascii_case("yfiles")
            }
            Entry::Close => {
                let stray = || Error::new("a `]` closes nothing", "remove it").at(line);
                let list = open.pop().ok_or_else(stray)?;
                if in_graph && open.len() == 1 && is(&list, "node") {
                    groups.extend(item.is_group.then_some(draft.graph.nodes.len()));
                    declare(&mut draft, std::mem::take(&mut item))?;
                } else if in_graph && open.len() == 1 && is(&list, "edge") {
                    edges.push(std::mem::take(&mut item));
                    check_size(0, edges.len()).map_err(|error| error.at(line))?;
                }
            }
            Entry::End => break,
        }
    }
    if let Some((key, line)) = open.pop() {
        let cause = format!("`{} [` is never closed", crate::text::excerpt(key));
        return Err(
            Error::new(cause, "add the missing `]`, or check that the file is whole").at(line)
        );
    }
    if graphs > 1 {
        draft.note(format!("the file holds {graphs} graphs, and only the first was read"));
    }
    // yEd writes nothing for an end that has no arrowhead.
    let unmarked = by_yed.then_some([false; 2]);
    let arrowheads = Vec::from_iter(edges.iter().map(|edge| edge.arrowheads.or(unmarked)));
    for Item { line, ends, directed: own, attributes, .. } in edges {
        let [Some(from), Some(to)] = ends else {
            return Err(
                Error::new("an edge lacks an end", "give it a `source` and a `target`").at(line)
            );
        };
        let ends = [draft.declared(&from, line)?, draft.declared(&to, line)?];
        draft.join(ends, own.unwrap_or(directed), Rc::new(attributes), line)?;
    }
    yed::follow_arrowheads(&mut draft, &arrowheads);
    yed::drop_frames(&mut draft, &groups);
    Ok(draft)
}

fn declare(draft: &mut Draft, mut node: Item) -> Result<(), Error> {
    if !node.pos.is_empty() {
        node.attributes.set("pos", &node.pos.join(","), node.line);
    }
    let label = node.attributes.first(super::attributes::Field::Label);
    match node.id.or(label.map(|label| label.value.to_string())) {
        Some(id) => draft.declare(&id, node.attributes, node.line),
        None => Err(Error::new("a node has no `id`", "give it one").at(node.line)),
    }
}

/// Expands HTML's character references: the numeric ones, and the names of Latin-1's letters.
fn unescape(text: &str) -> String {
    const FROM_0XC0: &str = "Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc \
        Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave \
        Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil \
        egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml \
        divide oslash ugrave uacute ucirc uuml yacute thorn yuml";
    let character = |name: &str| match name {
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "nbsp" => Some(' '),
        _ => char::from_u32(match name.strip_prefix('#') {
            Some(hex) if hex.starts_with(['x', 'X']) => u32::from_str_radix(&hex[1..], 16).ok()?,
            Some(decimal) => decimal.parse().ok()?,
            None => 0xc0 + FROM_0XC0.split(' ').position(|known| known == name)? as u32,
        }),
    };
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let known = part.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let (first, rest) = known.unwrap_or(('&', part));
        plain.push(first);
        plain.push_str(rest);
    }
    plain
}
