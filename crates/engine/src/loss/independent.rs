//! Each packet is lost with the same probability, whatever happened to the others.

use morpho_coding::Stream;
use morpho_topology::Link;

use super::interface::Loss;

struct Independent(f64);

pub(super) fn choose(link: &Link) -> Option<Box<dyn Loss>> {
    (link.loss > 0.0).then(|| Box::new(Independent(link.loss)) as _)
}

impl Loss for Independent {
    fn loses_next(&mut self, stream: &mut Stream) -> bool {
        stream.chance(self.0)
    }
}
