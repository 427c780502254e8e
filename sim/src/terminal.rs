//! Standard output carries the answer; everything else goes to standard error.

use std::{
    io::{self, Write},
    path::Path,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use morpho_experiment::{Error, files};
use morpho_report::terminal::printable;
use tracing_subscriber::filter::LevelFilter;

/// Prints the command's answer. A reader that has seen enough, such as `head`, is no error.
pub(crate) fn answer(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn answer_json(value: &serde_json::Value) -> Result<(), Error> {
    answer(&format!("{value:#}\n"))
}

/// Prints a line on standard error.
pub(crate) fn tell(text: &str) {
    // There is nowhere left to report a failure to.
    writeln!(io::stderr(), "{}", printable(text)).ok();
}

/// A progress bar that shows only on a terminal, and not among logs. It vanishes when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// A bar that counts things, such as `runs`.
    pub(crate) fn counting(things: &'static str) -> Self {
        Self::new("{wide_bar} {pos}/{len} {msg}, {eta} left", things)
    }

    /// A bar that shows how far a task has come.
    pub(crate) fn of_task(task: &'static str) -> Self {
        Self::new("{msg} {wide_bar} {percent:>3}%, {eta} left", task)
    }

    fn new(template: &str, message: &'static str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates above are valid");
        let logging = LevelFilter::current() != LevelFilter::OFF;
        let bar = if logging { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self(bar.with_style(style).with_message(message).with_finish(ProgressFinish::AndClear))
    }

    /// Prints a line on standard error, above the bar.
    pub(crate) fn tell(&self, text: &str) {
        self.0.suspend(|| tell(text));
    }

    pub(crate) fn show(&self, done: usize, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
    }
}

/// For commands that measure time.
pub(crate) fn warn_if_unoptimised() {
    if cfg!(debug_assertions) {
        tell("warning: this is a debug build, so its times are too long; build with --release");
    }
}

pub(crate) fn notes(notes: &[String]) {
    notes.iter().for_each(|note| tell(&format!("note: {note}")));
}

/// Ends an answer by saying which files were written.
pub(crate) fn saved(folder: &Path, names: &[&str]) -> Result<(), Error> {
    answer(&printable(&format!("\nSaved in {}: {}\n", folder.display(), names.join(", "))))
}

/// The same for a run or a sweep, whose `report` has a folder of its own if the other was first.
pub(crate) fn saved_report(
    folder: &Path,
    is_sweep: bool,
    report: &[&str],
    data: &[&str],
) -> Result<(), Error> {
    let place = files::report_folder(folder, is_sweep);
    let within = place.strip_prefix(folder).unwrap_or(&place);
    let report = Vec::from_iter(report.iter().map(|name| within.join(name).display().to_string()));
    saved(folder, &Vec::from_iter(report.iter().map(String::as_str).chain(data.iter().copied())))
}
