//! `sweep` and `compare`, and `report` and `reproduce` on their folders.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Stdio, thread, time::Duration};

use crate::{Folder, QUICK, assert_says};

type Row = BTreeMap<String, String>;

/// Four cells of five seeds, in a quarter of which the pollution gets through or not by chance.
const STUDY: &str = r#"
transfer.size = "30 kB"
security.crypto = "model"
attack = [{ node = "c", kind = "payload", probability = 0.05 }]
[sweep]
seeds = 5
vary = { "security.scheme" = ["bon09", "none"], links.loss = [0.0, 0.1] }
"#;

fn study() -> Folder {
    let folder = Folder::new();
    folder.write("study.toml", STUDY);
    folder
}

impl Folder {
    pub(crate) fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub(crate) fn column(&self, name: &str, column: &str) -> Vec<String> {
        self.rows(name).into_iter().map(|mut row| row.remove(column).unwrap()).collect()
    }

    fn tables(&self, out: &str) -> [String; 2] {
        ["runs.csv", "summary.csv"].map(|name| self.read(format!("{out}/{name}")))
    }

    fn results(&self, out: &str) -> Vec<PathBuf> {
        let runs = fs::read_dir(self.path(out).join("runs")).into_iter().flatten();
        runs.map(|run| run.unwrap().path().join("result.json"))
            .filter(|file| file.exists())
            .collect()
    }
}

#[test]
fn tables_are_the_same_bytes_for_any_jobs_and_shards() {
    let folder = study();
    folder.morpho("sweep study.toml --out one --jobs 1");
    let expected = folder.tables("one");
    assert!(
        expected[0].starts_with("case,security.scheme,links.loss,seed,outcome,digest,goodput_bps,")
    );
    assert_eq!(folder.column("one/runs.csv", "seed").concat(), "12345".repeat(4));
    assert_eq!(folder.column("one/summary.csv", "links.loss"), ["0.0", "0.1", "0.0", "0.1"]);

    folder.morpho("sweep study.toml --out many --jobs 4");
    assert_eq!(folder.tables("many"), expected);

    thread::scope(|scope| {
        for shard in 0..3 {
            let folder = &folder;
            scope.spawn(move || {
                folder.morpho(&format!("sweep study.toml --out shared --shard {shard}/3"))
            });
        }
    });
    assert_eq!(folder.tables("shared"), expected);

    for shard in 0..3 {
        folder.morpho(&format!("sweep study.toml --out part{shard} --shard {shard}/3"));
    }
    let partial = folder.morpho("report part2 part0 --out merged");
    assert_says(
        &partial,
        &["7 of 20 runs are missing", "-seed2 security.scheme = bon09, links.loss = 0.0"],
    );
    assert_eq!(folder.column("merged/summary.csv", "missing_runs"), ["2", "1", "2", "2"]);
    folder.morpho("report merged part1");
    assert_eq!(folder.tables("merged"), expected);
    assert_says(&folder.morpho("reproduce merged"), &["all 20 runs"]);
}

#[test]
fn a_killed_sweep_resumes_to_the_same_bytes() {
    let folder = study();
    let sweep = |out: &str| format!("sweep study.toml --set sweep.seeds=20 --jobs 1 --out {out}");
    folder.morpho(&sweep("whole"));

    let mut child = folder.command(&sweep("killed")).stdout(Stdio::null()).spawn().unwrap();
    while folder.results("killed").len() < 3 && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let saved = folder.results("killed");
    fs::write(&saved[0], "{ \"format\": 1, \"vers").unwrap();

    let resumed = folder.exits(0, &sweep("killed"));
    assert_says(&resumed.stderr, &[&format!("kept {} finished runs", saved.len() - 1)]);
    assert_eq!(folder.tables("killed"), folder.tables("whole"));
}

