//! Whether the CPU time that a whole `real` run charges to its nodes is what the process took.

use std::process::Command;

use morpho_curve::Pace;
use morpho_schemes::{Family, Info, Registry};

use crate::pace::paced;
use crate::run::{MORPHO, output, run, scratch};
use crate::{Fallible, verdict};

const ROUNDS: usize = 5;

/// What the built-in scenario needs to run under a scheme, in neither a blink nor a minute.
fn settings(info: &Info) -> &'static [&'static str] {
    match (info.name, info.family) {
        ("lin17", _) => &[r#"topology.sinks=["t1"]"#],
        ("homomorphic-mac" | "none", _) => &["transfer.size=20 MB"],
        ("ed25519" | "merkle", _) => &["coding.mode=routing", "transfer.size=10 MB"],
        ("ara19", _) => &["transfer.size=200 kB"],
        // Making its keys takes seconds, for which no node is charged.
        ("mova-rsa", _) => &["transfer.size=40 MB"],
        ("mova-quartic-pi-sigma", _) => &["transfer.size=2 MB"],
        ("mova-dlog", _) => &["transfer.size=20 MB"],
        (name, _) if name.starts_with("mova") => &["transfer.size=4 MB"],
        (_, Family::Homomorphic) => &[],
        (_, Family::Generation) => &["transfer.size=40 MB"],
        _ => &["coding.mode=routing", "transfer.size=400 kB"],
    }
}

/// One run of a scheme.
#[derive(Clone, Copy)]
struct Round {
    metered_s: f64,
    /// The whole process's CPU time.
    measured_s: f64,
    /// What to multiply that by, to have it on a core as undisturbed as the profile's.
    correction: f64,
}

impl Round {
    fn ratio(&self) -> f64 {
        self.metered_s / (self.measured_s * self.correction)
    }
}

/// The median of the calmer half, as not all work suffers alike from a busy neighbour.
fn typical(mut rounds: Vec<Round>) -> Round {
    rounds.sort_by(|a, b| b.correction.total_cmp(&a.correction));
    rounds.truncate(rounds.len().div_ceil(2));
    rounds.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    rounds[rounds.len() / 2]
}

/// Each round calibrates afresh.
pub(crate) fn print() -> Fallible<()> {
    let profile = scratch()?.join("profile.toml");
    let use_profile = format!("cpu.profile={}", profile.display());
    let registry = Registry::builtin();
    let schemes: Vec<&Info> = registry.iter().map(|scheme| scheme.info()).collect();
    let mut rounds = vec![Vec::new(); schemes.len()];
    for _ in 0..ROUNDS {
        let calibrate = || output(Command::new(MORPHO).args(["calibrate", "--out"]).arg(&profile));
        let undisturbed = Pace::undisturbed(paced(calibrate)?.1);
        for (info, rounds) in schemes.iter().zip(&mut rounds) {
            let scheme = format!("security.scheme={}", info.name);
            let settings = [&[scheme.as_str(), &use_profile], settings(info)].concat();
            let (run, paces) = paced(|| run(None, &settings, 1))?;
            let correction = undisturbed.correction(&paces);
            rounds.push(Round { metered_s: run.metered_s, measured_s: run.cpu_s, correction });
        }
    }
    println!("\n| Scheme | Metered | Measured | Undisturbed | Ratio | Within 20% |");
    println!("|---|--:|--:|--:|--:|---|");
    for (info, round) in schemes.iter().zip(rounds.into_iter().map(typical)) {
        let (Round { metered_s, measured_s, correction }, ratio) = (round, round.ratio());
        println!(
            "| `{}` | {metered_s:.2} s | {measured_s:.2} s | {:.2} s | {ratio:.2} | {} |",
            info.name,
            measured_s * correction,
            verdict((0.8..=1.2).contains(&ratio))
        );
    }
    Ok(())
}
