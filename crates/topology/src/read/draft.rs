//! Nodes and edges with their attributes still as text.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::attributes::Attributes;
use super::repeats::Repeats;
use crate::graph::loose;
use crate::limits::check_size;
use crate::text::excerpt;
use crate::{Error, Graph, LinkSpec};

#[derive(Default)]
pub(super) struct Draft {
    pub(super) graph: Graph,
    pub(super) graph_attributes: Attributes,
    pub(super) node_attributes: Vec<Attributes>,
    /// Shared between the edges that one statement makes.
    pub(super) edge_attributes: Vec<Rc<Attributes>>,
    /// Whether `pos` is [longitude, latitude].
    pub(super) pairs_are_degrees: bool,
    pub(super) repeats: Repeats,
    /// Every id in its loose spelling, built when an edge first needs it; `None` if ambiguous.
    loose_ids: BTreeMap<String, Option<usize>>,
    no_attributes: Rc<Attributes>,
}

impl Draft {
    /// Adds a node that must be new.
    pub(super) fn declare(
        &mut self,
        id: &str,
        attributes: Attributes,
        line: usize,
    ) -> Result<(), Error> {
        let count = self.node_attributes.len();
        if self.mention(id, line)? < count {
            let cause = format!("a second node has the id `{}`", excerpt(id));
            return Err(Error::new(cause, "give every node its own id").at(line));
        }
        self.node_attributes[count] = attributes;
        Ok(())
    }

    /// A node's index, in a format in which naming a node creates it.
    pub(super) fn mention(&mut self, id: &str, line: usize) -> Result<usize, Error> {
        let index = self.graph.add_node(id.trim()).map_err(|error| error.at(line))?;
        self.node_attributes.resize_with(self.graph.nodes.len(), Attributes::default);
        Ok(index)
    }

    /// A node's index, once all have been declared.
    pub(super) fn declared(&mut self, id: &str, line: usize) -> Result<usize, Error> {
        if let Some(&index) = self.graph.by_id.get(id.trim()) {
            return Ok(index);
        }
        if self.loose_ids.is_empty() {
            for (index, node) in self.graph.nodes.iter().enumerate() {
                let entry = self.loose_ids.entry(loose(&node.id));
                entry.and_modify(|known| *known = None).or_insert(Some(index));
            }
        }
        match self.loose_ids.get(&loose(id)) {
            Some(&Some(index)) => Ok(index),
            _ if self.graph.nodes.is_empty() => {
                Err(Error::new("the file has an edge but no nodes", "list the nodes too").at(line))
            }
            _ => self.graph.find(id).map_err(|error| error.at(line)),
        }
    }

    pub(super) fn join(
        &mut self,
        [from, to]: [usize; 2],
        directed: bool,
        attributes: Rc<Attributes>,
        line: usize,
    ) -> Result<(), Error> {
        self.graph.join(from, to, directed, LinkSpec::default()).map_err(|error| error.at(line))?;
        self.edge_attributes.push(attributes);
        Ok(())
    }

    /// Adds an edge about which the file says nothing more.
    pub(super) fn join_bare(
        &mut self,
        ends: [usize; 2],
        directed: bool,
        line: usize,
    ) -> Result<(), Error> {
        self.join(ends, directed, self.no_attributes.clone(), line)
    }

    /// Adds those of `count` nodes, numbered from `first`, that are new.
    pub(super) fn number_nodes(
        &mut self,
        first: usize,
        count: usize,
        line: usize,
    ) -> Result<(), Error> {
        check_size(count, 0).map_err(|error| error.at(line))?;
        (first..first + count).try_for_each(|id| self.mention(&id.to_string(), line).map(drop))
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.graph.notes.push(note.into());
    }

    /// Where naming a node creates it, a slip of case or spacing makes a second node: say so.
    pub(super) fn note_near_twins(&mut self) {
        let mut seen = BTreeMap::new();
        let ids = self.graph.nodes.iter().map(|node| node.id.as_str());
        let mut twins = ids.filter_map(|id| Some((seen.insert(loose(id), id)?, id)));
        if let Some((first, second)) = twins.next() {
            let more = match twins.count() {
                0 => String::new(),
                more => format!(" (as do {more} more pairs)"),
            };
            let (first, second) = (excerpt(first), excerpt(second));
            self.note(format!(
                "`{first}` and `{second}` differ only in case or spacing{more} and were read as \
                 two nodes; if they are one, spell them alike"
            ));
        }
    }
}

/// Reads the many spellings of yes and no, and of `directed` and `undirected`.
pub(super) fn is_directed(value: &str, line: usize) -> Result<bool, Error> {
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "y" | "directed" => Ok(true),
        "0" | "false" | "no" | "n" | "undirected" | "mutual" => Ok(false),
        _ => {
            let cause = format!("`{}` does not say whether edges are directed", excerpt(value));
            Err(Error::new(cause, "write `true` or `false`").at(line))
        }
    }
}
