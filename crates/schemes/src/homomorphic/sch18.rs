//! `sch18`: the context-hiding multi-key scheme of Schabhüser, Butin and Buchmann (2018), as
//! Hondelink (2022) states it. Its proof assumes DL, DDH and FDHI, in the standard model.
//!
//! ```text
//! Key     y, Y = y * Q; for each own row x_i, T_i = x_i * e(P, Q); z and Z as in sch17
//! V       = sum_j v_j * g_j
//! Sign    source k, row i, with a and s random:
//!         A_k = ((x_i + a) * P + y * V) / z    C_k = s * P + V
//!         R   = (a - y * s) * P                S   = -s * Q
//! E1      sum_k e(A_k, Z_k) = sum_i u_i * T_i + sum_k e(C_k, Y_k) + e(R, Q)
//! E2      e(P, S) + e(sum_k C_k, Q) = e(V, Q)
//! ```
//!
//! Both equations are needed, under independent weights: E1 does not involve v, and their plain sum
//! accepts v + x with R - V(x). A batch checks E1 + w * E2 for one more fresh weight w. T_i must
//! stay in GT, or anyone could alter u through R. The x_i tie rows to their owners but not
//! payloads, so a co-source can sign u = 0 with any v. `sch19` builds on this file.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::{Backend, FixedBases, G1, G2, Gt, Label, Prepared, Secret, pairing};

use super::batch::accumulate;
use super::certified::{CERTIFIED_KEY_BYTES, Certifier, GenerationKey, Materials};
use super::keys::{G2_BYTES, GT_BYTES, Own, PublicKey, SCALAR_BYTES, Secrets, hashed_generators};
use super::{Batch, Keys, Party, Scheme};
use crate::{
    Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported, Verdict, batch_weight,
};

pub(super) struct Sch18;

impl Variant for Sch18 {
    const NAME: &str = "sch18";
    const CITATION: &str = "Schabhüser, Butin and Buchmann 2018";
    const ASSUMPTION: &str = "DL, DDH, FDHI";
    const SUMMARY: &str = "multi-key and context-hiding, with labels in GT";

    fn scaling(y: Secret, _: &mut Meter) -> Option<Scaling> {
        Some(Scaling { commitment: None, in_e1: y })
    }

    fn weigh_commitments<B: Backend>(
        commitments: &[G1<B>],
        _: Symbol,
        meter: &mut Meter,
    ) -> (Vec<G1<B>>, G1<B>) {
        let sum = G1::<B>::msm(commitments.iter().map(|&c| (c, Symbol::ONE)), meter);
        (commitments.iter().map(|&c| -c).collect(), sum)
    }
}

/// How the key y enters a signature.
pub(super) struct Scaling {
    /// C is s * P + V, times this if there is one.
    pub(super) commitment: Option<Secret>,
    /// y * C, which E1 sees, is s * P + V times this.
    pub(super) in_e1: Secret,
}

/// Where the 2018 and 2019 schemes differ.
pub(super) trait Variant: Send + Sync + 'static {
    const NAME: &str;
    const CITATION: &str;
    const ASSUMPTION: &str;
    const SUMMARY: &str;

    fn scaling(y: Secret, meter: &mut Meter) -> Option<Scaling>;

    /// What the C_k put into E1 + w * E2: the point to pair with each Y_k, and the point that E2
    /// pairs with Q, not yet times w.
    fn weigh_commitments<B: Backend>(
        commitments: &[G1<B>],
        w: Symbol,
        meter: &mut Meter,
    ) -> (Vec<G1<B>>, G1<B>);
}

/// The scheme of either year.
pub(super) struct Schabhueser<V>(pub(super) V);

impl<V: Variant> Scheme for Schabhueser<V> {
    fn info(&self) -> Info {
        Info {
            summary: V::SUMMARY,
            citation: V::CITATION,
            assumption: V::ASSUMPTION,
            security_model: "standard",
            multi_source: true,
            context_hiding: true,
            known_forgery: Some(
                "any co-source can rewrite the payload of any packet (as Hondelink 2022 states the scheme)",
            ),
            ..Info::new(V::NAME, Family::Homomorphic)
        }
    }

