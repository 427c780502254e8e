//! Matrix Market (Boisvert, Pozo and Remington 1996), read as an adjacency matrix. Nodes count from 1.

use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line, miscount};
use super::repeats::Repeats;
use crate::Error;
use crate::limits::check_size;
use crate::text::excerpt;

pub(super) const FORMAT: Format = Format {
    name: "matrix-market",
    summary: "Matrix Market",
    extensions: &[],
    sign: Sign::Signature(|text| banner(text).is_some()),
    read,
};

const BANNER: &str =
    "start the file with `%%MatrixMarket matrix coordinate pattern symmetric`, or the like";

/// Network Repository writes one `%` in place of two.
fn banner(text: &str) -> Option<Line<'_>> {
    let mut comments =
        lines::filled(text).take(lines::SAMPLE).map_while(|line| Some((line, line.comment()?)));
    let found = comments.find(|(_, comment)| {
        let start = comment.trim_start_matches('%').trim_start().get(..12);
        start.is_some_and(|start| start.eq_ignore_ascii_case("MatrixMarket"))
    });
    found.map(|(line, _)| line)
}

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    /// Only the lower triangle is listed.
    Symmetric,
    /// And not even the diagonal.
    Skew,
}

fn read(source: &Source) -> Result<Draft, Error> {
    let banner = banner(source.text).ok_or_else(|| Error::new("the file has no banner", BANNER))?;
    let (mut dense, mut symmetry) = (false, Symmetry::General);
    for word in banner.fields().skip(1) {
        match word.to_lowercase().as_str() {
            "array" => dense = true,
            "symmetric" | "hermitian" => symmetry = Symmetry::Symmetric,
            "skew-symmetric" => symmetry = Symmetry::Skew,
            "matrixmarket" | "matrix" | "coordinate" | "general" => {}
            "pattern" | "integer" | "unsigned-integer" | "real" | "double" | "complex" => {}
            _ => {
                let cause = format!("`{}` is no kind of matrix", excerpt(word));
                return Err(Error::new(cause, BANNER).at(banner.number));
            }
        }
    }
    let mut rows = lines::data(source.text);
    let size = rows.next().ok_or_else(|| lines::lacks("the size of its matrix"))?;
    let (nodes, columns, entries) = match (size.counts().as_deref(), dense) {
        (Some(&[nodes, columns, entries]), false) => (nodes, columns, entries),
        (Some(&[nodes, columns]), true) => (nodes, columns, 0),
        (_, false) => {
            return Err(size.is_not("a size", "give the rows, columns and entries, as in `4 4 3`"));
        }
        (_, true) => return Err(size.is_not("a size", "give the rows and columns, as in `4 4`")),
    };
    if nodes != columns {
        let cause = format!("the matrix has {nodes} rows and {columns} columns");
        return Err(Error::new(cause, "a graph needs a square one, with a row for each node")
            .at(size.number));
    }
    check_size(nodes, entries).map_err(|error| error.at(size.number))?;
    let mut draft = Draft::default();
    draft.number_nodes(1, nodes, size.number)?;
    draft.repeats = Repeats::Mirrors;
    let mut matrix = Matrix { draft, nodes, symmetry, size_line: size.number, weighted: false };
    if dense {
        matrix.read_array(rows)?
    } else {
        matrix.read_coordinates(rows, entries)?
    }
    if matrix.weighted {
        matrix.draft.note("the entries' values were not used: they have no name or unit");
    }
    Ok(matrix.draft)
}

struct Matrix {
    draft: Draft,
    nodes: usize,
    symmetry: Symmetry,
    size_line: usize,
    /// Whether some entry has another value than 1.
    weighted: bool,
}

impl Matrix {
    fn check_count(&self, announced: usize, listed: usize) -> Result<(), Error> {
        match announced == listed {
            true => Ok(()),
            false => Err(miscount(self.size_line, "entries", announced, listed)),
        }
    }

    fn read_coordinates<'a>(
        &mut self,
        rows: impl Iterator<Item = Line<'a>> + Clone,
        entries: usize,
    ) -> Result<(), Error> {
        self.check_count(entries, rows.clone().count())?;
        for row in rows {
            let ends =
                row.pair().filter(|ends| ends.iter().all(|end| (1..=self.nodes).contains(end)));
            let ends = ends.ok_or_else(|| {
                row.is_not("an entry", &format!("give a row and a column from 1 to {}", self.nodes))
            })?;
            self.weighted |= row.fields().skip(2).any(|value| value.parse() != Ok(1.0));
            self.join(ends.map(|end| end - 1), row)?;
        }
        Ok(())
    }

    /// Every value, column by column. Those that are not 0 are edges.
    fn read_array<'a>(
        &mut self,
        rows: impl Iterator<Item = Line<'a>> + Clone,
    ) -> Result<(), Error> {
        let (nodes, symmetry) = (self.nodes, self.symmetry);
        let top = move |column: usize| match symmetry {
            Symmetry::General => 0,
            Symmetry::Symmetric => column,
            Symmetry::Skew => column + 1,
        };
        self.check_count((0..nodes).map(|column| nodes - top(column)).sum(), rows.clone().count())?;
        let places =
            (0..nodes).flat_map(|column| (top(column)..nodes).map(move |row| [row, column]));
        for (ends, row) in places.zip(rows) {
            // A complex value has two parts.
            let parts: Result<Vec<f64>, _> = row.fields().take(2).map(str::parse).collect();
            let parts = parts.map_err(|_| row.is_not("a value", "give one number on each line"))?;
            if parts.iter().any(|&part| part != 0.0) {
                self.weighted |= parts != [1.0];
                self.join(ends, row)?;
            }
        }
        Ok(())
    }

    fn join(&mut self, ends: [usize; 2], row: Line) -> Result<(), Error> {
        self.draft.join_bare(ends, self.symmetry == Symmetry::General, row.number)
    }
}
