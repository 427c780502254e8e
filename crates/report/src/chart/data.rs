//! What a chart plots, as CSV. A chart fills this from the values that it draws.

use morpho_experiment::files::text_field;

/// A number for each numeric column, or none.
type Numbers = Vec<Option<f64>>;

pub(super) struct Data {
    pub panel: String,
    /// Those of text, and then those of numbers.
    pub columns: Vec<String>,
    /// Texts, and the rows that share them.
    pub rows: Vec<(Vec<String>, Vec<Numbers>)>,
}

impl Data {
    pub(super) fn new(texts: &[&str], numbers: &[&str]) -> Self {
        let columns = texts.iter().chain(numbers).map(|&name| name.into()).collect();
        Self { panel: String::new(), columns, rows: Vec::new() }
    }

    /// Adds columns for a value and the ends of its interval.
    pub(super) fn with_interval(mut self, name: &str) -> Self {
        self.columns.extend(["", "_low", "_high"].map(|end| format!("{name}{end}")));
        self
    }

    pub(super) fn add(&mut self, texts: Vec<String>, rows: Vec<Numbers>) {
        self.rows.push((texts, rows));
    }
}

/// The panels of one figure, which have the same columns.
pub(super) fn csv<'a>(panels: impl Iterator<Item = &'a Data>) -> String {
    let mut table = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let mut write = |fields: &mut dyn Iterator<Item = String>| {
        table.write_record(fields).expect("memory takes any record");
    };
    for (index, data) in panels.enumerate() {
        if index == 0 {
            let columns = data.columns.iter().map(|name| text_field(name));
            write(&mut ["panel".into()].into_iter().chain(columns));
        }
        for (texts, rows) in &data.rows {
            let texts =
                Vec::from_iter([&data.panel].into_iter().chain(texts).map(|it| text_field(it)));
            for row in rows {
                let numbers = row.iter().map(|it| it.map(|it| it.to_string()).unwrap_or_default());
                write(&mut texts.iter().cloned().chain(numbers));
            }
        }
    }
    String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into_owned()
}
