//! A scenario as its user gave it: a file, and the settings that override it.

use std::path::{Path, PathBuf};

use morpho_schemes::Registry;
use serde_json::Value as Json;

use super::{
    check, defaults,
    rules::{self, Unused},
    sections::Scenario,
    tree::{Item, Layer, Place, Source, normal_key},
};
use crate::{
    error::{Error, ErrorKind},
    files,
};

/// The largest scenario file, in bytes.
const LARGEST: u64 = 16_000_000;

/// A scenario's text with its overrides, not yet checked beyond being TOML.
///
/// ```
/// use morpho_experiment::ScenarioFile;
///
/// let mut file = ScenarioFile::parse("[links]\nrate = \"2 Mbit/s\"")?;
/// file.set("links.loss=0.1")?;
/// let links = file.scenario()?.links;
/// assert_eq!((links.rate.bps, links.loss), (2_000_000, 0.1));
/// # Ok::<(), morpho_experiment::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScenarioFile {
    name: String,
    pub(crate) root: Item,
}

/// A checked scenario, which still knows where each of its keys was written.
#[derive(Clone, Debug)]
pub(crate) struct Checked {
    pub scenario: Scenario,
    pub root: Item,
    pub unused: Vec<Unused>,
}

/// The built-in scenario: every key at its default.
impl Default for ScenarioFile {
    fn default() -> Self {
        let place = Place::nowhere(PathBuf::new());
        Self {
            name: "butterfly".into(),
            root: Item::from_json(&serde_json::json!({}), &place, Layer::File),
        }
    }
}

impl ScenarioFile {
    /// Reads a scenario file. Its paths are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["graphml", "gml", "dot", "gv", "csv", "edgelist", "adjlist", "tgf", "mtx"]
            .iter()
            .any(|graph| extension == *graph)
        {
            let word = files::shell_word(path);
            return Err(Error::bad_input(format!(
                "{word} is a graph, not a scenario; to run on it, give --set topology.kind=file --set topology.path={word}"
            )));
        }
        let bytes = files::read(path, LARGEST).map_err(Error::bad_input)?;
        let text = morpho_topology::text::decode(&bytes).map_err(|cause| {
            Error::bad_input(format!("cannot read {}: {cause}", path.display()))
        })?;
        let folder = path.parent().unwrap_or(Path::new("")).to_path_buf();
        Ok(Self {
            name: files::safe_name(&path.file_stem().unwrap_or_default().to_string_lossy()),
            root: Item::parse(Source { name: path.display().to_string(), text, folder })?,
        })
    }

    /// Reads a scenario's text. Its paths are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let source = Source { name: "scenario".into(), text: text.into(), folder: PathBuf::new() };
        Ok(Self { name: "scenario".into(), root: Item::parse(source)? })
    }

    /// Takes a scenario that was saved or built in code. Its paths are relative to `folder`.
    pub fn from_scenario(scenario: &Scenario, folder: impl Into<PathBuf>) -> Self {
        let place = Place::nowhere(folder.into());
        Self {
            name: "scenario".into(),
            root: Item::from_json(&serde_json::json!(scenario), &place, Layer::File),
        }
    }

    /// Overrides one key, given as `KEY=VALUE`.
    ///
    /// The value is TOML, or else a plain string, and a path in it is relative to the working
    /// directory. `attack.0.probability` addresses a list, and the index after the last adds to it.
    pub fn set(&mut self, setting: &str) -> Result<&mut Self, Error> {
        let whole = Place::whole(Source {
            name: "--set".into(),
            text: setting.into(),
            folder: PathBuf::new(),
        });
        let (key, value) = (setting.split_once('=')).ok_or_else(|| {
            whole.bad("a setting is KEY=VALUE", "for instance `--set links.loss=0.1`")
        })?;
        let start = setting.len() - value.trim_start().len();
        let item = Item::parse_setting(
            &whole.at(0..key.len()),
            whole.at(start..start + value.trim().len()),
        )?;
        self.root.set(&normal_key(key), item)?;
        Ok(self)
    }

    /// A name for the scenario that is safe as a folder's: its file's, without the extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Checks the keys and fills in the defaults, without opening any file that they name.
    pub fn scenario(&self) -> Result<Scenario, Error> {
        self.scenario_with(&Registry::builtin())
    }

    /// The same, with strategies and attacks of your own.
    pub fn scenario_with(&self, registry: &Registry) -> Result<Scenario, Error> {
        Ok(self.check(registry)?.scenario)
    }

    pub(crate) fn check(&self, registry: &Registry) -> Result<Checked, Error> {
        let checked = Checked::new(self.root.clone(), &check::schema_with(registry))?;
        let mistakes = checked.unused.iter().filter(|unused| !unused.overridden);
        Error::all(mistakes.map(|unused| unused.place.bad(&unused.cause, &unused.help)).collect())?;
        Ok(checked)
    }
}

impl Checked {
    pub(crate) fn new(mut root: Item, schema: &Json) -> Result<Self, Error> {
        check::check(&mut root, schema)?;
        defaults::add(&mut root, schema)?;
        let unused = rules::remove_unused(&mut root, schema)?;
        let scenario = serde_json::from_value(root.to_json()).map_err(Error::bad_input)?;
        let mut checked = Self { scenario, root, unused };
        rules::fill_defaults(&mut checked.scenario);
        rules::check_values(&checked.scenario, &checked.root)?;
        Ok(checked)
    }

    /// Checks the `[sweep]` section alone: the rest may only make sense once a cell is filled in.
    pub(crate) fn sweep_only(root: &Item) -> Result<Self, Error> {
        let mut alone = ScenarioFile::default().root;
        if let Some(sweep) = root.get("sweep") {
            alone.set("sweep", sweep.clone())?;
        }
        Self::new(alone, check::schema())
    }

    /// An error that points at `key`, or at its section if it was left at its default.
    pub(crate) fn error(&self, kind: ErrorKind, key: &str, cause: String, help: &str) -> Error {
        self.root.place_of(key).error(kind, cause, help)
    }

    pub(crate) fn bad(&self, key: &str, cause: impl Into<String>, help: impl AsRef<str>) -> Error {
        self.error(ErrorKind::BadInput, key, cause.into(), help.as_ref())
    }

    /// Where the path written at `key` leads.
    pub(crate) fn path(&self, key: &str, written: &str) -> PathBuf {
        let folder = &self.root.closest(key).unwrap_or(&self.root).place.source.folder;
        let path = folder.join(written);
        // A scenario saved on Windows still finds its files.
        if written.contains('\\') && !path.exists() {
            folder.join(written.replace('\\', "/"))
        } else {
            path
        }
    }
}
