//! The bytes that each link of an aggregate carried.

use std::cmp::Reverse;

use morpho_experiment::{RunResult, result::LinkResult, sweep::Unit};

use super::note;
use crate::{
    chart::{Axis, Bar, Bars, Figure, Fill, Label, Value},
    words,
};

const MOST_LINKS: usize = 12;

/// Readings, results and proofs, on the links that carried the most.
pub(crate) fn by_link(result: &RunResult) -> Figure {
    let bytes = |link: &LinkResult| link.data.bytes.saturating_add(link.material.bytes);
    let mut links = Vec::from_iter(result.links.iter().filter(|link| bytes(link) > 0));
    links.sort_by_key(|link| Reverse(bytes(link)));
    let mut notes = Vec::new();
    if links.len() > MOST_LINKS {
        notes.push(format!("{MOST_LINKS} of {} links in use are shown.", links.len()));
        links.truncate(MOST_LINKS);
    }
    notes.extend(note::of_run(result));

    let sizes = Vec::from_iter(links.iter().map(|link| bytes(link) as f64));
    let bar = |(link, &size): (&&LinkResult, &f64)| Bar {
        group: None,
        label: Label::plain(words::link(result, link)),
        fill: Fill::Solid,
        value: Ok(Value::exact(size)),
    };
    let (axis, bars) = (
        &Axis::linear("Data", Unit::Bytes, &sizes),
        &Vec::from_iter(links.iter().zip(&sizes).map(bar)),
    );
    let panels = vec![Bars { axis, bars, key: &[], guide: None }.draw()];
    Figure { title: "Data on each link".into(), panels, notes }
}
