//! Edge lists and CSV files: one edge to a row, under an optional title and header. SNAP's and
//! KONECT's are among them.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::attributes::{Attributes, Key};
use super::columns::{ADD_HEADER, Columns, find_columns};
use super::direction;
use super::draft::{Draft, is_directed};
use super::format::{Format, NAME_FORMAT, Sign, Source};
use super::lines::{self, SAMPLE, whole};
use super::quantity::{doubtful, is_quantity, measured_by};
use super::repeats::Repeats;
use super::rows::{self, Row, Separator};
use crate::Error;
use crate::limits::check_size;
use crate::text::{excerpt, fold};
use crate::units::split_number;

pub(super) const FORMAT: Format = Format {
    name: "edge-list",
    summary: "one edge to a row, as in CSV and SNAP files",
    extensions: &[],
    sign: Sign::None,
    read,
};

pub(super) fn read(source: &Source) -> Result<Draft, Error> {
    let text = source.text;
    lines::check_bounds(text)?;
    let separator = rows::separator(text);
    let mut rows = rows::rows(text, separator);
    let mut top: Vec<Row> = rows.by_ref().take(SAMPLE).collect();
    let mut draft = Draft::default();
    let mut columns = find_columns(&mut top, &mut draft)?;
    if columns.header.is_none() && source.name.contains("latencies") {
        columns.keys = vec![None, None, Key::new("latency_ms")];
        draft.note("the third column was read as a delay in ms, as in Rocketfuel's latency files");
    }
    let declared = direction::declared(text);
    draft.repeats = match columns.of_measurements() {
        Some(column) => Repeats::Measurements { column: excerpt(column) },
        None if declared == Some(false) => Repeats::Mirrors,
        None => Repeats::Doubtful,
    };
    let first = top.iter().find(|row| !row.comment);
    let start = first.map_or(0, |row| row.line);
    check_size(0, lines::data(text).filter(|line| line.number >= start).count())?;
    let first = first.map(|row| row.cells.clone());
    let mut hashes = Hashes::new(&top, &columns);
    let mut table = Table {
        draft,
        columns,
        separator,
        first: first.unwrap_or_default(),
        declared,
        marks: DecimalMarks::default(),
        unused: BTreeSet::new(),
        undecided: Vec::new(),
    };
    for mut row in top.into_iter().chain(rows) {
        let is_edge = !row.comment || hashes.restore(&mut row, &table.columns);
        if is_edge && table.columns.header.as_ref() != Some(&row.cells) {
            table.add(row)?;
        }
    }
    hashes.note(&mut table.draft);
    Ok(table.finish(text))
}

struct Table {
    draft: Draft,
    columns: Columns,
    separator: Separator,
    /// The cells of the first edge.
    first: Vec<String>,
    /// Whether a comment says that edges are directed.
    declared: Option<bool>,
    marks: DecimalMarks,
    /// The columns, counted from 1, with cells that do not say what they are.
    unused: BTreeSet<usize>,
    /// The edges whose direction nothing states.
    undecided: Vec<usize>,
}

impl Table {
    fn add(&mut self, mut row: Row) -> Result<(), Error> {
        let (line, columns) = (row.line, &self.columns);
        if row.torn {
            return Err(Error::new("a quotation mark is never closed", "close it").at(line));
        }
        let mut directed = row.cells.get(1).and_then(|cell| rows::arrow(cell));
        if directed.is_some() {
            row.cells.remove(1);
        }
        let [from, to] = columns.ends.map(|at| row.cells.get(at).filter(|cell| !cell.is_empty()));
        let fits = columns.fit(&row, &self.first, self.separator);
        let sound = |name: &&String| !name.contains('\n') && !rows::is_failed_formula(name);
        let (Some(from), Some(to), true) = (from.filter(sound), to.filter(sound), fits) else {
            let cells = excerpt(&row.cells.join(" | "));
            let cause = format!("`{cells}` is not one edge with the columns of the others");
            let fix = format!("{ADD_HEADER}; for an `adjacency-list` or the like, {NAME_FORMAT}");
            return Err(Error::new(cause, fix).at(line));
        };
        let mut attributes = Attributes::default();
        for (at, cell) in row.cells.iter().enumerate() {
            let headed = columns.header.as_ref().is_some_and(|header| at < header.len());
            if cell.is_empty() || columns.ends.contains(&at) {
                continue;
            } else if columns.direction == Some(at) {
                directed = Some(is_directed(cell, line)?);
            } else if let Some(Some(key)) = columns.keys.get(at) {
                self.marks.see(cell, line)?;
                attributes.insert(key.clone(), cell, line);
            } else if !headed && !describe(&mut attributes, cell, line) {
                self.unused.insert(at + 1);
            }
        }
        let ends = [self.draft.mention(from, line)?, self.draft.mention(to, line)?];
        let directed = directed.or(self.declared);
        self.undecided.extend(directed.is_none().then_some(self.draft.graph.edges.len()));
        self.draft.join(ends, directed.unwrap_or(false), Rc::new(attributes), line)
    }

