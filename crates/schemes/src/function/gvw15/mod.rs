//! `gvw15`: signatures from lattices, after Gorbunov, Vaikuntanathan and Wichs (2015).
//!
//! **A reconstruction** from the outline in Carnemolla, Catalano, Di Raimondo and Savasta, **with
//! toy, breakable parameters**: a lattice of 16 rows falls to basis reduction. It shows what the
//! method costs at the least, and protects nothing.
//!
//! ```text
//! Sign      a short matrix U_i with A * U_i + x_i * G = V_i, where V_i is a hash of the dataset and i
//! A wire    a value x and a short u with A * u + x * (1, 0, .., 0) = v; the sink can compute v
//! Multiply  by a linear form with x', U', V':  x * x',  x' * u + U' * digits(v),  V' * digits(v)
//! Verify    that equation for each output, and that u is no longer than honest noise can make it
//! ```
//!
//! The paper's proof is a whole matrix. One column is enough for sums of products of linear forms,
//! and is all that is sent. Without the bound on u, elimination would forge any output. No curve is
//! used, so both backends run the same code.

mod noise;
mod parameters;
#[cfg(test)]
mod tests;
mod trapdoor;
mod wires;

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, Label, lattice};

use super::outputs::Function;
use super::scheme::{DatasetId, Instance, Prepared, Reading, Rejected, Scheme, Sizes};
use super::task::Task;
use crate::{Family, Info, Unsupported};
use noise::Bound;
use parameters::{COLUMNS, MODULUS_BITS, NAME, ROWS, SIGNATURE_BYTES, WIDTH, reduce};
use trapdoor::Trapdoor;
use wires::{Signatures, Targets};

/// Their signatures take 131 MB.
const MAX_READINGS: usize = 500;
/// Each takes a product of a signature and a vector.
const MAX_MENTIONS: usize = 20_000;

pub(super) struct Gvw15;

impl Scheme for Gvw15 {
    fn info(&self) -> Info {
        Info {
            summary: "sums of products from lattices, as far as the noise allows",
            citation: "Gorbunov, Vaikuntanathan and Wichs 2015",
            assumption: "SIS, which is easy at this size",
            security_model: "none",
            known_forgery: Some(
                "anyone can forge by lattice reduction, as its parameters are toys",
            ),
            note: Some("rebuilt from an outline, so the paper's proof does not cover it"),
            caveat: Some("reconstruction; toy, breakable parameters"),
            ..Info::new(NAME, Family::Function)
        }
    }

    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported> {
        let readings = task.function.readings();
        if readings > MAX_READINGS {
            return Err(Unsupported::new(
                format!(
                    "`{NAME}` signs at most {MAX_READINGS} readings, at {} kB each, and there are \
                     {readings}",
                    SIGNATURE_BYTES / 1000
                ),
                "use fewer readings, or choose `cft22` or `bcfl23`",
            ));
        }
        if task.function.outputs().iter().map(|output| output.size()).sum::<usize>() > MAX_MENTIONS
        {
            let reason =
                format!("under `{NAME}` a function may name readings {MAX_MENTIONS} times");
            return Err(Unsupported::new(reason, "use fewer products"));
        }
        Ok(Sizes {
            signature: SIGNATURE_BYTES,
            proof: noise::bounds(task)?.iter().map(Bound::proof_bytes).sum(),
            verification_key: (ROWS * COLUMNS * MODULUS_BITS as usize / 8) as u64,
            ..Sizes::default()
        })
    }

    fn deal<B: Backend>(&self, task: &Task, meter: &mut Meter) -> Box<dyn Instance> {
        Box::new(Dealt::new(task, meter))
    }
}

#[derive(Clone)]
struct Public {
    function: Function,
    /// A, row by row.
    matrix: Arc<[i64]>,
    bounds: Vec<Bound>,
}

struct Dealt {
    trapdoor: Trapdoor,
    sampler_key: [u8; 32],
    public: Public,
}

