//! What everyone knows about a transfer before it starts, and the ids of its generations.

use std::ops::Range;

use morpho_coding::{Meter, Op, Shape, Stream};
use morpho_curve::Label;
use sha2::{Digest, Sha256};

use crate::{Info, Unsupported};

/// A transfer's public description, handed out with the keys like a torrent file.
/// Nodes are named by their index in [`node_ids`](Self::node_ids).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// Fixes every key, and the file's nonce.
    pub seed: u64,
    /// The dimensions of every generation.
    pub shape: Shape,
    /// The most packets that a source adds to a generation's rows, in the slots after them.
    pub parity: usize,
    /// Generations in all sessions together.
    pub generations: u32,
    /// The length of each source's file.
    pub file_bytes: u64,
    /// Generation g belongs to session `g % sessions.len()`, which lists each of its sources with
    /// the rows that it owns. Sources that mix share one session; otherwise each has its own.
    pub sessions: Vec<Vec<(usize, Range<usize>)>>,
    /// Every node's identity.
    pub node_ids: Vec<String>,
    /// The nodes that decode.
    pub sinks: Vec<usize>,
    /// The nodes that sources send to directly, which designated schemes make their combiners.
    pub combiners: Vec<usize>,
    /// The nodes that verify, and so hold any key that verifying takes.
    pub verifiers: Vec<usize>,
    /// Members of a group or ring; by default, the sources.
    pub group_size: Option<usize>,
    /// The most links that a packet crosses, which bounds a signed path.
    pub max_hops: usize,
    /// The security level of undeniable tags, in bits; by default 40.
    pub level: Option<u32>,
    /// The bits of their modulus; by default 2048.
    pub modulus_bits: Option<u32>,
}

impl Transfer {
    /// A small transfer for tests and tables: `sources` sources, numbered from 0, which share the
    /// rows of one session evenly; then a combiner, a relay and a sink, which all verify.
    pub fn example(shape: Shape, sources: usize) -> Self {
        let boundary = |source: usize| source * shape.generation_size / sources;
        let session = (0..sources).map(|source| (source, boundary(source)..boundary(source + 1)));
        let others = ["combiner", "relay", "sink"].map(String::from);
        Self {
            seed: 1,
            shape,
            parity: 0,
            generations: 1 << 16,
            file_bytes: 1_000_000,
            sessions: vec![session.collect()],
            node_ids: (0..sources).map(|k| format!("s{k}")).chain(others).collect(),
            sinks: vec![sources + 2],
            combiners: vec![sources],
            verifiers: (sources..sources + 3).collect(),
            group_size: None,
            max_hops: 3,
            level: None,
            modulus_bits: None,
        }
    }

    /// How many sources are mixed in each generation: t.
    pub fn sources_per_generation(&self) -> usize {
        self.sessions.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The most rows that one source owns in a generation.
    pub fn rows_per_source(&self) -> usize {
        let rows = self.sessions.iter().flatten().map(|(_, rows)| rows.len());
        rows.max().unwrap_or(0)
    }

    /// The source nodes, session by session. A source's place in this order is its *signer* number.
    pub fn signers(&self) -> impl Iterator<Item = usize> {
        self.sessions.iter().flatten().map(|(node, _)| *node)
    }

    /// The stream from which a scheme draws the keys of one holder. A key so made serves one
    /// scheme and one purpose.
    pub fn key_stream(&self, scheme: &str, purpose: &str, holder: usize) -> Stream {
        Stream::new(self.seed, &format!("key/{scheme}/{purpose}"), holder as u64)
    }

    /// Refuses a description that contradicts itself or the scheme.
    pub(crate) fn check(&self, info: &Info) -> Result<(), Unsupported> {
        let refuse = |reason: &str, remedy: &str| Err(Unsupported::new(reason, remedy));
        let mixed = self.sources_per_generation();
        if mixed == 0 || self.sessions.iter().any(|session| session.len() != mixed) {
            return refuse(
                "the sessions have no sources, or differ in how many",
                "put all sources in one session, or each in its own",
            );
        }
        if mixed > 1 && !info.multi_source {
            let reason = format!("`{}` cannot mix several sources in a generation", info.name);
            return refuse(&reason, "give each source its own generations");
        }
        if self.shape.symbols == 0 {
            return refuse("packets have no payload", "allow at least one symbol");
        }
        let follow = |next: usize, (_, rows): &(usize, Range<usize>)| {
            (rows.start == next && !rows.is_empty()).then_some(rows.end)
        };
        let covers_all = |session: &Vec<_>| {
            session.iter().try_fold(0, follow) == Some(self.shape.generation_size)
        };
        if !self.sessions.iter().all(covers_all) {
            return refuse(
                "the sources of a generation must each own some rows, in order, and all rows together",
                "make the generation size at least the number of sources",
            );
        }
        let mut signers: Vec<usize> = self.signers().collect();
        signers.sort_unstable();
        let listed = [&signers, &self.sinks, &self.combiners, &self.verifiers];
        let unknown = |&node: &usize| node >= self.node_ids.len();
        if listed.into_iter().flatten().any(unknown) || !signers.is_sorted_by(|a, b| a < b) {
            return refuse(
                "the transfer names a node that does not exist, or a source twice",
                "list each source once, and only nodes that have an id",
            );
        }
        Ok(())
    }
}

/// One generation of a transfer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Generation<'a> {
    /// Its number.
    pub index: u32,
    /// The hash of its descriptor, which binds a signature to the scheme, the shape, the file, this
    /// number, and the sources with their keys and rows.
    pub id: [u8; 32],
    /// The session that it belongs to.
    pub session: usize,
    /// Its source nodes, with the rows that each owns.
    pub sources: &'a [(usize, Range<usize>)],
}

