//! Advice on disk: the finalists' sweep, and in `search/` the question and a folder for each run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    answer::{Advice, FORMAT},
    best,
    space::Space,
};
use crate::{
    Error, Prepared, RunResult, Scenario,
    files::{self, Kind, Lock},
    result::Input,
    scenario::Crypto,
    sweep::{Manifest, SweepFolder},
};

const SEARCH_FOLDER: &str = "search";
const QUESTION_FILE: &str = "search.json";

/// All that decides a search's course: the contents of `search/search.json`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Question {
    format: u32,
    version: String,
    scenario: Scenario,
    inputs: Vec<Input>,
    searched: Vec<String>,
    schemes: Vec<String>,
    strategies: Vec<String>,
}

/// A folder that this process alone is searching in.
pub(super) struct AdviceFolder {
    search: PathBuf,
    _lock: Lock,
}

impl AdviceFolder {
    /// Takes `folder` for this question. Another one's runs are refused, unless `force` lets all
    /// runs there be deleted.
    pub(super) fn claim(
        folder: &Path,
        prepared: &Prepared,
        space: &Space,
        force: bool,
    ) -> Result<Self, Error> {
        let (search, best) = (folder.join(SEARCH_FOLDER), folder.join(Advice::BEST));
        prepared.spare(&best)?;
        best::ensure_unedited(&best)?;
        files::ensure_replaceable(&folder.join(Advice::FILE), Kind::Record)?;
        files::ensure_replaceable(&search.join(QUESTION_FILE), Kind::Record)?;
        SweepFolder::ensure_room(folder)?;
        files::ensure_writable(&search)?;
        let lock = Lock::try_exclusive(&search).ok_or_else(|| Lock::in_use(folder))?;

        let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let mut question = Question {
            format: FORMAT,
            version: crate::VERSION.into(),
            scenario: prepared.scenario().clone(),
            inputs: prepared.inputs.records(),
            searched: owned(&space.keys),
            schemes: space.schemes.iter().map(|info| info.name.into()).collect(),
            strategies: owned(&space.strategies),
        };
        question.scenario.security.crypto = Crypto::Model;
        let file = search.join(QUESTION_FILE);
        let difference = match files::read_json::<Question>(&file, FORMAT) {
            Ok(old) => files::first_difference(&old.scenario, &question.scenario)
                .or_else(|| files::first_difference(&old, &question))
                .map(|difference| format!("advice on a different question: {difference}")),
            Err(error) if file.exists() => Some(format!("other advice: {}", error.cause())),
            Err(_) => folder.join(Manifest::FILE).exists().then(|| "a sweep".into()),
        };
        if let Some(what) = difference.filter(|_| !force) {
            fs::remove_dir(&search).ok();
            return Err(Error::bad_input(format!(
                "{} holds {what}\nChoose another --out, or give --force to replace it.",
                folder.display()
            )));
        }
        let claimed = Self { search, _lock: lock };
        if force {
            SweepFolder::delete(folder)?;
            claimed.discard()?;
            [best, folder.join(Advice::FILE)].iter().try_for_each(|old| files::delete(old))?;
        }
        prepared.save_inputs(folder)?;
        files::write_json(&file, &question).map(|()| claimed)
    }

    /// The name of a run's folder. It changes whenever its result could.
    pub(super) fn run_id(prepared: &Prepared) -> String {
        let all = json!([crate::VERSION, prepared.scenario(), prepared.inputs.records()]);
        let hash = files::sha256(all.to_string().as_bytes());
        format!("{}-seed{}", &hash[..12], prepared.scenario().seed)
    }

    /// A saved run's result. A damaged one counts as none.
    pub(super) fn load(&self, id: &str, prepared: &Prepared) -> Option<RunResult> {
        let result = RunResult::load(&self.search.join(id).join(RunResult::FILE)).ok()?;
        (result.scenario == *prepared.scenario()).then_some(result)
    }

    pub(super) fn save(&self, id: &str, result: &RunResult) -> Result<(), Error> {
        files::replace(&self.search.join(id).join(RunResult::FILE), result.to_json().as_bytes())
    }

    /// Frees the folder of a question under which nothing could run.
    pub(super) fn withdraw(&self) -> Result<(), Error> {
        files::remove_with_folder(&self.search, &[QUESTION_FILE])
    }

    fn discard(&self) -> Result<(), Error> {
        let entries = fs::read_dir(&self.search).into_iter().flatten().flatten();
        for run in entries.filter(|entry| entry.file_name().to_string_lossy().contains("-seed")) {
            files::remove_with_folder(&run.path(), &[RunResult::FILE])?;
        }
        Ok(())
    }
}
