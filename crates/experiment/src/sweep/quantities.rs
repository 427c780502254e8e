//! Varied keys as plain numbers in base units, for programs that cannot read `10 Mbit/s`.

use std::collections::BTreeMap;

use super::{
    manifest::{Cell, Manifest},
    metrics::Unit,
};

/// A column for each varied key that has a unit: its name, and its values by the cell's id.
pub(crate) struct Quantities(Vec<(String, BTreeMap<String, f64>)>);

impl Quantities {
    pub(crate) fn of(manifest: &Manifest) -> Self {
        let column = |(index, key): (usize, &String)| {
            let number = |cell: &Cell| Some((cell.id.clone(), cell.setting(key)?.number?));
            let numbers = Vec::from_iter(manifest.cells.iter().filter_map(number));
            let is_percentage = |cell: &Cell| cell.values[index].trim_end().ends_with('%');
            let ending = match numbers.first()?.1.1 {
                Unit::BitsPerSecond => "bps",
                Unit::Seconds => "s",
                Unit::Bytes => "bytes",
                _ if manifest.cells.iter().any(is_percentage) => "share",
                _ => return None,
            };
            let values = numbers.into_iter().map(|(id, (value, _))| (id, value));
            Some((format!("{key}_{ending}"), values.collect()))
        };
        Self(manifest.keys.iter().enumerate().filter_map(column).collect())
    }

    /// Each column's name, and its value if the key applies to this cell.
    pub(super) fn in_cell(&self, cell: &Cell) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.0.iter().map(|(name, values)| (name.as_str(), values.get(&cell.id).copied()))
    }
}
