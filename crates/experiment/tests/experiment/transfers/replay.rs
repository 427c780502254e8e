//! A replay agrees, frame by frame, with the trace of its run, and stays small.

use morpho_experiment::replay::{MarkKind, Replay};
use serde_json::Value;

use super::*;

fn traced(text: &str, settings: &[&str]) -> (RunResult, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.trace = Some(folder.path().join("trace"));
    let result = run_with(text, settings, &options).result;
    let trace = std::fs::read_to_string(folder.path().join("trace")).unwrap();
    (result, trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

fn at(series: &[u8], frame: usize) -> u8 {
    series.get(frame).or(series.last()).copied().unwrap_or(0)
}

fn seconds(line: &Value, field: &str) -> f64 {
    line[field].as_f64().unwrap() / 1e9
}

#[track_caller]
fn assert_shows(series: &[u8], frame: usize, share: f64) {
    let shown = f64::from(at(series, frame));
    assert!((shown - 100.0 * share).abs() <= 1.0, "{shown}% for {share} in frame {frame}");
}

#[test]
fn loads_pollution_and_ranks_are_those_of_the_trace() {
    for (seed, scheme) in [(1, "none"), (2, "cat12")] {
        let text = format!("seed = {seed}\n{}start = '20 ms'", attack("a", "payload", 0.3));
        let (result, trace) =
            traced(&text, &["transfer.size=150 kB", &format!("security.scheme={scheme}")]);
        let replay = result.replay.as_ref().unwrap();
        assert!(replay.frames > 40 && replay.frames as f64 * replay.frame_s >= result.duration_s);
        let frames = (0..replay.frames).map(|frame| (frame, (frame + 1) as f64 * replay.frame_s));
        for (link, shown) in result.links.iter().zip(&replay.links) {
            let is_sent = |line: &&Value| {
                line["kind"] == "data" && line["node"] == *link.from && line["peer"] == *link.to
            };
            let sent = Vec::from_iter(trace.iter().filter(is_sent));
            for (frame, end) in frames.clone() {
                let on_wire = |line: &&Value| {
                    let left = seconds(line, "arrival_ns") - 1e-3;
                    let began = left - 8.0 * line["bytes"].as_f64().unwrap() / link.rate_bps;
                    (left.min(end) - began.max(end - replay.frame_s)).max(0.0)
                };
                assert_shows(
                    &shown.load,
                    frame,
                    sent.iter().map(on_wire).sum::<f64>() / replay.frame_s,
                );
                let so_far = sent.iter().filter(|line| seconds(line, "time_ns") < end);
                let polluted = so_far.clone().filter(|line| line["polluted"] == true).count();
                assert_shows(
                    &shown.polluted,
                    frame,
                    polluted as f64 / so_far.count().max(1) as f64,
                );
                assert_eq!(at(&shown.polluted, frame) > 0, polluted > 0);
            }
            assert_eq!(at(&shown.polluted, replay.frames) > 0, link.polluted > 0);
        }
        for (node, shown) in result.nodes.iter().zip(&replay.nodes) {
            let is_taken = |line: &&Value| line["event"] == "accept" && line["node"] == *node.node;
            let taken = Vec::from_iter(trace.iter().filter(is_taken));
            for (frame, end) in frames.clone() {
                let mut ranks = vec![0; result.generations as usize];
                for line in taken.iter().filter(|line| seconds(line, "time_ns") < end) {
                    ranks[line["generation"].as_u64().unwrap() as usize] =
                        line["rank"].as_u64().unwrap();
                }
                assert_shows(
                    &shown.rank,
                    frame,
                    ranks.iter().sum::<u64>() as f64 / (16 * ranks.len()) as f64,
                );
            }
            let busy: f64 =
                frames.clone().map(|(frame, _)| f64::from(at(&shown.cpu, frame)) / 100.0).sum();
            assert!(
                (busy * replay.frame_s - node.cpu_s).abs() < 0.02 * result.duration_s,
                "{}",
                node.node
            );
            assert_eq!(shown.accepted_s.is_some(), node.pollution.accepted > 0);
            assert_eq!(shown.rejected_s.is_some(), node.pollution.rejected > 0);
        }
        assert!(result.pollution.injected > 0);
        assert!(scheme == "none" || result.nodes.iter().any(|node| node.utilisation > 0.05));
    }
}

#[test]
fn failures_new_plans_and_quarantines_are_where_the_trace_has_them() {
    let faults = event("60 ms", "node = 'l1n2'", false)
        + &event("150 ms", "node = 'l1n2'", true)
        + &event("9 s", "link = ['s', 'l1n3']", false)
        + &attack("l2n1", "payload", 1.0);
    let (result, trace) = traced(&format!("{LAYERED}{faults}"), &["security.quarantine=30 ms"]);
    let replay = result.replay.as_ref().unwrap();
    let frame = |time_s: f64| (time_s / replay.frame_s) as usize;
    let marks = |kind| Vec::from_iter(replay.marks.iter().filter(move |mark| mark.kind == kind));
    let told =
        |kind| Vec::from_iter(marks(kind).iter().map(|mark| (mark.time_s, mark.node.clone())));
    assert_eq!(told(MarkKind::Attack), [(0.0, "l2n1".into())]);
    assert_eq!(told(MarkKind::Failure), [(0.06, "l1n2".into())]);
    assert_eq!(told(MarkKind::Return), [(0.15, "l1n2".into())]);
    let failed = &replay.nodes[result.nodes.iter().position(|it| it.node == "l1n2").unwrap()].down;
    let down = Vec::from_iter((0..replay.frames).filter(|&frame| at(failed, frame) > 0));
    assert_eq!(down, Vec::from_iter(frame(0.06)..=frame(0.15)));

    let plans = Vec::from_iter(
        trace.iter().filter(|line| line["event"] == "replan" && line["node"] == "s"),
    );
    assert_eq!(
        marks(MarkKind::Plan).iter().map(|mark| mark.count).sum::<u64>(),
        plans.len() as u64
    );
    assert_eq!(told(MarkKind::Plan)[0], (seconds(plans[0], "time_ns"), "s".into()));

    assert!(dropped(&result, "quarantined") > 0);
    assert!(marks(MarkKind::Quarantine).iter().all(|mark| mark.node == "l2n1"));
    for line in trace.iter().filter(|line| line["reason"] == "quarantined") {
        let link =
            result.links.iter().position(|it| line["peer"] == *it.from && line["node"] == *it.to);
        assert!(
            at(&replay.links[link.unwrap()].quarantined, frame(seconds(line, "time_ns"))) > 0,
            "{line}"
        );
    }
    for (link, shown) in result.links.iter().zip(&replay.links) {
        assert!(
            shown.quarantined.is_empty() || (link.polluted > 0 && shown.quarantined.contains(&0))
        );
    }
}

#[test]
fn a_large_overlay_is_replayed_by_region_and_class_on_any_threads() {
    let text = overlay("gossipsub", 200, "8")
        + "[[node]]\nshare = 0.25\nuplink = '1 Gbit/s'\n[[attack]]\nshare = 0.1\nkind = 'payload'";
    let (settings, mut options) = (["transfer.size=2 kB"], Options::default());
    let result = run(&text, &settings);
    options.threads = 3;
    assert_eq!(run_with(&text, &settings, &options).result, result);

    let replay = result.replay.as_ref().unwrap();
    assert!(replay.nodes.is_empty() && replay.links.is_empty());
    let classes = replay.groups.iter().filter(|group| group.by == "class");
    let classes = Vec::from_iter(classes.map(|group| (&*group.name, group.members)));
    assert_eq!(classes, [("50 Mbit/s", 150), ("1 Gbit/s up, 50 Mbit/s down", 50)]);
    let regions = Vec::from_iter(replay.groups.iter().filter(|group| group.by == "region"));
    assert_eq!(regions.iter().map(|group| group.members).sum::<u64>(), 200);
    for group in regions {
        let nodes = result.nodes.iter().filter(|node| node.region.as_ref() == Some(&group.name));
        let is_there = |id: &String| nodes.clone().any(|node| node.node == *id);
        let sinks = Vec::from_iter(result.counted_sinks().filter(|sink| is_there(&sink.node)));
        assert_eq!(
            group.attackers,
            nodes.clone().filter(|node| !node.attacks.is_empty()).count() as u64
        );
        assert_eq!(
            group.polluted.is_empty(),
            nodes.clone().all(|node| node.pollution.injected == 0)
        );
        for frame in 0..replay.frames {
            let end = Some((frame + 1) as f64 * replay.frame_s);
            let arrived = sinks.iter().filter(|sink| sink.correct && sink.time_s < end).count();
            assert_shows(&group.arrived, frame, arrived as f64 / sinks.len().max(1) as f64);
        }
    }
}

#[test]
fn a_long_run_with_many_events_has_no_more_frames_or_marks() {
    let flaps =
        (0..600).map(|flap| event(&format!("{} ms", 100 * flap), "node = 'a'", flap % 2 == 1));
    let settings = ["transfer.size=2 kB", "transfer.blocks=2", "transfer.interval=60 s"];
    let replay = run(&String::from_iter(flaps), &settings).replay.unwrap();
    let failures =
        Vec::from_iter(replay.marks.iter().filter(|mark| mark.kind == MarkKind::Failure));
    assert_eq!(failures.iter().map(|mark| mark.count).sum::<u64>(), 300);
    assert!(failures.len() <= replay.frames && replay.frames <= Replay::MOST_FRAMES);
    assert!(serde_json::to_string(&replay).unwrap().len() < 30_000);
}
