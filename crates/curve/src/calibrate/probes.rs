//! Each metered operation as work that can be timed, at the sizes that a profile lists.

use std::hint::black_box;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use morpho_coding::{CodedPacket, Meter, Op, Shape, Stream, Symbol, gf256, reed_solomon};
use morpho_mova::probes;

use crate::backend::{Kind, Raw};
use crate::ed25519::{self, SigningKey};
use crate::{
    Clock, Element, FixedBases, G1, G2, Gt, Hashed, Label, Prepared, Real, Secret, lattice, pairing,
};

/// Outputs beyond the first when measuring shared sums.
pub(super) const SHARED: usize = 5;
/// Time steps up wherever a batch needs one more vector of eight lanes.
const BATCHES: [u32; 10] = [1, 2, 3, 4, 8, 9, 16, 17, 32, 64];
const WIDTHS: [u32; 9] = [1, 4, 8, 16, 32, 64, 128, 160, 255];
/// The bytes of all shards of a Reed-Solomon code that is measured.
const CODEWORD_BYTES: usize = 1 << 18;

static GENERATOR: LazyLock<Prepared<Real>> = LazyLock::new(Prepared::generator);

/// An operation, its size and its bits.
pub(super) type Key = (Op, u32, u32);

/// How many metered columns long each of so many measured shards is.
pub(super) fn columns(shards: u32) -> usize {
    CODEWORD_BYTES / shards as usize / reed_solomon::COLUMN_BYTES
}

/// Does some operations; its argument counts the calls, so that it can vary its input.
type Work = Box<dyn FnMut(usize, &mut Meter)>;

pub(super) struct Probe {
    pub(super) key: Key,
    /// Operations in one call of `work`.
    operations: u64,
    work: Work,
    calls: usize,
    burst: u32,
}

impl Probe {
    /// Picoseconds per operation.
    pub(super) fn time(&mut self, slice: Duration) -> u64 {
        let mut meter = Meter::new();
        // In a job, curve arithmetic is never far from a pairing or other work in lanes. For about
        // a millisecond after AVX-512, some CPUs run everything a fifth slower.
        let is_on_curve = ["g1_", "g2_", "gt_"].iter().any(|it| self.key.0.name().starts_with(it));
        if is_on_curve && morpho_coding::uses_avx512() {
            black_box(pairing(&[(G1::<Real>::generator(), &*GENERATOR)], &mut meter));
        }
        let call = Clock::best().mean(slice, &mut self.burst, || {
            meter.clear();
            self.calls += 1;
            (self.work)(self.calls, &mut meter);
        });
        call / self.operations
    }
}

pub(super) struct Probes {
    pub(super) all: Vec<Probe>,
    stream: Stream,
}

impl Probes {
    /// Operations come in families, as another plan for a transfer may use others of the same one.
    pub(super) fn new(wanted: &[Op]) -> Self {
        let wants = |family: &[Op]| family.iter().any(|op| wanted.contains(op));
        let wants_group = |kind: Kind| {
            let ops = kind.ops();
            wants(&[ops.add, ops.msm, ops.msm_shared, ops.mul_secret, ops.mul_generator])
                || wants(&[ops.encode, ops.decode])
        };
        let mut probes = Self { all: Vec::new(), stream: Stream::new(0, "calibration", 0) };
        probes.field();
        probes.hashes();
        probes.pairings();
        probes.ed25519();
        probes.gf256();
        probes.lattice();
        if wants_group(Kind::G1) {
            let many = [1, 2, 4, 5, 8, 9, 16, 17, 32, 64, 128, 256, 1000, 4096];
            probes.group::<<Real as crate::Backend>::RawG1>(&many);
        }
        if wants_group(Kind::G2) {
            probes.group::<<Real as crate::Backend>::RawG2>(&[1, 2, 4, 8, 16, 64, 256]);
        }
        if wants_group(Kind::Gt) {
            probes.group::<<Real as crate::Backend>::RawGt>(&[1, 2, 4, 16, 64]);
        }
        if wants(&[Op::G1MsmFixed]) {
            probes.fixed_bases();
        }
        if wants(&[Op::ReedSolomonEncode, Op::ReedSolomonDecode]) {
            probes.reed_solomon();
        }
        if wants(&[Op::ModularMul, Op::ModularPowerWord, Op::JacobiStep, Op::QuarticStep]) {
            probes.modular();
        }
        probes
    }

    fn push<T>(
        &mut self,
        key: Key,
        operations: usize,
        mut work: impl FnMut(usize, &mut Meter) -> T + 'static,
    ) {
        self.all.push(Probe {
            key,
            operations: operations as u64,
            work: Box::new(move |call, meter| drop(black_box(work(black_box(call), meter)))),
            calls: 0,
            burst: 1,
        });
    }

