//! The scenario format.
//!
//! The types here are the only description of it: they give the JSON Schema, which checks a
//! file's keys, choices and ranges, and they are saved, defaults filled in, with each result.

mod aggregate;
mod attack_kind;
mod check;
pub(crate) mod choices;
mod coding;
mod curve;
mod defaults;
mod file;
mod gossipsub;
mod network;
mod patterns;
mod rules;
mod sections;
mod spellings;
pub(crate) mod tree;
mod values;

pub(crate) use aggregate::MOST_READINGS;
pub use aggregate::{Aggregate, DecimalMark};
pub use attack_kind::AttackKind;
pub use check::{schema, schema_with};
pub use coding::{Coding, Field, Mode, Strategy};
#[doc(hidden)]
pub use curve::curve_refusal;
pub(crate) use file::Checked;
pub use file::ScenarioFile;
pub use gossipsub::{Flavour, Gossipsub};
pub use network::{Edge, Event, Links, NodeCpu, NodeSettings, Topology, TopologyKind, Transport};
pub(crate) use rules::{LARGEST_TRANSFER, Unused, WORLD};
pub use sections::{
    Attack, Case, Cpu, Crypto, FORMAT, Scenario, Security, Sweep, Transfer, Verify,
};
pub use spellings::schema_of_all_spellings;
pub(crate) use values::display_as_written;
pub use values::{CoefficientBits, Duration, Names, Peers, Rate, Size};
