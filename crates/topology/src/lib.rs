//! Network graphs for Morpho: generators, file readers, min-cuts and multicast plans.
//!
//! A [`Graph`] holds what a file or a generator says. A [`Network`] is a graph with its defaults
//! filled in and its sources and sinks chosen. [`Cuts`] gives its capacity, [`FlowPlan`] and
//! [`TreePlan`] say how to reach it with and without coding, and [`layout`] places it in a drawing.
//! The same input gives the same output on every machine.
//!
//! ```
//! use morpho_topology::{Capacity, Cuts, Link, Network, generate};
//!
//! let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
//! assert_eq!(Cuts::new(&network, Capacity::Rate).multicast(&network.sinks), 20_000_000);
//! # Ok::<(), morpho_topology::Error>(())
//! ```

mod bound;
mod corridor;
mod cut;
mod error;
pub mod generate;
mod graph;
mod layout;
pub mod limits;
mod network;
mod pairs;
mod plan;
mod reach;
mod read;
mod regions;
mod survey;
pub mod text;
pub mod units;

pub use bound::{CpuCost, Multicast};
pub use cut::{Bottleneck, Capacity, Cuts};
pub use error::Error;
pub use graph::{EdgeSpec, Graph, LinkKey, LinkSpec, Node, Position};
pub use layout::layout;
pub use network::{Edge, Fallbacks, Link, Network};
pub use plan::{FlowPlan, Session, TreePlan};
pub use read::Format;
pub use regions::Regions;
pub use survey::{SinkCut, Survey};
