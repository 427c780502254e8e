//! What each format's reader offers.

use super::draft::Draft;
use crate::Error;

/// The end of a message about a file that could be read in another way.
pub(super) const NAME_FORMAT: &str = "name the format with --format or topology.format";

/// A format of topology files.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub(super) name: &'static str,
    pub(super) summary: &'static str,
    pub(super) extensions: &'static [&'static str],
    pub(super) sign: Sign,
    pub(super) read: fn(&Source) -> Result<Draft, Error>,
}

/// How a format is told from a file's text.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sign {
    /// By something that no other format has.
    Signature(fn(&str) -> bool),
    /// By a pattern of rows, which an edge list could have by chance.
    Shape(fn(&str) -> bool),
    None,
}

/// A decoded file.
pub(super) struct Source<'a> {
    pub(super) text: &'a str,
    /// In lower case, without its folder.
    pub(super) name: &'a str,
}

impl Format {
    /// Its name in scenarios and on the command line.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it is, in a few words.
    pub fn summary(self) -> &'static str {
        self.summary
    }
}
