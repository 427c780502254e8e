//! A seeded order of many things, in which any one place is found without making the rest.

const ROUNDS: u64 = 8;
/// Narrower halves give too few orders.
const LEAST_BITS: u32 = 3;

/// A Feistel network, walked until it gives a number in range (Black and Rogaway, 2002).
pub(super) struct Shuffle {
    key: u64,
    length: u64,
    half_bits: u32,
}

/// The output function of SplitMix64.
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

impl Shuffle {
    /// The `nth` of the orders that a random key gives.
    pub(super) fn new(key: u64, nth: u64, length: usize) -> Self {
        let half_bits = length.next_power_of_two().ilog2().div_ceil(2).max(LEAST_BITS);
        Self { key: mix(key ^ mix(nth)), length: length as u64, half_bits }
    }

    /// What stands at a position below the length.
    pub(super) fn item(&self, position: usize) -> usize {
        self.walk(position, |round| round)
    }

    pub(super) fn position(&self, item: usize) -> usize {
        self.walk(item, |round| ROUNDS - 1 - round)
    }

    fn walk(&self, start: usize, order: impl Fn(u64) -> u64) -> usize {
        let (mask, mut number) = ((1 << self.half_bits) - 1, start as u64);
        loop {
            let (mut left, mut right) = (number >> self.half_bits, number & mask);
            for round in (0..ROUNDS).map(&order) {
                (left, right) = (right, left ^ mix(self.key ^ (right * ROUNDS + round)) & mask);
            }
            number = right << self.half_bits | left;
            if number < self.length {
                return number as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_and_items_undo_each_other() {
        for length in [1, 2, 63, 64, 65, 1000] {
            let shuffle = Shuffle::new(7, length as u64, length);
            assert!((0..length).all(|at| shuffle.item(at) < length && shuffle.position(shuffle.item(at)) == at));
        }
    }

    #[test]
    fn each_pair_comes_first_equally_often() {
        let (length, each) = (20, 100.0);
        let mut counts = vec![0.0; length * length];
        for nth in 0..38_000 {
            let shuffle = Shuffle::new(1, nth, length);
            counts[shuffle.item(0) * length + shuffle.item(1)] += 1.0;
        }
        let pairs = counts.iter().enumerate().filter(|(at, _)| at / length != at % length);
        let chi_square: f64 = pairs.map(|(_, count)| (count - each) * (count - each) / each).sum();
        // 379 degrees of freedom, and four deviations either way.
        assert!((269.0..489.0).contains(&chi_square), "{chi_square}");
    }
}
