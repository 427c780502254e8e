//! Lists of public points, summed side by side so that their additions share inversions.

use super::coordinate::Coordinate;
use super::lanes::{FastLanes, Lanes};
use super::point::{Addition, Affine, Jacobian, add_in_batch, normalise};

/// Names a stored point, perhaps negated, perhaps times z^2.
#[derive(Clone, Copy, Default)]
pub(super) struct TableRef {
    pub(super) index: u32,
    pub(super) negative: bool,
    pub(super) high: bool,
}

/// Lists of points to be summed, stored one after another.
pub(super) struct Lists<F> {
    points: Vec<Affine<F>>,
    /// Each list's start and length.
    spans: Vec<(usize, usize)>,
}

impl<F: Coordinate> Lists<F> {
    /// Sorts `entries` into `count` lists; each comes with the number of its list.
    pub(super) fn gather(count: usize, entries: &[(u32, TableRef)], stored: &[Affine<F>]) -> Self {
        let mut spans = vec![(0, 0); count];
        for (list, _) in entries {
            spans[*list as usize].1 += 1;
        }
        let mut next = 0;
        for (start, length) in &mut spans {
            *start = next;
            next += std::mem::take(length);
        }
        let mut sorted = vec![TableRef::default(); entries.len()];
        for (list, entry) in entries {
            let (start, length) = &mut spans[*list as usize];
            sorted[*start + *length] = *entry;
            *length += 1;
        }
        // A loop that only copies lets the cache misses of a large table overlap.
        let mut points: Vec<_> = sorted.iter().map(|entry| stored[entry.index as usize]).collect();
        for (point, entry) in points.iter_mut().zip(sorted) {
            if entry.high {
                point.x.scale_in_place(&F::CUBE_ROOT);
            }
            if entry.negative != entry.high {
                point.y = -point.y;
            }
        }
        Self { points, spans }
    }

    /// Cuts `points` into lists of one length.
    pub(super) fn of_length(length: usize, points: Vec<Affine<F>>) -> Self {
        let spans = (0..points.len()).step_by(length).map(|start| (start, length)).collect();
        Self { points, spans }
    }

    /// Halves every list, round after round, while a round has at least `least` additions.
    fn shorten(&mut self, least: usize) {
        let mut additions = Vec::with_capacity(self.points.len() / 2);
        while self.spans.iter().map(|span| span.1 / 2).sum::<usize>() >= least {
            for (start, length) in &mut self.spans {
                let last = (*start + *length).wrapping_sub(1);
                additions.extend((0..*length / 2).map(|i| Addition::new(*start + i, last - i)));
                *length = length.div_ceil(2);
            }
            add_in_batch(&mut self.points, &mut additions);
        }
    }

    fn list(&self, index: usize) -> &[Affine<F>] {
        let (start, length) = self.spans[index];
        &self.points[start..start + length]
    }

    fn lists(&self) -> Vec<&[Affine<F>]> {
        (0..self.spans.len()).map(|index| self.list(index)).collect()
    }

    /// Each list's sum.
    pub(super) fn sums(mut self) -> Vec<Affine<F>> {
        if let Some(sums) = Lanes::detect().and_then(|lanes| lanes.sums(&self.lists())) {
            return sums;
        }
        self.shorten(1);
        (0..self.spans.len())
            .map(|index| *self.list(index).first().unwrap_or(&Affine::INFINITY))
            .collect()
    }

    /// As [`horner`](Self::horner), but in affine coordinates, and in lanes if the lists fill them.
    pub(super) fn totals(self, positions: usize) -> Vec<Affine<F>> {
        let fills_lanes = self.points.len() >= 2 * self.spans.len();
        if let Some(lanes) = FastLanes::detect().filter(|_| fills_lanes) {
            return lanes.horner(&self.lists(), positions);
        }
        let mut sums = Vec::new();
        self.horner(positions, &mut sums);
        normalise(&sums)
    }

    /// For each run of `positions` lists, the sum of list i's points times 2^i.
    pub(super) fn horner(mut self, positions: usize, results: &mut Vec<Jacobian<F>>) {
        // An affine addition saves five multiplications over a mixed one.
        self.shorten(F::INVERSION_COST / 5);
        for first in (0..self.spans.len()).step_by(positions) {
            let mut sum = Jacobian::INFINITY;
            for index in (first..first + positions).rev() {
                sum.double();
                for point in self.list(index) {
                    sum.add_affine(point);
                }
            }
            results.push(sum);
        }
    }
}
