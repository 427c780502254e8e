//! Values by category, as horizontal bars that each carry their own name.

use maud::{Markup, html};

use super::{
    axis::Axis,
    data::Data,
    hatch::{self, Hatch, THICKNESS},
    panel::{
        FAINT_INK, Guide, INK, PADDING, Panel, SMALL_FONT, Value, WIDTH, dotted, horizontal_axis,
        legend, px, xy,
    },
    rows::Rows,
    text::{self, Label},
};

const OUTLINE: &str = "#0b5394";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Solid,
    Hatched,
    Hollow,
}

#[derive(Clone, Debug)]
pub(crate) struct Bar {
    /// Neighbours with the same group stand under it as a heading.
    pub group: Option<String>,
    pub label: Label,
    pub fill: Fill,
    /// Or a word for why there is none.
    pub value: Result<Value, &'static str>,
}

pub(crate) struct Bars<'a> {
    pub axis: &'a Axis,
    pub bars: &'a [Bar],
    /// What each fill means.
    pub key: &'a [(Fill, &'a str)],
    pub guide: Option<Guide>,
}

impl Bars<'_> {
    pub(crate) fn draw(&self) -> Panel {
        self.draw_with_bounds(&[])
    }

    /// Draws each bar inside a dashed outline that reaches to its bound.
    pub(crate) fn draw_with_bounds(&self, bounds: &[Option<f64>]) -> Panel {
        let bound = |index: usize| bounds.get(index).copied().flatten();
        let bars = || self.bars.iter().enumerate().map(|(index, bar)| (bar, bound(index)));
        let rows = Rows::new(self.bars.iter().map(|bar| (bar.group.as_ref(), &bar.label)));
        let captions = Vec::from_iter(bars().map(|(bar, bound)| self.caption(bar, bound)));
        let (left, bottom) = (rows.left, rows.bottom);
        let right = WIDTH - text::widest(&captions, SMALL_FONT).clamp(30.0, 140.0) - 8.0;
        let x_of = |place: f64| left + place * (right - left);
        let at = |value: f64| x_of(self.axis.place(value));

        let used =
            self.key.iter().filter(|(fill, _)| self.bars.iter().any(|bar| bar.fill == *fill));
        let mut entries: Vec<_> =
            used.map(|&(fill, name)| (block(fill, 6.0, 26.0, 0.0), Label::plain(name))).collect();
        if self.bars.iter().all(|bar| bar.fill == Fill::Solid) {
            entries.clear();
        }
        entries.extend(self.guide.map(|guide| (dotted("M20-7v14"), Label::plain(guide.name))));
        if bounds.iter().any(Option::is_some) {
            entries.push((outline(6.0, 26.0, 0.0), Label::plain("bound")));
        }
        let (axis, below) = horizontal_axis(self.axis, x_of, PADDING, bottom);
        let (legend, height) = legend(entries, below);
        let body = html! {
            (axis)
            @if let Some(guide) = self.guide {
                (dotted(&format!("M{}V{}", xy(at(guide.value), PADDING), px(bottom))))
            }
            path d={ "M" (xy(left, PADDING)) "V" (px(bottom)) "H" (px(right)) } fill="none" stroke=(INK) {}
            (rows.names)
            @for (((bar, bound), caption), &y) in bars().zip(&captions).zip(&rows.middles) {
                (self.bar(bar, bound, caption, at, y))
            }
            (legend)
        };

        let mut data = Data::new(&["group", "name"], &[]).with_interval(&self.axis.column);
        data.columns.extend(bounds.first().map(|_| format!("bound_of_{}", self.axis.column)));
        for (bar, bound) in bars() {
            let numbers = Value::numbers(bar.value.ok()).into_iter();
            let numbers = numbers.chain(bounds.first().map(|_| bound));
            let names = vec![bar.group.clone().unwrap_or_default(), bar.label.to_string()];
            data.add(names, vec![numbers.collect()]);
        }
        Panel { height, body, data }
    }

    fn caption(&self, bar: &Bar, bound: Option<f64>) -> String {
        let number = |value: f64| self.axis.scale.number(value);
        match (bar.value, bound) {
            (Ok(value), Some(bound)) => format!("{} of {}", number(value.middle), number(bound)),
            (Ok(value), None) => number(value.middle),
            (Err(reason), _) => reason.into(),
        }
    }

    fn bar(
        &self,
        bar: &Bar,
        bound: Option<f64>,
        caption: &str,
        at: impl Fn(f64) -> f64,
        y: f64,
    ) -> Markup {
        let end = at(bar.value.map_or(0.0, Value::highest).max(bound.unwrap_or(0.0)));
        let room = text::width(caption, SMALL_FONT) + 4.0;
        html! {
            @if let Some(bound) = bound { (outline(at(0.0), at(bound), y)) }
            @if let Ok(value) = bar.value {
                (block(bar.fill, at(0.0), at(value.middle), y))
                @if let Some((low, high)) = value.interval.filter(|&(low, high)| at(high) - at(low) >= 0.5) {
                    path d={ "M" (xy(at(low), y - 3.5)) "v7m0-3.5H" (px(at(high))) "m0-3.5v7" }
                        fill="none" stroke=(INK) stroke-width="1.3" {}
                }
            }
            @if self.guide.is_some_and(|guide| (end + 2.0..end + room).contains(&at(guide.value))) {
                // Keeps the guide from running through the number.
                rect x=(px(end + 2.0)) y=(px(y - 6.0)) width=(px(room)) height="12" fill="white" {}
            }
            text x=(px(end + 4.0)) y=(px(y + 4.0)) font-size=(SMALL_FONT) fill=(FAINT_INK) { (caption) }
        }
    }
}

fn block(fill: Fill, left: f64, right: f64, middle: f64) -> Markup {
    let (colour, outline, hatch) = match fill {
        Fill::Solid => ("#7fb0dc", OUTLINE, Hatch::None),
        Fill::Hatched => ("white", "#b3400b", Hatch::Rising),
        Fill::Hollow => ("white", OUTLINE, Hatch::None),
    };
    html! { path d=(hatch::block(hatch, left, right, middle)) fill=(colour) stroke=(outline) stroke-width="0.8" {} }
}

fn outline(left: f64, right: f64, middle: f64) -> Markup {
    html! {
        rect x=(px(left)) y=(px(middle - THICKNESS / 2.0)) width=(px(right - left)) height=(THICKNESS)
            fill="#eceff2" stroke=(FAINT_INK) stroke-width="0.8" stroke-dasharray="3 2" {}
    }
}
