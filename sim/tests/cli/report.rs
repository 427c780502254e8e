//! Web pages and figures, read back with an XML parser.

use std::fs;

use roxmltree::Document;

use crate::{Folder, assert_says};

const QUICK: &str = "--set security.crypto=model --set transfer.size=20kB";
const NAMES: [&str; 3] = ["<script>alert(1)</script>", "=1+1", "../x"];

/// A page as XML: HTML leaves a few tags of its head open.
fn as_xml(page: &str) -> String {
    page[page.find("<body>").unwrap()..page.rfind("</html>").unwrap()].to_owned()
}

/// The text of each element called `tag`.
fn texts(xml: &str, tag: &str) -> Vec<String> {
    let document = Document::parse(xml).unwrap();
    let text = |node: roxmltree::Node| {
        node.descendants().filter(|part| part.is_text()).filter_map(|part| part.text()).collect()
    };
    document.descendants().filter(|node| node.tag_name().name() == tag).map(text).collect()
}

#[track_caller]
fn assert_has(texts: &[String], wanted: &[&str]) {
    for text in wanted {
        assert!(texts.iter().any(|found| found == text), "no `{text}` in {texts:?}");
    }
}

/// Each curve's dashes, marker and points.
fn curves(svg: &str) -> Vec<(String, String, Vec<[f64; 2]>)> {
    let document = Document::parse(svg).unwrap();
    let lines = document.descendants().filter(|node| node.attribute("stroke-width") == Some("1.7"));
    let curve = |line: roxmltree::Node| {
        let marks = line.parent().unwrap().last_element_child().unwrap().attribute("d").unwrap();
        let marker = marks.rsplit('M').next().unwrap().split_once('m').unwrap().1;
        let point = |pair: &str| {
            let (x, y) = pair.split_once(' ').unwrap();
            [x, y].map(|part| part.parse().unwrap())
        };
        let points = line.attribute("d").unwrap().split(['M', 'L']).skip(1).map(point).collect();
        (line.attribute("stroke-dasharray").unwrap_or("").into(), marker.into(), points)
    };
    lines.filter(|line| line.attribute("d") != Some("M0 0H26")).map(curve).collect()
}

#[test]
fn a_runs_page_tells_its_story_and_is_made_again_from_the_saved_result() {
    let folder = Folder::new();
    folder.write("s.toml", "attack = [{ node = 'c', kind = 'payload', max_packets = 3 }]");
    folder.morpho(&format!("run s.toml {QUICK} --set security.scheme=li18 --json --out out"));
    let page = folder.read("out/report.html");
    let xml = as_xml(&page);
    assert!(texts(&xml, "h1")[0].starts_with("Complete: both sinks decoded 20.0 kB"));
    let sections =
        ["The network", "Rank over time", "What pollution cost", "CPU time by operation"];
    assert_has(&texts(&xml, "h2"), &sections);
    assert_has(&texts(&xml, "tr"), &["c attacker3000", "d0300"]);
    assert_has(&texts(&xml, "title"), &["d: rejected 3"]);
    assert_has(&texts(&xml, "mark"), &["Forgeable"]);

    folder.morpho("report out --out again --svg rank.svg");
    assert_eq!(folder.read("again/report.html"), page);
    let figure = texts(&folder.read("rank.svg"), "text");
    assert_has(&figure, &["Simulated time (ms)", "sink t1", "sink t2", "Forgeable: li18."]);
    assert_says(&folder.exits(2, "report out --x links.loss").stderr, &["give a sweep"]);
}

#[test]
fn a_sink_that_got_nothing_still_has_its_curve() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "topology = { kind = 'line', hops = 2 }\nattack = [{ node = 'r1', kind = 'drop' }]",
    );
    folder.morpho(&format!("run s.toml {QUICK} --out out"));
    let xml = as_xml(&folder.read("out/report.html"));
    assert!(texts(&xml, "h1")[0].starts_with("Incomplete"));
    assert_has(&texts(&xml, "text"), &["sink t1", "whole file"]);
}

#[test]
fn a_large_network_gives_a_small_page_that_keeps_its_attacker() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "topology = { kind = 'random-regular', node_count = 500, degree = 6 }
         coding = { strategy = 'gossip', generation_size = 2 }
         transfer.size = '100 B'
         security = { scheme = 'none', crypto = 'model' }
         attack = [{ node = 'n321', kind = 'payload' }]",
    );
    folder.morpho("run s.toml --out out");
    let page = folder.read("out/report.html");
    assert!(page.len() < 100_000, "{} bytes", page.len());
    assert_says(&page, &["An excerpt", "of 500 nodes", "Load across the network"]);
    assert_has(&texts(&as_xml(&page), "text"), &["n0", "n321"]);
}

