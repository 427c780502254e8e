//! What a run gives back.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use crate::{Error, RunResult, files};

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulated {
    /// What it measured.
    pub result: RunResult,
    /// With [`Options::keep_decoded`], each sink's id and what it decoded from each source.
    pub decoded: Vec<(String, Vec<Vec<u8>>)>,
}

impl Simulated {
    /// Writes one file per sink into `folder`, named after the sink, with the sources' files one
    /// after another.
    pub fn save_decoded(&self, folder: &Path) -> Result<(), Error> {
        let mut taken = BTreeSet::new();
        let mut names = BTreeMap::new();
        for sink in &self.result.sinks {
            let name = files::safe_name(&sink.node);
            // Some file systems take `T1` for `t1`.
            let mut free =
                (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name}~{copy}") });
            names.extend(
                free.find(|name| taken.insert(name.to_lowercase())).map(|name| (&sink.node, name)),
            );
        }
        for (sink, parts) in &self.decoded {
            if let Some(name) = names.get(sink) {
                files::write_stamped(&folder.join(name), parts)?;
            }
        }
        Ok(())
    }
}
