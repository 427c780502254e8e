//! SNDlib's native text format, version 1.0: sections in parentheses, with one entry to a line.

use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line};
use super::sndlib::Instance;
use crate::Error;
use crate::limits::check_size;
use crate::text::{excerpt, fold};

pub(super) const FORMAT: Format = Format {
    name: "sndlib-native",
    summary: "SNDlib's native text",
    extensions: &[],
    sign: Sign::Signature(recognises),
    read,
};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Meta,
    Nodes,
    Links,
    /// Demands and their paths.
    Other,
}

fn recognises(text: &str) -> bool {
    lines::data(text).next().is_some_and(|first| {
        let start = excerpt(first.text).to_lowercase();
        start.starts_with("?sndlib") || matches!(tokens(&start)[..], ["nodes" | "meta", "("])
    })
}

/// Words and parentheses, up to a comment.
fn tokens(text: &str) -> Vec<&str> {
    let words = text.split('#').next().unwrap_or_default().split_whitespace();
    let pieces = words.flat_map(|word| word.split_inclusive(['(', ')']));
    let parted = pieces.flat_map(|piece| {
        let (word, bracket) = piece.split_at(piece.trim_end_matches(['(', ')']).len());
        [word, bracket]
    });
    parted.filter(|token| !token.is_empty()).collect()
}

/// Hands each entry to `visit`, with its section.
fn entries<'a>(
    text: &'a str,
    mut visit: impl FnMut(Section, Line<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut lines = lines::data(text);
    while let Some(first) = lines.next() {
        if first.text.starts_with('?') {
            check_kind(first)?;
            continue;
        }
        let section = match tokens(first.text)[..] {
            [_, "(", ")"] => continue,
            [name, "("] => match fold(name).as_str() {
                "meta" => Section::Meta,
                "nodes" => Section::Nodes,
                "links" => Section::Links,
                _ => Section::Other,
            },
            _ => return Err(first.is_not("the start of a section", "write `NODES (` or `LINKS (`")),
        };
        // A demand's paths are nested over several lines.
        let mut depth = 0;
        loop {
            let line = lines.next().ok_or_else(|| {
                let cause = format!("`{}` is never closed", excerpt(first.text));
                Error::new(cause, "add the missing `)`, or check that the file is whole")
                    .at(first.number)
            })?;
            if depth <= 0 && line.text.starts_with(')') {
                break;
            } else if section == Section::Other {
                depth += tokens(line.text)
                    .iter()
                    .map(|&it| i64::from(it == "(") - i64::from(it == ")"))
                    .sum::<i64>();
            } else {
                visit(section, line)?;
            }
        }
    }
    Ok(())
}

/// Models and solutions have the same first line, but for their type.
fn check_kind(header: Line) -> Result<(), Error> {
    let folded = fold(header.text);
    match folded.contains("type") && !folded.contains("typenetwork") {
        true => {
            Err(header.is_not("the header of a network", "give the file whose type is `network`"))
        }
        false => Ok(()),
    }
}

fn read(source: &Source) -> Result<Draft, Error> {
    lines::check_lengths(source.text)?;
    let (mut nodes, mut links) = (0, 0);
    entries(source.text, |section, line| {
        nodes += usize::from(section == Section::Nodes);
        links += usize::from(section == Section::Links);
        check_size(nodes, links).map_err(|error| error.at(line.number))
    })?;
    let mut instance = Instance::default();
    entries(source.text, |section, line| match (section, &tokens(line.text)[..]) {
        (Section::Nodes, &[id]) => instance.node(id, None, true, line.number),
        (Section::Nodes, &[id, "(", x, y, ")"]) => {
            instance.node(id, Some([x, y]), true, line.number)
        }
        (Section::Nodes, _) => Err(line.is_not("a node", "write `id ( longitude latitude )`")),
        (
            Section::Links,
            &[_, "(", from, to, ")", capacity, _, _, _, "(", ref modules @ .., ")"],
        ) => instance.link([from, to], capacity, !modules.is_empty(), line.number),
        (Section::Links, _) => {
            let fix =
                "write `id ( source target ) capacity cost routing_cost setup_cost ( modules )`";
            Err(line.is_not("a link", fix))
        }
        _ => match line.text.split('#').next().and_then(|text| text.split_once('=')) {
            Some((key, unit)) if fold(key) == "unit" => instance.set_unit(unit.trim(), line.number),
            _ => Ok(()),
        },
    })?;
    instance.finish()
}
