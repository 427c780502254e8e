//! The standard figures, held against the results that they are drawn from.

use std::fs;

use serde_json::Value;

use crate::{Folder, QUICK, assert_says, json, lettering};

fn numbers(folder: &Folder, file: &str, column: &str) -> Vec<f64> {
    folder.column(file, column).iter().map(|number| number.parse().unwrap()).collect()
}

fn sum(entries: &Value, pointer: &str) -> f64 {
    entries.as_array().unwrap().iter().filter_map(|entry| entry.pointer(pointer)?.as_f64()).sum()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
}

#[test]
fn a_runs_figures_hold_the_numbers_of_its_result() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "topology = { kind = 'tree', depth = 2, branching = 3 }\nlinks.loss = 0.05",
    );
    let result = json(&folder.morpho(&format!("run s.toml {QUICK} --json --out out")));

    let sinks = result["sinks"].as_array().unwrap().iter();
    let mut times = Vec::from_iter(sinks.map(|sink| sink["time_s"].as_f64().unwrap()));
    times.push(0.0);
    times.sort_by(f64::total_cmp);
    assert_eq!(numbers(&folder, "out/figures/arrivals.csv", "time_s"), times);
    let shares = Vec::from_iter((0..=9).map(|count| f64::from(count) / 9.0));
    assert_eq!(numbers(&folder, "out/figures/arrivals.csv", "arrived_share"), shares);

    let rates = folder.column("out/figures/goodput.csv", "rate_bps");
    assert_eq!(
        [&rates[0], &rates[2]].map(|rate| json(rate).as_f64()),
        ["goodput_bps", "bound_bps"].map(|it| result[it].as_f64())
    );
    let wire =
        ["/data/bytes", "/material/bytes", "/feedback/bytes"].map(|it| sum(&result["links"], it));
    assert_near(numbers(&folder, "out/figures/bytes.csv", "bytes").iter().sum(), wire.iter().sum());
    for row in folder.rows("out/figures/cpu.csv") {
        let task = format!("/cpu_s_by_task/{}", row["name"]);
        assert_near(row["cpu_s"].parse().unwrap(), sum(&result["nodes"], &task));
    }
    assert_near(
        numbers(&folder, "out/figures/cpu.csv", "cpu_s").iter().sum(),
        sum(&result["nodes"], "/cpu_s"),
    );

    // Nothing arrives in the next run, so the figure of the last must go.
    folder.morpho(&format!("run s.toml {QUICK} --set time_limit=1ms --out out"));
    assert!(
        folder.path("out/figures/cpu.svg").exists()
            && !folder.path("out/figures/arrivals.svg").exists()
    );
}

#[test]
fn a_sweeps_figures_count_attackers_and_take_no_time_from_a_corrupt_run() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "topology = { kind = 'tree', depth = 2, branching = 2 }
         attack = [{ random_relays = 0, kind = 'payload', probability = 0.05 }]
         sweep.seeds = 6
         sweep.vary = { 'attack.0.random_relays' = [0, 1, 2], 'security.scheme' = ['none', 'cat12'] }",
    );
    folder.morpho(&format!("sweep s.toml {QUICK} --set transfer.size=8kB --out out"));
    folder.morpho("report out --y decode_time_p100_s --svg time.svg --csv time.csv");
    let runs = folder.rows("out/runs.csv");
    let mean = |scheme: &str, attackers: usize, metric: &str, but: &str| {
        let of_cell = runs.iter().filter(|run| {
            scheme.starts_with(&run["scheme"])
                && run["attack.0.random_relays"] == attackers.to_string()
        });
        let kept = of_cell.filter(|run| run["outcome"] != but);
        let values = Vec::from_iter(kept.map(|run| run[metric].parse::<f64>().unwrap()));
        values.iter().sum::<f64>() / values.len() as f64
    };
    let corrupt = runs.iter().filter(|run| run["outcome"] == "corrupt").count();
    assert!((1..12).contains(&corrupt));
    assert_says(
        &lettering::letters(&folder.read("time.svg")),
        &[&format!("Corrupt,andleftout:{corrupt}run")],
    );
    let (times, shares) = (folder.rows("time.csv"), folder.rows("out/figures/correct-share.csv"));
    assert_eq!((times.len(), shares.len()), (6, 6));
    for (index, (time, share)) in times.iter().zip(&shares).enumerate() {
        let (scheme, attackers) = (&time["series"], index % 3);
        match (
            time["decode_time_p100_s"].parse(),
            mean(scheme, attackers, "decode_time_p100_s", "corrupt"),
        ) {
            (Ok(plotted), expected) => assert_near(plotted, expected),
            (Err(_), expected) => assert!(expected.is_nan()),
        }
        let ends =
            ["correct_share_low", "correct_share_high"].map(|end| share[end].parse().unwrap());
        assert!(ends.iter().all(|end: &f64| (0.0..=1.0).contains(end)), "{ends:?}");
        assert_near(share["attacker_share"].parse().unwrap(), attackers as f64 / 6.0);
        assert_near(
            share["correct_share"].parse().unwrap(),
            mean(scheme, attackers, "correct_share", ""),
        );
    }

    let rates = folder.rows("out/figures/goodput.csv");
    assert_eq!(rates.len(), 12);
    for row in rates {
        let (attackers, metric) =
            (row["attack.0.random_relays"].parse().unwrap(), format!("{}_bps", row["series"]));
        assert_near(row["rate_bps"].parse().unwrap(), mean(&row["panel"], attackers, &metric, ""));
    }
    let is_cell =
        |heading: &str, name: &str| heading == "Attacking relays: 1" && name.starts_with("none");
    for (figure, column, metric) in [("bytes", "bytes", "wire_bytes"), ("cpu", "cpu_s", "cpu_s")] {
        let parts = folder.rows(&format!("out/figures/{figure}.csv")).into_iter();
        let parts = parts.filter(|row| is_cell(&row["group"], &row["name"]));
        assert_near(
            parts.map(|row| row[column].parse::<f64>().unwrap()).sum(),
            mean("none", 1, metric, ""),
        );
    }
    let arrivals = folder.rows("out/figures/arrivals.csv");
    let last = arrivals.iter().rfind(|row| is_cell(&row["panel"], &row["series"])).unwrap();
    assert_near(last["arrived_share"].parse().unwrap(), mean("none", 1, "correct_share", ""));
}

