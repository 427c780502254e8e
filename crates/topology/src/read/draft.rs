//! Nodes and edges with their attributes still as text, and how those become a [`Graph`].

use std::collections::BTreeMap;
use std::rc::Rc;

use super::attributes::{Attribute, Attributes, Field};
use super::quantity::{self, rate_in_caption};
use crate::graph::loose;
use crate::limits::{MAX_DELAY_NS, MAX_RATE_BPS};
use crate::text::{excerpt, fold};
use crate::units;
use crate::{Error, Graph, LinkSpec, Position};

/// Light in fibre travels at two thirds of its speed in a vacuum.
const NS_PER_KM: f64 = 5000.0;
const EARTH_RADIUS_KM: f64 = 6371.0;

#[derive(Default)]
pub(super) struct Draft {
    pub(super) graph: Graph,
    pub(super) graph_attributes: Attributes,
    pub(super) node_attributes: Vec<Attributes>,
    /// Shared between the edges that one statement makes.
    pub(super) edge_attributes: Vec<Rc<Attributes>>,
    /// Whether `pos` is [longitude, latitude].
    pub(super) pairs_are_degrees: bool,
    /// Every id in its loose spelling, built when an edge first needs it; `None` if ambiguous.
    loose_ids: BTreeMap<String, Option<usize>>,
}

impl Draft {
    /// Adds a node that must be new.
    pub(super) fn declare(
        &mut self,
        id: &str,
        attributes: Attributes,
        line: usize,
    ) -> Result<(), Error> {
        let count = self.node_attributes.len();
        if self.mention(id, line)? < count {
            let cause = format!("a second node has the id `{}`", excerpt(id));
            return Err(Error::new(cause, "give every node its own id").at(line));
        }
        self.node_attributes[count] = attributes;
        Ok(())
    }

    /// A node's index, in a format in which naming a node creates it.
    pub(super) fn mention(&mut self, id: &str, line: usize) -> Result<usize, Error> {
        let index = self.graph.add_node(id.trim()).map_err(|error| error.at(line))?;
        self.node_attributes.resize_with(self.graph.nodes.len(), Attributes::default);
        Ok(index)
    }

    /// A node's index, once all have been declared.
    pub(super) fn declared(&mut self, id: &str, line: usize) -> Result<usize, Error> {
        if let Some(&index) = self.graph.by_id.get(id.trim()) {
            return Ok(index);
        }
        if self.loose_ids.is_empty() {
            for (index, node) in self.graph.nodes.iter().enumerate() {
                let entry = self.loose_ids.entry(loose(&node.id));
                entry.and_modify(|known| *known = None).or_insert(Some(index));
            }
        }
        match self.loose_ids.get(&loose(id)) {
            Some(&Some(index)) => Ok(index),
            _ if self.graph.nodes.is_empty() => {
                Err(Error::new("the file has an edge but no nodes", "list the nodes too").at(line))
            }
            _ => self.graph.find(id).map_err(|error| error.at(line)),
        }
    }

    pub(super) fn join(
        &mut self,
        [from, to]: [usize; 2],
        directed: bool,
        attributes: Rc<Attributes>,
        line: usize,
    ) -> Result<(), Error> {
        self.graph.join(from, to, directed, LinkSpec::default()).map_err(|error| error.at(line))?;
        self.edge_attributes.push(attributes);
        Ok(())
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.graph.notes.push(note.into());
    }

    /// Where naming a node creates it, a slip of case or spacing makes a second node: say so.
    pub(super) fn note_near_twins(&mut self) {
        let mut seen = BTreeMap::new();
        let ids = self.graph.nodes.iter().map(|node| node.id.as_str());
        let mut twins = ids.filter_map(|id| Some((seen.insert(loose(id), id)?, id)));
        if let Some((first, second)) = twins.next() {
            let more = match twins.count() {
                0 => String::new(),
                more => format!(" (as do {more} more pairs)"),
            };
            let (first, second) = (excerpt(first), excerpt(second));
            self.note(format!(
                "`{first}` and `{second}` differ only in case or spacing{more} and were read as \
                 two nodes; if they are one, spell them alike"
            ));
        }
    }

