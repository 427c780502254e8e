//! Rounds a redundancy to whole packets.

/// So many packets times the redundancy, rounded so that the mean over successive turns is exact.
pub(super) fn with_redundancy(packets: f64, redundancy: f64, turn: u64) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let offset = (turn.wrapping_mul(GOLDEN_RATIO) >> 44) as f64 / f64::from(1 << 20);
    (packets * redundancy + offset) as u32
}
