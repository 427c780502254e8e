//! One quantity, summed by frame.

use std::ops::Range;

use morpho_node::SimTime;

use super::frames::Timeline;

const FRAMES: u64 = Timeline::MOST_FRAMES as u64;

/// Frames are a power of two long, so that neighbours merge exactly when the run outgrows them.
pub(super) struct Track {
    shift: u32,
    sums: Vec<u64>,
    /// What reaches past the last frame. It must not lengthen them, as the run may end first.
    later: Vec<Range<u64>>,
}

impl Default for Track {
    fn default() -> Self {
        Self { shift: Timeline::shift_for(0), sums: Vec::new(), later: Vec::new() }
    }
}

impl Track {
    #[inline]
    pub(super) fn add(&mut self, now: SimTime, amount: u64) {
        self.reach(now.as_nanos());
        self.credit(now.as_nanos() >> self.shift, amount);
    }

    /// Credits each frame with the nanoseconds that it shares with `span`.
    #[inline]
    pub(super) fn cover(&mut self, now: SimTime, span: Range<SimTime>) {
        self.reach(now.as_nanos());
        let (start, end) = (span.start.as_nanos(), span.end.as_nanos());
        match self.sums.get_mut((start >> self.shift) as usize) {
            Some(sum) if start <= end && (start ^ end) >> self.shift == 0 => {
                *sum = sum.saturating_add(end - start)
            }
            _ => self.spread(start..end),
        }
    }

    /// The sums in the frames of a run that ended at this time.
    pub(super) fn finish(mut self, ended_at: SimTime) -> Vec<u64> {
        let last = ended_at.as_nanos().saturating_sub(1);
        self.reach(last);
        self.sums.truncate((last >> self.shift) as usize + 1);
        self.sums
    }

    #[inline]
    fn reach(&mut self, now: u64) {
        if now >> self.shift >= FRAMES {
            self.lengthen(Timeline::shift_for(now));
        }
    }

    #[cold]
    fn lengthen(&mut self, shift: u32) {
        let merged = 1_usize.checked_shl(shift - self.shift).unwrap_or(usize::MAX);
        let sum = |frames: &[u64]| frames.iter().copied().fold(0, u64::saturating_add);
        (self.shift, self.sums) = (shift, self.sums.chunks(merged).map(sum).collect());
        for span in std::mem::take(&mut self.later) {
            self.spread(span);
        }
    }

    #[inline(never)]
    fn spread(&mut self, Range { mut start, end }: Range<u64>) {
        while start < end {
            let frame = start >> self.shift;
            if frame >= FRAMES {
                return self.later.push(start..end);
            }
            let stop = (start | ((1 << self.shift) - 1)).saturating_add(1).min(end);
            self.credit(frame, stop - start);
            start = stop;
        }
    }

    #[inline]
    fn credit(&mut self, frame: u64, amount: u64) {
        let frame = frame as usize;
        if frame >= self.sums.len() {
            self.sums.resize(frame + 1, 0);
        }
        self.sums[frame] = self.sums[frame].saturating_add(amount);
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;

    #[test]
    fn sums_are_those_of_frames_that_had_their_length_from_the_start() {
        for seed in 0..200 {
            let mut stream = Stream::new(seed, "test", 0);
            let (mut track, mut spans, mut now) = (Track::default(), Vec::new(), 0);
            for _ in 0..stream.below(100) {
                let [wait, delay, length] = [24, 24, 40].map(|most| {
                    let bits = stream.below(most);
                    stream.below(1 << bits)
                });
                now += wait;
                let [start, end] = [now + delay, now + delay + length];
                let [at, from, to] = [now, start, end].map(SimTime::from_nanos);
                track.cover(at, from..to);
                track.add(at, 1);
                spans.extend([start..end, now..now + 1]);
            }
            let ended_at = SimTime::from_nanos(now + 1 + stream.below(now + 1));
            let Timeline { frame, frames, .. } = Timeline::new(ended_at, Vec::new());
            let (length, mut sums) = (frame.as_nanos(), track.finish(ended_at));
            assert!(frames <= 80 && (frames > 40 || length == 1024), "{frames}");
            assert!(sums.len() <= frames && length * frames as u64 >= ended_at.as_nanos());
            sums.resize(frames, 0);
            for (sum, start) in sums.into_iter().zip((0..).map(|frame| frame * length)) {
                let shared = |span: &Range<u64>| {
                    span.end.min(start + length).saturating_sub(span.start.max(start))
                };
                assert_eq!(sum, spans.iter().map(shared).sum::<u64>(), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_span_without_an_end_fills_a_run_of_any_length() {
        for end in [1, 1 << 40, u64::MAX] {
            let mut track = Track::default();
            track.cover(SimTime::ZERO, SimTime::ZERO..SimTime::NEVER);
            let ended_at = SimTime::from_nanos(end);
            assert_eq!(track.finish(ended_at).len(), Timeline::new(ended_at, Vec::new()).frames);
        }
    }
}
