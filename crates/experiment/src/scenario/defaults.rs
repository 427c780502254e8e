//! Defaults that follow from the strategy or the mode, for keys that nobody wrote.

use serde_json::Value as Json;

use super::{
    check, choices,
    tree::{Item, Layer, Place, Source},
};
use crate::error::Error;

/// Adds them to a checked scenario.
pub(super) fn add(root: &mut Item, schema: &Json) -> Result<(), Error> {
    let value = |root: &Item, key: &str| root.get(key).map(Item::to_json).unwrap_or_default();
    let strategy = value(root, "coding.strategy");
    let mut added = false;
    if root.get("aggregate").is_some() {
        offer(root, "aggregate", "security.scheme", "cft22")?;
    }
    // One signature for a whole block would leave its chunks unchecked until the last.
    if strategy == "gossipsub" && value(root, "gossipsub.chunks").as_u64() > Some(1) {
        added |= offer(root, "gossipsub.chunks", "security.scheme", "merkle")?;
    }
    for (key, text) in choices::defaults_of(schema, &strategy) {
        added |= offer(root, "coding.strategy", key, text)?;
    }
    if added {
        check::check(root, schema)?;
    }
    if value(root, "coding.mode") == "reed-solomon" {
        offer(root, "coding.mode", "coding.redundancy", "2")?;
    }
    Ok(())
}

/// Sets `key` unless it has a value, and says if it did. Errors point at the key that it `follows`.
fn offer(root: &mut Item, follows: &str, key: &str, text: &str) -> Result<bool, Error> {
    if root.get(key).is_some() {
        return Ok(false);
    }
    let written =
        Place::whole(Source { name: key.into(), text: text.into(), folder: Default::default() });
    let value = Item::parse_setting(&written, written.clone())?.to_json();
    root.set(key, Item::from_json(&value, &root.place_of(follows), Layer::Default))?;
    Ok(true)
}
