//! Resolves an `[aggregate]`: its readings, its function and the node that evaluates.

use std::sync::Arc;

use morpho_node::AnyScheme;
use morpho_schemes::{Family, function::Task};
use morpho_topology::{Graph, Network};

use super::{inputs::Inputs, network};
use crate::{
    aggregate::{Query, Readings},
    error::Error,
    scenario::{Aggregate, Checked, Coding, Cpu, Scenario, Security, Transfer},
};

const LARGEST_TABLE: u64 = 128_000_000;

#[derive(Clone)]
pub(crate) struct Resolved {
    pub(crate) query: Query,
    pub(crate) task: Task,
    pub(crate) readings: Arc<[i64]>,
    pub(crate) at: Option<usize>,
}

pub(super) fn resolve(
    checked: &Checked,
    section: &Aggregate,
    (graph, network): (&Graph, &Network),
    inputs: &mut Inputs,
    warnings: &mut Vec<String>,
) -> Result<Resolved, Error> {
    let seed = checked.scenario.seed;
    let at = section.at.as_ref().map(|name| network::find(checked, graph, "aggregate.at", name));
    let readings = match &section.file {
        Some(written) => from_file(checked, section, written, inputs)?,
        None => Readings::seeded(seed, section.readings.unwrap_or_default() as usize),
    };
    let query = Query::new(section, &readings, seed).map_err(|mistake| {
        let key =
            if section.weights.is_some() { "aggregate.weights" } else { "aggregate.function" };
        checked.bad(key, mistake.cause, mistake.fix)
    })?;
    let Readings { values, range: (least, most), doubt, .. } = readings;
    warnings.extend(doubt);
    let mut task = Task::new(query.function.clone(), least..=most, seed);
    let (count, gateways) = (values.len(), network.sources.len());
    task.gateways =
        (0..gateways).map(|at| count / gateways + usize::from(at < count % gateways)).collect();
    Ok(Resolved { query, task, readings: values.into(), at: at.transpose()? })
}

fn from_file(
    checked: &Checked,
    section: &Aggregate,
    written: &str,
    inputs: &mut Inputs,
) -> Result<Readings, Error> {
    let key = "aggregate.file";
    let bytes = inputs.read(checked, "readings", key, written, LARGEST_TABLE)?;
    Readings::read(&bytes, section.column.as_deref(), section.decimal).map_err(|mistake| {
        let line = mistake.line.map(|line| format!(":{line}")).unwrap_or_default();
        let path = checked.path(key, written);
        checked.bad(key, format!("{}{line}: {}", path.display(), mistake.cause), mistake.fix)
    })
}

/// The settings that were changed, and that only a transfer or another kind of scheme heeds.
pub(super) fn idle_keys(
    scenario: &Scenario,
    section: &Aggregate,
    scheme: &AnyScheme,
) -> Vec<String> {
    let Scenario { transfer, coding, security, cpu, .. } = scenario;
    let usual = Security::default();
    let mut only_feedback = Coding::default();
    only_feedback.feedback = coding.feedback;
    let always = [
        ("[transfer]", *transfer != Transfer::default()),
        ("[coding], but for its feedback,", *coding != only_feedback),
        ("security.verify", security.verify != usual.verify),
        ("security.verify_probability", security.verify_probability != usual.verify_probability),
        ("security.shrink_batches", security.shrink_batches != usual.shrink_batches),
        ("security.quarantine", security.quarantine.is_some()),
        ("security.group_size", security.group_size.is_some()),
        ("security.level", security.level.is_some()),
        ("security.modulus_bits", security.modulus_bits.is_some()),
        ("security.accountability", security.accountability.is_some()),
        ("cpu.queue", cpu.queue != Cpu::default().queue),
    ];
    let is_plain = !matches!(scheme.info().family, Family::Function | Family::Unsigned);
    let unless_plain = [
        ("security.batch", security.batch != usual.batch && !is_plain),
        ("aggregate.per_signature", section.per_signature != 1 && !is_plain),
    ];
    let under_scheme = format!("under `{}`", scheme.info().name);
    let idle = (always.into_iter().map(|(key, is_idle)| (key, is_idle, "on an aggregate")))
        .chain(unless_plain.map(|(key, is_idle)| (key, is_idle, under_scheme.as_str())));
    idle.filter(|it| it.1).map(|(key, _, when)| format!("{key} has no effect {when}")).collect()
}
