//! What is wrong with a user's table or formula.

#[derive(Debug)]
pub(crate) struct Mistake {
    /// The line of a file, from 1.
    pub(crate) line: Option<u64>,
    pub(crate) cause: String,
    pub(crate) fix: String,
}

impl Mistake {
    pub(super) fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), fix: fix.into() }
    }

    pub(super) fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }
}
