//! What the XML formats share: the declared encoding, limits, and names in any letter case.

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, Node, ParsingOptions};

use super::cursor::{Cursor, Lines};
use crate::Error;
use crate::limits::{check_nesting, check_size};
use crate::text::{self, excerpt};

/// The text, if the bytes open with a declaration of another encoding than Unicode's. A byte-order
/// mark comes before the declaration, and so overrules it.
pub(super) fn decode(bytes: &[u8]) -> Option<Result<String, Error>> {
    let start = bytes.trim_ascii_start();
    let start = String::from_utf8_lossy(&start[..start.len().min(200)]).to_lowercase();
    let (declaration, _) = start.strip_prefix("<?xml")?.split_once("?>")?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    let refuse = |cause: &str| {
        let cause = format!("the file declares the encoding `{}`, {cause}", excerpt(label));
        Error::new(cause, "save it as UTF-8, and declare that").at(1)
    };
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        return (!bytes.is_ascii()).then(|| Err(refuse("which is not known")));
    };
    (encoding.output_encoding() != UTF_8).then(|| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        text::decode(text.ok_or_else(|| refuse("but is not written in it"))?.as_bytes())
    })
}

/// A parsed document that knows the lines of its elements.
pub(super) struct Xml<'a> {
    document: Document<'a>,
    lines: Lines,
    /// The bytes before those that the document was made of.
    skipped: usize,
}

impl<'a> Xml<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, Error> {
        screen(text)?;
        let lines = Lines::new(text);
        let mut xml = text.trim_start();
        // The declaration has been obeyed already, however it is spaced or spelt.
        if xml.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("<?xml")) {
            xml = xml.split_once("?>").map_or(xml, |(_, rest)| rest);
        }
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
        Ok(Self { document, lines, skipped })
    }

    pub(super) fn root(&self) -> Node<'_, 'a> {
        self.document.root_element()
    }

    pub(super) fn line(&self, element: Node) -> usize {
        self.lines.at(self.skipped + element.range().start)
    }

    pub(super) fn lacks(&self, element: Node, name: &str) -> Error {
        let cause = format!("`<{}>` has no `{name}`", excerpt(element.tag_name().name()));
        Error::new(cause, "add it").at(self.line(element))
    }

    pub(super) fn required<'n>(&self, element: Node<'n, '_>, name: &str) -> Result<&'n str, Error> {
        attribute(element, name).ok_or_else(|| self.lacks(element, name))
    }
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
            let opens = |name: &[u8]| {
                let start = tag.as_bytes().get(1..name.len() + 2).unwrap_or_default();
                matches!(start, [word @ .., gap] if word.eq_ignore_ascii_case(name) && gap.is_ascii_whitespace())
            };
            nodes += usize::from(opens(b"node"));
            edges += usize::from(opens(b"edge") || opens(b"link"));
            check_nesting(depth).and(check_size(nodes, edges)).map_err(|error| error.at(line))?;
        }
    }
    Ok(())
}

pub(super) fn is(element: Node, name: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(name)
}

pub(super) fn children<'a, 'i>(
    parent: Node<'a, 'i>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |&child| is(child, name))
}

pub(super) fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    element
        .attributes()
        .find(|found| found.name().eq_ignore_ascii_case(name))
        .map(|found| found.value())
}

pub(super) fn own_text(element: Node) -> String {
    element.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}
