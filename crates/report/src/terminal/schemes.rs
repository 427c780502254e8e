//! The table of schemes.

use morpho_experiment::SchemeEntry;
use morpho_schemes::{Info, function::Sizes};

use super::layout::{blocks, labelled, table};
use crate::format::percent;

/// Each scheme's source, assumptions and known forgeries, then a table of sizes and features.
pub fn schemes(entries: &[SchemeEntry]) -> String {
    let name = |entry: &SchemeEntry| match (entry.info.name, entry.info.known_forgery) {
        ("none", _) => "none (unsigned)".to_string(),
        (name, Some(_)) => format!("{name} (forgeable)"),
        (name, None) => name.into(),
    };
    let row = |entry: &SchemeEntry| {
        let bytes = entry.bytes;
        let sizes = [bytes.signature, bytes.material, bytes.public_key, bytes.secret_key];
        let mut row = vec![name(entry)];
        row.extend(sizes.map(|size| if size == 0 { "-".into() } else { size.to_string() }));
        row.extend([entry.payload_share.map_or("no fit".into(), percent), features(entry)]);
        row
    };
    let header = [
        "Scheme",
        ">Per\npacket",
        ">Per\ngeneration",
        ">Public\nkey",
        ">Secret\nkey",
        ">Payload\nshare",
        "Features",
    ];
    let key = "Sizes are bytes, with one source. Payload share is file bytes over a data packet's size, on the\nbutterfly at an MTU of 1500.\n";

    blocks([
        labelled(entries.iter().map(|entry| about(&entry.info))),
        table(&header, entries.iter().map(row)),
        key.into(),
    ])
}

/// The same for the schemes that sign readings, given each one's sizes for a sum and for a variance.
pub fn function_schemes(entries: &[(Info, [Option<Sizes>; 2])], readings: usize) -> String {
    let row = |(info, [sum, variance]): &(Info, [Option<Sizes>; 2])| {
        let sizes = [
            sum.map(|sizes| sizes.signature),
            sum.map(|sizes| sizes.header).filter(|&bytes| bytes > 0),
            sum.map(|sizes| sizes.proof),
            variance.map(|sizes| sizes.proof),
        ];
        let sizes = sizes.map(|size| size.map_or("-".into(), |size| size.to_string()));
        let gateways = if info.multi_source { "several" } else { "one" };
        [info.label()].into_iter().chain(sizes).chain([gateways.into()]).collect()
    };
    let header = [
        "Scheme",
        ">Per\nreading",
        ">Per\ndataset",
        ">Proof of\na sum",
        ">Proof of\na variance",
        "Gateways",
    ];
    blocks([
        "For an [aggregate]: signatures on functions of readings\n".into(),
        labelled(entries.iter().map(|(info, _)| about(info))),
        table(&header, entries.iter().map(row)),
        format!("Sizes are bytes, for {readings} readings of 8 bits from one gateway.\n"),
    ])
}

fn about(info: &Info) -> (&'static str, String) {
    let mut lines = vec![match info.citation {
        "" => info.summary.to_string(),
        citation => format!("{} ({citation})", info.summary),
    }];
    if info.name != "none" {
        lines.push(format!("assumption: {}; model: {}", info.assumption, info.security_model));
    }
    lines.extend(info.caveat.map(|caveat| format!("caveat: {caveat}")));
    lines.extend(info.note.map(|note| format!("note: {note}")));
    lines.extend(info.known_forgery.map(|how| format!("KNOWN FORGERY: {how}")));
    (info.name, lines.join("\n"))
}

fn features(entry: &SchemeEntry) -> String {
    let info = &entry.info;
    let features = [
        (!entry.survives_recoding, "no recoding"),
        (info.multi_source, "multi-source"),
        (info.context_hiding, "context hiding"),
        (info.identity_based, "identity-based"),
        (info.designated, "designated"),
    ];
    features.iter().filter(|(has, _)| *has).map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
}
