use std::{
    fs,
    path::{Path, PathBuf},
};

use morpho_experiment::{Error, files, suggest};

use crate::{arguments::program, terminal};

/// A scenario of configs/, whose first line says what it shows, and the graphs that it reads.
struct Example {
    name: &'static str,
    text: &'static str,
    graphs: &'static [(&'static str, &'static str)],
}

/// The files come through links in this crate, so that they are in its package too.
macro_rules! example {
    ($name:literal $(, $graph:literal)*) => {
        Example {
            name: $name,
            text: include_str!(concat!("../../configs/", $name, ".toml")),
            graphs: &[$(($graph, include_str!(concat!("../../topologies/", $graph)))),*],
        }
    };
}

#[rustfmt::skip]
const EXAMPLES: &[Example] = &[
    example!("butterfly"),
    example!("layered"),
    example!("pollution"),
    example!("one-bad-packet"),
    example!("where-to-verify"),
    example!("generation-tags"),
    example!("li20-forgery"),
    example!("mac-insider"),
    example!("co-source"),
    example!("break-even"),
    example!("accountability"),
    example!("backbone", "abilene.gml"),
    example!("lossy-line"),
    example!("sensors", "sensors.csv"),
    example!("aggregation"),
    example!("block-propagation"),
];

/// Write a commented scenario to start from
#[derive(clap::Args)]
pub(crate) struct Init {
    /// Which example to write
    #[arg(default_value = "butterfly")]
    example: String,
    /// The file to write, or - for standard output [default: EXAMPLE.toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Overwrite files that differ from the example
    #[arg(long)]
    force: bool,
    /// List the examples
    #[arg(long, conflicts_with_all = ["example", "out", "force"])]
    list: bool,
}

impl Init {
    pub(super) fn execute(self) -> Result<(), Error> {
        if self.list {
            let about = |example: &Example| {
                example.text.lines().next().unwrap_or_default().trim_start_matches("# ").to_string()
            };
            let lines = EXAMPLES.iter().map(|example| (example.name, about(example)));
            return terminal::answer(&morpho_report::terminal::labelled(lines));
        }
        let wanted = self.example.trim_end_matches(".toml");
        let example = EXAMPLES
            .iter()
            .find(|example| example.name.eq_ignore_ascii_case(wanted))
            .ok_or_else(|| {
                let help = suggest(wanted, EXAMPLES.iter().map(|example| example.name));
                Error::bad_input(format!("there is no example `{wanted}`; {help}"))
            })?;
        // Its graphs are written beside it.
        let text = example.text.replace("../topologies/", "");
        let path = self.out.unwrap_or_else(|| format!("{}.toml", example.name).into());
        if path == Path::new("-") {
            for (graph, _) in example.graphs {
                terminal::tell(&format!(
                    "note: it reads {graph}, which `morpho init {wanted}` writes"
                ));
            }
            return terminal::answer(&text);
        }

        let mut outputs = vec![(path.clone(), text.as_str())];
        outputs
            .extend(example.graphs.iter().map(|&(name, text)| (path.with_file_name(name), text)));
        for (path, text) in &outputs {
            files::ensure_writable_file(path)?;
            if !self.force
                && path.is_file()
                && !fs::read(path).is_ok_and(|there| there == text.as_bytes())
            {
                return Err(Error::bad_input(format!(
                    "{} exists already; choose another --out, or overwrite it with --force",
                    path.display()
                )));
            }
        }
        let mut message = String::new();
        for (path, text) in &outputs {
            files::replace(path, text.as_bytes())?;
            message += &format!("Wrote {}\n", path.display());
        }
        terminal::answer(&format!(
            "{message}Next: {} run {}\n",
            program(),
            files::shell_word(&path)
        ))
    }
}