    fn finish(self, text: &str) -> Draft {
        let mut draft = self.draft;
        for column in self.unused.iter().take(8) {
            draft.note(format!(
                "column {column} was not used: it has no name or unit; add a header such as `from to delay_ms`"
            ));
        }
        if let Some(announced) = announced_size(text) {
            let found = [draft.graph.nodes.len(), draft.graph.edges.len()];
            // Some files count a link that they list both ways once.
            if announced[0] != found[0] || announced[1] > found[1] {
                draft.note(format!(
                    "the header announces {} nodes and {} edges, but the rows name {} and {}",
                    announced[0], announced[1], found[0], found[1]
                ));
            }
        } else if self.columns.header.is_none() {
            note_likely_counts(&mut draft);
        }
        direction::settle(&mut draft, self.undecided);
        draft.note_near_twins();
        draft
    }
}

/// Takes in a cell that says what it is, as `5 ms` and `loss=0.01` do. False for any other.
pub(super) fn describe(attributes: &mut Attributes, cell: &str, line: usize) -> bool {
    if let Some((name, value)) = cell.split_once('=') {
        attributes.set(name, value.trim_matches([',', '\'']), line);
    } else if let Some(name) = measured_by(split_number(cell).1).filter(|_| is_quantity(cell)) {
        attributes.set(name, cell, line);
    } else {
        return false;
    }
    true
}

/// Whether SNAP's comments show that the rows are edges, whatever else they resemble.
pub(super) fn is_snap(text: &str) -> bool {
    let names_ends = |comment: &str| fold(&excerpt(comment)).starts_with("fromnodeid");
    announced_size(text).is_some() || lines::comments(text).any(names_ends)
}

/// SNAP's `# Nodes: 7115 Edges: 103689`.
fn announced_size(text: &str) -> Option<[usize; 2]> {
    lines::comments(text).find_map(|comment| {
        match Vec::from_iter(comment.split_whitespace().take(4).map(fold))[..] {
            [ref first, ref nodes, ref second, ref edges]
                if first == "nodes" && second == "edges" =>
            {
                Some([whole(nodes)?, whole(edges)?])
            }
            _ => None,
        }
    })
}

/// A first row of counts that do not add up, as in a file cut short, passes for a stray edge.
fn note_likely_counts(draft: &mut Draft) {
    let graph = &draft.graph;
    let [first, others @ ..] = &graph.edges[..] else { return };
    let ends = [first.from, first.to];
    let [Some(nodes), Some(edges)] = ends.map(|end| whole(&graph.nodes[end].id)) else { return };
    let recurs = ends.map(|end| others.iter().any(|edge| edge.from == end || edge.to == end));
    let strays = BTreeSet::from_iter((0..2).filter(|&at| !recurs[at]).map(|at| ends[at])).len();
    let rest = graph.nodes.len() - strays;
    if others.len() > 1
        && edges != others.len()
        && !recurs[1]
        && (nodes == rest || nodes > rest && !recurs[0])
    {
        let listed = others.len();
        draft.note(format!(
            "the first row was read as an edge; it could be counts of {nodes} nodes and {edges} \
             edges, but {listed} follow, so check that the file is whole"
        ));
    }
}

/// Under a header, a row that starts with `#` may be commented out, or start with a name like `#1`.
struct Hashes {
    /// The nodes of the first rows that are no comments.
    names: BTreeSet<String>,
    /// The first line of those that were read as edges, and of those that were skipped.
    read: Option<usize>,
    skipped: Option<usize>,
}

impl Hashes {
    fn new(top: &[Row], columns: &Columns) -> Self {
        let edges = top.iter().filter(|row| !row.comment);
        let names = edges.flat_map(|row| columns.ends.map(|at| row.cells.get(at))).flatten();
        Self { names: names.cloned().collect(), read: None, skipped: None }
    }

    /// Whether a comment is an edge after all, in which case it gets its `#` back.
    fn restore(&mut self, row: &mut Row, columns: &Columns) -> bool {
        let Some(header) = columns.header.as_ref().filter(|_| columns.plain_header) else {
            return false;
        };
        let [Some(from), Some(to)] = columns.ends.map(|at| row.cells.get(at)) else { return false };
        let known = |name: &String| self.names.contains(name);
        let measured = row.cells.len() == header.len()
            && row.cells.iter().skip(2).any(|cell| is_quantity(cell));
        if row.cells.len() > header.len()
            || !(known(from) || known(to) || measured || self.names.is_empty())
        {
            return false;
        }
        let name = format!("#{}", row.cells[0]);
        let is_name = match columns.ends.contains(&0) {
            true => known(&name) || !known(&row.cells[0]),
            false => self.names.is_empty(),
        };
        let is_edge = row.hash_first && is_name;
        if is_edge {
            row.cells[0] = name;
            self.read.get_or_insert(row.line);
        } else {
            self.skipped.get_or_insert(row.line);
        }
        is_edge
    }

    fn note(&self, draft: &mut Draft) {
        if let Some(line) = self.read {
            draft.note(format!(
                "rows that start with `#`, from line {line}, fit the header and were read as edges; \
                 to make one a comment, put a space after the `#`"
            ));
        }
        if let Some(line) = self.skipped {
            draft.note(format!(
                "rows that fit the header, from line {line}, were skipped as comments; \
                 if one starts with a name, put that in quotes"
            ));
        }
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
