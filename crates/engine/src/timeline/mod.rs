//! What each node and link did, frame by frame, for a replay.
//!
//! Each host records by itself, from what its driver sees, so threads change nothing and no node
//! can tell. A run's length is not known in advance, so frames double in length as it goes on.

mod frames;
mod recorder;
mod track;

pub use frames::{Detail, LinkTimeline, NodeTimeline, Timeline};
pub(crate) use recorder::Recorder;
