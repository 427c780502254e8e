//! `morpho emulate` and `morpho node`, on loopback. No test here depends on the machine's speed.

use std::{
    fs,
    net::UdpSocket,
    process::{Child, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use crate::{Folder, assert_says};

const PAIR: &str = r#"
cpu.profile = "reference"
transfer.size = "40 kB"
topology = { kind = "inline", edges = [{ from = "s", to = "t" }], sources = ["s"], sinks = ["t"] }
"#;

fn emulate(folder: &Folder, scenario: &str) -> Value {
    folder.write("test.toml", scenario);
    let printed = folder.morpho("emulate test.toml --json --save-decoded decoded");
    assert_eq!(printed, folder.read("reports/test-udp/emulation.json"));
    serde_json::from_str(&printed).unwrap()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

fn socket() -> (UdpSocket, u16) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

/// Ports that were free a moment ago.
fn free_ports<const N: usize>() -> [u16; N] {
    [(); N].map(|()| socket()).map(|(_, port)| port)
}

fn start(folder: &Folder, arguments: &str) -> Child {
    folder.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn sockets_deliver_the_file_past_a_polluter_and_no_faster_than_the_links() {
    let folder = Folder::new();
    let file: Vec<u8> = (0..60_000u32).map(|at| (at.wrapping_mul(at) >> 5) as u8).collect();
    folder.write("file.bin", &file);
    let scenario = r#"
        transfer.file = "file.bin"
        links = { rate = "2 Mbit/s", loss = 0.1 }
        attack = [{ node = "c", kind = "payload", probability = 0.5 }]"#;
    let real = emulate(&folder, scenario);
    let profile = real["scenario"]["cpu"]["profile"].as_str().unwrap();
    assert!(profile.starts_with("inputs/this-machine-"), "{profile}");
    assert_eq!(real["cpu_profiles"][0]["hardware"], morpho::curve::hardware());
    let again = format!("run test.toml --json --set cpu.profile=reports/test-udp/{profile}");
    let simulated: Value = serde_json::from_str(&folder.morpho(&again)).unwrap();

    assert_eq!((&real["outcome"], &real["digest"]), (&json!("complete"), &json!("")));
    for sink in ["t1", "t2"] {
        assert_eq!(fs::read(folder.path("decoded").join(sink)).unwrap(), file);
    }
    assert_eq!(real["emulation"]["simulated_goodput_bps"], simulated["goodput_bps"]);
    assert_eq!(real["packet"]["ip_bytes"], simulated["packet"]["ip_bytes"]);
    let [goodput, capacity] =
        ["goodput_bps", "capacity_bps"].map(|key| real[key].as_f64().unwrap());
    assert!(0.0 < goodput && goodput < capacity, "{goodput} of {capacity}");
    let pollution = &real["pollution"];
    assert!((1..=count(&pollution["injected"])).contains(&count(&pollution["rejected"])));
    let exact = ["accepted", "honest_rejected", "max_hops"].map(|key| count(&pollution[key]));
    assert_eq!(exact, [0, 0, 1]);
    assert!(real["links"].as_array().unwrap().iter().any(|link| link["drops"]["loss"].is_u64()));
    assert_says(&real["warnings"].to_string(), &["wall-clock", "keys come from the seed"]);
}

#[test]
fn only_a_profile_that_nobody_named_gives_way_to_this_machines() {
    let folder = Folder::new();
    let named = emulate(&folder, &PAIR.replace("reference", "portable"));
    assert_eq!(named["cpu_profiles"][0]["kind"], "portable");
    let simulated: Value = serde_json::from_str(&folder.morpho("run test.toml --json")).unwrap();
    assert_eq!(named["emulation"]["simulated_goodput_bps"], simulated["goodput_bps"]);

    let one_node = r#"node = [{ match = "t", cpu.profile = "free" }]"#;
    folder.write("test.toml", PAIR.replace(r#"cpu.profile = "reference""#, one_node));
    folder.morpho("emulate test.toml --compose --out lab --set security.scheme=none");
    let lab: Value = serde_json::from_str(&folder.morpho("run lab/resolved.toml --json")).unwrap();
    let hardware = [0, 1].map(|at| lab["cpu_profiles"][at]["hardware"].as_str().unwrap());
    assert_eq!(hardware, [&morpho::curve::hardware(), "none: every operation is free"]);
}

#[test]
fn a_slowed_cpu_keeps_to_a_profile_that_a_trial_has_fitted_and_left_out_of_the_log() {
    let folder = Folder::new();
    let slowed = PAIR.replace(r#"cpu.profile = "reference""#, "cpu.slowdown = 2");
    folder.write("test.toml", slowed.replace("40 kB", "200 kB"));
    let printed = folder.exits(0, "emulate test.toml --json -v");
    let real: Value = serde_json::from_str(&printed.stdout).unwrap();
    assert!(real["emulation"]["trial_factor"].as_f64().unwrap() > 0.0);
    for node in real["emulation"]["nodes"].as_array().unwrap() {
        assert!(node["steady_cpu_s"].as_f64().unwrap() > 0.0, "{node}");
    }
    let decodings = |log: &str| log.matches("decoded time=").count();

    let named = folder.exits(0, "emulate test.toml --json -v --set cpu.profile=reference");
    let real: Value = serde_json::from_str(&named.stdout).unwrap();
    assert!(real["emulation"]["trial_factor"].is_null());
    assert!(real["emulation"]["nodes"][0]["steady_cpu_s"].is_null());
    assert!(decodings(&named.stderr) > 0, "{}", named.stderr);
    assert_eq!(decodings(&printed.stderr), decodings(&named.stderr));
}

#[test]
fn receivers_judge_pollution_that_no_signature_stops() {
    let scenario = r#"
        transfer.size = "60 kB"
        security.scheme = "none"
        cpu.profile = "free"
        coding = { chunk_size = "3 kB", generation_size = 4 }
        attack = [{ node = "a", kind = "payload" }]"#;
    let real = emulate(&Folder::new(), scenario);
    assert_eq!(real["outcome"], "corrupt");
    assert!(count(&real["pollution"]["accepted"]) > 0);
    assert_says(&real["emulation"]["not_measured"].to_string(), &["pollution.max_hops"]);
}

#[test]
fn parallel_links_are_told_apart_and_a_failure_ends_at_the_time_limit() {
    let folder = Folder::new();
    let twice = PAIR.replace("}],", r#"}, { from = "s", to = "t" }],"#);
    // Fragments of one message are put together only if they are put down to one link.
    let real = emulate(&folder, &format!("coding.chunk_size = \"4 kB\"\n{twice}"));
    assert_eq!(real["outcome"], "complete");
    let links = real["links"].as_array().unwrap().iter();
    assert_eq!(links.filter(|link| count(&link["data"]["packets"]) > 0).count(), 2);

    let cut = "time_limit = \"300 ms\"\nevent = [{ at = \"0 s\", node = \"t\", up = false }]";
    let real = emulate(&folder, &format!("{cut}{PAIR}"));
    assert_says(real["reason"].as_str().unwrap(), &["the time limit passed"]);
    assert_eq!(real["nodes"][1]["received"]["packets"], 0);
}

#[test]
fn separate_nodes_wait_for_each_other_and_ignore_strangers() {
    let folder = Folder::new();
    folder.write("pair.toml", PAIR);
    folder.morpho("emulate pair.toml --compose --out lab");
    let compose = folder.read("lab/compose.yaml");
    assert_says(&compose, &["internal: true", "mtu: \"1500\"", "--peer=t=10.213.0.3:49700"]);
    assert_says(&folder.exits(2, "emulate --collect lab").stderr, &["no node's report"]);

    let (stand_in, s) = socket();
    let (stranger, _) = socket();
    let [t] = free_ports();
    let node = "node lab/resolved.toml --out lab/nodes";
    let mut sink = start(&folder, &format!("{node} --id t --bind {t} --peer s={s}"));
    // Its first greeting shows that it listens.
    stand_in.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stand_in.recv(&mut [0; 100]).unwrap();
    drop(stand_in);
    stranger.send_to(b"hello", ("127.0.0.1", t)).unwrap();
    let source = folder.exits(0, &format!("{node} --id s --bind {s} --peer t={t}"));
    assert!(sink.wait().unwrap().success());
    assert_says(&source.stderr, &["keys come from the seed"]);
    stranger.set_nonblocking(true).unwrap();
    assert!(stranger.recv(&mut [0; 100]).is_err());

    let summary = folder.morpho("emulate --collect lab");
    assert_says(&summary, &["wall-clock", "Complete", "datagrams from no neighbour: 1"]);
    fs::remove_file(folder.path("lab/nodes/s.json")).unwrap();
    assert_says(&folder.morpho("emulate --collect lab"), &["no report came from s"]);
    folder.write("lab/resolved.toml", format!("seed = 2{PAIR}"));
    assert_says(&folder.exits(2, "emulate --collect lab").stderr, &["t.json is from another"]);
}

#[test]
fn a_node_stops_if_its_neighbour_is_absent_or_runs_something_else() {
    let folder = Folder::new();
    folder.write("pair.toml", PAIR);
    let ((silent, t), [s]) = (socket(), free_ports());
    let source = format!("node pair.toml --id s --bind {s} --peer t={t}");
    let alone = folder.exits(1, &format!("{source} --wait 200ms")).stderr;
    assert_says(&alone, &[&format!("nothing came from t at 127.0.0.1:{t}")]);

    drop(silent);
    let mut sink =
        start(&folder, &format!("node pair.toml --set seed=2 --id t --bind {t} --peer s={s}"));
    assert_says(&folder.exits(2, &source).stderr, &["t runs another scenario"]);
    assert_eq!(sink.wait().unwrap().code(), Some(2));
}

#[test]
fn what_cannot_run_on_sockets_is_refused() {
    let folder = Folder::new();
    let (_taken, port) = socket();
    let node = format!("node --bind {port} --id");
    for (arguments, phrase) in [
        ("emulate --set security.crypto=model".into(), "for the simulator alone"),
        (format!("{node} s --set security.crypto=model"), "for the simulator alone"),
        ("emulate --set topology.kind=line --set topology.hops=250".into(), "at most 250"),
        ("emulate --compose --set links.mtu=9000".into(), "would fragment"),
        ("emulate --compose --subnet 10.0.0.1/24".into(), "not a private network"),
        ("emulate --collect .".into(), "holds no resolved.toml"),
        (format!("{node} t3"), "there is no node `t3`"),
        (format!("{node} s"), "s has no address for a, b"),
        (format!("{node} s --peer a={port}"), "this node's own"),
    ] {
        let arguments: String = arguments;
        assert_says(&folder.exits(2, &arguments).stderr, &[phrase]);
    }
}

#[test]
fn a_saved_report_of_format_1_is_still_read() {
    let report: morpho_experiment::emulate::NodeReport =
        serde_json::from_str(include_str!("node-report-1.json")).unwrap();
    assert!(report.finished && report.sink.is_some_and(|sink| sink.correct));
}
