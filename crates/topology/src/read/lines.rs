//! Lines and their fields, for the formats that need no quoting. Nothing here allocates, so a file
//! can be counted before it is read.

use crate::Error;
use crate::limits::{MAX_EDGES, MAX_NODES, MAX_ROW_BYTES, check_size};
use crate::text::excerpt;

/// How many lines are looked at to tell a file's format and layout.
pub(super) const SAMPLE: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    /// Trimmed, and never empty.
    pub(super) text: &'a str,
}

impl<'a> Line<'a> {
    /// What follows the mark, if this is a comment.
    pub(super) fn comment(self) -> Option<&'a str> {
        ["#", "%", "//"].iter().find_map(|mark| self.text.strip_prefix(mark))
    }

    /// What stands between spaces, tabs, commas or semicolons, up to a comment.
    pub(super) fn fields(self) -> impl Iterator<Item = &'a str> + Clone {
        let fields = self.text.split(separates).filter(|field| !field.is_empty());
        fields.take_while(|field| !field.starts_with('#'))
    }

    /// The first two fields, if they are whole numbers.
    pub(super) fn pair(self) -> Option<[usize; 2]> {
        let mut fields = self.fields().map(whole);
        Some([fields.next()??, fields.next()??])
    }

    /// The fields, if they are a few whole numbers.
    pub(super) fn counts(self) -> Option<Vec<usize>> {
        self.fields().take(8).map(whole).collect()
    }

    pub(super) fn is_not(self, what: &str, fix: &str) -> Error {
        Error::new(format!("`{}` is not {what}", excerpt(self.text)), fix).at(self.number)
    }
}

fn separates(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// The lines that are not blank. A spreadsheet pads lines with its separator.
pub(super) fn filled(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let lines = (1..).zip(text.lines());
    let lines = lines.map(|(number, text)| Line { number, text: text.trim_matches(separates) });
    lines.filter(|line| !line.text.is_empty())
}

/// The lines that are neither blank nor comments.
pub(super) fn data(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    filled(text).filter(|line| line.comment().is_none())
}

/// The comments near the top, without their marks.
pub(super) fn comments(text: &str) -> impl Iterator<Item = &str> + Clone {
    filled(text).take(SAMPLE).filter_map(Line::comment)
}

/// A number of digits alone. One too large to hold is past every limit too.
pub(super) fn whole(field: &str) -> Option<usize> {
    let digits = !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit());
    digits.then(|| field.parse().unwrap_or(usize::MAX))
}

/// Refuses a file of rows that is past a limit under any reading, without looking at all of it.
pub(super) fn check_bounds(text: &str) -> Result<(), Error> {
    const BESIDE_EDGES: usize = MAX_NODES + SAMPLE;
    let rows = data(text).take(BESIDE_EDGES + MAX_EDGES + 1).count();
    check_size(0, rows.saturating_sub(BESIDE_EDGES))?;
    check_lengths(text)
}

pub(super) fn check_lengths(text: &str) -> Result<(), Error> {
    let Some(at) = text.lines().position(|line| line.len() > MAX_ROW_BYTES) else { return Ok(()) };
    let cause = format!("the line is longer than the limit of {MAX_ROW_BYTES} bytes");
    Err(Error::new(cause, "put one edge on each line").at(at + 1))
}

/// For a file that lists another number of things than its line `line` announces.
pub(super) fn miscount(line: usize, what: &str, announced: usize, listed: usize) -> Error {
    let cause = format!("the line announces {announced} {what}, but the file lists {listed}");
    Error::new(cause, "check that the file is whole, or correct the count").at(line)
}

/// For a file that ends before `what`.
pub(super) fn lacks(what: &str) -> Error {
    Error::new(format!("the file ends before {what}"), "check that it is whole")
}
