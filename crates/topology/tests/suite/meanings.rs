//! What values mean in each family of files, and the notes on what is assumed or unused.

use morpho_topology::{Capacity, Cuts, Link, LinkKey, Network, Regions};

use crate::formats::reads_as;
use crate::readers::{edges, read};

fn gml(edge: &str) -> String {
    format!("graph [ node [ id p ] node [ id q ] edge [ source p target q {edge} ] ]")
}

#[test]
fn an_infinite_rate_is_the_highest_that_there_is() {
    for text in [
        &gml("capacity INF"),
        "p q {'capacity': inf}",
        "from,to,rate (Mbit/s)\np,q,∞",
        r#"[{"source": "p", "target": "q", "bandwidth": Infinity}]"#,
    ] {
        reads_as(text, &["p-q 1000000000000000bps"], "unlimited");
    }
    reads_as(&gml("rate_mbps -INF"), &["p-q"], "not one number");
}

#[test]
fn a_multiplier_may_stand_on_either_side_of_a_carrier() {
    for (label, rate) in [
        ("OC-3x4", 622_080_000_u64),
        ("4 x OC-3", 622_080_000),
        ("STM 1 X 4", 622_080_000),
        ("2.5 Gbps (x2)", 5_000_000_000),
        ("2.5G (2x)", 5_000_000_000),
        ("5*GbE", 5_000_000_000),
        ("E1 × 2 leased", 4_096_000),
    ] {
        reads_as(
            &gml(&format!("LinkLabel \"{label}\"")),
            &[&format!("p-q {rate}bps")],
            "from a label",
        );
    }
    reads_as(&gml("LinkSpeedRaw 1e6 LinkLabel \"1 Mbps x 3\""), &["p-q 3000000bps"], "multiplied");
    reads_as(&gml("LinkSpeedRaw 3e6 LinkLabel \"3 x 1 Mbps\""), &["p-q 3000000bps"], "");
    reads_as(&gml("LinkLabel \"n x 2 Mbps\""), &["p-q"], "does not state one rate");
}

#[test]
fn links_that_are_not_built_are_left_out() {
    for edge in [
        "LinkStatus \"Under Construction\"",
        "linkstatus FUTURE",
        "status \"not built\"",
        "LinkLabel \"10G\" LinkType \"Planned\"",
        "LinkLabel \"10G (planned)\"",
    ] {
        reads_as(&gml(edge), &[], "1 of 1 links are not built");
    }
    reads_as(&gml("LinkStatus \"Current\" LinkLabel \"upgrade planned\""), &["p-q"], "");
}

#[test]
fn mininet_counts_in_megabits_and_per_cent() {
    for text in [
        "p q {'bw': 2.5, 'loss': 3}",
        "p\tq\t{'bw':\t2.5,\t'loss':\t3}",
        "p,q,{'bw':np.float64(2.5),'loss':3}",
        "p q bw=2.5, loss=3",
        "from,to,BW,Loss\np,q,2.5,3",
    ] {
        reads_as(text, &["p-q 2500000bps 0.03"], "per cent, as in Mininet");
    }
    reads_as("h1 s1 {'loss': 0.25}", &["h1-s1 0.0025"], "Mininet");
    reads_as("p q {'bw_kbps': 5, 'loss': 0.25}", &["p-q 5000bps 0.25"], "");
    reads_as("p q {'loss': 1}", &["p-q 1"], "every packet");
}

