//! Reliable streams, under any strategy.

use super::*;

const STREAM: &str = "links.transport=stream";

/// Windows of 10, 20, 40 and 80 packets take three round trips and a half.
#[test]
fn slow_start_doubles_a_window_of_ten() {
    let text = format!("{}[coding]\nstrategy = 'gossipsub'", line(1));
    for (packets, round_trips) in [(9, 0.5), (29, 1.5), (69, 2.5), (149, 3.5)] {
        let size = format!("transfer.size={}", packets * 1456);
        let common = ["links={rate='1 Gbit/s', delay='50 ms'}", "cpu.profile=free", &size];
        let seconds = |slow_start| {
            complete(&text, &[&common[..], &[slow_start]].concat()).decode_time_s.p100.unwrap()
        };
        let cold = seconds("links.slow_start=true");
        assert!((cold / 0.1 - round_trips).abs() < 0.05, "{packets} packets: {cold}");
        assert!(seconds("links.slow_start=false") < 0.055);
    }
}

/// Sent whole or not at all, a message of 69 packets would hardly ever cross.
#[test]
fn a_lossy_link_costs_a_long_message_only_its_lost_packets() {
    let text = format!("{}[coding]\nstrategy = 'gossipsub'", line(1));
    let result = complete(&text, &["transfer.size=100 kB", "links.loss=0.2"]);
    assert!(result.duration_s < 0.2, "{}", result.duration_s);
}

#[test]
fn every_strategy_delivers_a_stream_of_blocks_over_lossy_streams() {
    for strategy in ["planned", "gossip", "gossipsub", "turbine", "rotor", "potuz"] {
        for slow_start in ["links.slow_start=false", "links.slow_start=true"] {
            let blocks = "transfer={size='6 kB', blocks=3, interval='2 s', deadline='20 s'}";
            let text = overlay(strategy, if strategy == "potuz" { 30 } else { 8 }, "'all'");
            let result = complete(&text, &[STREAM, slow_start, "links.loss=0.05", blocks]);
            assert_eq!(result.on_time_share, Some(1.0), "{strategy}");
        }
    }
}

#[test]
fn digests_agree_across_threads_and_backends_under_every_strategy() {
    for strategy in ["gossipsub", "turbine", "rotor", "potuz"] {
        let text = overlay(strategy, 14, "'all'");
        let settings =
            ["transfer.size=4 kB", "links.loss=0.05", "attack=[{kind='payload', share=0.2}]"];
        let mut options = Options::default();
        options.threads = 2;
        let real = run_with(&text, &[&settings[..], &["security.crypto=real"]].concat(), &options);
        assert_eq!(real.result.digest, run(&text, &settings).digest, "{strategy}");
    }
}
