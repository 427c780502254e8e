//! The schemes side by side, as they would run in the built-in scenario.

use morpho_coding::{Shape, Symbol};
use morpho_schemes::{Info, Registry, SchemeHandle, Sizes, Transfer};
use serde::Serialize;

use crate::{Error, ErrorKind, ScenarioFile, prepare::signs_plain_bytes};

/// One scheme's features and sizes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SchemeEntry {
    /// Its name, features and known weaknesses.
    #[serde(flatten)]
    pub info: Info,
    /// Whether relays can recode under it.
    pub survives_recoding: bool,
    /// The bytes of its signatures, per-generation material and keys, with one source.
    pub bytes: Sizes,
    /// The share of a data packet that is file, at the default MTU; `None` if no packet fits.
    pub payload_share: Option<f64>,
}

/// Every scheme in `registry`, sized for the butterfly at the default settings. A scheme over
/// plain bytes is sized under `routing`, and one that takes a single sink is given one.
pub fn catalogue(registry: &Registry) -> Result<Vec<SchemeEntry>, Error> {
    registry.iter().map(|scheme| entry(scheme, registry)).collect()
}

fn entry(scheme: &SchemeHandle, registry: &Registry) -> Result<SchemeEntry, Error> {
    let mut file = ScenarioFile::default();
    file.set(&format!("security.scheme='{}'", scheme.info().name))?.set("security.crypto=model")?;
    if signs_plain_bytes(scheme) {
        file.set("coding.mode=routing")?;
    }
    if scheme.info().undeniable {
        // A packet is the same under any modulus, and the usual one takes seconds to find.
        file.set("security.modulus_bits=256")?;
    }
    let budget = |file: &ScenarioFile| match file.prepare_with(registry)?.check() {
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
        checked => checked.map(Some),
    };
    let packet = match budget(&file)? {
        None => budget(file.set("topology.sinks=t1")?)?,
        packet => packet,
    };

    let symbols =
        packet.as_ref().map_or(1, |packet| packet.payload_bytes as usize / Symbol::FILE_BYTES);
    let shape = Shape::new(file.scenario()?.coding.generation_size as usize, symbols);
    let mut bytes = scheme.sizes(&Transfer::example(shape, 1));
    if let Some(packet) = &packet {
        bytes.signature = packet.signature_bytes as usize;
    }
    Ok(SchemeEntry {
        info: scheme.info().clone(),
        survives_recoding: !signs_plain_bytes(scheme),
        bytes,
        payload_share: packet.map(|packet| packet.payload_share),
    })
}
