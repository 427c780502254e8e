//! The one error type, which knows whose fault it is.

use std::{fmt, io, path::Path};

/// Why something could not be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scenario, an option or a file that it names is wrong.
    BadInput,
    /// The input is well formed, but its scheme or packet shape cannot do what it asks.
    /// A sweep skips such a run and goes on.
    Unsupported,
    /// Anything else, such as a full disk.
    Failed,
}

/// An error, ready to be shown: where the mistake is, its cause, and the fix.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    report: String,
}

impl Error {
    /// An error that points at no line of a scenario.
    pub fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        let report = format!("error: {cause}");
        Self { kind, cause, report }
    }

    pub(crate) fn with_report(kind: ErrorKind, cause: String, report: String) -> Self {
        Self { kind, cause, report }
    }

    /// Bad input that points at no line of a scenario.
    pub fn bad_input(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadInput, cause)
    }

    /// A failure that is not the input's fault.
    pub fn failed(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, cause)
    }

    /// A failure to write `path`.
    pub fn writing(path: &Path, error: &io::Error) -> Self {
        Self::failed(format!("cannot write {}: {error}", path.display()))
    }

    /// Reports several mistakes at once, or none.
    pub(crate) fn all(errors: Vec<Self>) -> Result<(), Self> {
        const SHOWN: usize = 10;
        let hidden = errors.len().saturating_sub(SHOWN);
        let mut errors = errors.into_iter().take(SHOWN);
        let Some(mut first) = errors.next() else {
            return Ok(());
        };
        for error in errors {
            first.report = format!("{}\n\n{}", first.report, error.report);
        }
        if hidden > 0 {
            first.report += &format!("\n\n... and {hidden} more");
        }
        Err(first)
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause alone, without its place or any path of this machine's scenario file.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

// `unwrap` and `?` in `main` print this form, so it too is the readable one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}\n{}", self.kind, self.report)
    }
}

impl std::error::Error for Error {}

/// Advice for someone who wrote `word` where only `choices` are valid.
pub fn suggest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 32;
    let choices: Vec<&str> = choices.into_iter().collect();
    let mut list = choices[..choices.len().min(LISTED)].join(", ");
    if choices.len() > LISTED {
        list += &format!(" and {} more", choices.len() - LISTED);
    }
    match nearest(word, choices) {
        Some(best) => format!("did you mean `{best}`? The choices are {list}"),
        None => format!("the choices are {list}"),
    }
}

/// The choice most like `word`, if any is like it at all.
pub(crate) fn nearest<'a>(
    word: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    let mut best = None;
    let mut best_score = 0.0;
    for choice in choices {
        let lower = choice.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&word, &lower);
        let letters = strsim::jaro_winkler(&word, &lower);
        if (edits >= 0.4 || letters >= 0.75) && edits + letters > best_score {
            (best, best_score) = (Some(choice), edits + letters);
        }
    }
    best
}
