//! The key below a drawing.

use maud::{Markup, html};

use super::labels::FONT_SIZE;
use crate::chart::{INK, text, translate};

/// Marks about 28 wide beside their names, in rows of this width from `top`; and their height.
pub(crate) fn flow<'a>(
    entries: impl IntoIterator<Item = (&'a str, Markup)>,
    width: f64,
    top: f64,
) -> (Markup, f64) {
    let (mut x, mut y) = (12.0, top + 8.0);
    let mut placed = Vec::new();
    for (name, mark) in entries {
        let length = 44.0 + text::width(name, FONT_SIZE);
        if x + length > width {
            (x, y) = (12.0, y + 26.0);
        }
        placed.push(html! {
            g transform=(translate(x, y)) { (mark) text x="33" y="4" fill=(INK) { (name) } }
        });
        x += length;
    }
    (html! { @for entry in placed { (entry) } }, y + 20.0 - top)
}
