//! Text as people save it: byte-order marks, UTF-16, any line ending, and misspelt names.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Error;

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, and turns CRLF and CR into LF.
///
/// Bytes that are not UTF-8 are read as Windows-1252, which is what spreadsheets and older tools
/// write, and which covers the Latin-1 that GML prescribes. Binary data is refused.
///
/// ```
/// let text = morpho_topology::text::decode(b"\xff\xfea\0\r\0\n\0")?;
/// assert_eq!(text, "a\n");
/// # Ok::<(), morpho_topology::Error>(())
/// ```
pub fn decode(bytes: &[u8]) -> Result<String, Error> {
    let strictly = |encoding: &'static Encoding| {
        encoding.decode_without_bom_handling_and_without_replacement(bytes).map(Cow::into_owned)
    };
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] => decode_utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] => decode_utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => strictly(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => strictly(UTF_16BE),
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            return Err(Error::new(
                "this is a compressed file or a spreadsheet workbook, not text",
                "unpack it, or save the sheet as CSV",
            ));
        }
        _ => Some(decode_mixed(bytes)),
    };
    let Some(mut text) = text.filter(|text| !text.contains('\0')) else {
        return Err(Error::new("this is binary data or damaged text", "save it as UTF-8 text"));
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The Encoding Standard, and so `encoding_rs`, leaves UTF-32 out.
fn decode_utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Option<String> {
    let (units, []) = bytes.as_chunks() else {
        return None;
    };
    units.iter().map(|&b| char::from_u32(unit(b))).collect()
}

/// Keeps the valid UTF-8, so that one stray byte does not garble every other name.
fn decode_mixed(bytes: &[u8]) -> String {
    let legacy = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), legacy(chunk.invalid())]).collect()
}

/// The choice that `name` most likely misspells, if any is close.
pub fn nearest<'a>(name: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = excerpt(name).to_lowercase();
    let mut best = None;
    let mut best_score = 0.3;
    for choice in choices {
        let lower = excerpt(choice).to_lowercase();
        let mut score = strsim::normalized_damerau_levenshtein(&name, &lower);
        if lower.contains(&name) || name.starts_with(&lower) {
            score += 0.3;
        }
        if score > best_score {
            (best, best_score) = (Some(choice), score);
        }
    }
    best
}

/// A user's text made fit for a one-line message: short, and with control characters escaped.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        if count == LONGEST {
            shown.push('…');
            break;
        } else if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Lower-case letters and digits only, so that `Link Speed` and `link_speed` compare equal.
pub(crate) fn fold(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}
