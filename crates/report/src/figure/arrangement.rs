//! Gives every cell of a sweep a place of its own: a panel, a series and a position along x.

use std::collections::{BTreeMap, BTreeSet};

use morpho_experiment::{
    Error, suggest,
    sweep::{Cell, Summary, Unit},
};

use super::axes::Axes;
use crate::{
    aggregate,
    chart::{Axis, MOST_CURVES},
};

/// The name under which cases can be chosen like a key.
pub(super) const CASE: &str = "case";
/// Stands for a key where attackers are counted in the results.
const MEASURED_SHARE: &str = "attacker_share";
/// Series that are chosen for the user stay this few, if panels can take the rest.
const FEW_SERIES: usize = 8;
const MOST_BARS: usize = 48;
const ATTACKER_SHARE: &str = "Attackers' share of the nodes";

/// Keys that people vary, in words, and whether each is a share. Others keep their spelling.
const KEYS: &[(&str, &str, bool)] = &[
    ("aggregate.per_signature", "Readings per signature", false),
    ("aggregate.readings", "Readings", false),
    (MEASURED_SHARE, ATTACKER_SHARE, true),
    ("attack.0.probability", "Packets that the attacker replaces", true),
    ("attack.0.random_relays", "Attacking relays", false),
    ("attack.0.share", ATTACKER_SHARE, true),
    ("coding.chunk_size", "Chunk size", false),
    ("coding.coefficient_bits", "Bits per coefficient", false),
    ("coding.fanout", "Fanout", false),
    ("coding.generation_size", "Packets per generation", false),
    ("coding.redundancy", "Redundancy", false),
    ("cpu.cores", "Cores per node", false),
    ("cpu.slowdown", "CPU slowdown", false),
    ("links.delay", "Link delay", false),
    ("links.loss", "Link loss", true),
    ("links.mtu", "MTU in bytes", false),
    ("links.rate", "Link rate", false),
    ("security.batch", "Packets per batch", false),
    ("security.verify_probability", "Packets that a relay verifies", true),
    ("topology.hops", "Hops", false),
    ("topology.node_count", "Nodes", false),
    ("transfer.size", "File size", false),
];
/// Keys whose values speak for themselves in a legend.
const SELF_EVIDENT: [&str; 3] = [CASE, "security.scheme", "coding.mode"];

/// A key, and its value in each cell.
pub(super) struct Dimension {
    key: String,
    texts: Vec<String>,
    /// If every value is a number.
    pub numbers: Option<(Vec<f64>, Unit)>,
    distinct: usize,
}

impl Dimension {
    fn new(summary: &Summary, key: &str) -> Result<Self, Error> {
        let manifest = &summary.manifest;
        let varied = manifest.keys.iter().position(|known| known == key);
        let value = |cell: &Cell| {
            if key == CASE {
                return Some((cell.case.clone(), None));
            }
            let setting = cell.setting(key);
            let number = setting.as_ref().and_then(|setting| setting.number);
            let written = varied.and_then(|index| cell.values.get(index).cloned());
            Some((written.or(setting.map(|setting| setting.text))?, number))
        };
        let values: Vec<_> = manifest.cells.iter().map(value).collect();
        if values.iter().all(Option::is_none) {
            let help = suggest(key, manifest.keys.iter().map(String::as_str).chain([CASE]));
            return Err(Error::bad_input(format!("this sweep has no key `{key}`; {help}")));
        }
        let (texts, numbers): (Vec<String>, Vec<_>) =
            values.into_iter().map(|value| value.unwrap_or(("unset".into(), None))).unzip();
        let is_share =
            key.ends_with(".share") || KEYS.iter().any(|&(known, _, share)| known == key && share);
        let numbers = numbers.into_iter().collect::<Option<Vec<(f64, Unit)>>>().map(|numbers| {
            let unit = if is_share { Unit::Share } else { numbers[0].1 };
            (numbers.into_iter().map(|(number, _)| number).collect(), unit)
        });
        let distinct = texts.iter().collect::<BTreeSet<_>>().len();
        Ok(Self { key: key.into(), texts, numbers, distinct })
    }

    pub(super) fn name(&self) -> &str {
        KEYS.iter().find(|(key, ..)| *key == self.key).map_or(&self.key, |(_, name, _)| name)
    }

