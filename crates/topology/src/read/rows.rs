//! Cuts the text of an edge list or a CSV file into rows and cells, finding out what separates them.

use super::cursor::Cursor;
use super::lines::SAMPLE;
use super::quantity::{is_number, is_quantity, measured_by};
use crate::text::fold;

/// The names of the two columns that hold an edge's ends, folded.
const ENDS: [(&[&str], &[&str]); 2] = [
    (
        &["source", "from", "src", "origin", "start", "tail", "sender"],
        &["target", "to", "dst", "dest", "destination", "end", "head", "sink", "receiver"],
    ),
    (&["a", "1", "u", "i"], &["b", "z", "2", "v", "j"]),
];

/// What stands between cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Byte(u8),
    Spaces,
}

pub(super) struct Row {
    pub(super) line: usize,
    /// Trimmed, and without the empty ones at the end.
    pub(super) cells: Vec<String>,
    pub(super) comment: bool,
    /// Whether it is a comment only by a `#` that could as well begin a name.
    pub(super) hash_first: bool,
    /// Whether a quotation mark left open has swallowed the lines below.
    pub(super) torn: bool,
}

impl Row {
    /// The columns of the two ends, if this is a header.
    pub(super) fn end_columns(&self) -> Option<[usize; 2]> {
        if self.cells.iter().any(|cell| is_number(cell)) {
            return None;
        }
        let names: Vec<_> = self.cells.iter().map(|cell| end_name(cell)).collect();
        let find = |words: &[&str]| names.iter().position(|name| words.contains(&name.0.as_str()));
        let columns = |(from, to): (&[&str], &[&str])| Some([find(from)?, find(to)?]);
        let titled = self
            .cells
            .iter()
            .any(|cell| super::attributes::Key::new(cell).is_some_and(|key| key.stem.len() > 1));
        // `a b`, `node1 node2` and `source sink` are likely names of nodes too.
        let surely = |ends: &[usize; 2]| {
            titled || !["sink", "receiver"].contains(&names[ends[1]].0.as_str())
        };
        let found =
            columns(ENDS[0]).filter(surely).or_else(|| columns(ENDS[1]).filter(|_| titled))?;
        // A sentence in a comment can hold `from` and `to` anywhere.
        let wordy = found.iter().any(|&at| names[at].1);
        (!self.comment || (found == [0, 1] && (titled || wordy || self.cells.len() <= 3)))
            .then_some(found)
    }

