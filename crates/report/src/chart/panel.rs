//! Panels, the figures that they make up, and the parts that every kind of chart draws.

use maud::{Markup, html};

use super::{
    axis::Axis,
    text::{self, Label},
};

pub(super) const WIDTH: f64 = 440.0;
pub(super) const FONT: f64 = 13.0;
pub(super) const SMALL_FONT: f64 = 11.5;
const LINE_HEIGHT: f64 = 17.0;
pub(super) const PADDING: f64 = 6.0;
pub(super) const INK: &str = "#1b1f24";
pub(super) const FAINT_INK: &str = "#555d66";
pub(super) const GRID: &str = "#e1e4e8";

/// A measured value, and the interval around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub middle: f64,
    pub interval: Option<(f64, f64)>,
}

impl Value {
    pub(crate) fn exact(middle: f64) -> Self {
        Self { middle, interval: None }
    }

    /// The far end of its interval.
    pub(crate) fn highest(self) -> f64 {
        self.interval.map_or(self.middle, |(_, high)| high)
    }
}

/// A dotted line at a value that the others are judged against.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guide {
    pub name: &'static str,
    pub value: f64,
}

/// One drawn chart, [`WIDTH`] wide.
pub(crate) struct Panel {
    pub(super) height: f64,
    pub(super) body: Markup,
}

impl Panel {
    /// Puts a heading above it, if there is one.
    pub(crate) fn headed(self, heading: &str) -> Self {
        let lines = text::wrap(heading, 1.1 * FONT, WIDTH - 2.0 * PADDING);
        let shift = LINE_HEIGHT * lines.len() as f64;
        let body = html! {
            g font-weight="bold" { (paragraph(&lines, 0.0)) }
            g transform=(translate(0.0, shift)) { (self.body) }
        };
        Self { height: self.height + shift, body }
    }
}

/// Panels with the small print that they share.
pub(crate) struct Figure {
    /// What it shows, for captions and screen readers.
    pub title: String,
    pub panels: Vec<Panel>,
    pub notes: Vec<String>,
}

impl Figure {
    /// All panels in one `<svg>` element.
    pub(crate) fn svg(&self) -> Markup {
        self.svg_of(&self.panels)
    }

    /// An `<svg>` element for each panel, so that a page can flow them.
    pub(crate) fn svg_by_panel(&self) -> impl Iterator<Item = Markup> {
        self.panels.chunks(1).map(|panel| self.svg_of(panel))
    }

    fn svg_of(&self, panels: &[Panel]) -> Markup {
        let columns = if matches!(panels.len(), 2 | 4) { 2 } else { panels.len().clamp(1, 3) };
        let width = WIDTH * columns as f64;
        let mut placed = Vec::new();
        let mut top = 0.0;
        for row in panels.chunks(columns) {
            let lefts = (0..).map(|column| WIDTH * f64::from(column));
            placed.extend(lefts.zip(row).map(|(left, panel)| (translate(left, top), &panel.body)));
            top += row.iter().map(|panel| panel.height).fold(0.0, f64::max);
        }
        let notes = text::wrap(&self.notes.join(" "), SMALL_FONT, width - 2.0 * PADDING);
        let height = (top + LINE_HEIGHT * notes.len() as f64 + PADDING).ceil();
        let title = text::legal(&self.title);
        html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(title)
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size=(FONT) fill=(INK) {
                title { (title) }
                rect width=(width) height=(height) fill="white" {}
                @for (place, body) in placed { g transform=(place) { (body) } }
                g font-size=(SMALL_FONT) fill=(FAINT_INK) { (paragraph(&notes, top)) }
            }
        }
    }
}

fn paragraph(lines: &[String], top: f64) -> Markup {
    html! {
        @for (index, line) in lines.iter().enumerate() {
            text x=(PADDING) y=(px(top + FONT + LINE_HEIGHT * index as f64)) { (line) }
        }
    }
}

/// A horizontal axis along `y`, with grid lines up to `top`. It takes [`AXIS_HEIGHT`] below `y`.
pub(super) fn horizontal_axis(axis: &Axis, x_of: impl Fn(f64) -> f64, top: f64, y: f64) -> Markup {
    let mut free_from = 0.0;
    let ticks = axis.ticks().map(|(place, text)| (x_of(place), text)).filter(|(x, text)| {
        let half = text::width(text, FONT) / 2.0;
        let fits = x - half >= free_from && x + half <= WIDTH;
        if fits {
            free_from = x + half + 4.0;
        }
        fits
    });
    let title = text::shorten(&axis.title, FONT, WIDTH - 2.0 * PADDING);
    let half = text::width(&title, FONT) / 2.0;
    html! {
        g text-anchor="middle" {
            @for (x, text) in ticks {
                path d={ "M" (xy(x, top)) "V" (px(y)) } stroke=(GRID) {}
                path d={ "M" (xy(x, y)) "v4" } stroke=(INK) {}
                text x=(px(x)) y=(px(y + 18.0)) { (text) }
            }
            text x=(px(x_of(0.5).min(WIDTH - PADDING - half))) y=(px(y + 37.0)) { (title) }
        }
    }
}

pub(super) const AXIS_HEIGHT: f64 = 46.0;

/// Marks about 26 wide, each beside its name, in rows from `top`; and where they end.
pub(super) fn legend(entries: Vec<(Markup, Label)>, top: f64) -> (Markup, f64) {
    const MARK: f64 = 32.0;
    let room = WIDTH - 2.0 * PADDING;
    let names: Vec<String> =
        entries.iter().map(|(_, label)| label.fitted(FONT, room - MARK)).collect();
    let lengths: Vec<f64> = names.iter().map(|name| MARK + text::width(name, FONT) + 8.0).collect();
    let widths = |columns: usize| -> Vec<f64> {
        let widest =
            |column| lengths.iter().skip(column).step_by(columns).copied().fold(0.0, f64::max);
        (0..columns).map(widest).collect()
    };
    let fits = |&columns: &usize| widths(columns).iter().sum::<f64>() <= room;
    let rows = entries.len().div_ceil((1..=entries.len()).rfind(fits).unwrap_or(1));
    let columns = (1..=entries.len())
        .find(|columns| columns * rows >= entries.len() && fits(columns))
        .unwrap_or(1);
    let widths = widths(columns);
    let margin = ((room - widths.iter().sum::<f64>()) / 2.0).max(0.0);
    let left = |index: usize| margin + widths[..index % columns].iter().sum::<f64>();
    let markup = html! {
        @for (index, ((mark, _), name)) in entries.iter().zip(&names).enumerate() {
            @let y = top + LINE_HEIGHT * ((index / columns) as f64 + 0.5);
            g transform=(translate(PADDING + left(index), y)) { (mark) text x=(MARK) y="4.5" { (name) } }
        }
    };
    (markup, top + LINE_HEIGHT * rows as f64 + PADDING)
}

pub(super) fn dotted(path: &str) -> Markup {
    html! { path d=(path) stroke=(FAINT_INK) stroke-width="1.2" stroke-dasharray="1.5 2.5" {} }
}

pub(super) fn px(value: f64) -> String {
    format!("{}", (value * 10.0).round() / 10.0)
}

pub(super) fn xy(x: f64, y: f64) -> String {
    format!("{} {}", px(x), px(y))
}

pub(super) fn translate(x: f64, y: f64) -> String {
    format!("translate({})", xy(x, y))
}
