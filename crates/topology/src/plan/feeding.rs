//! Which arcs wait for which. At a node, every arc that brings a sink's flow feeds every arc that
//! takes that flow onward. A cycle in this relation would be a deadlock.

use std::collections::BTreeMap;

use crate::Network;

pub(super) struct Feeding {
    /// Per arc, the arcs that feed it.
    feeders: Vec<Vec<usize>>,
    used: Vec<usize>,
    /// Per arc, the longest chain that ends with it; 0 if it is unused.
    pub(super) depths: Vec<usize>,
}

impl Feeding {
    pub(super) fn new(arc_count: usize) -> Self {
        Self { feeders: vec![Vec::new(); arc_count], used: Vec::new(), depths: vec![0; arc_count] }
    }

    /// Adds one sink's flow, or changes nothing and returns the cycle that it would close.
    pub(super) fn add(&mut self, network: &Network, arcs: &[usize]) -> Result<(), Vec<usize>> {
        let mut inputs = BTreeMap::<usize, Vec<usize>>::new();
        for &arc in arcs {
            inputs.entry(network.head(arc)).or_default().push(arc);
        }
        let used = self.used.len();
        self.used.extend(arcs.iter().filter(|&&arc| self.depths[arc] == 0));
        let mut lengths = Vec::new();
        for &arc in arcs {
            let feeders = &mut self.feeders[arc];
            let known = feeders.len();
            for input in inputs.get(&network.tail(arc)).into_iter().flatten() {
                if !feeders[..known].contains(input) {
                    feeders.push(*input);
                }
            }
            lengths.push(known);
        }
        match self.measure() {
            Ok(depths) => {
                self.depths = depths;
                Ok(())
            }
            Err(cycle) => {
                self.used.truncate(used);
                arcs.iter()
                    .zip(lengths)
                    .for_each(|(&arc, known)| self.feeders[arc].truncate(known));
                Err(cycle)
            }
        }
    }

    /// Every arc's depth, or else a cycle.
    fn measure(&self) -> Result<Vec<usize>, Vec<usize>> {
        const OPEN: usize = usize::MAX;
        let mut depths = vec![0; self.feeders.len()];
        let mut stack = Vec::new();
        for &start in &self.used {
            if depths[start] == 0 {
                stack.push((start, 0));
            }
            while let Some((arc, next)) = stack.pop() {
                let feeders = &self.feeders[arc];
                let Some(&feeder) = feeders.get(next) else {
                    depths[arc] = 1 + feeders.iter().map(|&f| depths[f]).max().unwrap_or(0);
                    continue;
                };
                depths[arc] = OPEN;
                stack.push((arc, next + 1));
                match depths[feeder] {
                    0 => stack.push((feeder, 0)),
                    OPEN => {
                        let chain = stack.iter().map(|&(arc, _)| arc);
                        return Err(chain.skip_while(|&arc| arc != feeder).collect());
                    }
                    _ => {}
                }
            }
        }
        Ok(depths)
    }
}
