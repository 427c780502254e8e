//! Finds the header of an edge list or a CSV file, and what its columns hold.

use super::attributes::{Field, Key};
use super::draft::Draft;
use super::quantity::{is_number, is_quantity};
use super::rows::{Row, Separator};
use crate::Error;
use crate::text::{excerpt, fold};

pub(super) const ADD_HEADER: &str = "put one edge on each line, under a header such as `from,to,rate,delay`, \
    and quote names that hold the separator";

/// What the columns hold.
#[derive(Default)]
pub(super) struct Columns {
    pub(super) header: Option<Vec<String>>,
    pub(super) ends: [usize; 2],
    pub(super) keys: Vec<Option<Key>>,
    pub(super) direction: Option<usize>,
    /// Whether the header is a row like the others, and no comment.
    pub(super) plain_header: bool,
}

impl Columns {
    /// Whether a row has the columns of the header, or else of the `first` row.
    pub(super) fn fit(&self, row: &Row, first: &[String], separator: Separator) -> bool {
        let as_wide = row.cells.len() == first.len();
        let few_numbers =
            |cells: &[String]| cells.iter().skip(2).filter(|cell| is_number(cell)).count() <= 1;
        match &self.header {
            Some(header) => row.cells.iter().skip(header.len()).all(|cell| cell.contains('=')),
            // Rows of numbers that differ much in length are more likely lists of neighbours.
            None if row.is_plain_edge() => {
                as_wide || (few_numbers(&row.cells) && few_numbers(first))
            }
            None => as_wide && separator != Separator::Spaces,
        }
    }

    /// The name of a column that shows the rows to be measurements: a time, a count or a round trip.
    pub(super) fn of_measurements(&self) -> Option<&str> {
        const WORDS: [&str; 12] = [
            "time",
            "timestamp",
            "ts",
            "date",
            "datetime",
            "epoch",
            "seq",
            "sample",
            "run",
            "trial",
            "round",
            "measured",
        ];
        let names = self.header.iter().flatten().enumerate();
        let mut names = names.filter(|(at, _)| !self.ends.contains(at));
        let found = names.find(|(at, name)| match &self.keys[*at] {
            Some(key) => key.field == Field::RoundTrip && !self.has(Field::Rate),
            None => {
                let mut words = name.split(|c: char| !c.is_alphabetic());
                words.any(|word| WORDS.contains(&fold(word).as_str()))
            }
        });
        found.map(|(_, name)| name.as_str())
    }

    fn has(&self, field: Field) -> bool {
        self.keys.iter().flatten().any(|key| key.field == field)
    }
}

