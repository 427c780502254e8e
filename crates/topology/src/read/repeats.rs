//! What it means when a file names the same two nodes again.

use std::collections::{BTreeMap, BTreeSet};

use crate::{EdgeSpec, Graph, LinkSpec};

#[derive(Default)]
pub(super) enum Repeats {
    /// The format has edges of their own, so each is another link.
    #[default]
    Parallel,
    /// Most likely another link, but the file does not say.
    Doubtful,
    /// An undirected link may be listed from both its ends.
    Mirrors,
    /// Another measurement of the same link, as this column shows.
    Measurements { column: String },
}

impl Repeats {
    pub(super) fn apply(&self, graph: &mut Graph) {
        match self {
            Self::Parallel => {}
            Self::Doubtful => note_parallel(graph),
            Self::Mirrors => {
                drop_mirrors(graph);
                note_parallel(graph);
            }
            Self::Measurements { column } => merge(graph, column),
        }
    }
}

fn note_parallel(graph: &mut Graph) {
    let links = || graph.edges.iter().filter(|edge| edge.from != edge.to);
    let pairs = BTreeSet::from_iter(links().map(|edge| (edge.from, edge.to)));
    let again = links().count() - pairs.len();
    if again > 0 {
        graph.notes.push(format!(
            "entries that repeat a pair of nodes ({again}) were read as parallel links, whose rates \
             add up; if they measure one link, keep one of each, or give them a column `time`"
        ));
    }
}

fn drop_mirrors(graph: &mut Graph) {
    let before = graph.edges.len();
    let mut unmatched = BTreeMap::<_, Vec<LinkSpec>>::new();
    let mut unlike = 0;
    graph.edges.retain(|edge| {
        if edge.directed || edge.from == edge.to {
            return true;
        }
        match unmatched.get_mut(&(edge.to, edge.from)).and_then(Vec::pop) {
            Some(link) if link == edge.link => return false,
            Some(_) => unlike += 1,
            None => unmatched.entry((edge.from, edge.to)).or_default().push(edge.link),
        }
        true
    });
    let dropped = before - graph.edges.len();
    if dropped > 0 {
        graph.notes.push(format!("links that are listed from both ends ({dropped}) count once"));
    }
    if unlike > 0 {
        graph.notes.push(format!(
            "links that are listed from both ends with other values ({unlike}) count twice; \
             if they are directed, start the file with `# directed`"
        ));
    }
}

fn merge(graph: &mut Graph, column: &str) {
    let mut places = BTreeMap::new();
    let mut pairs: Vec<(EdgeSpec, Vec<LinkSpec>)> = Vec::new();
    for edge in &graph.edges {
        let EdgeSpec { from, to, directed, link } = *edge;
        let ends = if directed { (from, to) } else { (from.min(to), from.max(to)) };
        let place = *places.entry((ends, directed)).or_insert(pairs.len());
        match pairs.get_mut(place) {
            Some((_, samples)) => samples.push(link),
            None => pairs.push((*edge, vec![link])),
        }
    }
    if pairs.len() < graph.edges.len() {
        graph.notes.push(format!(
            "because of the column `{column}`, the {} rows were read as measurements of {} links, \
             each with its median rate and delay and its mean loss; for parallel links, remove that \
             column or turn it into a delay",
            graph.edges.len(),
            pairs.len()
        ));
    }
    let typical =
        |(edge, samples): (EdgeSpec, Vec<LinkSpec>)| EdgeSpec { link: typical(&samples), ..edge };
    graph.edges = pairs.into_iter().map(typical).collect();
}

fn typical(samples: &[LinkSpec]) -> LinkSpec {
    let median = |value: fn(&LinkSpec) -> Option<u64>| {
        let mut values = Vec::from_iter(samples.iter().filter_map(value));
        values.sort_unstable();
        let upper = *values.get(values.len() / 2)?;
        Some(upper.midpoint(values[(values.len() - 1) / 2]))
    };
    // Most samples of a lossy link lose nothing, so their median would too.
    let mean = |value: fn(&LinkSpec) -> Option<f64>| {
        let values = Vec::from_iter(samples.iter().filter_map(value));
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    LinkSpec {
        rate_bps: median(|link| link.rate_bps),
        delay_ns: median(|link| link.delay_ns),
        jitter_ns: median(|link| link.jitter_ns),
        loss: mean(|link| link.loss),
        loss_burst: mean(|link| link.loss_burst),
        queue: median(|link| Some(link.queue? as u64)).map(|queue| queue as usize),
        mtu: median(|link| Some(link.mtu? as u64)).map(|mtu| mtu as usize),
    }
}
