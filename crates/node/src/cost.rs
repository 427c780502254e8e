//! What a transfer's steps cost, so that a strategy can allow for slow CPUs.

use morpho_coding::{Meter, Op, Usage};

use crate::{Cpu, SimDuration, Task, Work};

/// The operations of each step, as one rehearsed generation counted them.
#[derive(Default)]
pub(crate) struct Costs {
    pub(crate) sign_generation: Work,
    /// Sending a mix of a whole generation where relays recode, and else a packet as it is.
    pub(crate) send_one: Work,
    pub(crate) forward_one: Work,
    pub(crate) merge_two: Work,
    pub(crate) open_one: Meter,
    /// The first batch of a generation, which also fills the verifier's caches.
    pub(crate) first_batch: Meter,
    pub(crate) later_batch: Meter,
    pub(crate) verify_one: Meter,
    pub(crate) batch: usize,
    pub(crate) rank_one: Meter,
    pub(crate) decode_generation: Meter,
}

impl Cpu {
    /// Where it does not, handling alone must make no job, or old results would not repeat.
    pub(crate) fn prices_handling(&self) -> bool {
        self.profile.price(&Usage { op: Op::PacketHandling, size: 0, bits: 0, count: 1 }) > 0
    }

    pub(crate) fn time_of_all(&self, work: &Work) -> SimDuration {
        Task::ALL.iter().fold(SimDuration::ZERO, |time, &task| time + self.time(work.get(task)))
    }
}
