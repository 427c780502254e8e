//! Refusals that follow from a generated graph's size alone, made before the seconds that it takes
//! to build a large one.

use morpho_node::MOST_GENERATION_BYTES;
use morpho_schemes::Registry;
use morpho_topology::limits::{MAX_EDGES, MAX_NODES, MAX_PLAN_SIZE};

use super::{registered, sinks};
use crate::error::{Error, ErrorKind};
use crate::scenario::{Peers, ScenarioFile, Topology, TopologyKind as Kind};

/// Nodes and edges below which a graph is built in a moment, and the exact checks can wait for it.
const QUICK: usize = 50_000;

/// A graph's nodes, at least so many edges, and its own sinks.
fn extent(topology: &Topology) -> Option<[usize; 3]> {
    let n = |key: Option<u32>| key.unwrap_or_default() as usize;
    let (count, width, choose) = (n(topology.node_count), n(topology.width), n(topology.choose));
    let all_but_one = |edges| Some([count, edges, count.checked_sub(1)?]);
    match (topology.kind, topology.peers) {
        (Kind::RandomRegular, _) => all_but_one(count.checked_mul(n(topology.degree))? / 2),
        (Kind::RandomGeometric, _) => all_but_one(0),
        (Kind::Overlay, Some(Peers::AtLeast(peers))) => {
            all_but_one(count.checked_mul(peers as usize)? / 2)
        }
        (Kind::Layered, _) => {
            let (relays, sinks) = (n(topology.layers).checked_mul(width)?, n(topology.sink_count));
            let fed = relays.checked_sub(width)?.checked_add(1 + sinks)?;
            Some([relays.checked_add(1 + sinks)?, fed.checked_mul(width)?, sinks])
        }
        (Kind::Combination, _) => {
            let relays = n(topology.relays);
            let more = |sets: usize, step| Some(sets.checked_mul(relays - step)? / (step + 1));
            let sinks = (0..choose.min(relays.checked_sub(choose)?)).try_fold(1, more)?;
            Some([sinks.checked_add(1 + relays)?, sinks.checked_mul(choose)?, sinks])
        }
        _ => None,
    }
}

impl ScenarioFile {
    /// Makes at once those refusals of a run that a large generated graph would hold up.
    #[doc(hidden)]
    pub fn check_extent(&self, registry: &Registry) -> Result<(), Error> {
        let checked = self.check(registry)?;
        let (scenario, topology) = (&checked.scenario, &checked.scenario.topology);
        // The generators refuse what is past their own limits.
        let is_slow = |&[nodes, edges, _]: &[usize; 3]| {
            nodes <= MAX_NODES && edges <= MAX_EDGES && nodes + edges > QUICK
        };
        let Some([nodes, edges, sinks]) = extent(topology).filter(is_slow) else { return Ok(()) };
        let refuse =
            |key, cause, help| Err(checked.error(ErrorKind::Unsupported, key, cause, help));
        let (size, chunk) = (scenario.coding.generation_size, scenario.coding.chunk_size);
        let chunk = chunk.map_or(0, |chunk| chunk.bytes);
        if scenario.aggregate.is_some() || topology.sources.is_some() {
            return Ok(());
        } else if chunk.saturating_mul(size.into()) > MOST_GENERATION_BYTES as u64 {
            let limit = MOST_GENERATION_BYTES / 1_000_000;
            let cause = format!(
                "a generation of {size} chunks of {chunk} bytes is above the limit of {limit} MB"
            );
            return refuse("coding.chunk_size", cause, "use smaller chunks or generations");
        } else if topology.sinks.is_some() {
            return Ok(());
        }
        sinks::check_blocks(&checked, sinks)?;
        let times = sinks as f64 * (nodes + edges) as f64 / MAX_PLAN_SIZE as f64;
        let is_planned = registered::strategy(&checked, registry)?.is_planned();
        if is_planned && times > 1.0 && scenario.links.loss < 1.0 {
            let cause = format!(
                "a plan for {sinks} sinks on {nodes} nodes is at least {:.1} times the size limit",
                (10.0 * times).floor() / 10.0
            );
            let help = "set coding.strategy = \"gossip\", which needs no plan, or name fewer sinks";
            return refuse("coding.strategy", cause, help);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extent_is_that_of_the_graph_that_is_built() {
        for keys in [
            "kind = 'random-regular'\nnode_count = 30\ndegree = 5",
            "kind = 'random-geometric'\nnode_count = 30",
            "kind = 'overlay'\nnode_count = 30\npeers = 4",
            "kind = 'layered'\nlayers = 3\nwidth = 5\nsink_count = 7",
            "kind = 'combination'\nrelays = 7\nchoose = 4",
        ] {
            let file = ScenarioFile::parse(&format!("[topology]\n{keys}")).unwrap();
            let checked = file.check(&Registry::builtin()).unwrap();
            let [nodes, edges, sinks] = extent(&checked.scenario.topology).unwrap();
            let network = file.network().unwrap().1;
            assert_eq!([nodes, sinks], [network.nodes.len(), network.sinks.len()], "{keys}");
            assert!(edges <= network.edges.len(), "{keys}");
            assert!(2 * edges >= network.edges.len() || keys.contains("geometric"), "{keys}");
        }
    }
}
