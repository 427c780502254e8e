//! Places in a text, for readers that report the line of a mistake.

use crate::{Error, text};

/// Turns byte offsets into line numbers.
pub(super) struct Lines(Vec<u32>);

impl Lines {
    pub(super) fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at as u32).collect())
    }

    pub(super) fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| (end as usize) < offset)
    }
}

/// The unread rest of a text, and the line on which it starts.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) rest: &'a str,
    pub(super) line: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    pub(super) fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest.starts_with(prefix);
        self.take(if found { prefix.len() } else { 0 });
        found
    }

    /// Skips white space, and comments in the styles of the shell and of C.
    pub(super) fn skip_blanks(&mut self) {
        loop {
            self.take_while(char::is_whitespace);
            if self.eat("#") || self.eat("//") {
                self.take_while(|c| c != '\n');
            } else if self.eat("/*") {
                self.take(self.rest.find("*/").map_or(self.rest.len(), |end| end + 2));
            } else {
                return;
            }
        }
    }

    pub(super) fn expected(&self, what: &str, fix: &str) -> Error {
        let found = match self.rest.lines().next() {
            Some(line) => format!("`{}`", text::excerpt(line.trim())),
            None => "the end of the file".to_owned(),
        };
        Error::new(format!("expected {what}, but found {found}"), fix).at(self.line)
    }
}
