//! `transfer.json`: what nodes know of a transfer and its packets do not say, for whoever reads a
//! capture.

use morpho_coding::Meter;
use morpho_node::Protocol;
use morpho_schemes::Descriptor;
use serde::Serialize;

use super::measure::hex;
use crate::Scenario;
use crate::scenario::{CoefficientBits, Crypto, Field, Mode};

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct TransferFile<'a> {
    format: u32,
    version: &'a str,
    scheme: &'a str,
    crypto: Crypto,
    nodes: Vec<&'a str>,
    /// An aggregate has none of this.
    #[serde(flatten)]
    packets: Option<Packets>,
    #[serde(flatten)]
    keys: Option<Keys<'a>>,
    accountability: Option<Accountability<'a>>,
}

#[derive(Serialize)]
struct Packets {
    mode: Mode,
    field: Field,
    seed: u64,
    coefficient_bits: CoefficientBits,
    generation_size: usize,
    coefficient_width: usize,
    payload: &'static str,
    payload_bytes: usize,
    signature_bytes: usize,
}

#[derive(Serialize)]
struct Keys<'a> {
    symbols: usize,
    file_bytes: u64,
    nonce: String,
    sessions: Vec<Vec<Source<'a>>>,
    generations: Vec<Generation>,
}

#[derive(Serialize)]
struct Source<'a> {
    node: &'a str,
    rows: usize,
    public_key: String,
}

#[derive(Serialize)]
struct Generation {
    id: String,
    filled_rows: usize,
}

#[derive(Serialize)]
struct Accountability<'a> {
    scheme: &'a str,
    signature_bytes: usize,
    public_keys: Vec<String>,
}

pub(super) fn text(scenario: &Scenario, protocol: &Protocol) -> String {
    let (security, coding, layout) = (&scenario.security, &scenario.coding, protocol.layout());
    let packets = scenario.aggregate.is_none().then(|| Packets {
        mode: coding.mode,
        field: coding.field,
        seed: scenario.seed,
        coefficient_bits: coding.coefficient_bits,
        generation_size: layout.shape.generation_size,
        coefficient_width: layout.coefficient_width,
        payload: if layout.shape.symbols > 0 { "symbols" } else { "bytes" },
        payload_bytes: layout.payload().len(),
        signature_bytes: layout.signature_bytes,
    });
    let hops = security.accountability.as_deref().zip(protocol.hop_public_keys());
    crate::json::to_text(&TransferFile {
        format: FORMAT,
        version: crate::VERSION,
        scheme: &security.scheme,
        crypto: security.crypto,
        nodes: protocol.network().nodes.iter().map(|node| node.id.as_str()).collect(),
        packets,
        keys: protocol.descriptor().map(|descriptor| keys(descriptor, protocol)),
        accountability: hops.map(|(scheme, keys)| Accountability {
            scheme,
            signature_bytes: layout.accountability_bytes,
            public_keys: keys.iter().map(|key| hex(key)).collect(),
        }),
    })
}

fn keys<'a>(descriptor: &'a Descriptor, protocol: &Protocol) -> Keys<'a> {
    let (transfer, mut public_keys) = (descriptor.transfer(), descriptor.public_keys().iter());
    let sessions = transfer.sessions.iter().map(|session| {
        let sources = session.iter().zip(&mut public_keys).map(|((node, rows), key)| Source {
            node: &transfer.node_ids[*node],
            rows: rows.len(),
            public_key: hex(key),
        });
        sources.collect()
    });
    let generations = (0..).map_while(|index| descriptor.generation(index, &mut Meter::new()));
    Keys {
        symbols: transfer.shape.symbols,
        file_bytes: transfer.file_bytes,
        nonce: hex(&descriptor.nonce()),
        sessions: sessions.collect(),
        generations: generations
            .map(|it| Generation { id: hex(&it.id), filled_rows: protocol.filled_rows(it.index) })
            .collect(),
    }
}
