//! Sources, relays, sinks and attackers as state machines.
//!
//! Nothing here touches a socket, a clock or the operating system's randomness. A [`Node`] takes
//! bytes and the time, and gives back bytes, CPU jobs and its next deadline, so a simulator and a
//! real network can drive the same code. What all nodes know beforehand is a [`Protocol`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use morpho_coding::Stream;
//! use morpho_curve::Profile;
//! use morpho_node::{Cpu, Event, Node, Protocol, Setup, SimTime};
//! use morpho_schemes::Registry;
//! use morpho_topology::{Link, Network};
//!
//! let network = Network::from_pairs(&[("s", "t")], true, &Link::default(), &["s"], &["t"])?;
//! let scheme = Registry::builtin().get("bon09").ok_or("no such scheme")?;
//! let cpu = Cpu::new(Arc::new(Profile::free()));
//! let setup = Setup::new(network, vec![b"hello".to_vec().into()], &cpu, scheme);
//! let protocol = Arc::new(Protocol::new(setup)?);
//! let mut nodes = [0, 1].map(|id| Node::new(protocol.clone(), id, Stream::new(1, "weights", 0)));
//!
//! // The least of drivers: jobs take no time, and packets arrive as they are sent.
//! let mut now = SimTime::ZERO;
//! while !nodes[1].is_finished() {
//!     for id in [0, 1] {
//!         nodes[id].handle_timeout(now);
//!         while let Some(job) = nodes[id].poll_job(now).map(|job| job.id) {
//!             nodes[id].handle_job_done(now, job);
//!         }
//!         while let Some(sent) = nodes[id].poll_transmit(now) {
//!             nodes[1 - id].handle_packet(now, 0, sent.packet, sent.mark);
//!         }
//!     }
//!     now = nodes.iter().filter_map(Node::poll_timeout).min().ok_or("stalled")?;
//! }
//! let mut events = std::iter::from_fn(|| nodes[1].poll_event());
//! assert!(events.any(|e| matches!(e, Event::Decoded { bytes, .. } if bytes.starts_with(b"hello"))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agenda;
mod aggregate;
mod attack;
mod blocks;
mod codec;
mod confirmation;
mod cost;
mod description;
mod encoder;
mod event;
mod honest;
mod links;
mod mark;
mod node;
mod observer;
mod payload;
mod pick;
mod protocol;
mod refusal;
mod run_map;
mod service;
mod settings;
mod short_set;
mod sightings;
mod slots;
mod store;
mod strategy;
mod time;
mod transfer_node;
mod tuning;
mod verifier;
mod wire;
mod work;

pub use aggregate::{Aggregation, AnyScheme};
pub use attack::{Action, Attack, AttackKind, AttackSpec, Scene};
pub use codec::{Field, Mode};
pub use description::{Description, Part};
pub use event::{Confirmation, DropReason, Event, Job, JobId, Transmit};
pub use mark::Mark;
pub use node::Node;
pub use observer::Observer;
pub use payload::Payload;
pub use protocol::{AggregateFacts, MOST_GENERATION_BYTES, Protocol, Setup};
pub use refusal::{Refusal, Subject};
pub use service::Transport;
pub use settings::Settings;
pub use strategy::{
    Context, Flavour, Forwarder, ForwarderFactory, Gain, Gossipsub, Outline, Strategy, StrategyKind,
};
pub use time::{SimDuration, SimTime};
pub use tuning::Tuning;
pub use wire::{HEADER_BYTES, Header, IP_UDP_BYTES, Kind, Layout, Packet};
pub use work::{Cpu, Task, Work};
