//! Panels, the figures that they make up, and the parts that every kind of chart draws.

use maud::{Markup, html};

use super::{
    axis::Axis,
    data::{self, Data},
    text::{self, Label},
};

pub(super) const WIDTH: f64 = 440.0;
pub(super) const FONT: f64 = 13.0;
pub(super) const SMALL_FONT: f64 = 11.5;
pub(super) const LINE_HEIGHT: f64 = 17.0;
pub(super) const PADDING: f64 = 6.0;
pub(crate) const INK: &str = "#1b1f24";
pub(crate) const FAINT_INK: &str = "#555d66";
pub(crate) const GRID: &str = "#e1e4e8";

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

    /// Its middle and the ends of its interval.
    pub(super) fn numbers(value: Option<Self>) -> [Option<f64>; 3] {
        let interval = value.and_then(|value| value.interval);
        [value.map(|it| it.middle), interval.map(|it| it.0), interval.map(|it| it.1)]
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
    pub(super) data: Data,
}

impl Panel {
    /// Puts a heading above it, if there is one.
    pub(crate) fn headed(self, heading: &str) -> Self {
        let words = text::wrap_name(heading, 1.1 * FONT, WIDTH - 2.0 * PADDING);
        let shift = LINE_HEIGHT * words.len() as f64;
        let body = html! {
            g font-weight="bold" { (lines(&words, PADDING, FONT)) }
            g transform=(translate(0.0, shift)) { (self.body) }
        };
        Self {
            height: self.height + shift,
            body,
            data: Data { panel: heading.into(), ..self.data },
        }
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

    /// What its panels plot, in base units.
    pub(crate) fn csv(&self) -> String {
        data::csv(self.panels.iter().map(|panel| &panel.data))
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
                font-family=(text::FONT_FAMILY) font-size=(FONT) fill=(INK) {
                title { (title) }
                rect width=(width) height=(height) fill="white" {}
                @for (place, body) in placed { g transform=(place) { (body) } }
                g font-size=(SMALL_FONT) fill=(FAINT_INK) { (lines(&notes, PADDING, top + FONT)) }
            }
        }
    }
}

/// Lines of text, of which the first has its baseline at `y`.
pub(super) fn lines(lines: &[String], x: f64, y: f64) -> Markup {
    html! {
        @for (index, line) in lines.iter().enumerate() {
            text x=(px(x)) y=(px(y + LINE_HEIGHT * index as f64)) { (line) }
        }
    }
}

/// A horizontal axis along `y`, with grid lines up to `top`; and where it ends.
pub(super) fn horizontal_axis(
    axis: &Axis,
    x_of: impl Fn(f64) -> f64,
    top: f64,
    y: f64,
) -> (Markup, f64) {
    let mut free_from = 0.0;
    let ticks = axis.ticks().map(|(place, text)| (x_of(place), text)).filter(|(x, text)| {
        let half = text::width(text, FONT) / 2.0;
        let fits = x - half >= free_from && x + half <= WIDTH;
        if fits {
            free_from = x + half + 4.0;
        }
        fits
    });
    let title = text::wrap_name(&axis.title, FONT, WIDTH - 2.0 * PADDING);
    let half = text::widest(&title, FONT) / 2.0;
    let middle = x_of(0.5).min(WIDTH - PADDING - half).max(PADDING + half);
    let markup = html! {
        g text-anchor="middle" {
            @for (x, text) in ticks {
                path d={ "M" (xy(x, top)) "V" (px(y)) } stroke=(GRID) {}
                path d={ "M" (xy(x, y)) "v4" } stroke=(INK) {}
                text x=(px(x)) y=(px(y + 18.0)) { (text) }
            }
            (lines(&title, middle, y + 37.0))
        }
    };
    (markup, y + 29.0 + LINE_HEIGHT * title.len() as f64)
}

/// Marks about 26 wide, each beside its name, in rows from `top`; and where they end.
pub(super) fn legend(entries: Vec<(Markup, Label)>, top: f64) -> (Markup, f64) {
    const MARK: f64 = 32.0;
    let room = WIDTH - 2.0 * PADDING;
    let names = Vec::from_iter(entries.iter().map(|(_, label)| label.lines(FONT, room - MARK)));
    let lengths = Vec::from_iter(names.iter().map(|name| MARK + text::widest(name, FONT) + 8.0));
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
    let (mut placed, mut y) = (Vec::new(), top);
    for (entries, names) in entries.chunks(columns).zip(names.chunks(columns)) {
        let mut x = PADDING + margin;
        for (((mark, _), name), width) in entries.iter().zip(names).zip(&widths) {
            let place = translate(x, y + LINE_HEIGHT / 2.0);
            placed.push(html! { g transform=(place) { (mark) (lines(name, MARK, 4.5)) } });
            x += width;
        }
        y += LINE_HEIGHT * names.iter().map(Vec::len).fold(1, usize::max) as f64;
    }
    (html! { @for entry in placed { (entry) } }, y + PADDING)
}

pub(super) fn dotted(path: &str) -> Markup {
    html! { path d=(path) stroke=(FAINT_INK) stroke-width="1.2" stroke-dasharray="1.5 2.5" {} }
}

pub(crate) fn px(value: f64) -> String {
    format!("{}", (value * 10.0).round() / 10.0)
}

pub(crate) fn xy(x: f64, y: f64) -> String {
    format!("{} {}", px(x), px(y))
}

pub(crate) fn translate(x: f64, y: f64) -> String {
    format!("translate({})", xy(x, y))
}
