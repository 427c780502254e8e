//! Blocks with hatching, as plain paths: an SVG pattern would need an id.

use super::panel::{px, xy};

pub(super) const THICKNESS: f64 = 12.0;

#[derive(Clone, Copy)]
pub(super) enum Hatch {
    None,
    Rising,
    Falling,
    Upright,
    Level,
}

/// The path of a block's outline and of the strokes in it.
pub(super) fn block(hatch: Hatch, left: f64, right: f64, middle: f64) -> String {
    let top = middle - THICKNESS / 2.0;
    let mut path = format!("M{}H{}v{THICKNESS}H{}z", xy(left, top), px(right), px(left));
    let starts = |from: f64, gap: f64| {
        (1..).map(move |stroke| from + gap * f64::from(stroke)).take_while(move |&x| x < right)
    };
    // Slanting strokes are cut off where they leave the block.
    let slanting = |rise: f64| {
        starts(left - THICKNESS, 6.0).map(move |start| {
            let [from, to] = [start.max(left), (start + THICKNESS).min(right)];
            let y = middle + rise * (THICKNESS / 2.0 - (from - start));
            format!("M{}l{}", xy(from, y), xy(to - from, rise * (from - to)))
        })
    };
    match hatch {
        Hatch::None => {}
        Hatch::Rising => path.extend(slanting(1.0)),
        Hatch::Falling => path.extend(slanting(-1.0)),
        Hatch::Upright => {
            path.extend(starts(left, 4.0).map(|x| format!("M{}v{THICKNESS}", xy(x, top))))
        }
        Hatch::Level => {
            path.extend([-2.0, 2.0].map(|y| format!("M{}H{}", xy(left, middle + y), px(right))));
        }
    }
    path
}
