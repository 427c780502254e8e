//! No output costs its user a file.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    thread,
    time::Duration,
};

use crate::{Folder, QUICK, assert_says, json};

const SCENARIO: &str = "transfer.size = '20 kB'\nsecurity.crypto = 'model'\n";
const NOTES: &str = "a day's work\n";

impl Folder {
    /// Asserts that the command is refused with the name of the file, which stays as it is.
    #[track_caller]
    fn spares(&self, name: &str, arguments: &str) {
        let before = fs::read(self.path(name)).unwrap();
        assert_says(&self.exits(2, arguments).stderr, &[name, "not replaced"]);
        assert_eq!(fs::read(self.path(name)).unwrap(), before, "morpho {arguments}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    folder.write("own.toml", SCENARIO);
    folder.spares("own.toml", "run own.toml --trace own.toml");
    folder.write("net.csv", "from,to\ns,t\n");
    let on_graph = "run own.toml --set topology.kind=file --set topology.path=net.csv";
    folder.spares("net.csv", &format!("{on_graph} --trace ./net.csv"));
    folder.write("data/t1", NOTES);
    folder.spares("data/t1", "run own.toml --set transfer.file=data/t1 --save-decoded data");
    folder.write("udp/resolved.toml", "seed = 2");
    folder.spares("udp/resolved.toml", "emulate udp/resolved.toml --compose --out udp");
}

#[test]
fn an_earlier_output_is_spared_while_it_is_an_input() {
    let folder = Folder::new();
    folder.morpho(&format!("run {QUICK} --out out --trace events"));
    let sending = |file| format!("run --set security.crypto=model --set transfer.file={file}");
    folder.spares("out/result.json", &(sending("out/result.json") + " --out out"));
    folder.spares("events", &(sending("events") + " --trace events"));
}

#[test]
fn no_output_replaces_a_file_that_morpho_did_not_write() {
    let bench = "bench --schemes bls --symbols 1 --generation-size 1 --rounds 1 --out out";
    for (name, arguments) in [
        ("out/result.json", "run own.toml --out out"),
        ("out/report.html", "run own.toml --out out"),
        ("notes", "run own.toml --trace notes"),
        ("out/t2", "run own.toml --save-decoded out"),
        ("out/capture.pcap", "run own.toml --pcap out"),
        ("out/addresses.csv", "run own.toml --pcap out"),
        ("out/transfer.json", "run own.toml --pcap out"),
        ("out/runs.csv", "sweep own.toml --out out"),
        ("out/summary.csv", "compare own.toml --schemes bon09 --out out"),
        ("out/report.html", "sweep own.toml --out out"),
        ("out/sweep.json", "sweep own.toml --out out --force"),
        ("out/sweep.sbatch", "sweep own.toml --out out --sbatch 2"),
        ("out/compose.yaml", "emulate --compose --out out"),
        ("out/resolved.toml", "emulate --compose --out out"),
        ("out/bench.csv", bench),
        ("notes", "calibrate --out notes"),
        ("notes", "topology own.toml --svg notes"),
    ] {
        let folder = Folder::new();
        folder.write("own.toml", SCENARIO);
        folder.write(name, NOTES);
        folder.spares(name, arguments);
    }
}

#[test]
fn a_report_replaces_only_a_page_or_a_figure_of_morphos() {
    let folder = Folder::new();
    folder.morpho(&format!("run {QUICK} --out out"));
    folder.write("logo.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"></svg>");
    folder.spares("logo.svg", "report out --svg logo.svg");
    folder.spares("out/result.json", "report out --svg out/result.json");
    folder.write("solar.csv", "panel,watts\nroof,300\n");
    folder.spares("solar.csv", "report out --csv solar.csv");
    folder.write("paper/figures/cpu.svg", NOTES);
    folder.spares("paper/figures/cpu.svg", "report out --out paper");
    folder.write("site/report.html", "<!DOCTYPE html><title>My thesis</title>");
    folder.spares("site/report.html", "report out --out site");
}

#[test]
fn earlier_outputs_give_way_unless_their_user_has_changed_a_decoded_file() {
    let folder = Folder::new();
    let outputs = ["out/result.json", "events", "wire/capture.pcap", "got/t1", "rank.svg"];
    let run = |size: &str| {
        let to = "--out out --trace events --pcap wire --save-decoded got";
        format!("run {QUICK} --set transfer.size={size} {to}")
    };
    let [first, second] = ["20kB", "50kB"].map(|size| {
        folder.morpho(&run(size));
        folder.morpho("report out --svg rank.svg");
        outputs.map(|name| fs::read(folder.path(name)).unwrap())
    });
    assert!(first.iter().zip(&second).all(|(first, second)| first != second));
    folder.write("got/t1", NOTES);
    folder.spares("got/t1", &run("20kB"));
}

#[cfg(unix)]
mod streams {
    use std::{
        os::unix::fs::{FileTypeExt, symlink},
        process::Command,
    };

    use super::*;

    fn run(trace: &str) -> String {
        format!("run {QUICK} --trace {trace}")
    }

    fn with_trace() -> (Folder, String) {
        let folder = Folder::new();
        folder.morpho(&run("plain"));
        let trace = folder.read("plain");
        assert!(json(trace.lines().next().unwrap())["event"].is_string());
        (folder, trace)
    }

    #[test]
    fn a_trace_goes_through_a_link() {
        let (folder, trace) = with_trace();
        symlink("target", folder.path("link")).unwrap();
        // The link leads nowhere at first, and then to the first trace.
        for (seed, is_same) in [(2, false), (1, true)] {
            folder.morpho(&format!(
                "{} --set seed={seed} --set links.loss=0.{}",
                run("link"),
                seed - 1
            ));
            assert!(folder.path("link").is_symlink());
            assert_eq!(folder.read("target") == trace, is_same);
        }
        folder.write("target", NOTES);
        folder.spares("link", &run("link"));
    }

    #[test]
    fn a_trace_goes_through_a_pipe() {
        let (folder, trace) = with_trace();
        let pipe = folder.path("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = thread::spawn(move || fs::read_to_string(pipe).unwrap());
        folder.morpho(&run("pipe"));
        assert!(fs::metadata(folder.path("pipe")).unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), trace);
    }

    #[test]
    fn a_trace_on_standard_output_keeps_what_is_before_and_after_it() {
        let (folder, trace) = with_trace();
        // Through a link of our own, so that a fault here cannot replace the system's.
        symlink("/dev/stdout", folder.path("stdout")).unwrap();
        let piped = folder.morpho(&run("stdout"));
        assert_says(piped.strip_prefix(&trace).unwrap(), &["Complete"]);

        folder.write("log", NOTES);
        let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
        assert!(folder.command(&run("stdout")).stdout(log).status().unwrap().success());
        assert_eq!(folder.read("log"), format!("{NOTES}{piped}"));
    }
}

fn drafts(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_draft = |path: &Path| path.file_name().unwrap().to_string_lossy().starts_with(".draft");
    entries.flat_map(|path| if is_draft(&path) { vec![path] } else { drafts(&path) }).collect()
}

#[test]
fn the_next_command_clears_the_drafts_of_a_killed_one() {
    let folder = Folder::new();
    let run = format!("run {QUICK} --out out --trace logs/events --pcap wire");
    let endless = format!("{run} --set transfer.size=200MB");
    let mut child = folder.command(&endless).stdout(Stdio::null()).spawn().unwrap();
    let is_writing = |name| {
        drafts(&folder.path(name)).iter().any(|it| it.metadata().is_ok_and(|it| it.len() > 1000))
    };
    while !is_writing("logs") && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(drafts(&folder.path("")).len(), 2);
    folder.morpho(&run);
    assert_eq!(drafts(&folder.path("")), [] as [PathBuf; 0]);
}

#[test]
fn a_run_and_a_sweep_of_one_scenario_each_keep_their_report() {
    for [first, second] in [["run", "sweep"], ["sweep", "run"]] {
        let folder = Folder::new();
        folder.write("own.toml", SCENARIO);
        folder.morpho(&format!("{first} own.toml"));
        let page = folder.read("reports/own/report.html");
        let other = format!("{second}-report/report.html");
        assert_says(&folder.morpho(&format!("{second} own.toml")), &[&other]);
        let other_page = folder.read(format!("reports/own/{other}"));
        assert_ne!(page, other_page);
        for again in [
            "run own.toml",
            "sweep own.toml",
            "report reports/own",
            "report reports/own/result.json",
        ] {
            folder.morpho(again);
            assert_eq!(folder.read("reports/own/report.html"), page, "{again}");
            assert_eq!(folder.read(format!("reports/own/{other}")), other_page, "{again}");
        }
    }
}

#[test]
fn replacing_a_sweep_leaves_the_run_beside_it_whole() {
    let folder = Folder::new();
    folder.write("own.toml", SCENARIO);
    folder.write("data.bin", [7; 3000]);
    folder.morpho("run own.toml --set transfer.file=data.bin");
    let page = folder.read("reports/own/report.html");
    folder.morpho("sweep own.toml --set transfer.file=data.bin");
    folder.morpho("sweep own.toml --force");
    assert_eq!(folder.read("reports/own/report.html"), page);
    folder.morpho("reproduce reports/own/result.json");
}