    /// A cell's value, in words that can stand alone.
    fn describe(&self, cell: usize) -> String {
        match SELF_EVIDENT.contains(&&*self.key) {
            true => self.texts[cell].clone(),
            false => format!("{}: {}", self.name(), self.texts[cell]),
        }
    }
}

/// The cells of one chart.
pub(super) struct Part {
    pub heading: String,
    /// Curves, or groups of bars: each a name and its cells.
    pub groups: Vec<(String, Vec<usize>)>,
}

pub(crate) struct Arrangement<'a> {
    pub(super) summary: &'a Summary,
    pub(super) x: Dimension,
    series: Vec<Dimension>,
    facets: Vec<Dimension>,
    /// Whether `x` is a number with more than one value.
    pub(super) as_curves: bool,
    pub(super) panels: Vec<Part>,
}

impl<'a> Arrangement<'a> {
    pub(crate) fn new(summary: &'a Summary, axes: &Axes) -> Result<Self, Error> {
        let manifest = &summary.manifest;
        let dimension = |key: &str| Dimension::new(summary, key);
        let keys = [CASE].into_iter().chain(manifest.keys.iter().map(String::as_str));
        let chosen =
            |key: &&str| [&axes.x, &axes.series].iter().any(|axis| axis.as_deref() == Some(key));
        let mut spare: Vec<Dimension> =
            keys.filter(|key| !chosen(key)).map(dimension).collect::<Result<_, _>>()?;
        spare.retain(|dimension| dimension.distinct > 1);
        if let Some(key) = axes.x.as_ref().filter(|_| axes.x == axes.series) {
            return Err(Error::bad_input(format!("--x and --series are both `{key}`; change one")));
        }

        let suitability = |&index: &usize| {
            let Dimension { numbers, distinct, .. } = &spare[index];
            (numbers.is_some() && *distinct > 2, *distinct, numbers.is_some(), index == 0)
        };
        let x = match (&axes.x, (0..spare.len()).max_by_key(suitability)) {
            (Some(key), _) => dimension(key)?,
            (None, Some(index)) => spare.remove(index),
            (None, None) => dimension(CASE)?,
        };
        let mut series = Vec::from_iter(axes.series.as_deref().map(dimension).transpose()?);
        let mut facets = needed(&x, &series, spare, manifest.cells.len());
        if series.is_empty() {
            // Schemes and cases belong side by side in one panel.
            facets.sort_by_key(|facet| !SELF_EVIDENT.contains(&&*facet.key));
            let fit = |count: &usize| kinds(&facets[..*count], manifest.cells.len()) <= FEW_SERIES;
            let taken = (2..=facets.len()).take_while(fit).last().unwrap_or(facets.len().min(1));
            series.extend(facets.drain(..taken));
        }
        Ok(Self { summary, x, series, facets, as_curves: false, panels: Vec::new() }.placed())
    }

    fn placed(mut self) -> Self {
        (self.as_curves, self.panels) =
            (self.x.numbers.is_some() && self.x.distinct > 1, Vec::new());
        for (heading, cells) in grouped(self.order(), |cell| describe(&self.facets, cell)) {
            let parts = self.split(cells).into_iter();
            self.panels.extend(parts.map(|groups| Part { heading: heading.clone(), groups }));
        }
        self
    }

    /// The same against the share of nodes that attacked, if that differs wherever x does.
    pub(super) fn by_attacker_share(mut self) -> Option<Self> {
        let cells = self.summary.cells.iter();
        let shares = Vec::from_iter(cells.map(|cell| cell.details.breakdown.attacker_share));
        let distinct =
            BTreeSet::from_iter(shares.iter().map(|share| (1e9 * share).round() as u64)).len();
        if distinct < self.x.distinct.max(2) {
            return None;
        }
        (self.x.key, self.x.numbers) = (MEASURED_SHARE.into(), Some((shares, Unit::Share)));
        Some(self.placed()).filter(|arrangement| arrangement.as_curves)
    }

    /// For curves: the x axis, and each cell's number on it.
    pub(super) fn across(&self) -> Option<(Axis, &[f64])> {
        let (numbers, unit) = self.x.numbers.as_ref().filter(|_| self.as_curves)?;
        Some((Axis::of_setting(self.x.name(), *unit, numbers).named(&self.x.key), numbers))
    }

