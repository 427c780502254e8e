//! `merkle`, against a tree that is built from its definition.

use morpho_curve::Real;
use morpho_curve::ed25519::SigningKey;
use sha2::{Digest, Sha256};

use super::*;
use crate::transfer::Descriptor;

fn rig(rows: usize, parity: usize, crypto: Crypto) -> Rig {
    let transfer = Transfer { parity, ..Transfer::example(Shape::new(rows, 1), 1) };
    Rig::new(&scheme("merkle"), transfer, crypto).unwrap()
}

fn messages<'a>(slots: &[u16], bodies: &'a [[u8; 3]]) -> Vec<Message<'a>> {
    let body = |slot: u16| Body::Bytes(&bodies[usize::from(slot)]);
    slots.iter().map(|&slot| Message { generation: 7, slot, body: body(slot) }).collect()
}

fn bodies() -> Vec<[u8; 3]> {
    (0..64).map(|slot| [slot, 1, 2]).collect()
}

/// The hash over the 2^height slots from `first` on.
fn subtree(id: &[u8], messages: &[Message], first: u16, height: usize) -> Vec<u8> {
    match messages.iter().find(|message| message.slot >> height == first >> height) {
        None => vec![0; 32],
        Some(Message { body: Body::Bytes(bytes), .. }) if height == 0 => {
            Sha256::digest([&[0], id, &first.to_le_bytes(), &[0], bytes].concat()).to_vec()
        }
        Some(_) => {
            let half =
                |side: u16| subtree(id, messages, first + (side << (height - 1)), height - 1);
            Sha256::digest([vec![1], half(0), half(1)].concat()).to_vec()
        }
    }
}

#[test]
fn a_packet_holds_the_roots_signature_and_the_siblings_of_its_path() {
    let (all, bodies) = (Vec::from_iter(0..64), bodies());
    let short = [0, 1, 2, 32, 33, 34];
    for (rows, parity, depth, slots) in
        [(1, 0, 0, &all[..1]), (5, 0, 3, &all[..5]), (32, 32, 6, &all), (32, 32, 6, &short)]
    {
        let (mut rig, messages) = (rig(rows, parity, Crypto::Real), messages(slots, &bodies));
        let key = SigningKey::<Real>::random(&mut rig.transfer.key_stream("merkle", "sign", 0));
        let public = [key.verifying_key().to_bytes().to_vec()];
        let (descriptor, meter) =
            (Descriptor::new("merkle", &rig.transfer, &public), &mut rig.meter);
        let id = &descriptor.generation(7, meter).unwrap().id[..];
        let signed = key.sign(&[id, &subtree(id, &messages, 0, depth)].concat(), meter);

        for (&message, signature) in messages.iter().zip(rig.agents[0].sign_all(&messages, meter)) {
            let sibling = |up| subtree(id, &messages, ((message.slot >> up) ^ 1) << up, up);
            let expected = Vec::from_iter(signed.into_iter().chain((0..depth).flat_map(sibling)));
            assert_eq!(expected.len(), rig.scheme.signature_bytes(&rig.transfer));
            assert_eq!(rig.agents[0].seal(message, &signature, 1, meter), Some(expected));
        }
    }
}

#[test]
fn a_node_checks_a_root_once_and_each_bad_packet_apart() {
    let (mut rig, bodies) = (rig(32, 32, Crypto::Model), bodies());
    let (messages, meter) = (messages(&Vec::from_iter(0..64), &bodies), &mut Meter::new());
    let signatures = rig.agents[0].sign_all(&messages, meter);
    assert_eq!(meter.count(Op::Ed25519Sign), 1);
    let altered = rig.agents[1].alter(&signatures[0], Symbol::ONE, meter).unwrap();
    let claim = |(&message, signature)| Claim { message, signature, link: 0 };
    let claims: Vec<Claim> = messages.iter().zip(&signatures).map(claim).collect();
    let bad = [(&messages[0], &altered), (&messages[1], &signatures[0])].map(claim);
    let mut check = |node: usize, claims: &[Claim], verdict| {
        let mut meter = Meter::new();
        assert_eq!(rig.agents[node].verify(claims, &mut meter), vec![verdict; claims.len()]);
        meter.count(Op::Ed25519Verify)
    };
    assert_eq!(check(1, &claims[..10], Valid), 1);
    assert_eq!(check(1, &bad, Invalid), 2);
    assert_eq!(check(1, &claims[10..], Valid), 0);
    assert_eq!(check(2, &claims, Valid), 1);
}

#[test]
fn only_the_very_packets_that_were_signed_are_confirmed() {
    let (mut rig, mut bodies, meter) = (rig(3, 2, Crypto::Model), bodies(), &mut Meter::new());
    let (slots, honest) = ([0, 1, 2, 3, 4], bodies.clone());
    let signed = messages(&slots, &honest);
    let signature = &rig.agents[0].sign_all(&signed, meter)[3];
    let valid = Claim { message: signed[3], signature, link: 0 };
    bodies[4][2] ^= 1;
    let offered = [&signed[..], &signed[..4], &messages(&slots, &bodies)];
    assert_eq!(offered.map(|all| rig.agents[1].confirm(&valid, all, meter)), [true, false, false]);
}
