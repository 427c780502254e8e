//! Gives a draft's attributes their meaning, and notes whatever is assumed or left unused.

use std::collections::BTreeMap;

use super::attributes::{Attributes, Field};
use super::captions::{bundle, mentions_quantity, rate_in_caption, says_in_use, says_unbuilt};
use super::dialect::{Dialect, has_bare};
use super::draft::Draft;
use super::positions::{flatten_if_off_the_globe, great_circle_km, position};
use super::values::Values;
use crate::limits::MAX_RATE_BPS;
use crate::text::{excerpt, fold};
use crate::units::format_rate;
use crate::{Error, Graph, LinkKey, LinkSpec, Node};

/// Light in fibre travels at two thirds of its speed in a vacuum.
const NS_PER_KM: f64 = 5000.0;
const UNKNOWN: &str = "that name is not known; call it `rate`, `delay` or `loss` if it is one";

pub(super) fn graph(mut draft: Draft) -> Result<Graph, Error> {
    if draft.graph.nodes.is_empty() {
        let fix = "give a graph as GraphML, GML, DOT, node-link JSON, an edge list or CSV";
        return Err(Error::new("the file has no nodes", fix));
    }
    drop_unbuilt(&mut draft);
    let dialect = Dialect::of(&draft);
    let mut graph = std::mem::take(&mut draft.graph);
    let mut reader = Reader {
        values: Values::new(&draft.graph_attributes, dialect),
        graph: &draft.graph_attributes,
        dialect,
        assumed: BTreeMap::new(),
    };
    reader.leave_link_fields(&draft.graph_attributes, "it is set on a graph, not on its links");
    let mut losses = Vec::new();
    for (index, attributes) in draft.node_attributes.iter().enumerate() {
        graph.nodes[index].position = position(attributes, draft.pairs_are_degrees);
        losses.push(reader.node(&mut graph.nodes[index], attributes)?);
        match attributes.first(Field::Role).map(|role| fold(&role.value)).as_deref() {
            Some("source") => graph.sources.push(index),
            Some("sink") => graph.sinks.push(index),
            _ => {}
        }
    }
    flatten_if_off_the_globe(&mut graph);
    for (edge, attributes) in graph.edges.iter_mut().zip(&draft.edge_attributes) {
        let ends = [edge.from, edge.to];
        let mut link = reader.link(attributes, edge.link, ends.map(|end| &graph.nodes[end]))?;
        reader.add_node_losses(&mut link, ends.map(|end| losses[end]));
        edge.link = link;
    }
    reader.note(&mut graph);
    draft.repeats.apply(&mut graph);
    Ok(graph)
}

/// Leaves out the links that the Topology Zoo marks as not built.
fn drop_unbuilt(draft: &mut Draft) {
    let mark = |attributes: &Attributes| {
        // A label may speak of a planned upgrade, so a status outranks it.
        let field = attributes.first(Field::Status).map_or(Field::Caption, |_| Field::Status);
        attributes.all(field).find(|said| says_unbuilt(&said.value)).cloned()
    };
    let Some(first) = draft.edge_attributes.iter().find_map(|edge| mark(edge)) else { return };
    let before = draft.graph.edges.len();
    let edges = draft.graph.edges.drain(..).zip(draft.edge_attributes.drain(..));
    let built = edges.filter(|(_, attributes)| mark(attributes).is_none()).unzip();
    (draft.graph.edges, draft.edge_attributes) = built;
    draft.note(format!(
        "{} of {before} links are not built and were left out, the first by `{} {}` on line {}; \
         to count them, remove those words",
        before - draft.graph.edges.len(),
        excerpt(&first.key.name),
        excerpt(&first.value),
        first.line
    ));
}

/// How a link came by a value that the file does not state outright.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Assumed {
    RateFromLabel,
    Bundle,
    Unlimited,
    RateFromNodes,
    MininetRate,
    DelayFromDistance,
    MininetLoss,
    TotalLoss,
    LossFromNodes,
}

