//! Readings from files as spreadsheets save them.

use super::*;

const COLUMN: &str = "aggregate.column=temp °C";

fn read(table: impl AsRef<[u8]>, settings: &[&str]) -> Result<RunResult, Error> {
    over_table(table.as_ref(), "ed25519", settings)
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_variance() {
    let plain = "time,temp °C,note\n1,21.5,\n2,-3.25,\"cold, wet\"\n3,1200,\n";
    let german = "time;temp °C;note\r\n1;21,5;\r\n2;-3,25;cold, wet\r\n3;1.200;\r\n;;\r\n\r\n";
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = german.chars().map(|c| c as u8).collect();
    let tables: [Vec<u8>; 10] = [
        plain.into(),
        format!("\u{feff}{plain}").into(),
        german.into(),
        windows,
        utf16(&german.replace(';', "\t")),
        format!("sep=;\n{german}").into(),
        format!("Station 7\n\nexported today\n{}", plain.replace("temp °C", " Temp °C ")).into(),
        "\"time\",\"temp °C\"\r\"1\",\"21,50\"\r,\r\"2\",\"−3,25\"\r\"3\",\"1 200,00\"".into(),
        "temp °C\n21,5\n-3,25\n1200\n\n\n".into(),
        "note,temp °C\n\"two\nlines\",2.15E+01\nb,-325e-2\nc,\"1,200.00\"\n".into(),
    ];
    let expected = variance(&["21.5", "-3.25", "1200"].map(number));
    for table in tables {
        let result = read(&table, &[COLUMN, "aggregate.function=variance"]).unwrap();
        assert_eq!(value(&result), expected, "{}", String::from_utf8_lossy(&table));
        assert_eq!(result.warnings, [""; 0]);
    }
}

#[test]
fn a_lone_column_needs_no_name_and_no_header() {
    for table in ["level\n1,5\n2,25\n", "1,5\n2,25", "1.5\n2.25\n"] {
        assert_eq!(value(&read(table, &[]).unwrap()), number("3.75"), "{table}");
    }
    refused(read("a,b\n1,2\n", &[]), &["several columns", "aggregate.column", "a, b"]);
}

#[test]
fn a_mark_that_could_be_either_is_named() {
    let (column, table) = ("aggregate.column=v", "t;v\n1;7\n2;1.234\n");
    refused(
        read(table, &[column]),
        &["readings.csv:3", "`1.234`", "ambiguous", "aggregate.decimal"],
    );
    assert_eq!(value(&read(table, &[column, "aggregate.decimal=point"]).unwrap()), number("8.234"));
    assert_eq!(value(&read(table, &[column, "aggregate.decimal=comma"]).unwrap()), number("1241"));
    let likely = read(table.replace('.', ","), &[column]).unwrap();
    assert_eq!(value(&likely), number("8.234"));
    assert!(likely.warnings[0].contains("`1,234` on line 3"), "{:?}", likely.warnings);
}

#[test]
fn a_cell_that_is_no_reading_is_refused_with_its_line() {
    for (table, expected) in [
        ("t,v\n1,5\n\n\n2,\n3,7\n", &["readings.csv:5", "`v` is empty", "fill it in"][..]),
        ("t,v\n1,5\n2\n", &["readings.csv:3", "empty"]),
        ("v\n5\n\n7\n", &["readings.csv:3", "empty"]),
        ("t,v\n1,5\n2,#N/A\n", &["readings.csv:3", "`#N/A`", "not a number"]),
        ("t,v\n1,NaN\n", &["readings.csv:2", "not a number"]),
        ("t;v\n1;1,5\n2;2.5\n", &["readings.csv:3", "decimal mark"]),
        ("t,v\n1,21,5\n", &["readings.csv:2", "3 cells", "quotes"]),
        ("v,note\n1,\"open\n2,b\n3,c\n", &["readings.csv:2", "quotation mark"]),
        ("t,v\n1,5\n2,6\nTotal,11\n", &["readings.csv:4", "`Total`"]),
        ("t,v\n1,1e12\n2,1e-9\n", &["readings.csv:2", "18 digits", "line 3"]),
        ("v,t,v\n1,2,3\n", &["readings.csv:1", "columns 1 and 3"]),
        ("t;vv\n1;2\n", &["no column `v`", "did you mean `vv`"]),
        ("t,v\n,\n", &["no readings"]),
        ("", &["empty"]),
        ("PK\u{3}\u{4}", &["save the sheet as CSV"]),
    ] {
        refused(read(table, &["aggregate.column=v"]), expected);
    }
}
