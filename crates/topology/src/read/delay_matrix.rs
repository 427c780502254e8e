//! A square matrix of delays, as clouds publish them: a link for each pair of nodes that has one.

use std::collections::{BTreeMap, BTreeSet};

use super::attributes::{Field, Key};
use super::delays::{Asymmetry, Scale, is_weight};
use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines;
use super::quantity::{is_infinite, is_number, is_quantity, measured_by};
use super::rows::{Row, Separator, rows};
use crate::graph::loose;
use crate::limits::check_size;
use crate::text::{excerpt, fold};
use crate::units::split_number;
use crate::{Error, LinkKey};

pub(super) const FORMAT: Format = Format {
    name: "delay-matrix",
    summary: "a square matrix of delays",
    extensions: &[],
    sign: Sign::Shape(|text| Layout::find(text).is_some()),
    read,
};

const LAYOUT: &str = "the first row and the first column name the nodes, as in `delay (ms),a,b`, \
                      then `a,0,70`, then `b,70,0`";
/// How many rows are looked at to find the layout.
const SAMPLE: usize = 24;

struct Layout {
    separator: Separator,
    /// The line of the header, or else of the first row.
    line: usize,
    corner: String,
    columns: Vec<String>,
    /// Whether there is a header, and each row starts with a name. Otherwise nodes count from 0.
    labelled: bool,
}

impl Layout {
    fn find(text: &str) -> Option<Self> {
        let marks = [b'\t', b';', b',', b'|'].map(Separator::Byte);
        marks.into_iter().chain([Separator::Spaces]).find_map(|separator| {
            let rows = rows(text, separator).take(lines::SAMPLE).filter(|row| !row.comment);
            let top = Vec::from_iter(rows.skip_while(|row| row.filled() < 2).take(SAMPLE));
            // A title may hold the separator too.
            let labelled =
                (0..top.len().min(3)).find_map(|at| Self::labelled(&top[at..], separator));
            labelled.or_else(|| Self::bare(&top, separator))
        })
    }

    fn labelled(top: &[Row], separator: Separator) -> Option<Self> {
        let (header, rows) = top.split_first()?;
        let names = BTreeSet::from_iter(rows.iter().map(|row| loose(&row.cells[0])));
        let (width, widest) = (header.cells.len(), rows.iter().map(|row| row.cells.len()).max()?);
        let corner_cells = match separator {
            // R leaves the corner out.
            _ if widest > width && names.contains(&loose(&header.cells[0])) => 0,
            Separator::Spaces if width > widest => width + 1 - widest,
            _ => 1,
        };
        let (corner, columns) = header.cells.split_at(corner_cells);
        let corner = corner.join(" ");
        let heads = BTreeSet::from_iter(columns.iter().map(|name| loose(name)));
        let matched = names.intersection(&heads).count();
        let cells = || rows.iter().flat_map(|row| &row.cells[1..]).filter(|cell| !is_gap(cell));
        // The edge list `s 1 5`, `1 2 5`, `5 3 5` would pass otherwise.
        let numbered = columns.iter().all(|name| is_number(name));
        let clear = !numbered
            || corner.is_empty()
            || columns.len() > 3 && !is_number(&corner)
            || Scale::new(&corner, "").of_delays;
        let fits = clear
            && matched >= 2
            && 2 * matched >= rows.len()
            && 2 * cells().filter(|cell| is_quantity(cell)).count() > cells().count();
        let line = header.line;
        fits.then(|| Self { separator, line, corner, columns: columns.to_vec(), labelled: true })
    }

    /// Numbers alone, with zeros on the diagonal.
    fn bare(top: &[Row], separator: Separator) -> Option<Self> {
        let (line, width) = (top.first()?.line, top.first()?.cells.len());
        let fits = |(at, row): (usize, &Row)| {
            row.cells.len() == width
                && is_zero(&row.cells[at])
                && row.cells.iter().all(|cell| is_number(cell) || is_gap(cell))
        };
        let square =
            width >= 3 && top.len() == width.min(SAMPLE) && top.iter().enumerate().all(fits);
        let columns = || (0..width).map(|node| node.to_string()).collect();
        square.then(|| Self {
            separator,
            line,
            corner: String::new(),
            columns: columns(),
            labelled: false,
        })
    }