impl Assumed {
    fn note(self, links: &str) -> (LinkKey, String) {
        use LinkKey::{Delay, Loss, Rate};
        match self {
            Self::RateFromLabel => (Rate, format!("the rate of {links} was taken from a label")),
            Self::Bundle => (Rate, format!("the rate of {links} was multiplied as its label says")),
            Self::Unlimited => {
                let most = format_rate(MAX_RATE_BPS);
                (Rate, format!("the rate of {links} is unlimited, and was read as {most}"))
            }
            Self::RateFromNodes => (
                Rate,
                format!(
                    "Shadow limits rates only at nodes, so {links} are as fast as their faster end"
                ),
            ),
            Self::MininetRate => {
                (Rate, format!("the bare `bw` of {links} was read in Mbit/s, as in Mininet"))
            }
            Self::DelayFromDistance => {
                (Delay, format!("the delay of {links} comes from distance, at 5 us per km"))
            }
            Self::MininetLoss => (
                Loss,
                format!(
                    "the bare `loss` of {links} was read in per cent, as in Mininet; \
                     if it is a share from 0 to 1, call it `packet_loss`"
                ),
            ),
            Self::TotalLoss => (
                Loss,
                format!(
                    "the bare `loss` of {links} was read as every packet; for per cent, write `1%`"
                ),
            ),
            Self::LossFromNodes => (
                Loss,
                format!(
                    "the loss of {links} includes that of their two nodes; \
                     Shadow counts a node's only at the ends of a path"
                ),
            ),
        }
    }
}

struct Reader<'a> {
    values: Values<'a>,
    graph: &'a Attributes,
    dialect: Dialect,
    /// For how many links.
    assumed: BTreeMap<Assumed, usize>,
}

