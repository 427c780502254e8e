//! The table of schemes.

use morpho_experiment::SchemeEntry;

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

    let about = |entry: &SchemeEntry| {
        let info = &entry.info;
        let mut lines = vec![match info.citation {
            "" => info.summary.to_string(),
            citation => format!("{} ({citation})", info.summary),
        }];
        if info.name != "none" {
            lines.push(format!("assumption: {}; model: {}", info.assumption, info.security_model));
        }
        lines.extend(info.note.map(|note| format!("note: {note}")));
        lines.extend(info.known_forgery.map(|how| format!("KNOWN FORGERY: {how}")));
        (info.name, lines.join("\n"))
    };
    blocks([
        labelled(entries.iter().map(about)),
        table(&header, entries.iter().map(row)),
        key.into(),
    ])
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
