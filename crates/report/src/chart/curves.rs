//! Values against a number, as curves with markers and error bars.

use maud::{Markup, html};

use super::{
    axis::Axis,
    data::Data,
    panel::{
        FONT, GRID, Guide, INK, Panel, Value, WIDTH, dotted, horizontal_axis, legend, px,
        translate, xy,
    },
    text::{self, Label},
};

/// Curves in one panel that differ in marker, whatever their colours.
pub(crate) const MOST_CURVES: usize = 2 * MARKERS.len();
/// A curve with more points than this has markers at only a few.
const MOST_MARKED: usize = 30;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 252.0;
/// Keeps the markers at the ends of an axis off the frame.
const INSET: f64 = 8.0;

/// Dark enough for white paper, and apart for most colour-blind readers.
const COLOURS: [&str; 7] =
    ["#0b5394", "#d55e00", "#00795c", "#1b1f24", "#b0478c", "#9a7400", "#3d9bd6"];
const DASHES: [Option<&str>; 5] = [None, Some("7 3"), Some("2 2"), Some("8 3 2 3"), Some("4 5")];
const MARKERS: [&str; 8] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.6-3.6h7.2v7.2h-7.2z",
    "m0-4.6l4.2 7.4h-8.4z",
    "m0-5l4.4 5l-4.4 5l-4.4-5z",
    "m0 4.6l4.2-7.4h-8.4z",
    "m4.6 0l-7.4 4.2v-8.4z",
    "m-3.6-3.6h7.2l-7.2 7.2h7.2z",
    "m-4.6 0l7.4 4.2v-8.4z",
];

/// One series.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    /// Without a name, it stays out of the legend.
    pub label: Label,
    /// Chooses its colour, dashes and marker, so that it can look the same in every panel.
    pub style: usize,
    /// Whether a value holds until the next one.
    pub stepped: bool,
    /// From left to right. The line breaks where there is no value.
    pub points: Vec<(f64, Option<Value>)>,
}

pub(crate) struct Curves<'a> {
    pub x: &'a Axis,
    pub y: &'a Axis,
    pub curves: &'a [Curve],
    pub guide: Option<Guide>,
}

impl Curves<'_> {
    pub(crate) fn draw(&self) -> Panel {
        let widest = self.y.ticks().map(|(_, tick)| text::width(&tick, FONT)).fold(0.0, f64::max);
        let title = text::wrap(&self.y.title, FONT, BOTTOM - TOP);
        let (left, right) = (widest + 16.0 * title.len() as f64 + 16.0, WIDTH - 14.0);
        let x_of = |place: f64| left + INSET + place * (right - left - 2.0 * INSET);
        let y_of = |place: f64| BOTTOM - INSET - place * (BOTTOM - TOP - INSET);
        let at = |x: f64, y: f64| (x_of(self.x.place(x)), y_of(self.y.place(y)));

        let named = self.curves.iter().filter(|curve| curve.label != Label::default());
        let sample =
            |curve: &Curve| (curve.styled("M0 0H26", "", &[(13.0, 0.0)]), curve.label.clone());
        let guide = self.guide.map(|guide| (dotted("M0 0H26"), Label::plain(guide.name)));
        let (axis, below) = horizontal_axis(self.x, x_of, TOP, BOTTOM);
        let (legend, height) = legend(named.map(sample).chain(guide).collect(), below);
        let body = html! {
            @for (place, tick) in self.y.ticks() {
                @let y = y_of(place);
                path d={ "M" (xy(left, y)) "H" (px(right)) } stroke=(GRID) {}
                path d={ "M" (xy(left, y)) "h-4" } stroke=(INK) {}
                text x=(px(left - 7.0)) y=(px(y + 4.5)) text-anchor="end" { (tick) }
            }
            @for (index, line) in title.iter().enumerate() {
                @let place = translate(16.0 * (index + 1) as f64, (TOP + BOTTOM) / 2.0);
                text transform={ (place) " rotate(-90)" } text-anchor="middle" { (line) }
            }
            (axis)
            path d={ "M" (xy(left, TOP)) "V" (BOTTOM) "H" (px(right)) } fill="none" stroke=(INK) {}
            @if let Some(guide) = self.guide {
                (dotted(&format!("M{}H{}", xy(left, y_of(self.y.place(guide.value))), px(right))))
            }
            @for curve in self.curves { (curve.draw(at)) }
            (legend)
        };
        Panel { height, body, data: self.data() }
    }

    fn data(&self) -> Data {
        let mut data = Data::new(&["series"], &[&self.x.column]).with_interval(&self.y.column);
        for curve in self.curves {
            let rows = curve
                .points
                .iter()
                .map(|&(x, value)| [Some(x)].into_iter().chain(Value::numbers(value)).collect());
            data.add(vec![curve.label.to_string()], rows.collect());
        }
        data
    }
}

impl Curve {
    fn draw(&self, at: impl Fn(f64, f64) -> (f64, f64)) -> Markup {
        let (mut line, mut whiskers, mut marks) = (String::new(), String::new(), Vec::new());
        let stride = if self.points.len() > MOST_MARKED { self.points.len() / 6 } else { 1 };
        let mut joined = false;
        for (index, &(x, value)) in self.points.iter().enumerate() {
            let Some(value) = value else {
                joined = false;
                continue;
            };
            let (across, up) = at(x, value.middle);
            line += &match (joined, self.stepped) {
                (false, _) => format!("M{}", xy(across, up)),
                (true, false) => format!("L{}", xy(across, up)),
                (true, true) => format!("H{}V{}", px(across), px(up)),
            };
            // Staggered, so that curves that coincide all show.
            if (index + self.style * (stride / 3 + 1)).is_multiple_of(stride)
                || (!joined && index > 0)
            {
                marks.push((across, up));
            }
            joined = true;
            if let Some((low, high)) = value.interval.filter(|(low, high)| low < high) {
                let (low, high) = (at(x, low).1, at(x, high).1);
                whiskers += &format!("M{}h6m-3 0V{}m-3 0h6", xy(across - 3.0, low), px(high));
            }
        }
        self.styled(&line, &whiskers, &marks)
    }

    fn styled(&self, line: &str, whiskers: &str, marks: &[(f64, f64)]) -> Markup {
        let colour = COLOURS[self.style % COLOURS.len()];
        let marker = MARKERS[self.style % MARKERS.len()];
        let filled = (self.style + self.style / MARKERS.len()).is_multiple_of(2);
        let marks: String = marks.iter().map(|&(x, y)| format!("M{}{marker}", xy(x, y))).collect();
        html! {
            g stroke=(colour) fill="none" stroke-width="1.2" stroke-linejoin="round" {
                path d=(line) stroke-width="1.7" stroke-dasharray=[DASHES[self.style % DASHES.len()]] {}
                @if !whiskers.is_empty() { path d=(whiskers) {} }
                path d=(marks) fill=[filled.then_some(colour)] {}
            }
        }
    }
}