    fn rows(&self, text: &str) -> impl Iterator<Item = Row> {
        let first = self.line + usize::from(self.labelled);
        rows(text, self.separator).filter(move |row| !row.comment && row.line >= first)
    }
}

fn is_zero(cell: &str) -> bool {
    let number = split_number(cell).0;
    is_number(number)
        && number.chars().take_while(|c| !"eE".contains(*c)).all(|c| "0.,".contains(c))
}

/// Whether a cell says that nothing was measured.
fn is_gap(cell: &str) -> bool {
    let word =
        cell.len() <= 5 && ["", "na", "nan", "null", "none", "x"].contains(&fold(cell).as_str());
    word || is_infinite(cell) || cell.starts_with("-1") && cell.parse() == Ok(-1.0)
}

fn read(source: &Source) -> Result<Draft, Error> {
    let text = source.text;
    lines::check_lengths(text)?;
    let layout = Layout::find(text);
    let layout =
        layout.ok_or_else(|| Error::new("there is no square matrix in the file", LAYOUT))?;
    check_pairs(layout.columns.len()).map_err(|error| error.at(layout.line))?;
    let above = lines::filled(text).take_while(|line| line.number < layout.line);
    let title = Vec::from_iter(above.take(SAMPLE).map(|line| line.text)).join(" ");
    let scale = Scale::new(&layout.corner, &title);
    if !scale.of_delays {
        refuse_other_matrices(text, &layout, &title).map_err(|error| error.at(layout.line))?;
    }
    let mut matrix = Matrix::new(&layout).map_err(|error| error.at(layout.line))?;
    for (index, row) in layout.rows(text).enumerate() {
        let number = [index.to_string()];
        let (name, cells) =
            if layout.labelled { row.cells.split_at(1) } else { (&number[..], &row.cells[..]) };
        matrix.add(&name[0], cells, &scale, row.line).map_err(|error| error.at(row.line))?;
    }
    matrix.finish(&scale, layout.line)
}

fn check_pairs(nodes: usize) -> Result<(), Error> {
    check_size(nodes, nodes * nodes.saturating_sub(1) / 2)
}

/// Refuses a matrix whose caption names another quantity, or whose cells are all 0 or 1.
fn refuse_other_matrices(text: &str, layout: &Layout, title: &str) -> Result<(), Error> {
    let fix = "list one edge on each line, under a header such as `from,to,rate`; \
               if these are delays, write `delay (ms)` in the corner or above the matrix";
    let caption = format!("{title} {}", layout.corner);
    let is_other = |word: &&str| {
        let key = Key::or_stray(word).map(|key| key.field);
        matches!(
            key,
            Some(Field::Rate | Field::Loss | Field::Distance | Field::Jitter | Field::Stray)
        ) || word.len() > 2 && measured_by(word).is_some()
            || ["cost", "hops", "traffic", "demand", "km", "%"]
                .contains(&word.to_lowercase().as_str())
    };
    if let Some(word) =
        caption.split(|c: char| c.is_whitespace() || "()[],_".contains(c)).find(is_other)
    {
        return Err(Error::new(
            format!("this is a matrix of `{}`, not of delays", excerpt(word)),
            fix,
        ));
    }
    let is_bit = |cell: &String| is_gap(cell) || matches!(cell.parse::<f64>(), Ok(0.0 | 1.0));
    let skipped = usize::from(layout.labelled);
    match layout.rows(text).all(|row| row.cells[skipped..].iter().all(is_bit)) {
        true => Err(Error::new("this looks like an adjacency matrix", fix)),
        false => Ok(()),
    }
}

struct Matrix {
    draft: Draft,
    /// Nodes by their loose names.
    nodes: BTreeMap<String, usize>,
    /// Each column's node, or `None` for the weights of an overlay's regions.
    columns: Vec<Option<usize>>,
    /// By node, its row: the delays to the nodes that have columns.
    rows: BTreeMap<usize, Vec<Option<u64>>>,
    has_bare_numbers: bool,
}

impl Matrix {
    fn new(layout: &Layout) -> Result<Self, Error> {
        let mut matrix = Self {
            draft: Draft::default(),
            nodes: BTreeMap::new(),
            columns: Vec::new(),
            rows: BTreeMap::new(),
            has_bare_numbers: false,
        };
        for name in &layout.columns {
            if is_weight(name) && !matrix.columns.contains(&None) {
                matrix.draft.note(format!("columns not used: `{}`", excerpt(name)));
                matrix.columns.push(None);
                continue;
            }
            let count = matrix.nodes.len();
            if matrix.node(name, layout.line)? < count {
                return Err(Error::new(format!("`{}` heads two columns", excerpt(name)), LAYOUT));
            }
            matrix.columns.push(Some(count));
        }
        Ok(matrix)
    }

