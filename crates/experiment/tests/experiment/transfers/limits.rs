//! Steady goodput, and what is named as a run's limit.

use morpho_experiment::result::Resource;

use super::{complete, line};

#[test]
fn steady_goodput_is_the_rate_of_the_link_without_the_time_to_cross_it() {
    // The last generation is nearly all padding.
    let settings = ["cpu.profile=free", "links.delay=15 ms", "coding.mode=routing"];
    let packet = complete(&line(1), &[&settings[..], &["transfer.size=1"]].concat()).packet;
    let size = format!("transfer.size={}", 161 * packet.payload_bytes);
    let result = complete(&line(1), &[&settings[..], &[&size]].concat());
    let link_bps = 10e6 * result.packet.payload_share;
    assert!((result.steady_goodput_bps.unwrap() / link_bps - 1.0).abs() < 0.01);
    assert!(result.goodput_bps < 0.93 * link_bps);
    assert_eq!(result.limit.resource, Resource::Link);
}

#[test]
fn a_transfer_that_cannot_fill_its_path_is_limited_by_latency() {
    for size in ["transfer.size=1 kB", "transfer.size=100 kB"] {
        let result = complete(&line(3), &[size, "links.delay=100 ms"]);
        assert_eq!((result.limit.resource, result.steady_goodput_bps), (Resource::Latency, None));
    }
}

#[test]
fn sending_everything_twice_over_a_clean_link_makes_the_protocol_the_limit() {
    let settings = ["cpu.profile=free", "coding.feedback=false", "transfer.size=400 kB"];
    let run = |redundancy| complete(&line(1), &[&settings[..], &[redundancy]].concat());
    let twice = run("coding.redundancy=2");
    let share = twice.steady_goodput_bps.unwrap() / twice.bound_bps.unwrap();
    assert!((0.45..0.55).contains(&share), "{share}");
    assert_eq!((twice.limit.resource, &*twice.limit.at), (Resource::Protocol, "s -> t1"));
    assert_eq!(run("coding.redundancy=1.25").limit.resource, Resource::Link);
}

#[test]
fn a_cpu_that_could_verify_larger_batches_is_not_the_limit() {
    let relay = |slowdown: u32| {
        let text = line(2) + &format!("[[node]]\nmatch = 'r1'\ncpu.slowdown = {slowdown}");
        let settings = ["coding.mode=routing", "security.scheme=bls", "transfer.size=2 MB"];
        complete(&text, &settings)
    };
    let keeping_up = relay(15);
    assert!(keeping_up.nodes.iter().any(|node| node.utilisation > 0.8));
    assert_eq!(keeping_up.limit.resource, Resource::Link);
    let behind = relay(400);
    assert_eq!((behind.limit.resource, &*behind.limit.at), (Resource::RelayCpu, "r1"));
}
