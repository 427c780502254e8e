//! Edge lists and CSV files: one edge to a row, under an optional title and header.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::attributes::{Attributes, Key};
use super::draft::{Draft, is_directed};
use super::quantity::doubtful;
use super::rows::{self, Row, SAMPLE, Separator, is_number, is_quantity, measured_by};
use crate::Error;
use crate::limits::{MAX_ROW_BYTES, check_size};
use crate::text::{excerpt, fold};
use crate::units::split_number;

const ADD_HEADER: &str = "put one edge on each line, under a header such as `from,to,rate,delay`, \
    and quote names that hold the separator";

/// What the columns hold.
#[derive(Default)]
struct Columns {
    header: Option<Vec<String>>,
    ends: [usize; 2],
    keys: Vec<Option<Key>>,
    direction: Option<usize>,
}

impl Columns {
    /// Whether a row has the columns of the header, or else of the `first` row.
    fn fit(&self, row: &Row, first: &[String], separator: Separator) -> bool {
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
}

pub(super) fn read(text: &str, file_name: &str) -> Result<Draft, Error> {
    refuse_other_formats(text)?;
    refuse_excess(text)?;
    let separator = rows::separator(text);
    let mut rows = rows::rows(text, separator);
    let mut top: Vec<Row> = rows.by_ref().take(SAMPLE).collect();
    let mut draft = Draft::default();
    let declared = top.iter().filter(|row| row.comment).find_map(declared_direction);
    let mut columns = find_columns(&mut top, &mut draft)?;
    if columns.header.is_none() && file_name.contains("latencies") {
        columns.keys = vec![None, None, Key::new("latency_ms")];
        draft.note("the third column was read as a delay in ms, as in Rocketfuel's latency files");
    }
    let first = top.first().map(|row| row.cells.clone()).unwrap_or_default();
    let mut marks = DecimalMarks::default();
    let (mut unused, mut undecided) = (None, Vec::new());
    for mut row in top.into_iter().chain(rows).filter(|row| !row.comment) {
        if columns.header.as_ref() == Some(&row.cells) {
            continue;
        }
        let line = row.line;
        if row.torn {
            return Err(Error::new("a quotation mark is never closed", "close it").at(line));
        }
        let mut directed = row.cells.get(1).and_then(|cell| rows::arrow(cell));
        if directed.is_some() {
            row.cells.remove(1);
        }
        let [from, to] = columns.ends.map(|at| row.cells.get(at).filter(|cell| !cell.is_empty()));
        let fits = columns.fit(&row, &first, separator);
        let whole = |name: &&String| !name.contains('\n') && !rows::is_failed_formula(name);
        let (Some(from), Some(to), true) = (from.filter(whole), to.filter(whole), fits) else {
            let cause = format!(
                "`{}` is not one edge with the columns of the others",
                excerpt(&row.cells.join(" | "))
            );
            return Err(Error::new(cause, ADD_HEADER).at(line));
        };
        let mut attributes = Attributes::default();
        for (at, cell) in row.cells.iter().enumerate() {
            if cell.is_empty() || columns.ends.contains(&at) {
                continue;
            } else if columns.direction == Some(at) {
                directed = Some(is_directed(cell, line)?);
            } else if let Some(Some(key)) = columns.keys.get(at) {
                marks.see(cell, line)?;
                attributes.insert(key.clone(), cell, line);
            } else if columns.header.as_ref().is_some_and(|header| at < header.len()) {
                continue;
            } else if let Some((name, value)) = cell.split_once('=') {
                attributes.set(name, value, line);
            } else if let Some(name) =
                measured_by(split_number(cell).1).filter(|_| is_quantity(cell))
            {
                attributes.set(name, cell, line);
            } else {
                unused.get_or_insert(at + 1);
            }
        }
        let ends = [draft.mention(from, line)?, draft.mention(to, line)?];
        let directed = directed.or(declared);
        undecided.extend(directed.is_none().then_some(draft.graph.edges.len()));
        draft.join(ends, directed.unwrap_or(false), Rc::new(attributes), line)?;
    }
    if let Some(column) = unused {
        draft.note(format!(
            "column {column} was not used: it has no name or unit; add a header such as `from to delay_ms`"
        ));
    }
    settle_direction(&mut draft, &undecided);
    draft.note_near_twins();
    Ok(draft)
}

fn refuse_excess(text: &str) -> Result<(), Error> {
    let filled =
        text.lines().filter(|line| line.starts_with(|c: char| c.is_alphanumeric() || c == '"'));
    // One of them may be the header.
    check_size(0, filled.count().saturating_sub(1))?;
    let Some(at) = text.lines().position(|line| line.len() > MAX_ROW_BYTES) else { return Ok(()) };
    let cause = format!("the line is longer than the limit of {MAX_ROW_BYTES} bytes");
    Err(Error::new(cause, ADD_HEADER).at(at + 1))
}

/// Formats that would pass for edge lists but mean something else.
fn refuse_other_formats(text: &str) -> Result<(), Error> {
    let signs = [
        ("*vertices", "Pajek"),
        ("*network", "Pajek"),
        ("%%matrixmarket", "Matrix Market"),
        ("topology: (", "BRITE"),
        ("?sndlib", "SNDlib"),
        ("nodedef>", "GDF"),
    ];
    for (line, content) in (1..).zip(text.lines().take(SAMPLE)) {
        let content = excerpt(content.trim()).to_lowercase();
        if let Some((_, format)) = signs.iter().find(|(sign, _)| content.starts_with(sign)) {
            let fix = "convert it to GraphML, GML, DOT, node-link JSON or an edge list";
            return Err(Error::new(format!("{format} files are not read"), fix).at(line));
        }
    }
    Ok(())
}

/// A comment such as SNAP's `# Directed graph` or KONECT's `% sym`.
fn declared_direction(comment: &Row) -> Option<bool> {
    let text = comment.cells.join(" ").to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match (words.next()?, words.next()) {
        ("directed", Some("false" | "no" | "0")) | ("undirected" | "sym", _) => Some(false),
        ("directed" | "asym", _) => Some(true),
        _ => None,
    }
}

/// Finds the header, and leaves only edges in `top`.
fn find_columns(top: &mut Vec<Row>, draft: &mut Draft) -> Result<Columns, Error> {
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
    let found = found.or_else(|| (0..top.len()).take_while(|&at| top[at].comment).find_map(named));
    let header = found.map(|(at, ends)| (top.drain(..=at).next_back().map(|row| row.cells), ends));
    top.retain(|row| !row.comment);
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
    Ok(Columns { header, ends, keys, direction })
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

/// Edges are undirected, unless at least nine in ten are also listed the other way round.
fn settle_direction(draft: &mut Draft, edges: &[usize]) {
    let mut counts = BTreeMap::new();
    for edge in edges.iter().map(|&at| &draft.graph.edges[at]).filter(|edge| edge.from != edge.to) {
        *counts.entry((edge.from, edge.to)).or_insert(0) += 1;
    }
    let mirrored = counts.keys().filter(|&&(from, to)| counts.contains_key(&(to, from))).count();
    if mirrored > 0 && 10 * mirrored >= 9 * counts.len() {
        edges.iter().for_each(|&at| draft.graph.edges[at].directed = true);
        draft.note("the links are listed both ways, so each line was read as one direction");
    } else if mirrored > 0 {
        draft.note(format!(
            "edges were read as undirected, so those listed both ways ({}) count twice; \
             if they are directed, start the file with `# directed`",
            mirrored / 2
        ));
    }
}

/// Catches `1.500` in a file that elsewhere writes `2,5`, where it is likely to mean 1500.
#[derive(Default)]
struct DecimalMarks {
    comma: bool,
    suspect: Option<(String, usize)>,
}

impl DecimalMarks {
    fn see(&mut self, cell: &str, line: usize) -> Result<(), Error> {
        let number = split_number(cell).0;
        let could_group = |(whole, rest): (&str, &str)| {
            rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
        };
        self.comma |=
            number.rsplit_once(',').is_some_and(|(_, rest)| rest.len() != 3 && !rest.contains('.'));
        if number.split_once('.').is_some_and(could_group) {
            self.suspect.get_or_insert((cell.to_owned(), line));
        }
        match &self.suspect {
            Some((cell, line)) if self.comma => Err(doubtful(cell).at(*line)),
            _ => Ok(()),
        }
    }
}
