//! Gives a scenario the profile of the machine on which its nodes will really run.

use morpho_coding::Op;
use morpho_schemes::Registry;

use super::emulator::check;
use crate::{Error, Options, Prepared, calibration};

/// The scenario with this machine's profile, or as it is if it names a `cpu.profile`.
///
/// The operations that the transfer uses are measured, which takes a few seconds; `progress` gets
/// the steps done and in all. It refuses what [`Emulator::new`](super::Emulator::new) would.
pub fn on_this_machine(
    prepared: Prepared,
    registry: &Registry,
    progress: impl FnMut(usize, usize),
) -> Result<Prepared, Error> {
    check(&prepared)?;
    if prepared.names_profile() {
        return Ok(prepared);
    }
    let nodes = prepared.under_model().run(&Options::default(), &mut |_| ())?.result.nodes;
    let is_used = |op: &Op| nodes.iter().any(|it| it.cpu_s_by_operation.contains_key(op.name()));
    let used = Vec::from_iter(Op::ALL.iter().copied().filter(is_used));
    prepared.with_profile(&calibration::calibrate_for(Some(&used), progress)?, registry)
}
