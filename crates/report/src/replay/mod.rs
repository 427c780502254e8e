//! A run's network over time, as one SVG picture.
//!
//! All drawing is done here. A page's script only looks up, for the slider's position, the value of
//! each attribute that changes, so a still and the replay cannot disagree.

mod excerpt;
mod groups;
mod links;
mod nodes;
mod picture;
mod reel;
mod scene;
mod timeline;

pub(crate) use picture::{Picture, View};
pub(crate) use timeline::describe;
