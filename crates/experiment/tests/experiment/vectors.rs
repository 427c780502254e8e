//! The published test vectors are what the schemes make today. `.ci/captures` checks them with
//! another library. A change to them is a change to the wire: run this with `MORPHO_UPDATE_GOLDEN=1`.

use std::{fs, path::Path};

use morpho_coding::{CodedPacket, Meter, Shape, Stream, Symbol, combine};
use morpho_curve::{G1, Label, Real};
use morpho_schemes::{Body, Claim, Crypto, Descriptor, Flaw, Message, Registry, Transfer, Verdict};
use serde_json::{Value, json};

const SHAPE: Shape = Shape { generation_size: 2, symbols: 2 };
const ROWS: [&[u8]; 2] =
    [b"The first row spills over into a second symbol", b"The second does not"];
const COEFFICIENT_WIDTH: usize = 2;

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn point(label: &Label) -> String {
    let (mut bytes, meter) = (Vec::new(), &mut Meter::new());
    G1::<Real>::hash(label, meter).encode(&mut bytes, meter);
    hex(&bytes)
}

/// The fields of `transfer.json` that verifying takes.
fn description(scheme: &str, descriptor: &Descriptor, packets: &[Value]) -> Value {
    let (transfer, is_coded) = (descriptor.transfer(), scheme != "bls");
    let generations = (0..).map_while(|index| descriptor.generation(index, &mut Meter::new()));
    json!({
        "format": 1,
        "scheme": scheme,
        "generation_size": SHAPE.generation_size,
        "symbols": SHAPE.symbols,
        "coefficient_width": if is_coded { COEFFICIENT_WIDTH } else { 0 },
        "payload": if is_coded { "symbols" } else { "bytes" },
        "payload_bytes": if is_coded { SHAPE.symbols * Symbol::WIRE_BYTES } else { SHAPE.row_bytes() },
        "signature_bytes": if scheme == "cat12" { 80 } else { 48 },
        "file_bytes": transfer.file_bytes,
        "nonce": hex(&descriptor.nonce()),
        "sessions": [[{
            "node": transfer.node_ids[0],
            "rows": SHAPE.generation_size,
            "public_key": hex(&descriptor.public_keys()[0]),
        }]],
        "generations": Vec::from_iter(generations.map(|it| json!({ "id": hex(&it.id), "filled_rows": 2 }))),
        "packets": packets,
    })
}

fn body(message: Message) -> Vec<u8> {
    match message.body {
        Body::Coded(packet) => {
            let narrow = |it: &Symbol| it.to_bytes().into_iter().take(COEFFICIENT_WIDTH);
            let coefficients = packet.coefficients().iter().flat_map(narrow);
            coefficients.chain(packet.payload().iter().flat_map(|it| it.to_bytes())).collect()
        }
        Body::Bytes(bytes) => bytes.to_vec(),
    }
}

fn vectors(name: &'static str) -> Value {
    let mut transfer = Transfer::example(SHAPE, 1);
    (transfer.generations, transfer.file_bytes) = (2, 4 * SHAPE.row_bytes() as u64);
    let dealer = Registry::builtin().get(name).unwrap().deal(&transfer, Crypto::Real).unwrap();
    let descriptor = dealer.descriptor().unwrap();
    let agent = |node| dealer.agent(node, Stream::new(1, "vectors", node as u64));
    let (mut source, mut sink, meter) = (agent(0), agent(3), &mut Meter::new());
    let mut packets = Vec::new();
    let mut add = |what: &str, valid: bool, message: Message, sealed: &[u8]| {
        let meter = &mut Meter::new();
        let opened = sink.open(message, 0, sealed, meter);
        let verdict =
            opened.map(|it| sink.verify(&[Claim { message, signature: &it, link: 0 }], meter));
        assert_eq!(verdict.is_ok_and(|it| it == [Verdict::Valid]), valid, "{name}: {what}");
        packets.push(json!({
            "what": what, "valid": valid, "generation": message.generation, "slot": message.slot,
            "body": hex(&[&body(message), sealed].concat()),
        }));
    };

    let generation = descriptor.generation(1, meter).unwrap();
    let coded = [0, 1].map(|row| CodedPacket::row(SHAPE, row, ROWS[row]));
    let plain = ROWS.map(|row| [row, &vec![0; SHAPE.row_bytes() - row.len()]].concat());
    let messages = [0, 1].map(|row| match name {
        "bls" => Message { generation: 1, slot: row as u16, body: Body::Bytes(&plain[row]) },
        _ => Message::coded(1, &coded[row]),
    });
    let signatures = messages.map(|message| source.sign(message, meter));
    let sealed = [0, 1].map(|row| source.seal(messages[row], &signatures[row], 3, meter).unwrap());
    add("row 0", true, messages[0], &sealed[0]);
    add("row 1", true, messages[1], &sealed[1]);
    add("row 0 with the signature of row 1", false, messages[0], &sealed[1]);
    add("row 0 in another generation", false, Message { generation: 0, ..messages[0] }, &sealed[0]);
    let outside = source.malformed(messages[0], Flaw::OffSubgroup).unwrap();
    add("a point outside the subgroup", false, messages[0], &outside);
    let steps = if name == "bls" {
        add("row 0 in another slot", false, Message { slot: 1, ..messages[0] }, &sealed[0]);
        let digest =
            generation.label(name, "packet").number(0).number(0).bytes(&plain[0]).digest(meter);
        json!({ "d": hex(&digest), "H": point(&Label::new(name, "message").bytes(&digest)) })
    } else {
        let factors = vec![Symbol::from(3u64), Symbol::from(1000u64)];
        let mut mixed = combine(&coded.each_ref(), &factors, meter);
        let signature = &source.combine(&signatures.each_ref(), &[factors], meter)[0];
        let sealed = source.seal(Message::coded(1, &mixed), signature, 3, meter).unwrap();
        add("3 times row 0 and 1000 times row 1", true, Message::coded(1, &mixed), &sealed);
        mixed.payload_mut()[1] += Symbol::ONE;
        add("the same with 1 added to its last symbol", false, Message::coded(1, &mixed), &sealed);
        let zero = CodedPacket::zero(SHAPE);
        let sealed =
            source.seal(Message::coded(1, &zero), &source.zero_signature(), 3, meter).unwrap();
        add("zeros, for which the equation holds", false, Message::coded(1, &zero), &sealed);
        match name {
            "bon09" => {
                json!({ "H": ([0, 1].map(|row| point(&generation.label(name, "row").number(row)))) })
            }
            _ => json!({ "f": hex(&generation.label(name, "fid").to_symbol(meter).to_bytes()) }),
        }
    };
    let mut vectors = description(name, descriptor, &packets);
    vectors["steps"] = steps;
    vectors
}

#[test]
fn the_published_vectors_are_what_the_schemes_sign_and_refuse() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/vectors");
    for name in ["bon09", "cat12", "bls"] {
        let (path, made) = (folder.join(format!("{name}.json")), vectors(name));
        if std::env::var_os("MORPHO_UPDATE_GOLDEN").is_some() {
            fs::write(&path, format!("{made:#}\n")).unwrap();
        }
        let published: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        assert_eq!(published, made, "{name}");
    }
}
