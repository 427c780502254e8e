//! Condenses the engine's time line into a result's replay.

mod condense;
mod drawn;
mod groups;
mod marks;
mod series;

pub(super) use condense::{condense, detail};