impl Dealt {
    fn new(task: &Task, meter: &mut Meter) -> Self {
        let trapdoor = Trapdoor::new(&mut task.key_stream(NAME, "trapdoor", 0), meter);
        let mut sampler_key = [0; 32];
        task.key_stream(NAME, "sampler", 0).fill(&mut sampler_key);
        let (function, bounds) = (task.function.clone(), noise::bounds(task).unwrap_or_default());
        let public = Public { function, matrix: trapdoor.matrix.clone(), bounds };
        Self { trapdoor, sampler_key, public }
    }

    fn sign_one(
        &self,
        dataset: &DatasetId,
        index: usize,
        value: i64,
        meter: &mut Meter,
    ) -> Vec<u8> {
        // The same reading always gets the same signature: two would differ by a short solution.
        let label = Label::new(NAME, "sampler").bytes(&self.sampler_key).bytes(dataset);
        let label = label.number(index as u64).number(value.cast_unsigned());
        let stream = &mut Stream::from_key(label.digest(meter));
        let target = wires::target(dataset, index, meter);
        let column = |j: usize| {
            let entry = |i: usize| {
                target[i * WIDTH + j].wrapping_sub(value.wrapping_mul(parameters::gadget(i, j)))
            };
            std::array::from_fn(entry)
        };
        let columns =
            self.trapdoor.preimages(&Vec::from_iter((0..WIDTH).map(column)), stream, meter);
        // 16 bits are 37 standard deviations.
        let entries = (0..COLUMNS).flat_map(|i| columns.iter().map(move |column| column[i] as i16));
        entries.flat_map(i16::to_le_bytes).collect()
    }
}

impl Instance for Dealt {
    fn fingerprint(&self) -> Vec<u8> {
        self.public.matrix.iter().flat_map(|entry| entry.to_le_bytes()).collect()
    }

    fn sign(
        &self,
        _: usize,
        dataset: &DatasetId,
        first: usize,
        values: &[i64],
        meter: &mut Meter,
    ) -> Vec<Vec<u8>> {
        let sign = |(&value, index)| self.sign_one(dataset, index, value, meter);
        values.iter().zip(first..).map(sign).collect()
    }

    fn prove(
        &self,
        dataset: &DatasetId,
        _: &[&[u8]],
        readings: &[Reading],
        values: &[i128],
        meter: &mut Meter,
    ) -> Result<Vec<u8>, Rejected> {
        let (signatures, mut proof) = (Signatures::new(readings, values, meter), Vec::new());
        let targets = Targets::new(dataset, values.len(), meter);
        for (output, bound) in self.public.function.outputs().iter().zip(&self.public.bounds) {
            bound.encode(&signatures.evaluate(output, &targets, meter), &mut proof);
        }
        Ok(proof)
    }

    /// The targets are hashes of the dataset, so nothing can be done ahead.
    fn prepare(&self, _: &mut Meter) -> Box<dyn Prepared> {
        Box::new(self.public.clone())
    }
}

impl Public {
    /// Whether A * u + output * (1, 0, .., 0) is the target.
    fn solves(&self, u: &[i64], output: i128, target: &[i64], meter: &mut Meter) -> bool {
        self.matrix.chunks(COLUMNS).zip(target).enumerate().all(|(i, (row, &target))| {
            let own = if i == 0 { output as i64 } else { 0 };
            reduce(lattice::dot(row, u, meter).wrapping_add(own).wrapping_sub(target)) == 0
        })
    }
}

impl Prepared for Public {
    fn verify(
        &self,
        dataset: &DatasetId,
        outputs: &[i128],
        mut proof: &[u8],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Result<(), Rejected> {
        let targets = Targets::new(dataset, self.function.readings(), meter);
        let polynomials = self.function.outputs().iter().zip(&self.bounds);
        for ((polynomial, bound), &output) in polynomials.zip(outputs) {
            let u =
                bound.decode(proof.split_off(..bound.proof_bytes()).ok_or(Rejected::Malformed)?);
            let target = targets.evaluate(polynomial, meter);
            if !bound.admits(&u, meter) || !self.solves(&u, output, &target, meter) {
                return Err(Rejected::Invalid);
            }
        }
        Ok(())
    }
}
