//! Expands a scenario's `[sweep]`, or a list of schemes, into checked cells.

use std::collections::BTreeSet;

use morpho_node::AnyScheme;
use morpho_schemes::Registry;
use serde_json::{Value as Json, json};

use super::candidates;
use super::manifest::{BASE_CASE, Cell, FORMAT, MAX_CELLS, MAX_RUNS, Manifest, as_text};
use crate::{
    Error, ErrorKind, Prepared, Scenario, ScenarioFile,
    prepare::Inputs,
    scenario::{
        Checked, Coding, Field, Mode, Unused, schema_with,
        tree::{Item, Layer, Place, Value},
    },
};

/// The fewest seeds that give an interval worth reading.
const COMPARISON_SEEDS: u32 = 3;

/// A sweep whose every cell has been checked, and which has not touched the disk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// Its cells.
    pub manifest: Manifest,
    /// Parts of the scenario that it does not use, and why.
    pub notes: Vec<String>,
    /// For each cell, why its first run will be skipped, if it will.
    pub refusals: Vec<Option<Error>>,
    pub(super) inputs: Inputs,
}

/// Dotted keys and what they are set to.
type Settings = Vec<(String, Item)>;

/// A cell before it is checked.
struct Draft {
    case: String,
    values: Vec<String>,
    settings: Settings,
}

impl Plan {
    /// The runs under the scenario's `[sweep]`.
    ///
    /// A key that a case sets, or that is overridden, stays at that value and is not varied.
    pub fn sweep(file: &ScenarioFile, registry: &Registry) -> Result<Self, Error> {
        let base = Checked::sweep_only(&file.root)?;
        let seeds = base.scenario.sweep.as_ref().map_or(1, |sweep| sweep.seeds);
        let mut notes = Vec::new();
        let varied = varied(&base, &file.root, &mut notes)?;
        let cases = cases(&base, &file.root)?;

        let choices = |case: &Settings| -> Vec<Vec<Item>> {
            let of =
                |(key, values): &(String, Vec<Item>)| match case.iter().find(|(set, _)| set == key)
                {
                    Some((_, value)) => vec![value.clone()],
                    None => values.clone(),
                };
            varied.iter().map(of).collect()
        };
        let count =
            |choices: &[Vec<Item>]| choices.iter().map(Vec::len).fold(1, usize::saturating_mul);
        let mut drafts = Vec::new();
        for (name, case) in &cases {
            let choices = choices(case);
            let count = count(&choices);
            check_size(&base, count.saturating_add(drafts.len()), seeds)?;
            for index in 0..count {
                let mut stride = count;
                let pick = |((key, _), values): (&(String, _), &Vec<Item>)| {
                    stride /= values.len();
                    (key.clone(), values[index / stride % values.len()].clone())
                };
                let mut settings: Settings = varied.iter().zip(&choices).map(pick).collect();
                let values = settings.iter().map(|(_, value)| as_text(&value.to_json())).collect();
                settings.extend(case.iter().cloned());
                drafts.push(Draft { case: name.clone(), values, settings });
            }
        }
        let keys = varied.into_iter().map(|(key, _)| key).collect();
        Self::new(file, registry, drafts, keys, seeds, notes)
    }

    /// One cell for each of `schemes`, or for every registered scheme if there are none, beside
    /// the baselines: unsigned, unsigned routing, and `bls`, `ed25519` and `merkle`.
    ///
    /// A scheme over plain bytes runs under `routing`, unless the scenario's mode is `reed-solomon`.
    /// A homomorphic one runs over the scalars, and under `recode` in place of `reed-solomon`.
    /// On an aggregate, the schemes for functions stand beside `none`, `ed25519` and `bls`.
    /// Unless the scenario chooses a backend, runs use `model`, whose results are the same.
    pub fn comparison(
        file: &ScenarioFile,
        registry: &Registry,
        schemes: &[String],
    ) -> Result<Self, Error> {
        let Scenario { coding: Coding { mode, field, .. }, aggregate, .. } =
            file.scenario_with(registry)?;
        let base = Checked::sweep_only(&file.root)?;
        let seeds = base
            .scenario
            .sweep
            .as_ref()
            .filter(|_| base.root.get("sweep.seeds").is_some())
            .map_or(COMPARISON_SEEDS, |sweep| sweep.seeds);
        let mut notes = Vec::new();
        if base.root.get("sweep.vary").or(base.root.get("sweep.case")).is_some() {
            notes.push(
                "a comparison does not use sweep.vary or sweep.case; `morpho sweep` does".into(),
            );
        }
        if let Some(item) =
            file.root.get("security.scheme").filter(|item| item.layer == Layer::CommandLine)
        {
            return Err(item
                .key_place
                .bad("a comparison sets the scheme itself", "choose schemes with --schemes a,b"));
        }

        let chosen = match aggregate {
            Some(_) => candidates::for_aggregate(registry, schemes, mode)?,
            None => candidates::for_transfer(registry, schemes, mode)?,
        };
        check_size(&base, chosen.len(), seeds)?;

        let nowhere = Place::nowhere(Default::default());
        let setting = |key: &str, value: &str| {
            (key.to_string(), Item::from_json(&json!(value), &nowhere, Layer::Sweep))
        };
        let keys = &["security.scheme", "coding.mode"][..if aggregate.is_some() { 1 } else { 2 }];
        let draft = |(case, scheme, mode): (String, String, Mode)| {
            let values = [scheme, mode.to_string()][..keys.len()].to_vec();
            let mut settings: Settings =
                keys.iter().zip(&values).map(|(key, value)| setting(key, value)).collect();
            if file.root.get("security.crypto").is_none() {
                settings.push(setting("security.crypto", "model"));
            }
            if field != Field::Scalar && case != "none" {
                settings.push(setting("coding.field", "scalar"));
            }
            Draft { case, values, settings }
        };
        let drafts = chosen.into_iter().map(draft).collect();
        let keys = keys.iter().map(|&key| key.into()).collect();
        let mut plan = Self::new(file, registry, drafts, keys, seeds, notes)?;
        plan.manifest.comparison = true;
        Ok(plan)
    }

