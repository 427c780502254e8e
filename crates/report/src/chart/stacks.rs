//! Wholes divided into parts, as bars of equal length with their totals beside them.

use maud::{Markup, html};
use morpho_experiment::sweep::Unit;

use super::{
    axis::Axis,
    data::Data,
    hatch::{self, Hatch},
    panel::{FAINT_INK, INK, PADDING, Panel, SMALL_FONT, WIDTH, horizontal_axis, legend, px, xy},
    rows::Rows,
    text::{self, Label},
};
use crate::format::quantity;

/// Parts that differ in lightness or hatching, whatever their colours.
pub(crate) const MOST_PARTS: usize = STYLES.len();
const STYLES: [(&str, Hatch); 8] = [
    ("#7fb0dc", Hatch::None),
    ("#f6c9a0", Hatch::Rising),
    ("#0b3d6e", Hatch::None),
    ("white", Hatch::None),
    ("#b5dfd0", Hatch::Upright),
    ("#e8a0a0", Hatch::Falling),
    ("#f3e7a6", Hatch::Level),
    ("#6d747c", Hatch::None),
];

pub(crate) struct Stack {
    /// Neighbours with the same group stand under it as a heading.
    pub group: Option<String>,
    pub label: Label,
    /// One for each part.
    pub amounts: Vec<f64>,
}

pub(crate) struct Stacks<'a> {
    /// What is divided, such as `CPU time`, and the name of its CSV column.
    pub whole: (&'a str, &'a str),
    pub unit: Unit,
    pub parts: &'a [&'a str],
    pub stacks: &'a [Stack],
}

impl Stacks<'_> {
    pub(crate) fn draw(&self) -> Panel {
        let rows = Rows::new(self.stacks.iter().map(|stack| (stack.group.as_ref(), &stack.label)));
        let total = |stack: &Stack| stack.amounts.iter().fold(0.0, |sum, amount| sum + amount);
        let totals = Vec::from_iter(self.stacks.iter().map(|it| quantity(total(it), self.unit)));
        let (left, bottom) = (rows.left, rows.bottom);
        let right = WIDTH - text::widest(&totals, SMALL_FONT).clamp(30.0, 140.0) - 8.0;
        let x_of = |place: f64| left + place * (right - left);
        let shares = Axis::linear(&format!("Share of {}", self.whole.0), Unit::Share, &[1.0]);
        let (axis, below) = horizontal_axis(&shares, x_of, PADDING, bottom);
        let entries = self.parts.iter().enumerate();
        let entries =
            entries.map(|(part, &name)| (block(part, 4.0, 26.0, 0.0), Label::plain(name)));
        let (legend, height) = legend(entries.collect(), below);

        let mut data = Data::new(&["group", "name", "part"], &[self.whole.1, "share"]);
        let mut blocks = Vec::new();
        for (stack, &y) in self.stacks.iter().zip(&rows.middles) {
            let mut before = 0.0;
            for (part, (name, &amount)) in self.parts.iter().zip(&stack.amounts).enumerate() {
                let share = Some(amount / total(stack)).filter(|share| share.is_finite());
                let group = stack.group.clone().unwrap_or_default();
                let texts = vec![group, stack.label.to_string(), name.to_string()];
                data.add(texts, vec![vec![Some(amount), share]]);
                if let Some(share) = share.filter(|&share| share > 0.0) {
                    let [from, to] = [before, before + share].map(|at| x_of(shares.place(at)));
                    blocks.push(block(part, from, to, y));
                    before += share;
                }
            }
        }
        let body = html! {
            (axis)
            path d={ "M" (xy(left, PADDING)) "V" (px(bottom)) "H" (px(right)) } fill="none" stroke=(INK) {}
            (rows.names)
            @for block in blocks { (block) }
            @for (total, y) in totals.iter().zip(&rows.middles) {
                text x=(px(right + 4.0)) y=(px(y + 4.0)) font-size=(SMALL_FONT) fill=(FAINT_INK) { (total) }
            }
            (legend)
        };
        Panel { height, body, data }
    }
}

fn block(part: usize, left: f64, right: f64, middle: f64) -> Markup {
    let (colour, hatch) = STYLES[part % MOST_PARTS];
    html! { path d=(hatch::block(hatch, left, right, middle)) fill=(colour) stroke=(INK) stroke-width="0.6" {} }
}
