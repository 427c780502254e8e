//! The attribute names that files use, and what each one measures.

use std::rc::Rc;

use crate::LinkKey;
use crate::text::fold;
use crate::units::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Rate,
    /// Free text that may happen to state a rate.
    Caption,
    /// Whether a link is built.
    Status,
    Delay,
    RoundTrip,
    Jitter,
    Distance,
    Loss,
    LossBurst,
    Queue,
    Mtu,
    Uplink,
    Downlink,
    Label,
    Role,
    Latitude,
    Longitude,
    X,
    Y,
    Pair,
    /// A name that is not known, but sounds as if it bore on a link.
    Stray,
}

impl Field {
    /// The property of a link that this gives or bears on.
    pub(super) fn link_key(self) -> Option<LinkKey> {
        Some(match self {
            Self::Rate | Self::Caption | Self::Uplink | Self::Downlink => LinkKey::Rate,
            Self::Delay | Self::RoundTrip | Self::Distance => LinkKey::Delay,
            Self::Jitter => LinkKey::Jitter,
            Self::Loss => LinkKey::Loss,
            Self::LossBurst => LinkKey::LossBurst,
            Self::Queue => LinkKey::Queue,
            Self::Mtu => LinkKey::Mtu,
            _ => return None,
        })
    }
}

/// Names, folded, in order of precedence within a field. The third column is the unit that a name
/// implies by the convention of the one family of files that uses it.
const NAMES: &[(Field, &[&str], Option<&str>)] = &[
    (Field::Rate, &["linkspeedraw"], Some("bit/s")),
    (Field::Rate, &["rate", "datarate", "bitrate", "linkrate", "bandwidth", "linkbandwidth"], None),
    (Field::Rate, &["bw", "capacity", "linkcapacity", "linkspeed", "speed", "throughput"], None),
    (Field::Caption, &["linklabel", "linktype"], None),
    (Field::Status, &["linkstatus", "status"], None),
    (Field::Delay, &["delay", "latency", "linkdelay", "linklatency", "propagationdelay"], None),
    (Field::Delay, &["propdelay", "onewaydelay", "onewaylatency"], None),
    (Field::RoundTrip, &["rtt", "roundtriptime", "roundtrip", "avgrtt", "rttavg", "ping"], None),
    (Field::Jitter, &["jitter"], None),
    (Field::Distance, &["dist"], Some("km")),
    (Field::Distance, &["distance", "length"], None),
    (Field::Loss, &["loss", "packetloss", "lossrate", "packetlossrate", "lossprobability"], None),
    (Field::LossBurst, &["lossburst"], None),
    (Field::Queue, &["queue", "queuesize", "maxqueuesize"], None),
    (Field::Mtu, &["mtu"], None),
    (Field::Uplink, &["uplink", "hostbandwidthup"], None),
    (Field::Uplink, &["bandwidthup"], Some("KiB/s")),
    (Field::Downlink, &["downlink", "hostbandwidthdown"], None),
    (Field::Downlink, &["bandwidthdown"], Some("KiB/s")),
    (Field::Label, &["label", "name", "labelgraphicstext", "drawnlabel"], None),
    (Field::Role, &["role"], None),
    (Field::Latitude, &["latitude", "lat"], None),
    (Field::Longitude, &["longitude", "lon", "lng", "long"], None),
    (Field::X, &["x", "graphicsx", "positionx"], None),
    (Field::Y, &["y", "graphicsy", "positiony"], None),
    (Field::Pair, &["pos"], None),
];

/// Values are cut to this many bytes, as one default can be copied to every node.
const LONGEST_VALUE: usize = 500;
/// For the same reason, one node or edge keeps no more strays than this.
const MOST_STRAYS: usize = 8;

/// Equal for names that mean the same, and smaller for the one that takes precedence.
type Slot<'a> = (usize, bool, bool, Option<&'a str>);

/// What an attribute's name says.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) field: Field,
    /// The name as written.
    pub(super) name: Rc<str>,
    /// The entry of the table that it matched, and that entry's place.
    pub(super) stem: &'static str,
    rank: usize,
    /// The unit in the name, as in `Rate (Mbit/s)` or `delay_ms`.
    pub(super) unit: Option<Rc<str>>,
    pub(super) implied_unit: Option<&'static str>,
    /// Whether the attribute gives the unit of another, as `LinkSpeedUnits` does.
    names_unit: bool,
}

impl Key {
    fn slot(&self) -> Slot<'_> {
        let stray = (self.field == Field::Stray).then_some(&*self.name);
        (self.rank, self.names_unit, self.unit.is_none(), stray)
    }

    /// Like [`Self::new`], but keeps a name such as `max_latency`, so that a note can name it.
    pub(super) fn or_stray(name: &str) -> Option<Self> {
        const PARTS: [&str; 9] = [
            "bandwidth",
            "capacit",
            "throughput",
            "speed",
            "bps",
            "latenc",
            "delay",
            "jitter",
            "loss",
        ];
        Self::new(name).or_else(|| {
            let lower = Some(name).filter(|name| name.len() <= 100)?.to_lowercase();
            let mut words = lower.split(|c: char| !c.is_alphabetic());
            let sounds_so = PARTS.iter().any(|part| lower.contains(part))
                || words.any(|word| ["rate", "bw", "rtt", "weight"].contains(&word));
            sounds_so.then(|| Self {
                field: Field::Stray,
                name: name.trim().into(),
                stem: "",
                rank: usize::MAX,
                unit: None,
                implied_unit: None,
                names_unit: false,
            })
        })
    }

    /// `None` for a name that means nothing to a simulation.
    pub(super) fn new(name: &str) -> Option<Self> {
        let name = name.trim();
        let folded = if name.len() > 100 { String::new() } else { fold(name) };
        let stems =
            NAMES.iter().flat_map(|row| row.1.iter().map(move |stem| (row.0, *stem, row.2)));
        stems.enumerate().find_map(|(rank, (field, stem, implied_unit))| {
            let names_unit = matches!(folded.strip_prefix(stem)?, "unit" | "units");
            let mut letters = name.char_indices().filter(|(_, c)| c.is_alphanumeric());
            let (at, last) = letters.nth(stem.len() - 1)?;
            let suffix = if names_unit { "" } else { &name[at + last.len_utf8()..] };
            // In a name that is all capitals, `MBPS` can only be the usual Mbps.
            let shouted = suffix.contains("BPS") && !name.contains(char::is_lowercase);
            let unit = unit_in(
                field,
                &if shouted { suffix.replace("BPS", "bps") } else { suffix.to_owned() },
            )?;
            Some(Self { field, name: name.into(), stem, rank, unit, implied_unit, names_unit })
        })
    }
}

