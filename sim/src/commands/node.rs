use std::{
    net::{Ipv4Addr, SocketAddrV4},
    path::PathBuf,
    time::Duration,
};

use morpho_experiment::{
    Error, Registry,
    emulate::{Emulator, NodeReport, Placement},
    files,
};
use morpho_report::terminal::printable;
use morpho_topology::units;

use super::emulate::NOT_SECURE;
use crate::{
    arguments::{Overrides, out_folder},
    terminal,
};

/// Run one node of a scenario on a UDP socket
///
/// The transfer starts when all nodes are up, and they stop by themselves. Keys come from the
/// seed: this is a test of the simulator, and no secure transfer.
#[derive(clap::Args)]
pub(crate) struct Node {
    /// A scenario file, the same for all nodes [default: the built-in butterfly]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// Which of the scenario's nodes this is
    #[arg(long)]
    id: String,
    /// Where to listen; a port alone is on 127.0.0.1
    #[arg(long, value_name = "[IP:]PORT", value_parser = address)]
    bind: SocketAddrV4,
    /// Where a neighbour listens. Nothing goes to or is taken from any other address
    #[arg(long, value_name = "ID=[IP:]PORT", value_parser = peer)]
    peer: Vec<(String, SocketAddrV4)>,
    /// How long to wait for the other nodes
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    wait: Duration,
    /// The folder for this node's report [default: reports/SCENARIO-udp/nodes]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write what a sink decoded into this folder
    #[arg(long, value_name = "DIR")]
    save_decoded: Option<PathBuf>,
}

fn address(text: &str) -> Result<SocketAddrV4, String> {
    let on_loopback = text.parse().map(|port| SocketAddrV4::new(Ipv4Addr::LOCALHOST, port));
    (on_loopback.ok().or_else(|| text.parse().ok()).filter(|address| address.port() != 0))
        .ok_or_else(|| "give a port or an IPv4 address with one, as in 127.0.0.1:49700".into())
}

fn peer(text: &str) -> Result<(String, SocketAddrV4), String> {
    let (id, place) = text.rsplit_once('=').ok_or("give an id and an address, as in t1=49701")?;
    Ok((id.into(), address(place)?))
}

fn duration(text: &str) -> Result<Duration, String> {
    units::parse_duration(text).map(Duration::from_nanos).map_err(|error| error.to_string())
}

impl Node {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        crate::pages::keep_small();
        let file = self.overrides.load(self.scenario.as_deref())?;
        let prepared = file.prepare_with(registry)?;
        let emulator = Emulator::new(&prepared)?;
        let out = out_folder(self.out.as_deref(), &format!("{}-udp/nodes", file.name()));
        self.save_decoded.iter().try_for_each(|folder| files::ensure_writable(folder))?;
        terminal::notes(&[NOT_SECURE.into()]);
        terminal::warn_if_unoptimised();

        let mut placement = Placement::new(&self.id, self.bind);
        (placement.peers, placement.patience) = (self.peer, self.wait);
        placement.save_decoded = self.save_decoded;
        let (report, path) = emulator.run_node(&placement, &out, &mut |share| {
            if share == 0.0 {
                terminal::tell(&format!("{}: all nodes are up; the transfer has started", self.id));
            }
        })?;
        terminal::answer(&printable(&format!("{}\nSaved {}\n", summary(&report), path.display())))
    }
}

fn summary(report: &NodeReport) -> String {
    let node = &report.node;
    let ending = match (report.finished, report.out_of_time) {
        (true, _) => "every reachable sink had decoded",
        (_, true) => "the time limit passed",
        _ => "no node made any more progress",
    };
    let mut text = format!(
        "{} stopped after {:.3} s of wall-clock time, as {ending}.\nPackets: {} sent, {} received, {} rejected.",
        node.node,
        report.duration_s,
        node.sent.packets,
        node.received.packets,
        node.pollution.rejected + node.pollution.honest_rejected
    );
    text.extend(report.sink.iter().map(|sink| match sink.time_s {
        Some(time) if sink.correct => format!("\nIt decoded the file correctly in {time:.3} s."),
        _ if sink.wrong_bytes > 0 => format!("\nIt decoded {} wrong bytes.", sink.wrong_bytes),
        _ => "\nIt did not decode the whole file.".into(),
    }));
    text
}