    pub(super) fn finish(self) -> Result<Graph, Error> {
        let mut graph = self.graph;
        if graph.nodes.is_empty() {
            let fix = "give a graph as GraphML, GML, DOT, node-link JSON, an edge list or CSV";
            return Err(Error::new("the file has no nodes", fix));
        }
        // Shadow changed its unit for a bare latency when it renamed its bandwidths.
        let mut uplinks = self.node_attributes.iter().flat_map(|node| node.all(Field::Uplink));
        let shadow_time = uplinks.find_map(|uplink| match uplink.key.stem {
            "hostbandwidthup" => Some("s"),
            "bandwidthup" => Some("ms"),
            _ => None,
        });
        let mut reader =
            Reader { graph: &self.graph_attributes, shadow_time, unused: BTreeMap::new() };
        for (index, attributes) in self.node_attributes.iter().enumerate() {
            let node = &mut graph.nodes[index];
            let label = attributes.first(Field::Label);
            node.label =
                label.map(|label| label.value.split_whitespace().collect::<Vec<_>>().join(" "));
            node.position = position(attributes, self.pairs_are_degrees);
            node.uplink_bps = reader.rate(attributes, Field::Uplink)?;
            node.downlink_bps = reader.rate(attributes, Field::Downlink)?;
            match attributes.first(Field::Role).map(|role| fold(&role.value)).as_deref() {
                Some("source") => graph.sources.push(index),
                Some("sink") => graph.sinks.push(index),
                _ => {}
            }
        }
        flatten_if_off_the_globe(&mut graph);
        let (mut from_captions, mut from_distances) = (0, 0);
        for (edge, attributes) in graph.edges.iter_mut().zip(&self.edge_attributes) {
            edge.link = reader.link(attributes)?;
            if edge.link.rate_bps.is_none() {
                // As a mere label, `e1` is more likely the first edge than an E1 line.
                let labels = attributes
                    .all(Field::Label)
                    .filter(|label| label.value.len() > 2 || label.value.ends_with('G'));
                let mut captions = attributes.all(Field::Caption).chain(labels);
                edge.link.rate_bps = captions.find_map(|caption| rate_in_caption(&caption.value));
                from_captions += usize::from(edge.link.rate_bps.is_some());
            }
            if edge.link.delay_ns.is_none() {
                let ends = graph.nodes[edge.from].position.zip(graph.nodes[edge.to].position);
                let km = reader.distance(attributes)?.or_else(|| great_circle_km(ends?));
                edge.link.delay_ns = km.map(|km| libm::round(km * NS_PER_KM) as u64);
                from_distances += usize::from(km.is_some());
            }
        }
        let of_all = |count: usize| format!("{count} of {} links", graph.edges.len());
        if from_captions > 0 {
            graph
                .notes
                .push(format!("the rate of {} was taken from a label", of_all(from_captions)));
        }
        if from_distances > 0 {
            let links = of_all(from_distances);
            graph.notes.push(format!("the delay of {links} comes from distance, at 5 us per km"));
        }
        for ((name, why), (count, line)) in reader.unused {
            let places =
                if count == 1 { "on".to_owned() } else { format!("in {count} places from") };
            graph
                .notes
                .push(format!("`{}` was not used {places} line {line}: {why}", excerpt(&name)));
        }
        Ok(graph)
    }
}

/// Reads quantities, and keeps count of those that it has to leave unused.
struct Reader<'a> {
    graph: &'a Attributes,
    /// In one of Shadow's files, the unit of a bare latency.
    shadow_time: Option<&'static str>,
    /// By name and reason: how often, and the first line.
    unused: BTreeMap<(Rc<str>, &'static str), (usize, usize)>,
}