#[test]
fn changed_inputs_are_refused_without_force() {
    let folder = study();
    let sweep = "sweep study.toml --out out --set sweep.seeds=1 --set transfer.file=data.bin";
    folder.write("data.bin", [1; 5000]);
    folder.morpho(sweep);
    let before = folder.tables("out");

    let refused = folder.exits(2, &format!("{sweep} --set links.delay=2ms"));
    assert_says(&refused.stderr, &[r#"links.delay was "1 ms" and is now "2 ms""#, "--force"]);
    folder.write("data.bin", [2; 6000]);
    assert_says(&folder.exits(2, sweep).stderr, &["transfer.file"]);
    assert_eq!(folder.tables("out"), before);

    folder.morpho(&format!("{sweep} --force"));
    assert_ne!(folder.tables("out"), before);
    assert_eq!(folder.results("out").len(), 4);

    folder.morpho("sweep study.toml --out other --shard 0/20");
    assert_says(&folder.exits(2, "report out other").stderr, &["different sweeps"]);
}

#[test]
fn intervals_match_a_calculation_from_the_runs() {
    // Student's t for 4 degrees of freedom.
    const T: f64 = 2.776_445_105_2;
    let folder = study();
    folder.morpho("sweep study.toml --out out");
    let runs = folder.rows("out/runs.csv");
    let corrupt: Vec<&Row> = runs.iter().filter(|run| run["outcome"] == "corrupt").collect();
    assert!(!corrupt.is_empty() && corrupt.iter().all(|run| run["goodput_bps"] == "0"));

    let mut wide = 0;
    for (cell, runs) in folder.rows("out/summary.csv").iter().zip(runs.chunks(5)) {
        let complete = runs.iter().filter(|run| run["outcome"] == "complete").count();
        assert_eq!((cell["runs"].as_str(), &cell["complete_runs"]), ("5", &complete.to_string()));
        for metric in ["goodput_bps", "packet_hops", "cpu_s"] {
            let values: Vec<f64> = runs.iter().map(|run| run[metric].parse().unwrap()).collect();
            let mean = values.iter().sum::<f64>() / 5.0;
            let margin = T
                * (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 4.0 / 5.0)
                    .sqrt();
            for (column, expected) in
                [("mean", mean), ("ci95_low", mean - margin), ("ci95_high", mean + margin)]
            {
                let found: f64 = cell[&format!("{metric}_{column}")].parse().unwrap();
                assert!(
                    (found - expected).abs() <= 1e-9 * mean,
                    "{metric}_{column}: {found}, not {expected}"
                );
            }
            wide += usize::from(margin > 0.01 * mean);
        }
    }
    assert!(wide >= 4);
}

#[test]
fn a_cell_that_cannot_run_is_skipped_and_a_failed_run_counts_at_zero() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "coding.coefficient_bits = 16\n[sweep]\nseeds = 2\nvary.coding.generation_size = [8, 1024]",
    );
    let sweep = format!("sweep s.toml {QUICK} --out out");
    assert_says(&folder.morpho(&format!("{sweep} --dry-run")), &["4 runs", "skipped"]);
    assert!(!folder.path("out").exists());
    folder.morpho(&sweep);
    assert_eq!(
        folder.column("out/runs.csv", "outcome"),
        ["complete", "complete", "skipped", "skipped"]
    );
    assert_ne!(folder.column("out/runs.csv", "reason")[2], "");
    assert_eq!(folder.column("out/summary.csv", "runs"), ["2", "0"]);
    let expected = folder.tables("out");

    let runs = folder.rows("out/runs.csv");
    fs::remove_file(folder.path(format!("out/runs/{}/result.json", runs[0]["run"]))).unwrap();
    folder.write(
        &format!("out/runs/{}/error.json", runs[0]["run"]),
        r#"{ "format": 1, "skipped": false, "reason": "out of memory" }"#,
    );
    assert_says(&folder.morpho("report out"), &["1 failed", "out of memory"]);
    let mean: f64 = folder.column("out/summary.csv", "goodput_bps_mean")[0].parse().unwrap();
    assert_eq!(mean, runs[1]["goodput_bps"].parse::<f64>().unwrap() / 2.0);
    folder.morpho("sweep out");
    assert_eq!(folder.tables("out"), expected);
}

