//! Gossip finishes, and waits for nobody.

use super::*;

const MESH: &str = "[topology]\nkind = 'random-regular'\nnode_count = 24\ndegree = 5\n";
const MODES: [&str; 3] = ["coding.mode=recode", "coding.mode=routing", "coding.mode=source-only"];

#[test]
fn gossip_finishes_with_a_fanout_of_one_and_bursts_of_loss() {
    for mode in MODES {
        let settings = ["coding.strategy=gossip", "coding.fanout=1", "transfer.size=80 kB", mode];
        complete(MESH, &[&settings[..], &["links.loss=0.2", "links.loss_burst=12"]].concat());
    }
}

#[test]
fn gossip_finishes_where_no_relay_can_hear_every_source() {
    let text = graph("a>p b>q c>q p>t q>t q>u p>u", &["a", "b", "c"], &["t", "u"]);
    for scheme in ["security.scheme=li18", "security.scheme=bon09"] {
        for fanout in ["coding.fanout=1", "coding.fanout=4"] {
            let result =
                complete(&text, &["coding.strategy=gossip", scheme, fanout, "transfer.size=80 kB"]);
            assert!(result.duration_s < 1.5, "{scheme} {fanout}: {}", result.duration_s);
        }
    }
}

#[test]
fn one_slow_neighbour_holds_nobody_up() {
    let goodput = |slowdown: u32| {
        let text = format!(
            "{MESH}sinks = ['n3', 'n9']\n[[node]]\nmatch = 'n5'\ncpu.slowdown = {slowdown}"
        );
        complete(&text, &["coding.strategy=gossip", "security.scheme=cat12"]).goodput_bps
    };
    assert!(goodput(2000) > 0.8 * goodput(1));
}
