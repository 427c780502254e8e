//! `bon09`: the scheme NCS1 of Boneh, Freeman, Katz and Waters (2009), as Hondelink (2022) states
//! it. Secure under co-CDH in the random oracle model.
//!
//! ```text
//! M       = sum_i u_i * H(id, i) + sum_j v_j * g_j
//! Sign    s = sk * M
//! Verify  e(s, Q) = e(M, pk)
//! Batch   e(S[s], Q) = sum over keys of e(S[M], pk)
//! ```
//!
//! The signer makes the generators g_j itself and keeps their logarithms, so that signing takes
//! the same time for any n. `zha18`, `lin17` and `lin21` build on this file.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream};
use morpho_curve::{Backend, FixedBases, G1, G2, Hashed, Prepared, Secret};

use super::hashed::used;
use super::keys::{
    G1_BYTES, G2_BYTES, Own, PublicKey, SCALAR_BYTES, Secrets, is_aggregate, own_generators,
};
use super::{Batch, HashedPoints, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported};

const NAME: &str = "bon09";

pub(super) struct Bon09;

impl Scheme for Bon09 {
    fn info(&self) -> Info {
        Info {
            summary: "one BLS-like signature over hashed rows and payload generators",
            citation: "Boneh, Freeman, Katz and Waters 2009",
            assumption: "co-CDH",
            security_model: "random oracle",
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::new(1, 0)
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let symbols = transfer.shape.symbols;
        let public_key = G2_BYTES + symbols * G1_BYTES;
        Sizes::new(G1_BYTES, public_key, (1 + symbols) * SCALAR_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (dealt, fingerprints) = Dealt::<B>::new(NAME, transfer);
        Ok(Keys::new(fingerprints, move |node| dealt.party(node)))
    }
}

pub(super) struct SecretKey {
    pub(super) key: Secret,
    logarithms: Vec<Secret>,
}

/// What every node knows.
pub(super) struct Directory<B: Backend> {
    pub(super) generator: Prepared<B>,
    /// Each signer's key and payload generators.
    pub(super) signers: Vec<(PublicKey<B>, FixedBases<B>)>,
}

/// The keys of all sources.
pub(super) struct Dealt<B: Backend> {
    scheme: &'static str,
    secrets: Secrets<SecretKey>,
    directory: Arc<Directory<B>>,
}

impl<B: Backend> Dealt<B> {
    /// Also gives the keys' fingerprints.
    pub(super) fn new(scheme: &'static str, transfer: &Transfer) -> (Self, Vec<Vec<u8>>) {
        let mut fingerprints = Vec::new();
        let (secrets, signers) = Secrets::generate(scheme, transfer, |_, stream| {
            let key = Secret::random(stream);
            let public = PublicKey::new(&key);
            let mut fingerprint = public.fingerprint();
            let symbols = transfer.shape.symbols;
            let (logarithms, columns) = own_generators(symbols, stream, &mut fingerprint);
            fingerprints.push(fingerprint);
            (SecretKey { key, logarithms }, (public, columns))
        });
        let generator = Prepared::lasting(&G2::<B>::generator());
        let dealt = Self { scheme, secrets, directory: Arc::new(Directory { generator, signers }) };
        (dealt, fingerprints)
    }

    pub(super) fn party(&self, node: usize) -> Bon09Party<B> {
        Bon09Party {
            directory: self.directory.clone(),
            own: self.secrets.of(node),
            rows: HashedPoints::new(self.scheme),
        }
    }
}

/// sk * M for each packet, given the payload's part of each M.
pub(super) fn sign_all<B: Backend>(
    rows: &mut HashedPoints<B>,
    generation: &Generation,
    packets: &[&CodedPacket],
    payloads: Vec<G1<B>>,
    key: &Secret,
    meter: &mut Meter,
) -> std::vec::IntoIter<G1<B>> {
    rows.prepare(
        generation,
        packets.iter().flat_map(|packet| used(0, packet.coefficients())),
        meter,
    );
    let terms = |packet: &&CodedPacket| rows.terms(generation, 0, packet.coefficients(), meter);
    let terms: Vec<_> = packets.iter().map(terms).collect();
    let messages = Hashed::sums(terms.into_iter().zip(payloads), meter);
    G1::<B>::all_times_secret(&messages, key, meter).into_iter()
}

/// S\[M\] for the packets of one session: one sum over all their rows, and one over the columns.
pub(super) fn message<B: Backend>(
    session: Batch<B>,
    rows: &mut HashedPoints<B>,
    columns: &FixedBases<B>,
    meter: &mut Meter,
) -> G1<B> {
    let (mut row_terms, mut packets) = (Vec::new(), Vec::new());
    for part in session.generations() {
        let packet = part.packet(meter);
        row_terms.extend(rows.terms(part.generation(), 0, packet.coefficients(), meter));
        packets.push(packet);
    }
    Hashed::msm(row_terms, meter).plus(&columns.payload_sum(&packets, meter), meter)
}

pub(super) struct Bon09Party<B: Backend> {
    pub(super) directory: Arc<Directory<B>>,
    pub(super) own: Own<SecretKey>,
    pub(super) rows: HashedPoints<B>,
}

impl<B: Backend> Party<B> for Bon09Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (position, secret) = self.own.in_generation(generation)?;
        let (_, bases) = &self.directory.signers[generation.signer(position)];
        let columns = bases.sums_by_logarithms(&secret.logarithms, packets, meter);
        let signatures = sign_all(&mut self.rows, generation, packets, columns, &secret.key, meter);
        Some(signatures.map(|signature| Slots::new([signature], [])).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let mut messages = Vec::new();
        for session in batch.sessions() {
            let (key, columns) = &self.directory.signers[session.generation().session];
            let message = message(session, &mut self.rows, columns, meter);
            messages.push((message, key.prepared.clone()));
        }
        is_aggregate(batch.g1(0, meter), &self.directory.generator, &messages, meter)
    }

    fn forget(&mut self, generation: u32) {
        self.rows.forget(generation);
    }
}
