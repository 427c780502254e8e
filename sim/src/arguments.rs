//! Arguments that several commands share.

use std::{
    env,
    path::{Path, PathBuf},
    thread,
};

use clap::{Args, builder::RangedU64ValueParser};
use morpho_experiment::{Error, ScenarioFile, files, scenario::curve_refusal};

#[derive(Args)]
pub(crate) struct Overrides {
    /// Override a scenario key, as in links.loss=0.1 or attack.0.probability=0.5
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    // Only here to say why not.
    #[arg(long, alias = "curve", hide = true, value_delimiter = ',', value_parser = transfer_curve)]
    curves: Vec<()>,
}

impl Overrides {
    /// The scenario at `path`, or else the built-in one, with these overrides.
    pub(crate) fn load(&self, path: Option<&Path>) -> Result<ScenarioFile, Error> {
        let mut file = path.map_or_else(|| Ok(ScenarioFile::default()), ScenarioFile::load)?;
        for setting in &self.set {
            file.set(setting)?;
        }
        Ok(file)
    }
}

fn transfer_curve(name: &str) -> Result<(), String> {
    Err(match curve_refusal(name) {
        Some((cause, help)) => format!("{cause}; {help}"),
        None => "only `morpho bench` takes curves; every transfer uses bls12-381".into(),
    })
}

/// The folder given with `--out`, or else the usual one for this name.
pub(crate) fn out_folder(out: Option<&Path>, name: &str) -> PathBuf {
    out.map_or_else(|| Path::new("reports").join(name), PathBuf::from)
}

/// The name by which this program was started. A user's own has additions that `morpho` lacks.
pub(crate) fn program() -> String {
    let path = PathBuf::from(env::args_os().next().unwrap_or_default());
    path.file_name().map_or("morpho".into(), |name| files::shell_word(Path::new(name)))
}

pub(crate) fn thread_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1024)
}

pub(crate) fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
