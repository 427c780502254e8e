//! Group and ring signatures.

use super::*;

#[test]
fn a_source_can_sign_anothers_packets_exactly_if_they_share_a_group_or_ring() {
    for scheme in builtin() {
        let mut rig = rig(scheme.info().name, 2, Crypto::Model);
        let mut packet = rig.sign(0, rig.rows(0)).remove(0);
        packet.signature = rig.agents[1].sign(packet.message(), &mut rig.meter);
        let arrived = rig.hop(&[packet], 1, 2).unwrap();
        let anonymous = ["bbs", "bs", "cyh", "boyen"].contains(&scheme.info().name);
        assert_eq!(scheme.info().has_group, anonymous);
        assert_eq!(rig.verify(2, &arrived, 1) == [Valid], anonymous, "{scheme:?}");

        let forgers: Vec<bool> = rig.agents.iter().map(Agent::can_forge).collect();
        assert_eq!(forgers, [anonymous, anonymous, false, false, false]);
        let (honest, info) = (&arrived[0], scheme.info());
        let forged = rig.agents[1].forge(
            honest.message(),
            &honest.signature,
            &mut rig.stream,
            &mut rig.meter,
        );
        assert_eq!(forged.is_some(), anonymous);
        if let Some((packet, signature)) = forged {
            assert_ne!(packet.payload(), honest.packet.payload());
            assert_eq!(
                rig.verify(2, &[Signed { packet, signature, ..honest.clone() }], 1),
                [Valid]
            );
        }
        assert_eq!(info.known_forgery.is_some(), anonymous || info.identity_based);
    }
}

#[test]
fn a_group_or_ring_holds_every_source_and_has_a_limit() {
    for name in ["bbs", "bs", "cyh", "boyen"] {
        let sized = |size| Transfer { group_size: Some(size), ..transfer(name, 2) };
        for (size, remedy) in [(0, "at least 2"), (1, "at least 2"), (usize::MAX, "at most 4096")] {
            // Sizes are asked for before a transfer is refused, and must not overflow.
            let [one, asked] = [1, size].map(|size| scheme(name).signature_bytes(&sized(size)));
            assert_eq!(asked > one, size > 1 && ["cyh", "boyen"].contains(&name), "{name}");
            let refusal = scheme(name).deal(&sized(size), Crypto::Model).unwrap_err();
            assert!(refusal.remedy.contains(remedy), "{refusal}");
        }
        let mut rig = Rig::new(&scheme(name), sized(7), Crypto::Real).unwrap();
        let packets = at_sink(&mut rig, 3);
        assert_eq!(rig.verify(rig.route()[2], &packets, 1), [Valid; 3]);
    }
}

/// Each of the first four generations' packets, signed by its source and sealed.
fn signed_by_members(rig: &mut Rig, manager: &GroupManager) -> Vec<(Signed, Vec<u8>)> {
    let agent = |node| manager.dealer().agent(node, Stream::new(2, "weights", node as u64));
    rig.agents = (0..rig.agents.len()).map(agent).collect();
    let sealed = |source: usize| {
        let signed = rig.sign(source as u32, rig.rows(0)).remove(0);
        let bytes = rig.seal(&signed, source, 4).unwrap();
        (signed, bytes)
    };
    (0..4).map(sealed).collect()
}

fn accepted(rig: &mut Rig, sent: &[(Signed, Vec<u8>)]) -> Vec<bool> {
    let opened: Vec<_> =
        sent.iter().map(|(it, bytes)| rig.open(it, bytes, 0, 4).unwrap()).collect();
    rig.verify(4, &opened, 1).into_iter().map(|verdict| verdict == Valid).collect()
}

#[test]
fn a_manager_opens_signatures_and_revokes_members() {
    for name in ["bbs", "bs"] {
        let [real, model] = [Crypto::Real, Crypto::Model].map(|crypto| {
            let transfer = Transfer { group_size: Some(6), ..transfer(name, 4) };
            let mut manager = scheme(name).group_manager(&transfer, crypto).unwrap();
            let mut rig = Rig::new(&scheme(name), transfer, crypto).unwrap();
            let open = |manager: &GroupManager, rig: &mut Rig, sent: &[(Signed, Vec<u8>)]| {
                let open = |(it, bytes): &(Signed, Vec<u8>)| {
                    manager.open(it.message(), bytes, &mut rig.meter)
                };
                sent.iter().map(open).collect::<Vec<_>>()
            };

            // Agents from `deal` belong to the same group.
            let mut borrowed = rig.sign(0, rig.rows(0)).remove(0);
            borrowed.signature = rig.agents[2].sign(borrowed.message(), &mut rig.meter);
            let bytes = rig.seal(&borrowed, 2, 4).unwrap();
            let moved = Signed { slot: 1, ..borrowed.clone() };
            let odd = [(borrowed.clone(), bytes.clone()), (moved, bytes), (borrowed, vec![])];
            assert_eq!(open(&manager, &mut rig, &odd), [Some(2), None, None]);

            let earlier = signed_by_members(&mut rig, &manager);
            assert_eq!(open(&manager, &mut rig, &earlier), [0, 1, 2, 3].map(Some));
            let revoked = [1, 3, 1, 4, 99].map(|node| manager.revoke(node));
            assert_eq!(revoked, [true, true, false, false, false]);
            let later = signed_by_members(&mut rig, &manager);
            assert_eq!(accepted(&mut rig, &later), [true, false, true, false]);
            assert_eq!(open(&manager, &mut rig, &later), [Some(0), None, Some(2), None]);
            assert_eq!(accepted(&mut rig, &earlier), [name == "bs", false, name == "bs", false]);

            let before = rig.meter.count(Op::MillerLoop);
            accepted(&mut rig, &later[..1]);
            assert_eq!(rig.meter.count(Op::MillerLoop) - before, if name == "bs" { 5 } else { 2 });
            rig.meter
        });
        assert_eq!(real, model);
    }
    let refusal = scheme("cyh").group_manager(&transfer("cyh", 1), Crypto::Model).unwrap_err();
    assert_eq!(refusal.reason, "`cyh` is not a group signature");
}
