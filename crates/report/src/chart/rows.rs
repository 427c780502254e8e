//! The names down the left of a chart of horizontal bars.

use maud::{Markup, html};

use super::{
    panel::{FONT, LINE_HEIGHT, PADDING, WIDTH, lines, px},
    text::{self, Label},
};

const WIDEST_LABEL: f64 = 210.0;

pub(super) struct Rows {
    pub names: Markup,
    /// Where the bars start.
    pub left: f64,
    /// The height of each bar.
    pub middles: Vec<f64>,
    pub bottom: f64,
}

impl Rows {
    /// Neighbours with the same group stand under it as a heading.
    pub(super) fn new<'a>(rows: impl Iterator<Item = (Option<&'a String>, &'a Label)>) -> Self {
        let rows =
            Vec::from_iter(rows.map(|(group, label)| (group, label.lines(FONT, WIDEST_LABEL))));
        let widest = rows.iter().map(|(_, name)| text::widest(name, FONT)).fold(20.0, f64::max);
        let left = 2.0 * PADDING + widest;
        // Names of several lines need a gap to tell them apart.
        let gap = if rows.iter().any(|(_, name)| name.len() > 1) { 7.0 } else { 1.0 };
        let (mut names, mut middles, mut bottom, mut shown) =
            (Vec::new(), Vec::new(), PADDING, None);
        for (group, name) in rows {
            if let Some(heading) = group.filter(|_| group != shown) {
                let heading = text::wrap_name(heading, 1.1 * FONT, WIDTH - 2.0 * PADDING);
                let height = LINE_HEIGHT * heading.len() as f64 + 5.0;
                names.push(html! {
                    rect y=(px(bottom)) width=(WIDTH) height=(px(height)) fill="white" {}
                    g font-weight="bold" { (lines(&heading, PADDING, bottom + LINE_HEIGHT + 1.0)) }
                });
                (bottom, shown) = (bottom + height + 1.0, group);
            }
            let height = LINE_HEIGHT * name.len().max(1) as f64 + gap;
            let baseline = bottom + (LINE_HEIGHT + gap) / 2.0 + 4.5;
            names.push(html! { g text-anchor="end" { (lines(&name, left - PADDING, baseline)) } });
            middles.push(bottom + height / 2.0);
            bottom += height;
        }
        Self { names: html! { @for name in names { (name) } }, left, middles, bottom: bottom + 3.0 }
    }
}
