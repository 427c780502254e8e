//! The way of every packet of one generation, in any mode.

use crate::SimDuration;
use crate::pick::{Merge, Name};

/// How a node comes by a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Own,
    Hop(u32),
    Merge(u32),
}

/// One packet crossing one arc.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub(crate) arc: usize,
    pub(crate) name: Name,
    pub(crate) origin: Origin,
    /// The longest that the packet may take from its source to the arc's head.
    pub(crate) due: SimDuration,
}

#[derive(Clone)]
pub(crate) struct Mix {
    pub(crate) node: usize,
    pub(crate) merge: Merge,
    pub(crate) origins: Vec<Origin>,
}

/// No packet enters a node twice, and a hop comes after all that it depends on.
#[derive(Clone, Default)]
pub(crate) struct Phase {
    pub(crate) hops: Vec<Hop>,
    pub(crate) mixes: Vec<Mix>,
    by_arc: Vec<u32>,
    by_node: Vec<u32>,
}

impl Phase {
    pub(super) fn new(hops: Vec<Hop>, mixes: Vec<Mix>) -> Self {
        let mut by_arc: Vec<u32> = (0..hops.len() as u32).collect();
        by_arc.sort_by_key(|&at| hops[at as usize].arc);
        let mut by_node: Vec<u32> = (0..mixes.len() as u32).collect();
        by_node.sort_by_key(|&at| mixes[at as usize].node);
        Self { hops, mixes, by_arc, by_node }
    }

    pub(crate) fn on(&self, arc: usize) -> impl Iterator<Item = &Hop> {
        let start = self.by_arc.partition_point(|&at| self.hops[at as usize].arc < arc);
        let hops = self.by_arc[start..].iter().map(|&at| &self.hops[at as usize]);
        hops.take_while(move |hop| hop.arc == arc)
    }

    pub(crate) fn hop(&self, arc: usize, name: Name) -> Option<&Hop> {
        self.on(arc).find(|hop| hop.name == name)
    }

    pub(crate) fn merges_at(&self, node: usize) -> impl Iterator<Item = &Merge> {
        let start = self.by_node.partition_point(|&at| self.mixes[at as usize].node < node);
        let mixes = self.by_node[start..].iter().map(|&at| &self.mixes[at as usize]);
        mixes.take_while(move |mix| mix.node == node).map(|mix| &mix.merge)
    }

    /// Whether a hop's packet, or anything merged into it, has first to cross such an arc.
    pub(crate) fn depends_on(&self, hop: &Hop, is_such: impl Fn(usize) -> bool) -> bool {
        let (mut open, mut seen) = (vec![hop.origin], vec![false; self.mixes.len()]);
        while let Some(origin) = open.pop() {
            match origin {
                Origin::Hop(at) if is_such(self.hops[at as usize].arc) => return true,
                Origin::Hop(at) => open.push(self.hops[at as usize].origin),
                Origin::Merge(at) if !std::mem::replace(&mut seen[at as usize], true) => {
                    open.extend(&self.mixes[at as usize].origins);
                }
                _ => {}
            }
        }
        false
    }
}
