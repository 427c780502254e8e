//! Runs the nodes of a [`Protocol`](morpho_node::Protocol) in virtual time, or with [`udp`] on
//! real sockets.
//!
//! # Ordering
//!
//! Time is integer nanoseconds, and no wall clock is read. The engine promises:
//!
//! - A node sees, at each instant, the jobs that end, then the packets that arrive (by sending
//!   node, then in the order sent), then its timer. Only then does it act.
//! - A link delivers in the order of sending, jitter or not.
//! - Each node is a tokio task that owns its outgoing links. Nodes run side by side, each no further
//!   ahead of another than a packet would take between them, so none ever misses an arrival.
//! - A run stops at the end of a *round*, when all nodes stand at the same time. Rounds, and
//!   therefore results, never depend on the number of threads.
//! - After that the network drains, which changes only [`NodeTally::duplicates`] and
//!   [`NodeTally::received_in_all`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use morpho_curve::Profile;
//! use morpho_engine::{Simulation, Stop};
//! use morpho_node::{Cpu, Protocol, Setup};
//! use morpho_schemes::Registry;
//! use morpho_topology::{Link, Network, generate};
//!
//! let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
//! let scheme = Registry::builtin().get("bon09").ok_or("no such scheme")?;
//! let (file, cpu) = (vec![7; 30_000].into(), Cpu::new(Arc::new(Profile::reference())));
//! let protocol = Protocol::new(Setup::new(network, vec![file], &cpu, scheme))?;
//!
//! let run = Simulation::new(Arc::new(protocol)).run(&mut ())?;
//! assert_eq!(run.stop, Stop::Finished);
//! assert!(run.nodes.iter().filter_map(|node| node.receipt.as_ref()).all(|sink| sink.is_correct()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod downlink;
mod drain;
mod duplicates;
mod host;
mod inbox;
mod ledger;
mod link;
mod lookahead;
mod loss;
mod mailbox;
mod outage;
mod outgoing;
mod port;
mod receipt;
mod record;
mod schedule;
mod simulation;
mod timeline;
pub mod udp;
mod wavefront;
mod windows;

pub use ledger::{ConfirmationTally, LinkTally, NodeTally, PollutionTally, Traffic};
pub use link::LinkDrop;
pub use outage::{Change, Target};
pub use receipt::{Block, Receipt};
pub use record::{Happening, Monitor, Record};
pub use simulation::{Run, Simulation, Stop};
pub use timeline::{Detail, LinkTimeline, NodeTimeline, Timeline};
