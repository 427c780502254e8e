//! Joins a prepared scenario to the engine, and the engine's counts to a result.

mod aggregate;
mod arrivals;
mod bound;
mod conclude;
mod confirmation;
mod estimates;
mod limit;
pub(crate) mod measure;
mod pcap;
mod replay;
pub(crate) mod setup;
mod simulated;
mod steady;
mod trace;
mod transfer_file;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use morpho_engine::{Monitor, Record};
use tracing::Span;

use self::pcap::Capture;
pub use self::simulated::Simulated;
use self::trace::Trace;
use crate::result::PacketBudget;
use crate::scenario::Crypto;
use crate::{Error, Prepared, files};

/// Under `model` a window of a smaller network holds less work than it takes to wake a thread.
const NODES_FOR_MODEL_THREADS: usize = 200;

/// How to run a scenario. None of this changes the result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Threads on which nodes run side by side.
    pub threads: usize,
    /// Whether to keep what each sink decoded.
    pub keep_decoded: bool,
    /// A file for every event, as JSON lines.
    pub trace: Option<PathBuf>,
    /// A folder for packet captures.
    pub pcap: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { threads: 1, keep_decoded: false, trace: None, pcap: None }
    }
}

/// The span around all that one run logs. It has the highest level, so that no filter by level
/// shows an event without it.
pub(crate) fn span(id: impl Display) -> Span {
    tracing::error_span!("run", %id)
}

/// Refuses what [`simulate`] would refuse, and otherwise gives a data packet's byte budget.
pub(crate) fn check(
    prepared: &Prepared,
    progress: &mut dyn FnMut(f64),
) -> Result<PacketBudget, Error> {
    if let Some(resolved) = &prepared.aggregate {
        let layout = setup::aggregation(prepared, resolved).check();
        return Ok(measure::budget(&layout.map_err(|why| setup::refuse(prepared, why))?));
    }
    Ok(measure::budget(setup::protocol(prepared, progress)?.layout()))
}

pub(crate) fn simulate(
    prepared: &Prepared,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Result<Simulated, Error> {
    let mut simulation = setup::simulation(prepared)?;
    let protocol = Arc::clone(&simulation.protocol);
    let security = &prepared.scenario.security;
    let is_heavy = security.crypto == Crypto::Real && security.scheme != "none"
        || prepared.network.nodes.len() >= NODES_FOR_MODEL_THREADS;
    simulation.threads = if is_heavy { options.threads } else { 1 };
    simulation.keep_decoded = options.keep_decoded;
    simulation.timeline = Some(replay::detail(&prepared.network));

    if let Some(folder) = &options.pcap {
        files::write_with(&folder.join("addresses.csv"), |file| {
            pcap::addresses(protocol.network(), file)
        })?;
        let transfer = transfer_file::text(&prepared.scenario, &protocol);
        files::write(&folder.join("transfer.json"), transfer.as_bytes())?;
    }
    let capture_path = options.pcap.as_ref().map(|folder| folder.join("capture.pcap"));
    let run = writing(options.trace.as_deref(), |trace| {
        writing(capture_path.as_deref(), |capture| {
            let trace = trace.map(|file| Trace::new(&protocol, file));
            let capture = capture.map(|file| Capture::new(&protocol, file)).transpose()?;
            simulation.run(&mut Monitors { trace, capture, progress })
        })
        .map_err(|error| io::Error::other(error.cause().to_owned()))
    })?;

    let receipts = run.nodes.iter().zip(&prepared.network.nodes).filter(|_| options.keep_decoded);
    let decoded = receipts.filter_map(|(tally, node)| {
        Some((node.id.clone(), tally.receipt.as_ref()?.files(&protocol)))
    });
    let mut result = measure::result(prepared, &protocol, &run);
    aggregate::fill(&mut result, prepared, &protocol, &run);
    result.replay = replay::condense(prepared, &protocol, &run, &result);
    let decoded = match result.aggregate {
        Some(_) if options.keep_decoded => aggregate::as_files(&result),
        _ => decoded.collect(),
    };
    // The bound of a large network needs the memory that its tallies held.
    drop(run);
    result.judge(prepared);
    Ok(Simulated { decoded, result })
}

/// Does `work` with a file that appears only if it succeeds, or with none.
fn writing<T>(
    path: Option<&Path>,
    work: impl FnOnce(Option<&mut dyn Write>) -> io::Result<T>,
) -> Result<T, Error> {
    match path {
        Some(path) => files::write_with(path, |file| work(Some(file))),
        None => work(None).map_err(Error::failed),
    }
}

struct Monitors<'a, 'b, 'c> {
    trace: Option<Trace<'a>>,
    capture: Option<Capture<'b>>,
    progress: &'c mut dyn FnMut(f64),
}

impl Monitor for Monitors<'_, '_, '_> {
    fn wants_records(&self) -> bool {
        self.trace.is_some() || self.capture.is_some()
    }

    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.trace.iter_mut().try_for_each(|trace| trace.write(record))?;
        self.capture.iter_mut().try_for_each(|capture| capture.write(record))
    }

    fn progress(&mut self, share: f64) {
        (self.progress)(share);
    }
}
