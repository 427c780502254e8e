//! A run's replay as a still picture, and the names in it. `.ci/browser` plays it.

use std::collections::BTreeSet;

use roxmltree::Document;
use serde_json::{Value, json};

use crate::{Folder, QUICK, assert_says, json, lettering};

/// The links that a picture shows as polluted, by their place in the result.
fn drawn_polluted(svg: &str) -> BTreeSet<usize> {
    let document = Document::parse(svg).unwrap();
    document.descendants().filter_map(|node| node.attribute("data-link")?.parse().ok()).collect()
}

fn polluted(result: &Value) -> BTreeSet<usize> {
    let links = result["links"].as_array().unwrap().iter().enumerate();
    links.filter(|(_, link)| link["polluted"] != 0).map(|(index, _)| index).collect()
}

fn attacked(folder: &Folder) -> Value {
    folder.write("s.toml", "attack = [{ node = 'a', kind = 'payload', start = '8 ms' }]");
    json(&folder.morpho(&format!("run s.toml {QUICK} --set security.scheme=none --json --out out")))
}

#[test]
fn stills_show_pollution_spreading_to_the_links_of_the_result() {
    let folder = Folder::new();
    let result = attacked(&folder);
    let [before, during, after] = ["7ms", "11ms", "end"].map(|at| {
        folder.morpho(&format!("report out --at {at} --svg still.svg"));
        assert_eq!(lettering::faults(&folder.read("still.svg")), [""; 0]);
        drawn_polluted(&folder.read("still.svg"))
    });
    assert!(before.is_empty() && !during.is_empty() && during.len() < after.len());
    assert!(during.is_subset(&after) && after == polluted(&result));
    assert_says(&folder.exits(2, "report out --at 5kB --svg f.svg").stderr, &["5kB"]);
    assert_says(&folder.exits(2, "report out out --at 5ms --svg f.svg").stderr, &["one run"]);
}

#[test]
fn a_result_without_a_replay_gets_a_still_and_reproduces() {
    let folder = Folder::new();
    let mut result = attacked(&folder);
    result.as_object_mut().unwrap().remove("replay");
    folder.write("out/result.json", result.to_string());
    folder.morpho("report out --at end --svg still.svg");
    assert_eq!(drawn_polluted(&folder.read("still.svg")), polluted(&result));
    let page = folder.read("out/report.html");
    assert!(page.contains("data-link") && !page.contains("<script") && !page.contains("<input"));
    assert_says(&folder.exits(2, "report out --at 5ms --svg f.svg").stderr, &["without a replay"]);
    assert_says(&folder.morpho("reproduce out"), &["Reproduced"]);
}

#[test]
fn a_damaged_replay_is_drawn_without_a_panic_or_a_bad_number() {
    let folder = Folder::new();
    let saved = attacked(&folder);
    let group =
        json!({ "by": "<b>", "name": "x".repeat(9999), "sinks": 1, "arrived": vec![255; 999] });
    let mark = json!({ "time_s": -1e300, "kind": "plan", "node": "nobody", "count": u64::MAX });
    for (field, value) in [
        ("/replay/frames", json!(0)),
        ("/replay/frames", json!(u64::MAX)),
        ("/replay/frame_s", json!(0)),
        ("/replay/frame_s", json!(-1e300)),
        ("/replay/nodes", json!([{ "rank": [255], "accepted_s": 1e300 }])),
        ("/replay/links", json!([])),
        ("/replay/groups", json!(vec![group; 99])),
        ("/replay/marks", json!(vec![mark; 999])),
        ("/duration_s", json!(0)),
        ("/nodes", json!([])),
        ("/links/0/to", json!("nobody")),
        ("/limit/at", json!("é's uplink")),
    ] {
        let mut result = saved.clone();
        *result.pointer_mut(field).unwrap() = value;
        folder.write("out/result.json", result.to_string());
        folder.morpho("report out --at 9ms --svg still.svg");
        let (page, still) = (folder.read("out/report.html"), folder.read("still.svg"));
        assert!(
            page.len() < 400_000 && !still.contains("NaN") && !still.contains("<b>"),
            "{field}"
        );
    }
    let mut result = saved;
    result["replay"]["frames"] = json!(3);
    folder.write("out/result.json", result.to_string());
    assert_says(&folder.exits(1, "reproduce out").stderr, &["replay.frames was 3"]);
}

#[test]
fn people_read_labels_and_programs_read_ids() {
    let folder = Folder::new();
    let long = "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch";
    let nodes =
        ["Oslo", "Bergen", "Paris", "Paris", long].into_iter().zip(0..).map(|(label, id)| {
            format!(
                "node [ id \"id{id}\" label \"{label}\" latitude {} longitude {} ]",
                60 - 3 * id,
                id * id
            )
        });
    let edges = [(0, 1), (1, 2), (0, 3), (3, 4)]
        .map(|(a, b)| format!("edge [ source \"id{a}\" target \"id{b}\" ]"));
    folder.write(
        "net.gml",
        format!("graph [ {} {} ]", Vec::from_iter(nodes).join(" "), edges.join(" ")),
    );
    folder.write(
        "s.toml",
        "topology = { kind = 'file', path = 'net.gml' }
         security.accountability = 'bls'
         attack = [{ node = 'Bergen', kind = 'payload' }, { node = 'Bergen', kind = 'drop', start = '20 s' }]",
    );
    let summary = folder.morpho(&format!("run s.toml {QUICK} --out out"));
    let told = [
        "sink Paris (id2) stalled",
        "proven polluters: Bergen",
        "took `Oslo`",
        "link Bergen -> Paris (id2)",
    ];
    assert_says(&summary, &told);
    assert_says(&summary, &["attack.1 never began: it starts at"]);
    assert!(!summary.contains("attack.0 never"));
    folder.morpho("report out --at end --svg still.svg");
    folder.morpho("report out --svg rank.svg");
    let [page, still, rank] =
        ["out/report.html", "still.svg", "rank.svg"].map(|it| folder.read(it));
    for text in [&summary, &page, &still, &rank] {
        assert!(["id0", "id1", "id4"].iter().all(|id| !text.contains(id)), "{text}");
    }
    for svg in [&still, &rank] {
        assert_eq!(lettering::faults(svg), [""; 0]);
        assert_says(&lettering::letters(svg), &[long, "Paris(id3)"]);
    }
    let result = json(&folder.read("out/result.json"));
    assert_eq!(result["pollution"]["proven_polluters"], json!(["id1"]));
    assert_eq!([&result["nodes"][0]["node"], &result["nodes"][0]["label"]], ["id0", "Oslo"]);
}
