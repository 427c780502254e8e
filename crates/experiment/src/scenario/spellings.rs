//! Widens the schema to all that `check` evens out, so that an editor marks only real mistakes.

use morpho_schemes::Registry;
use serde_json::{Value as Json, json};

use super::{check, patterns};

/// [`schema_with`](super::schema_with), which knows one spelling of each key and value, widened to
/// all that Morpho takes. This is what `morpho schema` prints.
pub fn schema_of_all_spellings(registry: &Registry) -> Json {
    let mut schema = check::schema_with(registry);
    widen(&mut schema, "#");
    schema
}

/// `pointer` leads from the root to `schema`.
fn widen(schema: &mut Json, pointer: &str) {
    if let Some(present) = schema.pointer_mut("/anyOf/0") {
        return widen(present, &format!("{pointer}/anyOf/0"));
    }
    if schema["oneOf"].is_array() {
        return widen_choices(schema);
    }
    let (kind, is_share) = (check::kind_of(schema), schema["maximum"].as_f64() == Some(1.0));
    let (other_types, pattern): (&[&str], _) = match kind {
        Some("object") => return widen_table(schema, pointer),
        // A value with a spelling of its own states it in full.
        _ if schema["title"].is_string() => return,
        Some("array") => return widen(&mut schema["items"], &format!("{pointer}/items")),
        Some("boolean") => (&["string"], Some(patterns::choices(["true", "false"]))),
        Some("integer") => (&["string"], Some(patterns::WHOLE.into())),
        Some("number") => (&["string"], Some(patterns::number(is_share))),
        Some("string") => (&["number", "boolean"], None),
        _ => return,
    };
    let own = schema["type"].as_array().cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
    schema["type"] = own.into_iter().chain(other_types.iter().map(|&name| name.into())).collect();
    if let Some(pattern) = pattern {
        schema["pattern"] = pattern.into();
    }
}

/// The usual spellings stay, for an editor to offer.
fn widen_choices(schema: &mut Json) {
    let names = check::choices_of(schema).unwrap_or_default();
    let pattern = patterns::choices(names.iter().copied());
    let others = json!({ "type": "string", "pattern": pattern, "not": { "enum": names } });
    schema["oneOf"].as_array_mut().into_iter().for_each(|choices| choices.push(others.clone()));
}

fn widen_table(schema: &mut Json, pointer: &str) {
    let Some(keys) = schema.get_mut("properties").and_then(Json::as_object_mut) else { return };
    let spellings = keys.iter_mut().map(|(key, schema)| {
        let pointer = format!("{pointer}/properties/{key}");
        widen(schema, &pointer);
        (patterns::key(key), json!({ "$ref": pointer }))
    });
    schema["patternProperties"] = spellings.collect();
    // `required` takes no patterns, so this says: not every key is another one.
    let is_given = |key: &str| {
        let other = json!({ "propertyNames": { "not": { "pattern": patterns::key(key) } } });
        json!({ "anyOf": [{ "required": [key] }, { "not": other }] })
    };
    if let Some(Json::Array(required)) = schema.as_object_mut().and_then(|it| it.remove("required"))
    {
        schema["allOf"] = required.iter().filter_map(Json::as_str).map(is_given).collect();
    }
}