    fn fixed<T>(&mut self, op: Op, work: impl FnMut(usize, &mut Meter) -> T + 'static) {
        self.push((op, 0, 0), 1, work);
    }

    /// `work` also gets a number of operations to do together: just one, unless `op` is sized.
    fn batches<T>(&mut self, op: Op, work: impl Fn(usize, usize, &mut Meter) -> T + 'static) {
        if !op.is_sized() {
            return self.fixed(op, move |call, meter| work(call, 1, meter));
        }
        let work = Rc::new(work);
        for size in BATCHES {
            let work = work.clone();
            self.push((op, size, Symbol::BITS), 1, move |call, m| work(call, size as usize, m));
        }
    }

    /// Non-zero scalars of at most `bits` bits.
    fn scalars(&mut self, count: usize, bits: u32) -> Vec<Symbol> {
        let mut draw = || loop {
            let mut bytes = Symbol::random(&mut self.stream).to_bytes();
            (bits as usize..256).for_each(|bit| bytes[bit / 8] &= !(1 << (bit % 8)));
            if let Some(scalar) = Symbol::from_bytes(&bytes).filter(|s| !s.is_zero()) {
                return scalar;
            }
        };
        (0..count).map(|_| draw()).collect()
    }

    /// Several sets of scalars, so that no branch predictor learns them.
    fn rows(&mut self, size: u32, bits: u32) -> Vec<Vec<Symbol>> {
        let rows = (2048 / size as usize).clamp(SHARED + 1, 64);
        (0..rows).map(|_| self.scalars(size as usize, bits)).collect()
    }

    fn elements<R: Raw>(&mut self, count: u32) -> Rc<Vec<Element<R>>> {
        let meter = &mut Meter::new();
        let mut random = || Element::from_secret(&Secret::random(&mut self.stream), meter);
        let (mut element, step) = (random(), random());
        let mut next = |_| {
            element = element.plus(&step, meter);
            element
        };
        Rc::new((0..count).map(&mut next).collect())
    }

    fn field(&mut self) {
        let shape = Shape::new(1, 47);
        let mut packet = |_| CodedPacket::new(&self.scalars(1, 255), &self.scalars(47, 255));
        let packets: Rc<Vec<CodedPacket>> = Rc::new((0..256).map(&mut packet).collect());
        for size in [1, 2, 4, 16, 64, 256] {
            // The cost steps up with each limb of the factors.
            for bits in [8, 64, 65, 128, 129, 192, 193, 255] {
                let (rows, symbols) = (self.rows(size, bits), self.scalars(size as usize, 255));
                self.push((Op::FieldDot, size, bits), 1, move |call, meter| {
                    morpho_coding::dot(&rows[call % rows.len()], &symbols, meter)
                });
            }
            for bits in [8, 24, 25, 52, 53, 64, 65, 128, 129, 156, 157, 255] {
                let (rows, packets) = (self.rows(size, bits), packets.clone());
                self.push((Op::FieldSum, size, bits), 48, move |call, meter| {
                    let packets: Vec<&CodedPacket> = packets[..size as usize].iter().collect();
                    morpho_coding::combine(&packets, &rows[call % rows.len()], meter)
                });
            }
        }
        let symbols = self.scalars(64, 255);
        let scalars: Vec<blstrs::Scalar> = symbols.iter().map(|&s| s.into()).collect();
        let secrets: Vec<Secret> = symbols.iter().map(|&s| s.into()).collect();
        self.push((Op::FieldMul, 0, 0), 64, move |call, _| {
            for scalar in &scalars {
                black_box(scalar * scalars[call % 64]);
            }
        });
        let values = symbols.clone();
        self.push((Op::SecretMul, 0, 0), 66, move |_, meter| Secret::dot(&secrets, &values, meter));
        self.fixed(Op::FieldInvert, move |call, _| symbols[call % 64].invert());
        let bytes = vec![0x5a; shape.row_bytes()];
        self.push((Op::SymbolCopy, 0, 0), shape.symbols, move |_, _| {
            CodedPacket::row(shape, 0, black_box(&bytes))
        });
    }

