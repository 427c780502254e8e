//! The symbols, keywords and names of DOT.

use super::cursor::Cursor;
use crate::Error;

pub(super) const QUOTE: &str =
    "put names and values that hold spaces or punctuation in double quotes";

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub(super) cursor: Cursor<'a>,
}

impl Lexer<'_> {
    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        self.cursor.skip_blanks();
        self.cursor.eat(symbol)
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        self.cursor.skip_blanks();
        let mut ahead = self.cursor;
        let found = ahead.take_while(in_word).eq_ignore_ascii_case(keyword);
        if found {
            self.cursor = ahead;
        }
        found
    }

    /// A word, a number, quoted strings joined by `+`, or HTML in angle brackets.
    pub(super) fn name(&mut self) -> Result<String, Error> {
        self.cursor.skip_blanks();
        let start = self.cursor;
        if start.rest.starts_with('<') {
            return self.html();
        } else if start.rest.starts_with('"') {
            let mut text = self.quoted()?;
            while self.eat("+") {
                text += &self.quoted()?;
            }
            return Ok(text);
        }
        let sign = if self.cursor.eat("-") { "-" } else { "" };
        let word = self.cursor.take_while(in_word);
        let rest = self.cursor.rest;
        // Graphviz would silently read `leaf-1` as the two nodes `leaf` and `-1`.
        let hyphen = rest.starts_with('-') && !rest.starts_with("--") && !rest.starts_with("->");
        if word.is_empty() || hyphen {
            return Err(start.expected("a name", QUOTE));
        }
        Ok(format!("{sign}{word}"))
    }

    /// How often `--` or `->` stands in the rest, outside strings and comments.
    pub(super) fn count_edge_operators(mut self) -> usize {
        let mut count = 0;
        loop {
            self.cursor.take_while(|c| !matches!(c, '"' | '<' | '/' | '#' | '-'));
            self.cursor.skip_blanks();
            match self.cursor.rest.as_bytes() {
                [] => return count,
                [b'"' | b'<', ..] if self.name().is_err() => return count,
                [b'-', b'-' | b'>', ..] => {
                    self.cursor.take(2);
                    count += 1;
                }
                [b'-' | b'/', ..] => _ = self.cursor.take(1),
                _ => {}
            }
        }
    }

    fn quoted(&mut self) -> Result<String, Error> {
        if !self.eat("\"") {
            return Err(self.cursor.expected("a quoted string", QUOTE));
        }
        let line = self.cursor.line;
        let mut text = String::new();
        loop {
            text += self.cursor.take_while(|c| c != '"' && c != '\\');
            let escapes = [("\\\"", "\""), ("\\\n", ""), ("\\\\", "\\\\"), ("\\", "\\")];
            match escapes.iter().find(|(escape, _)| self.cursor.eat(escape)) {
                Some((_, meaning)) => text += meaning,
                None if self.cursor.eat("\"") => return Ok(text),
                None => {
                    return Err(Error::new("a quotation mark is never closed", "close it").at(line));
                }
            }
        }
    }

    /// The text of an HTML string, without its tags.
    fn html(&mut self) -> Result<String, Error> {
        let (line, mut depth, mut text) = (self.cursor.line, 0, String::new());
        loop {
            let run = self.cursor.take_while(|c| c != '<' && c != '>');
            if depth == 1 {
                text.extend([run, " "]);
            }
            if self.cursor.eat("<") {
                depth += 1;
            } else if !self.cursor.eat(">") {
                return Err(Error::new("a `<` is never closed", "add the missing `>`").at(line));
            } else if depth == 1 {
                return Ok(text);
            } else {
                depth -= 1;
            }
        }
    }
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || (!c.is_ascii() && !c.is_whitespace())
}