/// The unit that ends a name, if any; `None` if the ending makes it another name altogether.
fn unit_in(field: Field, suffix: &str) -> Option<Option<Rc<str>>> {
    let unit = suffix.trim_matches(|c: char| c.is_whitespace() || "_-.,:/()[]（）".contains(c));
    if unit.is_empty() {
        return Some(None);
    }
    let after_in = unit.split_once([' ', '_']).filter(|(word, _)| word.eq_ignore_ascii_case("in"));
    let unit = after_in.map_or(unit, |(_, unit)| unit).replace("_per_", "/").replace('_', "/");
    let known = match field {
        Field::Rate | Field::Uplink | Field::Downlink => Kind::Rate.accepts(&unit),
        Field::Delay | Field::RoundTrip | Field::Jitter => Kind::Duration.accepts(&unit),
        Field::Distance => super::quantity::kilometres_in(&unit).is_some(),
        Field::Loss => super::quantity::share_in(&unit).is_some(),
        Field::Mtu => Kind::Size.accepts(&unit),
        Field::Queue | Field::LossBurst => unit.eq_ignore_ascii_case("packets"),
        _ => return None,
    };
    // What stands in brackets is meant as a unit, so a wrong one must be reported.
    (known || suffix.trim_start().starts_with(['(', '['])).then(|| Some(unit.into()))
}

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub(super) key: Key,
    pub(super) value: Rc<str>,
    pub(super) line: usize,
}

/// The meaningful attributes of a graph, node or edge, in order of precedence.
#[derive(Clone, Debug, Default)]
pub(super) struct Attributes(Vec<Attribute>);

impl Attributes {
    pub(super) fn set(&mut self, name: &str, value: &str, line: usize) {
        if let Some(key) = Key::or_stray(name) {
            self.insert(key, value, line);
        }
    }

    /// Adds an attribute, in place of any earlier one of that name. A blank removes it.
    pub(super) fn insert(&mut self, key: Key, value: &str, line: usize) {
        const BLANKS: [&str; 10] =
            ["", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"];
        let value = cut(value);
        let blanks = if key.field == Field::Label { &BLANKS[..1] } else { &BLANKS };

        self.0.retain(|known| known.key.slot() != key.slot());
        let full = key.field == Field::Stray && self.all(Field::Stray).count() >= MOST_STRAYS;
        if !full && !blanks.iter().any(|blank| blank.eq_ignore_ascii_case(value)) {
            let at = self.0.partition_point(|known| known.key.slot() < key.slot());
            self.0.insert(at, Attribute { key, value: value.into(), line });
        }
    }

    pub(super) fn all(&self, field: Field) -> impl Iterator<Item = &Attribute> {
        self.0.iter().filter(move |known| known.key.field == field && !known.key.names_unit)
    }

    pub(super) fn first(&self, field: Field) -> Option<&Attribute> {
        self.all(field).next()
    }

    /// The unit that a companion such as `capacity_unit` gives to `key`.
    pub(super) fn unit_of(&self, key: &Key) -> Option<&str> {
        let companion =
            self.0.iter().find(|known| known.key.names_unit && known.key.rank == key.rank);
        companion.map(|companion| &*companion.value)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The companions that give units, and all the other attributes.
    pub(super) fn split_units(&self) -> (Self, Self) {
        let (units, others) = self.0.iter().cloned().partition(|known| known.key.names_unit);
        (Self(units), Self(others))
    }

    /// Adds those of the `others` that this lacks.
    pub(super) fn inherit(&mut self, others: &Self) {
        for other in &others.0 {
            if self.0.iter().all(|known| known.key.slot() != other.key.slot()) {
                self.insert(other.key.clone(), &other.value, other.line);
            }
        }
    }
}

/// Attributes to be set on others. Unlike [`Attributes`] it keeps blanks, which unset them.
#[derive(Clone, Default)]
pub(super) struct Changes(Vec<Attribute>);

impl Changes {
    pub(super) fn set(&mut self, key: Key, value: &str, line: usize) {
        self.0.retain(|known| known.key.slot() != key.slot());
        let strays = self.0.iter().filter(|known| known.key.field == Field::Stray);
        if key.field != Field::Stray || strays.count() < MOST_STRAYS {
            self.0.push(Attribute { key, value: cut(value).into(), line });
        }
    }

    pub(super) fn extend(&mut self, later: &Self) {
        later.0.iter().for_each(|change| self.set(change.key.clone(), &change.value, change.line));
    }

    pub(super) fn apply(&self, attributes: &mut Attributes) {
        for change in &self.0 {
            attributes.insert(change.key.clone(), &change.value, change.line);
        }
    }
}

fn cut(value: &str) -> &str {
    let value = value.trim();
    &value[..value.floor_char_boundary(LONGEST_VALUE)]
}
