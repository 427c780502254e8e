//! Where generations have tags: a sink holds each back until it has found its tag true, and fetches
//! the bad ones from the source along a path. The strategy knows nothing of this.

mod inquiry;
mod lane;
mod line;
mod party;
mod path;
mod paths;
mod post;
mod sink;
mod source;
#[cfg(test)]
mod tests;
mod witness;

pub(crate) use self::party::{Done, Party};
pub(crate) use self::paths::FirstWays;
pub(crate) use self::post::{Part, Passing, Sorted, most_part_bytes, sort};
pub(crate) use self::sink::Solved;
pub(crate) use self::witness::Witness;