    fn hashes(&mut self) {
        let label = |call: usize| {
            let label = Label::new("calibration", "row").bytes(&[7; 32]);
            label.number(call as u64)
        };
        self.fixed(Op::ScalarHash, move |call, m| label(call).to_symbol(m));
        self.fixed(Op::G1Hash, move |call, m| G1::<Real>::hash(&label(call), m));
        let labels =
            move |call: usize, size| Vec::from_iter((0..size).map(|i| label(64 * call + i)));
        self.batches(Op::G1Map, move |call, size, m| Hashed::<Real>::all(&labels(call, size), m));
        let hashed = Hashed::<Real>::all(&labels(0, 64), &mut Meter::new());
        self.batches(Op::G1ClearCofactor, move |_, size, meter| {
            let sums = hashed[..size].iter().map(|&h| ([(h, Symbol::ONE)], Element::generator()));
            Hashed::sums(sums, meter)
        });
        self.fixed(Op::G2Hash, move |call, m| G2::<Real>::hash(&label(call), m));
        self.push((Op::Sha256Block, 0, 0), 22, |_, meter| {
            let label = Label::new("calibration", "packet");
            label.bytes(&[7; 1280]).digest(meter)
        });
    }

    fn group<R: Raw>(&mut self, sizes: &[u32]) {
        let ops = R::KIND.ops();
        let elements = self.elements::<R>(sizes.iter().copied().max().unwrap_or(0).max(64));
        for (&size, bits) in sizes.iter().flat_map(|size| WIDTHS.map(|bits| (size, bits))) {
            let rows = Rc::new(self.rows(size, bits));
            let (points, scalars) = (elements.clone(), rows.clone());
            self.push((ops.msm, size, bits), 1, move |call, meter| {
                let row = scalars[call % scalars.len()].iter().copied();
                Element::msm(points.iter().copied().zip(row), meter)
            });
            if size as usize * R::KIND.bytes() <= 6200 {
                let points = elements.clone();
                self.push((ops.msm_shared, size, bits), 1, move |call, meter| {
                    let rows = &rows[call % (rows.len() - SHARED)..][..=SHARED];
                    Element::combine(&points[..size as usize], rows, meter)
                });
            }
        }
        let secret = Secret::random(&mut self.stream);
        let (a, b) = (elements[0], elements[1]);
        self.fixed(ops.add, move |_, meter| black_box(a).plus(&b, meter));
        self.batches(ops.mul_secret, move |_, size, meter| {
            Element::all_times_secret(&elements[..size], &secret, meter)
        });
        if ops.mul_generator != ops.mul_secret {
            let secrets: Vec<Secret> =
                self.scalars(128, 255).into_iter().map(Secret::from).collect();
            self.batches(ops.mul_generator, move |call, size, meter| {
                Element::<R>::from_secrets(&secrets[call % 64..][..size], meter)
            });
        }
        let mut bytes = Vec::new();
        a.encode(&mut bytes, &mut Meter::new());
        let mut out = bytes.clone();
        self.batches(ops.decode, move |_, size, meter| {
            Element::<R>::decode_all(&vec![&bytes[..]; size], meter)
        });
        self.fixed(ops.encode, move |_, meter| {
            out.clear();
            a.encode(black_box(&mut out), meter);
        });
    }

    fn fixed_bases(&mut self) {
        for size in [1, 4, 8, 16, 32, 48, 64, 128, 512] {
            let points = self.elements(size);
            let bases = Rc::new(FixedBases::<Real>::new(points.iter().copied()));
            bases.sum(&self.scalars(size as usize, 8), &mut Meter::new());
            for bits in WIDTHS {
                let (bases, rows) = (bases.clone(), self.rows(size, bits));
                self.push((Op::G1MsmFixed, size, bits), 1, move |call, meter| {
                    bases.sum(&rows[call % rows.len()], meter)
                });
            }
        }
    }

    fn pairings(&mut self) {
        let point: G2<Real> = self.elements(1)[0];
        self.fixed(Op::G2Prepare, move |_, m| Prepared::<Real>::new(&point, m));
        let prepared = Prepared::<Real>::new(&point, &mut Meter::new());
        for (op, terms) in [(Op::FinalExponentiation, 1), (Op::MillerLoop, 9)] {
            let (points, prepared) = (self.elements(terms), prepared.clone());
            self.fixed(op, move |_, meter| -> Gt<Real> {
                let terms: Vec<_> = points.iter().map(|&point| (point, &prepared)).collect();
                pairing(&terms, meter)
            });
        }
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.stream.fill(&mut bytes);
        bytes
    }

