//! Curves, bars and stacks as SVG, sized for one column of a paper or the width of a phone.
//!
//! No distinction rests on colour alone, and nothing has an id, so a page can hold many charts.

mod axis;
mod bars;
mod curves;
mod data;
mod hatch;
mod panel;
mod rows;
mod stacks;
pub(crate) mod text;

pub(crate) use axis::Axis;
pub(crate) use bars::{Bar, Bars, Fill};
pub(crate) use curves::{Curve, Curves, MOST_CURVES};
pub(crate) use panel::{FAINT_INK, Figure, GRID, Guide, INK, Panel, Value, px, translate, xy};
pub(crate) use stacks::{MOST_PARTS, Stack, Stacks};
pub(crate) use text::Label;
