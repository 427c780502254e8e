use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use morpho_experiment::{
    Error, Registry,
    emulate::{self, COMPOSE_FILE, Emulated, Emulator, NodeFidelity},
    files,
};
use morpho_report::terminal::{labelled, printable};
use morpho_topology::Network;

use crate::{
    arguments::{Overrides, out_folder, program},
    terminal::{self, Progress},
};

pub(super) const NOT_SECURE: &str =
    "keys come from the seed: this is a test of the simulator, and no secure transfer";

/// Run a scenario in real time over UDP, and compare it with the simulator
///
/// Every node gets a socket on 127.0.0.1, or with --compose a container. The prediction is for this
/// machine's CPU, which is measured first unless the scenario names a `cpu.profile`. Keys come from
/// the seed: this is a test of the simulator, and no secure transfer.
#[derive(clap::Args)]
pub(crate) struct Emulate {
    /// A scenario file [default: the built-in butterfly]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for the result or the Compose file [default: reports/SCENARIO-udp]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON, in place of the summary
    #[arg(long)]
    json: bool,
    /// Write what each sink decoded into this folder
    #[arg(long, value_name = "DIR")]
    save_decoded: Option<PathBuf>,
    /// Run nothing, but write a Compose file with one container per node
    #[arg(long, conflicts_with_all = ["json", "save_decoded"])]
    compose: bool,
    /// The image that the containers run
    #[arg(long, value_name = "NAME", default_value = "morpho", requires = "compose")]
    image: String,
    /// The containers' private network
    #[arg(long, value_name = "A.B.C.0/24", default_value = "10.213.0.0/24")]
    #[arg(requires = "compose", value_parser = subnet)]
    subnet: Ipv4Addr,
    /// Run nothing, but put together what the containers left in this folder
    #[arg(long, value_name = "DIR")]
    #[arg(conflicts_with_all = ["scenario", "set", "out", "save_decoded", "compose"])]
    collect: Option<PathBuf>,
}

fn subnet(text: &str) -> Result<Ipv4Addr, &'static str> {
    let address = text.strip_suffix("/24").and_then(|address| address.parse().ok());
    address.ok_or("give a /24 network, such as 10.213.0.0/24")
}

impl Emulate {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        if let Some(folder) = &self.collect {
            return self.present(&emulate::collect_with(folder, registry)?, None, folder);
        }
        crate::pages::keep_small();
        let file = self.overrides.load(self.scenario.as_deref())?;
        let prepared = file.prepare_with(registry)?;
        let out = out_folder(self.out.as_deref(), &format!("{}-udp", file.name()));
        terminal::notes(&prepared.notes());
        if !self.compose {
            let decoded = self.save_decoded.as_deref();
            prepared.check_outputs(&out.join(Emulated::FILE), &Default::default(), decoded)?;
        }
        let is_slowed = !self.compose && prepared.cpus().iter().any(|cpu| cpu.slowdown > 1.0);
        let awake = is_slowed.then(crate::awake::Awake::keep);
        let bar = Progress::of_task("measuring");
        let prepared =
            emulate::on_this_machine(prepared, registry, move |done, all| bar.show(done, all))?;
        let emulator = Emulator::new(&prepared)?;
        if self.compose {
            emulator.write_compose(&out, &self.image, self.subnet)?;
            terminal::notes(&[NOT_SECURE.into()]);
            let (compose, out) =
                (files::shell_word(&out.join(COMPOSE_FILE)), files::shell_word(&out));
            return terminal::answer(&printable(&format!(
                "Wrote {compose}, with {} containers. Next:\n  docker compose -f {compose} up\n  \
                 docker compose -f {compose} down\n  {} emulate --collect {out}\n",
                prepared.network().nodes.len(),
                program()
            )));
        }
        prepared.save_inputs(&out)?;
        terminal::warn_if_unoptimised();
        let bar = Progress::of_task("sending");
        let emulated = emulator.run_on_loopback(self.save_decoded.as_deref(), &|share| {
            bar.show((share * 1000.0) as usize, 1000);
        })?;
        drop((bar, awake));
        self.present(&emulated, Some(prepared.network()), &out)
    }

    fn present(
        &self,
        emulated: &Emulated,
        network: Option<&Network>,
        out: &Path,
    ) -> Result<(), Error> {
        emulated.save(out)?;
        super::report::save_run_page(&emulated.result, network, out)?;
        if self.json {
            for warning in &emulated.result.warnings {
                terminal::tell(&format!("warning: {warning}"));
            }
            return terminal::answer(&emulated.to_json());
        }
        let summary = morpho_report::terminal::run(&emulated.result);
        let comparison = comparison(emulated);
        terminal::answer(&format!("Over UDP, in wall-clock time.\n{summary}\n{comparison}"))?;
        let report = [morpho_report::html::FILE, super::report::FIGURES];
        terminal::saved_report(out, false, &report, &[Emulated::FILE])
    }
}

/// The prediction, and the usual causes of a difference from it.
fn comparison(Emulated { result, emulation, .. }: &Emulated) -> String {
    let predicted = match emulation.goodput_ratio {
        Some(ratio) => format!(
            "predicts {:.3} Mbit/s; the sockets gave {:.1}% of that",
            emulation.simulated_goodput_bps / 1e6,
            100.0 * ratio
        ),
        None => format!("predicts no goodput: there the run is {}", emulation.simulated_outcome),
    };
    let nodes = || emulation.nodes.iter();
    let real: f64 = nodes().map(|node| node.real_cpu_s).sum();
    let steady = nodes().map(|node| node.steady_cpu_s).sum::<Option<f64>>();
    let steady = steady.map_or(String::new(), |time| format!(", or {time:.3} s undisturbed"));
    let charged: f64 = result.nodes.iter().map(|node| node.cpu_s).sum();
    let worst_ms = |time: fn(&NodeFidelity) -> f64| 1e3 * nodes().map(time).fold(0.0, f64::max);
    let mut lines = vec![
        ("Simulator", predicted),
        (
            "Real CPU",
            format!("{real:.3} s before any slowdown{steady}; the model charges {charged:.3} s"),
        ),
        (
            "Lateness",
            format!(
                "the least punctual node sent {:.2} ms late on average; the worst was {:.1} ms",
                worst_ms(|node| node.mean_lateness_s),
                worst_ms(|node| node.max_lateness_s)
            ),
        ),
    ];
    let fitted =
        |factor| format!("the busiest node took {factor:.2} times the price of its operations");
    lines.extend(emulation.trial_factor.map(|factor| ("Trial", fitted(factor))));
    let total = |count: fn(&NodeFidelity) -> u64| nodes().map(count).fold(0, u64::saturating_add);
    for (label, count, what) in [
        ("Overflow", total(|node| node.overflows), "packets lost as a machine fell behind"),
        ("Ignored", total(|node| node.strangers), "datagrams from no neighbour"),
    ] {
        lines.extend((count > 0).then(|| (label, format!("{what}: {count}"))));
    }
    labelled(lines)
}
