//! `best.toml`: the winning scenario. Its first line tells whether anyone has edited it since.

use std::{fs, path::Path};

use crate::{Error, Scenario, files};

const OPENING: &str = "# Written by `morpho advise`, which replaces it only while it is unedited: ";

pub(super) fn save(path: &Path, scenario: &Scenario) -> Result<(), Error> {
    let keys = toml::to_string(scenario)
        .map_err(|error| Error::failed(format!("cannot write {}: {error}", path.display())))?;
    let body = format!("# Any paths lead into inputs/ beside this file.\n\n{keys}");
    ensure_unedited(path)?;
    files::replace(path, format!("{}\n{body}", first_line(&body)).as_bytes())
}

fn first_line(body: &str) -> String {
    format!("{OPENING}{}", &files::sha256(body.as_bytes())[..12])
}

pub(super) fn ensure_unedited(path: &Path) -> Result<(), Error> {
    let is_ours = |text: String| {
        let text = text.replace("\r\n", "\n");
        text.split_once('\n').is_some_and(|(first, body)| first == first_line(body))
    };
    // Reading a pipe would wait for ever.
    if !path.exists() || path.is_file() && fs::read_to_string(path).is_ok_and(is_ours) {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "{} was edited, or Morpho did not write it, so it is not replaced; move it, or choose another --out",
        path.display()
    )))
}