#[test]
fn failing_runs_lose_none_of_the_others() {
    let folder = study();
    folder.morpho("sweep study.toml --set sweep.seeds=1 --out out --sbatch 1");
    // As if the sweep had been planned by a program with a scheme of its own.
    let plan =
        folder.read("out/sweep.json").replacen(r#""scheme": "bon09""#, r#""scheme": "mine""#, 1);
    folder.write("out/sweep.json", plan);
    assert_says(&folder.exits(1, "sweep out --jobs 1").stderr, &["1 of this sweep's runs failed"]);
    assert_eq!(folder.column("out/runs.csv", "outcome")[..2], ["failed", "complete"]);
    assert_eq!(folder.results("out").len(), 3);
}

#[test]
fn names_stay_text_and_choose_no_path() {
    let folder = Folder::new();
    let cases = ["<script>", "=1+1", "../x", "a,\\\"b\\n", "\\u001b[2J"]
        .map(|name| format!("{{ name = \"{name}\" }}"));
    folder.write("s.toml", format!("sweep.case = [{}]", cases.join(", ")));
    let printed = folder.morpho(&format!("sweep s.toml {QUICK} --out out"));
    assert!(printed.contains("<script>") && !printed.contains('\u{1b}'));
    for table in ["out/runs.csv", "out/summary.csv"] {
        assert_eq!(
            folder.column(table, "case"),
            ["<script>", "'=1+1", "../x", "a,\"b\n", "\u{1b}[2J"]
        );
    }
    assert_eq!(
        (folder.results("out").len(), fs::read_dir(folder.path("")).unwrap().count()),
        (5, 2)
    );
    folder.morpho("sweep out --sbatch 2");
    assert!(!folder.read("out/sweep.sbatch").contains("<script>"));
}

#[test]
fn a_comparison_has_its_baselines_and_labels_forgeries() {
    let folder = Folder::new();
    let printed =
        folder.morpho("compare --schemes li20,CAT12,lin17 --seeds 2 --set transfer.size=40kB");
    assert_says(
        &printed,
        &[
            "Best with no known forgery:",
            "li20 (forgeable)",
            "none (unsigned)",
            "ran under routing",
            "no security",
        ],
    );
    assert!(!printed.lines().next().unwrap().contains("li20"));
    assert_eq!(printed.lines().filter(|line| line.contains("li20 (")).count(), 1, "{printed}");
    assert!(printed.lines().count() < 30 && !printed.contains("Forgeable"), "{printed}");
    let full = folder
        .morpho("compare --schemes li20,CAT12,lin17 --seeds 2 --set transfer.size=40kB --full");
    assert_says(&full, &["Forgeable li20", "Skipped lin17", "Best with no known forgery:"]);
    let cells = folder.rows("reports/butterfly-compare/summary.csv");
    let cells: Vec<_> = cells
        .iter()
        .map(|cell| {
            ["case", "coding.mode", "complete_runs"].map(|column| cell[column].as_str()).join(" ")
        })
        .collect();
    assert_eq!(
        cells,
        [
            "none recode 2",
            "routing routing 2",
            "li20 recode 2",
            "cat12 recode 2",
            "lin17 recode 0",
            "bls routing 2",
            "ed25519 routing 2",
            "merkle routing 2"
        ]
    );
    assert_says(&folder.exits(2, "compare --schemes cat21").stderr, &["did you mean `cat12`"]);
}

#[test]
fn a_published_table_is_checked_without_its_runs() {
    let folder = study();
    folder.morpho("sweep study.toml --set sweep.seeds=1 --out out");
    let run = folder.rows("out/runs.csv").remove(0);
    folder.morpho(&format!("reproduce out/runs/{}", run["run"]));
    fs::remove_dir_all(folder.path("out/runs")).unwrap();
    assert_says(&folder.morpho("reproduce out"), &["all 4 runs"]);

    let table = folder.read("out/runs.csv");
    assert_says(&folder.exits(2, "report out").stderr, &["morpho sweep out"]);
    assert_eq!(folder.read("out/runs.csv"), table);
    folder.write("out/runs.csv", table.replace(&run["goodput_bps"], "99000000"));
    assert_says(
        &folder.exits(1, "reproduce out").stderr,
        &["1 of 4 runs differ", "goodput_bps was `99000000`"],
    );
}

#[test]
fn single_runs_can_be_set_side_by_side() {
    let folder = Folder::new();
    folder.morpho(&format!("run {QUICK} --out clean"));
    folder.morpho(&format!("run {QUICK} --out lossy --set links.loss=0.1 --set seed=7"));
    folder.exits(2, "report clean lossy");
    folder.morpho("report clean lossy --out both");
    assert_eq!(folder.column("both/runs.csv", "case"), ["clean", "lossy"]);
    assert_eq!(folder.column("both/runs.csv", "seed"), ["1", "7"]);
    folder.morpho("reproduce both");
}
