//! Goodput beside its bounds: the min-cut, and the busiest CPU.

use morpho_experiment::result::Resource;

use super::*;

#[test]
fn coding_reaches_the_min_cut_with_and_without_loss() {
    for (text, capacity) in [("", 20e6), (LAYERED, 40e6)] {
        let clean = complete(text, FREE_5_MB);
        assert_eq!(clean.capacity_bps, capacity);
        assert!(clean.packet.payload_share >= 0.82);
        assert!((0.95..=1.0).contains(&efficiency(&clean, capacity)));
        let lossy = complete(text, &[FREE_5_MB, &["links.loss=0.1"]].concat());
        assert!((0.90..=1.0).contains(&efficiency(&lossy, 0.9 * capacity)));
    }
}

#[test]
fn a_backbone_with_cycles_reaches_its_min_cut() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../topologies/abilene.gml");
    let text = format!("[topology]\nkind = 'file'\npath = {path:?}\noverride_links = true");
    for mode in ["coding.mode=recode", "coding.mode=routing"] {
        let result = complete(&text, &[FREE_5_MB, &[mode]].concat());
        assert!((0.90..=1.0).contains(&efficiency(&result, 20e6)), "{mode}");
    }
}

#[test]
fn unequal_rates_and_shared_uplinks_set_the_pace() {
    let text = "[topology]\nkind = 'inline'\nsources = ['s']\nsinks = ['t']\nedges = [
        { from = 's', to = 'a', rate = '9 Mbit/s' }, { from = 'a', to = 't', rate = '7 Mbit/s' },
        { from = 's', to = 'b', rate = '2 Mbit/s' }, { from = 'b', to = 't', rate = '5 Mbit/s' },
        { from = 'a', to = 'b', rate = '1 Mbit/s' }]\n";
    let cases = [
        ("", 10e6),
        ("[[node]]\nmatch = 's'\nuplink = '6 Mbit/s'", 6e6),
        ("[[node]]\nmatch = 't'\ndownlink = '4 Mbit/s'", 4e6),
    ];
    for (nodes, capacity) in cases {
        let result =
            complete(&format!("{text}{nodes}"), &["cpu.profile=free", "transfer.size=3 MB"]);
        assert_eq!(result.capacity_bps, capacity);
        assert!(
            (0.88..=1.0).contains(&efficiency(&result, capacity)),
            "{nodes}: {}",
            efficiency(&result, capacity)
        );
    }
}

#[test]
fn slow_processors_set_the_pace_without_causing_retransmissions() {
    for text in ["", LAYERED] {
        let run = |more: &[&str]| {
            complete(text, &[&["links.rate=100 Mbit/s", "transfer.size=2 MB"], more].concat())
        };
        // A node that falls behind verifies larger batches, so the prediction starts from one that does.
        let behind = run(&["cpu.slowdown=4"]);
        let slow = run(&["cpu.slowdown=10"]);
        let busiest_s = behind.nodes.iter().map(|node| node.cpu_s).fold(0.0, f64::max);
        let predicted_bps = 8.0 * 2e6 / (2.5 * busiest_s);
        assert!(slow.limit.utilisation > 0.85);

        assert!(
            (0.85..1.15).contains(&(slow.goodput_bps / predicted_bps)),
            "{}",
            slow.goodput_bps / predicted_bps
        );
        assert_ne!(slow.limit.resource, Resource::Link);
        assert!(slow.nodes.iter().all(|node| node.drops.is_empty()));

        let two_cores = run(&["cpu.slowdown=10", "cpu.cores=2"]);
        assert!((1.5..2.1).contains(&(two_cores.goodput_bps / slow.goodput_bps)));
    }
}

#[test]
fn a_short_cpu_queue_overflows_and_is_counted() {
    let text =
        "[[node]]\nmatch = 't1'\ncpu = { slowdown = 30, queue = 4 }\n[links]\ndelay = '20 ms'";
    // A sender hears that it should wait only after a round trip.
    assert!(dropped(&complete(text, &["transfer.size=200 kB"]), "cpu_queue_full") > 0);
}

#[test]
fn gossip_fills_a_mesh_sooner_with_coding_than_without() {
    let text = "[topology]\nkind = 'random-regular'\nnode_count = 100\ndegree = 8
        [coding]\nstrategy = 'gossip'\nfanout = 2\ngeneration_size = 10\nchunk_size = '3 kB'
        [transfer]\nsize = '30 kB'\n[links]\ndelay = '70 ms'\n[cpu]\nprofile = 'free'";
    let coded = complete(text, &[]);
    let plain = complete(text, &["coding.mode=routing", "security.scheme=bls"]);
    assert!(coded.decode_time_s.p95 < plain.decode_time_s.p95);
    assert!(coded.packet.ip_bytes > 3000 && coded.packet.coefficient_bytes == 320);
}
