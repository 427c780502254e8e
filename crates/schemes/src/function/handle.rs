//! A scheme for functions, with its type and its backend erased.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use morpho_coding::Meter;
use morpho_curve::{Crypto, Model, Real};

use super::keys::Keys;
use super::scheme::{Instance, Scheme, Sizes};
use super::task::Task;
use crate::{Info, Unsupported};

trait AnyScheme: Send + Sync + RefUnwindSafe {
    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported>;
    fn deal(&self, task: &Task, crypto: Crypto, meter: &mut Meter) -> Box<dyn Instance>;
}

impl<S: Scheme> AnyScheme for S {
    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported> {
        Scheme::sizes(self, task)
    }

    fn deal(&self, task: &Task, crypto: Crypto, meter: &mut Meter) -> Box<dyn Instance> {
        match crypto {
            Crypto::Real => Scheme::deal::<Real>(self, task, meter),
            Crypto::Model => Scheme::deal::<Model>(self, task, meter),
        }
    }
}

/// A registered scheme for functions. Two are equal if they describe themselves alike.
#[derive(Clone)]
pub struct Handle {
    info: Arc<Info>,
    scheme: Arc<dyn AnyScheme>,
}

impl Handle {
    pub(crate) fn erase(scheme: impl Scheme) -> Self {
        Self { info: Arc::new(scheme.info()), scheme: Arc::new(scheme) }
    }

    /// Its name, caveat and known weaknesses.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The task's sizes, or why the scheme cannot serve it. No key is made, so this is quick.
    pub fn check(&self, task: &Task) -> Result<Sizes, Unsupported> {
        let (name, readings) = (self.info.name, task.function.readings());
        if task.shares().last().is_none_or(|last| last.end != readings) {
            return Err(Unsupported::new(
                format!("the gateways' shares do not add up to the {readings} readings"),
                "give each reading to one gateway",
            ));
        }
        if task.gateways.len() > 1 && !self.info.multi_source {
            return Err(Unsupported::new(
                format!("`{name}` has one signer, and there are {} gateways", task.gateways.len()),
                "use one gateway, or `ara19` for a linear function",
            ));
        }
        let sizes = self.scheme.sizes(task)?;
        task.function.ranges(&task.range)?;
        let key = sizes.evaluation_key.max(sizes.verification_key);
        if key > Task::MAX_KEY_BYTES {
            let [key, limit] = [key, Task::MAX_KEY_BYTES].map(|bytes| bytes.div_ceil(1_000_000));
            return Err(Unsupported::new(
                format!(
                    "`{name}` would need a key of {key} MB for this function of {readings} \
                     readings, past the limit of {limit} MB"
                ),
                "use fewer readings or a lower degree",
            ));
        }
        Ok(sizes)
    }

    /// Makes the task's keys from its seed. `meter` gets the cost, which is set-up in a simulation.
    pub fn deal(
        &self,
        task: &Task,
        crypto: Crypto,
        meter: &mut Meter,
    ) -> Result<Keys, Unsupported> {
        let sizes = self.check(task)?;
        Keys::new(self.info.name, task, sizes, self.scheme.deal(task, crypto, meter))
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        self.info == other.info
    }
}

impl Eq for Handle {}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.info.name)
    }
}
