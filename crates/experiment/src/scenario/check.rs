//! Checks a scenario as written against the schema, and evens out harmless differences in spelling.

use std::sync::LazyLock;

use morpho_schemes::Registry;
use schemars::generate::SchemaSettings;
use serde_json::Value as Json;

use super::{
    choices,
    curve::curve_refusal,
    sections::Scenario,
    tree::{Item, Value},
    values,
};
use crate::error::{Error, nearest, suggest};

/// The JSON Schema of scenario files, with each key and value in its usual spelling.
pub fn schema() -> &'static Json {
    static SCHEMA: LazyLock<Json> = LazyLock::new(|| schema_with(&Registry::builtin()));
    &SCHEMA
}

/// The same, with strategies and attacks of your own among the choices.
pub fn schema_with(registry: &Registry) -> Json {
    static OF_TYPES: LazyLock<Json> = LazyLock::new(|| {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<Scenario>().to_value()
    });
    let mut schema = OF_TYPES.clone();
    let sections = &mut schema["properties"];
    sections["coding"]["properties"]["strategy"]["oneOf"] = choices::strategies(registry);
    sections["attack"]["items"]["properties"]["kind"]["oneOf"] = choices::attacks(registry);
    schema
}

/// Reports every key, type, choice and range in `root` that `schema` does not allow.
pub(super) fn check(root: &mut Item, schema: &Json) -> Result<(), Error> {
    let mut errors = Vec::new();
    check_item(root, schema, "", &mut errors);
    Error::all(errors)
}

/// More than are shown; rendering each of a million mistakes would take minutes.
const MOST_ERRORS: usize = 50;

fn check_item(item: &mut Item, schema: &Json, path: &str, errors: &mut Vec<Error>) {
    if errors.len() >= MOST_ERRORS {
        return;
    }
    let kind = kind_of(schema);
    let checked = if let Some(check) = schema["title"].as_str().and_then(values::checker) {
        check(&item.to_json())
            .map_err(|cause| (format!("bad value for `{path}`: {cause}"), String::new()))
    } else {
        match (&mut item.value, kind) {
            (Value::Table(_), Some("object")) => return check_table(item, schema, path, errors),
            (Value::List(items), Some("array")) => match schema["maxItems"].as_u64() {
                Some(most) if items.len() as u64 > most => Err((
                    format!("`{path}` has {} entries, and the limit is {most}", items.len()),
                    String::new(),
                )),
                _ => {
                    for (index, item) in items.iter_mut().enumerate() {
                        check_item(item, &schema["items"], &format!("{path}.{index}"), errors);
                    }
                    Ok(())
                }
            },
            (_, Some("object")) => {
                Err((format!("`{path}` must be a table of keys"), keys_help(schema)))
            }
            (Value::Table(_), Some("array")) => Err((
                format!("`{path}` must be a list"),
                format!("start each entry with `[[{path}]]`, in double brackets"),
            )),
            (_, Some("array")) => Err((format!("`{path}` must be a list"), about(schema))),
            (Value::Leaf(leaf), _) => check_leaf(leaf, kind, schema, path),
            _ => Err((
                format!("`{path}` takes a single value"),
                format!("to try several, put \"{path}\" under [sweep] vary"),
            )),
        }
    };
    if let Err((cause, help)) = checked {
        errors.push(item.place.bad(cause, help));
    }
}

fn check_table(item: &mut Item, schema: &Json, path: &str, errors: &mut Vec<Error>) {
    // Tables without listed keys are a sweep's settings, which are checked in each of its cells.
    let (Value::Table(entries), Some(known)) = (&mut item.value, schema["properties"].as_object())
    else {
        return;
    };
    let join = |key: &str| if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
    let mut misspelt = false;
    for (key, item) in entries.iter_mut() {
        let may_name_curve = path == "security" || !known.contains_key(key);
        if let Value::Leaf(Json::String(name)) = &item.value
            && let Some((cause, help)) = curve_refusal(name).filter(|_| may_name_curve)
        {
            errors.push(item.place.bad(cause, help));
            continue;
        }
        match known.get(key) {
            Some(schema) => check_item(item, schema, &join(key), errors),
            None if errors.len() >= MOST_ERRORS => return,
            None => {
                misspelt = true;
                let help = key_help(key, known.keys().map(String::as_str).collect());
                errors.push(item.key_place.bad(format!("unknown key `{}`", join(key)), help));
            }
        }
    }
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
    for key in required.filter(|key| !misspelt && entries.iter().all(|(name, _)| name != key)) {
        errors.push(item.place.bad(format!("`{}` is missing", join(key)), about(&known[key])));
    }
}

