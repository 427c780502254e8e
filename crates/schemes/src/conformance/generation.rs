//! The checks of a scheme that tags generations.

use morpho_mova::{Claim, Purpose};

use super::case::{Case, ensure};
use crate::rig::{Failure, Rig};
use crate::{Tagger, Verdict};

pub(super) const CASES: &[Case] = &[
    ("a sink finds each source's tags true", |rig| {
        (0..rig.transfer.sessions.len() as u32).try_for_each(|generation| {
            let tag = tag(rig, generation)?;
            expect(rig, generation, FILE, tag, true)
        })
    }),
    ("a tag does not hold for other bytes", |rig| {
        let tag = tag(rig, 0)?;
        expect(rig, 0, b"what the source never sent", tag, false)
    }),
    ("a tag does not hold for another generation or source", |rig| {
        let tag = tag(rig, 0)?;
        (1..=2).try_for_each(|generation| expect(rig, generation, FILE, tag.clone(), false))
    }),
    ("an altered tag does not hold", |rig| {
        let (tag, relay) = (tag(rig, 0)?, rig.route()[1]);
        let altered = tagger(&mut rig.agents[relay])?.alter(&tag);
        expect(rig, 0, FILE, altered, false)
    }),
    ("no node passes a packet as valid", |rig| {
        let packets = rig.sign(0, rig.rows(0));
        let verdicts = rig.route().map(|node| rig.verify(node, &packets, 1)).concat();
        ensure(!verdicts.contains(&Verdict::Valid), "one did")
    }),
];

const FILE: &[u8] = b"what the source sent";

fn tagger(agent: &mut crate::Agent) -> Result<&mut Tagger, Failure> {
    agent.tagger().ok_or_else(|| "it makes no tags".into())
}

fn tag(rig: &mut Rig, generation: u32) -> Result<Vec<u8>, Failure> {
    let source = rig.owner(generation, 0);
    let tag = tagger(&mut rig.agents[source])?.own(generation, || FILE, &mut rig.meter).tag;
    let is_as_stated = tag.len() == rig.scheme.material_bytes(&rig.transfer);
    is_as_stated.then_some(tag).ok_or_else(|| "a tag is not of the stated size".into())
}

/// An undeniable claim must be confirmed and not denied if it is true, and the reverse if not.
fn expect(
    rig: &mut Rig,
    generation: u32,
    bytes: &[u8],
    tag: Vec<u8>,
    is_true: bool,
) -> Result<(), Failure> {
    let (source, sink) = (rig.owner(generation, 0), rig.route()[2]);
    let session = generation as usize % rig.transfer.sessions.len();
    let key = tagger(&mut rig.agents[source])?.secret_key().cloned();
    let (sink, meter) = (tagger(&mut rig.agents[sink])?, &mut rig.meter);
    let claims = [Claim::new(sink.digest(generation, bytes, meter), tag)];
    let holds = match key {
        None => sink.check(session, &claims, meter) == [is_true],
        Some(key) => {
            let is_malformed = !key.public().is_tag(&claims[0].tag, meter);
            let mut proves = |purpose| {
                let (mut verifier, challenge) =
                    sink.challenge(session, purpose, &claims, meter).ok()?;
                let prover = key.commit(purpose, &claims, &challenge, |_| false, meter).ok()?;
                let nonce =
                    prover.open(key.public(), &verifier.reveal(prover.commitment()), meter)?;
                verifier.accepts(&nonce, meter).then_some(())
            };
            let proofs = [Purpose::Confirm, Purpose::Deny].map(|it| proves(it).is_some());
            proofs == [is_true, !is_true && !is_malformed]
        }
    };
    ensure(holds, &format!("a claim that is {is_true} was not found to be"))
}
