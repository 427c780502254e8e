//! Potuz's coded gossip against a plain count of rounds.

use morpho_coding::Stream;

use super::*;

const NODES: usize = 300;

/// Each node sends once, in the round after its first chunk. A chunk is taken to be new to any node
/// that lacks one. Gives the rounds until 99% have the block, and the useless chunks per node.
fn count_rounds(fanout: usize, chunks: usize) -> (usize, f64) {
    let (mut stream, mut held) = (Stream::new(1, "test", 0), vec![0; NODES]);
    let (mut senders, mut rounds, mut waste) = (vec![0], None, 0);
    held[0] = chunks;
    for round in 1..30 {
        for sender in std::mem::take(&mut senders) {
            let mut peers: Vec<usize> = (0..NODES).filter(|&peer| peer != sender).collect();
            stream.shuffle(&mut peers);
            for &peer in &peers[..fanout] {
                senders.extend((held[peer] == 0).then_some(peer));
                waste += usize::from(held[peer] == chunks);
                held[peer] = chunks.min(held[peer] + 1);
            }
        }
        let done = held.iter().filter(|&&held| held == chunks).count();
        rounds = rounds.or((100 * done >= 99 * NODES).then_some(round));
    }
    (rounds.unwrap(), waste as f64 / NODES as f64)
}

#[test]
fn rounds_and_waste_are_those_of_the_count() {
    for (fanout, chunks) in [(40, 10), (8, 1)] {
        let text = format!(
            "topology = {{ kind = 'random-regular', node_count = {NODES}, degree = 60 }}
             links = {{ rate = '1 Gbit/s', delay = '100 ms' }}
             transfer.size = 310
             security.scheme = 'none'
             cpu.profile = 'free'
             [coding]
             strategy = 'potuz'
             feedback = false
             fanout = {fanout}
             generation_size = {chunks}"
        );
        let (result, (rounds, waste)) = (run(&text, &[]), count_rounds(fanout, chunks));
        // A node that lacks chunks waits half a delay for the rest of the round.
        let round_s = if chunks > 1 { 0.15 } else { 0.1 };
        let measured = 1.0 + (result.decode_time_s.p99.unwrap() - 0.1) / round_s;
        assert!((measured - rounds as f64).abs() < 0.4, "{measured} rounds against {rounds}");
        let ratio = result.duplicates_per_node.unwrap() / waste;
        assert!((ratio - 1.0).abs() < 0.05, "{ratio}");
    }
}

#[test]
fn commitments_stop_polluted_chunks() {
    let settings = ["attack=[{kind='payload', share=0.2}]", "transfer.size=3 kB"];
    let result = complete(&overlay("potuz", 50, "'all'"), &settings);
    assert!(result.pollution.rejected > 0 && result.pollution.accepted == 0);
}