impl Reader<'_> {
    /// Fills in a node, and returns its loss.
    fn node(&mut self, node: &mut Node, attributes: &Attributes) -> Result<f64, Error> {
        let label = attributes.first(Field::Label);
        node.label = label.map(|label| Vec::from_iter(label.value.split_whitespace()).join(" "));
        node.uplink_bps = self.values.rate(attributes, Field::Uplink)?;
        node.downlink_bps = self.values.rate(attributes, Field::Downlink)?;
        let why = "of a node's rates and delays, only `uplink` and `downlink` count";
        for field in [Field::Rate, Field::Delay, Field::RoundTrip, Field::Jitter, Field::Stray] {
            self.values.leave_all(attributes, field, why);
        }
        if self.dialect.is_shadow() {
            return Ok(self.values.loss(attributes)?.unwrap_or(0.0));
        }
        self.values.leave_all(attributes, Field::Loss, "it is set on a node, not on its links");
        Ok(0.0)
    }

    fn leave_link_fields(&mut self, attributes: &Attributes, why: &'static str) {
        for field in [Field::Rate, Field::Delay, Field::RoundTrip, Field::Jitter, Field::Loss] {
            self.values.leave_all(attributes, field, why);
        }
    }

    /// `drafted` is what the format's reader has worked out itself.
    fn link(
        &mut self,
        attributes: &Attributes,
        drafted: LinkSpec,
        ends: [&Node; 2],
    ) -> Result<LinkSpec, Error> {
        let mut link = self.values.link(attributes)?;
        link.delay_ns = link.delay_ns.or(drafted.delay_ns);
        self.assume(Assumed::Unlimited, link.rate_bps == Some(MAX_RATE_BPS));
        let is_mininet = self.dialect == Dialect::Mininet;
        let bare_loss = has_bare(attributes, self.graph, Field::Loss, "loss");
        let bare_rate = has_bare(attributes, self.graph, Field::Rate, "bw");
        self.assume(Assumed::MininetRate, is_mininet && bare_rate);
        self.assume(Assumed::MininetLoss, is_mininet && bare_loss);
        self.assume(Assumed::TotalLoss, !is_mininet && bare_loss && link.loss == Some(1.0));
        self.leave_labels(attributes, &link);
        link.rate_bps = match link.rate_bps {
            Some(rate) => Some(self.multiplied(attributes, rate)),
            None => self.rate_in_labels(attributes).or_else(|| self.rate_of_nodes(ends)),
        };
        if link.delay_ns.is_none() {
            let places = ends[0].position.zip(ends[1].position);
            let km = self.values.distance(attributes)?.or_else(|| great_circle_km(places?));
            link.delay_ns = km.map(|km| libm::round(km * NS_PER_KM) as u64);
            self.assume(Assumed::DelayFromDistance, km.is_some());
        }
        self.values.leave_all(attributes, Field::Stray, UNKNOWN);
        for status in attributes.all(Field::Status).filter(|status| !says_in_use(&status.value)) {
            self.values.leave(status, "such links count as working; remove those that are not");
        }
        for field in [Field::Uplink, Field::Downlink] {
            self.values.leave_all(attributes, field, "a link has one `rate` for both directions");
        }
        Ok(link)
    }

    /// The Topology Zoo reads `10 Gbps x2` as one circuit's speed.
    fn multiplied(&mut self, attributes: &Attributes, rate: u64) -> u64 {
        let caption = attributes.first(Field::Caption).map(|caption| &caption.value);
        let of_this = |text: &&_| matches!(bundle(text), Some((2.., each)) if each == rate);
        let total = caption.map(|text| &**text).filter(of_this).and_then(rate_in_caption);
        self.assume(Assumed::Bundle, total.is_some());
        total.unwrap_or(rate)
    }

    fn rate_in_labels(&mut self, attributes: &Attributes) -> Option<u64> {
        // As a mere label, `e1` is more likely the first edge than an E1 line.
        let labels = attributes.all(Field::Label);
        let labels = labels.filter(|label| label.value.len() > 2 || label.value.ends_with('G'));
        let mut captions = attributes.all(Field::Caption).chain(labels);
        let rate = captions.find_map(|caption| rate_in_caption(&caption.value));
        self.assume(Assumed::RateFromLabel, rate.is_some());
        rate
    }

    /// Leaves the labels that may hold what the link lacks, but cannot be read.
    fn leave_labels(&mut self, attributes: &Attributes, link: &LinkSpec) {
        for caption in attributes.all(Field::Caption).filter(|_| link.rate_bps.is_none()) {
            let text = &caption.value;
            if text.contains(|c: char| c.is_ascii_digit()) && rate_in_caption(text).is_none() {
                self.values.leave(caption, "it does not state one rate");
            }
        }
        let lacks_some = link.rate_bps.is_none() || link.delay_ns.is_none();
        for label in attributes.all(Field::Label).filter(|_| lacks_some) {
            if mentions_quantity(&label.value) && rate_in_caption(&label.value).is_none() {
                let why = "a label can give only a rate; use `rate`, `delay` and `loss`";
                self.values.leave(label, why);
            }
        }
    }

    /// In Shadow's files, a rate that holds back neither end.
    fn rate_of_nodes(&mut self, ends: [&Node; 2]) -> Option<u64> {
        let fastest = |node: &Node| Some(node.uplink_bps?.max(node.downlink_bps?));
        let needs_one = self.dialect.is_shadow() && ends[0].id != ends[1].id;
        self.assume(Assumed::RateFromNodes, needs_one);
        needs_one.then(|| ends.into_iter().filter_map(fastest).max().unwrap_or(MAX_RATE_BPS))
    }

    /// A packet must survive the link and both its nodes.
    fn add_node_losses(&mut self, link: &mut LinkSpec, [from, to]: [f64; 2]) {
        if from > 0.0 || to > 0.0 {
            link.loss = Some(1.0 - (1.0 - link.loss.unwrap_or(0.0)) * (1.0 - from) * (1.0 - to));
            self.assume(Assumed::LossFromNodes, true);
        }
    }

    fn assume(&mut self, what: Assumed, holds: bool) {
        if holds {
            *self.assumed.entry(what).or_default() += 1;
        }
    }

    fn note(self, graph: &mut Graph) {
        for (what, count) in self.assumed {
            let (key, note) = what.note(&format!("{count} of {} links", graph.edges.len()));
            graph.note_on(Some(key), note);
        }
        self.values.note_unused(graph);
    }
}
