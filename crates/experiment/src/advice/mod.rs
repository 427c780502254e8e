//! Advice: a sweep that chooses its own cells, to find the best safe way to run a scenario.
//!
//! A search by successive halving picks a few finalists. They then run as an ordinary sweep on
//! seeds that the search did not use, and only those runs decide the [`Advice`].

mod adviser;
mod answer;
mod best;
mod folder;
mod search;
mod space;
mod trials;

pub use adviser::{Adviser, Stage};
pub use answer::{Advice, Choice, FORMAT};
