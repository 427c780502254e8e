//! One measured figure.

use serde::{Deserialize, Serialize};

use super::timing::{median, rounded};

/// A family of shapes to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Workload {
    /// The default packet: generations of 16, and 41 symbols. Batches span generations.
    Packet,
    /// Packet length against generation size, whatever the MTU, as in Hondelink (2022). A batch is
    /// one generation.
    Grid,
    /// The default packet, with several sources mixed in a generation.
    Signers,
    /// Ten sources of 16 one-symbol messages, under 32-bit coefficients, as in Aranha and Pagnin
    /// (2019). Its batch of one is their verification, which hashes every label.
    AranhaPagnin,
    /// 1024 source packets of which some are bad, verified singly and in one batch, as in Ferrara
    /// et al. (2009).
    Invalid,
    /// A sum of 8-bit readings under 8-bit weights, as in Carnemolla, Catalano, Di Raimondo and
    /// Savasta.
    WeightedSum,
    /// The variance of such readings: the sum of their squares and the square of their sum.
    Variance,
    /// One tag on each generation: making, confirming and denying it at the default level and
    /// modulus, and the tables of Oswald (2005).
    Undeniable,
}

/// What is timed. Each figure is per packet, or for a function, per dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Operation {
    /// Signing a source's rows, up to 16 together, and sealing them, with announcing the generation.
    /// For a function, opening a dataset and signing all its readings.
    Sign,
    /// Opening and verifying a source's row alone, with its share of admitting the generation.
    VerifySource,
    /// Opening and verifying a mix of all rows alone, with the generation's hashes cached.
    VerifyCoded,
    /// Opening and verifying a batch with nothing cached: material and row hashes are included.
    VerifyBatch,
    /// Combining a generation's worth of signatures into one, and sealing it.
    Combine,
    /// Making the keys for one function.
    KeyGen,
    /// Parsing the signed readings, and computing a function's outputs and proof.
    Evaluate,
    /// What a sink does once for a function, whatever the dataset.
    Prepare,
    /// Parsing and verifying a function's proof.
    Verify,
    /// Making the key that serves every function of one shape.
    KeyGenGeneral,
    /// Evaluating with that key.
    EvaluateGeneral,
    /// Preparing with that key.
    PrepareGeneral,
    /// Both sides of a confirmation, for each claim in it.
    Confirm,
    /// Both sides of a denial.
    Deny,
    /// A line of one of Oswald's tables.
    Table,
    /// Hashing one label to G1.
    Hash,
}

impl Workload {
    /// The name in saved results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Packet => "packet",
            Self::Grid => "grid",
            Self::Signers => "signers",
            Self::AranhaPagnin => "aranha-pagnin",
            Self::Invalid => "invalid",
            Self::WeightedSum => "weighted-sum",
            Self::Variance => "variance",
            Self::Undeniable => "undeniable",
        }
    }
}

impl Operation {
    /// The name in saved results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sign => "sign",
            Self::VerifySource => "verify-source",
            Self::VerifyCoded => "verify-coded",
            Self::VerifyBatch => "verify-batch",
            Self::Combine => "combine",
            Self::KeyGen => "key-gen",
            Self::Evaluate => "evaluate",
            Self::Prepare => "prepare",
            Self::Verify => "verify",
            Self::KeyGenGeneral => "key-gen-general",
            Self::EvaluateGeneral => "evaluate-general",
            Self::PrepareGeneral => "prepare-general",
            Self::Confirm => "confirm",
            Self::Deny => "deny",
            Self::Table => "table",
            Self::Hash => "hash",
        }
    }
}

/// One operation of one scheme at one shape. It is flat, so it is also a line of CSV.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The scheme's name.
    pub scheme: String,
    /// Where the shape comes from.
    pub workload: Workload,
    /// What was timed.
    pub operation: Operation,
    /// Payload symbols in a packet.
    pub symbols: usize,
    /// Rows in a generation, or readings in a dataset.
    pub generation_size: usize,
    /// Sources mixed in a generation.
    pub signers: usize,
    /// Packets verified together; 1 for the other operations.
    pub batch: usize,
    /// The percentage of packets that were bad.
    pub invalid_percent: usize,
    /// How many rounds were measured.
    pub samples: usize,
    /// Their median, in microseconds per packet.
    pub median_us: f64,
    /// The fastest.
    pub min_us: f64,
    /// The slowest.
    pub max_us: f64,
    /// What the plan's profile charges for the same work; 0 in a table, and on arkworks.
    pub metered_us: f64,
    /// Miller loops per packet.
    pub pairings: f64,
    /// The signature's size on the wire.
    pub signature_bytes: usize,
    /// The scheme's known forgery, so that no table shows it unlabelled.
    pub known_forgery: Option<String>,
    /// The scheme's caveat, likewise.
    pub caveat: Option<String>,
    /// The readings in the dataset, for a function.
    pub readings: Option<usize>,
    /// The size of a function's proof, of a combined signature on arkworks, or of a challenge.
    pub proof_bytes: Option<usize>,
    /// The size of the keys for evaluating and verifying.
    pub key_bytes: Option<u64>,
    /// The median time of one whole pairing in the same rounds, for comparing machines.
    pub pairing_us: Option<f64>,
    /// The curve, if the scheme ran on arkworks. Without one, it ran as in a transfer.
    pub curve: Option<String>,
    /// The number of the table in Oswald (2005).
    pub table: Option<u8>,
    /// The line of that table.
    pub case: Option<String>,
    /// The mean iterations of its main loop, if it has one.
    pub iterations: Option<f64>,
}

impl Row {
    /// A row of some samples, of which all else is one, zero or absent.
    pub(super) fn timed(
        (scheme, workload): (&str, Workload),
        operation: Operation,
        times_us: &[f64],
    ) -> Self {
        Self {
            scheme: scheme.into(),
            workload,
            operation,
            symbols: 1,
            generation_size: 1,
            signers: 1,
            batch: 1,
            invalid_percent: 0,
            samples: times_us.len(),
            median_us: median(times_us),
            min_us: rounded(times_us.iter().copied().fold(f64::INFINITY, f64::min)),
            max_us: rounded(times_us.iter().copied().fold(0.0, f64::max)),
            metered_us: 0.0,
            pairings: 0.0,
            signature_bytes: 0,
            known_forgery: None,
            caveat: None,
            readings: None,
            proof_bytes: None,
            key_bytes: None,
            pairing_us: None,
            curve: None,
            table: None,
            case: None,
            iterations: None,
        }
    }
}
