//! Turns attributes into rates, delays and losses, and keeps count of those that it leaves unused.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::attributes::{Attribute, Attributes, Field};
use super::captions::rate_in_caption;
use super::dialect::Dialect;
use super::quantity;
use crate::limits::{MAX_DELAY_NS, MAX_RATE_BPS};
use crate::text::excerpt;
use crate::{Error, Graph, LinkKey, LinkSpec, units};

const OUTRANKED: &str = "another attribute says otherwise, and takes precedence";

/// A value, or why an attribute gives none.
type Reading<T> = Result<T, &'static str>;

pub(super) struct Values<'a> {
    graph: &'a Attributes,
    dialect: Dialect,
    /// By name and reason.
    unused: BTreeMap<(Rc<str>, &'static str), Unused>,
}

struct Unused {
    count: usize,
    first_line: usize,
    about: Option<LinkKey>,
}

impl<'a> Values<'a> {
    pub(super) fn new(graph: &'a Attributes, dialect: Dialect) -> Self {
        Self { graph, dialect, unused: BTreeMap::new() }
    }

    pub(super) fn link(&mut self, attributes: &Attributes) -> Result<LinkSpec, Error> {
        let delay = self.duration(attributes, Field::Delay)?;
        let half_trip = self.duration(attributes, Field::RoundTrip)?.map(|time| time / 2);
        if delay.zip(half_trip).is_some_and(|(delay, half)| delay != half) {
            self.leave_all(attributes, Field::RoundTrip, OUTRANKED);
        }
        let mut count = |field, range: RangeInclusive<f64>, whole: bool| {
            self.read(attributes, field, |number, unit| count(number, unit, &range, whole))
        };
        Ok(LinkSpec {
            loss_burst: count(Field::LossBurst, 1.0..=1e6, false)?,
            queue: count(Field::Queue, 1.0..=1e6, true)?.map(|queue| queue as usize),
            mtu: count(Field::Mtu, 68.0..=65_535.0, true)?.map(|mtu| mtu as usize),
            rate_bps: self.rate(attributes, Field::Rate)?,
            delay_ns: delay.or(half_trip),
            jitter_ns: self.jitter(attributes)?,
            loss: self.loss(attributes)?,
        })
    }

    pub(super) fn rate(
        &mut self,
        attributes: &Attributes,
        field: Field,
    ) -> Result<Option<u64>, Error> {
        self.first(attributes, field, |values, attribute| {
            let value = &attribute.value;
            // Names such as `OC-48` and `2x10G` are not a number and a unit.
            let named = !value.starts_with(|c: char| c.is_ascii_digit())
                || value.contains(['x', 'X', '×', '*']);
            if quantity::is_infinite(value) {
                return Ok(Ok(MAX_RATE_BPS));
            } else if named && let Some(rate) = rate_in_caption(value) {
                return Ok(Ok(rate));
            }
            let rate = values.measure(attributes, attribute, |number, unit| {
                let rate = units::parse_rate(&format!("{number} {}", quantity::rate_unit(unit)))?;
                at_most(rate, MAX_RATE_BPS, units::format_rate)
            })?;
            Ok(match rate {
                Ok(0) => Err("a rate of 0 was taken to mean that it is not known"),
                other => other,
            })
        })
    }

    pub(super) fn loss(&mut self, attributes: &Attributes) -> Result<Option<f64>, Error> {
        self.read(attributes, Field::Loss, loss)
    }

    fn duration(&mut self, attributes: &Attributes, field: Field) -> Result<Option<u64>, Error> {
        self.read(attributes, field, |number, unit| {
            let delay = units::parse_duration(&format!("{number} {unit}"))?;
            at_most(delay, MAX_DELAY_NS, units::format_duration)
        })
    }

    fn jitter(&mut self, attributes: &Attributes) -> Result<Option<u64>, Error> {
        if self.dialect.is_shadow() {
            self.leave_all(attributes, Field::Jitter, "Shadow, whose file this is, ignores it too");
            return Ok(None);
        }
        self.duration(attributes, Field::Jitter)
    }

