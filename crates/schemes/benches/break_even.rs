//! Section 5.2 of Ferrara et al. (2009): 1024 signatures with a growing share of bad ones, verified
//! one by one and in a batch that is halved when it fails. They found batching faster up to about
//! 15%. Name schemes after `--` to measure others than `bls` and `bon09`.

use morpho_schemes::Registry;
use morpho_schemes::bench::{self, BenchError, Operation, Plan};

fn main() -> Result<(), BenchError> {
    let mut names: Vec<String> = std::env::args().skip(1).filter(|a| !a.starts_with('-')).collect();
    if names.is_empty() {
        names = vec!["bls".into(), "bon09".into()];
    }
    let mut plan = Plan::empty();
    plan.invalid_percents = vec![0, 1, 5, 10, 15, 20, 30];
    for name in names {
        let Some(scheme) = Registry::builtin().get(&name) else {
            eprintln!("there is no scheme named `{name}`; `morpho schemes` lists them");
            std::process::exit(2);
        };
        let rows = bench::run(&[scheme], &plan, |_| ())?;
        let (singly, batched): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| row.operation == Operation::VerifySource);
        let Some(singly) = singly.first().map(|row| row.median_us) else {
            continue;
        };
        println!("\n{name}: {singly:.0} µs per signature, verified singly\n");
        println!("| Invalid | Batched, µs per signature | Fastest to slowest | Against singly |");
        println!("|---:|---:|---:|---:|");
        for row in &batched {
            let (percent, us, min, max) =
                (row.invalid_percent, row.median_us, row.min_us, row.max_us);
            println!("| {percent}% | {us:.0} | {min:.0} to {max:.0} | {:.2} |", us / singly);
        }
        match batched.windows(2).find(|pair| pair[1].median_us >= singly) {
            Some([below, above]) => {
                let share = (singly - below.median_us) / (above.median_us - below.median_us);
                let step = (above.invalid_percent - below.invalid_percent) as f64;
                let even = below.invalid_percent as f64 + share.max(0.0) * step;
                println!(
                    "\nBreak-even at {even:.0}% invalid (Ferrara et al., for BLS: about 15%)."
                );
            }
            _ => println!("\nBatching was faster at every share measured."),
        }
    }
    Ok(())
}
