//! Values by category, as horizontal bars that each carry their own name.

use maud::{Markup, html};

use super::{
    axis::Axis,
    panel::{
        AXIS_HEIGHT, FAINT_INK, FONT, Guide, INK, PADDING, Panel, SMALL_FONT, Value, WIDTH, dotted,
        horizontal_axis, legend, px, xy,
    },
    text::{self, Label},
};

const ROW: f64 = 18.0;
const THICKNESS: f64 = 12.0;
const WIDEST_LABEL: f64 = 210.0;
/// Room for a number after the longest bar.
const NUMBER: f64 = 42.0;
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
        let names: Vec<String> =
            self.bars.iter().map(|bar| bar.label.fitted(FONT, WIDEST_LABEL)).collect();
        let widest = names.iter().map(|name| text::width(name, FONT)).fold(20.0, f64::max);
        let (left, right) = (2.0 * PADDING + widest, WIDTH - NUMBER);
        let x_of = |place: f64| left + place * (right - left);
        let at = |value: f64| x_of(self.axis.place(value));

        let (mut rows, mut bottom, mut group) = (Vec::new(), PADDING, None);
        for (bar, name) in self.bars.iter().zip(&names) {
            if let Some(heading) = bar.group.as_ref().filter(|&heading| group != Some(heading)) {
                let fitted = text::shorten(heading, 1.1 * FONT, WIDTH - 2.0 * PADDING);
                rows.push(html! {
                    rect y=(px(bottom)) width=(WIDTH) height=(ROW + 4.0) fill="white" {}
                    text x=(PADDING) y=(px(bottom + ROW)) font-weight="bold" { (fitted) }
                });
                (bottom, group) = (bottom + ROW + 5.0, Some(heading));
            }
            let y = bottom + ROW / 2.0;
            rows.push(html! {
                text x=(px(left - PADDING)) y=(px(y + 4.5)) text-anchor="end" { (name) }
                (self.bar(bar, at, y))
            });
            bottom += ROW;
        }
        bottom += 3.0;

        let used =
            self.key.iter().filter(|(fill, _)| self.bars.iter().any(|bar| bar.fill == *fill));
        let mut entries: Vec<_> =
            used.map(|&(fill, name)| (block(fill, 6.0, 26.0, 0.0), Label::plain(name))).collect();
        if self.bars.iter().all(|bar| bar.fill == Fill::Solid) {
            entries.clear();
        }
        entries.extend(self.guide.map(|guide| (dotted("M20-7v14"), Label::plain(guide.name))));
        let (legend, height) = legend(entries, bottom + AXIS_HEIGHT);
        let body = html! {
            (horizontal_axis(self.axis, x_of, PADDING, bottom))
            @if let Some(guide) = self.guide {
                (dotted(&format!("M{}V{}", xy(at(guide.value), PADDING), px(bottom))))
            }
            path d={ "M" (xy(left, PADDING)) "V" (px(bottom)) "H" (px(right)) } fill="none" stroke=(INK) {}
            @for row in rows { (row) }
            (legend)
        };
        Panel { height, body }
    }

    fn bar(&self, bar: &Bar, at: impl Fn(f64) -> f64, y: f64) -> Markup {
        let (end, caption) = match bar.value {
            Ok(value) => (at(value.highest()), self.axis.scale.number(value.middle)),
            Err(reason) => (at(0.0), reason.into()),
        };
        html! {
            @if let Ok(value) = bar.value {
                (block(bar.fill, at(0.0), at(value.middle), y))
                @if let Some((low, high)) = value.interval.filter(|&(low, high)| at(high) - at(low) >= 0.5) {
                    path d={ "M" (xy(at(low), y - 3.5)) "v7m0-3.5H" (px(at(high))) "m0-3.5v7" }
                        fill="none" stroke=(INK) stroke-width="1.3" {}
                }
            }
            @if self.guide.is_some_and(|guide| (end + 2.0..end + NUMBER).contains(&at(guide.value))) {
                // Keeps the guide from running through the number.
                rect x=(px(end + 2.0)) y=(px(y - 6.0)) width=(NUMBER) height="12" fill="white" {}
            }
            text x=(px(end + 4.0)) y=(px(y + 4.0)) font-size=(SMALL_FONT) fill=(FAINT_INK) {
                (text::shorten(&caption, SMALL_FONT, WIDTH - end - 4.0))
            }
        }
    }
}

fn block(fill: Fill, left: f64, right: f64, middle: f64) -> Markup {
    let top = middle - THICKNESS / 2.0;
    let colour = if fill == Fill::Solid { "#7fb0dc" } else { "white" };
    // Strokes rise to the right, and are cut off where they leave the block.
    let starts = (0..).map(|stroke| left - THICKNESS + 6.0 * f64::from(stroke));
    let hatching =
        starts.take_while(|&start| fill == Fill::Hatched && start < right).map(|start| {
            let [from, to] = [start.max(left), (start + THICKNESS).min(right)];
            format!("M{}l{}", xy(from, top + THICKNESS - (from - start)), xy(to - from, from - to))
        });
    let outline = if fill == Fill::Hatched { "#b3400b" } else { OUTLINE };
    html! {
        path d={ "M" (xy(left, top)) "H" (px(right)) "v" (THICKNESS) "H" (px(left)) "z" (hatching.collect::<String>()) }
            fill=(colour) stroke=(outline) stroke-width="0.8" {}
    }
}
