//! Gossipsub's rules, each seen in what it does to a run.

use morpho_node::AttackKind;

use super::*;

const QUIET: [&str; 2] = ["gossipsub.lazy=0", "gossipsub.gossip_factor=0"];

fn mesh() -> String {
    overlay("gossipsub", 40, "12")
}

fn duplicates(settings: &[&str]) -> f64 {
    complete(&mesh(), settings).duplicates_per_node.unwrap()
}

#[test]
fn idontwant_saves_copies_of_large_messages_only() {
    for (size, saves) in [("transfer.size=30 kB", true), ("transfer.size=500", false)] {
        let common = [size, "gossipsub.validation=40 ms", QUIET[0], QUIET[1]];
        let [with, without] = ["gossipsub.idontwant=true", "gossipsub.idontwant=false"]
            .map(|idontwant| duplicates(&[&common[..], &[idontwant]].concat()));
        assert_eq!(with < 0.8 * without, saves, "{size}: {with} against {without}");
    }
}

#[test]
fn the_rust_flavour_withdraws_queued_chunks() {
    let [go, rust] = ["gossipsub.flavour=go", "gossipsub.flavour=rust"]
        .map(|flavour| duplicates(&[flavour, "gossipsub.chunks=16", "links.rate=2 Mbit/s"]));
    assert!(rust < 0.8 * go, "{rust} against {go}");
}

/// A mesh of one peer each falls apart, so that only IHAVE and IWANT can cross between its parts.
#[test]
fn advertisements_reach_those_whom_the_mesh_does_not() {
    let thin = "gossipsub={mesh=1, mesh_low=1, mesh_high=1}";
    for flavour in ["gossipsub.flavour=go", "gossipsub.flavour=rust"] {
        complete(&mesh(), &[thin, flavour]);
        assert!(run(&mesh(), &[thin, flavour, QUIET[0], QUIET[1]]).correct_share < Some(0.5));
    }
}

/// Those outside the source's mesh hear of all blocks at one heartbeat, and ask for them at once.
#[test]
fn requests_are_answered_in_random_order() {
    let text = "topology = { kind = 'tree', depth = 1, branching = 4 }
                gossipsub = { mesh = 1, mesh_low = 1, mesh_high = 1 }
                transfer = { size = 9000, blocks = 9 }
                coding.strategy = 'gossipsub'";
    let sinks = complete(text, &[]).sinks;
    assert_eq!(sinks.iter().filter(|sink| sink.block_times_s.is_sorted()).count(), 1);
}

#[test]
fn a_flood_publish_goes_to_every_peer() {
    let text = overlay("gossipsub", 30, "'all'");
    let peers_served = |flood: &str| {
        let result = complete(&text, &[flood, QUIET[0], QUIET[1]]);
        result.links.iter().filter(|link| link.from == "n0" && link.data.packets > 0).count()
    };
    assert_eq!(peers_served("gossipsub.flood_publish=true"), 29);
    assert!((6..=12).contains(&peers_served("gossipsub.flood_publish=false")));
}

/// A whole message waits at each hop for its last byte, and chunks do not.
#[test]
fn chunks_are_pipelined() {
    let text = format!("{}[coding]\nstrategy = 'gossipsub'", line(6));
    let seconds =
        |chunks| complete(&text, &[chunks, "transfer.size=250 kB", "cpu.profile=free"]).duration_s;
    // The block takes 0.2 s on a link, before headers.
    let (whole, chunked) = (seconds("gossipsub.chunks=1"), seconds("gossipsub.chunks=64"));
    assert!((1.2..1.3).contains(&whole) && (0.2..0.27).contains(&chunked), "{whole} {chunked}");
}

#[test]
fn a_polluter_is_pruned_and_pollutes_no_later_block() {
    let rejected = |blocks| {
        let polluter = "attack=[{kind='payload', node='n7'}]";
        let stream = [blocks, "transfer.interval=3 s", polluter, "gossipsub.idontwant=false"];
        complete(&mesh(), &[&stream[..], &QUIET].concat()).pollution.rejected
    };
    let first = rejected("transfer.blocks=2");
    assert!(first > 0 && rejected("transfer.blocks=8") < 2 * first, "{first}");
}

#[test]
fn every_honest_node_gets_the_block_though_a_fifth_pollute() {
    for scheme in ["merkle", "ed25519", "bon09"].map(|name| format!("security.scheme={name}")) {
        for chunks in ["gossipsub.chunks=1", "gossipsub.chunks=8"] {
            let result =
                complete(&mesh(), &[&scheme, chunks, "attack=[{kind='payload', share=0.2}]"]);
            assert!(result.pollution.rejected > 0 && result.pollution.accepted == 0, "{scheme}");
        }
    }
}

#[test]
fn no_attack_keeps_the_block_from_an_honest_node() {
    for (nth, kind) in AttackKind::all().iter().enumerate() {
        let flavour = ["gossipsub.flavour=go", "gossipsub.flavour=rust"][nth % 2];
        let attack = format!("attack=[{{kind='{}', share=0.1}}]", kind.name());
        let small = ["gossipsub.chunks=4", "links.rate=5 Mbit/s", "transfer.size=8 kB"];
        complete(&overlay("gossipsub", 20, "8"), &[&small[..], &[flavour, &attack]].concat());
    }
}

#[test]
fn what_gossipsub_cannot_do_is_refused_with_what_works() {
    for (setting, fix) in [
        ("coding.mode=recode", "`routing`"),
        ("coding.feedback=false", "feedback"),
        ("security.scheme=bgls", "`merkle`"),
        ("security.verify=sinks", "`gossip`"),
        ("coding.chunk_size=1 kB", "gossipsub.chunks"),
    ] {
        let message = refusal(&mesh(), &[setting]);
        assert!(message.contains(fix), "{setting}: {message}");
    }
}
