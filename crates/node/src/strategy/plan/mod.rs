//! Plans for the earliest finish. They know rates, delays, losses and CPUs, and nothing of attacks
//! or failures but what they are told.

mod choice;
mod forecast;
mod merging;
mod phase;
mod prices;
mod sizing;
mod view;

pub(super) use self::choice::{Plan, Task};
pub(super) use self::prices::{LinkPrices, Prices, longest_silence};
pub(super) use self::sizing::{FirstPlan, full_rates};
