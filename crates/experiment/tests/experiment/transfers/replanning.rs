//! Plans are rebuilt around parts that fail, and take them back.

use super::*;

const CODED: [&str; 2] = ["coding.mode=recode", "security.scheme=cat12"];
const ROUTED: [&str; 2] = ["coding.mode=routing", "security.scheme=bls"];

#[test]
fn three_relays_of_four_carry_their_share_whatever_the_fourth_does() {
    for mode in [CODED, ROUTED] {
        for (relay, at) in
            [("l1n2", "0 s"), ("l3n3", "0 s"), ("l1n4", "600 ms"), ("l2n1", "600 ms")]
        {
            let starting = |kind| format!("{}start = '{at}'", attack(relay, kind, 1.0));
            for fault in [
                event(at, &format!("node = '{relay}'"), false),
                starting("drop"),
                starting("payload"),
            ] {
                let result = complete(&format!("{LAYERED}{fault}"), &[FREE_5_MB, &mode].concat());
                assert!(efficiency(&result, 30e6) > 0.88, "{mode:?} {fault}");
            }
        }
    }
}

#[test]
fn a_relay_is_taken_back_when_it_returns_or_mends_its_ways() {
    let outage = event("100 ms", "node = 'l1n1'", false) + &event("500 ms", "node = 'l1n1'", true);
    let lapse = attack("l1n1", "payload", 1.0) + "max_packets = 60";
    for mode in [CODED, ROUTED] {
        for fault in [&outage, &lapse] {
            let settings = [&mode[..], &["cpu.profile=free", "transfer.size=15 MB"]].concat();
            // Without it, the others could carry 0.75.
            assert!(
                efficiency(&complete(&format!("{LAYERED}{fault}"), &settings), 40e6) > 0.88,
                "{fault}"
            );
        }
    }
}

#[test]
fn a_link_that_spoils_half_its_packets_is_kept_for_the_other_half() {
    let text = "[topology]\nkind = 'inline'\nsources = ['s']\nsinks = ['t']\nedges = [
        { from = 's', to = 'a' }, { from = 'a', to = 't' }, { from = 's', to = 't', rate = '1 Mbit/s' }]\n";
    let result =
        complete(&(text.to_owned() + &attack("a", "payload", 0.5)), &[FREE_5_MB, &ROUTED].concat());
    assert!(efficiency(&result, 6e6) > 0.6, "{}", result.goodput_bps);
}

#[test]
fn a_long_side_path_that_drops_costs_a_short_file_less_than_its_own_time() {
    let with = |side: &str| {
        let text = format!(
            "[topology]\nkind = 'inline'\ndirected = false\nsources = ['s']\nsinks = ['t']\n\
             edges = [{{ from = 's', to = 't', loss = 0.45 }}, {{ from = 's', to = 'a' }}, {side}]\n{}",
            attack("a", "drop", 1.0)
        );
        complete(&text, &[&CODED[..], &["cpu.profile=free", "transfer.size=120 kB"]].concat())
            .duration_s
    };
    let side = "{ from = 'a', to = 'b', rate = '2 Mbit/s' }, { from = 'b', to = 'c' },
        { from = 'c', to = 'd' }, { from = 'd', to = 't' }";
    assert!(with(side) < 2.0 * with(""));
}

#[test]
fn every_neighbour_of_a_polluter_checks_the_proof_on_any_number_of_cores() {
    let text = format!("{LAYERED}{}max_packets = 1", attack("l1n3", "payload", 1.0));
    let convictions = |cores: &str| {
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::default();
        options.trace = Some(folder.path().join("trace"));
        run_with(&text, &[cores, "security.accountability=bls", "transfer.size=250 kB"], &options);
        let trace = std::fs::read_to_string(folder.path().join("trace")).unwrap();
        trace.lines().filter(|line| line.contains("\"convict\"")).count()
    };
    let others = run(LAYERED, &["transfer.size=1 kB"]).nodes.len() - 1;
    assert_eq!(["cpu.cores=1", "cpu.cores=3"].map(convictions), [others; 2]);
}
