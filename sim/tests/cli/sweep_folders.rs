//! A sweep's folder over time: shared, extended, sent to a cluster and passed through Git.

use std::{
    fs,
    path::Path,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use crate::{Folder, assert_says, json};

const STUDY: &str = "transfer.size = '20 kB'\nsecurity.crypto = 'model'
    sweep = { seeds = 2, vary = { links.loss = [0.05, 0.1] } }";

fn study() -> Folder {
    let folder = Folder::new();
    folder.write("study.toml", STUDY);
    folder
}

fn spawn(folder: &Folder, arguments: &str) -> Child {
    folder.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn of_sweeps_started_together_into_one_folder_only_one_runs() {
    let folder = study();
    // Saving this takes long enough for the others to find the folder still without a plan.
    folder.write("data.bin", vec![1; 4_000_000]);
    let start = |seed| {
        let input = "--set transfer.file=data.bin --set time_limit=1ms";
        spawn(&folder, &format!("sweep study.toml --out out --set seed={seed} {input} --sbatch 1"))
    };
    let children = Vec::from_iter((0..6).map(start));
    let ended = children.into_iter().map(|child| child.wait_with_output().unwrap());
    let (ran, refused): (Vec<_>, Vec<_>) =
        ended.enumerate().partition(|(_, it)| it.status.success());
    assert_eq!(ran.len(), 1);
    assert_eq!(json(&folder.read("out/sweep.json"))["cells"][0]["scenario"]["seed"], ran[0].0);
    for (_, output) in refused {
        assert_eq!(output.status.code(), Some(2));
        assert_says(&String::from_utf8_lossy(&output.stderr), &["holds a different sweep"]);
    }
}

#[test]
fn not_even_force_takes_the_folder_of_a_running_sweep() {
    let folder = study();
    let long = "sweep study.toml --out out --jobs 1 --set sweep.seeds=50000";
    let mut child = spawn(&folder, long);
    while !folder.path("out/runs").exists() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
    let other = "sweep study.toml --out out --set seed=99 --force";
    let [refused, shard] = [other, &format!("{long} --shard 99999/100000")]
        .map(|arguments| folder.command(arguments).output().unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((refused.status.code(), shard.status.code()), (Some(2), Some(0)));
    assert_says(&String::from_utf8_lossy(&refused.stderr), &["in use by another command"]);
}

#[test]
fn more_seeds_extend_a_finished_sweep() {
    let folder = study();
    folder.morpho("sweep study.toml --out out");
    let extended = folder.exits(0, "sweep study.toml --out out --set sweep.seeds=3");
    assert_says(&extended.stderr, &["kept 4 finished runs"]);
    folder.morpho("sweep study.toml --out whole --set sweep.seeds=3");
    for name in ["sweep.json", "runs.csv", "summary.csv", "report.html"] {
        assert_eq!(folder.read(format!("out/{name}")), folder.read(format!("whole/{name}")));
    }
    // Fewer would lose runs.
    assert_says(
        &folder.exits(2, "sweep study.toml --out out").stderr,
        &["seeds was 3 and is now 2"],
    );
}

#[test]
fn reproduce_checks_the_summary_with_or_without_the_runs() {
    let folder = study();
    folder.morpho("sweep study.toml --out out");
    let summary = folder.read("out/summary.csv");
    let last = folder.rows("out/summary.csv").remove(1);
    for _ in 0..2 {
        for column in ["goodput_bps_mean", "goodput_bps_ci95_high"] {
            folder.write("out/summary.csv", summary.replace(&last[column], "99"));
            let phrases = ["summary.csv", "links.loss = 0.1", &format!("{column} was `99`")];
            assert_says(&folder.exits(1, "reproduce out").stderr, &phrases);
        }
        folder.write("out/summary.csv", summary.trim_end().rsplit_once('\n').unwrap().0);
        assert_says(&folder.exits(1, "reproduce out").stderr, &["it has 1 rows"]);
        folder.write("out/summary.csv", &summary);
        folder.morpho("reproduce out");
        fs::remove_dir_all(folder.path("out/runs")).ok();
    }
}

#[cfg(unix)]
#[test]
fn an_array_within_slurms_default_size_runs_every_shard_once() {
    let folder = study();
    let planned =
        folder.exits(0, "sweep study.toml --out out --set sweep.seeds=1100 --sbatch 2100");
    assert_says(&planned.stderr, &["MaxArraySize", "--array=0-2099"]);
    let script = folder.read("out/sweep.sbatch");
    assert!(script.contains("#SBATCH --array=0-1000\n"));

    // Each task in a subshell, with `echo` in the program's place.
    let program = script.lines().find(|line| line.starts_with("morpho=")).unwrap();
    folder.write("task", script.replace(program, "morpho=echo"));
    for tasks in [1001, 2100] {
        let array = format!(
            "SLURM_ARRAY_TASK_COUNT={tasks} SLURM_ARRAY_TASK_ID=0
            while [ $SLURM_ARRAY_TASK_ID -lt {tasks} ]; do
                (. ./task); SLURM_ARRAY_TASK_ID=$((SLURM_ARRAY_TASK_ID + 1))
            done"
        );
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", &array]).current_dir(folder.path("")).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let shards = printed.split_whitespace().filter_map(|word| word.strip_suffix("/2100"));
        let mut shards = Vec::from_iter(shards.map(|shard| shard.parse::<usize>().unwrap()));
        shards.sort();
        assert_eq!(shards, Vec::from_iter(0..2100));
    }
}

/// Gives every file below `path` these line ends, as Git does to text.
fn convert(path: &Path, end: &str) {
    match fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| convert(&entry.unwrap().path(), end)),
        Err(_) => {
            let text = fs::read_to_string(path).unwrap();
            fs::write(path, text.replace("\r\n", "\n").replace('\n', end)).unwrap();
        }
    }
}

#[test]
fn a_folder_whose_line_ends_were_converted_still_reproduces() {
    for (command, written, converted) in
        [("run", "\n", "\r\n"), ("sweep", "\n", "\r\n"), ("sweep", "\r\n", "\n")]
    {
        let folder = study();
        folder.write("net.csv", ["from,to", "s,r", "r,t", ""].join(written));
        let graph = "--set topology.kind=file --set topology.path=net.csv";
        folder.morpho(&format!("{command} study.toml {graph} --out out"));
        convert(&folder.path("out"), converted);
        assert_says(&folder.morpho("reproduce out"), &["Reproduced"]);
        if command == "sweep" {
            assert_says(&folder.exits(1, "sweep out").stderr, &["CRLF", ".gitattributes"]);
        }
        folder.morpho("report out");
    }
}

#[test]
fn mixed_line_ends_cannot_be_restored_so_the_message_names_git() {
    let folder = study();
    folder.write("data.txt", "one\r\ntwo\n");
    folder.morpho("run study.toml --set transfer.file=data.txt --out out");
    convert(&folder.path("out"), "\r\n");
    assert_says(&folder.exits(1, "reproduce out").stderr, &["has changed", "Git", "CRLF"]);
}
