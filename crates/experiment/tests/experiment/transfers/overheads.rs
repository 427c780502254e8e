//! Coding costs only where flows merge, and nothing is sent that a sink cannot use.

use super::*;

#[test]
fn a_line_forwards_at_once_with_narrow_coefficients() {
    let settings = ["cpu.profile=free", "transfer.size=50 kB", "coding.generation_size=32"];
    let coded = complete(&line(12), &settings);
    let rows = 50_000u64.div_ceil(coded.packet.payload_bytes);
    let packet_s = 8.0 * coded.packet.ip_bytes as f64 / 10e6;
    let expected_s = (rows + 11) as f64 * packet_s + 12.0 * 0.001;
    assert!((coded.sinks[0].time_s.unwrap() / expected_s - 1.0).abs() < 0.01);
    assert_eq!(coded.packet.coefficient_bytes, 32);
}

#[test]
fn the_last_generation_has_only_the_rows_that_the_file_needs() {
    for mode in ["coding.mode=recode", "coding.mode=routing", "coding.mode=source-only"] {
        for (size, rows) in [("1 B", 1), ("1000 B", 1), ("1001 B", 2), ("35 kB", 35)] {
            for way in ["coding.feedback=true", "coding.feedback=false", "coding.strategy=gossip"] {
                let size = format!("transfer.size={size}");
                let result = complete(&line(2), &[mode, way, &size, "coding.chunk_size=1000 B"]);
                let fragments = result.packet.ip_bytes.div_ceil(1500);
                assert_eq!(result.packet_hops, 2 * rows * fragments, "{mode} {way} {size}");
            }
        }
    }
}

#[test]
fn a_lost_fragment_is_sent_again_alone() {
    let settings = [
        "links.loss=0.04",
        "coding.chunk_size=150 kB",
        "coding.generation_size=2",
        "transfer.size=3 MB",
    ];
    let result = complete(
        &line(1),
        &[&settings[..], &["coding.mode=routing", "security.scheme=bls"]].concat(),
    );
    let needed = 20.0 * result.packet.ip_bytes.div_ceil(1500) as f64;
    assert!((result.packet_hops as f64 * 0.96 / needed - 1.0).abs() < 0.02);
}

#[test]
fn coding_keeps_up_with_routing_where_uplinks_are_the_limit() {
    let text = "[topology]\nkind = 'random-regular'\nnode_count = 24\ndegree = 5
        [links]\nrate = '80 Mbit/s'\n[[node]]\nmatch = '*'\nuplink = '8 Mbit/s'";
    let share =
        |mode| efficiency(&complete(text, &[mode, "cpu.profile=free", "transfer.size=2 MB"]), 8e6);
    assert!(share("coding.mode=routing") > 0.85 && share("coding.mode=recode") > 0.85);
}

#[test]
fn sixteen_sources_that_share_a_generation_come_near_their_bound() {
    let sources: Vec<String> = (0..16).map(|source| format!("s{source}")).collect();
    let edges: String = (0..16).map(|source| format!("s{source}>r{} ", source % 4)).collect();
    let sources: Vec<&str> = sources.iter().map(String::as_str).collect();
    let text = graph(&(edges + "r0>t r1>t r2>t r3>t"), &sources, &["t"]);
    let result = complete(
        &text,
        &["security.scheme=ara19-vector", "cpu.profile=free", "transfer.size=200 kB"],
    );
    assert!(efficiency(&result, 40e6) > 0.9 && result.goodput_bps <= result.bound_bps.unwrap());
}
