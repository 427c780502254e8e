//! The metered operations alone, for measuring a machine's profile.

use std::cell::Cell;
use std::hint::black_box;

use dashu_int::UBig;
use morpho_coding::{Meter, Op, Stream};

use crate::gaussian::Gaussian;
use crate::ring::{Ring, random};
use crate::{jacobi, quartic};

const SIZES: [usize; 8] = [128, 256, 512, 1024, 1536, 2048, 3072, 4096];
/// Numbers that a probe takes in turn. With one, the CPU would learn every branch of a symbol.
const INPUTS: usize = 64;

/// Work that does nothing but one kind of operation, at one size.
pub struct Probe {
    /// The operation.
    pub op: Op,
    /// The bits of the modulus.
    pub size: u32,
    /// Counts what it does.
    pub work: Box<dyn Fn(&mut Meter)>,
}

/// One for each operation of this crate, at each size.
pub fn all(stream: &mut Stream) -> Vec<Probe> {
    let mut probes = Vec::new();
    for bits in SIZES {
        let mut odd = |bits| random(bits, stream) | UBig::ONE | UBig::ONE << (bits - 1);
        let (modulus, exponent) = (odd(bits), odd(bits.min(1024)));
        let inputs = Vec::from_iter((0..INPUTS).map(|_| odd(bits - 1)));
        let b = Gaussian::new(odd(bits / 2), odd(bits / 2 - 2) << 1);
        let mut push = |op, work: OnNumber| {
            let (ring, inputs, calls) = (Ring::new(modulus.clone()), inputs.clone(), Cell::new(0));
            let next = move || calls.replace(calls.get() + 1) % INPUTS;
            probes.push(Probe {
                op,
                size: bits as u32,
                work: Box::new(move |m| work(&ring, &inputs[next()], m)),
            });
        };
        push(
            Op::ModularMul,
            Box::new(|ring, x, meter| {
                let x = ring.enter(x, meter);
                black_box(ring.product(&[(&x, 0xff); 8], meter));
            }),
        );
        push(
            Op::ModularPowerWord,
            Box::new(move |ring, x, meter| drop(black_box(ring.power(x, &exponent, meter)))),
        );
        push(
            Op::ModularInvert,
            Box::new(|ring, x, meter| drop(black_box(ring.invert(&ring.enter(x, meter), meter)))),
        );
        push(
            Op::JacobiStep,
            Box::new(|ring, x, meter| _ = black_box(jacobi::bit(x, &ring.modulus, meter))),
        );
        push(
            Op::QuarticStep,
            Box::new(move |_, x, meter| {
                black_box(quartic::exponent(&Gaussian::new(x.clone(), 0), &b, meter));
            }),
        );
    }
    probes
}

type OnNumber = Box<dyn Fn(&Ring, &UBig, &mut Meter)>;
