//! Conformance, sizes, pairings and wire bytes of every built-in scheme.

use sha2::{Digest, Sha256};

use super::*;

const PATHS: [&str; 3] = ["bgls", "sh", "lossw"];

#[test]
fn all_fourteen_conform() {
    let schemes = builtin();
    assert_eq!(schemes.len(), 14);
    for scheme in schemes {
        let checks = conformance::check(&scheme);
        let without_pairings = ["ed25519", "merkle"].contains(&scheme.info().name);
        let on_paths = if PATHS.contains(&scheme.info().name) { 4 } else { 0 };
        assert_eq!(checks.len(), if without_pairings { 14 } else { 16 + on_paths });
        for check in checks {
            assert_eq!(check.failure, None, "{scheme:?}: {}", check.name);
        }
    }
}

#[test]
fn sizes_follow_the_formulas() {
    for l in [1, 2, 20] {
        // A route takes one byte for each of the example's three hops.
        for (name, signature, public_key) in [
            ("bls", 48, 96),
            ("chp", 48, 96),
            ("chch", 96, 0),
            ("hess", 336, 0),
            ("waters", 144, 0),
            ("bbs", 624, 240),
            ("bs", 592, 96),
            ("cyh", 48 * (l + 1), 0),
            ("boyen", 80 * (l + 1), 432),
            ("bgls", 48 + 3, 96),
            ("sh", 48 + 3, 2 * 96),
            ("lossw", 96 + 3, 37296),
            ("ed25519", 64, 32),
            ("merkle", 64, 32),
        ] {
            let given = Transfer { group_size: Some(l), ..transfer(name, 1) };
            for transfer in [given, transfer(name, l)] {
                let sizes = scheme(name).sizes(&transfer);
                assert_eq!((sizes.signature, sizes.public_key), (signature, public_key), "{name}");
            }
        }
    }
}

#[test]
fn pairings_follow_the_table() {
    let (l, z, k) = (3, 8, 256);
    for n in [1, 2, 3, 4, 5, 6, 200] {
        // Sources, and pairings. Rings have l members, and paths l signers.
        for (name, sources, expected) in [
            ("bls", 1, 2),
            ("bls", n, n + 1),
            ("chp", 1, 2),
            ("chp", n, 3.min(n + 1)),
            ("chch", n, 2),
            ("hess", n, 2),
            ("waters", 1, (2 * n + 1).min(z + 3)),
            ("waters", n, (2 * n + 1).min(z + 3)),
            ("bbs", n, 2),
            ("bs", n, 2),
            ("cyh", l, 2),
            ("boyen", l, n.min(3) * (l + 1)),
            ("bgls", 1, l + 1),
            ("sh", 1, l + 2),
            ("lossw", 1, (n + 1).min(l * k + 2)),
        ] {
            let mut rig = rig(name, sources, Crypto::Model);
            let (sink, packets) = (rig.route()[2], at_sink(&mut rig, n));
            assert_eq!(pairings(&mut rig, sink, &packets), expected, "{name}, batch of {n}");
        }
    }
}

#[test]
fn lossw_pairs_by_base_once_that_is_fewer_and_still_finds_a_bad_packet() {
    let mut rig = rig("lossw", 1, Crypto::Model);
    let (sink, mut packets) = (rig.route()[2], at_sink(&mut rig, 800));
    for (n, expected) in [(768, 769), (769, 770), (800, 770)] {
        assert_eq!(pairings(&mut rig, sink, &packets[..n]), expected);
    }
    packets[7].slot += 1;
    let expected: Vec<_> = (0..800).map(|i| if i == 7 { Invalid } else { Valid }).collect();
    assert_eq!(rig.verify(sink, &packets, 1), expected);
}

/// A change here changes the wire format.
#[test]
fn wire_bytes_are_pinned() {
    let mut lines = String::new();
    for scheme in builtin() {
        let mut rig = rig(scheme.info().name, 2, Crypto::Real);
        let [combiner, relay, sink] = rig.route();
        let packets = rig.at_combiner(1, rig.rows(1)).unwrap();
        let packets = rig.hop(&packets, combiner, relay).unwrap();
        let mut wire = rig.seal(&packets[0], relay, sink).unwrap();
        if let Ok(keys) = scheme.hop_keys(&rig.transfer, Crypto::Real) {
            let mut signer = keys.signer(relay, Stream::new(1, "notary", 0));
            wire.extend(signer.sign(b"pinned", &mut rig.meter));
        }
        let hex: String = Sha256::digest(wire).iter().map(|byte| format!("{byte:02x}")).collect();
        lines += &format!("{hex} {scheme:?}\n");
    }
    assert!(lines.lines().eq(include_str!("../wire.txt").lines()), "\n{lines}");
}
