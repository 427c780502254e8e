//! What the schema cannot say: how keys depend on each other.

use serde_json::Value as Json;

use super::{
    aggregate::Aggregate,
    choices,
    coding::{Coding, Field, Mode, Strategy},
    network::{Links, TopologyKind as Kind, Transport},
    sections::{Scenario, Security, Verify},
    tree::{Item, Layer, Place, Value},
    values::{LONGEST_NS, Peers, Size},
};
use crate::error::Error;

/// The most bytes that the sources may send together.
pub(crate) const LARGEST_TRANSFER: u64 = 4_000_000_000;
const LARGEST_CHUNK: u64 = 4_000_000;
/// A shorter heartbeat would fill a run with nothing else.
const SHORTEST_HEARTBEAT_NS: u64 = 1_000_000;

/// The name of the built-in regions.
pub(crate) const WORLD: &str = "world";
/// As in the published Shadow runs of gossipsub.
const USUAL_PEERS: u32 = 35;
/// Shares written as decimals may add up to a little more than they mean.
const WHOLE: f64 = 1.0 + 1e-9;

/// The strategies whose own rules say to whom a node sends.
const WITHOUT_FANOUT: &[&str] = &["planned", "gossipsub", "rotor"];

/// The keys of `[topology]` that only some kinds take.
const KIND_KEYS: &[(Kind, &[&str])] = &[
    (Kind::Layered, &["layers", "width", "sink_count"]),
    (Kind::Line, &["hops"]),
    (Kind::Grid, &["rows", "columns"]),
    (Kind::Tree, &["depth", "branching"]),
    (Kind::Combination, &["relays", "choose"]),
    (Kind::RandomRegular, &["node_count", "degree"]),
    (Kind::RandomGeometric, &["node_count", "radius"]),
    (Kind::Overlay, &["node_count", "peers", "regions"]),
    (Kind::Inline, &["directed", "edges"]),
    (Kind::File, &["path", "format", "override_links"]),
];

/// A key that another key's value leaves without a meaning.
#[derive(Clone, Debug)]
pub(crate) struct Unused {
    pub key: String,
    pub place: Place,
    pub cause: String,
    pub help: String,
    /// Whether an override is to blame, so that the key made sense where it was written.
    pub overridden: bool,
}

/// Takes out the keys to which another key's value leaves no meaning, and says which they were.
pub(super) fn remove_unused(root: &mut Item, schema: &Json) -> Result<Vec<Unused>, Error> {
    let mut unused = Vec::new();
    let sweeps_strategy = root.get("sweep").is_some_and(|sweep| sets(sweep, "", "coding.strategy"));
    let mut only_with = |key: &str, selector: &str, default: &str, takers: &[String]| {
        let written = root.get(selector).map(|item| (item.to_json(), item.layer));
        let (chosen, layer) = written.unwrap_or((default.into(), Layer::File));
        if takers.iter().all(|taker| chosen != *taker)
            && let Some(item) = root.remove(key)
        {
            let takers: Vec<String> =
                takers.iter().map(|taker| Json::from(&**taker).to_string()).collect();
            unused.push(Unused {
                key: key.into(),
                cause: format!("`{key}` does not apply when {selector} is {chosen}"),
                help: format!("remove it, or set {selector} to {}", takers.join(" or ")),
                overridden: layer > item.layer || sweeps_strategy && selector == "coding.strategy",
                place: item.key_place,
            });
        }
    };
    for key in KIND_KEYS.iter().flat_map(|(_, keys)| *keys) {
        let takers = KIND_KEYS.iter().filter(|(_, keys)| keys.contains(key));
        let takers: Vec<String> = takers.map(|(kind, _)| kind.to_string()).collect();
        only_with(&format!("topology.{key}"), "topology.kind", "butterfly", &takers);
    }
    let takers = choices::strategy_names(schema).filter(|name| !WITHOUT_FANOUT.contains(name));
    let takers: Vec<String> = takers.map(String::from).collect();
    only_with("coding.fanout", "coding.strategy", "planned", &takers);
    only_with("gossipsub", "coding.strategy", "planned", &["gossipsub".into()]);

    unused.extend(either(root, "transfer", ["size", "file"])?);
    unused.extend(either(root, "aggregate", ["readings", "file"])?);
    unused.extend(beside_aggregate(root));
    for (list, keys) in [
        ("event", ["link", "node"]),
        ("node", ["match", "share"]),
        ("attack", ["node", "random_relays"]),
        ("attack", ["node", "share"]),
        ("attack", ["random_relays", "share"]),
    ] {
        let count = root.get(list).map_or(0, |item| item.entries().len());
        for index in 0..count {
            unused.extend(either(root, &format!("{list}.{index}"), keys)?);
        }
    }
    Ok(unused)
}

