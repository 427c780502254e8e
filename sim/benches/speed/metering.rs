//! Whether the CPU time that a whole `real` run charges to its nodes is what the process took.

use std::process::Command;

use morpho_schemes::{Family, Info, Registry};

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

/// Each round calibrates afresh. Other work only ever adds time, to the profile as to the runs, so
/// each side is the least of its rounds.
pub(crate) fn print() -> Fallible<()> {
    let profile = scratch()?.join("profile.toml");
    let use_profile = format!("cpu.profile={}", profile.display());
    let registry = Registry::builtin();
    let schemes: Vec<&Info> = registry.iter().map(|scheme| scheme.info()).collect();
    let mut least = vec![(f64::MAX, f64::MAX); schemes.len()];
    for _ in 0..ROUNDS {
        output(Command::new(MORPHO).args(["calibrate", "--out"]).arg(&profile))?;
        for (info, (metered, measured)) in schemes.iter().zip(&mut least) {
            let scheme = format!("security.scheme={}", info.name);
            let run = run(None, &[&[scheme.as_str(), &use_profile], settings(info)].concat(), 1)?;
            (*metered, *measured) = (metered.min(run.metered_s), measured.min(run.cpu_s));
        }
    }
    println!("\n| Scheme | Metered | Measured | Ratio | Within 20% |\n|---|--:|--:|--:|---|");
    for (info, (metered, measured)) in schemes.iter().zip(least) {
        let ratio = metered / measured;
        let verdict = verdict((0.8..=1.2).contains(&ratio));
        println!("| `{}` | {metered:.2} s | {measured:.2} s | {ratio:.2} | {verdict} |", info.name);
    }
    Ok(())
}
