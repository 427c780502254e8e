//! Plain-text summaries and tables for a terminal.

mod bench;
mod layout;
mod run;
mod schemes;
mod survey;
mod sweep;

pub use bench::bench;
pub use layout::{labelled, printable, table};
pub use run::run;
pub use schemes::{function_schemes, schemes};
pub use survey::survey;
pub use sweep::{plan, sweep};
