//! Topology files. Each format's reader fills a [`Draft`], which gives the attributes their meaning.

mod attributes;
mod cursor;
mod dot;
mod draft;
mod gml;
mod graphml;
mod json;
mod matrix;
mod quantity;
mod rows;
mod table;

use std::io::Read;
use std::path::Path;

use self::draft::Draft;
use crate::limits::MAX_FILE_BYTES;
use crate::{Error, Graph, text};

impl Graph {
    /// Reads a GraphML, GML, DOT, node-link JSON, edge list or CSV file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = load(path).map_err(|error| Error { file: Some(name.clone()), ..error })?;
        Self::parse(&bytes, &name)
    }

    /// Reads the bytes of a topology file. The content decides the format; where it is not
    /// recognised, the extension of `file_name` does.
    ///
    /// ```
    /// use morpho_topology::Graph;
    ///
    /// let graph = Graph::parse(b"From;To;Rate (Mbit/s)\r\nOslo;Bergen;2,5\r\n", "links.csv")?;
    /// assert_eq!(graph.edges()[0].link.rate_bps, Some(2_500_000));
    /// # Ok::<(), morpho_topology::Error>(())
    /// ```
    pub fn parse(bytes: &[u8], file_name: &str) -> Result<Self, Error> {
        parse(bytes, file_name).map_err(|error| Error { file: Some(file_name.to_owned()), ..error })
    }
}

fn load(path: &Path) -> Result<Vec<u8>, Error> {
    let failed = |error| Error::new(format!("cannot read the file: {error}"), "check its path");
    let file = std::fs::File::open(path).map_err(failed)?;
    check_length(file.metadata().map_err(failed)?.len())?;
    // A pipe or a device states no length.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn check_length(bytes: u64) -> Result<(), Error> {
    if bytes > MAX_FILE_BYTES {
        let limit = crate::units::format_size(MAX_FILE_BYTES);
        let fix = "use a smaller graph, or a terser format such as an edge list";
        return Err(Error::new(format!("the file is larger than the limit of {limit}"), fix));
    }
    Ok(())
}

fn parse(bytes: &[u8], file_name: &str) -> Result<Graph, Error> {
    check_length(bytes.len() as u64)?;
    let text = text::decode(bytes)?;
    let name = file_name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let start = text.trim_start();
    let draft = if start.is_empty() {
        Draft::default()
    } else if start.starts_with('<') {
        graphml::read(&text)?
    } else if start.starts_with(['{', '[']) {
        json::read(&text)?
    } else if dot::recognises(&text) {
        dot::read(&text)?
    } else if gml::recognises(&text) {
        gml::read(&text)?
    } else {
        match name.rsplit('.').next() {
            Some("graphml" | "xml") => graphml::read(&text)?,
            Some("json") => json::read(&text)?,
            Some("dot" | "gv") => dot::read(&text)?,
            Some("gml") => gml::read(&text)?,
            _ => table::read(&text, &name)?,
        }
    };
    draft.finish()
}
