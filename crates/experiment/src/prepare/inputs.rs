//! The files that a scenario names: read once, hashed, and kept for the copy beside the result.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use morpho_coding::Stream;
use morpho_node::Payload;

use crate::{
    error::Error,
    files,
    result::Input,
    scenario::{Checked, LARGEST_TRANSFER, Scenario, Size},
};

/// The files read so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    contents: BTreeMap<Input, Arc<[u8]>>,
    by_path: BTreeMap<(&'static str, PathBuf), Input>,
    /// For each key that names a file, where its copy goes.
    copies: BTreeMap<String, String>,
}

impl Inputs {
    /// Reads the file whose path is `written` at `key`.
    pub(super) fn read(
        &mut self,
        checked: &Checked,
        role: &'static str,
        key: &str,
        written: &str,
        limit: u64,
    ) -> Result<Arc<[u8]>, Error> {
        let path = checked.path(key, written);
        let record = match self.by_path.get(&(role, path.clone())) {
            Some(record) => record.clone(),
            None => {
                let help = "paths in a scenario are relative to that file; on the command line, to the working directory";
                let bytes =
                    files::read(&path, limit).map_err(|cause| checked.bad(key, cause, help))?;
                let record = self.keep(role, &path, bytes.into());
                self.by_path.insert((role, path), record.clone());
                record
            }
        };
        self.copies.insert(key.into(), record.path.clone());
        Ok(Arc::clone(&self.contents[&record]))
    }

    /// Keeps `bytes` as an input. The copy's name holds part of their hash, so that two files of
    /// one name, as in a sweep, never take each other's place.
    pub(super) fn keep(&mut self, role: &str, path: &Path, bytes: Arc<[u8]>) -> Input {
        let sha256 = files::sha256(&bytes);
        let tag = format!("-{}", &sha256[..12]);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut name = files::safe_name(stem.strip_suffix(&tag).unwrap_or(&stem)) + &tag;
        if let Some(extension) = path.extension() {
            name = format!("{name}.{}", files::safe_name(&extension.to_string_lossy()));
        }
        let record = Input { role: role.into(), path: format!("inputs/{name}"), sha256 };
        self.contents.insert(record.clone(), bytes);
        record
    }

    /// Keeps `bytes` as if `key` named a file at `path` that held them.
    pub(super) fn supply(&mut self, role: &str, key: &str, path: &Path, bytes: Arc<[u8]>) {
        let record = self.keep(role, path, bytes);
        self.copies.insert(key.into(), record.path);
    }

    /// Takes in another scenario's files, so that they are saved with these.
    pub(crate) fn merge(&mut self, other: Self) {
        self.contents.extend(other.contents);
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.by_path.keys().map(|(_, path)| path.as_path())
    }

    pub(crate) fn records(&self) -> Vec<Input> {
        self.contents.keys().cloned().collect()
    }

    /// Makes the scenario's paths lead to the copies, so that it holds no path of this machine.
    pub(super) fn point_at_copies(&self, scenario: &mut Scenario) {
        let point = |key: String, path: &mut String| {
            if let Some(copy) = self.copies.get(&key) {
                path.clone_from(copy);
            }
        };
        scenario.topology.path.iter_mut().for_each(|path| point("topology.path".into(), path));
        scenario
            .topology
            .regions
            .iter_mut()
            .for_each(|path| point("topology.regions".into(), path));
        for (index, path) in
            scenario.transfer.file.iter_mut().flat_map(|names| &mut names.0).enumerate()
        {
            point(format!("transfer.file.{index}"), path);
        }
        if let Some(path) = scenario.aggregate.as_mut().and_then(|it| it.file.as_mut()) {
            point("aggregate.file".into(), path);
        }
        point("cpu.profile".into(), &mut scenario.cpu.profile);
        for (index, node) in scenario.node.iter_mut().enumerate() {
            node.cpu
                .profile
                .iter_mut()
                .for_each(|path| point(format!("node.{index}.cpu.profile"), path));
        }
    }

    /// Writes the copies below `folder`, leaving alone those that are there already.
    pub(crate) fn save(&self, folder: &Path) -> Result<(), Error> {
        for (record, bytes) in &self.contents {
            let path = folder.join(&record.path);
            if !files::read(&path, bytes.len() as u64).is_ok_and(|saved| *saved == **bytes) {
                files::replace(&path, bytes)?;
            }
        }
        Ok(())
    }
}

/// What each of `sources` sources sends: all its blocks, one after another.
pub(super) fn payloads(
    checked: &Checked,
    sources: usize,
    inputs: &mut Inputs,
) -> Result<Vec<Payload>, Error> {
    let transfer = &checked.scenario.transfer;
    let blocks = transfer.blocks as usize;
    let limit = LARGEST_TRANSFER / sources as u64 / blocks as u64;
    let Some(paths) = &transfer.file else {
        let size = transfer.size.unwrap_or_default();
        if size.bytes > limit {
            let what = match (sources, blocks) {
                (_, 1) => format!("{sources} sources"),
                (1, _) => format!("{blocks} blocks"),
                _ => format!("{sources} sources' {blocks} blocks"),
            };
            let limit = Size { bytes: LARGEST_TRANSFER };
            let cause = format!("{what} of {size} each are past the limit of {limit}");
            return Err(checked.bad("transfer.size", cause, ""));
        }
        let seeded = |source: u64| {
            Payload::seeded(
                Stream::new(checked.scenario.seed, "payload", source),
                size.bytes as usize * blocks,
            )
        };
        return Ok((0..sources as u64).map(seeded).collect());
    };
    let paths = &paths.0;
    if paths.len() != 1 && paths.len() != sources {
        let cause = format!("there are {} files for {sources} source(s)", paths.len());
        return Err(checked.bad("transfer.file", cause, "give one file, or one for each source"));
    }
    let mut payloads: Vec<Arc<[u8]>> = Vec::new();
    for (index, written) in paths.iter().enumerate() {
        let key = format!("transfer.file.{index}");
        let payload = inputs.read(checked, "payload", &key, written, limit)?;
        if let Some(first) = payloads.first().filter(|first| first.len() != payload.len()) {
            let cause =
                format!("this file has {} bytes, but the first has {}", payload.len(), first.len());
            return Err(checked.bad(&key, cause, "the sources' files must be of equal length"));
        }
        payloads.push(payload);
    }
    let repeated = |file: Arc<[u8]>| {
        if blocks == 1 { Payload::from(file) } else { file.repeat(blocks).into() }
    };
    Ok(payloads.into_iter().map(repeated).cycle().take(sources).collect())
}
