//! The lies that this strategy's messages allow.

use morpho_coding::Stream;

use super::epoch::Epoch;
use super::report::{Complaint, Facts, Notice, Report};
use crate::strategy::context::Context;
use crate::strategy::pull::false_wants;

/// Tells one of them. `serial` is that of the liar's next report, and `floor` its true one.
pub(super) fn tell(
    context: &mut Context,
    stream: &mut Stream,
    epoch: &Epoch,
    serial: u32,
    floor: u32,
) {
    let description = context.description.clone();
    let (network, node) = (&description.network, context.node);
    let ports = description.ports(node);
    let own_arc = ports[stream.below(ports.len() as u64) as usize] ^ stream.below(2) as usize;
    let any_arc = stream.below(network.arc_count() as u64) as usize;
    // The oldest packet that the plan has on an arc, which makes the complaint look like a cause.
    let about = |arc: usize, percent: u8| {
        let generations = epoch.first..description.generations.min(floor.saturating_add(1));
        generations.take(64).find_map(|generation| {
            let name = epoch.plan.phase(&description, generation).on(arc).next()?.name;
            let complaint =
                Complaint { epoch: epoch.number, arc: arc as u32, generation, name, percent };
            Some(Report::Complaint { serial, complaint })
        })
    };
    let (report, author) = match stream.below(7) {
        0 => (about(own_arc, 0), node),
        1 => (about(own_arc, stream.below(100) as u8), node),
        2 => (Some(Report::Recovery { serial, arc: own_arc as u32 }), node),
        3 => (about(any_arc, 0), [network.head(any_arc), node][stream.below(2) as usize]),
        4 => {
            let facts =
                Facts { limits: vec![(any_arc as u32, 0)], generations: 1, ..Facts::default() };
            let notice = Notice { epoch: epoch.number + 1, first: description.generations, facts };
            (
                Some(Report::Notice(notice)).filter(|_| node != network.sources[0]),
                network.sources[0],
            )
        }
        5 => (Some(Report::Denial { serial, arc: own_arc as u32 }), node),
        _ => return false_wants(context, stream, epoch.timing.window),
    };
    if let Some(report) = report {
        report.signed_as(context, author).spread(context, None);
    }
}
