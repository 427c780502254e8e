//! The part of web-time's interface that libp2p uses, on tokio's clock.

pub use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use tokio::time::Instant;
