//! Gilbert's (1960) two-state channel, stepped once per packet: the bad state loses everything and
//! the good state nothing.
//!
//! Bursts are at least one packet apart, so a loss above burst / (burst + 1) needs longer bursts
//! than were asked for. The mean loss is what is kept.

use morpho_coding::Stream;
use morpho_topology::Link;

use super::interface::Loss;

struct Bursty {
    /// The chance of losing the next packet: at first the mean, then by the last packet's fate.
    next: f64,
    after_delivery: f64,
    after_loss: f64,
}

pub(super) fn choose(link: &Link) -> Option<Box<dyn Loss>> {
    let burst = link.loss_burst.filter(|_| link.loss > 0.0 && link.loss < 1.0)?;
    let odds = link.loss / (1.0 - link.loss);
    let burst = burst.max(odds).max(1.0);
    Some(Box::new(Bursty {
        next: link.loss,
        after_delivery: odds / burst,
        after_loss: 1.0 - 1.0 / burst,
    }))
}

impl Loss for Bursty {
    fn loses_next(&mut self, stream: &mut Stream) -> bool {
        let lost = stream.chance(self.next);
        self.next = if lost { self.after_loss } else { self.after_delivery };
        lost
    }
}
