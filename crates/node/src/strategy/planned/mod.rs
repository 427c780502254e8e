//! Follows a plan over reliable links, and makes a new one when part of the network lets it down.
//!
//! Sources push generations on the plan's schedule, within their neighbours' credit. A node whose
//! link falls behind complains to all. The first source, as leader, blames the earliest cause and
//! announces an *epoch*: the arcs to avoid, from which every node works out the same plan. Sinks
//! pull what they lack of the generations before it.

mod epoch;
mod factory;
mod faults;
mod forwarder;
mod leader;
mod lies;
mod push;
mod report;
mod reporter;
mod sink;
mod watch;

pub(super) use self::factory::start;
