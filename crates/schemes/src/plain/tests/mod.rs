//! What the conformance checks cannot know: each scheme's own figures and features.

mod figures;
mod groups;
mod hops;
mod own;
mod paths;
mod periods;
mod soundness;
mod trees;

use morpho_coding::{Meter, Op, Shape, Stream, Symbol};

use super::builtin;
use crate::Verdict::{Invalid, Valid};
use crate::rig::{Rig, Signed};
use crate::*;

const SHAPE: Shape = Shape { generation_size: 1, symbols: 2 };

fn scheme(name: &str) -> SchemeHandle {
    Registry::builtin().get(name).unwrap()
}

fn transfer(name: &str, sources: usize) -> Transfer {
    Rig::transfer(&scheme(name), SHAPE, sources)
}

fn rig(name: &str, sources: usize, crypto: Crypto) -> Rig {
    Rig::new(&scheme(name), transfer(name, sources), crypto).unwrap()
}

/// The one packet of each of the first generations, after three hops.
fn at_sink(rig: &mut Rig, generations: usize) -> Vec<Signed> {
    let [combiner, relay, sink] = rig.route();
    let sent = |generation| rig.at_combiner(generation, rig.rows(generation)).unwrap();
    let packets: Vec<Signed> = (0..generations as u32).flat_map(sent).collect();
    let packets = rig.hop(&packets, combiner, relay).unwrap();
    rig.hop(&packets, relay, sink).unwrap()
}

/// The Miller loops that a node takes to accept one batch.
fn pairings(rig: &mut Rig, node: usize, packets: &[Signed]) -> usize {
    rig.meter.clear();
    assert_eq!(rig.verify(node, packets, 1), vec![Valid; packets.len()]);
    rig.meter.count(Op::MillerLoop) as usize
}