#[test]
fn shadow_limits_rates_and_loses_packets_at_nodes() {
    let node = |id, up, down| {
        format!("node [ id {id} bandwidth_up \"{up} Mbit\" bandwidth_down \"{down} Mbit\" ]")
    };
    let text = format!(
        "graph [ {} {} edge [ source p target q latency 2 ] ]",
        node("p", 300, 1),
        node("q", 1, 200)
    );
    let graph = reads_as(&text, &["p-q 300000000bps 2000000000ns"], "only at nodes");
    let network = Network::new(&graph, &Link::default(), false, &[0], &[1]).unwrap();
    assert_eq!(Cuts::new(&network, Capacity::Rate).min_cut(1), 200_000_000);

    let node =
        |id, loss| format!("node [ id {id} bandwidthup 1 bandwidthdown 1 packetloss {loss} ]");
    let text = format!(
        "graph [ {} {} edge [ source p target q latency 2 packetloss 0.5 ] ]",
        node("p", 0.5),
        node("q", 0.25)
    );
    reads_as(&text, &["p-q 8192bps 2000000ns 0.8125"], "their two nodes");
}

#[test]
fn repeated_rows_are_measurements_if_a_column_says_so() {
    let rows = "p,q,1,10,0\nq,p,2,90,0.75\np,q,3,20,0\nq,r,4,8,0\n";
    let merged = ["p-q 20ns 0.25", "q-r 8ns 0"];
    reads_as(
        &format!("from,to,Time (UTC),delay_ns,loss\n{rows}"),
        &merged,
        "4 rows were read as measurements of 2",
    );
    reads_as("from,to,rtt（ns）\np,q,20\np,q,40\n", &["p-q 15ns"], "measurements");
    reads_as("from,to,rate_bps\np,q,20\np,q,40\n", &["p-q 20bps", "p-q 40bps"], "parallel links");
}

#[test]
fn under_a_header_a_row_with_a_hash_is_an_edge_or_is_noted() {
    reads_as("from,to\n#7,q\nq,r\n", &["#7-q", "q-r"], "were read as edges");
    reads_as("from,to\np,q\n#q,r\n# s,q\n", &["p-q"], "from line 3, were skipped");
    assert!(reads_as("from to\n#the core\np q\n# more, later\n", &["p-q"], "").notes.is_empty());
}

#[test]
fn nothing_that_bears_on_a_link_is_dropped_silently() {
    for (text, note) in [
        (gml("max_latency 5"), "`max_latency` was not used"),
        (gml("LinkStatus Retired"), "`LinkStatus` was not used"),
        (gml("weight 5"), "`weight` was not used"),
        (gml("rate_bps 5 bandwidth_bps 6"), "`bandwidth_bps` was not used"),
        (gml("delay_ms 5 rtt_ms 30"), "`rtt_ms` was not used"),
        (gml("label \"5 ms\""), "`label` was not used"),
        (gml("uplink \"1 Gbps\""), "`uplink` was not used"),
        ("graph { p [bandwidth=\"1 Gbps\"] p -- q }".into(), "`bandwidth` was not used"),
        ("graph { p [loss=0.1] p -- q }".into(), "`loss` was not used"),
        ("p q 1ms 3 \nq r 1ms 1% \n".into(), "column 4"),
    ] {
        let notes = read(&text).notes;
        assert!(notes.iter().any(|found| found.contains(note)), "{notes:?}\n{text}");
    }
    assert_eq!(
        read(&gml("rate_bps 5 bandwidth_bps 5 delay_ms 5 rtt_ms 10 colour 1")).notes,
        [""; 0]
    );
}

#[test]
fn a_forgotten_key_takes_its_notes_with_it() {
    let mut graph = read("graph { p [uplink=\"1 Gbps\"] p -- q [label=\"OC-3\", dist=2] }");
    assert_eq!(graph.notes.len(), 2);
    graph.forget(LinkKey::Rate);
    assert_eq!((edges(&graph), graph.nodes()[0].uplink_bps), (vec!["p-q 10000ns".into()], None));
    assert!(matches!(&graph.notes[..], [note] if note.contains("distance")));
}

#[test]
fn an_overlay_halves_a_matrix_of_round_trips() {
    let regions = Regions::parse(b"Min RTT (ms),p,q\np,2,80\nq,80,4\n", "regions.csv").unwrap();
    assert_eq!((regions.delay_ns(0, 1), regions.delay_ns(1, 1)), (40_000_000, 2_000_000));
}
