//! What programs read from a sweep's tables, and what a comparison makes of its seeds.

use crate::{Folder, QUICK, assert_says};

#[test]
fn each_varied_key_with_a_unit_has_a_column_in_base_units() {
    let folder = Folder::new();
    let vary = r#"
        security.crypto = "model"
        [sweep.vary]
        links.rate = ["1.25 MB/s", "500kbps"]
        links.delay = [0, "1.5 ms"]
        links.loss = ["5%"]
        transfer.size = ["4 KiB"]
        links.mtu = [1200]
        coding.generation_size = [8]
        security.scheme = ["cat12"]"#;
    folder.write("s.toml", vary);
    folder.morpho("sweep s.toml --out out");
    for table in ["out/runs.csv", "out/summary.csv"] {
        assert_eq!(folder.column(table, "links.rate")[..3], ["1.25 MB/s", "1.25 MB/s", "500kbps"]);
        assert_eq!(
            folder.column(table, "links.rate_bps"),
            ["10000000", "10000000", "500000", "500000"]
        );
        assert_eq!(folder.column(table, "links.delay_s"), ["0", "0.0015", "0", "0.0015"]);
        assert_eq!(folder.column(table, "links.loss_share"), ["0.05"; 4]);
        assert_eq!(folder.column(table, "transfer.size_bytes"), ["4096"; 4]);
        let names = folder.rows(table).remove(0).into_keys();
        let plain =
            names.filter(|name| name.starts_with("coding.") || name.starts_with("security."));
        assert_eq!(Vec::from_iter(plain), ["coding.generation_size", "security.scheme"]);
    }
    folder.morpho("reproduce out");
}

#[test]
fn a_comparison_takes_its_differences_seed_by_seed() {
    // Student's t for 4 degrees of freedom.
    const T: f64 = 2.776_445_105_2;
    let folder = Folder::new();
    let lossy = "--set links.loss=0.1 --schemes bon09,cat12,homomorphic-hash --seeds 5";
    let printed = folder.morpho(&format!("compare {QUICK} {lossy} --out out"));
    let (cells, runs) = (folder.rows("out/summary.csv"), folder.rows("out/runs.csv"));
    let goodputs = |case: &str| {
        let own = runs.iter().filter(|run| run["case"] == case);
        Vec::from_iter(own.map(|run| run["goodput_bps"].parse::<f64>().unwrap()))
    };
    let best = &cells[0]["difference_from"];
    assert_says(&printed, &[&format!("Best with no known forgery: {best}")]);
    let verdict = printed.split("\n\n").next().unwrap().replace('\n', " ");
    let tied = verdict.split_once(" cannot be told apart").unwrap().0.rsplit(". ").next().unwrap();

    let mut marks = Vec::new();
    for cell in cells.iter().filter(|cell| cell["case"] != *best) {
        let case = &cell["case"];
        let pairs = goodputs(case).into_iter().zip(goodputs(best));
        let differences = Vec::from_iter(pairs.map(|(own, best)| own - best));
        let mean = differences.iter().sum::<f64>() / 5.0;
        let squares: f64 = differences.iter().map(|it| (it - mean).powi(2)).sum();
        let margin = T * (squares / 4.0 / 5.0).sqrt();
        for (column, expected) in
            [("mean", mean), ("ci95_low", mean - margin), ("ci95_high", mean + margin)]
        {
            let found: f64 = cell[&format!("difference_bps_{column}")].parse().unwrap();
            assert!((found - expected).abs() < 0.01, "{case} {column}: {found}, not {expected}");
        }
        let table = printed.split("\n\n").nth(1).unwrap();
        let line = table.lines().find(|line| line.starts_with(case)).unwrap();
        let is_tie = mean.abs() <= margin;
        assert_eq!(line.contains('~'), is_tie, "{line}");
        assert_eq!(
            tied.split(", ").any(|it| it == case),
            is_tie && cell["known_forgery"].is_empty()
        );
        marks.push(is_tie);
    }
    assert!(marks.contains(&true) && marks.contains(&false), "{printed}");
    folder.morpho("reproduce out");
}