    /// In km.
    pub(super) fn distance(&mut self, attributes: &Attributes) -> Result<Option<f64>, Error> {
        self.read(attributes, Field::Distance, |number, unit| {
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
    fn read<T: PartialEq>(
        &mut self,
        attributes: &Attributes,
        field: Field,
        convert: impl Fn(&str, &str) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.first(attributes, field, |values, it| values.measure(attributes, it, &convert))
    }

    /// The first of a field's attributes that gives a value. The others are left, unless they agree.
    fn first<T: PartialEq>(
        &mut self,
        attributes: &Attributes,
        field: Field,
        value: impl Fn(&Self, &Attribute) -> Result<Reading<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let mut found = None;
        for attribute in attributes.all(field) {
            match (value(self, attribute), &found) {
                (Ok(Err(why)), _) => self.leave(attribute, why),
                (Ok(Ok(value)), None) => found = Some(value),
                (Ok(Ok(value)), Some(first)) if value == *first => {}
                (_, Some(_)) => self.leave(attribute, OUTRANKED),
                (Err(error), None) => {
                    let cause = format!("in `{}`, {}", excerpt(&attribute.key.name), error.cause);
                    return Err(Error::new(cause, error.fix).at(attribute.line));
                }
            }
        }
        Ok(found)
    }

    fn measure<T>(
        &self,
        attributes: &Attributes,
        attribute: &Attribute,
        convert: impl Fn(&str, &str) -> Result<T, Error>,
    ) -> Result<Reading<T>, Error> {
        let key = &attribute.key;
        let parts = quantity::split(&attribute.value)?;
        // The Topology Zoo has speeds such as `34-45`, `10/100` and `<10`.
        let Some((number, unit)) =
            parts.filter(|(_, unit)| !unit.starts_with(['-', '/', '+', '–']))
        else {
            return Ok(Err("it is not one number"));
        };
        let unit = Some(unit.as_str())
            .filter(|unit| !unit.is_empty())
            .or(key.unit.as_deref())
            .or_else(|| attributes.unit_of(key).or(self.graph.unit_of(key)))
            .or(key.implied_unit)
            .or_else(|| self.dialect.bare_unit(key));
        Ok(match (unit, key.field) {
            (Some(unit), _) => Ok(convert(&number, unit)?),
            (None, Field::Distance) => {
                Err("it has no unit; write `10 km`, or end its name with `_km`")
            }
            (None, Field::Delay | Field::RoundTrip | Field::Jitter) => {
                Err("it has no unit; write `10 ms`, or end its name with `_ms`")
            }
            (None, _) => Err("it has no unit; write `10 Mbit/s`, or end its name with `_mbps`"),
        })
    }

    pub(super) fn leave(&mut self, attribute: &Attribute, why: &'static str) {
        let Attribute { key, line, .. } = attribute;
        let first = Unused { count: 0, first_line: *line, about: key.field.link_key() };
        self.unused.entry((key.name.clone(), why)).or_insert(first).count += 1;
    }

    pub(super) fn leave_all(&mut self, attributes: &Attributes, field: Field, why: &'static str) {
        attributes.all(field).for_each(|attribute| self.leave(attribute, why));
    }

    pub(super) fn note_unused(self, graph: &mut Graph) {
        const LISTED: usize = 40;
        let more = self.unused.len().saturating_sub(LISTED);
        for ((name, why), unused) in self.unused.into_iter().take(LISTED) {
            let places = match unused.count {
                1 => "on".to_owned(),
                count => format!("in {count} places from"),
            };
            let (name, line) = (excerpt(&name), unused.first_line);
            graph.note_on(
                unused.about,
                format!("`{name}` was not used {places} line {line}: {why}"),
            );
        }
        graph.notes.extend((more > 0).then(|| format!("{more} more attributes were not used")));
    }
}

fn count(number: &str, unit: &str, range: &RangeInclusive<f64>, whole: bool) -> Result<f64, Error> {
    let plain = ["", "b", "bytes", "p", "packets"].contains(&unit.to_lowercase().as_str());
    let fits = |value: &f64| plain && range.contains(value) && (!whole || value.fract() == 0.0);
    number.parse().ok().filter(fits).ok_or_else(|| {
        let cause = format!("`{}` is out of range", excerpt(format!("{number} {unit}").trim()));
        Error::new(cause, format!("give a number from {} to {}", range.start(), range.end()))
    })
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
