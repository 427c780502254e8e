//! The names by which people know nodes.

use std::collections::BTreeMap;

use morpho_topology::Network;

/// Each node's label, unless it only repeats the id. One that could mean another node gains the id.
pub(crate) fn of(network: &Network) -> Vec<Option<String>> {
    let labels = || {
        network.nodes.iter().map(|node| {
            let label = node.label.as_deref().map(str::trim);
            (node.id.as_str(), label.filter(|label| !label.is_empty() && *label != node.id))
        })
    };
    let mut uses = BTreeMap::<&str, usize>::new();
    if labels().any(|(_, label)| label.is_some()) {
        labels().for_each(|(id, label)| *uses.entry(label.unwrap_or(id)).or_default() += 1);
    }
    let unique = |(id, label): (&str, Option<&str>)| {
        label.map(|label| if uses[label] > 1 { format!("{label} ({id})") } else { label.into() })
    };
    labels().map(unique).collect()
}
