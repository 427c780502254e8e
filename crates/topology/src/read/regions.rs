//! A matrix of one-way delays between named regions, as a spreadsheet saves it.

use super::delays::{Asymmetry, Scale, is_weight};
use super::quantity;
use super::rows::{Row, Separator, rows};
use crate::graph::loose;
use crate::limits::{MAX_MATRIX_BYTES, MAX_REGIONS};
use crate::text::{self, excerpt};
use crate::{Error, Regions, units};

const LAYOUT: &str = "the first row and the first column name the regions, as in `,eu,us`, then \
                      `eu,5,70`, then `us,70,5`";
/// Keeps the sum of the weights finite.
const MOST_WEIGHT: f64 = 1e15;

impl Regions {
    /// Reads a CSV file whose first row and first column name the regions, in any order.
    ///
    /// A delay without a unit is in that of the corner cell, as in `Delay (us)`, or else in ms, and
    /// it is halved if that cell says `RTT`. An empty cell takes the delay of the other direction. A column `weight` says how likely a node
    /// is to be in each region; without it, all are alike.
    ///
    /// ```
    /// use morpho_topology::Regions;
    ///
    /// let regions = Regions::parse(b";Weight;eu;us\r\neu;3;2,5;70\r\nus;1;;4\r\n", "delays.csv")?;
    /// assert_eq!((regions.delay_ns(0, 0), regions.delay_ns(1, 0)), (2_500_000, 70_000_000));
    /// # Ok::<(), morpho_topology::Error>(())
    /// ```
    pub fn parse(bytes: &[u8], file_name: &str) -> Result<Self, Error> {
        read(bytes).map_err(|error| Error { file: Some(file_name.to_owned()), ..error })
    }
}

fn read(bytes: &[u8]) -> Result<Regions, Error> {
    if bytes.len() as u64 > MAX_MATRIX_BYTES {
        let limit = units::format_size(MAX_MATRIX_BYTES);
        let cause = format!("the file is larger than the limit of {limit}");
        return Err(Error::new(cause, "use fewer regions"));
    }
    let text = text::decode(bytes)?;
    let mut rows = table(&text, separator(&text));
    let header = rows.next().ok_or_else(|| Error::new("there is no matrix in the file", LAYOUT))?;
    let columns = Columns::new(&header).map_err(|error| error.at(header.line))?;
    let mut lines: Vec<Option<Line>> = columns.regions.iter().map(|_| None).collect();
    for row in rows {
        let (region, line) = columns.read(&row).map_err(|error| error.at(row.line))?;
        if lines[region].replace(line).is_some() {
            let cause = format!("`{}` has two rows", columns.name(region));
            return Err(Error::new(cause, "keep one of them").at(row.line));
        }
    }
    let found = |(region, line): (usize, Option<Line>)| {
        let cause = || format!("`{}` has a column but no row", columns.name(region));
        line.ok_or_else(|| Error::new(cause(), LAYOUT).at(header.line))
    };
    let lines: Vec<Line> = lines.into_iter().enumerate().map(found).collect::<Result<_, _>>()?;
    if lines.iter().all(|line| line.weight == 0.0) {
        return Err(Error::new("every weight is 0", "give some region a positive one"));
    }
    let delays_ns = fill_in(&columns, &lines)?;
    let mut asymmetry = Asymmetry::default();
    for (from, to) in (0..delays_ns.len()).flat_map(|to| (0..to).map(move |from| (from, to))) {
        asymmetry.see([from, to], [delays_ns[from][to], delays_ns[to][from]]);
    }
    let notes = [columns.scale.halving(), asymmetry.note(|region| columns.name(region))];
    Ok(Regions {
        notes: notes.into_iter().flatten().collect(),
        names: columns.regions.iter().map(|column| column.name.clone()).collect(),
        weights: lines.iter().map(|line| line.weight).collect(),
        delays_ns,
    })
}

/// The rows from the header on. A title, or a spreadsheet's `sep=;`, may come before it.
fn table(text: &str, separator: Separator) -> impl Iterator<Item = Row> {
    rows(text, separator).filter(|row| !row.comment).skip_while(|row| row.cells.len() < 2)
}

/// A decimal comma does not appear in the header, so the header decides.
fn separator(text: &str) -> Separator {
    let width = |&separator: &Separator| {
        let mut widths = table(text, separator).map(|row| row.cells.len());
        let (header, first_row) = (widths.next(), widths.next());
        (first_row > Some(1), header)
    };
    let marks = [b'|', b',', b';', b'\t'].map(Separator::Byte);
    marks.into_iter().max_by_key(width).unwrap_or(Separator::Byte(b','))
}

