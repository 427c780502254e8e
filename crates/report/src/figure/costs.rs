//! Where the bytes and the CPU time go.

use std::collections::BTreeMap;

use morpho_experiment::{RunResult, breakdown::Breakdown, sweep::Unit};

use super::{arrangement::Arrangement, note, sweep::label};
use crate::{
    chart::{Axis, Bar, Bars, Figure, Fill, Label, MOST_PARTS, Stack, Stacks, Value},
    words,
};

const MOST_STACKS: usize = 48;

/// Something that a run spends.
pub(crate) struct Cost {
    title: &'static str,
    /// As an axis's title, in a sentence, and as a column.
    names: [&'static str; 3],
    unit: Unit,
    method: &'static str,
    parts: fn(&Breakdown) -> &BTreeMap<String, f64>,
}

pub(crate) const BYTES: Cost = Cost {
    title: "Where the bytes go",
    names: ["Bytes put on links", "the bytes put on links", "bytes"],
    unit: Unit::Bytes,
    method: "Over all links. A transfer's clean data is divided as a full packet is.",
    parts: |breakdown| &breakdown.bytes,
};

pub(crate) const CPU: Cost = Cost {
    title: "CPU time by task",
    names: ["CPU time", "CPU time", "cpu_s"],
    unit: Unit::Seconds,
    method: "Over all honest nodes.",
    parts: |breakdown| &breakdown.cpu_s,
};

impl Cost {
    /// The largest part first.
    fn ranked<'a>(&self, breakdowns: impl Iterator<Item = &'a Breakdown>) -> Vec<(&'a str, f64)> {
        let mut parts =
            words::totals(breakdowns.flat_map(self.parts).map(|(name, &it)| (name, it)));
        parts.truncate(MOST_PARTS);
        parts
    }

    pub(crate) fn of_run(&self, result: &RunResult) -> Option<Figure> {
        let breakdown = Breakdown::of(result);
        let parts = self.ranked([&breakdown].into_iter());
        let axis =
            &Axis::linear(self.names[0], self.unit, &[parts.first()?.1]).named(self.names[2]);
        let bars = &Vec::from_iter(parts.iter().map(|&(name, amount)| Bar {
            group: None,
            label: Label::plain(name),
            fill: Fill::Solid,
            value: Ok(Value::exact(amount)),
        }));
        let panels = vec![Bars { axis, bars, key: &[], guide: None }.draw()];
        let notes = [vec![self.method.into()], note::of_run(result)].concat();
        Some(Figure { title: self.title.into(), panels, notes })
    }

    pub(crate) fn of_sweep(&self, arrangement: &Arrangement, most_panels: usize) -> Option<Figure> {
        let summary = arrangement.summary;
        let ranked = self.ranked(summary.cells.iter().map(|cell| &cell.details.breakdown));
        let parts = &Vec::from_iter(ranked.into_iter().map(|(name, _)| name));
        parts.first()?;
        let mut stacks = Vec::new();
        for (heading, cells) in arrangement.side_by_side() {
            for (name, cell) in cells {
                let amounts = (self.parts)(&summary.cells[cell].details.breakdown);
                let amount = |&part: &&str| amounts.get(part).copied().unwrap_or(0.0);
                stacks.extend((summary.cells[cell].runs > 0).then(|| Stack {
                    group: Some(heading.clone()).filter(|heading| !heading.is_empty()),
                    label: label(summary, &name, &[cell]),
                    amounts: parts.iter().map(amount).collect(),
                }));
            }
        }
        let whole = (self.names[1], self.names[2]);
        let draw = |stacks| Stacks { whole, unit: self.unit, parts, stacks }.draw();
        let method = format!("Means over a cell's seeds, with their totals. {}", self.method);
        Some(Figure {
            title: self.title.into(),
            panels: stacks.chunks(MOST_STACKS).take(most_panels).map(draw).collect(),
            notes: note::of_sweep(
                summary,
                &method,
                stacks.len().div_ceil(MOST_STACKS),
                most_panels,
            ),
        })
    }
}
