//! The `[coding]` section of a scenario.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{CoefficientBits, Size, display_as_written};

/// How packets are coded and forwarded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Coding {
    /// Who combines packets.
    pub mode: Mode,
    /// How a node chooses what to send where.
    pub strategy: Strategy,
    /// Under `gossip`, the neighbours that hear of each innovative packet; 4 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 100_000))]
    pub fanout: Option<u32>,
    /// Packets per generation.
    #[schemars(range(min = 1, max = 1024))]
    pub generation_size: u32,
    /// The width of the coefficients that a node draws: 1 to 64 bits, or "full".
    pub coefficient_bits: CoefficientBits,
    /// Whether receivers report what has arrived.
    pub feedback: bool,
    /// Without feedback, each link sends this multiple of its quota.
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
            fanout: None,
            generation_size: 16,
            coefficient_bits: CoefficientBits::Narrow(8),
            feedback: true,
            redundancy: 1.0,
            chunk_size: None,
        }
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
}

display_as_written!(Mode, Strategy);