    fn node(&mut self, name: &str, line: usize) -> Result<usize, Error> {
        let key = loose(name);
        if key.is_empty() {
            return Err(Error::new("a row or a column has no name", LAYOUT));
        } else if let Some(&node) = self.nodes.get(&key) {
            return Ok(node);
        }
        check_pairs(self.nodes.len() + 1)?;
        let node = self.draft.mention(name, line)?;
        self.nodes.insert(key, node);
        Ok(node)
    }

    fn add(
        &mut self,
        name: &str,
        cells: &[String],
        scale: &Scale,
        line: usize,
    ) -> Result<(), Error> {
        // A footnote, such as the matrix's source.
        if cells.is_empty() && !self.nodes.contains_key(&loose(name)) {
            return Ok(());
        }
        let (from, name) = (self.node(name, line)?, excerpt(name));
        if cells.len() > self.columns.len() {
            let (cells, columns) = (cells.len(), self.columns.len());
            let cause = format!("the row of `{name}` has {cells} delays, for {columns} columns");
            return Err(Error::new(cause, "name every column, and write decimals with a point"));
        }
        let mut delays = Vec::new();
        for (cell, to) in
            cells.iter().zip(&self.columns).filter_map(|(cell, to)| Some((cell, (*to)?)))
        {
            let delay = if is_gap(cell) { Ok(None) } else { scale.delay(cell) };
            let delay = delay.map_err(|error| {
                let to = excerpt(&self.draft.graph.nodes[to].id);
                Error::new(format!("from `{name}` to `{to}`: {}", error.cause), error.fix)
            })?;
            // Zeros stand for the pairs that were not measured, or fill the other triangle.
            let delay = delay.filter(|&delay| delay > 0);
            self.has_bare_numbers |= delay.is_some() && is_number(cell);
            delays.push(delay);
        }
        match self.rows.insert(from, delays) {
            Some(_) => Err(Error::new(format!("`{name}` has two rows"), "keep one of them")),
            None => Ok(()),
        }
    }

    fn finish(self, scale: &Scale, line: usize) -> Result<Draft, Error> {
        let (mut draft, count) = (self.draft, self.nodes.len());
        let delay = |from: usize, to: usize| *self.rows.get(&from)?.get(to)?;
        let (mut asymmetry, mut missing) = (Asymmetry::default(), 0);
        for (from, to) in (0..count).flat_map(|from| (from + 1..count).map(move |to| (from, to))) {
            let (there, back) = (delay(from, to), delay(to, from));
            let Some((there, back)) = there.or(back).zip(back.or(there)) else {
                missing += 1;
                continue;
            };
            asymmetry.see([from, to], [there, back]);
            let edge = draft.graph.edges.len();
            draft.join_bare([from, to], false, line)?;
            draft.graph.edges[edge].link.delay_ns = Some(there.midpoint(back));
        }
        let both =
            (0..self.columns.iter().flatten().count()).filter(|node| self.rows.contains_key(node));
        let lone = count - both.count();
        let notes = [
            (self.has_bare_numbers && scale.unit.is_none())
                .then(|| "the matrix names no unit, so its numbers were read in ms".to_owned()),
            (!scale.one_way && !scale.round_trip).then(|| {
                "the delays were read as one-way; if they are round trips, write `RTT` in the corner".to_owned()
            }),
            scale.halving(),
            asymmetry.note(|node| excerpt(&draft.graph.nodes[node].id)),
            (0..count).any(|node| delay(node, node).is_some())
                .then(|| "the diagonal was not used, as a node needs no link to itself".to_owned()),
        ];
        for note in notes.into_iter().flatten() {
            draft.graph.note_on(Some(LinkKey::Delay), note);
        }
        if missing > 0 {
            draft.note(format!(
                "pairs with no delay, or 0, in either direction ({missing}) have no link"
            ));
        }
        if lone > 0 {
            draft.note(format!(
                "some names ({lone}) have only a row or only a column; check their spelling"
            ));
        }
        Ok(draft)
    }
}
