//! Recodes and decodes the same generation with Morpho and with the `rlnc` crate, on one thread.
//!
//! `rlnc` works in GF(256), where no signature scheme here can follow it. Both sides draw their own
//! factors and write wire bytes when recoding, and start from wire bytes when decoding. A ratio is
//! the median of interleaved rounds, in thread CPU time.

use std::hint::black_box;

use cpu_time::ThreadTime;
use morpho_coding::{CodedPacket, Decoder, Factors, Meter, Shape, Stream, Symbol, combine};
use rand::SeedableRng;
use rand::rngs::StdRng;

const ROUNDS: usize = 41;
/// The default packet.
const SHAPE: Shape = Shape { generation_size: 16, symbols: 41 };
const ROWS: usize = SHAPE.generation_size;
/// Enough for the three recodings that packets go through here.
const COEFFICIENT_BYTES: usize = 5;
/// Packets offered to a decoder, which stops at full rank.
const OFFERED: usize = ROWS + 4;

struct Ours {
    held: Vec<CodedPacket>,
    stream: Stream,
    meter: Meter,
}

impl Ours {
    /// A relay that holds what two earlier nodes have recoded.
    fn new(file: &[u8]) -> Self {
        let row = |row| CodedPacket::row(SHAPE, row, &file[row * SHAPE.row_bytes()..]);
        let (held, stream) = ((0..ROWS).map(row).collect(), Stream::new(1, "factors", 0));
        let mut ours = Self { held, stream, meter: Meter::new() };
        for _ in 0..2 {
            ours.held = (0..ROWS).map(|_| ours.mix()).collect();
        }
        ours
    }

    fn mix(&mut self) -> CodedPacket {
        self.meter.clear();
        let factors = Factors::Narrow(8).draw(ROWS, &mut self.stream);
        combine(&Vec::from_iter(&self.held), &factors, &mut self.meter)
    }

    fn recode(&mut self, wire: &mut Vec<u8>) {
        let packet = self.mix();
        wire.clear();
        for coefficient in packet.coefficients() {
            wire.extend_from_slice(&coefficient.to_bytes()[..COEFFICIENT_BYTES]);
        }
        packet.payload().iter().for_each(|symbol| wire.extend_from_slice(&symbol.to_bytes()));
    }

    fn decode(&mut self, packets: &[Vec<u8>]) -> Option<Vec<u8>> {
        self.meter.clear();
        let (mut decoder, mut packet) = (Decoder::new(SHAPE), CodedPacket::zero(SHAPE));
        let mut packets = packets.iter();
        while decoder.rank() < ROWS {
            let (coefficients, payload) = packets.next()?.split_at(ROWS * COEFFICIENT_BYTES);
            let coefficients = coefficients.as_chunks::<COEFFICIENT_BYTES>().0;
            for (symbol, bytes) in packet.coefficients_mut().iter_mut().zip(coefficients) {
                *symbol = Symbol::from_slice(bytes)?;
            }
            for (symbol, bytes) in packet.payload_mut().iter_mut().zip(payload.as_chunks().0) {
                *symbol = Symbol::from_bytes(bytes)?;
            }
            decoder.push(&packet, &mut self.meter);
        }
        decoder.finish(&mut self.meter)
    }
}

struct Theirs {
    recoder: rlnc::full::Recoder,
    random: StdRng,
}

impl Theirs {
    fn new(file: &[u8]) -> Self {
        let mut random = StdRng::seed_from_u64(1);
        let encoder = rlnc::full::Encoder::new(file.to_vec(), ROWS).expect("a file");
        assert_eq!(encoder.get_piece_byte_len(), SHAPE.row_bytes());
        let held = (0..ROWS).flat_map(|_| encoder.code(&mut random)).collect();
        let recoder = rlnc::full::Recoder::new(held, ROWS + SHAPE.row_bytes(), ROWS);
        Self { recoder: recoder.expect("whole pieces"), random }
    }

    fn recode(&mut self, wire: &mut Vec<u8>) {
        wire.resize(ROWS + SHAPE.row_bytes(), 0);
        self.recoder.recode_with_buf(&mut self.random, wire).expect("room for a piece");
    }

    fn decode(packets: &[Vec<u8>]) -> Option<Vec<u8>> {
        let mut decoder = rlnc::full::Decoder::new(SHAPE.row_bytes(), ROWS).ok()?;
        let mut packets = packets.iter();
        while !decoder.is_already_decoded() {
            // A piece that adds no rank is an error to it.
            decoder.decode(packets.next()?).ok();
        }
        decoder.get_decoded_data().ok()
    }
}

/// File bytes per CPU second, over calls that each give `rows` rows.
fn rate<T>(calls: usize, rows: usize, mut work: impl FnMut() -> T) -> f64 {
    let start = ThreadTime::now();
    (0..calls).for_each(|_| drop(black_box(work())));
    (calls * rows * SHAPE.row_bytes()) as f64 / start.elapsed().as_secs_f64()
}

fn print_row(title: &str, required: f64, stretch: f64, mut round: impl FnMut() -> (f64, f64)) {
    let rounds: Vec<_> = (0..ROUNDS).map(|_| round()).collect();
    let median = |figure: fn(&(f64, f64)) -> f64| {
        let mut figures: Vec<f64> = rounds.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let (ours, theirs) = (median(|round| round.0) / 1e6, median(|round| round.1) / 1e6);
    let ratio = median(|round| round.0 / round.1);
    let target = |at: f64| format!("{at}x {}", if ratio >= at { "met" } else { "missed" });
    let (required, stretch) = (target(required), target(stretch));
    println!(
        "| {title} | {ours:.0} MB/s | {theirs:.0} MB/s | {ratio:.2}x | {required} | {stretch} |"
    );
}

fn main() {
    // `rlnc` adds one byte that marks the end.
    let mut file = vec![0; ROWS * SHAPE.row_bytes() - 1];
    Stream::new(1, "file", 0).fill(&mut file);
    let (mut ours, mut theirs) = (Ours::new(&file), Theirs::new(&file));
    let (mut our_packets, mut their_packets) = (vec![vec![]; OFFERED], vec![vec![]; OFFERED]);
    our_packets.iter_mut().for_each(|wire| ours.recode(wire));
    their_packets.iter_mut().for_each(|wire| theirs.recode(wire));
    assert!(ours.decode(&our_packets).is_some_and(|bytes| bytes.starts_with(&file)));
    assert_eq!(Theirs::decode(&their_packets), Some(file));

    println!("| | Morpho | Baseline | Ratio | Required | Stretch |\n|---|--:|--:|--:|---|---|");
    let mut wire = Vec::new();
    print_row("Recode, against `rlnc`", 0.4, 1.0, || {
        let ours = rate(4000, 1, || ours.recode(black_box(&mut wire)));
        (ours, rate(4000, 1, || theirs.recode(black_box(&mut wire))))
    });
    print_row("Decode, against `rlnc`", 0.08, 0.25, || {
        let ours = rate(40, ROWS, || ours.decode(black_box(&our_packets)));
        (ours, rate(200, ROWS, || Theirs::decode(black_box(&their_packets))))
    });
}