impl Generation<'_> {
    /// The signer number of the source at `position` in [`sources`](Self::sources).
    pub fn signer(&self, position: usize) -> usize {
        self.session * self.sources.len() + position
    }

    /// The position of `node` in [`sources`](Self::sources), if it is one.
    pub fn position_of(&self, node: usize) -> Option<usize> {
        self.sources.iter().position(|(source, _)| *source == node)
    }

    /// A hash input that starts with this generation's id.
    pub fn label(&self, scheme: &'static str, purpose: &'static str) -> Label {
        Label::new(scheme, purpose).bytes(&self.id)
    }
}

/// A transfer bound to a scheme and its keys. Every node computes generation ids from this, and
/// never takes one from a packet.
#[derive(Debug)]
pub struct Descriptor {
    pub(crate) transfer: Transfer,
    nonce: [u8; 16],
    public_keys: Vec<Vec<u8>>,
    /// The hash of all but the generation's number, for each session.
    sessions: Vec<[u8; 32]>,
}

impl Descriptor {
    /// `public_keys` holds each signer's key, in an encoding that is the same under both backends.
    pub(crate) fn new(scheme: &'static str, transfer: &Transfer, public_keys: &[Vec<u8>]) -> Self {
        let mut nonce = [0; 16];
        Stream::new(transfer.seed, "file nonce", 0).fill(&mut nonce);
        let common = Label::new(scheme, "descriptor")
            .number(transfer.shape.symbols as u64)
            .number(transfer.shape.generation_size as u64)
            .bytes(&nonce)
            .number(transfer.generations.into());
        let mut keys = public_keys.iter();
        let hash = |sources: &Vec<(usize, Range<usize>)>| {
            let mut label = common.clone().number(sources.len() as u64);
            for ((node, rows), key) in sources.iter().zip(&mut keys) {
                label = label
                    .bytes(transfer.node_ids[*node].as_bytes())
                    .bytes(&Sha256::digest(key))
                    .number(rows.len() as u64)
                    .number(transfer.file_bytes);
            }
            label.digest(&mut Meter::new())
        };
        let sessions = transfer.sessions.iter().map(hash).collect();
        Self { transfer: transfer.clone(), nonce, public_keys: public_keys.to_vec(), sessions }
    }

    /// The transfer that the keys were dealt for.
    pub fn transfer(&self) -> &Transfer {
        &self.transfer
    }

    /// What keeps the ids of two transfers with the same keys apart.
    pub fn nonce(&self) -> [u8; 16] {
        self.nonce
    }

    /// The key of each of [`Transfer::signers`], as it enters the ids.
    pub fn public_keys(&self) -> &[Vec<u8>] {
        &self.public_keys
    }

    /// The generation with this number, if the transfer has one.
    pub fn generation(&self, index: u32, meter: &mut Meter) -> Option<Generation<'_>> {
        if index >= self.transfer.generations {
            return None;
        }
        let session = index as usize % self.sessions.len();
        meter.record(Op::Sha256Block, 1);
        let id =
            Sha256::new().chain_update(self.sessions[session]).chain_update(index.to_le_bytes());
        Some(Generation {
            index,
            id: id.finalize().into(),
            session,
            sources: &self.transfer.sessions[session],
        })
    }
}
