//! Calibrates a fresh profile, then prints each scheme's metered time over its measured time at the
//! default packet. The simulator's CPU times are as good as these ratios are near 1.

use morpho_schemes::Registry;
use morpho_schemes::bench::{self, Plan, SignatureChore};

const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut plan = Plan::empty();
    (plan.batches, plan.rounds) = (vec![64], 2);
    let schemes: Vec<_> = Registry::builtin().iter().cloned().collect();
    let mut chore = SignatureChore::new().ok_or("a built-in scheme is missing")?;
    let mut round = || {
        plan.profile = morpho_curve::calibrate_with(None, &mut [&mut chore], |_, _| ()).0;
        bench::run(&schemes, &plan, |_| ())
    };
    // Other work only ever adds time, to the profile as to the rows, so each side keeps its least.
    let mut rows = round()?;
    for _ in 1..ROUNDS {
        for (row, again) in rows.iter_mut().zip(round()?) {
            row.metered_us = row.metered_us.min(again.metered_us);
            row.min_us = row.min_us.min(again.min_us);
        }
    }
    println!("{}\n", plan.profile.hardware());
    println!("| Scheme | Metered over measured | By operation |\n|---|---:|---|");
    for rows in rows.chunk_by(|a, b| a.scheme == b.scheme) {
        let metered: f64 = rows.iter().map(|row| row.metered_us).sum();
        let measured: f64 = rows.iter().map(|row| row.min_us).sum();
        let each =
            rows.iter().map(|r| format!("{} {:.2}", r.operation.name(), r.metered_us / r.min_us));
        let (scheme, each) = (&rows[0].scheme, each.collect::<Vec<_>>().join(", "));
        println!("| {scheme} | {:.2} | {each} |", metered / measured);
    }
    Ok(())
}