impl Reader<'_> {
    fn link(&mut self, attributes: &Attributes) -> Result<LinkSpec, Error> {
        let round_trip = self.duration(attributes, Field::RoundTrip)?;
        let mut count = |field, range: std::ops::RangeInclusive<f64>, whole: bool| {
            self.read(attributes, field, Some(""), |number, unit| {
                let plain =
                    ["", "b", "bytes", "p", "packets"].contains(&unit.to_lowercase().as_str());
                let fits = |value: &f64| {
                    plain && range.contains(value) && (!whole || value.fract() == 0.0)
                };
                number.parse().ok().filter(fits).ok_or_else(|| {
                    let fix = format!("give a number from {} to {}", range.start(), range.end());
                    Error::new(
                        format!("`{}` is out of range", excerpt(format!("{number} {unit}").trim())),
                        fix,
                    )
                })
            })
        };
        Ok(LinkSpec {
            loss_burst: count(Field::LossBurst, 1.0..=1e6, false)?,
            queue: count(Field::Queue, 1.0..=1e6, true)?.map(|queue| queue as usize),
            mtu: count(Field::Mtu, 68.0..=65_535.0, true)?.map(|mtu| mtu as usize),
            rate_bps: self.rate(attributes, Field::Rate)?,
            delay_ns: self.duration(attributes, Field::Delay)?.or(round_trip.map(|time| time / 2)),
            jitter_ns: self.jitter(attributes)?,
            loss: self.read(attributes, Field::Loss, Some(""), loss)?,
        })
    }

    fn rate(&mut self, attributes: &Attributes, field: Field) -> Result<Option<u64>, Error> {
        // Names such as `OC-48` and `2x10G` are not a number and a unit.
        let named =
            |value: &str| !value.starts_with(|c: char| c.is_ascii_digit()) || value.contains('x');
        let first = attributes.first(field).filter(|first| named(&first.value));
        if let Some(rate) = first.and_then(|first| rate_in_caption(&first.value)) {
            return Ok(Some(rate));
        }
        let rate = self.read(attributes, field, None, |number, unit| {
            let rate = units::parse_rate(&format!("{number} {}", quantity::rate_unit(unit)))?;
            at_most(rate, MAX_RATE_BPS, units::format_rate)
        })?;
        if let (Some(0), Some(first)) = (rate, attributes.first(field)) {
            self.leave(first, "a rate of 0 was taken to mean that it is not known");
        }
        Ok(rate.filter(|&rate| rate > 0))
    }

    fn duration(&mut self, attributes: &Attributes, field: Field) -> Result<Option<u64>, Error> {
        self.read(attributes, field, self.shadow_time, |number, unit| {
            let delay = units::parse_duration(&format!("{number} {unit}"))?;
            at_most(delay, MAX_DELAY_NS, units::format_duration)
        })
    }

    fn jitter(&mut self, attributes: &Attributes) -> Result<Option<u64>, Error> {
        match attributes.first(Field::Jitter).filter(|_| self.shadow_time.is_some()) {
            Some(jitter) => {
                self.leave(jitter, "Shadow, whose file this is, ignores it too");
                Ok(None)
            }
            None => self.duration(attributes, Field::Jitter),
        }
    }

    fn distance(&mut self, attributes: &Attributes) -> Result<Option<f64>, Error> {
        self.read(attributes, Field::Distance, None, |number, unit| {
            let length = number.parse().ok().filter(|length| (0.0..1e10).contains(length));
            length
                .zip(quantity::kilometres_in(unit))
                .map(|(length, km): (f64, f64)| length * km)
                .ok_or_else(|| {
                    let cause =
                        format!("`{} {}` is not a distance", excerpt(number), excerpt(unit));
                    Error::new(cause, "give zero or more km, m or mi")
                })
        })
    }

    /// The first of a field's attributes that has a number and, from somewhere, a unit.
    fn read<T>(
        &mut self,
        attributes: &Attributes,
        field: Field,
        bare_unit: Option<&str>,
        convert: impl Fn(&str, &str) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        for attribute in attributes.all(field) {
            let key = &attribute.key;
            let named = |error: Error| {
                Error::new(format!("in `{}`, {}", excerpt(&key.name), error.cause), error.fix)
                    .at(attribute.line)
            };
            let parts = quantity::split(&attribute.value).map_err(named)?;
            // The Topology Zoo has speeds such as `34-45`, `10/100` and `<10`.
            let Some((number, unit)) =
                parts.filter(|(_, unit)| !unit.starts_with(['-', '/', '+', '–']))
            else {
                self.leave(attribute, "it is not one number");
                continue;
            };
            let stated = Some(unit.as_str()).filter(|unit| !unit.is_empty());
            let companion = || attributes.unit_of(key).or(self.graph.unit_of(key));
            match stated
                .or(key.unit.as_deref())
                .or_else(companion)
                .or(key.implied_unit)
                .or(bare_unit)
            {
                Some(unit) => return convert(&number, unit).map(Some).map_err(named),
                None => self.leave(
                    attribute,
                    match field {
                        Field::Distance => {
                            "it has no unit; write `10 km`, or end its name with `_km`"
                        }
                        Field::Delay | Field::RoundTrip | Field::Jitter => {
                            "it has no unit; write `10 ms`, or end its name with `_ms`"
                        }
                        _ => "it has no unit; write `10 Mbit/s`, or end its name with `_mbps`",
                    },
                ),
            }
        }
        Ok(None)
    }

    fn leave(&mut self, attribute: &Attribute, why: &'static str) {
        self.unused.entry((attribute.key.name.clone(), why)).or_insert((0, attribute.line)).0 += 1;
    }
}

