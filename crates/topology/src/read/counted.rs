//! Files that begin by counting their nodes and edges, and go on as an edge list or, like METIS's,
//! with each node's neighbours.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::lines::{self, Line, miscount, whole};
use super::table;
use crate::Error;
use crate::limits::{MAX_EDGES, MAX_NODES, check_size};

pub(super) const FORMAT: Format = Format {
    name: "counted",
    summary: "counts of the nodes and edges, then the edges",
    extensions: &[],
    sign: Sign::Shape(recognises),
    read,
};

struct Counts {
    nodes: usize,
    /// `None` if one number stands alone, which may count either.
    edges: Option<usize>,
    /// The last line that holds them.
    line: usize,
    /// Whether that line could not be told from an edge with a weight.
    like_an_edge: bool,
}

/// What the first two columns hold.
enum Ids {
    Numbers { least: usize },
    Names { count: usize },
}

fn recognises(text: &str) -> bool {
    Counts::read(text).is_ok_and(|counts| {
        !counts.like_an_edge
            && counts.edges != Some(0)
            && (counts.neighbour_lists(text).is_some() || counts.check(text).is_ok())
    })
}

fn read(source: &Source) -> Result<Draft, Error> {
    let text = source.text;
    let counts = Counts::read(text)?;
    let Counts { nodes, edges, line, .. } = counts;
    check_size(edges.map_or(0, |_| nodes), edges.unwrap_or(0)).map_err(|error| error.at(line))?;
    if let Some(pairs) = counts.neighbour_lists(text) {
        let mut draft = Draft::default();
        draft.number_nodes(1, nodes, line)?;
        for (from, to) in pairs.into_iter().filter(|(from, to)| from < to) {
            draft.join_bare([from - 1, to - 1], false, line)?;
        }
        draft.note("each line was read as the neighbours of the next node, as in METIS");
        return Ok(draft);
    }
    let ids = counts.check(text)?;
    let mut draft = table::read(&Source { text: &counts.blanked(text), ..*source })?;
    let unnamed = nodes.saturating_sub(draft.graph.nodes.len());
    if unnamed > 0 && (edges.is_some() || nodes != draft.graph.edges.len()) {
        match ids {
            Ids::Numbers { least } => draft.number_nodes(least.min(1), nodes, line)?,
            Ids::Names { .. } => {
                draft.note(format!("nodes that no edge names ({unnamed}) were left out"))
            }
        }
    }
    Ok(draft)
}

impl Counts {
    fn read(text: &str) -> Result<Self, Error> {
        let mut lines = lines::data(text);
        let first = lines.next().ok_or_else(|| lines::lacks("its counts"))?;
        let second = lines.next();
        let next_counts = second.and_then(Line::counts).unwrap_or_default();
        let counts = |nodes, edges, line| Self { nodes, edges, line, like_an_edge: false };
        Ok(match (&first.counts().unwrap_or_default()[..], &next_counts[..], second) {
            (&[nodes], &[edges], Some(second)) => counts(nodes, Some(edges), second.number),
            (&[nodes], ..) => counts(nodes, None, first.number),
            (&[nodes, edges], ..) => counts(nodes, Some(edges), first.number),
            // The size of a sparse matrix.
            (&[nodes, columns, edges], ..) if nodes == columns => {
                counts(nodes, Some(edges), first.number)
            }
            (all @ &[nodes, edges, ..], ..) => Self {
                like_an_edge: second.is_none_or(|edge| edge.fields().count() == all.len()),
                ..counts(nodes, Some(edges), first.number)
            },
            _ => {
                let fix = "start the file with two numbers, as in `4 5`";
                return Err(first.is_not("a count of nodes and one of edges", fix));
            }
        })
    }

    fn rows<'a>(&self, text: &'a str) -> impl Iterator<Item = Line<'a>> + Clone + use<'a> {
        let last = self.line;
        lines::data(text).skip_while(move |line| line.number <= last)
    }

    /// Holds the counts against the rows below them.
    fn check(&self, text: &str) -> Result<Ids, Error> {
        let (rows, nodes) = (self.rows(text), self.nodes);
        let listed = rows.clone().count();
        let is_mirrored = || {
            let mut pairs = rows.clone().map(Line::pair);
            let first = pairs.next().flatten();
            first.is_some_and(|[from, to]| pairs.any(|pair| pair == Some([to, from])))
        };
        if let Some(edges) = self.edges
            && listed != edges
            && !(listed == edges.saturating_mul(2) && is_mirrored())
        {
            return Err(miscount(self.line, "edges", edges, listed));
        }
        check_size(0, listed.saturating_sub(1))?;
        let ends = rows.flat_map(|row| row.fields().take(2));
        // `01` is another node than `1`.
        let number = |id: &str| whole(id).filter(|_| id == "0" || !id.starts_with('0'));
        let range = ends.clone().try_fold((usize::MAX, 0), |(least, most), id| {
            number(id).map(|id| (id.min(least), id.max(most)))
        });
        let (ids, needed) = match range {
            Some((least, most)) if most <= nodes => {
                (Ids::Numbers { least }, most.saturating_add(usize::from(least == 0)))
            }
            _ => {
                let count = distinct(ends, nodes.min(MAX_NODES) + 1);
                // Numbers that run past the count are names only if there are just so many.
                let needed = if range.is_some() && count != nodes { usize::MAX } else { count };
                (Ids::Names { count }, needed)
            }
        };
        let fits = match self.edges {
            Some(_) => needed <= nodes,
            None => needed == nodes || listed == nodes,
        };
        match ids {
            _ if fits => Ok(ids),
            Ids::Numbers { .. } => Err(miscount(self.line, "nodes", nodes, needed)),
            Ids::Names { count } => Err(miscount(self.line, "nodes", nodes, count)),
        }
    }

    /// The pairs, if line i lists the neighbours of node i, and they all list it in turn.
    fn neighbour_lists(&self, text: &str) -> Option<BTreeSet<(usize, usize)>> {
        let edges = self.edges.filter(|&edges| edges <= MAX_EDGES && self.nodes <= MAX_NODES)?;
        if self.rows(text).take(self.nodes + 1).count() != self.nodes {
            return None;
        }
        let entries = (1..).zip(self.rows(text)).flat_map(|(node, row)| {
            let fits = move |&other: &usize| other != node && (1..=self.nodes).contains(&other);
            row.fields().map(move |field| Some((node, whole(field).filter(fits)?)))
        });
        let entries: Vec<_> = entries.take(2 * edges + 1).collect::<Option<_>>()?;
        let pairs = BTreeSet::from_iter(entries.iter().copied());
        let mutual = pairs.iter().all(|&(from, to)| pairs.contains(&(to, from)));
        (entries.len() == 2 * edges && pairs.len() == 2 * edges && mutual).then_some(pairs)
    }

    /// The text with empty lines in place of the counts, so that the others keep their numbers.
    fn blanked(&self, text: &str) -> String {
        let counts = Vec::from_iter(lines::data(text).take(2).map(|line| line.number));
        let is_count = |number| number <= self.line && counts.contains(&number);
        let lines = (1..).zip(text.split_inclusive('\n'));
        lines.map(|(number, line)| if is_count(number) { "\n" } else { line }).collect()
    }
}

/// How many different names there are, counted no further than `most`.
fn distinct<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> usize {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(*name)).take(most).count()
}
