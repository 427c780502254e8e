//! Rows on request: the repair that needs no plan to be right.
//!
//! A node that is asked for a row sends it when it has it, and asks upstream if it must: along a
//! tree, or else every neighbour. Rows travel as they are, so any honest path is enough.

mod classes;
mod lies;
mod requests;
mod rescue;

pub(super) use self::classes::Pull;
pub(super) use self::lies::false_wants;
pub(super) use self::rescue::{Pace, Rescue};