    /// Whether this looks like two names and some quantities.
    pub(super) fn is_plain_edge(&self) -> bool {
        let detail = |cell: &String| cell.is_empty() || is_quantity(cell) || cell.contains('=');
        let arrow = self.cells.get(1).is_some_and(|cell| arrow(cell).is_some());
        let details = self.cells.iter().skip_while(|cell| cell.is_empty());
        self.filled() >= 2 && details.skip(2 + usize::from(arrow)).all(detail)
    }

    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Whether the arrow in `a -> b` or `a -- b` is directed; `None` if the cell is no arrow.
pub(super) fn arrow(cell: &str) -> Option<bool> {
    match cell {
        "->" | "-->" | "→" => Some(true),
        "--" | "<->" | "-" => Some(false),
        _ => None,
    }
}

/// A column's name without words such as `node`, and whether it had any.
fn end_name(cell: &str) -> (String, bool) {
    let folded = fold(cell);
    let fillers = ["node", "vertex", "endpoint", "router", "site", "host", "city", "name"];
    let bare = fillers.iter().fold(folded.clone(), |name, filler| name.replace(filler, ""));
    let bare = bare.strip_suffix("id").unwrap_or(&bare);
    (bare.to_owned(), bare != folded)
}

/// Whether the text starts with what a spreadsheet shows for a formula that failed.
pub(super) fn is_failed_formula(text: &str) -> bool {
    ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"]
        .iter()
        .any(|mark| text.starts_with(mark))
}

/// The separator that finds a header or, failing that, makes the most rows look like edges.
pub(super) fn separator(text: &str) -> Separator {
    let score = |separator: Separator| {
        let sample: Vec<Row> = rows(text, separator).take(SAMPLE).collect();
        let header = sample.iter().any(|row| row.end_columns().is_some());
        let data = || sample.iter().filter(|row| !row.comment);
        // In `a;b;1,5` the comma is no separator, for it leaves another one in a name. Nor is the
        // space in `New York,Boston,fibre`, though it may be in `Perth,WA Hobart,TAS 9`.
        let mixed =
            |row: &&Row| row.cells.iter().take(2).any(|cell| cell.contains([',', ';', '\t', '|']));
        let likely = |row: &&Row| row.is_plain_edge() && (row.filled() > 2 || !mixed(row));
        let edges = data().filter(|row| row.filled() >= 2).count() + data().filter(likely).count();
        let spaced = |row: &&Row| row.cells.first().is_some_and(|cell| cell.contains(' '));
        (
            header,
            edges,
            std::cmp::Reverse((data().filter(mixed).count(), data().filter(spaced).count())),
        )
    };
    let marks = [b'|', b',', b';', b'\t'].into_iter().filter(|mark| text.as_bytes().contains(mark));
    let choices = std::iter::once(Separator::Spaces).chain(marks.map(Separator::Byte));
    choices.max_by_key(|&separator| score(separator)).unwrap_or(Separator::Spaces)
}

/// The rows that are not blank. A comment's cells are those after its mark.
pub(super) fn rows(text: &str, separator: Separator) -> impl Iterator<Item = Row> {
    let mut cursor = Cursor::new(text);
    let mut reader = csv_core::ReaderBuilder::new();
    if let Separator::Byte(mark) = separator {
        reader.delimiter(mark);
    }
    let mut reader = reader.build();
    std::iter::from_fn(move || {
        loop {
            cursor.take_while(|c| c == '\n' || c == ' ');
            let line = cursor.line;
            let first = cursor.rest.lines().next()?;
            let remark = ["#", "%", "//"].iter().find_map(|mark| first.strip_prefix(mark));
            // A spreadsheet may head its column of row numbers with `#`.
            let remark =
                remark.filter(|rest| !rest.starts_with([',', ';']) && !is_failed_formula(first));
            let before = cursor.rest;
            let mut cells = match (separator, remark) {
                (Separator::Spaces, _) => words(remark.unwrap_or(first)),
                (Separator::Byte(mark), Some(remark)) => {
                    remark.split(char::from(mark)).map(tidy).collect()
                }
                (Separator::Byte(_), None) => record(&mut reader, &mut cursor),
            };
            if separator == Separator::Spaces || remark.is_some() {
                cursor.take(first.len());
            }
            cells.truncate(
                cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
            );
            if !cells.is_empty() {
                let raw = &before[..before.len() - cursor.rest.len()];
                let torn = raw.trim_end().contains('\n') && raw.matches('"').count() % 2 == 1;
                let hash_first = first.starts_with('#')
                    && remark.is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
                return Some(Row { line, cells, comment: remark.is_some(), hash_first, torn });
            }
        }
    })
}

/// One CSV record, which may run over several lines inside quotes.
fn record(reader: &mut csv_core::Reader, cursor: &mut Cursor) -> Vec<String> {
    use csv_core::ReadFieldResult::{End, Field, InputEmpty, OutputFull};
    let (mut cells, mut cell, mut buffer) = (Vec::new(), Vec::new(), [0; 256]);
    let (bytes, mut at) = (cursor.rest.as_bytes(), 0);
    let mut fresh = true;
    loop {
        // People put a space before a quoted cell.
        at += bytes[at..].iter().take_while(|&&byte| fresh && byte == b' ').count();
        let (result, read, written) = reader.read_field(&bytes[at..], &mut buffer);
        at += read;
        cell.extend_from_slice(&buffer[..written]);
        fresh = matches!(result, Field { .. });
        if fresh {
            cells.push(tidy(&String::from_utf8_lossy(&std::mem::take(&mut cell))));
        }
        match result {
            Field { record_end: true } | End => break,
            Field { .. } | InputEmpty | OutputFull => {}
        }
    }
    cursor.take(at);
    // networkx does not quote its dictionaries, whatever the separator.
    if let Some(open) = cells.iter().skip(2).position(|cell| cell.starts_with('{'))
        && cells.last().is_some_and(|cell| cell.ends_with('}'))
    {
        let text = cells.split_off(2 + open).join(",");
        cells.extend(dictionary(&text));
    }
    cells
}

/// Python's `{'delay': 3}` as `delay=3`.
fn dictionary(text: &str) -> impl Iterator<Item = String> {
    let unquoted = |text: &str| {
        // numpy prints its numbers as `np.float64(3.0)`.
        let number = text.trim_start().strip_prefix("np.").and_then(|call| call.split_once('('));
        let text = number.map_or(text, |(_, rest)| rest.split(')').next().unwrap_or(rest));
        text.trim_matches(|c: char| c.is_whitespace() || "'\"{}".contains(c)).to_owned()
    };
    // A comma before a digit is within a value.
    let ends = text.match_indices(',').map(|(at, _)| at);
    let ends = ends.filter(|at| !text[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
    let pairs = ends
        .chain([text.len()])
        .scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    let pairs = pairs.filter_map(|pair| pair.split_once(':'));
    pairs.map(move |(name, value)| format!("{}={}", unquoted(name), unquoted(value)))
}

/// Trims a cell, and drops what a spreadsheet adds to keep it as text, and invisible characters.
fn tidy(cell: &str) -> String {
    let cell = cell.replace(['\u{200b}', '\u{feff}'], "").replace('\u{a0}', " ");
    let cell = cell.trim();
    cell.strip_prefix("=\"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell).to_owned()
}

/// Splits at white space, keeping quoted names whole and units with their numbers. networkx's
/// `{'delay': 3}` becomes `delay=3`.
pub(super) fn words(line: &str) -> Vec<String> {
    let mut cursor = Cursor::new(line);
    let mut words: Vec<String> = Vec::new();
    loop {
        cursor.take_while(char::is_whitespace);
        if cursor.rest.is_empty() || (words.len() >= 2 && cursor.rest.starts_with('#')) {
            return words;
        } else if words.len() >= 2 && cursor.eat("{") {
            words.extend(dictionary(cursor.rest));
            return words;
        }
        let mut word = String::new();
        while cursor.rest.starts_with(|c: char| !c.is_whitespace()) {
            word += cursor.take_while(|c| !c.is_whitespace() && c != '"');
            if cursor.eat("\"") {
                word += cursor.take_while(|c| c != '"');
                cursor.eat("\"");
            }
        }
        let count = words.len();
        let follows_number = |last: &str| is_number(last.rsplit('=').next().unwrap_or(last));
        match words.last_mut() {
            Some(last)
                if count > 2
                    && (word.starts_with(['(', '['])
                        || measured_by(&word).is_some() && follows_number(last)) =>
            {
                last.extend([" ", &word]);
            }
            _ => words.push(tidy(&word)),
        }
    }
}
