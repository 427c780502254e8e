//! Topology files. Each format's reader fills a [`Draft`], and [`interpret`] gives its attributes
//! their meaning.

mod adjacency;
mod attributes;
mod captions;
mod columns;
mod counted;
mod cursor;
mod delay_matrix;
mod delays;
mod dialect;
mod direction;
mod dot;
mod dot_lexer;
mod draft;
mod format;
mod gml;
mod graphml;
mod inet;
mod interpret;
mod json;
mod lines;
mod matrix_market;
mod ns3_rdma;
mod positions;
mod quantity;
mod regions;
mod repeats;
mod rows;
mod sndlib;
mod sndlib_native;
mod sndlib_xml;
mod table;
mod tgf;
mod values;
mod xml;
mod yed;

use std::io::Read;
use std::path::Path;

use self::draft::Draft;
pub use self::format::Format;
use self::format::{NAME_FORMAT, Sign, Source};
use crate::limits::MAX_FILE_BYTES;
use crate::text::{excerpt, fold};
use crate::{Error, Graph, text};

/// Of several that fit a file, the first is taken.
const FORMATS: &[Format] = &[
    sndlib_xml::FORMAT,
    graphml::FORMAT,
    json::FORMAT,
    dot::FORMAT,
    gml::FORMAT,
    sndlib_native::FORMAT,
    matrix_market::FORMAT,
    tgf::FORMAT,
    ns3_rdma::FORMAT,
    inet::FORMAT,
    delay_matrix::FORMAT,
    counted::FORMAT,
    adjacency::FORMAT,
    table::FORMAT,
];

impl Format {
    /// Every format that can be read.
    pub fn all() -> &'static [Self] {
        FORMATS
    }

    /// The format of this name, whatever its letter case and hyphens.
    pub fn named(name: &str) -> Result<Self, Error> {
        let found = FORMATS.iter().find(|format| fold(format.name) == fold(name));
        found.copied().ok_or_else(|| {
            let names = Vec::from_iter(FORMATS.iter().map(|format| format.name)).join(", ");
            let cause = format!("there is no format `{}`", excerpt(name));
            Error::new(cause, format!("the formats are {names}"))
        })
    }
}

impl Graph {
    /// Reads a file in any [`Format`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_as(path, None)
    }

    /// The same, in the given format if there is one.
    pub fn read_as(path: &Path, format: Option<Format>) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = load(path).map_err(|error| Error { file: Some(name.clone()), ..error })?;
        Self::parse_as(&bytes, &name, format)
    }

    /// Reads the bytes of a topology file. A signature in the content decides the format; without
    /// one, the extension of `file_name` does, or else the shape of the rows, with a note.
    ///
    /// ```
    /// use morpho_topology::Graph;
    ///
    /// let graph = Graph::parse(b"From;To;Rate (Mbit/s)\r\nOslo;Bergen;2,5\r\n", "links.csv")?;
    /// assert_eq!(graph.edges()[0].link.rate_bps, Some(2_500_000));
    /// # Ok::<(), morpho_topology::Error>(())
    /// ```
    pub fn parse(bytes: &[u8], file_name: &str) -> Result<Self, Error> {
        Self::parse_as(bytes, file_name, None)
    }

    /// The same, in the given format if there is one.
    pub fn parse_as(bytes: &[u8], file_name: &str, format: Option<Format>) -> Result<Self, Error> {
        parse(bytes, file_name, format)
            .map_err(|error| Error { file: Some(file_name.to_owned()), ..error })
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

fn parse(bytes: &[u8], file_name: &str, format: Option<Format>) -> Result<Graph, Error> {
    check_length(bytes.len() as u64)?;
    let text = xml::decode(bytes).unwrap_or_else(|| text::decode(bytes))?;
    let name = file_name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let source = Source { text: &text, name: &name };
    let draft = match format.or_else(|| announced(&source)) {
        _ if text.trim_start().is_empty() => Draft::default(),
        Some(format) => (format.read)(&source)?,
        None => read_by_shape(&source)?,
    };
    interpret::graph(draft)
}

/// The format that a file's signature or else its extension names.
fn announced(source: &Source) -> Option<Format> {
    let signed = |format: &&Format| matches!(format.sign, Sign::Signature(has) if has(source.text));
    let extension = source.name.rsplit('.').next().unwrap_or_default();
    let named = || FORMATS.iter().find(|format| format.extensions.contains(&extension));
    FORMATS.iter().find(signed).or_else(named).copied()
}

fn read_by_shape(source: &Source) -> Result<Draft, Error> {
    refuse_other_formats(source.text)?;
    lines::check_bounds(source.text)?;
    let shaped = |format: &&Format| matches!(format.sign, Sign::Shape(has) if has(source.text));
    let found = if table::is_snap(source.text) { None } else { FORMATS.iter().find(shaped) };
    let Some(format) = found else { return table::read(source) };
    let taken = format!(
        "the file was read as `{}` ({}); if it is a plain `edge-list`, {NAME_FORMAT}",
        format.name, format.summary
    );
    let mut draft = (format.read)(source)
        .map_err(|error| Error { fix: format!("{} ({taken})", error.fix), ..error })?;
    draft.graph.notes.insert(0, taken);
    Ok(draft)
}

/// Formats that would pass for edge lists but mean something else.
fn refuse_other_formats(text: &str) -> Result<(), Error> {
    let signs = [
        ("*vertices", "Pajek"),
        ("*network", "Pajek"),
        ("topology: (", "BRITE"),
        ("nodedef>", "GDF"),
    ];
    for line in lines::filled(text).take(lines::SAMPLE) {
        let start = excerpt(line.text).to_lowercase();
        let words = Vec::from_iter(line.fields().take(5));
        let dimacs = matches!(words[..], ["p" | "P", kind, nodes, edges]
            if ["edge", "col", "sp", "max", "min"].contains(&fold(kind).as_str())
                && lines::whole(nodes).and(lines::whole(edges)).is_some());
        let signed = signs.iter().find(|(sign, _)| start.starts_with(sign));
        if let Some(format) = signed.map(|(_, format)| *format).or(dimacs.then_some("DIMACS")) {
            let fix = "convert it to GraphML, GML, DOT, node-link JSON or an edge list";
            return Err(Error::new(format!("{format} files are not read"), fix).at(line.number));
        }
    }
    Ok(())
}
