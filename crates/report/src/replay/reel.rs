//! The positions of a replay's slider, and the attributes that follow it.

use std::fmt::Write;

use maud::{Markup, html};
use morpho_experiment::{RunResult, replay::Replay};

/// The colours that the parts of a replay share. None carries a meaning alone.
pub(super) const LOAD: &str = "#86b4de";
pub(super) const RANK: &str = "#0b5394";
pub(super) const CPU: &str = "#00876a";
pub(super) const POLLUTION: &str = "#d54a00";
pub(super) const ATTACKER: &str = "#a81d16";

/// Position 0 is the start and each later one a frame's end, but the last sums up the whole run.
pub(crate) struct Reel {
    /// The last position.
    pub last: usize,
    /// The one that is drawn.
    pub shown: usize,
    /// Whether a script is to find what it needs.
    pub is_live: bool,
    frame_s: f64,
    duration_s: f64,
    /// Each gauge's attribute, and its values.
    gauges: Vec<(&'static str, Vec<String>)>,
}

/// A table from small numbers, mostly percentages, to the values of one attribute.
#[derive(Clone, Copy)]
pub(super) struct Gauge(usize);

/// An attribute's value in the picture and, if it ever changes, its element's `data-play`.
pub(super) struct Shown {
    pub value: String,
    pub play: Option<String>,
}

impl Reel {
    /// At the end of the run. Without a replay, there is nothing else.
    pub(super) fn new(result: &RunResult, replay: Option<&Replay>) -> Self {
        let last = replay.map_or(1, |replay| replay.frames.clamp(1, Replay::MOST_FRAMES));
        let frame_s = replay.map_or(result.duration_s, |replay| replay.frame_s);
        let duration_s = result.duration_s;
        Self { last, shown: last, is_live: false, frame_s, duration_s, gauges: Vec::new() }
    }

    pub(super) fn time_s(&self, position: usize) -> f64 {
        if position < self.last { position as f64 * self.frame_s } else { self.duration_s }
    }

    /// The first position that shows what happened at a time.
    pub(crate) fn after(&self, time_s: f64) -> usize {
        ((time_s / self.frame_s) as usize).saturating_add(1).min(self.last)
    }

    pub(super) fn nearest(&self, time_s: f64) -> usize {
        match time_s < self.duration_s {
            true => ((time_s / self.frame_s).round() as usize).min(self.last - 1),
            false => self.last,
        }
    }

    /// A saved series, by position.
    pub(super) fn expand(&self, series: &[u8]) -> Vec<u8> {
        let value = |frame| series.get(frame).or(series.last()).map_or(0, |&it: &u8| it.min(100));
        [0].into_iter().chain((0..self.last).map(value)).collect()
    }

    /// The same for a load, of which the last position shows the mean.
    pub(super) fn with_mean(&self, series: &[u8], mean: f64) -> Vec<u8> {
        let mut values = self.expand(series);
        values[self.last] = percent(mean);
        values
    }

    /// 0 before a time, and 100 from then on.
    pub(super) fn since(&self, time_s: Option<f64>) -> Vec<u8> {
        let first = time_s.map_or(usize::MAX, |time| self.after(time));
        (0..=self.last).map(|position| if position < first { 0 } else { 100 }).collect()
    }

    /// A gauge for shares from 0 to 1. The attribute `text` stands for an element's content.
    pub(super) fn gauge(
        &mut self,
        attribute: &'static str,
        value: impl Fn(f64) -> String,
    ) -> Gauge {
        self.table(attribute, (0..=100).map(|percent| value(f64::from(percent) / 100.0)).collect())
    }

    /// Its last value holds for all greater numbers.
    pub(super) fn table(&mut self, attribute: &'static str, values: Vec<String>) -> Gauge {
        self.gauges.push((attribute, values));
        Gauge(self.gauges.len() - 1)
    }

    /// An attribute with a value of its own at each position.
    pub(super) fn by_position(&mut self, attribute: &'static str, values: Vec<String>) -> Shown {
        let gauge = self.table(attribute, values);
        self.show(gauge, &Vec::from_iter(0..=self.last as u8))
    }

    /// `data-play` is the gauge, and then its number at each position: `7*3` is 7, three times.
    pub(super) fn show(&self, Gauge(gauge): Gauge, numbers: &[u8]) -> Shown {
        let values = &self.gauges[gauge].1;
        let entry = |number: u8| usize::from(number).min(values.len() - 1);
        let runs = || numbers.chunk_by(|&a, &b| entry(a) == entry(b));
        let play = (self.is_live && runs().nth(1).is_some()).then(|| {
            runs().fold(gauge.to_string(), |mut text, run| {
                match run.len() {
                    1 => write!(text, " {}", entry(run[0])),
                    length => write!(text, " {}*{length}", entry(run[0])),
                }
                .ok();
                text
            })
        });
        Shown { value: values[entry(numbers[self.shown])].clone(), play }
    }

    /// Shows `content` wherever a series is above 0.
    pub(super) fn when(
        &self,
        switch: Gauge,
        numbers: &[u8],
        content: impl FnOnce() -> Markup,
    ) -> Markup {
        let Shown { value, play } = self.show(switch, numbers);
        html! {
            @if play.is_some() || numbers[self.shown] > 0 { g display=(value) data-play=[play] { (content()) } }
        }
    }

    /// The gauge that [`Self::when`] takes.
    pub(super) fn switch(&mut self) -> Gauge {
        self.table("display", vec!["none".into(), "inline".into()])
    }

    /// The gauges, for the script. They hold no text of the user's.
    pub(crate) fn tables(&self) -> Markup {
        html! { @for (attribute, values) in &self.gauges { data value=(values.join("|")) data-sets=(attribute) {} } }
    }
}

/// Only nothing is 0.
pub(super) fn percent(share: f64) -> u8 {
    if share > 0.0 { (100.0 * share).round().clamp(1.0, 100.0) as u8 } else { 0 }
}

pub(super) fn ever(series: &[u8]) -> bool {
    series.iter().any(|&value| value > 0)
}