    fn ed25519(&mut self) {
        let key = Rc::new(SigningKey::<Real>::random(&mut self.stream));
        let sign = |message: Vec<u8>| (key.sign(&message, &mut Meter::new()), message);
        let signed: Rc<Vec<_>> = Rc::new((0..320).map(|_| sign(self.bytes(32))).collect());
        for size in [2, 4, 8, 16, 32, 64, 128, 256] {
            let (public, signed) = (key.verifying_key(), signed.clone());
            self.push((Op::Ed25519Batch, size, Symbol::BITS), 1, move |call, meter| {
                let signed = signed[call % 64..][..size as usize].iter();
                let batch = signed.map(|(signature, message)| (&public, &message[..], signature));
                ed25519::verify_batch(&batch.collect::<Vec<_>>(), meter)
            });
        }
        let public = key.verifying_key();
        self.fixed(Op::Ed25519Verify, move |call, meter| {
            let (signature, message) = &signed[call % signed.len()];
            public.verify(message, signature, meter)
        });
        self.fixed(Op::Ed25519Sign, move |call, meter| key.sign(&[call as u8; 32], meter));
    }

    fn gf256(&mut self) {
        const ROWS: usize = 16;
        for size in [16, 64, 256, 1024, 4096, 16384] {
            let rows: Vec<_> = (0..ROWS).map(|_| self.bytes(size as usize)).collect();
            let mut sum = self.bytes(size as usize);
            self.push((Op::Gf256MulAdd, size, gf256::BITS), ROWS, move |call, meter| {
                for (at, row) in rows.iter().enumerate() {
                    gf256::mul_add(black_box(&mut sum), (call + 2 * at) as u8 | 2, row, meter);
                }
            });
        }
    }

    /// Matrices of about the size of a toy lattice signature, times a vector.
    fn lattice(&mut self) {
        const ROWS: usize = 256;
        const LENGTH: usize = 256;
        let (stream, meter) = (&mut self.stream, &mut Meter::new());
        let integers = lattice::words(ROWS * LENGTH, stream, meter);
        let reals = lattice::normals(ROWS * LENGTH, stream, meter);
        let [mut first, mut second, mut third] = [(); 3].map(|()| stream.clone());
        self.push((Op::IntegerMulAdd, 0, 0), ROWS * LENGTH, move |_, meter| {
            Vec::from_iter(integers.chunks(LENGTH).map(|row| lattice::dot(row, &integers, meter)))
        });
        self.push((Op::FloatMulAdd, 0, 0), ROWS * LENGTH, move |_, meter| {
            Vec::from_iter(reals.chunks(LENGTH).map(|row| lattice::dot_real(row, &reals, meter)))
        });
        self.push((Op::RandomWord, 0, 0), LENGTH, move |_, m| {
            lattice::words(LENGTH, &mut first, m)
        });
        self.push((Op::NormalSample, 0, 0), LENGTH, move |_, meter| {
            lattice::normals(LENGTH, &mut second, meter)
        });
        self.fixed(Op::GaussianSample, move |call, meter| {
            lattice::gaussian(call as f64 / 7.0, 1.8, &mut third, meter)
        });
    }

    fn modular(&mut self) {
        for probes::Probe { op, size, work } in probes::all(&mut self.stream) {
            let mut meter = Meter::new();
            // Inputs differ in their steps.
            let calls = if matches!(op, Op::JacobiStep | Op::QuarticStep) { 4 } else { 1 };
            (0..calls).for_each(|_| work(&mut meter));
            self.push((op, size, 1), meter.count(op) as usize / calls, move |_, meter| work(meter));
        }
    }

    /// Half of the shards are parity, and half of the data is missing.
    fn reed_solomon(&mut self) {
        let mut decoding = |key: Key, half: usize, columns: usize, length: usize| {
            let data: Rc<Vec<_>> = Rc::new((0..half).map(|_| self.bytes(length)).collect());
            let parity = reed_solomon::encode(&data, half, &mut Meter::new()).unwrap_or_default();
            let rows = data.clone();
            self.push(key, columns, move |_, meter| {
                let shards = rows.iter().chain(&parity).map(Vec::as_slice).enumerate();
                reed_solomon::decode(half, half, shards.skip(half.div_ceil(2)), meter)
            });
            data
        };
        decoding((Op::ReedSolomonLocate, 0, 0), 2, 1, 2);
        let codes = [2, 8, 32, 64, 128, 512, 2048].map(|size| {
            let key = (Op::ReedSolomonDecode, size, reed_solomon::BITS);
            let length = columns(size) * reed_solomon::COLUMN_BYTES;
            (size, decoding(key, size as usize / 2, columns(size), length))
        });
        for (size, data) in codes {
            let key = (Op::ReedSolomonEncode, size, reed_solomon::BITS);
            self.push(key, columns(size), move |_, m| reed_solomon::encode(&data, data.len(), m));
        }
    }
}
