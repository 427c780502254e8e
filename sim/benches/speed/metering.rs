//! Whether the CPU time that a whole `real` run charges to its nodes is what the process took.

use std::process::Command;

use morpho_schemes::{Family, Registry};

use crate::run::{MORPHO, output, run, scratch};
use crate::{Fallible, verdict};

pub(crate) fn print() -> Fallible<()> {
    let profile = scratch()?.join("profile.toml");
    output(Command::new(MORPHO).args(["calibrate", "--out"]).arg(&profile))?;
    let profile = format!("cpu.profile={}", profile.display());
    println!("\n| Scheme | Metered | Measured | Ratio | Within 20% |\n|---|--:|--:|--:|---|");
    let registry = Registry::builtin();
    for info in registry.iter().map(|scheme| scheme.info()) {
        if info.family != Family::Homomorphic {
            continue;
        }
        let scheme = format!("security.scheme={}", info.name);
        let mut settings = vec![scheme.as_str(), &profile];
        // Its signatures are designated to a single sink.
        settings.extend((info.name == "lin17").then_some(r#"topology.sinks=["t1"]"#));
        let measured = run(None, &settings, 1)?;
        let (metered, measured) = (measured.metered_s, measured.cpu_s);
        let ratio = metered / measured;
        let verdict = verdict((0.8..=1.2).contains(&ratio));
        println!("| `{}` | {metered:.2} s | {measured:.2} s | {ratio:.2} | {verdict} |", info.name);
    }
    Ok(())
}
