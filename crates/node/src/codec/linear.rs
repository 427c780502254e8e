//! Mixing and decoding, for packets that have coefficients.

use morpho_coding::{Decoder, Meter, Symbol, combine, gf256};

use super::field::byte;
use crate::Layout;
use crate::wire::Content;

/// The sum of each packet times its factor, unless there are none or they have no coefficients.
pub(super) fn mix(packets: &[&Content], factors: &[Symbol], meter: &mut Meter) -> Option<Content> {
    match packets.first()? {
        Content::Bytes(_) => None,
        Content::Coded(_) => {
            let packets: Vec<_> = packets.iter().filter_map(|packet| packet.coded()).collect();
            Some(Content::Coded(combine(&packets, factors, meter)))
        }
        Content::Gf256(first) => {
            let terms = || {
                let terms = packets.iter().zip(factors);
                terms.filter_map(|(packet, &factor)| Some((byte(factor), packet.gf256()?)))
            };
            let (mut coefficients, mut payload) =
                (vec![0; first.coefficients.len()], vec![0; first.payload.len()]);
            for (factor, packet) in terms() {
                gf256::mul_add(&mut coefficients, factor, &packet.coefficients, meter);
            }
            for (factor, packet) in terms() {
                gf256::mul_add(&mut payload, factor, &packet.payload, meter);
            }
            Some(Content::from_gf256(coefficients, payload))
        }
    }
}

/// Every row's bytes in order, if the packets and the zero rows in `padding` have the full rank.
pub(super) fn solve_scalar<'a>(
    layout: &Layout,
    padding: &[usize],
    packets: impl Iterator<Item = &'a Content>,
    meter: &mut Meter,
) -> Option<Vec<u8>> {
    let packets: Vec<_> = packets.filter_map(Content::coded).collect();
    Decoder::solve((layout.shape, layout.payload_bytes), padding, &packets, meter)
}

/// The same in GF(256).
pub(super) fn solve_gf256<'a>(
    layout: &Layout,
    padding: &[usize],
    packets: impl Iterator<Item = &'a Content>,
    meter: &mut Meter,
) -> Option<Vec<u8>> {
    let size = layout.shape.generation_size;
    let mut echelon = gf256::Echelon::new(size);
    for &row in padding {
        echelon.insert(&unit(size, row), &vec![0; layout.payload_bytes], &mut Meter::new());
    }
    // Rows go first, as they then take no elimination.
    let mut packets: Vec<_> = packets.filter_map(Content::gf256).collect();
    packets.sort_by_cached_key(|packet| packet.coefficients.iter().filter(|&&it| it != 0).count());
    for packet in packets {
        echelon.insert(&packet.coefficients, &packet.payload, meter);
    }
    echelon.solve(meter)
}

/// A row's coefficients in GF(256).
pub(super) fn unit(size: usize, row: usize) -> Vec<u8> {
    (0..size).map(|column| u8::from(column == row)).collect()
}
