//! What a port has sent of late, for the messages that its peer refuses.

use std::collections::VecDeque;

use crate::pick::{Order, Pick};

/// Messages of one generation with consecutive numbers and, if they have any, consecutive names.
struct Run {
    sequence: u32,
    generation: u32,
    first: Order,
    count: u32,
    /// A bit for each that has been recalled.
    recalled: u32,
}

impl Run {
    #[inline(always)]
    fn pick(&self, at: u32) -> Pick {
        match self.first.pick {
            Pick::Held(name) => Pick::Held(name.wrapping_add(at.into())),
            other => other,
        }
    }
}

pub(super) struct History {
    runs: VecDeque<Run>,
    /// The messages in them, and how many must be kept.
    count: usize,
    kept: usize,
}

impl History {
    pub(super) fn new(kept: usize) -> Self {
        Self { runs: VecDeque::new(), count: 0, kept }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, sequence: u32, generation: u32, order: &Order) {
        self.count += 1;
        let goes_on = |run: &&mut Run| {
            (run.sequence.wrapping_add(run.count), run.generation) == (sequence, generation)
                && (run.pick(run.count), run.first.class) == (order.pick, order.class)
                && run.count < u32::BITS
        };
        match self.runs.back_mut().filter(goes_on) {
            Some(run) => run.count += 1,
            None => self.begin(Run { sequence, generation, first: *order, count: 1, recalled: 0 }),
        }
    }

    fn begin(&mut self, run: Run) {
        while let Some(old) =
            self.runs.pop_front_if(|it| self.count - it.count as usize > self.kept)
        {
            self.count -= old.count as usize;
        }
        self.runs.push_back(run);
    }

    /// A message's run, and its place in that.
    fn find(&self, sequence: u32) -> Option<(usize, u32)> {
        let run = self.runs.partition_point(|run| run.sequence <= sequence).checked_sub(1)?;
        let Run { sequence: first, count, recalled, .. } = self.runs[run];
        let at = sequence.wrapping_sub(first);
        (at < count && recalled >> at & 1 == 0).then_some((run, at))
    }

    pub(super) fn is_pushed(&self, sequence: u32) -> bool {
        self.find(sequence).is_some_and(|(run, _)| !self.runs[run].first.is_pulled())
    }

    /// A message's generation and order. Each is given once.
    pub(super) fn recall(&mut self, sequence: u32) -> Option<(u32, Order)> {
        let (run, at) = self.find(sequence)?;
        let run = &mut self.runs[run];
        run.recalled |= 1 << at;
        Some((run.generation, Order { pick: run.pick(at), ..run.first }))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use morpho_coding::Stream;

    use super::*;
    use crate::pick::Class;

    #[test]
    fn each_recent_message_is_recalled_once_and_old_ones_go() {
        const KEPT: usize = 100;
        let (mut stream, mut history) = (Stream::new(1, "test", 0), History::new(KEPT));
        let (mut sent, mut sequence, mut generation, mut name) = (BTreeMap::new(), 0, 0, 0);
        for _ in 0..5000 {
            let mut rarely = || stream.chance(0.01);
            sequence += 1 + u32::from(rarely());
            generation += u32::from(rarely());
            name = if rarely() { 0 } else { name + 1 };
            let pick = if rarely() { Pick::Any } else { Pick::Held(name) };
            let class = if rarely() { Class::Routed } else { Class::Pushed };
            let order = Order { port: 0, pick, class };
            history.push(sequence, generation, &order);
            sent.insert(sequence, (generation, order));
            let asked = (sequence + 1).saturating_sub(stream.below(KEPT as u64) as u32);
            assert_eq!(history.recall(asked), sent.remove(&asked));
            assert!(history.count <= KEPT + 64);
        }
    }
}
