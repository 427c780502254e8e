//! An honest node, which only passes values between its rooms:
//!
//! ```text
//! links -> verifier -> store -> strategy -> encoder -> links
//! ```

mod jobs;
mod receive;
mod rooms;

pub(crate) use self::jobs::Cores;
pub(crate) use self::receive::{handle_packet, handle_timeout};
pub(crate) use self::rooms::Honest;
