//! Nothing that a neighbour sends makes a node panic, decode wrongly or hold more and more.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod rig;

use std::sync::Arc;

use morpho_coding::Stream;
use morpho_node::{Header, Kind, Mark, Protocol, SimDuration, SimTime, Strategy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_script_of_packets_is_survived(script in prop::collection::vec(any::<u8>(), 0..2000)) {
        rig::feed(&script);
    }

    #[test]
    fn a_header_parses_only_if_it_is_whole_and_consistent(bytes in prop::collection::vec(any::<u8>(), 0..40), first in 0x0f..0x18u8) {
        let bytes = [&[first][..], &bytes].concat();
        let number = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        let is_valid = bytes.len() >= 16 && (0x10..=0x16).contains(&first) && number(12) < number(14);
        prop_assert_eq!(Header::decode(&bytes).is_some(), is_valid);
    }
}

/// Shows that the scripts above reach the decoder, so that their check of it can fail.
#[test]
fn a_script_of_genuine_packets_decodes() {
    // Case 9 confirms with a source, whose answers fit no other challenge.
    for choice in (0..12).filter(|&choice| choice != 9) {
        let script: Vec<u8> = (0..=255).flat_map(|which| [6, which, 0, 0]).collect();
        assert!(rig::feed(&[&[choice][..], &script].concat()) > 1, "case {choice}");
    }
}

#[test]
fn the_header_is_pinned() {
    let protocol = Arc::new(Protocol::new(rig::setup("bon09", 3000)).unwrap());
    let mut data = Vec::new();
    rig::transfer(&protocol, |_, to, port, bytes| {
        data.extend(((to, port) == (1, 0) && bytes[0] == 0x10).then(|| bytes.to_vec()))
    });
    // The fifth packet is row 1 of generation 1, with coefficients of one byte.
    assert_eq!(data[4][..16], [0x10, 0, 5, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]);
    assert_eq!(data[4][16..19], [0, 1, 0]);
    let file = &protocol.files()[0].to_vec()[4 * protocol.layout().payload_bytes..];
    assert_eq!(data[4][19..51], [&file[..31], &[0]].concat());
    assert_eq!(data[4].len(), 16 + 3 + 9 * 32 + 48);
}

#[test]
fn a_transfer_ten_times_larger_needs_no_more_memory() {
    for strategy in [Strategy::Planned, Strategy::Gossip(2)] {
        let most_held = |file_bytes| {
            let mut setup = rig::setup("sch17", file_bytes);
            // A short file would otherwise be given smaller batches, and so a smaller window.
            (setup.settings.strategy, setup.settings.batch) = (strategy, 16);
            let mut most = 0;
            rig::transfer(&Arc::new(Protocol::new(setup).unwrap()), |nodes, to, _, _| {
                most = most.max(nodes[to].packets_held());
            });
            most
        };
        // Both files are longer than the window.
        let (small, large) = (most_held(1_000_000), most_held(10_000_000));
        assert!(small > 0 && large <= small + small / 10, "{small} packets, then {large}");
    }
}

/// Data and control messages that name ever new generations, slots and floors.
#[test]
fn forged_headers_and_feedback_leave_state_bounded() {
    for strategy in [Strategy::Planned, Strategy::Gossip(2)] {
        let mut setup = rig::setup("sch17", 20_000_000);
        setup.settings.strategy = strategy;
        let protocol = Arc::new(Protocol::new(setup).unwrap());
        let (mut relay, mut stream) = (rig::node(&protocol, rig::RELAY), Stream::new(1, "test", 0));
        let (mut now, mut most) = (SimTime::ZERO, 0);
        for round in 0..40_000u32 {
            let kind = [Kind::Data, Kind::Material, Kind::Feedback][round as usize % 3];
            let generation = stream.below(1 << (1 + round % 15)) as u32;
            let mut packet = vec![0x10 | kind as u8, 0];
            packet.extend([round, generation, 0].iter().flat_map(|number| number.to_le_bytes()));
            packet.extend([1, 0]);
            match kind {
                // Each kind of message in turn, about the generation, and then small numbers.
                Kind::Feedback => {
                    packet.extend([(round / 3 % 6) as u8, generation as u8 | 0x80]);
                    packet.push((generation >> 7) as u8 & 0x7f);
                    packet.extend((0..80).map(|_| stream.below(3) as u8));
                }
                _ => packet.resize(16 + if kind == Kind::Data { 300 } else { 144 }, 1),
            }
            relay.handle_packet(now, stream.below(2) as usize, packet.into(), Mark::CLEAN);
            if round % 64 == 0 {
                now = now + SimDuration::from_nanos(1_000_000);
                rig::pump(&mut relay, now);
            }
            while relay.poll_event().is_some() {}
            most = most.max(relay.packets_held());
        }
        // Two links, each with 16 waiting and 16 parked, and the material of one round of arrivals.
        assert!((32..=2 * 32 + 64).contains(&most), "{most} packets held");
    }
}
