//! The table of schemes.

use morpho_experiment::SchemeEntry;
use morpho_schemes::{Info, function::Sizes};

use super::layout::{NOTE, blocks, labelled, table, wrapped};
use crate::format::percent;

/// A scheme for functions, with its sizes for a sum and for a variance.
type FunctionEntry = (Info, [Option<Sizes>; 2]);

/// One line for each scheme, with marks in place of its text.
pub fn scheme_tables(
    transfers: &[SchemeEntry],
    functions: &[FunctionEntry],
    readings: usize,
) -> String {
    let key = format!(
        "Sizes are bytes, with one source, or for an aggregate of {readings} readings of 8 bits. Payload \
         share is file bytes over a packet's, at an MTU of 1500. {NOTE} marks a note. `schemes --full` \
         gives each scheme's source, assumptions, notes and forgeries."
    );
    blocks([
        transfer_table(transfers),
        function_table("For an\n[aggregate]", functions),
        wrapped(&key),
    ])
}

/// Each scheme's source, assumptions and known forgeries, then a table of sizes and features.
pub fn schemes(entries: &[SchemeEntry]) -> String {
    let key = "Sizes are bytes, with one source. Payload share is file bytes over a data packet's size, on the\nbutterfly at an MTU of 1500.\n";
    blocks([
        labelled(entries.iter().map(|entry| about(&entry.info))),
        transfer_table(entries),
        key.into(),
    ])
}

/// A name, with what must never be missed beside it.
fn marked(info: &Info) -> String {
    let name = match (info.caveat, info.known_forgery) {
        _ if info.name == "none" => "none (unsigned)".into(),
        (Some(caveat), Some(_)) if !caveat.contains("breakable") => {
            format!("{} (forgeable; {caveat})", info.name)
        }
        (None, Some(_)) => format!("{} (forgeable)", info.name),
        _ => info.label(),
    };
    name + if info.note.is_some() { NOTE } else { "" }
}

fn transfer_table(entries: &[SchemeEntry]) -> String {
    let row = |entry: &SchemeEntry| {
        let bytes = entry.bytes;
        let sizes = [bytes.signature, bytes.material, bytes.public_key, bytes.secret_key];
        let mut row = vec![marked(&entry.info)];
        row.extend(sizes.map(|size| if size == 0 { "-".into() } else { size.to_string() }));
        row.extend([entry.payload_share.map_or("no fit".into(), percent), features(entry)]);
        row
    };
    let header = [
        "Scheme",
        ">Per\npacket",
        ">Per\ngen.",
        ">Public\nkey",
        ">Secret\nkey",
        ">Payload\nshare",
        "Features",
    ];
    table(&header, entries.iter().map(row))
}

/// The same for the schemes that sign readings, given each one's sizes for a sum and for a variance.
pub fn function_schemes(entries: &[(Info, [Option<Sizes>; 2])], readings: usize) -> String {
    blocks([
        "For an [aggregate]: signatures on functions of readings\n".into(),
        labelled(entries.iter().map(|(info, _)| about(info))),
        function_table("Scheme", entries),
        format!("Sizes are bytes, for {readings} readings of 8 bits from one gateway.\n"),
    ])
}

fn function_table(title: &str, entries: &[FunctionEntry]) -> String {
    let row = |(info, [sum, variance]): &(Info, [Option<Sizes>; 2])| {
        let sizes = [
            sum.map(|sizes| sizes.signature),
            sum.map(|sizes| sizes.header).filter(|&bytes| bytes > 0),
            sum.map(|sizes| sizes.proof),
            variance.map(|sizes| sizes.proof),
        ];
        let sizes = sizes.map(|size| size.map_or("-".into(), |size| size.to_string()));
        let gateways = if info.multi_source { "several" } else { "one" };
        [marked(info)].into_iter().chain(sizes).chain([gateways.into()]).collect()
    };
    let header =
        [title, ">Per\nreading", ">Per\ndataset", ">Proof:\nsum", ">Proof:\nvariance", "Gateways"];
    table(&header, entries.iter().map(row))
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
        (info.context_hiding, "hiding"),
        (info.identity_based, "by identity"),
        (info.designated, "designated"),
    ];
    features.iter().filter(|(has, _)| *has).map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
}
