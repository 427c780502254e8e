//! Signs, sends and verifies one generation, to count what each step takes.
//!
//! The `model` backend counts the same operations as `real`, and is quicker.

use morpho_coding::Stream;
use morpho_schemes::{Claim, Dealer, HopKeys};

use crate::codec::Piece;
use crate::cost::Costs;
use crate::{Description, Payload, Task};

pub(super) struct Rehearsal<'a> {
    pub(super) description: &'a Description,
    pub(super) files: &'a [Payload],
    pub(super) dealer: &'a Dealer,
    pub(super) hop_keys: Option<&'a HopKeys>,
}

impl Rehearsal<'_> {
    pub(super) fn costs(&self, generation: u32) -> Costs {
        let mut costs = self.transfer(generation).unwrap_or_default();
        let [send, forward] =
            [&mut costs.send_one, &mut costs.forward_one].map(|work| work.meter(Task::Recode));
        for meter in [send, forward, &mut costs.open_one] {
            self.description.count_handling(1, meter);
        }
        if let Some(hop_keys) = self.hop_keys {
            self.accountability(hop_keys, &mut costs);
        }
        costs
    }

    fn transfer(&self, generation: u32) -> Option<Costs> {
        let Self { description, files, dealer, .. } = *self;
        let Description { network, codec, field, .. } = description;
        let source = description.session(generation)[0].0;
        let next = description.peer(source, description.data_ports(source, true).next()?);
        let mut stream = Stream::new(0, "rehearsal", 0);
        let [mut signer, mut verifier] =
            [source, next].map(|node| dealer.agent(node, stream.clone()));
        let mut costs = Costs::default();
        let mut rows = Vec::new();
        for (position, part) in description.parts(generation).enumerate() {
            costs.sign_generation.clear();
            let mut agent = dealer.agent(network.sources[part.source], stream.clone());
            let bytes = (&files[part.source].slice(part.bytes), description.implies_payloads);
            let signed =
                codec.encode(generation, part.rows, bytes, &mut agent, &mut costs.sign_generation);
            if let Some(material) = &signed.material {
                verifier.admit(generation, position, material, &mut costs.first_batch);
            }
            rows.extend(signed.pieces);
        }

        let rows: Vec<&Piece> = rows.iter().collect();
        let (row, meter) = (rows.first()?, costs.forward_one.meter(Task::Combine));
        signer.seal(row.content.message(generation, row.slot), &row.signature, next, meter)?;
        if codec.slots().is_none() {
            let factors = [field.draw(description.factors, 2, &mut stream.clone())];
            Piece::combinations(&[row, row], &factors, &mut signer, &mut costs.merge_two);
        }
        costs.batch = rows.len().min(description.defence.batch).min(16);
        let mut opened = Vec::new();
        for row in &rows[..costs.batch] {
            let work = &mut costs.send_one;
            work.clear();
            let piece = if codec.slots().is_none() {
                let factors = [field.draw(description.factors, rows.len(), &mut stream)];
                Piece::combinations(&rows, &factors, &mut signer, work).pop()?
            } else {
                (*row).clone()
            };
            let message = piece.content.message(generation, piece.slot);
            let sealed = signer.seal(message, &piece.signature, next, work.meter(Task::Combine))?;
            costs.open_one.clear();
            let signature = verifier.open(message, source, &sealed, &mut costs.open_one).ok()?;
            opened.push(Piece { signature, ..piece });
        }
        let claims: Vec<Claim> = opened.iter().map(|piece| piece.claim(generation, 0)).collect();
        verifier.verify(&claims, &mut costs.first_batch);
        verifier.verify(&claims, &mut costs.later_batch);
        verifier.verify(&claims[..1], &mut costs.verify_one);

        codec.estimate(&mut costs.rank_one, &mut costs.decode_generation);
        Some(costs)
    }

    fn accountability(&self, hop_keys: &HopKeys, costs: &mut Costs) {
        let mut signer = hop_keys.signer(0, Stream::new(0, "rehearsal", 0));
        let message = vec![0; self.description.layout.body_bytes()];
        let signature = signer.sign(&message, costs.send_one.meter(Task::Accountability));
        signer.sign(&message, costs.forward_one.meter(Task::Accountability));
        let batch = vec![(0, &message[..], &signature[..]); costs.batch.max(1)];
        signer.verify(&batch, &mut costs.first_batch);
        signer.verify(&batch, &mut costs.later_batch);
        signer.verify(&batch[..1], &mut costs.verify_one);
    }
}