    /// For figures without an x axis: under each heading, the cells to compare, with their names.
    pub(super) fn side_by_side(&self) -> Vec<(String, Vec<(String, usize)>)> {
        let heading = |cell: usize| {
            let x = Some(&self.x).filter(|x| !self.series.is_empty() && x.distinct > 1);
            let parts = self.facets.iter().chain(x).map(|dimension| dimension.describe(cell));
            Vec::from_iter(parts).join(", ")
        };
        let named =
            |cells: Vec<usize>| cells.into_iter().map(|cell| (self.bar_name(cell), cell)).collect();
        grouped(self.order(), heading)
            .into_iter()
            .map(|(heading, cells)| (heading, named(cells)))
            .collect()
    }

    pub(crate) fn panel_count(&self) -> usize {
        self.panels.len()
    }

    /// A comparison goes from best to worst.
    fn order(&self) -> Vec<usize> {
        let cells = &self.summary.manifest.cells;
        if !self.summary.manifest.comparison {
            return (0..cells.len()).collect();
        }
        let index: BTreeMap<&str, usize> =
            cells.iter().map(|cell| cell.id.as_str()).zip(0..).collect();
        self.summary.ranking().iter().map(|(cell, _)| index[&*cell.id]).collect()
    }

    /// Groups the cells, and parts them where one chart would hold too many.
    fn split(&self, cells: Vec<usize>) -> Vec<Vec<(String, Vec<usize>)>> {
        if self.as_curves {
            let curves = grouped(cells, |cell| describe(&self.series, cell));
            return curves.chunks(MOST_CURVES).map(<[_]>::to_vec).collect();
        }
        let group = |cell: usize| match (&self.series[..], self.summary.manifest.comparison) {
            ([], false) => String::new(),
            ([], true) if aggregate::sweep::matters_in(&self.summary.manifest) => {
                format!(
                    "Sinks get {}",
                    aggregate::sweep::method(&self.summary.manifest.cells[cell])
                )
            }
            ([], true) => {
                format!("Mode: {}", self.summary.manifest.cells[cell].scenario.coding.mode)
            }
            _ => self.x.describe(cell),
        };
        let bars: Vec<usize> =
            grouped(cells, group).into_iter().flat_map(|(_, cells)| cells).collect();
        bars.chunks(MOST_BARS).map(|bars| grouped(bars.to_vec(), group)).collect()
    }

    pub(super) fn bar_name(&self, cell: usize) -> String {
        if self.series.is_empty() { self.x.describe(cell) } else { describe(&self.series, cell) }
    }
}

/// The fewest and coarsest of `spare` that tell apart the cells which `x` and `series` do not.
fn needed(
    x: &Dimension,
    series: &[Dimension],
    mut spare: Vec<Dimension>,
    cells: usize,
) -> Vec<Dimension> {
    let places = |others: &[Dimension]| kinds([x].into_iter().chain(series).chain(others), cells);
    let all = places(&spare);
    spare.sort_by_key(|dimension| dimension.distinct);
    for index in (0..spare.len()).rev() {
        let dimension = spare.remove(index);
        if places(&spare) < all {
            spare.insert(index, dimension);
        }
    }
    spare
}

/// How many combinations of values the cells have.
fn kinds<'a>(dimensions: impl IntoIterator<Item = &'a Dimension>, cells: usize) -> usize {
    let dimensions = Vec::from_iter(dimensions);
    let values =
        |cell: usize| Vec::from_iter(dimensions.iter().map(|dimension| &dimension.texts[cell]));
    (0..cells).map(values).collect::<BTreeSet<_>>().len()
}

fn describe(dimensions: &[Dimension], cell: usize) -> String {
    dimensions.iter().map(|dimension| dimension.describe(cell)).collect::<Vec<_>>().join(", ")
}

/// Groups in order of first appearance.
fn grouped(cells: Vec<usize>, name: impl Fn(usize) -> String) -> Vec<(String, Vec<usize>)> {
    let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
    for cell in cells {
        let place = *places.entry(name(cell)).or_insert_with_key(|name| {
            groups.push((name.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(cell);
    }
    groups
}