    /// A_1 to A_t, C_1 to C_t and R; then S.
    fn layout(&self, transfer: &Transfer) -> Layout {
        Layout { g2: 1, ..Layout::new(2 * transfer.sources_per_generation() + 1, 0) }
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let rows = transfer.rows_per_source();
        let (public_key, secret_key) = (2 * G2_BYTES + rows * GT_BYTES, (3 + rows) * SCALAR_BYTES);
        Sizes::new(self.layout(transfer).bytes(), public_key, secret_key)
            .with_material(CERTIFIED_KEY_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let sources: Vec<_> = transfer.sessions.iter().flatten().collect();
        let (secrets, signers) = Secrets::generate(V::NAME, transfer, |signer, stream| {
            let [prf, key, y] = [(); 3].map(|()| Secret::random(stream));
            let (_, rows) = sources[signer];
            let labels: Vec<Secret> = rows.clone().map(|_| Secret::random(stream)).collect();
            let in_gt = |x| Gt::<B>::from_secret(x, &mut Meter::new());
            let public = Signer::<B> {
                certificates: PublicKey::new(&key),
                y: PublicKey::new(&y),
                labels: labels.iter().map(in_gt).collect(),
            };
            let certifier = Certifier { prf, key };
            (SecretKey { certifier, y, labels }, public)
        });
        let fingerprints = signers.iter().map(Signer::fingerprint).collect();
        let directory = Arc::new(Directory {
            generator: Prepared::generator(),
            columns: hashed_generators(&Label::new(V::NAME, "column"), transfer.shape.symbols),
            signers,
            layout: self.layout(transfer),
        });
        Ok(Keys::new(fingerprints, move |node| SchabhueserParty::<V, B> {
            directory: directory.clone(),
            own: secrets.of(node),
            materials: Materials::new(V::NAME),
            variant: std::marker::PhantomData,
        }))
    }
}

struct SecretKey {
    certifier: Certifier,
    y: Secret,
    /// x_i for each own row.
    labels: Vec<Secret>,
}

struct Signer<B: Backend> {
    certificates: PublicKey<B>,
    y: PublicKey<B>,
    /// T_i for each own row.
    labels: Vec<Gt<B>>,
}

impl<B: Backend> Signer<B> {
    fn fingerprint(&self) -> Vec<u8> {
        let mut bytes = [self.certificates.fingerprint(), self.y.fingerprint()].concat();
        (self.labels.iter()).for_each(|label| label.fingerprint(&mut bytes));
        bytes
    }
}

struct Directory<B: Backend> {
    generator: Prepared<B>,
    columns: FixedBases<B>,
    signers: Vec<Signer<B>>,
    layout: Layout,
}

struct SchabhueserParty<V, B: Backend> {
    directory: Arc<Directory<B>>,
    own: Own<SecretKey>,
    materials: Materials<GenerationKey<B>>,
    variant: std::marker::PhantomData<V>,
}

impl<V: Variant, B: Backend> Party<B> for SchabhueserParty<V, B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (position, secret) = self.own.in_generation(generation)?;
        let (sources, (_, rows)) = (generation.sources.len(), &generation.sources[position]);
        let over_z = secret.certifier.z(V::NAME, generation, meter).invert(meter)?;
        let scaling = V::scaling(secret.y, meter)?;

