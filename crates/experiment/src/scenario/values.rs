//! Values with a spelling of their own: quantities with units, names, widths and peers.

use std::{borrow::Cow, fmt};

use morpho_topology::{LinkKey, units};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use serde_json::{Value as Json, json};

use super::{choices::meant, patterns};

/// A year. Sums of such times stay far inside 64 bits of nanoseconds.
pub(super) const LONGEST_NS: u64 = 365 * 86_400 * 1_000_000_000;
const FASTEST_BPS: u64 = 1_000_000_000_000_000;

/// A rate, written like `"10 Mbit/s"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate {
    /// Bits per second.
    pub bps: u64,
}

/// A stretch of simulated time, written like `"1 ms"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration {
    /// Nanoseconds.
    pub nanos: u64,
}

/// An amount of data, written like `"1 MB"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// Bytes.
    pub bytes: u64,
}

/// One name or a list of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names(pub Vec<String>);

/// The width of the coefficients that a coding node draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CoefficientBits {
    /// Non-zero integers of this many bits, from 1 to 64.
    Narrow(u8),
    /// Whole field elements.
    Full,
}

/// How many neighbours each node of an overlay has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peers {
    /// At least this many.
    AtLeast(u32),
    /// Every other node.
    All,
}

/// Which keys of `[links]` win over a topology file.
pub(super) enum Overrides {
    All(bool),
    Keys(Vec<String>),
}

fn text(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), str::to_string)
}

impl Rate {
    fn read(json: &Json) -> Result<Self, String> {
        match units::parse_rate(&text(json)).map_err(|error| error.to_string())? {
            bps @ 1..=FASTEST_BPS => Ok(Self { bps }),
            _ => Err(format!("a rate is from 1 bit/s to {}", Self { bps: FASTEST_BPS })),
        }
    }

    fn write(&self) -> Json {
        units::format_rate(self.bps).into()
    }
}

impl Duration {
    fn read(json: &Json) -> Result<Self, String> {
        match units::parse_duration(&text(json)).map_err(|error| error.to_string())? {
            nanos @ ..=LONGEST_NS => Ok(Self { nanos }),
            _ => Err("a duration is at most 365 days".into()),
        }
    }

    fn write(&self) -> Json {
        units::format_duration(self.nanos).into()
    }
}

impl Size {
    fn read(json: &Json) -> Result<Self, String> {
        let bytes = units::parse_size(&text(json)).map_err(|error| error.to_string())?;
        Ok(Self { bytes })
    }

    fn write(&self) -> Json {
        units::format_size(self.bytes).into()
    }
}

impl Names {
    pub(super) fn none() -> Self {
        Self(Vec::new())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn read(json: &Json) -> Result<Self, String> {
        let items = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
        // Many graph files number their nodes.
        let is_name = |item: &Json| item.is_string() || item.is_i64() || item.is_u64();
        if items.is_empty() || !items.iter().all(is_name) {
            return Err("it takes a name in quotes, or a list of one or more".into());
        }
        Ok(Self(items.iter().map(text).collect()))
    }

    fn write(&self) -> Json {
        match &self.0[..] {
            [name] => json!(name),
            names => json!(names),
        }
    }
}

impl CoefficientBits {
    fn read(json: &Json) -> Result<Self, String> {
        let text = text(json).trim().to_lowercase();
        match text.parse() {
            Ok(bits @ 1..=64) => Ok(Self::Narrow(bits)),
            _ if text == "full" => Ok(Self::Full),
            _ => Err(format!("it takes 1 to 64 or \"full\", not `{text}`")),
        }
    }

    fn write(&self) -> Json {
        match self {
            Self::Narrow(bits) => json!(bits),
            Self::Full => json!("full"),
        }
    }
}

impl Peers {
    fn read(json: &Json) -> Result<Self, String> {
        let text = text(json).trim().to_lowercase();
        match text.parse() {
            Ok(count @ 1..) => Ok(Self::AtLeast(count)),
            _ if text == "all" => Ok(Self::All),
            _ => Err(format!("it takes a whole number from 1, or \"all\", not `{text}`")),
        }
    }

    fn write(&self) -> Json {
        match self {
            Self::AtLeast(count) => json!(count),
            Self::All => json!("all"),
        }
    }
}

impl Overrides {
    fn names() -> Vec<&'static str> {
        LinkKey::ALL.iter().map(|key| key.name()).collect()
    }

    fn read(json: &Json) -> Result<Self, String> {
        if let Ok(wins) = text(json).trim().to_lowercase().parse() {
            return Ok(Self::All(wins));
        }
        let key = |item: &Json| {
            let (text, names) = (text(item), Self::names());
            meant(text.trim(), &names).map(String::from).ok_or_else(|| {
                format!("it takes true, false or a list of {}, not `{text}`", names.join(", "))
            })
        };
        let items = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
        items.iter().map(key).collect::<Result<_, _>>().map(Self::Keys)
    }

    fn write(&self) -> Json {
        match self {
            Self::All(wins) => json!(wins),
            Self::Keys(keys) => json!(keys),
        }
    }
}

pub(super) type Checker = fn(&Json) -> Result<(), String>;

/// Gives each value its serde, schema and display forms, from its `read` and `write`.
macro_rules! written_values {
    ($($value:ident, $title:literal, { $($schema:tt)* };)*) => {
        $(
            impl Serialize for $value {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    self.write().serialize(serializer)
                }
            }

            impl<'de> Deserialize<'de> for $value {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    Self::read(&Json::deserialize(deserializer)?).map_err(D::Error::custom)
                }
            }

            impl JsonSchema for $value {
                fn schema_name() -> Cow<'static, str> {
                    stringify!($value).into()
                }

                fn json_schema(_: &mut SchemaGenerator) -> Schema {
                    json_schema!({ "title": $title, $($schema)* })
                }
            }

            impl fmt::Display for $value {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.pad(&text(&self.write()))
                }
            }
        )*

        /// The check of the value whose schema has this title.
        pub(super) fn checker(title: &str) -> Option<Checker> {
            match title {
                $($title => Some(|json| $value::read(json).map(drop)),)*
                _ => None,
            }
        }
    };
}

written_values! {
    Rate, "A rate", { "type": "string", "examples": ["10 Mbit/s"] };
    Duration, "A duration", { "type": ["string", "integer"], "minimum": 0, "maximum": 0, "examples": ["1 ms"] };
    Size, "A size", { "type": ["string", "integer"], "minimum": 0, "examples": ["1 MB"] };
    Names, "One name or several", { "type": ["string", "integer", "array"], "minItems": 1, "items": { "type": ["string", "integer"] } };
    CoefficientBits, "A coefficient width", { "type": ["integer", "string"], "minimum": 1, "maximum": 64, "pattern": patterns::whole_or("full") };
    Peers, "A number of peers", { "type": ["integer", "string"], "minimum": 1, "pattern": patterns::whole_or("all") };
    Overrides, "All keys, none, or some", {
        "type": ["boolean", "string", "array"],
        "pattern": patterns::choices(["true", "false"].into_iter().chain(Overrides::names())),
        "items": { "type": "string", "pattern": patterns::choices(Overrides::names()), "examples": Overrides::names() }
    };
}

/// Shows each choice as a scenario spells it.
macro_rules! display_as_written {
    ($($choice:ty),*) => {$(
        impl std::fmt::Display for $choice {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
pub(crate) use display_as_written;