/// Names the section that has a key of this very name, or else the nearest key here or anywhere.
fn key_help(key: &str, here: Vec<&str>) -> String {
    let mut everywhere = Vec::new();
    for (section, schema) in schema()["properties"].as_object().into_iter().flatten() {
        let keys = schema["properties"].as_object().or(schema["items"]["properties"].as_object());
        let place = if schema["items"].is_object() {
            format!("under [[{section}]]")
        } else {
            format!("under [{section}]")
        };
        if keys.is_none() {
            everywhere.push((section.as_str(), "at the top, before any section".to_string()));
        }
        everywhere.extend(keys.into_iter().flatten().map(|(key, _)| (key.as_str(), place.clone())));
    }
    let exact = everywhere.iter().any(|(name, _)| *name == key);
    let meant = match nearest(key, here.iter().copied()) {
        None => nearest(key, everywhere.iter().map(|(name, _)| *name)),
        Some(_) => exact.then_some(key),
    };
    let places: Vec<&str> = everywhere
        .iter()
        .filter(|(name, _)| Some(*name) == meant)
        .map(|(_, place)| place.as_str())
        .collect();
    match meant {
        Some(meant) => {
            format!("`{meant}` belongs {}\nhere, {}", places.join(" or "), suggest(key, here))
        }
        None => suggest(key, here),
    }
}

fn keys_help(schema: &Json) -> String {
    match schema["properties"].as_object() {
        Some(keys) => {
            format!("its keys are {}", keys.keys().cloned().collect::<Vec<_>>().join(", "))
        }
        None => about(schema),
    }
}

/// A value's type, leaving aside that it may be absent.
pub(super) fn kind_of(schema: &Json) -> Option<&str> {
    schema["type"].as_str().or(schema["type"][0].as_str())
}

pub(super) fn choices_of(schema: &Json) -> Option<Vec<&str>> {
    let choices = schema["oneOf"].as_array().or(schema["anyOf"][0]["oneOf"].as_array());
    Some(choices?.iter().filter_map(|choice| choice["const"].as_str()).collect())
}

/// What a key is for, from its documentation.
fn about(schema: &Json) -> String {
    match choices_of(schema) {
        Some(choices) => format!("the choices are {}", choices.join(", ")),
        None => schema["description"].as_str().unwrap_or_default().to_string(),
    }
}

fn check_leaf(
    leaf: &mut Json,
    kind: Option<&str>,
    schema: &Json,
    path: &str,
) -> Result<(), (String, String)> {
    let written = leaf.as_str().map_or_else(|| leaf.to_string(), str::to_string);
    let text = written.trim();
    if let Some(choices) = choices_of(schema) {
        *leaf = (choices::meant(text, &choices).ok_or_else(|| {
            (format!("`{path}` cannot be `{text}`"), suggest(text, choices.iter().copied()))
        })?)
        .into();
        return Ok(());
    }
    let wrong = |wanted: &str| (format!("`{path}` must be {wanted}, not `{text}`"), about(schema));
    match kind {
        Some("boolean") => {
            *leaf = text.to_lowercase().parse::<bool>().map_err(|_| wrong("true or false"))?.into()
        }
        Some("integer") => {
            let whole = text
                .strip_suffix(".0")
                .unwrap_or(text)
                .parse::<i128>()
                .map_err(|_| wrong("a whole number"))?;
            let widest = if schema["format"] == "uint64" { u64::MAX } else { u32::MAX.into() };
            let (least, most) = (
                schema["minimum"].as_u64().unwrap_or(0),
                schema["maximum"].as_u64().unwrap_or(widest),
            );
            let fitting = u64::try_from(whole).ok().filter(|whole| (least..=most).contains(whole));
            *leaf = fitting.ok_or_else(|| wrong(&format!("from {least} to {most}")))?.into();
        }
        Some("number") => {
            let (least, most) = (
                schema["minimum"].as_f64().unwrap_or(0.0),
                schema["maximum"].as_f64().unwrap_or(f64::MAX),
            );
            let number = match text.strip_suffix('%') {
                Some(percent) if most <= 1.0 => format!("{}e-2", percent.trim()).parse::<f64>(),
                _ => text.parse(),
            };
            let number = number.map_err(|_| wrong("a number such as 0.5"))?;
            if !(least..=most).contains(&number) {
                let (cause, mut help) = wrong(&format!("from {least} to {most}"));
                if most <= 1.0 && (1.0..=100.0).contains(&number) {
                    help = format!(
                        "it is a fraction: for {number}%, write {}",
                        format!("{number}e-2").parse().unwrap_or(0.0)
                    );
                }
                return Err((cause, help));
            }
            // Adding zero turns -0 into 0.
            *leaf = (number + 0.0).into();
        }
        _ => *leaf = written.into(),
    }
    Ok(())
}
