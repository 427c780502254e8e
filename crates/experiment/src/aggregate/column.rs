//! Finds one column of a CSV file, whatever separates its cells.

use csv::StringRecord;
use morpho_topology::text::excerpt;

use super::{decimal::Decimal, mistake::Mistake};
use crate::error::suggest;

/// A title and notes may stand above the header, on this many lines.
const HEADER_WITHIN: usize = 100;
/// In order of preference. A lone column has none, and its commas belong to its numbers.
const SEPARATORS: [u8; 4] = [b';', b'\t', b'|', b','];
/// What a last row is called that sums up the others.
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "average", "mean", "avg"];

pub(super) struct Column {
    pub(super) name: String,
    /// `None` if it is the file's only column.
    pub(super) separator: Option<u8>,
    /// Each cell that is not empty, after its line.
    pub(super) cells: Vec<(u64, String)>,
}

struct Row {
    line: u64,
    /// Trimmed.
    cells: Vec<String>,
}

impl Row {
    /// How many cells there are, up to the last that is not empty.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Where a name stands: as it is spelt or, failing that, in any letter case.
    fn places(&self, name: &str) -> Vec<usize> {
        let find = |is_it: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..self.cells.len()).filter(|&at| is_it(&self.cells[at])))
        };
        let (exact, lower) = (find(&|cell| cell == name), name.to_lowercase());
        if exact.is_empty() { find(&|cell| cell.to_lowercase() == lower) } else { exact }
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    // The reader counts from where the last row ended, and passes over empty lines.
    let row = move |record: StringRecord| {
        let (start, line) = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line()));
        let empty =
            text.get(start..).map_or(0, |rest| rest.len() - rest.trim_start_matches('\n').len());
        Row { line: line + empty as u64, cells: record.iter().map(tidy).collect() }
    };
    reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok).map(row)
}

/// Without spaces, or the quotes that follow one or keep a cell as text.
fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}');
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
    quoted.and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell).into()
}

/// The column called `name` or, without a name, the only one. It has at most `most` cells.
pub(super) fn find(text: &str, name: Option<&str>, most: usize) -> Result<Column, Mistake> {
    let (separator, header) = match name {
        Some(name) => named_header(text, name.trim())?,
        None => lone_header(text)?,
    };
    let places = name.map_or(vec![0], |name| header.places(name.trim()));
    let name = header.cells.get(places[0]).map_or("1".into(), |name| excerpt(name));
    if let [first, second, ..] = places[..] {
        let cause = format!("columns {} and {} are both called `{name}`", first + 1, second + 1);
        return Err(Mistake::new(cause, "rename one").on_line(header.line));
    }
    let is_alone = header.cells.len() <= 1;
    let empty = |line| {
        let cause = format!("the cell in column `{name}` is empty");
        Mistake::new(cause, "fill it in, or delete the row").on_line(line)
    };
    let (mut cells, mut last) = (Vec::new(), None::<Row>);
    for row in rows(text, separator).filter(|row| row.line > header.line && row.width() > 0) {
        // In a lone column, an empty line between two readings is all that shows of a missing one.
        if let Some(last) = last.filter(|last| is_alone && row.line > last.line + 1) {
            return Err(empty(last.line + 1));
        } else if row.width() > header.cells.len().max(1) {
            let cause = format!(
                "this row has {} cells, and the header has {}",
                row.width(),
                header.cells.len()
            );
            let fix = "put quotes around a cell that holds the separator, such as a decimal comma";
            return Err(Mistake::new(cause, fix).on_line(row.line));
        } else if row.cells.iter().any(|cell| cell.contains('\n'))
            && row.cells.iter().any(|cell| swallows_rows(cell, separator, header.width()))
        {
            let cause = "a quotation mark that opens here takes in the rows below";
            return Err(Mistake::new(cause, "close it, or remove it").on_line(row.line));
        } else if cells.len() == most {
            let cause =
                format!("column `{name}` has more than {most} readings, which is the limit");
            return Err(Mistake::new(cause, "split the file").on_line(row.line));
        }
        let cell = row.cells.get(places[0]).filter(|cell| !cell.is_empty());
        cells.push((row.line, cell.ok_or_else(|| empty(row.line))?.clone()));
        last = Some(row);
    }
    let Some(last) = last else {
        let cause = format!("column `{name}` has no readings");
        return Err(Mistake::new(cause, "put them under the header, one in each row"));
    };
    let is_summary =
        |cell: &&String| SUMMARIES.contains(&cell.to_lowercase().trim_end_matches(':'));
    if let Some(label) = last.cells.iter().find(is_summary) {
        let cause = format!("the last row is called `{label}`, so it seems to be no reading");
        return Err(Mistake::new(cause, "delete it, or rename it if it is one").on_line(last.line));
    }
    Ok(Column { name, separator: (!is_alone).then_some(separator), cells })
}

/// Whether a cell of several lines holds what looks like a whole row.
fn swallows_rows(cell: &str, separator: u8, width: usize) -> bool {
    cell.lines().skip(1).any(|line| line.split(char::from(separator)).count() >= width)
}

/// The row that has the name, under the separator that makes the most of it.
fn named_header(text: &str, name: &str) -> Result<(u8, Row), Mistake> {
    let headers = SEPARATORS.into_iter().rev().filter_map(|separator| {
        let top = rows(text, separator).take(HEADER_WITHIN);
        // A title may be the name too, but a header beside others is the likelier.
        let found = top.filter(|row| !row.places(name).is_empty());
        let found = found.min_by_key(|row| row.width() < 2)?;
        Some((separator, found))
    });
    headers.max_by_key(|(_, header)| header.cells.len()).ok_or_else(|| {
        let fix = match likely_header(text) {
            Some((_, header)) => suggest_among(name, &header),
            None => "the file is empty".into(),
        };
        Mistake::new(format!("there is no column `{}`", excerpt(name)), fix)
    })
}

/// The header of a file with one column. If that starts with a number, an empty row above it.
fn lone_header(text: &str) -> Result<(u8, Row), Mistake> {
    let is_number =
        |cell: &str| ['.', ','].iter().any(|&mark| Decimal::parse(cell, mark).is_some());
    match likely_header(text) {
        None => Err(Mistake::new("the file is empty", "put a header in it, and a reading a row")),
        Some((_, header)) if header.width() > 1 => {
            let fix = format!("set aggregate.column; {}", suggest_among("", &header));
            Err(Mistake::new("the file has several columns", fix).on_line(header.line))
        }
        Some((separator, header)) if is_number(&header.cells[0]) => {
            Ok((separator, Row { line: 0, cells: Vec::new() }))
        }
        Some(found) => Ok(found),
    }
}

/// The first of the widest rows near the top, or else the first row.
fn likely_header(text: &str) -> Option<(u8, Row)> {
    let tops = SEPARATORS.into_iter().flat_map(|separator| {
        rows(text, separator).take(HEADER_WITHIN).map(move |row| (separator, row))
    });
    // Commas in rows of numbers may be decimal marks.
    let has_words = |row: &Row| row.cells.iter().any(|cell| cell.contains(char::is_alphabetic));
    let breadth = |(separator, row): &(u8, Row)| match *separator != b',' || has_words(row) {
        true => row.width(),
        false => 1,
    };
    tops.filter(|(_, row)| row.width() > 0).min_by_key(|found| std::cmp::Reverse(breadth(found)))
}

fn suggest_among(name: &str, header: &Row) -> String {
    let names = header.cells.iter().filter(|cell| !cell.is_empty()).map(|cell| excerpt(cell));
    suggest(name, Vec::from_iter(names).iter().map(String::as_str))
}
