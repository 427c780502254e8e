//! The three roles in a task, and the checks that every scheme needs before it sees any input.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::Label;

use super::scheme::{DatasetId, Instance, Prepared, Reading, Rejected, Sizes};
use super::task::Task;
use crate::Unsupported;

/// The keys of one task. It is cheap to clone, and each role uses only its own part.
#[derive(Clone)]
pub struct Keys(Arc<Dealt>);

struct Dealt {
    name: &'static str,
    task: Task,
    sizes: Sizes,
    ranges: Vec<RangeInclusive<i128>>,
    /// The hash of all of a dataset's descriptor but its number.
    descriptor: [u8; 32],
    instance: Box<dyn Instance>,
}

/// What the evaluating node sends on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The function's outputs.
    pub outputs: Vec<i128>,
    /// Their proof, of [`Sizes::proof`] bytes.
    pub proof: Vec<u8>,
}

impl Keys {
    pub(super) fn new(
        name: &'static str,
        task: &Task,
        sizes: Sizes,
        instance: Box<dyn Instance>,
    ) -> Result<Self, Unsupported> {
        let label = Label::new(name, "task")
            .bytes(&instance.fingerprint())
            .number(task.range.start().cast_unsigned())
            .number(task.range.end().cast_unsigned());
        let label = task.gateways.iter().fold(label, |label, &count| label.number(count as u64));
        let (descriptor, ranges) =
            (label.digest(&mut Meter::new()), task.function.ranges(&task.range)?);
        Ok(Self(Arc::new(Dealt { name, task: task.clone(), sizes, ranges, descriptor, instance })))
    }

    /// What the keys were made for.
    pub fn task(&self) -> &Task {
        &self.0.task
    }

    /// The sizes of headers, signatures, proofs and keys.
    pub fn sizes(&self) -> Sizes {
        self.0.sizes
    }

    pub(super) fn dataset_id(&self, dataset: u64, meter: &mut Meter) -> DatasetId {
        Label::new(self.0.name, "dataset").bytes(&self.0.descriptor).number(dataset).digest(meter)
    }

    /// Opens a dataset at a gateway. Never open one twice to sign different values: two values for
    /// one reading let anyone forge that reading in every dataset.
    pub fn signer(
        &self,
        gateway: usize,
        dataset: u64,
        meter: &mut Meter,
    ) -> Result<Signer, Unsupported> {
        let share = self.0.task.shares().nth(gateway).ok_or_else(|| {
            Unsupported::new(format!("the task has no gateway {gateway}"), "count from 0")
        })?;
        let id = self.dataset_id(dataset, meter);
        let header = self.0.instance.header(gateway, &id, meter);
        let signed = vec![None; share.len()];
        Ok(Signer { keys: self.clone(), gateway, id, header, share, signed })
    }

    /// Computes the outputs and their proof, from each gateway's header and the readings in any
    /// order.
    ///
    /// It checks no signature and computes over whatever it is given, as a cheating node might: a
    /// missing reading counts as 0, and a repeated one counts again. Sinks catch both.
    pub fn evaluate(
        &self,
        dataset: u64,
        headers: &[&[u8]],
        readings: &[Reading],
        meter: &mut Meter,
    ) -> Result<Evaluation, Rejected> {
        let Dealt { task, sizes, instance, .. } = &*self.0;
        if headers.len() != task.gateways.len()
            || headers.iter().any(|header| header.len() != sizes.header)
            || readings.iter().any(|reading| reading.signature.len() != sizes.signature)
        {
            return Err(Rejected::Malformed);
        }
        let mut values = vec![0; task.function.readings()];
        for reading in readings {
            *values.get_mut(reading.index).ok_or(Rejected::Malformed)? += i128::from(reading.value);
        }
        let outputs = task.function.apply_wide(&values, meter).ok_or(Rejected::OutOfRange)?;
        let id = self.dataset_id(dataset, meter);
        Ok(Evaluation { outputs, proof: instance.prove(&id, headers, readings, &values, meter)? })
    }

    /// Makes a sink ready for the task's function over all readings, in any dataset.
    pub fn prepare(&self, meter: &mut Meter) -> Verifier {
        Verifier { keys: self.clone(), prepared: self.0.instance.prepare(meter).into() }
    }
}

/// One gateway in one dataset.
pub struct Signer {
    keys: Keys,
    gateway: usize,
    id: DatasetId,
    header: Vec<u8>,
    share: Range<usize>,
    signed: Vec<Option<i64>>,
}

impl Signer {
    /// What the evaluating node needs once from this gateway. It may be empty.
    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// Signs one reading, or several from index `first` on, which is cheaper for each.
    ///
    /// It refuses another gateway's reading, a value outside the task's range, and a second value
    /// for a reading that it has signed.
    pub fn sign(
        &mut self,
        first: usize,
        values: &[i64],
        meter: &mut Meter,
    ) -> Result<Vec<Vec<u8>>, Unsupported> {
        let Dealt { task, instance, .. } = &*self.keys.0;
        let start = first.checked_sub(self.share.start);
        let slots = start.and_then(|start| self.signed.get_mut(start..)?.get_mut(..values.len()));
        let Some(slots) = slots else {
            let reason = format!("gateway {} signs only readings {:?}", self.gateway, self.share);
            return Err(Unsupported::new(reason, "give each reading to its own gateway"));
        };
        if let Some(value) = values.iter().find(|value| !task.range.contains(value)) {
            let reason = format!("the reading {value} is outside {:?}", task.range);
            return Err(Unsupported::new(reason, "widen the task's range"));
        }
        if slots.iter().zip(values).any(|(old, new)| old.is_some_and(|old| old != *new)) {
            let reason = "a second value for one reading would let anyone forge it";
            return Err(Unsupported::new(reason, "open a new dataset"));
        }
        slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = Some(*value));
        Ok(instance.sign(self.gateway, &self.id, first, values, meter))
    }
}

/// A sink that is ready for one function. It is cheap to clone.
#[derive(Clone)]
pub struct Verifier {
    keys: Keys,
    prepared: Arc<dyn Prepared>,
}

impl Verifier {
    /// Accepts `outputs` only if they are the function of the readings signed in `dataset`.
    /// `stream` gives the weights that merge equations, and no attacker may know it.
    pub fn verify(
        &self,
        dataset: u64,
        outputs: &[i128],
        proof: &[u8],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Result<(), Rejected> {
        let Dealt { sizes, ranges, .. } = &*self.keys.0;
        if outputs.len() != ranges.len() || proof.len() != sizes.proof {
            return Err(Rejected::Malformed);
        }
        // A proof holds for a residue, and only one integer in the range has it.
        if ranges.iter().zip(outputs).any(|(range, output)| !range.contains(output)) {
            return Err(Rejected::OutOfRange);
        }
        self.prepared.verify(&self.keys.dataset_id(dataset, meter), outputs, proof, stream, meter)
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Keys({})", self.0.name)
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Signer({}, gateway {})", self.keys.0.name, self.gateway)
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Verifier({})", self.keys.0.name)
    }
}
