//! criterion benchmarks of recoding, the rank test and decoding, on one generation.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use morpho_coding::{CodedPacket, Decoder, Factors, Meter, Shape, Span, Stream, Symbol, combine};
use nalgebra::{DMatrix, DVector};

/// Payload symbols in the default packet.
const SYMBOLS: usize = 41;

/// A file, and just enough mixes of its rows to decode it.
struct Generation {
    file: Vec<u8>,
    packets: Vec<CodedPacket>,
    /// For one more mix.
    factors: Vec<Symbol>,
}

impl Generation {
    fn new(size: usize, width: Factors) -> Self {
        let (shape, meter) = (Shape::new(size, SYMBOLS), &mut Meter::new());
        let stream = &mut Stream::new(1, "bench", 0);
        let mut file = vec![0; size * shape.row_bytes()];
        stream.fill(&mut file);
        let row = |(row, bytes)| CodedPacket::row(shape, row, bytes);
        let rows: Vec<_> = file.chunks(shape.row_bytes()).enumerate().map(row).collect();
        let mix = |_| combine(&Vec::from_iter(&rows), &width.draw(size, stream), meter);
        let packets = (0..size).map(mix).collect();
        Self { file, packets, factors: width.draw(size, stream) }
    }

    fn recode(&self) -> CodedPacket {
        combine(&Vec::from_iter(&self.packets), &self.factors, &mut Meter::new())
    }

    fn rank(&self) -> usize {
        let (mut span, meter) = (Span::new(self.packets.len()), &mut Meter::new());
        self.packets.iter().filter(|packet| span.insert(packet.coefficients(), meter)).count()
    }

    fn decode(&self) -> Option<Vec<u8>> {
        let (mut decoder, meter) = (Decoder::new(self.packets[0].shape()), &mut Meter::new());
        for packet in &self.packets {
            decoder.push(packet, meter);
        }
        decoder.finish(meter)
    }
}

fn measure(criterion: &mut Criterion, id: &str, generation: &Generation) {
    let Generation { file, packets, factors } = generation;
    // The baseline reduces every product, where `combine` reduces each sum once.
    let (elements, size) = (packets[0].elements().len(), packets.len());
    let matrix = DMatrix::from_fn(elements, size, |at, packet| packets[packet].elements()[at]);
    let factors = DVector::from_column_slice(factors);
    assert_eq!((&matrix * &factors).as_slice(), generation.recode().elements());
    assert_eq!((generation.rank(), generation.decode().as_ref()), (size, Some(file)));

    let mut group = criterion.benchmark_group("recode");
    group.throughput(Throughput::Bytes((file.len() / size) as u64));
    group.bench_function(id, |b| b.iter(|| black_box(generation).recode()));
    group.bench_function(format!("{id}/nalgebra"), |b| b.iter(|| black_box(&matrix) * &factors));
    group.finish();

    let mut group = criterion.benchmark_group("rank");
    group.throughput(Throughput::Elements(size as u64));
    group.bench_function(id, |b| b.iter(|| black_box(generation).rank()));
    group.finish();

    let mut group = criterion.benchmark_group("decode");
    group.throughput(Throughput::Bytes(file.len() as u64));
    group.bench_function(id, |b| b.iter(|| black_box(generation).decode()));
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for size in [16, 64] {
        for (name, width) in [("8-bit", Factors::Narrow(8)), ("full", Factors::Full)] {
            measure(&mut criterion, &format!("{size}/{name}"), &Generation::new(size, width));
        }
    }
    criterion.final_summary();
}
