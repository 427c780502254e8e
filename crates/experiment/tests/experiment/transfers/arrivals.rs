//! Duplicates, received bytes, streams of blocks, and overlays whose links are not stored.

use std::collections::BTreeSet;

use morpho_experiment::{Options, Outcome, RunResult};
use serde_json::Value;

use super::{attack, complete, line, run, run_with};

const TURBINE: &str = "
    topology = { kind = 'overlay', node_count = 80, peers = 'all' }
    transfer.size = '20 kB'
    coding = { strategy = 'turbine', fanout = 8 }
";

fn traced(text: &str, settings: &[&str]) -> (RunResult, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.trace = Some(folder.path().join("trace"));
    options.pcap = Some(folder.path().into());
    let result = run_with(text, settings, &options).result;
    let trace = std::fs::read_to_string(folder.path().join("trace")).unwrap();
    (result, trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

/// The sink is done after 16 packets of 48, and the certificate's copies are not data.
#[test]
fn copies_that_are_still_queued_when_the_run_ends_are_counted() {
    for scheme in ["security.scheme=none", "security.scheme=homomorphic-hash"] {
        let base = [scheme, "coding.feedback=false", "coding.redundancy=3", "cpu.profile=free"];
        let row_bytes =
            complete(&line(1), &[&base[..], &["transfer.size=1 kB"]].concat()).packet.payload_bytes;
        let size = format!("transfer.size={}", 16 * row_bytes);
        let result = complete(&line(1), &[&base[..], &[&size]].concat());
        assert!(result.packet_hops < 24, "{}", result.packet_hops);
        assert_eq!(result.duplicates_per_node, Some(32.0));
        let copies = result.received_per_file_byte.unwrap() * result.packet.payload_share;
        assert!((2.99..3.1).contains(&copies), "{copies}");
    }
}

/// N nodes with E mesh edges send 2E - (N - 1) copies, and need N - 1 of them.
#[test]
fn gossipsub_without_its_control_messages_gives_d_less_two_duplicates() {
    let text = "
        topology = { kind = 'random-regular', node_count = 40, degree = 6 }
        transfer.size = '30 kB'
        coding.strategy = 'gossipsub'
        gossipsub = { idontwant = false, lazy = 0, gossip_factor = 0 }
    ";
    let result = complete(text, &[]);
    let at_sinks: u64 = result.sinks.iter().filter_map(|sink| sink.duplicates).sum();
    // Some of the duplicates go back to the source, which is no sink.
    let all = 40 * 6 - 2 * 39;
    assert!((all - 5..=all).contains(&at_sinks), "{at_sinks}");
    assert_eq!(result.duplicates_per_node, Some(at_sinks as f64 / 39.0));
}

#[test]
fn a_flood_does_not_keep_the_network_draining() {
    let result = complete(&attack("d", "flood", 1.0), &["transfer.size=300 kB"]);
    let in_the_run = result.nodes[5].received.bytes as f64;
    assert!(result.sinks[0].received_bytes.unwrap() as f64 <= 1.2 * in_the_run);
}

#[test]
fn blocks_are_timed_from_their_own_starts() {
    let alone = complete(&line(2), &["transfer.size=30 kB"]).decode_time_s.p100.unwrap();
    let stream = "transfer={size='30 kB', blocks=4, interval='100 s', deadline='1 s'}";
    let result = complete(&line(2), &[stream]);
    assert_eq!((result.file_bytes, result.on_time_share), (120_000, Some(1.0)));
    assert!((300.0..301.0).contains(&result.duration_s));
    for time in &result.sinks[0].block_times_s {
        assert!((time.unwrap() / alone - 1.0).abs() < 0.3, "{time:?} against {alone}");
    }

    // The third block waits for the link to return, and the fourth is cut off.
    let outage = "event=[{at='199 s', node='r1'}, {at='203 s', node='r1', up=true}]";
    let result = run(&line(2), &[stream, outage, "time_limit=299 s"]);
    assert_eq!((result.outcome, result.on_time_share), (Outcome::Incomplete, Some(0.5)));
    assert!(result.decode_time_s.p50 < Some(1.0) && result.decode_time_s.p90.is_none());
    assert!(result.sinks[0].block_times_s[2] > Some(3.0));
}

#[test]
fn an_overlay_whose_downlinks_overflow_says_so() {
    let text = "
        topology = { kind = 'overlay', node_count = 12, peers = 8 }
        transfer.size = '200 kB'
        coding.strategy = 'gossipsub'
    ";
    for (queue, overflows) in [("links.queue=5", true), ("links.queue=10000", false)] {
        let result = complete(text, &[queue]);
        assert_eq!(result.warnings.iter().any(|it| it.contains("links.queue")), overflows);
    }
}

#[test]
fn wrong_bytes_are_never_on_time() {
    let settings = ["security.scheme=none", "transfer={size='30 kB', deadline='9 s'}"];
    let result = run(&(line(2) + &attack("r1", "payload", 1.0)), &settings);
    assert_eq!((result.outcome, result.on_time_share), (Outcome::Corrupt, Some(0.0)));
    assert_eq!(complete(&line(2), &["transfer.size=1 kB"]).on_time_share, None);
}

#[test]
fn a_complete_network_is_summed_up_as_its_trace_says() {
    let settings = ["links.loss=0.05", "links.jitter=3 ms"];
    let (result, trace) = traced(TURBINE, &settings);
    let ([all], []) = (&result.links[..], result.listed_links()) else {
        panic!("links are listed")
    };
    let sent = || trace.iter().filter(|line| line["event"] == "send");
    assert_eq!(all.data.packets, sent().filter(|line| line["kind"] == "data").count() as u64);
    let lost = sent().filter(|line| line["reason"] == "loss").count();
    assert_eq!(all.drops["loss"], lost as u64);
    assert!((lost as f64 / sent().count() as f64 - 0.05).abs() < 0.015);

    let ends = |line: &Value, [a, b]: [&str; 2]| format!("{} {}", line[a], line[b]);
    let used = BTreeSet::from_iter(sent().map(|line| ends(line, ["node", "peer"])));
    let mut accepted = trace.iter().filter(|line| line["event"] == "accept").peekable();
    assert!(
        accepted.peek().is_some()
            && accepted.all(|line| used.contains(&ends(line, ["peer", "node"])))
    );

    let mut options = Options::default();
    options.threads = 2;
    let large = [&settings[..], &["topology.node_count=200"]].concat();
    assert_eq!(run_with(TURBINE, &large, &options).result, run(TURBINE, &large));
}

#[test]
fn failures_cut_off_nodes_and_links_of_a_complete_network() {
    let events = "event=[{at=0, node='n5'}, {at=0, link=['n0', 'n9']}]";
    let (result, trace) = traced(TURBINE, &[events]);
    for line in trace.iter().filter(|line| line["event"] == "send") {
        let ends = [&line["node"], &line["peer"]].map(|end| end.as_str().unwrap());
        let is_down = ends.contains(&"n5") || ends == ["n0", "n9"] || ends == ["n9", "n0"];
        assert_eq!(line["reason"] == "down", is_down, "{line}");
    }
    let unfinished = result.sinks.iter().filter(|sink| !sink.correct);
    assert_eq!(Vec::from_iter(unfinished.map(|sink| &sink.node)), ["n5"]);
    assert_eq!(result.bound_bps, Some(0.0));
}
