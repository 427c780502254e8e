//! What aggregates come to, in words and tables that the terminal and the web page share.

mod crossover;
pub(crate) mod run;
pub(crate) mod sweep;

pub(crate) use crossover::{CROSSOVER_KEY, crossovers};
