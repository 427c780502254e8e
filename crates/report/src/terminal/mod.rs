//! Plain-text summaries and tables for a terminal.

mod advice;
mod bench;
mod comparison;
mod layout;
mod run;
mod schemes;
mod survey;
mod sweep;

pub use advice::advice;
pub use bench::bench;
pub use layout::{labelled, printable, table};
pub use run::run;
pub use schemes::{function_schemes, scheme_tables, schemes};
pub use survey::survey;
pub use sweep::{full_comparison, plan, sweep};