    /// One cell for each of `cases`, given by its name and its settings.
    pub(crate) fn of_cases(
        file: &ScenarioFile,
        registry: &Registry,
        cases: impl Iterator<Item = (String, Vec<(&'static str, Json)>)>,
        seeds: u32,
    ) -> Result<Self, Error> {
        let nowhere = Place::nowhere(Default::default());
        let setting = |(key, value): (&str, Json)| {
            (key.into(), Item::from_json(&value, &nowhere, Layer::Sweep))
        };
        let draft = |(case, settings): (String, Vec<_>)| Draft {
            case,
            values: Vec::new(),
            settings: settings.into_iter().map(setting).collect(),
        };
        let drafts = Vec::from_iter(cases.map(draft));
        check_size(&Checked::sweep_only(&file.root)?, drafts.len(), seeds)?;
        Self::new(file, registry, drafts, Vec::new(), seeds, Vec::new())
    }

    fn new(
        file: &ScenarioFile,
        registry: &Registry,
        drafts: Vec<Draft>,
        keys: Vec<String>,
        seeds: u32,
        mut notes: Vec<String>,
    ) -> Result<Self, Error> {
        let mut base = file.root.clone();
        base.remove("sweep");
        let schema = schema_with(registry);
        let check = |draft: &Draft| {
            let mut root = base.clone();
            let mut settings = draft.settings.clone();
            // A whole table first, so that it does not replace a key set within it.
            settings.sort_by_key(|(key, _)| key.matches('.').count());
            for (key, mut value) in settings {
                value.lift(Layer::Sweep);
                root.set(&key, value)?;
            }
            Checked::new(root, &schema)
        };

        // Checking the keys is quick, so all cells have that before any reads a file.
        let mut unused: Vec<Unused> = Vec::new();
        for draft in &drafts {
            let new = |found: &Unused| unused.iter().all(|known| !known.place.is(&found.place));
            let found: Vec<Unused> = check(draft)?.unused.into_iter().filter(new).collect();
            unused.extend(found);
        }
        let mut inputs = Inputs::default();
        let mut refusals = Vec::new();
        let mut cells = Vec::with_capacity(drafts.len());
        for draft in drafts {
            let checked = check(&draft)?;
            unused.retain(|unused| {
                !checked.root.get(&unused.key).is_some_and(|item| item.key_place.is(&unused.place))
            });
            let prepared = Prepared::new(checked, registry, None)?;
            // The real keys are dealt by the run, which may be in another process.
            refusals.push(match prepared.under_model().check() {
                Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
                checked => checked.err(),
            });
            let info = prepared.scheme.info();
            let records = prepared.inputs.records();
            cells.push(Cell {
                values: draft.values,
                known_forgery: info.known_forgery.map(String::from),
                scheme_note: info.note.map(String::from),
                scheme_caveat: info.caveat.map(String::from),
                proves: matches!(prepared.scheme, AnyScheme::Function(_)),
                ..Cell::new(cells.len(), draft.case, prepared.scenario, records)
            });
            inputs.merge(prepared.inputs);
        }
        let (overridden, mistakes): (Vec<_>, Vec<_>) =
            unused.into_iter().partition(|unused| unused.overridden);
        Error::all(
            mistakes.iter().map(|unused| unused.place.bad(&unused.cause, &unused.help)).collect(),
        )?;
        notes.extend(overridden.into_iter().map(|unused| unused.cause));

        let manifest = Manifest {
            format: FORMAT,
            version: crate::VERSION.into(),
            comparison: false,
            seeds,
            keys,
            cells,
        };
        Ok(Self { manifest, notes, refusals, inputs })
    }
}

fn check_size(base: &Checked, cells: usize, seeds: u32) -> Result<(), Error> {
    if cells > MAX_CELLS || cells.saturating_mul(seeds as usize) > MAX_RUNS {
        let cause =
            format!("this sweep is past the limit of {MAX_CELLS} cells and {MAX_RUNS} runs");
        return Err(base.bad(
            "sweep",
            cause,
            "use fewer values or seeds, or split it into several sweeps",
        ));
    }
    Ok(())
}

/// The settings in a table, whose keys may be quoted and dotted or nested. Overrides win.
fn settings(table: Option<&Item>) -> Result<Settings, Error> {
    fn gather(item: &Item, path: &str, found: &mut Settings) -> Result<(), Error> {
        if let Value::Table(entries) = &item.value {
            let dot = if path.is_empty() { "" } else { "." };
            return entries
                .iter()
                .try_for_each(|(key, item)| gather(item, &format!("{path}{dot}{key}"), found));
        }
        if path == "seed" || path.split('.').next() == Some("sweep") {
            let help =
                "every cell has the same seeds: `sweep.seeds` of them, counting up from `seed`";
            return Err(item.key_place.bad(format!("a sweep cannot set `{path}`"), help));
        }
        match found.iter_mut().find(|(key, _)| key == path) {
            Some((_, earlier)) if item.layer == Layer::CommandLine => *earlier = item.clone(),
            Some(_) => {
                return Err(item
                    .key_place
                    .bad(format!("`{path}` is given twice"), "keep one of them"));
            }
            None => found.push((path.into(), item.clone())),
        }
        Ok(())
    }
    let mut found = Vec::new();
    table.map_or(Ok(()), |table| gather(table, "", &mut found))?;
    Ok(found)
}

fn overridden<'a>(root: &'a Item, key: &str) -> Option<&'a Item> {
    root.get(key)
        .filter(|item| item.layer == Layer::CommandLine && !matches!(item.value, Value::Table(_)))
}

