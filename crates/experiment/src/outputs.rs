//! Keeps a command's outputs off its inputs, its user's files and another command's report.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    Error, Options, Prepared,
    files::{self, Kind},
};

impl Prepared {
    /// Refuses `output` if it is the scenario's file or one that the scenario names, whoever wrote it.
    pub(crate) fn spare(&self, output: &Path) -> Result<(), Error> {
        let Ok(file) = fs::canonicalize(output) else { return Ok(()) };
        let is_it = |input: &Path| fs::canonicalize(input).is_ok_and(|input| input == file);
        if file.is_file() && self.files_read().any(is_it) {
            return Err(Error::bad_input(format!(
                "{} is an input of this command, so it is not replaced; choose another output",
                output.display()
            )));
        }
        Ok(())
    }

    /// Makes the folders for a run's outputs, and refuses before the work starts any output that
    /// cannot be written or would cost a file. `record` is the result's own file.
    #[doc(hidden)]
    pub fn check_outputs(
        &self,
        record: &Path,
        options: &Options,
        decoded: Option<&Path>,
    ) -> Result<(), Error> {
        let page = files::report_folder(files::folder_of(record), false).join(files::PAGE);
        let mut outputs: Vec<(PathBuf, Kind)> =
            vec![(record.into(), Kind::Record), (page, Kind::Page)];
        outputs.extend(options.trace.clone().map(|trace| (trace, Kind::Trace)));
        if let Some(folder) = &options.pcap {
            outputs.push((folder.join("capture.pcap"), Kind::Capture));
            outputs.push((folder.join("addresses.csv"), Kind::Table));
            outputs.push((folder.join("transfer.json"), Kind::Record));
        }
        for (path, kind) in &outputs {
            self.spare(path)?;
            files::ensure_replaceable(path, *kind)?;
        }
        if let Some(folder) = decoded {
            let sinks = self.network.sinks.iter().map(|&sink| &self.network.nodes[sink].id);
            let paths = Vec::from_iter(sinks.map(|id| folder.join(files::safe_name(id))));
            // The right bytes, which an earlier release may have left without a stamp.
            let mut right = None;
            for path in paths.iter().filter(|path| path.exists()) {
                self.spare(path)?;
                let all = || Vec::from_iter(self.payloads.iter().map(|payload| payload.to_vec()));
                // An aggregate's value is not known yet, so its files are checked as they are written.
                if self.aggregate.is_none() {
                    files::ensure_stamped(path, right.get_or_insert_with(all))?;
                }
            }
            files::ensure_writable(folder)?;
        }
        outputs.iter().try_for_each(|(path, _)| files::ensure_writable_file(path))
    }
}