/// Takes out a transfer's file if there is an aggregate, and the keys which that leaves idle.
fn beside_aggregate(root: &mut Item) -> Vec<Unused> {
    let Some(section) = root.get("aggregate").map(|item| item.layer) else { return Vec::new() };
    let layer = |key: &str| root.get(key).map_or(section, |item| item.layer);
    let function = root.get("aggregate.function").map(Item::to_json).unwrap_or_default();
    let is_weighted = function.as_str().and_then(Aggregate::name_of) == Some("weighted-sum");
    let no_file = root.get("aggregate.file").is_none().then(|| layer("aggregate.readings"));
    let unweighted = (!is_weighted).then(|| layer("aggregate.function"));
    let idle = [
        ("transfer.size", Some(section), "to an aggregate", "remove [aggregate]"),
        ("transfer.file", Some(section), "to an aggregate", "remove [aggregate]"),
        ("aggregate.column", no_file, "to seeded readings", "set aggregate.file"),
        ("aggregate.decimal", no_file, "to seeded readings", "set aggregate.file"),
        ("aggregate.weights", unweighted, "to this function", "use \"weighted-sum\""),
    ];
    let remove = |(key, cause, when, fix): (&str, Option<Layer>, &str, &str)| {
        let (cause, item) = (cause?, root.remove(key)?);
        Some(Unused {
            key: key.into(),
            cause: format!("`{key}` does not apply {when}"),
            help: format!("remove it, or {fix}"),
            // A script may shrink every scenario's transfer, whether or not it has one.
            overridden: cause > item.layer || key == "transfer.size" && cause < item.layer,
            place: item.key_place,
        })
    };
    idle.into_iter().filter_map(remove).collect()
}

/// Whether a part of `[sweep]`, at `path`, varies or sets `key`, written with dots or as tables.
fn sets(item: &Item, path: &str, key: &str) -> bool {
    path.ends_with(key)
        || match &item.value {
            Value::Table(entries) => {
                entries.iter().any(|(name, item)| sets(item, &format!("{path}.{name}"), key))
            }
            _ => item.entries().iter().any(|item| sets(item, path, key)),
        }
}

/// Of two keys that exclude each other, an override replaces the other one.
fn either(root: &mut Item, table: &str, keys: [&str; 2]) -> Result<Option<Unused>, Error> {
    let [first, second] = keys.map(|key| format!("{table}.{key}"));
    let (Some(one), Some(other)) = (root.get(&first), root.get(&second)) else {
        return Ok(None);
    };
    if one.layer == other.layer {
        return Err(other
            .key_place
            .bad(format!("`{first}` and `{second}` exclude each other"), "keep one of them"));
    }
    let (loser, winner) = if one.layer < other.layer { (first, second) } else { (second, first) };
    Ok(root.remove(&loser).map(|item| Unused {
        cause: format!("`{winner}` takes the place of `{loser}`"),
        help: String::new(),
        key: loser,
        place: item.key_place,
        overridden: true,
    }))
}

/// Fills in the defaults that depend on another key.
pub(super) fn fill_defaults(scenario: &mut Scenario) {
    fn fill<T>(key: &mut Option<T>, default: T) {
        key.get_or_insert(default);
    }
    let topology = &mut scenario.topology;
    match topology.kind {
        Kind::Butterfly => {}
        Kind::Layered => {
            fill(&mut topology.layers, 3);
            fill(&mut topology.width, 4);
            fill(&mut topology.sink_count, 2);
        }
        Kind::Line => fill(&mut topology.hops, 9),
        Kind::Grid => {
            fill(&mut topology.rows, 4);
            fill(&mut topology.columns, 4);
        }
        Kind::Tree => {
            fill(&mut topology.depth, 3);
            fill(&mut topology.branching, 2);
        }
        Kind::Combination => {
            fill(&mut topology.relays, 4);
            fill(&mut topology.choose, 2);
        }
        Kind::RandomRegular => {
            fill(&mut topology.node_count, 1000);
            fill(&mut topology.degree, 8);
        }
        Kind::RandomGeometric => {
            fill(&mut topology.node_count, 50);
            fill(&mut topology.radius, 0.3);
        }
        Kind::Overlay => {
            let others = *topology.node_count.get_or_insert(1000) - 1;
            fill(&mut topology.peers, Peers::AtLeast(USUAL_PEERS.min(others)));
            let regions = topology.regions.get_or_insert(WORLD.into());
            if regions.trim().eq_ignore_ascii_case(WORLD) {
                *regions = WORLD.into();
            }
        }
        Kind::Inline => fill(&mut topology.directed, true),
        Kind::File if topology.override_keys.is_some() => {}
        Kind::File => fill(&mut topology.override_links, false),
    }
    if let Some(aggregate) = &mut scenario.aggregate {
        aggregate.fill_defaults();
    } else if scenario.transfer.file.is_none() {
        fill(&mut scenario.transfer.size, Size { bytes: 1_000_000 });
    }
    if scenario.coding.strategy == Strategy::Gossip {
        fill(&mut scenario.coding.fanout, 4);
    }
    if scenario.coding.strategy_name() == "gossipsub" {
        scenario.gossipsub.get_or_insert_default();
    }
}

