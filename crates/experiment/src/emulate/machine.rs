//! Gives a scenario the profile of the machine on which its nodes will really run.

use std::sync::Arc;

use morpho_coding::Op;
use morpho_curve::Clock;
use morpho_engine::NodeTally;
use morpho_node::SimTime;
use morpho_schemes::Registry;
use tracing::subscriber::{NoSubscriber, with_default};

use super::emulator::check;
use crate::simulate::setup;
use crate::{Error, Options, Prepared, calibration};

/// About how much of a transfer's work is tried out, and the least that says anything.
const TRIAL_S: f64 = 0.5;
const LEAST_TRIAL_PICOS: u128 = 50_000_000_000;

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
    let model = prepared.under_model().run(&Options::default(), &mut |_| ())?.result;
    let nodes = &model.nodes;
    let is_used = |op: &Op| nodes.iter().any(|it| it.cpu_s_by_operation.contains_key(op.name()));
    let used = Vec::from_iter(Op::ALL.iter().copied().filter(is_used));
    let mut profile = calibration::calibrate_for(Some(&used), progress)?;
    let measured = prepared.with_profile(&profile, registry)?;
    let work_s: f64 =
        nodes.iter().zip(measured.cpus()).map(|(it, cpu)| it.cpu_s / cpu.slowdown).sum();
    let until = SimTime::from_nanos((1e9 * model.duration_s * (TRIAL_S / work_s).min(1.0)) as u64);
    let Some((priced, took)) = trial(&measured, until)? else { return Ok(measured) };
    profile.fit(priced, took);
    measured.with_profile(&profile, registry)
}

/// The picoseconds at which the start of a transfer is priced, and that it takes in the simulator.
/// Operations take longer in jobs than alone, as each node finds the caches full of another's work.
/// `None` if most of the time is not that of jobs on one kind of CPU.
fn trial(prepared: &Prepared, until: SimTime) -> Result<Option<(u128, u128)>, Error> {
    let (cpus, clock) = (prepared.cpus(), Clock::best());
    if !cpus.iter().all(|cpu| Arc::ptr_eq(&cpu.profile, &cpus[0].profile)) {
        return Ok(None);
    }
    let mut simulation = setup::simulation(prepared)?;
    simulation.time_limit = simulation.time_limit.min(until);
    simulation.protocol.warm_up();
    let start = clock.now();
    let run =
        with_default(NoSubscriber::new(), || simulation.run(&mut ())).map_err(Error::failed)?;
    let took = clock.since(start).as_nanos() * 1000;
    let picos = |node: &NodeTally| node.cpu_picos.values().sum::<u128>() as f64;
    let priced =
        run.nodes.iter().zip(cpus).map(|(node, cpu)| picos(node) / cpu.slowdown).sum::<f64>()
            as u128;
    Ok((priced >= LEAST_TRIAL_PICOS && took <= 2 * priced).then_some((priced, took)))
}