/// What the header says.
struct Columns {
    regions: Vec<Column>,
    weight: Option<usize>,
    scale: Scale,
    width: usize,
}

struct Column {
    at: usize,
    name: String,
    /// The name as rows are matched to it.
    key: String,
}

/// One region's row.
struct Line {
    number: usize,
    weight: f64,
    delays_ns: Vec<Option<u64>>,
}

impl Columns {
    fn new(header: &Row) -> Result<Self, Error> {
        let (scale, width) = (Scale::new(&header.cells[0], ""), header.cells.len());
        let mut columns = Self { regions: Vec::new(), weight: None, scale, width };
        for (at, name) in header.cells.iter().enumerate().skip(1) {
            let key = loose(name);
            if columns.weight.is_none() && is_weight(name) {
                columns.weight = Some(at);
            } else if key.is_empty() {
                return Err(Error::new(format!("column {} has no name", at + 1), LAYOUT));
            } else if columns.regions.iter().any(|column| column.key == key) {
                return Err(Error::new(format!("`{}` heads two columns", excerpt(name)), LAYOUT));
            } else if columns.regions.len() == MAX_REGIONS {
                let cause = format!("there are more than the limit of {MAX_REGIONS} regions");
                return Err(Error::new(cause, "merge those that lie close together"));
            } else {
                columns.regions.push(Column { at, name: name.clone(), key });
            }
        }
        match columns.regions.is_empty() {
            true => Err(Error::new("no column names a region", LAYOUT)),
            false => Ok(columns),
        }
    }

    fn name(&self, region: usize) -> String {
        excerpt(&self.regions[region].name)
    }

    /// A row's region, and what it says.
    fn read(&self, row: &Row) -> Result<(usize, Line), Error> {
        let cell = |at: usize| row.cells.get(at).map_or("", String::as_str);
        let (name, key) = (excerpt(cell(0)), loose(cell(0)));
        let Some(region) = self.regions.iter().position(|column| column.key == key) else {
            let names = self.regions.iter().map(|column| column.name.as_str());
            let fix = match text::nearest(cell(0), names) {
                Some(meant) => format!("did you mean `{}`? Otherwise, {LAYOUT}", excerpt(meant)),
                None => LAYOUT.into(),
            };
            return Err(Error::new(format!("`{name}` has a row but no column"), fix));
        };
        if row.cells.len() > self.width {
            let (cells, width) = (row.cells.len(), self.width);
            let cause = format!("the row of `{name}` has {cells} cells, and the header {width}");
            let fix = "start the header with a corner cell, and write decimals with a point";
            return Err(Error::new(cause, fix));
        }
        let about = |what: String| move |error: Error| Error::new(what + &error.cause, error.fix);
        let delay = |column: &Column| {
            self.scale.delay(cell(column.at)).map_err(|error| {
                about(format!("from `{name}` to `{}`: ", excerpt(&column.name)))(error)
            })
        };
        let weight = self.weight.map_or(Ok(1.0), |at| weight(cell(at)));
        let weight = weight.map_err(about(format!("the weight of `{name}`: ")))?;
        let delays_ns = self.regions.iter().map(delay).collect::<Result<_, _>>()?;
        Ok((region, Line { number: row.line, weight, delays_ns }))
    }
}

fn weight(cell: &str) -> Result<f64, Error> {
    let weight = quantity::split(cell)?.and_then(|(number, unit)| {
        Some(number.parse::<f64>().ok()? * libm::exp10(quantity::share_in(&unit)?.into()))
    });
    weight.filter(|weight| (0.0..=MOST_WEIGHT).contains(weight)).ok_or_else(|| {
        let cause = format!("`{}` is not a number from 0 to {MOST_WEIGHT:e}", excerpt(cell));
        Error::new(cause, "write it like 120, 0.3 or 30%")
    })
}

/// The whole matrix, with each empty cell taken from the other direction.
fn fill_in(columns: &Columns, lines: &[Line]) -> Result<Vec<Vec<u64>>, Error> {
    let between = |from: usize, to: usize| {
        lines[from].delays_ns[to].or(lines[to].delays_ns[from]).ok_or_else(|| {
            let (one, other) = (columns.name(from), columns.name(to));
            let (cause, fix) = match from == to {
                true => (format!("within `{one}`"), "give that between two of its nodes"),
                false => (format!("between `{one}` and `{other}`"), "give it in either direction"),
            };
            Error::new(format!("there is no delay {cause}"), fix).at(lines[from].number)
        })
    };
    (0..lines.len()).map(|from| (0..lines.len()).map(|to| between(from, to)).collect()).collect()
}
