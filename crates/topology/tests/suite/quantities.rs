use morpho_topology::text::decode;
use morpho_topology::units::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn every_usual_spelling_gives_the_same_value() {
    for text in [
        "10 Mbit/s",
        "10Mbps",
        " 10\u{a0}Mb/s ",
        "10 mbps",
        "10 MBIT / S",
        "1.25 MB/s",
        "1e7 bps",
        "10_000 kbit/s",
        "0.01 gigabits per second",
    ] {
        assert_eq!(parse_rate(text), Ok(10_000_000), "{text}");
    }
    assert_eq!(parse_rate("76200 Kibit"), Ok(76_200 * 1024));
    for text in ["1.1 ms", "1100us", "1100 µs", "0.0011 S", "1.1E-3 sec"] {
        assert_eq!(parse_duration(text), Ok(1_100_000), "{text}");
    }
    assert_eq!(parse_duration("0"), Ok(0));
    assert_eq!(parse_duration("9007199.254740993 s"), Ok((1 << 53) + 1));
    let sizes = ["11 kB", "11KB", "11 KiB", "11 kib", "11"].map(|text| parse_size(text).unwrap());
    assert_eq!(sizes, [11_000, 11_000, 11_264, 11_264, 11]);
}

#[test]
fn doubtful_quantities_are_refused_with_a_fix() {
    for (result, expected) in [
        (parse_rate("10 MB"), "10 Mbit/s"),
        (parse_rate("10 MBPS"), "ambiguous"),
        (parse_rate("10 ms"), "unit of duration"),
        (parse_rate("10 Gbti/s"), "10 Gbit/s"),
        (parse_rate("10"), "no unit"),
        (parse_rate("1e99 bps"), "too large"),
        (parse_rate("fast"), "not a rate"),
        (parse_duration("1 m"), "1 min"),
        (parse_duration("1,5 ms"), "comma"),
        (parse_duration("-1 ms"), "negative"),
        (parse_size("10 Mb"), "10 MB"),
        (parse_size("0.5 B"), "whole number"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn every_encoding_gives_the_same_text() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    };
    for bytes in [
        "\u{feff}café €\r\n".as_bytes().to_vec(),
        b"caf\xe9 \x80\r".to_vec(),
        utf16("\u{feff}café €\r\n", u16::to_le_bytes),
        utf16("\u{feff}café €\n", u16::to_be_bytes),
        utf16("café €\n", u16::to_le_bytes),
        utf16("café €\n", u16::to_be_bytes),
        "\u{feff}café €\n".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        "\u{feff}café €\n".chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
        b"\xef\xbb\xbfcaf\xc3\xa9 \x80\n".to_vec(),
    ] {
        assert_eq!(decode(&bytes).unwrap(), "café €\n");
    }
    // Windows-1252 leaves these five bytes undefined.
    assert_eq!(decode(b"\x81\x8d\x8f\x90\x9d").unwrap(), "\u{81}\u{8d}\u{8f}\u{90}\u{9d}");
    // An image, half a code unit, and a lone surrogate.
    for damaged in [&b"\x89PNG\0\0\0"[..], b"\xff\xfea\0b", b"\xff\xfea\0\0\xd8"] {
        assert!(decode(damaged).is_err(), "{damaged:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn formatting_round_trips(value: u64, shift in 0..64u32) {
        let value = value >> shift;
        prop_assert_eq!(parse_rate(&format_rate(value)), Ok(value));
        prop_assert_eq!(parse_duration(&format_duration(value)), Ok(value));
        prop_assert_eq!(parse_size(&format_size(value)), Ok(value));
    }

    #[test]
    fn any_number_is_read_or_refused_with_a_fix(text in "[-+0-9.eE_]{0,30} ?[kMiµbBs/€]{1,4}") {
        for parse in [parse_rate, parse_duration, parse_size] {
            prop_assert!(parse(&text).err().is_none_or(|error| !error.fix.is_empty()));
        }
    }
}

#[test]
fn no_unit_is_of_two_kinds() {
    let mut units = vec![String::new()];
    for _ in 0..4 {
        let longer =
            units.iter().flat_map(|unit| "kMmiµbBs/".chars().map(move |c| format!("{unit}{c}")));
        units = longer.chain([String::new()]).collect();
    }
    let mut known = [0; 3];
    for text in units.iter().map(|unit| format!("5000 {unit}")) {
        let kinds = [parse_rate, parse_duration, parse_size].map(|parse| parse(&text).is_ok());
        assert!(kinds.iter().filter(|&&fits| fits).count() <= 1, "{text}");
        known.iter_mut().zip(kinds).for_each(|(count, fits)| *count += usize::from(fits));
    }
    assert!(known.iter().all(|&count| count >= 3), "{known:?}");
}
