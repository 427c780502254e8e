//! Everything that happens because time has passed, checked once a tick.

use super::Node;
use crate::generation::Stage;
use crate::protocol::Plan;
use crate::{Event, SimDuration, SimTime};

impl Node {
    /// Tells the node the time. It is harmless to call this early.
    pub fn handle_timeout(&mut self, now: SimTime) {
        if self.next_tick().is_none_or(|tick| now < tick) {
            return;
        }
        let Some(last_tick) = self.last_tick.replace(now) else {
            return (0..self.window.len())
                .for_each(|consumer| self.open_ahead(now, consumer, &(0..0)));
        };
        let timing = self.protocol.timing;
        if !self.protocol.settings.feedback {
            // With nobody to ask, the schedule says when a generation has had its chance.
            let due = now.as_nanos() / timing.generation.as_nanos();
            let floor = due.saturating_sub((2 * u64::from(timing.window)).div_ceil(3));
            self.move_floor(now, 0, floor.try_into().unwrap_or(u32::MAX));
            self.stale.extend(self.timed.from(0));
            return self.touch_where(|state| state.signing == Stage::Due);
        }
        self.stale.extend(self.timed.from(0));
        if self.window.abandon(now, timing.abandon()) {
            self.touch_where(|state| state.signing == Stage::Due);
        }
        match self.protocol.plan {
            Plan::Flow(_) => {
                self.time_silent_links(now - last_tick);
                self.give_up_on_the_plan(now, timing.round_trip(timing.depth) * 2);
            }
            // Trees have no repairs of their own to wait for.
            Plan::Tree(_) => self.give_up_on_the_plan(now, timing.round_trip(timing.depth)),
            Plan::Gossip(_) => {
                self.pull_what_gossip_missed(now);
                self.update_own_floor(now);
            }
        }
        self.refresh_stale(now);
        self.send_reports(now);
    }

    pub(super) fn next_tick(&self) -> Option<SimTime> {
        let Some(last) = self.last_tick else { return Some(SimTime::ZERO) };
        let tick = self.protocol.timing.tick;
        if !self.protocol.settings.feedback {
            return (self.window.lowest_floor() < self.protocol.generations).then(|| last + tick);
        }
        // A node to which nothing happens speaks ever more rarely, so a long outage costs little.
        // On very lossy links, where a hop is many ticks, long silences are normal.
        const LEAST_QUIET_TICKS: usize = 32;
        let quiet = last - self.last_activity;
        if quiet <= tick * LEAST_QUIET_TICKS {
            return Some(last + tick);
        }
        let ticks_per_hop = self.protocol.timing.hop.as_nanos() / tick.as_nanos();
        let quiet_ticks = ticks_per_hop.saturating_mul(4).max(LEAST_QUIET_TICKS as u64) as usize;
        Some(last + tick.max(quiet / quiet_ticks))
    }

    fn time_silent_links(&mut self, elapsed: SimDuration) {
        // Generations that no input has reached yet are not late.
        let awaited = self
            .generations
            .iter()
            .find(|(_, state)| state.lanes.iter().any(|lane| lane.input.wanted));
        let Some(last) = awaited.map(|(&first, _)| first.max(self.frontier)) else { return };
        for port in 0..self.ports.len() {
            let is_awaited =
                self.generations.range(..=last).any(|(_, state)| state.lanes[port].input.wanted);
            if is_awaited && self.ports[port].waiting == 0 {
                self.judge(port, |health| health.awaited(elapsed));
            }
        }
    }

    /// A sink that stands still asks everyone for its oldest generation, and for twice as many each
    /// time that it stops again before the plan has delivered one.
    fn give_up_on_the_plan(&mut self, now: SimTime, patience: SimDuration) {
        let (timing, floor) = (self.protocol.timing, self.finished.floor());
        let Some(oldest) = self.generations.get(&floor).filter(|_| self.is_sink()) else { return };
        let patience = if self.rescued == 0 { patience } else { timing.skew(timing.depth) };
        if !oldest.gave_up && now - oldest.last_gain.max(self.finished_at) > patience {
            self.rescued = (2 * self.rescued).clamp(1, timing.window);
            (floor..floor + self.rescued).for_each(|generation| self.give_up(now, generation));
        }
    }

    fn pull_what_gossip_missed(&mut self, now: SimTime) {
        let (timing, floor) = (self.protocol.timing, self.finished.floor());
        let mut missed = Vec::new();
        for (&generation, state) in self.generations.range(floor..=floor.max(self.frontier)) {
            let is_late = if state.buffer.rank() > 0
                || state.lanes.iter().any(|lane| lane.input.counted > 0)
            {
                now - state.last_gain > timing.hop
            } else {
                let passed_over = generation < self.frontier || generation == floor;
                passed_over
                    && now - state.last_gain.max(self.finished_at) > timing.skew(timing.depth)
            };
            let is_doubtful = |port: usize| self.ports[port].health.is_distrusted();
            if is_late && state.waiting.iter().all(|arrival| is_doubtful(arrival.port)) {
                missed.push(generation);
            }
        }
        missed.into_iter().for_each(|generation| self.give_up(now, generation));
    }

    fn give_up(&mut self, now: SimTime, generation: u32) {
        let size = self.protocol.settings.generation_size;
        let Some(state) = self.generations.get_mut(&generation) else { return };
        if !state.gave_up
            && state.buffer.rank() < size
            && self.protocol.own_rows(self.id, generation) < size
        {
            state.gave_up = true;
            self.last_activity = now;
            self.events.push_back(Event::Urgent { generation });
            self.touch(generation);
        }
    }
}