fn at_most(value: u64, limit: u64, format: fn(u64) -> String) -> Result<u64, Error> {
    if value > limit {
        let cause = format!("{} is over the limit of {}", format(value), format(limit));
        return Err(Error::new(cause, "check the number and its unit"));
    }
    Ok(value)
}

fn loss(number: &str, unit: &str) -> Result<f64, Error> {
    // Moving the exponent makes 0.7% the very same float as 0.007, which dividing would not.
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let share = || {
        let exponent = exponent.parse::<i32>().ok()?.checked_add(quantity::share_in(unit)?)?;
        format!("{digits}e{exponent}").parse().ok().filter(|share| (0.0..=1.0).contains(share))
    };
    share().ok_or_else(|| {
        let cause = format!("`{}` is not a share from 0 to 1", excerpt(&format!("{number}{unit}")));
        Error::new(cause, "write five per cent as `0.05` or `5%`")
    })
}

fn position(attributes: &Attributes, pairs_are_degrees: bool) -> Option<Position> {
    let number = |text: &str| text.trim().parse().ok().filter(|value: &f64| value.abs() < 1e15);
    let get = |field| number(&attributes.first(field)?.value.replace(',', "."));
    if let Some((latitude, longitude)) = get(Field::Latitude).zip(get(Field::Longitude)) {
        return Some(Position::Geographic { latitude, longitude });
    }
    if let Some((x, y)) = get(Field::X).zip(get(Field::Y)) {
        return Some(Position::Plane { x, y });
    }
    let parts = attributes.first(Field::Pair)?.value.split([',', ' ', '!', '(', ')', '[', ']']);
    let mut parts = parts.filter(|part| !part.is_empty()).map(number);
    let (x, y) = (parts.next()??, parts.next()??);
    // In Graphviz and in plots, y grows upwards.
    Some(if pairs_are_degrees {
        Position::Geographic { latitude: y, longitude: x }
    } else {
        Position::Plane { x, y: -y }
    })
}

/// Some generators store plane coordinates as latitude and longitude.
fn flatten_if_off_the_globe(graph: &mut Graph) {
    let off = |position| matches!(position, Some(Position::Geographic { latitude, longitude }) if latitude.abs() > 90.0 || longitude.abs() > 360.0);
    let Some(node) = graph.nodes.iter().find(|node| off(node.position)) else { return };
    let id = excerpt(&node.id);
    graph.notes.push(format!(
        "the coordinates of node `{id}` are not on the globe, so none gives a delay"
    ));
    for node in &mut graph.nodes {
        if let Some(Position::Geographic { latitude, longitude }) = node.position {
            node.position = Some(Position::Plane { x: longitude, y: -latitude });
        }
    }
}

/// The haversine formula.
fn great_circle_km(ends: (Position, Position)) -> Option<f64> {
    let radians = |position| match position {
        Position::Geographic { latitude, longitude } => {
            Some((latitude.to_radians(), longitude.to_radians()))
        }
        Position::Plane { .. } => None,
    };
    let (a, b) = (radians(ends.0)?, radians(ends.1)?);
    let haversine = |angle: f64| libm::sin(angle / 2.0) * libm::sin(angle / 2.0);
    let h = haversine(b.0 - a.0) + libm::cos(a.0) * libm::cos(b.0) * haversine(b.1 - a.1);
    Some(2.0 * EARTH_RADIUS_KM * libm::asin(libm::sqrt(h.clamp(0.0, 1.0))))
}

/// Reads the many spellings of yes and no, and of `directed` and `undirected`.
pub(super) fn is_directed(value: &str, line: usize) -> Result<bool, Error> {
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "y" | "directed" => Ok(true),
        "0" | "false" | "no" | "n" | "undirected" | "mutual" => Ok(false),
        _ => {
            let cause = format!("`{}` does not say whether edges are directed", excerpt(value));
            Err(Error::new(cause, "write `true` or `false`").at(line))
        }
    }
}