        let (mut payloads, mut logarithms, mut minus_s) = (Vec::new(), Vec::new(), Vec::new());
        for packet in packets {
            let x = Secret::dot(&secret.labels, &packet.coefficients()[rows.clone()], meter);
            let (a, s) = (Secret::random(stream), Secret::random(stream));
            payloads.push(self.directory.columns.sum(packet.payload(), meter));
            let in_commitment = scaling.commitment.map_or(s, |factor| s * factor);
            logarithms.extend([(x + a) * over_z, in_commitment, a - scaling.in_e1 * s]);
            minus_s.push(-s);
        }
        // What A, C and R hold of P, and then what A and C hold of V.
        let of_p = G1::<B>::from_secrets(&logarithms, meter);
        let in_a = G1::<B>::all_times_secret(&payloads, &(scaling.in_e1 * over_z), meter);
        let in_c = match scaling.commitment {
            Some(factor) => G1::<B>::all_times_secret(&payloads, &factor, meter),
            None => payloads,
        };
        let s_points = G2::<B>::from_secrets(&minus_s, meter);
        let signature = |(index, s): (usize, G2<B>)| {
            let mut signature = Slots::<B>::zero(self.directory.layout);
            signature.g1[position] = of_p[3 * index].plus(&in_a[index], meter);
            signature.g1[sources + position] = of_p[3 * index + 1].plus(&in_c[index], meter);
            signature.g1[2 * sources] = of_p[3 * index + 2];
            signature.g2[0] = s;
            signature
        };
        Some(s_points.into_iter().enumerate().map(signature).collect())
    }

    fn verify(&mut self, batch: Batch<B>, stream: &mut Stream, meter: &mut Meter) -> bool {
        let (directory, sources) = (&self.directory, batch.generation().sources.len());
        let mut terms = Vec::new();
        for part in batch.generations() {
            for position in 0..sources {
                let sum = part.g1(position, meter);
                match self.materials.get(part.generation(), position) {
                    _ if sum.is_identity() => {}
                    Some(key) => terms.push((sum, key.prepared(meter))),
                    None => return false,
                }
            }
        }

        let (mut labels, mut commitments, mut y_keys) = (Vec::new(), Vec::new(), Vec::new());
        let mut payload = vec![Symbol::ZERO; directory.columns.points().len()];
        for session in batch.sessions() {
            let (generation, packet) = (session.generation(), session.packet(meter));
            accumulate(&mut payload, packet.payload());
            for (position, (_, rows)) in generation.sources.iter().enumerate() {
                let signer = &directory.signers[generation.signer(position)];
                let coefficients = packet.coefficients()[rows.clone()].iter().copied();
                labels.extend(signer.labels.iter().copied().zip(coefficients));
                commitments.push(session.g1(sources + position, meter));
                y_keys.push(&signer.y.prepared);
            }
        }

        let w = batch_weight(stream);
        let (with_y, with_q) = V::weigh_commitments::<B>(&commitments, w, meter);
        terms.extend(with_y.into_iter().zip(y_keys));
        let e2 = with_q.minus(&directory.columns.sum(&payload, meter), meter);
        let with_q = e2.times(w, meter).minus(&batch.g1(2 * sources, meter), meter);
        terms.push((with_q, &directory.generator));
        let s = Prepared::new(&batch.g2(0, meter), meter);
        terms.push((G1::<B>::from_secret(&w.into(), meter), &s));
        pairing(&terms, meter) == Gt::<B>::msm(labels, meter)
    }

    fn obstacle(
        &self,
        generation: &Generation,
        _: &CodedPacket,
        signature: &Slots<B>,
    ) -> Option<Verdict> {
        let lacks = |position: usize| {
            !signature.g1[position].is_identity()
                && self.materials.get(generation, position).is_none()
        };
        ((0..generation.sources.len()).any(lacks)).then_some(Verdict::NeedsMaterial)
    }

    fn announce(
        &mut self,
        generation: &Generation,
        position: usize,
        _: &[CodedPacket],
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let (_, SecretKey { certifier, .. }) = self.own.in_generation(generation)?;
        let key = GenerationKey::new(&certifier.z(V::NAME, generation, meter), meter);
        let source = (generation, position);
        Some(self.materials.announce::<B>(source, key, &certifier.key, meter))
    }

    fn admit(
        &mut self,
        generation: &Generation,
        position: usize,
        bytes: &[u8],
        meter: &mut Meter,
    ) -> bool {
        let signer = &self.directory.signers[generation.signer(position)];
        let keys = (&signer.certificates, &self.directory.generator);
        (self.materials).admit((generation, position), bytes, keys, meter, GenerationKey::parse)
    }

    fn forget(&mut self, generation: u32) {
        self.materials.forget(generation);
    }

    fn can_forge(&self) -> bool {
        // With one source there are three points: A, C and R.
        self.own.is_source() && self.directory.layout.g1 > 3
    }
}