/// Each varied key with its values.
fn varied(
    base: &Checked,
    root: &Item,
    notes: &mut Vec<String>,
) -> Result<Vec<(String, Vec<Item>)>, Error> {
    let mut varied = Vec::new();
    for (key, list) in settings(base.root.get("sweep.vary"))? {
        if list.entries().is_empty() {
            return Err(list.place.bad(
                format!("`{key}` needs a list of values to vary over"),
                r#"for instance "links.loss" = [0.0, 0.05]"#,
            ));
        }
        let mut seen = BTreeSet::new();
        if let Some(again) =
            list.entries().iter().find(|value| !seen.insert(as_text(&value.to_json())))
        {
            return Err(again
                .place
                .bad(format!("`{key}` has this value twice"), "keep one of them"));
        }
        let values = match overridden(root, &key) {
            Some(value) => {
                notes.push(format!("`{key}` is not varied, as --set fixes it"));
                vec![value.clone()]
            }
            None => list
                .entries()
                .iter()
                .map(|value| Item { key_place: list.key_place.clone(), ..value.clone() })
                .collect(),
        };
        varied.push((key, values));
    }
    Ok(varied)
}

/// Each case's name and settings.
fn cases(base: &Checked, root: &Item) -> Result<Vec<(String, Settings)>, Error> {
    let mut cases = Vec::new();
    let mut names = BTreeSet::new();
    for (index, case) in base.scenario.sweep.iter().flat_map(|sweep| &sweep.case).enumerate() {
        if !names.insert(&case.name) {
            return Err(base.bad(
                &format!("sweep.case.{index}.name"),
                format!("two cases are called `{}`", case.name),
                "rename one",
            ));
        }
        cases.push((
            case.name.clone(),
            settings(base.root.get(&format!("sweep.case.{index}.set")))?,
        ));
    }
    let in_every_case =
        |key: &String| cases.iter().all(|(_, settings)| settings.iter().any(|(set, _)| set == key));
    for (key, _) in cases.iter().take(1).flat_map(|(_, settings)| settings) {
        if let Some(item) = overridden(root, key).filter(|_| in_every_case(key)) {
            return Err(item.key_place.bad(
                format!("every case sets `{key}`, so this would change nothing"),
                format!("set `sweep.case.0.set.{key}` instead"),
            ));
        }
    }
    if cases.is_empty() {
        cases.push((BASE_CASE.into(), Vec::new()));
    }
    Ok(cases)
}
