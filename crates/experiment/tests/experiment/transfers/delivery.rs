//! Any file arrives byte for byte, and one scenario always gives one result.

use morpho_coding::Stream;
use morpho_experiment::{ErrorKind, Options, Outcome};
use sha2::{Digest, Sha256};

use super::*;

fn assert_arrives(file: &[u8], settings: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, file).unwrap();
    let mut options = Options::default();
    options.keep_decoded = true;
    let run = run_with(&format!("[transfer]\nfile = {path:?}"), settings, &options);
    let sha256: String = Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(run.result.outcome, Outcome::Complete);
    assert_eq!(run.decoded.len(), 2);
    for (sink, (_, files)) in run.result.sinks.iter().zip(&run.decoded) {
        assert!(files[0] == file, "{} bytes under {settings:?}", file.len());
        assert_eq!(sink.sha256.as_ref(), Some(&sha256));
    }
}

#[test]
fn files_of_every_awkward_length_and_content_arrive() {
    let variants: [&[&str]; 4] = [
        &[],
        &["coding.mode=routing", "security.scheme=bls"],
        &["coding.coefficient_bits=full"],
        &["coding.chunk_size=4 kB", "coding.generation_size=3"],
    ];
    for settings in variants {
        let result = run("[transfer]\nsize = '1 B'", settings);
        let packet = result.packet.payload_bytes as usize;
        let generation = packet * result.scenario.coding.generation_size as usize;
        let mut bytes = vec![0; 2 * generation + 1];
        Stream::new(1, "test", 0).fill(&mut bytes);
        for boundary in [1, 31, packet, generation, 2 * generation] {
            (boundary - 1..=boundary + 1)
                .for_each(|length| assert_arrives(&bytes[..length], settings));
        }
        for byte in [0, 0xff] {
            assert_arrives(&vec![byte; generation + 5], settings);
        }
    }
    assert_arrives(&[0; 100], &["security.crypto=real"]);
    assert_arrives(&[0xff; 30_000], &["security.crypto=real"]);
}

#[test]
fn a_hundred_megabytes_arrive() {
    let result = complete(&line(1), &["transfer.size=100 MB"]);
    assert_eq!(result.file_bytes, 100_000_000);
}

#[test]
fn packets_fill_the_mtu_and_never_pass_it() {
    for mtu in [576, 1280, 1500, 9000] {
        for scheme in ["bon09", "homomorphic-hash"] {
            let (scheme, setting) =
                (format!("security.scheme={scheme}"), format!("links.mtu={mtu}"));
            let result =
                complete(LAYERED, &[&scheme, &setting, "links.loss=0.05", "transfer.size=300 kB"]);
            assert!(result.packet.ip_bytes + 32 > mtu && result.packet.ip_bytes <= mtu);
        }
    }
}

#[test]
fn a_shape_that_cannot_fit_is_refused_with_one_that_can() {
    let settings = ["coding.coefficient_bits=full", "transfer.size=1 kB"];
    let with =
        |size: u32| scenario(&format!("[coding]\ngeneration_size = {size}"), &settings).run();
    let error = with(64).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    // (1500 - 28 - 16 - 48 - 32) / 32 is 43.
    for part in
        ["2172 bytes", "2048 of coefficients", "48 of signature", "generation size of at most 43"]
    {
        assert!(error.to_string().contains(part), "{error}");
    }
    assert_eq!(with(43).unwrap().outcome, Outcome::Complete);
    assert_eq!(with(44).unwrap_err().kind(), ErrorKind::Unsupported);
    let huge =
        scenario("[coding]\ngeneration_size = 1024\nchunk_size = '4 MB'", &[]).run().unwrap_err();
    assert!(huge.cause().contains("limit of 256 MB"), "{huge}");
}

#[test]
fn extreme_coefficients_and_generations_still_deliver() {
    for bits in [1, 2, 64] {
        for size in [1, 2, 5, 33] {
            let (bits, size) = (
                format!("coding.coefficient_bits={bits}"),
                format!("coding.generation_size={size}"),
            );
            complete("", &[&bits, &size, "transfer.size=60 kB", "links.loss=0.05"]);
        }
    }
}

#[test]
fn the_digest_depends_on_the_seed_but_not_on_backend_or_threads() {
    let text = format!("{LAYERED}{}", attack("l2n1", "garbage", 0.2));
    let digest = |more: &[&str], threads| {
        let mut options = Options::default();
        options.threads = threads;
        let settings =
            [&["transfer.size=60 kB", "links.loss=0.05", "links.jitter=1 ms"], more].concat();
        run_with(&text, &settings, &options).result.digest
    };
    let model = digest(&[], 1);
    assert_eq!(digest(&["security.crypto=real"], 1), model);
    assert_eq!(digest(&["security.crypto=real"], 3), model);
    assert_ne!(digest(&["seed=2"], 1), model);
}

#[test]
fn the_scheme_does_not_change_a_links_losses() {
    let settings = [
        "links.loss=0.2",
        "coding.feedback=false",
        "coding.chunk_size=31 B",
        "transfer.size=6200 B",
        "coding.generation_size=40",
    ];
    let lost = |scheme| {
        let result = run(&line(1), &[&settings[..], &["coding.mode=routing", scheme]].concat());
        (result.sinks[0].mean_rank, result.links[0].data.packets)
    };
    let unsigned = lost("security.scheme=none");
    assert!((25.0..39.0).contains(&unsigned.0), "a fifth of 40 is lost, not {unsigned:?}");
    assert_eq!(unsigned, lost("security.scheme=bls"));
}

#[test]
fn a_check_or_an_earlier_run_leaves_no_trace_in_the_next() {
    let text = line(3) + &attack("r1", "payload", 0.2);
    let settings = ["security.scheme=sch17", "transfer.size=50 kB", "links.loss=0.05"];
    let (fresh, prepared) = (run(&text, &settings), scenario(&text, &settings).prepare().unwrap());
    assert_eq!(prepared.check().unwrap().ip_bytes, fresh.packet.ip_bytes);
    for _ in 0..2 {
        assert_eq!(prepared.run(&Options::default(), &mut |_| ()).unwrap().result, fresh);
    }
}

/// One thread takes a long network in bands, and several take it a window at a time.
#[test]
fn a_long_network_gives_one_digest_in_any_order_of_turns() {
    const COLUMNS: usize = 101;
    let rungs = (0..COLUMNS).map(|at| format!("b{at}-a{at}"));
    let rails = (1..COLUMNS).map(|at| format!("a{0}-a{at} b{0}-b{at}", at - 1));
    let ladder = Vec::from_iter(rungs.chain(rails)).join(" ");
    // Some hosts can then run further ahead than others.
    let text = graph(&ladder, &["a30"], &["a0", "b100"])
        .replace("from = 'b", "delay = '7 ms', from = 'b")
        + &attack("b70", "payload", 0.3)
        + &event("60 ms", "link = ['a50', 'a51']", false);
    for strategy in ["coding.strategy=planned", "coding.strategy=gossip"] {
        let settings = [strategy, "transfer.size=40 kB", "links.loss=0.02", "links.jitter=1 ms"];
        let [one, two] = [1, 2].map(|threads| {
            let mut options = Options::default();
            options.threads = threads;
            run_with(&text, &settings, &options).result
        });
        assert_eq!((one.outcome, &one.digest), (Outcome::Complete, &two.digest), "{strategy}");
    }
}
