//! Fits text into a drawing without knowing the reader's fonts.

use std::fmt;

/// The family for which [`width`] holds.
pub(crate) const FONT_FAMILY: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
/// Names are written in full up to this many characters.
const LONGEST_NAME: usize = 300;

/// Text without the characters that XML forbids even when escaped.
pub(crate) fn legal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', "\u{fffd}")
}

/// A little more than the width of `text` in Helvetica.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    size * text.chars().map(em).sum::<f64>()
}

fn em(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | ';' | '/' | '\'' => 0.3,
        'r' | '(' | ')' | '-' => 0.37,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.02,
        'A'..='Z' | '&' => 0.78,
        ' '..='~' => 0.59,
        _ if c >= '\u{2000}' => 1.25,
        _ => 0.78,
    }
}

/// Cuts the middle out of a name of more than `most` characters, as names tend to differ at the end.
pub(crate) fn shorten(name: &str, most: usize) -> String {
    let chars: Vec<char> = name.chars().collect();
    if chars.len() <= most {
        return name.into();
    }
    let (head, tail) = (&chars[..most - most / 3 - 1], &chars[chars.len() - most / 3..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// Breaks `text` into lines that fit: at spaces, or inside a word that is too long for any.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let (mut lines, mut used) = (Vec::<String>::new(), 0.0);
    for word in legal(text).split(' ').filter(|word| !word.is_empty()) {
        let with_word = used + width(" ", size) + width(word, size);
        if let Some(line) = lines.last_mut().filter(|_| with_word <= room) {
            line.extend([" ", word]);
            used = with_word;
            continue;
        }
        let mut line = String::new();
        used = 0.0;
        for letter in word.chars() {
            if used + size * em(letter) > room && !line.is_empty() {
                lines.push(std::mem::take(&mut line));
                used = 0.0;
            }
            line.push(letter);
            used += size * em(letter);
        }
        lines.push(line);
    }
    lines
}

/// The same for a user's name, which may be of any length.
pub(crate) fn wrap_name(name: &str, size: f64, room: f64) -> Vec<String> {
    wrap(&shorten(name, LONGEST_NAME), size, room)
}

pub(crate) fn widest(lines: &[String], size: f64) -> f64 {
    lines.iter().map(|line| width(line, size)).fold(0.0, f64::max)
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

    pub(super) fn lines(&self, size: f64, room: f64) -> Vec<String> {
        let name = shorten(&self.name, LONGEST_NAME);
        wrap(&Self { name, ..*self }.to_string(), size, room)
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
        let lines = label.lines(12.0, 200.0);
        assert!(lines[0].starts_with("start") && lines[lines.len() - 1].ends_with("(forgeable)"));
        assert!(widest(&lines, 12.0) <= 200.0 && lines.concat().contains("日…日"));
    }

    #[test]
    fn wrapping_loses_no_letter() {
        let text = "a few words, then aVeryLongWordThatFitsOnNoLineOfItsOwn and 日本語の名前";
        for room in [0.0, 20.0, 55.0, 130.0, 900.0] {
            let lines = wrap(text, 13.0, room);
            assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
            assert!(widest(&lines, 13.0) <= f64::max(room + 1e-9, 17.0), "{lines:?}");
        }
    }
}
