//! Results that can be worked out on paper.

use super::*;

/// Links' worth of file that reach each sink, where one link carries 10 Mbit/s.
fn links_carried(text: &str, mode: &str) -> f64 {
    let links =
        efficiency(&complete(text, &[FREE_5_MB, &["security.scheme=none", mode]].concat()), 10e6);
    println!("{mode}: {links:.3} links");
    links
}

/// Ahlswede, Cai, Li and Yeung (2000).
#[test]
fn the_butterfly_carries_two_with_coding_and_one_and_a_half_without() {
    assert!((1.95..=2.0).contains(&links_carried("", "coding.mode=recode")));
    assert!((1.47..=1.5).contains(&links_carried("", "coding.mode=routing")));
    assert!((1.47..=1.5).contains(&links_carried("", "coding.mode=source-only")));
}

fn binomial_at_least(trials: i32, least: i32, p: f64) -> f64 {
    let choose = |k: i32| (0..k).map(|i| f64::from(trials - i) / f64::from(i + 1)).product::<f64>();
    (least..=trials).map(|k| choose(k) * p.powi(k) * (1.0 - p).powi(trials - k)).sum()
}

/// A recoding line keeps the least number that any link delivered; a forwarding one, the packets
/// that crossed every link.
#[test]
fn rank_on_a_lossy_line_is_what_the_binomial_law_says() {
    let with_recoding: f64 = (1..=32).map(|rank| binomial_at_least(32, rank, 0.9).powi(9)).sum();
    let without = 32.0 * 0.9f64.powi(9);
    assert_eq!(format!("{with_recoding:.2} {without:.2}"), "26.12 12.40");
    // Deviations of one generation's rank; small packets give many generations quickly.
    for (mode, expected, deviation, size) in
        [("recode", with_recoding, 1.2, "300 kB"), ("source-only", without, 2.8, "1 MB")]
    {
        let (mode, size) = (format!("coding.mode={mode}"), format!("transfer.size={size}"));
        let settings = [
            "links.loss=0.1",
            "coding.feedback=false",
            "coding.generation_size=32",
            "coding.chunk_size=31 B",
        ];
        let result =
            run(&line(9), &[&settings[..], &["security.scheme=none", &mode, &size]].concat());
        let (rank, generations) = (result.sinks[0].mean_rank, result.generations as f64);
        println!("{mode}: mean rank {rank:.2} over {generations} generations");
        assert!((rank - expected).abs() < 3.5 * deviation / generations.sqrt());
        assert_eq!(result.links.iter().map(|link| link.feedback.packets).sum::<u64>(), 0);
    }
}

#[test]
fn a_single_link_is_exact_to_the_nanosecond() {
    for (rate, delay_ns, generations) in
        [(10_000_000, 1_000_000, 1), (7_000_003, 123_457, 3), (999_999_937, 0, 2)]
    {
        let size = format!("transfer.size={} B", generations * 16 * 1456);
        let (rate_bps, delay) =
            (format!("links.rate={rate} bit/s"), format!("links.delay={delay_ns} ns"));
        let settings = [
            "cpu.profile=free",
            "security.scheme=none",
            "coding.mode=routing",
            &size,
            &rate_bps,
            &delay,
        ];
        let result = complete(&line(1), &settings);
        let expected_ns =
            generations * 16 * u64::div_ceil(1500 * 8 * 1_000_000_000, rate) + delay_ns;
        println!("{rate} bit/s: {expected_ns} ns");
        assert_eq!(result.sinks[0].time_s, Some(expected_ns as f64 / 1e9));
    }
}

/// Every decode depends on all k packets that the attacker sends of its generation.
#[test]
fn unsigned_generations_stay_clean_with_probability_one_minus_p_to_the_k() {
    for (text, node, k, p) in
        [(String::new(), "c", 8, 0.05), (String::new(), "c", 8, 0.2), (line(2), "r1", 16, 0.05)]
    {
        let settings = ["security.scheme=none", "coding.chunk_size=31 B", "transfer.size=400 kB"];
        let result = run(&format!("{text}{}", attack(node, "payload", p)), &settings);
        let (generations, expected) = (result.generations as f64, (1.0 - p).powi(k));
        let clean = 1.0 - result.sinks[0].generations_ruined as f64 / generations;
        println!("p = {p}, k = {k}: {clean:.3} clean of {generations}, expected {expected:.3}");
        assert!(
            (clean - expected).abs() < 3.5 * (expected * (1.0 - expected) / generations).sqrt()
        );
    }
}