#[test]
fn names_stay_text_in_pages_and_figures() {
    let folder = Folder::new();
    let [a, b, c] = NAMES;
    folder.write(
        "s.toml",
        format!(
            "attack = [{{ node = '{b}', kind = 'payload', max_packets = 1 }}]
             sweep.case = [{{ name = '{a}' }}, {{ name = '{b}' }}, {{ name = '{c}' }}, {{ name = \"\\u0001&\\\"\" }}]
             [topology]
             kind = 'inline'
             sources = ['{c}']
             sinks = ['{a}']
             edges = [{{ from = '{c}', to = '{b}' }}, {{ from = '{b}', to = '{a}' }}]"
        ),
    );
    folder.morpho(&format!("run s.toml {QUICK} --out run"));
    folder.morpho(&format!("sweep s.toml {QUICK} --out sweep"));
    for (out, drawn) in [("run", &[&*format!("sink {a}")][..]), ("sweep", &NAMES[..])] {
        folder.morpho(&format!("report {out} --svg {out}/figure.svg"));
        let [page, figure] =
            ["report.html", "figure.svg"].map(|name| folder.read(format!("{out}/{name}")));
        assert!(!as_xml(&page).contains("<script") && !figure.contains("<script"));
        assert_eq!(page.matches("<script").count(), usize::from(out == "run"));
        assert_has(&texts(&figure, "text"), drawn);
        assert_has(&texts(&as_xml(&page.replace('\u{1}', "")), "td"), &[a, c]);
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn a_figure_plots_the_means_in_the_summary_and_reads_in_grey() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "sweep.seeds = 2
         sweep.vary = { 'links.rate' = ['4 Mbit/s', '1 Mbit/s', '2 Mbit/s'], 'security.scheme' = ['bon09', 'li20', 'none'] }",
    );
    folder.morpho(&format!("sweep s.toml {QUICK} --out out"));
    folder.morpho("report out --x links.rate --y goodput_bps --series security.scheme --svg f.svg");
    let svg = folder.read("f.svg");
    let labels =
        ["Link rate (Mbit/s)", "Goodput (Mbit/s)", "bon09", "li20 (forgeable)", "none (unsigned)"];
    assert_has(&texts(&svg, "text"), &labels);

    let tiles = texts(&as_xml(&folder.read("out/report.html")), "dt");
    assert_eq!(tiles, labels[2..]);

    let curves = curves(&svg);
    assert_eq!(curves.len(), 3);
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        assert!(curves[a].0 != curves[b].0 && curves[a].1 != curves[b].1);
    }
    // Each point must stand where the axes' own ticks say that its values lie.
    let document = Document::parse(&svg).unwrap();
    let ticks = |axis: &str, upright: bool| -> Vec<[f64; 2]> {
        let labels = document.descendants().filter(|node| node.has_tag_name("text"));
        let labels =
            labels.filter(|node| (node.attribute("text-anchor") == Some("end")) == upright);
        let tick = |node: roxmltree::Node| {
            Some([node.text()?.parse().ok()?, node.attribute(axis)?.parse().ok()?])
        };
        labels.filter_map(tick).collect()
    };
    let read_off = |ticks: &[[f64; 2]], at: f64| {
        let [first, last] = [ticks[0], ticks[ticks.len() - 1]];
        1e6 * (first[0] + (last[0] - first[0]) * (at - first[1]) / (last[1] - first[1]))
    };
    let table = folder.read("out/summary.csv");
    let header: Vec<&str> = table.lines().next().unwrap().split(',').collect();
    let column = header.iter().position(|name| *name == "goodput_bps_mean").unwrap();
    for (scheme, (.., points)) in ["bon09", "li20", "none"].iter().zip(&curves) {
        assert_eq!(points.len(), 3);
        for (rate, [x, y]) in [1.0, 2.0, 4.0].iter().zip(points) {
            let row = table.lines().find(|row| row.contains(&format!("{rate} Mbit/s,{scheme},")));
            let mean: f64 = row.unwrap().split(',').nth(column).unwrap().parse().unwrap();
            assert!((read_off(&ticks("x", false), *x) - rate * 1e6).abs() < 1e4);
            // A tick's baseline is 4.5 below its place.
            assert!(
                (read_off(&ticks("y", true), y + 4.5) - mean).abs() < 1e4,
                "{scheme} at {rate}"
            );
        }
    }

    folder.morpho("report out --x security.scheme --y payload_share --svg bars.svg");
    let bars = texts(&folder.read("bars.svg"), "text");
    assert_has(&bars, &["Payload share (%)", "li20", "Link rate: 1 Mbit/s (forgeable)"]);
    folder.morpho("report out --x links.rate --series case --svg panels.svg");
    assert_has(&texts(&folder.read("panels.svg"), "text"), &["bon09", "li20", "base (forgeable)"]);

    for (options, help) in [
        ("--x links.rat", "links.rate"),
        ("--y goodput_bp", "goodput_bps"),
        ("--y detection_time_s", "no run has a value"),
        ("--x case --series case", "change one"),
    ] {
        let error = folder.exits(2, &format!("report out {options} --svg f.svg")).stderr;
        assert_says(&error, &[help]);
        assert_eq!(folder.read("f.svg"), svg);
    }
}

#[test]
fn a_comparison_shows_forgeries_and_runs_that_did_not_happen() {
    let folder = Folder::new();
    folder.morpho(&format!(
        "compare --schemes homomorphic-mac,lin17,cat12 --seeds 1 {QUICK} --out out"
    ));
    let xml = as_xml(&folder.read("out/report.html"));
    let headline = &texts(&xml, "h1")[0];
    assert!(headline.starts_with("Best with no known forgery") && !headline.contains("mac"));
    assert_has(&texts(&xml, "td"), &["homomorphic-mac forgeable", "cat12", "1 skipped"]);
    assert_has(&texts(&xml, "text"), &["homomorphic-mac (forgeable)", "skipped"]);

    let table = folder.read("out/runs.csv");
    fs::rename(folder.path("out/runs"), folder.path("kept")).unwrap();
    assert_says(&folder.exits(2, "report out").stderr, &["`morpho sweep out` makes them again"]);
    assert_eq!(folder.read("out/runs.csv"), table);

    fs::rename(folder.path("kept"), folder.path("out/runs")).unwrap();
    let first = fs::read_dir(folder.path("out/runs")).unwrap().next().unwrap().unwrap();
    fs::remove_dir_all(first.path()).unwrap();
    folder.morpho("report out");
    let xml = as_xml(&folder.read("out/report.html"));
    assert_has(&texts(&xml, "h2"), &["1 missing run"]);
    assert_has(&texts(&xml, "td"), &[first.file_name().to_str().unwrap()]);
}

#[test]
fn a_benchmark_never_lets_a_forgeable_scheme_win_unlabelled() {
    let folder = Folder::new();
    let rows = [("slow", 300, "null"), ("sound", 200, "null"), ("broken", 100, "\"anyone can\"")];
    let shapes = [("packet", 41), ("grid", 1), ("grid", 8)];
    let rows = rows.iter().flat_map(|(scheme, time, forgery)| {
        shapes.map(|(workload, symbols)| {
            format!(
                r#"{{"scheme": "{scheme}", "workload": "{workload}", "operation": "verify-batch",
                "symbols": {symbols}, "generation_size": 16, "signers": 1, "batch": 16,
                "invalid_percent": 0, "samples": 3, "median_us": {time}, "min_us": {time},
                "max_us": {time}, "metered_us": 1, "pairings": 1, "signature_bytes": 48,
                "known_forgery": {forgery}}}"#
            )
        })
    });
    folder.write(
        "out/bench.json",
        format!(
            r#"{{"format": 1, "version": "0", "hardware": "<script>", "debug_build": false,
            "profile_hardware": "", "rows": [{}]}}"#,
            rows.collect::<Vec<_>>().join(",")
        ),
    );
    folder.morpho("report out --x symbols --svg f.svg");
    let xml = as_xml(&folder.read("out/report.html"));
    assert!(texts(&xml, "h1")[0].ends_with("no known forgery: sound, at 200 µs."));
    assert_has(&texts(&xml, "td"), &["sound 200broken forgeable 100"]);
    let labels = ["Time per packet (µs, log scale)", "broken (forgeable)", "sound", "slow"];
    assert_has(&texts(&folder.read("f.svg"), "text"), &labels);
    assert_says(&folder.exits(2, "report out --x signers").stderr, &["several values"]);
}
