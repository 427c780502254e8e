//! The `[coding]` section of a scenario.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::values::{CoefficientBits, Size, display_as_written};

/// How packets are coded and forwarded.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Coding {
    /// Who combines packets.
    pub mode: Mode,
    /// How a node chooses what to send where.
    pub strategy: Strategy,
    /// Under [`Strategy::Registered`], which one.
    #[serde(skip)]
    registered: Option<String>,
    /// The neighbours to which a node sends each packet; 4 under `gossip`, or the strategy's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 100_000))]
    pub fanout: Option<u32>,
    /// The field that random codes are over.
    pub field: Field,
    /// Packets per generation.
    #[schemars(range(min = 1, max = 1024))]
    pub generation_size: u32,
    /// The width of the coefficients that a node draws: 1 to 64 bits, or "full".
    pub coefficient_bits: CoefficientBits,
    /// Whether receivers report what has arrived.
    pub feedback: bool,
    /// Without feedback, each link sends this multiple of its quota. Under `reed-solomon`, data and
    /// parity together are this multiple of the data; 2 by default.
    #[schemars(range(min = 0.01, max = 100.0))]
    pub redundancy: f64,
    /// File bytes per packet, for packets larger than the MTU: fragmented, and verified whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk_size: Option<Size>,
}

impl Default for Coding {
    fn default() -> Self {
        Self {
            mode: Mode::Recode,
            strategy: Strategy::Planned,
            registered: None,
            fanout: None,
            field: Field::Scalar,
            generation_size: 16,
            coefficient_bits: CoefficientBits::Narrow(8),
            feedback: true,
            redundancy: 1.0,
            chunk_size: None,
        }
    }
}

impl Coding {
    /// The strategy's name, as a scenario spells it.
    pub fn strategy_name(&self) -> String {
        match (self.strategy, &self.registered) {
            (Strategy::Registered, Some(name)) => name.clone(),
            (strategy, _) => strategy.to_string(),
        }
    }
}

/// [`Coding`] as it is written, with any strategy's name under one key. [`Strategy`] cannot hold
/// the name itself, as a variant with a field would break programs that cast it to a number.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Coding", default = "Coding::default", deny_unknown_fields)]
struct Written {
    mode: Mode,
    #[serde(skip)]
    strategy: Strategy,
    #[serde(rename = "strategy")]
    registered: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fanout: Option<u32>,
    field: Field,
    generation_size: u32,
    coefficient_bits: CoefficientBits,
    feedback: bool,
    redundancy: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    chunk_size: Option<Size>,
}

impl Serialize for Coding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = Self { registered: Some(self.strategy_name()), ..self.clone() };
        Written::serialize(&named, serializer)
    }
}

impl<'de> Deserialize<'de> for Coding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut coding = Written::deserialize(deserializer)?;
        coding.strategy = match coding.registered.as_deref() {
            None | Some("planned") => Strategy::Planned,
            Some("gossip") => Strategy::Gossip,
            Some(_) => Strategy::Registered,
        };
        coding.registered.take_if(|_| coding.strategy != Strategy::Registered);
        Ok(coding)
    }
}

/// Who combines packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Sources and relays.
    Recode,
    /// Sources only; relays forward coded packets.
    SourceOnly,
    /// Nobody.
    Routing,
    /// Sources add Reed-Solomon parity; relays forward shards as they are.
    ReedSolomon,
}

/// The field that random codes are over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Field {
    /// That of BLS12-381's scalars, which homomorphic signatures need.
    Scalar,
    /// GF(256), whose symbols are bytes.
    Gf256,
}

/// How a node chooses what to send where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Strategy {
    /// Follow flows that aim at the multicast capacity.
    Planned,
    /// Tell a few neighbours of each innovative packet.
    Gossip,
    /// Another of the registry's, which [`Coding::strategy_name`] names.
    #[serde(skip_deserializing)]
    Registered,
}

display_as_written!(Mode, Field, Strategy);
