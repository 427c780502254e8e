//! Counts operations, so that a CPU profile can turn work into simulated time.
//!
//! This crate only names the operations. It knows neither how they are done nor what they cost.
//!
//! ```
//! use morpho_meter::{Meter, Op};
//!
//! let mut meter = Meter::new();
//! meter.record(Op::MillerLoop, 2);
//! meter.record_sized(Op::G1Msm, 32, 128, 1);
//! meter.record(Op::MillerLoop, 1);
//! assert_eq!((meter.count(Op::MillerLoop), meter.usage().len()), (3, 3));
//! ```

mod op;

pub use op::Op;

/// Some operations of one kind and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usage {
    /// What was done.
    pub op: Op,
    /// Terms in each operation; 0 for kinds of fixed size.
    pub size: u32,
    /// Width of the widest factor; 0 for kinds of fixed size.
    pub bits: u32,
    /// How many times.
    pub count: u64,
}

/// The operations of one job, in the order in which they were done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meter {
    usage: Vec<Usage>,
}

impl Meter {
    /// A meter that has counted nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts operations of fixed size.
    #[inline]
    pub fn record(&mut self, op: Op, count: usize) {
        self.record_sized(op, 0, 0, count);
    }

    /// Counts operations on `size` terms with factors of at most `bits` bits.
    #[inline]
    pub fn record_sized(&mut self, op: Op, size: usize, bits: u32, count: usize) {
        let (size, count) = (u32::try_from(size).unwrap_or(u32::MAX), count as u64);
        match self.usage.last_mut() {
            _ if count == 0 => {}
            Some(last) if (last.op, last.size, last.bits) == (op, size, bits) => {
                last.count += count;
            }
            _ => self.usage.push(Usage { op, size, bits, count }),
        }
    }

    /// What has been counted.
    pub fn usage(&self) -> &[Usage] {
        &self.usage
    }

    /// How many operations of one kind have been counted, whatever their size.
    pub fn count(&self, op: Op) -> u64 {
        self.usage.iter().filter(|usage| usage.op == op).map(|usage| usage.count).sum()
    }

    /// Forgets what has been counted.
    pub fn clear(&mut self) {
        self.usage.clear();
    }
}
