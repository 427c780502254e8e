//! Warns of CPU time that rests on estimated prices.

use std::collections::{BTreeMap, BTreeSet};

use morpho_node::Cpu;
use morpho_topology::text::excerpt;

use crate::result::NodeResult;

/// The most ignored names that a warning lists.
const MOST_NAMES: usize = 5;

/// One warning for each profile that lacks an operation on which one of its nodes spent time.
pub(super) fn warnings(cpus: &[Cpu], nodes: &[NodeResult]) -> Vec<String> {
    let mut used = BTreeMap::<_, BTreeSet<&str>>::new();
    for (Cpu { profile, .. }, node) in cpus.iter().zip(nodes) {
        let estimated = profile.estimated().iter().map(|op| op.name());
        for name in estimated.filter(|&name| node.cpu_s_by_operation.contains_key(name)) {
            used.entry((profile.hardware(), profile.ignored())).or_default().insert(name);
        }
    }
    let warning = |((hardware, ignored), names): ((&str, &[String]), BTreeSet<&str>)| {
        let mut warning = format!(
            "the CPU profile of \"{}\" has no price for {}, which this run used; Morpho scaled \
             the reference's instead, and `morpho calibrate` measures every operation",
            excerpt(hardware),
            quoted(names)
        );
        // One of them may be the missing name, misspelt.
        if !ignored.is_empty() {
            let names = quoted(ignored.iter().take(MOST_NAMES).map(String::as_str));
            warning += &format!(". Not known to this version, and ignored: {names}");
        }
        warning
    };
    used.into_iter().map(warning).collect()
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{}`", excerpt(name)))).join(", ")
}