/// Finds the header, and leaves in `top` only edges and the comments under the header.
pub(super) fn find_columns(top: &mut Vec<Row>, draft: &mut Draft) -> Result<Columns, Error> {
    // A header is not to be looked for among the edges, where nodes may be named `src` and `dst`.
    let is_edge = |row: &Row| !row.comment && row.is_plain_edge() && row.end_columns().is_none();
    let above = |at: usize| top[..at].iter().filter(|row| is_edge(row)).count();
    let stands_alone = |at: usize, ends: [usize; 2]| {
        let others = top.iter().filter(|row| !row.comment && row.cells != top[at].cells);
        let names = |name: &String| ends.iter().any(|&end| top[at].cells[end] == *name);
        !others.flat_map(|row| ends.map(|end| row.cells.get(end))).flatten().any(names)
    };
    let named = |at: usize| {
        let ends = top[at].end_columns()?;
        (top[at].cells.len() > 2 || (above(at) <= 5 && stands_alone(at, ends)))
            .then_some((at, ends))
    };
    let found = (0..top.len()).filter(|&at| !top[at].comment).find_map(named);
    let plain_header = found.is_some();
    let found = found.or_else(|| (0..top.len()).take_while(|&at| top[at].comment).find_map(named));
    let header = found.map(|(at, ends)| (top.drain(..=at).next_back().map(|row| row.cells), ends));
    let comments = Vec::from_iter(top.extract_if(.., |row| row.comment));
    let (mut header, ends) = match header {
        Some(header) => header,
        None => guess_header(top, draft)?,
    };
    if let Some(names) = &mut header
        && top.first().is_some_and(|row| holds_units(row, ends))
    {
        for (name, unit) in names.iter_mut().zip(top.remove(0).cells) {
            if Key::new(name).is_some_and(|key| key.unit.is_none()) {
                *name = format!("{name} ({unit})");
            }
        }
    }
    let names = header.as_deref().unwrap_or_default();
    let says_direction = |at: usize| match fold(&names[at]).as_str() {
        "directed" => true,
        "type" => top
            .first()
            .and_then(|row| row.cells.get(at))
            .is_some_and(|cell| fold(cell).ends_with("directed")),
        _ => false,
    };
    let direction = (0..names.len()).find(|&at| says_direction(at));
    let keys: Vec<_> = names.iter().map(|name| Key::new(name)).collect();
    let idle = |&at: &usize| {
        keys[at].is_none() && !ends.contains(&at) && direction != Some(at) && !names[at].is_empty()
    };
    let idle: Vec<_> = (0..names.len())
        .filter(idle)
        .take(8)
        .map(|at| format!("`{}`", excerpt(&names[at])))
        .collect();
    if !idle.is_empty() {
        draft.note(format!("columns not used: {}", idle.join(", ")));
    }
    top.extend(comments);
    top.sort_by_key(|row| row.line);
    Ok(Columns { header, ends, keys, direction, plain_header })
}

/// Whether the row under a header gives the columns' units.
fn holds_units(row: &Row, ends: [usize; 2]) -> bool {
    let blank = |at: usize| row.cells.get(at).is_none_or(|cell| cell.is_empty() || cell == "-");
    ends.into_iter().all(blank) && !row.cells.iter().any(|cell| is_quantity(cell))
}

/// Skips a title, and takes the first row for a header if it is unlike those below it.
fn guess_header(
    top: &mut Vec<Row>,
    draft: &mut Draft,
) -> Result<(Option<Vec<String>>, [usize; 2]), Error> {
    let titles = top.iter().take_while(|row| row.filled() < 2).count();
    if titles < top.len() {
        top.drain(..titles);
    }
    let Some((first, rest)) = top.split_first().filter(|(_, rest)| !rest.is_empty()) else {
        return Ok((None, [0, 1]));
    };
    let width = rest[0].cells.len();
    let numbers = |row: &Row| row.cells.iter().skip(1).all(|cell| is_number(cell));
    if width > 3
        && rest.iter().all(numbers)
        && [top.len(), top.len() + 1, rest.len()].contains(&width)
        && rest.iter().all(|row| row.cells[1..].iter().any(|cell| cell == "0"))
    {
        return Err(Error::new("this looks like an adjacency matrix", ADD_HEADER).at(first.line));
    }
    let start = top
        .iter()
        .filter_map(|row| row.cells.iter().position(|cell| !cell.is_empty()))
        .min()
        .unwrap_or(0);
    let ends = [start, start + 1];
    let quantity = |row: &Row, at: usize| row.cells.get(at).is_some_and(|cell| is_quantity(cell));
    let odd = |at: usize| !quantity(first, at) && rest.iter().all(|row| quantity(row, at));
    let recurs = |name: &String| rest.iter().any(|row| row.cells.contains(name));
    let paired = matches!(&first.cells[start..], [a, b, ..] if ["nodea", "node1", "u"].contains(&fold(a).as_str()) && ["nodeb", "node2", "v"].contains(&fold(b).as_str()));
    let unlike = paired || (start..first.cells.len()).any(odd);
    if !unlike || first.cells.iter().skip(start).take(2).any(recurs) {
        return Ok((None, ends));
    }
    let first = top.remove(0);
    let names = first.cells.len() == width;
    draft.note(format!(
        "line {} was read as a {}, and the first two columns as each edge's ends",
        first.line,
        if names { "header" } else { "title" }
    ));
    Ok((names.then_some(first.cells), ends))
}