#[test]
fn panels_share_a_scale_only_where_their_values_compare() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "sweep.vary = { 'links.loss' = [0.0, 0.01, 0.02], 'links.rate' = ['10 kbit/s', '10 Mbit/s'] }",
    );
    folder.morpho(&format!("sweep s.toml {QUICK} --set sweep.seeds=1 --out out"));
    let drawn = |metric: &str| {
        folder.morpho(&format!("report out --x links.loss --series case --y {metric} --svg f.svg"));
        lettering::letters(&folder.read("f.svg"))
    };
    assert_says(&drawn("decode_time_p100_s"), &["decodes(ms)", "decodes(s)", "ascaleofitsown"]);
    assert!(!drawn("payload_share").contains("ascaleofitsown"));
}

#[test]
fn thirty_series_with_long_names_are_written_in_full_and_apart() {
    let folder = Folder::new();
    let name = |case: usize| match case % 3 {
        0 => format!(
            "=case {case}: coded gossip with a generation of sixteen packets, verified in batches at every hop"
        ),
        1 => format!("{}{case}", "WM".repeat(30)),
        _ => format!("{case}{}", "日本語の名前".repeat(7)),
    };
    let cases = Vec::from_iter((0..30).map(|case| format!("{{ name = '{}' }}", name(case))));
    folder.write(
        "s.toml",
        format!(
            "topology = {{ kind = 'line', hops = 2 }}
             attack = [{{ node = 'r1', kind = 'payload' }}]
             sweep = {{ seeds = 1, vary = {{ 'attack.0.probability' = [0.0, 0.5] }}, case = [{}] }}",
            cases.join(", ")
        ),
    );
    folder.morpho(&format!(
        "sweep s.toml {QUICK} --set transfer.size=2kB --set security.scheme=li18 --out out"
    ));
    folder.morpho("report out --x case --svg out/figures/bars.svg");
    folder.morpho("report out --x attack.0.probability --series case --svg out/figures/curves.svg");
    let files = fs::read_dir(folder.path("out/figures")).unwrap().map(|file| file.unwrap().path());
    let pictures = Vec::from_iter(files.filter(|file| file.extension().unwrap() == "svg"));
    assert_eq!(pictures.len(), 7);
    for picture in pictures {
        let svg = folder.read(&picture);
        assert_eq!(lettering::faults(&svg), [""; 0], "{picture:?}");
        let letters = lettering::letters(&svg);
        assert!((0..30).all(|case| letters.contains(&name(case).replace(' ', ""))), "{picture:?}");
    }
    assert!(folder.column("out/figures/correct-share.csv", "series")[0].starts_with("'=case 0"));
}
