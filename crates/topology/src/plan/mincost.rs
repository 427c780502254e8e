//! Min-cost flow by successive shortest paths, on a graph that is built once and solved many times.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Amounts below this are rounding error.
pub(super) const DUST: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Pipe {
    head: usize,
    spare: f64,
    cost: i64,
}

#[derive(Default)]
pub(super) struct MinCost {
    /// Each pipe is followed by its reverse, whose spare capacity is the pipe's flow.
    pipes: Vec<Pipe>,
    leaving: Vec<Vec<usize>>,
    distance: Vec<i64>,
    via: Vec<usize>,
    /// Pipes looked at so far: a measure of effort that is the same on every machine.
    pub(super) work: usize,
}

impl MinCost {
    pub(super) fn add_vertex(&mut self) -> usize {
        self.leaving.push(Vec::new());
        self.distance.push(0);
        self.via.push(0);
        self.leaving.len() - 1
    }

    /// Adds a pipe with no capacity.
    pub(super) fn add(&mut self, tail: usize, head: usize) -> usize {
        for (tail, head) in [(tail, head), (head, tail)] {
            self.leaving[tail].push(self.pipes.len());
            self.pipes.push(Pipe { head, spare: 0.0, cost: 0 });
        }
        self.pipes.len() - 2
    }

    /// Empties a pipe and gives it a capacity and a cost, which must not be negative.
    pub(super) fn set(&mut self, pipe: usize, capacity: f64, cost: i64) {
        (self.pipes[pipe].spare, self.pipes[pipe].cost) = (capacity, cost);
        (self.pipes[pipe + 1].spare, self.pipes[pipe + 1].cost) = (0.0, -cost);
    }

    pub(super) fn flow(&self, pipe: usize) -> f64 {
        self.pipes[pipe + 1].spare
    }

    /// After a `send` that fell short: whether a vertex lies before the cut that stopped it.
    pub(super) fn before_cut(&self, vertex: usize) -> bool {
        self.distance[vertex] != i64::MAX
    }

    /// Sends `amount` through the empty graph at the least cost. Returns whether it all fitted.
    pub(super) fn send(&mut self, from: usize, to: usize, mut amount: f64) -> bool {
        let mut potential = vec![0; self.leaving.len()];
        self.work += self.pipes.len() / 4;
        while amount > 100.0 * DUST {
            if !self.search(from, to, &potential) {
                return false;
            }
            for (potential, &distance) in potential.iter_mut().zip(&self.distance) {
                *potential += distance.min(self.distance[to]);
            }
            let back =
                |&vertex: &usize| (vertex != from).then(|| self.pipes[self.via[vertex] ^ 1].head);
            let vertices = std::iter::successors(Some(to), back).filter(|&vertex| vertex != from);
            let path: Vec<usize> = vertices.map(|vertex| self.via[vertex]).collect();
            let step = path.iter().map(|&pipe| self.pipes[pipe].spare).fold(amount, f64::min);
            for pipe in path {
                self.pipes[pipe].spare -= step;
                self.pipes[pipe ^ 1].spare += step;
            }
            amount -= step;
        }
        true
    }

    fn search(&mut self, from: usize, to: usize, potential: &[i64]) -> bool {
        self.distance.fill(i64::MAX);
        self.distance[from] = 0;
        let mut heap = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((distance, vertex))) = heap.pop() {
            if distance >= self.distance[to] {
                return true;
            }
            if distance > self.distance[vertex] {
                continue;
            }
            self.work += self.leaving[vertex].len();
            for &pipe in &self.leaving[vertex] {
                let Pipe { head, spare, cost } = self.pipes[pipe];
                if spare > DUST {
                    let next = distance + cost + potential[vertex] - potential[head];
                    if next < self.distance[head] {
                        (self.distance[head], self.via[head]) = (next, pipe);
                        heap.push(Reverse((next, head)));
                    }
                }
            }
        }
        false
    }
}
