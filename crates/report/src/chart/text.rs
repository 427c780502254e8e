//! Fits text into a drawing without knowing the reader's fonts.

use std::fmt;

/// Text without the characters that XML forbids even when escaped.
pub(crate) fn legal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', "\u{fffd}")
}

/// A little more than the width of `text` in Helvetica.
pub(super) fn width(text: &str, size: f64) -> f64 {
    let em = |c: char| match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | ';' | '/' | '\'' => 0.3,
        'r' | '(' | ')' | '-' => 0.37,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.98,
        'A'..='Z' | '&' => 0.78,
        ' '..='~' => 0.59,
        _ if c >= '\u{2000}' => 1.25,
        _ => 0.78,
    };
    size * text.chars().map(em).sum::<f64>()
}

/// Cuts the middle out of `text` until it fits, as long names tend to differ at the end.
pub(super) fn shorten(text: &str, size: f64, room: f64) -> String {
    let whole = legal(text);
    if width(&whole, size) <= room {
        return whole;
    }
    let chars: Vec<char> = whole.chars().collect();
    let keeping = |kept: usize| -> String {
        let (head, tail) = (&chars[..kept.div_ceil(2)], &chars[chars.len() - kept / 2..]);
        head.iter().chain(&['…']).chain(tail).collect()
    };
    let mut shorter = (0..chars.len().min(room as usize)).rev().map(keeping);
    shorter.find(|text| width(text, size) <= room).unwrap_or_default()
}

/// Breaks `text` at spaces into lines that fit.
pub(super) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(|word| shorten(word, size, room)) {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size) <= room => {
                line.extend([" ", &word]);
            }
            _ => lines.push(word),
        }
    }
    lines
}

/// A name that may be cut short, followed by a warning that never is.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Label {
    pub name: String,
    pub warning: Option<&'static str>,
}

impl Label {
    pub(crate) fn plain(name: impl Into<String>) -> Self {
        Self { name: name.into(), warning: None }
    }

    pub(super) fn fitted(&self, size: f64, room: f64) -> String {
        let warning = self.warning.map(|warning| format!(" ({warning})")).unwrap_or_default();
        shorten(&self.name, size, room - width(&warning, size)) + &warning
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.warning.map_or(Ok(()), |warning| write!(f, " ({warning})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_gives_way_to_its_warning() {
        let label =
            Label { name: format!("start{}end", "日".repeat(500)), warning: Some("forgeable") };
        let fitted = label.fitted(12.0, 200.0);
        assert!(fitted.starts_with("start") && fitted.ends_with("end (forgeable)"), "{fitted}");
        assert!(width(&fitted, 12.0) <= 200.0);
        assert_eq!(label.fitted(12.0, 0.0), " (forgeable)");
    }
}
