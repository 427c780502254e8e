//! Calibrates a fresh profile, then prints each scheme's metered time over its measured time at the
//! default packet. The simulator's CPU times are as good as these ratios are near 1.

use morpho_schemes::Registry;
use morpho_schemes::bench::{self, BenchError, Plan};

fn main() -> Result<(), BenchError> {
    let mut plan = Plan::empty();
    (plan.batches, plan.rounds) = (vec![64], 5);
    plan.profile = morpho_curve::calibrate(|_, _| ());
    let schemes: Vec<_> = Registry::builtin().iter().cloned().collect();
    let rows = bench::run(&schemes, &plan, |_| ())?;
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
