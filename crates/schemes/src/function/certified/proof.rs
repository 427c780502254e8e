//! A proof's parts, and what a scheme puts in them.

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Backend, G1, G2, Label};

use super::equations::Equations;
use crate::function::points::{self, G1_BYTES, G2_BYTES};
use crate::function::scheme::{DatasetId, Rejected, Sizes};

/// Z and its certificate.
const HEADER_BYTES: usize = G2_BYTES + G1_BYTES;

/// The opening's part of a proof. The commitments come first in `g1`.
#[derive(Clone)]
pub(in crate::function) struct Points<B: Backend> {
    pub(in crate::function) g1: Vec<G1<B>>,
    pub(in crate::function) g2: Vec<G2<B>>,
}

/// Public keys that commit to readings and open the commitments to one function's outputs.
pub(in crate::function) trait Opening<B: Backend>:
    Send + Sync + 'static
{
    /// How many points of G1 and of G2 `prove` gives.
    fn shape(&self) -> [usize; 2];

    fn prove(&self, readings: &[Symbol], meter: &mut Meter) -> Points<B>;

    /// The points that `Side::Key` names, which depend on the function alone.
    fn prepare(&self, meter: &mut Meter) -> Vec<G2<B>>;

    /// Adds what must hold if `outputs` are the function of the committed readings.
    fn equations(
        &self,
        outputs: &[Symbol],
        points: &Points<B>,
        equations: &mut Equations<B>,
        meter: &mut Meter,
    );
}

/// The sizes with an opening whose proof and keys have so many points of G1 and of G2.
pub(in crate::function) fn sizes(
    readings: usize,
    commitments: usize,
    proof: [usize; 2],
    evaluation: [u128; 2],
    verification: [u128; 2],
) -> Sizes {
    let own = [readings as u128, 1 + commitments as u128];
    Sizes {
        header: HEADER_BYTES,
        signature: G1_BYTES,
        proof: HEADER_BYTES + (1 + proof[0]) * G1_BYTES + proof[1] * G2_BYTES,
        evaluation_key: points::bytes(evaluation[0], evaluation[1]),
        verification_key: points::bytes(verification[0] + own[0], verification[1] + own[1]),
    }
}

/// The point that a dataset's certificate signs.
pub(super) fn certified<B: Backend>(
    scheme: &'static str,
    id: &DatasetId,
    key: &G2<B>,
    meter: &mut Meter,
) -> G1<B> {
    G1::<B>::hash(&Label::new(scheme, "certificate").bytes(id).element(key, meter), meter)
}

/// A whole proof, in the order of its bytes.
#[derive(Clone)]
pub(in crate::function) struct Proof<B: Backend> {
    pub(in crate::function) dataset: G2<B>,
    pub(in crate::function) certificate: G1<B>,
    pub(in crate::function) signature: G1<B>,
    pub(in crate::function) opening: Points<B>,
}

impl<B: Backend> Proof<B> {
    /// The header is passed on as it came, which spares the node decoding it.
    pub(super) fn encode(
        header: &[u8],
        signature: G1<B>,
        opening: &Points<B>,
        meter: &mut Meter,
    ) -> Vec<u8> {
        let mut bytes = header.to_vec();
        [signature].iter().chain(&opening.g1).for_each(|point| point.encode(&mut bytes, meter));
        opening.g2.iter().for_each(|point| point.encode(&mut bytes, meter));
        bytes
    }

    pub(super) fn decode(
        bytes: &[u8],
        [g1, g2]: [usize; 2],
        meter: &mut Meter,
    ) -> Result<Self, Rejected> {
        if bytes.len() != (2 + g1) * G1_BYTES + (1 + g2) * G2_BYTES {
            return Err(Rejected::Malformed);
        }
        let (dataset, rest) = bytes.split_at(G2_BYTES);
        let (first, second) = rest.split_at((2 + g1) * G1_BYTES);
        let mut g1 = points::decode(&Vec::from_iter(first.chunks(G1_BYTES)), meter)?;
        let second = Vec::from_iter([dataset].into_iter().chain(second.chunks(G2_BYTES)));
        let mut g2: Vec<G2<B>> = points::decode(&second, meter)?;
        let (dataset, certificate, signature) = (g2.remove(0), g1.remove(0), g1.remove(0));
        // Under Z = O, a signature would not depend on the dataset or on which readings it sums.
        if dataset.is_identity() {
            return Err(Rejected::Malformed);
        }
        Ok(Self { dataset, certificate, signature, opening: Points { g1, g2 } })
    }
}
