//! One check.

use crate::rig::{Failure, Rig};

/// What should hold, and the steps that show it.
pub(super) type Case = (&'static str, fn(&mut Rig) -> Result<(), Failure>);

pub(super) fn ensure(holds: bool, failure: &str) -> Result<(), Failure> {
    holds.then_some(()).ok_or_else(|| failure.into())
}
