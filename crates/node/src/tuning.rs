//! A strategy's own settings, which nothing else needs to know.

use std::any::Any;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

trait Value: Any + Debug + Send + Sync + RefUnwindSafe {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Debug + PartialEq + Send + Sync + RefUnwindSafe> Value for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// Settings of a type that a strategy defines for itself, or none.
#[derive(Clone, Debug, Default)]
pub struct Tuning(Option<Arc<dyn Value>>);

impl Tuning {
    /// Holds a strategy's settings.
    pub fn new(settings: impl Any + Debug + PartialEq + Send + Sync + RefUnwindSafe) -> Self {
        Self(Some(Arc::new(settings)))
    }

    /// The settings if they are of this type, and otherwise its defaults.
    pub fn get<T: Any + Clone + Default>(&self) -> T {
        self.any().and_then(<dyn Any>::downcast_ref).cloned().unwrap_or_default()
    }

    fn any(&self) -> Option<&dyn Any> {
        self.0.as_deref().map(|value| value as &dyn Any)
    }
}

impl PartialEq for Tuning {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, other.any()) {
            (Some(own), Some(other)) => Value::equals(&**own, other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_come_back_only_as_their_own_type() {
        let tuning = Tuning::new(7u32);
        assert_eq!((tuning.get::<u32>(), tuning.get::<u64>()), (7, 0));
        assert_eq!(tuning, Tuning::new(7u32));
        for other in [Tuning::new(8u32), Tuning::new(7u64), Tuning::default()] {
            assert_ne!(tuning, other);
        }
    }
}
