//! A scheme that Morpho does not ship, registered, checked and run through the public API alone.
//!
//! It is Boneh, Freeman, Katz and Waters's signature with generators that are hashed rather than
//! made by the signer, which shrinks the public key to one point:
//!
//! ```text
//! M = sum_i u_i * H(id, i) + sum_j v_j * g_j;   s = sk * M;   e(s, Q) = e(M, pk)
//! ```

use std::error::Error;
use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream};
use morpho_curve::{Backend, FixedBases, G1, G2, Hashed, Label, Prepared, Secret, pairing};
use morpho_experiment::{Outcome, ScenarioFile};
use morpho_schemes::homomorphic::{Batch, HashedPoints, Keys, Party, Scheme};
use morpho_schemes::{
    Family, Generation, Info, Layout, Registry, Sizes, Slots, Transfer, Unsupported, conformance,
};

const NAME: &str = "short-key";

struct ShortKey;

impl Scheme for ShortKey {
    fn info(&self) -> Info {
        let mut info = Info::new(NAME, Family::Homomorphic);
        info.summary = "bon09 with hashed generators";
        (info.assumption, info.security_model) = ("co-CDH", "random oracle");
        info
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::new(1, 0)
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Sizes::new(self.layout(transfer).bytes(), 96, 32)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        // Nobody is charged for set-up, so its meter is thrown away.
        let set_up = &mut Meter::new();
        let (mut secrets, mut keys, mut fingerprints) = (Vec::new(), Vec::new(), Vec::new());
        for source in transfer.signers() {
            let secret = Secret::random(&mut transfer.key_stream(NAME, "sign", source));
            let (key, mut fingerprint) = (G2::<B>::from_secret(&secret, set_up), Vec::new());
            key.fingerprint(&mut fingerprint);
            secrets.push((source, secret));
            keys.push(Prepared::new(&key, set_up));
            fingerprints.push(fingerprint);
        }
        let column = |j| G1::<B>::hash(&Label::new(NAME, "column").number(j), set_up);
        let columns = FixedBases::new((0..transfer.shape.symbols as u64).map(column));
        let public = Arc::new(Public { generator: Prepared::generator(), keys, columns });
        Ok(Keys::new(fingerprints, move |node| Node {
            public: public.clone(),
            own: secrets.iter().find(|(source, _)| *source == node).copied(),
            rows: HashedPoints::new(NAME),
        }))
    }
}

/// What all nodes share.
struct Public<B: Backend> {
    generator: Prepared<B>,
    keys: Vec<Prepared<B>>,
    columns: FixedBases<B>,
}

/// What one node holds: its own key if it is a source, and its own cache.
struct Node<B: Backend> {
    public: Arc<Public<B>>,
    own: Option<(usize, Secret)>,
    rows: HashedPoints<B>,
}

impl<B: Backend> Node<B> {
    fn message(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        meter: &mut Meter,
    ) -> G1<B> {
        let rows = self.rows.terms(generation, 0, packet.coefficients(), meter);
        Hashed::msm(rows, meter).plus(&self.public.columns.sum(packet.payload(), meter), meter)
    }
}

impl<B: Backend> Party<B> for Node<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (_, secret) = self.own.filter(|(node, _)| generation.position_of(*node).is_some())?;
        let messages: Vec<_> = packets.iter().map(|p| self.message(generation, p, meter)).collect();
        let signatures = G1::<B>::all_times_secret(&messages, &secret, meter);
        Some(signatures.into_iter().map(|signature| Slots::new([signature], [])).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let public = self.public.clone();
        let mut terms = vec![(-batch.g1(0, meter), &public.generator)];
        for session in batch.sessions() {
            let mut sum = G1::<B>::identity();
            for part in session.generations() {
                let packet = part.packet(meter);
                sum = sum.plus(&self.message(part.generation(), &packet, meter), meter);
            }
            terms.push((sum, &public.keys[session.generation().signer(0)]));
        }
        pairing(&terms, meter).is_identity()
    }

    fn forget(&mut self, generation: u32) {
        self.rows.forget(generation);
    }
}

const SCENARIO: &str = r#"
transfer.size = "100 kB"
security.scheme = "short-key"
attack = [{ node = "c", kind = "payload", probability = 0.3 }]
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let mut registry = Registry::builtin();
    registry.register(ShortKey)?;

    for check in conformance::check(&registry.get(NAME).ok_or("not registered")?) {
        assert_eq!(check.failure, None, "{}", check.name);
    }

    let prepared = ScenarioFile::parse(SCENARIO)?.prepare_with(&registry)?;
    let result = prepared.run(&Default::default(), &mut |_| ())?.result;
    assert_eq!(result.outcome, Outcome::Complete);
    assert!(result.pollution.rejected > 0 && result.pollution.accepted == 0);
    println!("{NAME}: {:.1} Mbit/s under attack", result.goodput_bps / 1e6);
    Ok(())
}

#[test]
fn the_example_runs() -> Result<(), Box<dyn Error>> {
    main()
}
