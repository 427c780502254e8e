//! A systematic Reed-Solomon code over GF(2^16), from `reed-solomon-simd`, behind the meter.
//!
//! Shards are numbered data first. All have one length, which is even.
//!
//! ```
//! use morpho_coding::{Meter, reed_solomon};
//!
//! let meter = &mut Meter::new();
//! let parity = reed_solomon::encode(&[b"ab", b"cd"], 2, meter).ok_or("no such code")?;
//! let arrived = [(1, &b"cd"[..]), (3, &parity[1][..])];
//! assert_eq!(reed_solomon::decode(2, 2, arrived, meter).as_deref(), Some(&b"abcd"[..]));
//! # Ok::<(), &str>(())
//! ```

use crate::{Meter, Op};

/// The width of a symbol, as it is metered.
pub const BITS: u32 = 16;
/// The bytes of each shard that one metered operation covers.
pub const COLUMN_BYTES: usize = 64;
/// A code may have up to this many data shards, and as many parity shards.
pub const MOST_SHARDS: usize = 1 << 15;

/// `parity` shards for `data`, unless its shards or their number are not as a code needs them.
pub fn encode(data: &[impl AsRef<[u8]>], parity: usize, meter: &mut Meter) -> Option<Vec<Vec<u8>>> {
    if parity == 0 {
        return Some(Vec::new());
    }
    let columns = data.first()?.as_ref().len().div_ceil(COLUMN_BYTES);
    meter.record_sized(Op::ReedSolomonEncode, data.len().saturating_add(parity), BITS, columns);
    reed_solomon_simd::encode(data.len(), parity, data).ok()
}

/// The data shards, joined, from any `data` distinct shards of a code with their numbers. It is
/// free if they are the data shards. Wrong shards give wrong bytes.
pub fn decode<'a>(
    data: usize,
    parity: usize,
    shards: impl IntoIterator<Item = (usize, &'a [u8])>,
    meter: &mut Meter,
) -> Option<Vec<u8>> {
    let (mut rows, mut spare) = (vec![None; data], Vec::new());
    for (number, shard) in shards {
        match rows.get_mut(number) {
            Some(row) => *row = Some(shard),
            None => spare.push((number - data, shard)),
        }
    }
    let missing = rows.iter().filter(|row| row.is_none()).count();
    let (spare, mut restored) = (spare.get(..missing)?, Default::default());
    if let Some((_, shard)) = spare.first() {
        let held = rows.iter().enumerate().filter_map(|(number, row)| Some((number, (*row)?)));
        restored = reed_solomon_simd::decode(data, parity, held, spare.iter().copied()).ok()?;
        record_decoding(data + parity, shard.len(), meter);
    }
    let row = |number: usize| rows[number].or_else(|| Some(&restored.get(&number)?[..]));
    Some((0..data).map(row).collect::<Option<Vec<_>>>()?.concat())
}

/// Counts what recovering any data takes, in a code of so many shards of so many bytes.
pub fn record_decoding(shards: usize, bytes: usize, meter: &mut Meter) {
    meter.record(Op::ReedSolomonLocate, 1);
    // The transforms run over a power of two.
    let (size, columns) = (shards.next_power_of_two(), bytes.div_ceil(COLUMN_BYTES));
    meter.record_sized(Op::ReedSolomonDecode, size, BITS, columns);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn every_set_of_enough_shards_decodes_and_no_smaller_one() {
        let mut file = [0; 3 * 70];
        Stream::new(1, "test", 0).fill(&mut file);
        let data: Vec<&[u8]> = file.chunks(70).collect();
        let parity = encode(&data, 4, &mut Meter::new()).unwrap();
        for set in 0..1u32 << 7 {
            let shards = data.iter().copied().chain(parity.iter().map(Vec::as_slice)).enumerate();
            let mut meter = Meter::new();
            let decoded = decode(3, 4, shards.filter(|(at, _)| set >> at & 1 == 1), &mut meter);
            assert_eq!(decoded, (set.count_ones() >= 3).then(|| file.to_vec()));
            assert_eq!(meter.usage().is_empty(), decoded.is_none() || set & 7 == 7);
        }
    }

    #[test]
    fn shards_that_fit_no_code_are_refused() {
        let meter = &mut Meter::new();
        assert_eq!(encode(&[b"odd"], 1, meter), None);
        assert_eq!(encode(&[b"ab"], usize::MAX, meter), None);
        assert_eq!(decode(2, 1, [(0, &b"ab"[..]), (2, b"long")], meter), None);
        assert_eq!(decode(2, 1, [(0, &b"ab"[..]), (3, b"cd")], meter), None);
    }
}
