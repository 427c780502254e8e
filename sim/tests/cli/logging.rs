//! `-v` and `RUST_LOG`.

use std::collections::BTreeSet;

use crate::{Folder, QUICK, assert_says};

/// What a command that must succeed logs under this `RUST_LOG`.
#[track_caller]
fn log(folder: &Folder, filter: &str, arguments: &str) -> String {
    let output = folder.command(arguments).env("RUST_LOG", filter).output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    log
}

fn levels(log: &str) -> BTreeSet<&str> {
    log.lines().filter_map(|line| line.split_whitespace().next()).collect()
}

#[test]
fn the_flag_or_else_the_variable_chooses_what_is_logged() {
    let folder = Folder::new();
    let run = format!("run --json {QUICK}");
    let quiet = folder.exits(0, &run);
    let loud = folder.exits(0, &format!("{run} -v"));
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &loud.stdout));
    assert_says(&loud.stderr, &["run{id=seed1}", "decoded"]);
    assert_eq!(levels(&loud.stderr), ["INFO"].into());

    assert_eq!(log(&folder, "info", &run), loud.stderr);
    assert_eq!(log(&folder, "trace", &format!("{run} -v")), loud.stderr);
    assert!(levels(&log(&folder, "trace", &run)).contains("TRACE"));
    assert_eq!(log(&folder, "another_crate=trace", &run), "");
    assert_eq!(log(&folder, "", &run), "");
}

#[test]
fn a_bad_filter_is_named_and_stops_nothing() {
    for filter in ["morpho=loud", "[run{id=(}]=info", "=,=["] {
        let log = log(&Folder::new(), filter, &format!("run {QUICK}"));
        assert_says(&log, &["ignoring"]);
    }
}

#[test]
fn every_line_of_a_sweep_names_its_run() {
    let folder = Folder::new();
    folder.write("s.toml", "sweep = { seeds = 2, vary = { links.loss = [0.0, 0.1] } }");
    let all = log(&folder, "info", &format!("sweep s.toml {QUICK} --jobs 3 --out out"));
    let runs = folder.column("out/runs.csv", "run");
    let id = |line: &str| line.split_once("run{id=").unwrap().1.split_once('}').unwrap().0.into();
    assert_eq!(all.lines().map(id).collect::<BTreeSet<String>>(), runs.iter().cloned().collect());

    let one = log(&folder, &format!("[run{{id={}}}]=info", runs[2]), "reproduce out --jobs 3");
    let expected = all.lines().filter(|line| id(line) == runs[2]);
    assert_eq!(Vec::from_iter(one.lines()), Vec::from_iter(expected));
}
