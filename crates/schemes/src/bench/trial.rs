//! One scheme in a workload that has no packets.

use morpho_curve::Profile;

use super::row::{Row, Workload};
use crate::rig::Failure;

pub(super) trait Trial {
    fn about(&self) -> (&'static str, Workload);

    /// Takes one more sample of each figure.
    fn round(&mut self) -> Result<(), Failure>;

    fn rows(&self, profile: &Profile) -> Vec<Row>;
}
