//! Curves and bars as SVG, sized for one column of a paper or the width of a phone.
//!
//! No distinction rests on colour alone, and nothing has an id, so a page can hold many charts.

mod axis;
mod bars;
mod curves;
mod panel;
mod text;

pub(crate) use axis::Axis;
pub(crate) use bars::{Bar, Bars, Fill};
pub(crate) use curves::{Curve, Curves, MOST_CURVES};
pub(crate) use panel::{Figure, Guide, Panel, Value};
pub(crate) use text::Label;
