//! Regular expressions for the spellings that Morpho takes. JSON Schema has no flag for letter case.

pub(super) const WHOLE: &str = r"^\s*[-+]?[0-9]+(\.0)?\s*$";

/// A decimal number, which may be a percentage if it `is_share`.
pub(super) fn number(is_share: bool) -> String {
    let percent = if is_share { r"(\s*%)?" } else { "" };
    format!(r"^\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?{percent}\s*$")
}

/// A whole number, or this word.
pub(super) fn whole_or(word: &str) -> String {
    format!(r"^\s*(\+?[0-9]+|{})\s*$", String::from_iter(word.chars().map(letter)))
}

/// What [`normal_key`](super::tree::normal_key) turns into this key.
pub(super) fn key(name: &str) -> String {
    let letters = name.chars().map(|c| if c == '_' { "[-_ ]".into() } else { letter(c) });
    format!(r#"^\s*["']*{}["']*\s*$"#, String::from_iter(letters))
}

/// What [`meant`](super::choices::meant) takes for one of these choices.
pub(super) fn choices<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const GAP: &str = "[-_ ]*";
    let spelt = |name: &str| {
        Vec::from_iter(name.chars().filter(|&c| !"-_ ".contains(c)).map(letter)).join(GAP)
    };
    format!(r"^[-_\s]*({})[-_\s]*$", Vec::from_iter(names.into_iter().map(spelt)).join("|"))
}

fn letter(c: char) -> String {
    match c {
        _ if c.is_alphabetic() => format!("[{}{}]", c.to_lowercase(), c.to_uppercase()),
        _ if r"\^$.|?*+()[]{}".contains(c) => format!(r"\{c}"),
        _ => c.into(),
    }
}
