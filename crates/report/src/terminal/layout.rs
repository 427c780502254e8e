//! Tables and wrapped text.

use comfy_table::{CellAlignment, ContentArrangement, LineStyle, Table, TableStyle};

/// The width to which sentences are wrapped.
const WIDTH: usize = 100;

/// What follows the name of a scheme that has a note.
pub(super) const NOTE: &str = "*";

/// Users' text without the control characters that could steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// A table under a ruled header. Columns whose name starts with `>` are set to the right.
pub fn table<S: AsRef<str>>(header: &[S], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
    table.set_header(header.iter().map(|name| printable(name.as_ref().trim_start_matches('>'))));
    table.add_rows(
        rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()),
    );
    for (index, (column, name)) in table.column_iter_mut().zip(header).enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if name.as_ref().starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

fn wrapping() -> Table {
    let mut table = Table::new();
    table
        .load_style(TableStyle::new())
        .set_width(WIDTH as u16)
        .set_content_arrangement(ContentArrangement::Dynamic);
    table
}

/// Short labels, each with its text wrapped beside it.
pub fn labelled<S: AsRef<str>>(lines: impl IntoIterator<Item = (S, String)>) -> String {
    let mut table = wrapping();
    table.add_rows(
        lines.into_iter().map(|(label, text)| [printable(label.as_ref()), printable(&text)]),
    );
    for (column, padding) in table.column_iter_mut().zip([(0, 2), (0, 0)]) {
        column.set_padding(padding);
    }
    if table.is_empty() { String::new() } else { table.trim_fmt() + "\n" }
}

/// A sentence, wrapped.
pub(super) fn wrapped(text: &str) -> String {
    let mut table = wrapping();
    table.add_row([printable(text)]).column_iter_mut().for_each(|column| {
        column.set_padding((0, 0));
    });
    table.trim_fmt() + "\n"
}

/// Blocks of lines with a blank line between them.
pub(super) fn blocks(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
}
