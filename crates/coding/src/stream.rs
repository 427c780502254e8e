//! Seeded randomness, with distributions of our own so that no library upgrade changes a result.

use rand_chacha::ChaCha20Rng;
use rand_core::{Infallible, Rng, SeedableRng, TryCryptoRng, TryRng};
use sha2::{Digest, Sha256};

/// A ChaCha20 stream. Streams that differ in seed, purpose or index are independent, so drawing
/// more from one never changes another.
#[derive(Clone, Debug)]
pub struct Stream(ChaCha20Rng);

impl Stream {
    /// The stream for one purpose at one node or link.
    pub fn new(seed: u64, purpose: &str, index: u64) -> Self {
        let key = Sha256::new()
            .chain_update(b"morpho/1/stream")
            .chain_update(seed.to_le_bytes())
            .chain_update(index.to_le_bytes())
            .chain_update(purpose)
            .finalize();
        Self::from_key(key.into())
    }

    /// The stream of a key from elsewhere, such as the operating system.
    pub fn from_key(key: [u8; 32]) -> Self {
        Self(ChaCha20Rng::from_seed(key))
    }

    /// 64 uniform bits.
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Overwrites `bytes` with uniform ones.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    /// Fills `bytes` as one [`fill`](Self::fill) of a fresh stream would from `position` on.
    pub fn fill_from(&mut self, position: u64, bytes: &mut [u8]) {
        self.0.set_word_pos(u128::from(position / 4));
        let first_word = self.0.next_u32().to_le_bytes();
        let wanted = &first_word[(position % 4) as usize..];
        let (start, rest) = bytes.split_at_mut(wanted.len().min(bytes.len()));
        start.copy_from_slice(&wanted[..start.len()]);
        self.fill(rest);
    }

    /// A uniform integer in `0..bound`, or 0 if `bound` is 0.
    pub fn below(&mut self, bound: u64) -> u64 {
        if bound == 0 {
            return 0;
        }
        // Lemire (2019): rejecting the low products makes every result equally likely.
        loop {
            let product = u128::from(self.word()) * u128::from(bound);
            let low = product as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// A uniform number in [0, 1).
    pub fn unit(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with the given probability. Always takes one draw.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

impl TryCryptoRng for Stream {}

#[cfg(test)]
mod tests {
    use super::*;

    /// RFC 8439, appendix A.1: the first two blocks under the zero key.
    #[test]
    fn a_stream_is_chacha20_and_its_clone_goes_on_from_the_same_place() {
        let mut stream = Stream::from_key([0; 32]);
        assert_eq!(stream.word().swap_bytes(), 0x76b8_e0ad_a0f1_3d90);
        stream.fill(&mut [0; 56]);
        assert_eq!(stream.clone().word().swap_bytes(), 0x9f07_e7be_5551_387a);
        assert_eq!(stream.word().swap_bytes(), 0x9f07_e7be_5551_387a);
    }

    /// RFC 8439, appendix A.1, vectors 3 and 4: block 1 and block 2 under keys of one byte.
    #[test]
    fn a_key_and_a_position_select_the_published_block() {
        for (key_byte, value, block, start) in
            [(31, 1, 1, 0x3aeb_5224_ecf8_4992_u64), (1, 0xff, 2, 0x72d5_4dfb_f12e_c44b)]
        {
            let mut key = [0; 32];
            key[key_byte] = value;
            for skipped in 0..8 {
                let mut bytes = vec![0; 8 - skipped];
                Stream::from_key(key).fill_from(64 * block + skipped as u64, &mut bytes);
                assert_eq!(bytes, start.to_be_bytes()[skipped..]);
            }
        }
    }
}