pub(super) fn check_values(scenario: &Scenario, root: &Item) -> Result<(), Error> {
    let mut errors = Vec::new();
    let mut require = |holds: bool, key: &str, cause: &str, help: &str| {
        if !holds && errors.len() < 50 {
            errors.push(root.place_of(key).bad(format!("`{key}` {cause}"), help));
        }
    };
    require(scenario.time_limit.nanos > 0, "time_limit", "must be more than zero", "");
    let topology = &scenario.topology;
    let has_edges = topology.edges.as_ref().is_some_and(|edges| !edges.is_empty());
    require(
        topology.kind != Kind::Inline || has_edges,
        "topology.edges",
        "must list the edges of an inline graph",
        r#"for instance edges = [{ from = "s", to = "t" }]"#,
    );
    require(
        topology.kind != Kind::File || topology.path.is_some(),
        "topology.path",
        "must name the graph's file",
        r#"for instance path = "network.graphml""#,
    );
    let size = scenario.transfer.size.unwrap_or_default();
    require(
        size.bytes <= LARGEST_TRANSFER,
        "transfer.size",
        &format!("is past the limit of {}", Size { bytes: LARGEST_TRANSFER }),
        "",
    );
    let transfer = &scenario.transfer;
    require(
        transfer.start_ns(transfer.blocks - 1) <= LONGEST_NS,
        "transfer.interval",
        "puts the last block more than 365 days after the first",
        "shorten it, or send fewer blocks",
    );
    require(
        transfer.deadline.is_none_or(|time| time.nanos > 0),
        "transfer.deadline",
        "must be more than zero",
        "leave it out for no deadline",
    );
    require(
        scenario.coding.mode != Mode::ReedSolomon || scenario.coding.redundancy >= 1.0,
        "coding.redundancy",
        "must be at least 1 under reed-solomon",
        "it counts data and parity together, so 2 adds as much parity as there is data",
    );
    if let Some(gossipsub) = &scenario.gossipsub {
        let (low, mesh, high) = (gossipsub.mesh_low, gossipsub.mesh, gossipsub.mesh_high);
        let bound = if low > mesh { "gossipsub.mesh_low" } else { "gossipsub.mesh_high" };
        require(
            (low..=high).contains(&mesh),
            if root.get(bound).is_some() { bound } else { "gossipsub.mesh" },
            &format!("is out of order: mesh_low is {low}, mesh {mesh} and mesh_high {high}"),
            "set all three, so that mesh_low <= mesh <= mesh_high",
        );
        require(
            gossipsub.heartbeat.nanos >= SHORTEST_HEARTBEAT_NS,
            "gossipsub.heartbeat",
            "must be at least 1 ms",
            "for no gossip, set lazy and gossip_factor to 0",
        );
    }
    let chunk_fits =
        scenario.coding.chunk_size.is_none_or(|chunk| (1..=LARGEST_CHUNK).contains(&chunk.bytes));
    require(
        chunk_fits,
        "coding.chunk_size",
        &format!("must be from 1 B to {}", Size { bytes: LARGEST_CHUNK }),
        "",
    );
    require(
        scenario.security.quarantine.is_none_or(|time| time.nanos > 0),
        "security.quarantine",
        "must be more than zero",
        "leave it out for no quarantine",
    );
    for (index, event) in scenario.event.iter().enumerate() {
        require(
            event.link.is_some() || event.node.is_some(),
            &format!("event.{index}"),
            "needs a `link` or a `node`",
            r#"for instance link = ["c", "d"]"#,
        );
        require(
            event.link.as_ref().is_none_or(|ends| ends.0.len() == 2),
            &format!("event.{index}.link"),
            "must be a link's two ends",
            r#"for instance link = ["c", "d"]"#,
        );
    }
    for (index, node) in scenario.node.iter().enumerate() {
        require(
            !node.nodes.is_empty() || node.share.is_some(),
            &format!("node.{index}"),
            "needs a `match` or a `share`",
            r#"for instance match = "t*""#,
        );
    }
    let of_nodes = Vec::from_iter(scenario.node.iter().map(|node| node.share));
    let of_attacks = Vec::from_iter(scenario.attack.iter().map(|attack| attack.share));
    for (list, shares) in [("node", of_nodes), ("attack", of_attacks)] {
        let sum: f64 = shares.iter().flatten().sum();
        let last = shares.iter().rposition(Option::is_some).unwrap_or_default();
        require(
            sum <= WHOLE,
            &format!("{list}.{last}.share"),
            &format!("brings the shares of [[{list}]] to {}", sum as f32),
            "they do not overlap, so they must add up to 1 at most",
        );
    }
    for (index, attack) in scenario.attack.iter().enumerate() {
        require(
            attack.node.is_some() || attack.random_relays.is_some() || attack.share.is_some(),
            &format!("attack.{index}"),
            "needs a `node`, `random_relays` or a `share`",
            r#"for instance node = "c""#,
        );
    }
    Error::all(errors)
}

