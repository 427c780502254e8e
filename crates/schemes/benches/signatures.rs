//! criterion benchmarks of signing, verifying and combining, beside the textbook method.

mod common;

use std::hint::black_box;
use std::time::Duration;

use common::{Ours, floor, textbooks};
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let textbooks = textbooks();
    let mut schemes = ["bon09", "cat12"].map(|name| (name, Ours::new(name)));

    let mut group = criterion.benchmark_group("sign");
    group.throughput(Throughput::Elements(1));
    for (release, textbook) in &textbooks {
        group.bench_function(format!("textbook-{release}"), |b| b.iter(|| textbook.sign()));
    }
    group.throughput(Throughput::Elements(16));
    for (name, ours) in &mut schemes {
        group.bench_function(format!("{name}/16"), |b| b.iter(|| ours.sign()));
    }
    group.finish();

    let mut group = criterion.benchmark_group("combine");
    for (release, textbook) in &textbooks {
        group.bench_function(format!("textbook-{release}"), |b| b.iter(|| textbook.combine()));
    }
    for (name, ours) in &mut schemes {
        group.bench_function(*name, |b| b.iter(|| ours.combine()));
    }
    group.finish();

    let mut group = criterion.benchmark_group("verify");
    group.throughput(Throughput::Elements(1));
    for (release, textbook) in &textbooks {
        group.bench_function(format!("textbook-{release}"), |b| b.iter(|| textbook.verify()));
    }
    let point = textbooks[0].1.sign();
    group.bench_function("floor", |b| b.iter(|| floor(black_box(&point))));
    for (name, ours) in &mut schemes {
        for count in [1, 64, 256] {
            group.throughput(Throughput::Elements(count as u64));
            let id = format!("{name}/{count}");
            group.bench_function(id, |b| b.iter(|| ours.verify(count, count > 1)));
        }
    }
    group.finish();
    criterion.final_summary();
}
