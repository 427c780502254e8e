//! How late a task gets its turn, whether for libp2p's own work or for other processes.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

const PERIOD: Duration = Duration::from_millis(10);

/// Sets timers for ever, and notes by how much each is missed.
pub async fn probe(mut note: impl FnMut(Duration)) {
    loop {
        let due = Instant::now() + PERIOD;
        sleep_until(due).await;
        note(due.elapsed());
    }
}
