//! The Inet generator's files, which ns-3 reads too: `nodes links`, an `id x y` for each node, and a
//! `from to weight` for each link. The weight is a distance in the plane, and has no unit.

use super::attributes::Attributes;
use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line, SAMPLE, miscount, whole};
use super::quantity::is_number;
use super::repeats::Repeats;
use crate::Error;
use crate::limits::{MAX_NODES, check_size};

pub(super) const FORMAT: Format = Format {
    name: "inet",
    summary: "Inet's counts, nodes and links",
    extensions: &["inet"],
    sign: Sign::Shape(recognises),
    read,
};

const LAYOUT: &str =
    "Inet has `nodes links`, then `id x y` for each node, then `from to weight` for each link";

fn recognises(text: &str) -> bool {
    let mut rows = lines::data(text);
    let Some(&[nodes, links]) = rows.next().and_then(Line::counts).as_deref() else { return false };
    let ids = rows.clone().take(nodes.min(SAMPLE)).map(|row| whole(node(row)?[0]));
    let Some(ids) = ids.collect::<Option<Vec<_>>>() else { return false };
    let counts_from = |first: usize| ids.iter().copied().eq(first..first + ids.len());
    if ids.len() < 2 || !(counts_from(0) || counts_from(1)) {
        return false;
    }
    // A file with too few or too many links is still Inet's, and must be refused as that.
    let listed = rows.count();
    listed != links && (listed > nodes || nodes > MAX_NODES)
}

/// `id x y`.
fn node(row: Line<'_>) -> Option<[&str; 3]> {
    let fields: [&str; 3] = Vec::from_iter(row.fields().take(4)).try_into().ok()?;
    (is_number(fields[1]) && is_number(fields[2])).then_some(fields)
}

fn read(source: &Source) -> Result<Draft, Error> {
    let mut rows = lines::data(source.text);
    let header = rows.next().ok_or_else(|| lines::lacks("its counts"))?;
    let Some(&[nodes, links]) = header.counts().as_deref() else {
        return Err(header.is_not("a count of nodes and one of links", LAYOUT));
    };
    check_size(nodes, links).map_err(|error| error.at(header.number))?;
    let listed = rows.clone().count();
    if listed != nodes + links {
        return Err(miscount(header.number, "nodes and links together", nodes + links, listed));
    }
    let mut draft = Draft::default();
    for row in rows.by_ref().take(nodes) {
        let [id, x, y] = node(row).ok_or_else(|| row.is_not("a node", LAYOUT))?;
        let mut attributes = Attributes::default();
        attributes.set("x", x, row.number);
        attributes.set("y", y, row.number);
        draft.declare(id, attributes, row.number)?;
    }
    let mut weighted = false;
    for row in rows {
        let fields = Vec::from_iter(row.fields().take(4));
        let (&[from, to] | &[from, to, _]) = &fields[..] else {
            return Err(row.is_not("a link", LAYOUT));
        };
        weighted |= fields.len() == 3;
        let ends = [draft.declared(from, row.number)?, draft.declared(to, row.number)?];
        draft.join_bare(ends, false, row.number)?;
    }
    if weighted {
        draft.note("the links' weights were not used: they are distances without a unit");
    }
    draft.repeats = Repeats::Mirrors;
    Ok(draft)
}
