//! Traces and captures agree with the result, and do not change it.

use etherparse::{SlicedPacket, TransportSlice};
use pcap_file::pcap::PcapReader;
use serde_json::Value;

use super::*;

#[test]
fn the_trace_and_the_capture_hold_every_packet() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    (options.trace, options.pcap) = (Some(folder.path().join("trace")), Some(folder.path().into()));
    let (text, settings) =
        (attack("c", "payload", 0.2), ["transfer.size=100 kB", "links.loss=0.05"]);
    let result = run_with(&text, &settings, &options).result;
    assert_eq!(result, run(&text, &settings));

    let trace = std::fs::read_to_string(folder.path().join("trace")).unwrap();
    let lines: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.is_sorted_by_key(|line| line["time_ns"].as_u64()));
    let count =
        |test: &dyn Fn(&Value) -> bool| lines.iter().filter(|line| test(line)).count() as u64;
    assert_eq!(
        count(&|line| line["event"] == "send" && line["kind"] == "data"),
        result.packet_hops
    );
    assert_eq!(
        count(&|line| line["event"] == "send" && line["polluted"] == true),
        result.pollution.injected
    );
    assert_eq!(
        count(&|line| line["reason"] == "invalid" && line["polluted"] == true),
        result.pollution.rejected
    );
    assert_eq!(count(&|line| line["event"] == "decode"), 2 * result.generations);

    let mut reader =
        PcapReader::new(std::fs::File::open(folder.path().join("capture.pcap")).unwrap()).unwrap();
    let mut bytes = 0;
    while let Some(packet) = reader.next_packet() {
        let packet = packet.unwrap();
        let Some(TransportSlice::Udp(udp)) =
            SlicedPacket::from_ip(packet.data()).unwrap().transport
        else {
            panic!("not UDP")
        };
        bytes += 28 + udp.payload().len() as u64;
    }
    assert_eq!(bytes, result.nodes.iter().map(|node| node.sent.bytes).sum::<u64>());
}

#[test]
fn a_capture_comes_with_the_layout_of_its_packets_and_the_ids_of_its_generations() {
    for (setting, is_signed) in
        [("security.accountability=bls", true), ("security.scheme=none", false)]
    {
        let folder = tempfile::tempdir().unwrap();
        let mut options = Options::default();
        options.pcap = Some(folder.path().into());
        let result = run_with("", &["transfer.size=50 kB", setting], &options).result;
        let transfer = std::fs::read(folder.path().join("transfer.json")).unwrap();
        let transfer: Value = serde_json::from_slice(&transfer).unwrap();
        let number = |value: &Value| value.as_u64().unwrap_or(0);
        let count = |value: &Value| value.as_array().map_or(0, Vec::len) as u64;
        let body = number(&transfer["generation_size"]) * number(&transfer["coefficient_width"])
            + number(&transfer["payload_bytes"])
            + number(&transfer["signature_bytes"])
            + number(&transfer["accountability"]["signature_bytes"]);

        let capture = std::fs::File::open(folder.path().join("capture.pcap")).unwrap();
        let mut reader = PcapReader::new(capture).unwrap();
        let first = reader.next_packet().unwrap().unwrap();
        assert_eq!(first.data().len() as u64, 28 + 16 + body);
        assert_eq!(count(&transfer["generations"]), if is_signed { result.generations } else { 0 });
        assert_eq!(
            count(&transfer["accountability"]["public_keys"]),
            if is_signed { 7 } else { 0 }
        );
    }
}
