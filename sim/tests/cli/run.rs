//! `run`, and `report` and `reproduce` on one run.

use std::fs;

use crate::{Folder, QUICK, assert_says, json};

#[test]
fn one_scenario_gives_the_same_bytes_in_any_process_and_folder() {
    let (one, other) = (Folder::new(), Folder::new());
    let printed = [(&one, 1), (&other, 2)].map(|(folder, threads)| {
        folder.morpho("init pollution");
        folder.write("data.bin", [7; 30_000]);
        let (scenario, payload) = (folder.path("pollution.toml"), folder.path("data.bin"));
        let mut command = folder.command(&format!(
            "run --json --set links.loss=0.05 --set security.crypto=model --threads {threads}"
        ));
        command.arg(scenario).arg(format!("--set=transfer.file={}", payload.display()));
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    });
    assert_eq!(json(&printed[0])["outcome"], "complete");
    assert_eq!(printed[0], printed[1]);
    assert_eq!(printed[0], one.read("reports/pollution/result.json"));
}

#[test]
fn the_digest_follows_the_seed_and_not_the_backend() {
    let folder = Folder::new();
    let digest =
        |more: &str| json(&folder.morpho(&format!("run --json {QUICK} {more}")))["digest"].clone();
    assert_eq!(digest(""), digest("--set security.crypto=real"));
    assert_ne!(digest(""), digest("--set seed=2"));
}

#[test]
fn the_result_is_the_same_without_avx512() {
    let folder = Folder::new();
    for scheme in ["bon09", "sch18", "lin21"] {
        let [with, without] = ["0", "1"].map(|off| {
            let arguments =
                format!("run --json --set transfer.size=30kB --set security.scheme={scheme}");
            folder.command(&arguments).env("MORPHO_NO_AVX512", off).output().unwrap().stdout
        });
        assert_eq!(json(str::from_utf8(&with).unwrap())["outcome"], "complete");
        assert!(with == without, "{scheme}");
    }
}

#[test]
fn bad_input_exits_2_with_its_line_cause_and_nearest_choice_and_writes_nothing() {
    let folder = Folder::new();
    folder.write("photo.jpg", "");
    for (text, expected) in [
        ("[coding]\ngeneration_sise = 8", ["generation_sise", "did you mean `generation_size`"]),
        ("[links]\nrate = \"10 MB\"", ["unit of size", "10 Mbit/s"]),
        ("[links]\nloss = 1.5", ["links.loss", "from 0 to 1"]),
        ("[[attack]]\nnode = \"cc\"\nkind = \"drop\"", ["no node `cc`", "did you mean `c`"]),
        ("[transfer]\nfile = \"foto.jpg\"", ["no such file", "did you mean photo.jpg"]),
        ("[security]\nscheme = \"bon90\"", ["no scheme", "did you mean `bon09`"]),
    ] {
        folder.write("bad.toml", text);
        for command in ["run", "sweep"] {
            let printed = folder.exits(2, &format!("{command} bad.toml"));
            assert_says(&printed.stderr, &[&["bad.toml:2"], &expected[..]].concat());
            assert_eq!(printed.stdout, "");
        }
    }
    assert_says(&folder.exits(2, "run bda.toml").stderr, &["did you mean bad.toml"]);
    assert_says(
        &folder
            .exits(2, "run --set coding.generation_size=1024 --set coding.coefficient_bits=16")
            .stderr,
        &["1500"],
    );
    folder.exits(2, "run --threads 0");
    assert!(!folder.path("reports").exists());
}

#[test]
fn an_unwritable_output_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.write("file", "");
    for option in ["--out", "--save-decoded", "--trace", "--pcap"] {
        let printed = folder.exits(2, &format!("run {QUICK} {option} file/below"));
        assert_says(&printed.stderr, &["cannot write", "file"]);
    }
    assert!(!folder.path("reports/butterfly/result.json").exists());
}

#[test]
fn a_run_that_cannot_finish_says_who_stalled_where_and_exits_0() {
    let folder = Folder::new();
    folder.write(
        "cut.toml",
        "event = [{ at = 0, node = 't2' }, { at = '9 min', node = 'a' }]\ntime_limit = '1 min'",
    );
    let summary = folder.morpho(&format!("run cut.toml {QUICK}"));
    assert_says(
        &summary,
        &["Incomplete", "sink t2 stalled at rank 0 of 16 in generation 0", "event.1 never fired"],
    );
    let result = json(&folder.read("reports/cut/result.json"));
    assert_eq!((&result["outcome"], &result["goodput_bps"]), (&"incomplete".into(), &0.0.into()));
    assert!(result["decode_time_s"]["p100"].is_null());
}

