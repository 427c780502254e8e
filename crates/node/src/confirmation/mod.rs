//! Where generations have tags: a sink holds each back until it has found its tag true, and fetches
//! the bad ones from the source along a path. The strategy knows nothing of this.

mod blame;
mod lane;
mod line;
mod party;
mod paths;
mod post;
mod sink;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use self::party::{Done, Party};
pub(crate) use self::paths::FirstWays;
pub(crate) use self::post::{Part, Passing, Sorted, most_part_bytes, sort};
pub(crate) use self::sink::Solved;
