//! Drawings of networks, as SVG. Every distinction is one of shape, width or dashes as well as of
//! colour, so a drawing survives printing in grey.

pub(crate) mod canvas;
mod drawing;
pub(crate) mod labels;
pub(crate) mod legend;
mod svg;

pub use drawing::{Drawing, DrawnEdge, DrawnNode, Role};