#[test]
fn the_summary_tells_of_pollution_and_labels_what_is_insecure() {
    let folder = Folder::new();
    folder.morpho("init pollution");
    let run = format!("run pollution.toml {QUICK} --set attack.0.probability=0.5");
    let signed = folder.morpho(&run);
    assert_says(
        &signed,
        &[
            "Complete: both sinks",
            "capacity of 20.0 Mbit/s",
            "c (payload) injected",
            "accepted 0",
            "no security",
        ],
    );
    let summary = |printed: &str| printed.split_once("Saved in").unwrap().0.to_owned();
    assert_eq!(summary(&folder.morpho("report reports/pollution")), summary(&signed));
    assert_says(
        &folder.morpho(&format!("{run} --set security.scheme=none")),
        &["Corrupt", "unsigned"],
    );
    assert_says(
        &folder.morpho(&format!("{run} --set security.scheme=li20")),
        &["li20 can be forged", "original paper was not consulted"],
    );
}

#[test]
fn decoded_files_stay_in_their_folder_whatever_the_sinks_are_called() {
    let folder = Folder::new();
    let photo: Vec<u8> = (0..20_000u32).map(|n| (n * n % 251) as u8).collect();
    fs::create_dir(folder.path("study")).unwrap();
    folder.write("study/photo.jpg", &photo);
    let edges = ["../x", ".._x", "/x", "T", "t"]
        .map(|sink| format!("{{ from = 's', to = '{sink}' }}"))
        .join(", ");
    folder.write(
        "study/s.toml",
        format!("transfer.file = 'photo.jpg'\ntopology = {{ kind = 'inline', edges = [{edges}] }}"),
    );
    folder.morpho("run study/s.toml --set security.crypto=model --save-decoded study/decoded");
    let saved: Vec<_> = fs::read_dir(folder.path("study/decoded"))
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    assert_eq!(saved, vec![photo; 5]);
    assert_eq!(fs::read_dir(folder.path("study")).unwrap().count(), 3);
}

#[test]
fn reproduce_needs_only_the_folder_and_tells_a_version_from_a_result() {
    let folder = Folder::new();
    folder.write("data.bin", [1; 9000]);
    folder.write("net.csv", "source,target\ns,r\nr,t\n");
    folder.morpho("run --out first --set security.crypto=model --set transfer.file=data.bin --set topology.kind=file --set topology.path=net.csv");
    ["data.bin", "net.csv"].iter().for_each(|input| fs::remove_file(folder.path(input)).unwrap());
    fs::rename(folder.path("first"), folder.path("moved")).unwrap();
    assert_says(&folder.morpho("reproduce moved"), &["Reproduced"]);

    let saved = json(&folder.read("moved/result.json"));
    let edited = |status: i32, edits: serde_json::Value| {
        let mut result = saved.clone();
        result.as_object_mut().unwrap().extend(edits.as_object().unwrap().clone());
        folder.write("moved/result.json", result.to_string());
        let printed = folder.exits(status, "reproduce moved");
        printed.stdout + &printed.stderr
    };
    use serde_json::json;
    assert_says(&edited(1, json!({ "digest": "00" })), &["same version", "digest was 00"]);
    assert_says(&edited(1, json!({ "goodput_bps": 1.0 })), &["goodput_bps was 1.0"]);
    assert_says(&edited(0, json!({ "version": "0.0.1" })), &["although the version differs"]);
    assert_says(
        &edited(1, json!({ "version": "0.0.1", "digest": "00" })),
        &["different version", "try 0.0.1"],
    );
    assert_says(&edited(2, json!({ "format": 99 })), &["format 99"]);
    assert_says(
        &edited(
            2,
            json!({ "inputs": [{ "role": "payload", "path": "inputs/../../x", "sha256": "" }] }),
        ),
        &["outside inputs/"],
    );

    folder.write(
        &format!("moved/{}", saved["scenario"]["transfer"]["file"].as_str().unwrap()),
        [2; 9000],
    );
    assert_says(&edited(1, json!({})), &["has changed"]);
    folder.exits(2, "reproduce .");
}