impl Scenario {
    /// Settings that were changed from their defaults but can have no effect, and other caveats.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let (coding, security) = (&self.coding, &self.security);
        let (usual_coding, usual_security) = (Coding::default(), Security::default());
        let unsigned = security.scheme == "none" && security.accountability.is_none();
        let sampled = security.verify_probability != usual_security.verify_probability;
        let edges = self.topology.edges.iter().flatten();
        let lossless = self.links.loss == 0.0
            && self.topology.kind != Kind::File
            && edges.into_iter().all(|edge| edge.loss.is_none());
        let is_fixed_code = coding.mode == Mode::ReedSolomon;
        let is_random_code = matches!(coding.mode, Mode::Recode | Mode::SourceOnly);
        let has_streams = self.links.transport == Transport::Stream || self.gossipsub.is_some();
        let idle = [
            (
                "coding.coefficient_bits",
                coding.coefficient_bits != usual_coding.coefficient_bits
                    && coding.mode == Mode::Routing,
                "under routing, which does not code",
            ),
            (
                "coding.coefficient_bits",
                coding.coefficient_bits != usual_coding.coefficient_bits && is_fixed_code,
                "under reed-solomon, which draws no coefficients",
            ),
            (
                "coding.coefficient_bits",
                coding.coefficient_bits != usual_coding.coefficient_bits
                    && is_random_code
                    && coding.field == Field::Gf256,
                "over gf256, where a coefficient is one byte",
            ),
            (
                "coding.field",
                coding.field != usual_coding.field && !is_random_code,
                "unless the mode is recode or source-only",
            ),
            (
                "coding.redundancy",
                coding.redundancy != usual_coding.redundancy && coding.feedback && !is_fixed_code,
                "while coding.feedback is true",
            ),
            (
                "coding.generation_size",
                coding.generation_size != usual_coding.generation_size && self.gossipsub.is_some(),
                "under gossipsub; set gossipsub.chunks",
            ),
            (
                "links.slow_start",
                self.links.slow_start && !has_streams,
                "without streams; set links.transport to \"stream\"",
            ),
            (
                "links.delay",
                self.links.delay != Links::default().delay && self.topology.kind == Kind::Overlay,
                "in an overlay, whose delays come from topology.regions",
            ),
            (
                "transfer.interval",
                self.transfer.interval.nanos > 0 && self.transfer.blocks == 1,
                "with a single block",
            ),
            (
                "security.verify_probability",
                sampled && security.verify == Verify::Sinks,
                "when only sinks verify",
            ),
            ("security.verify_probability", sampled && unsigned, "without signatures"),
            (
                "security.verify",
                security.verify != usual_security.verify && unsigned,
                "without signatures",
            ),
            (
                "security.batch",
                security.batch != usual_security.batch && unsigned,
                "without signatures",
            ),
            ("security.shrink_batches", !security.shrink_batches && unsigned, "without signatures"),
            (
                "links.loss_burst",
                self.links.loss_burst.is_some() && lossless,
                "while links.loss is 0",
            ),
        ];
        let idle = idle.into_iter().filter(|(_, idle, _)| *idle);
        let mut warnings: Vec<String> =
            idle.map(|(key, _, when)| format!("{key} has no effect {when}")).collect();
        if self.transfer.start_ns(self.transfer.blocks - 1) >= self.time_limit.nanos {
            warnings.push("the last block starts after the time limit; raise time_limit".into());
        }
        for (index, attack) in self.attack.iter().enumerate() {
            if attack.start >= self.time_limit {
                warnings.push(format!("attack.{index} starts after the time limit"));
            }
        }
        warnings
    }
}
