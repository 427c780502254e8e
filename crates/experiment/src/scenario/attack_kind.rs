//! An attack's name in a scenario or a result.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

/// What an attacker does, by name. A saved result may name an attack that this program lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct AttackKind(&'static str);

impl AttackKind {
    /// Its name in scenarios and results.
    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for AttackKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl<'de> Deserialize<'de> for AttackKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The type is `Copy` and its name is `'static`, so each distinct name is kept for good.
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let name = String::deserialize(deserializer)?;
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        names.insert(name);
        Ok(Self(name))
    }
}

impl JsonSchema for AttackKind {
    fn schema_name() -> Cow<'static, str> {
        "AttackKind".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let choices = super::choices::attacks(&Default::default());
        json_schema!({ "description": "What an attacker does.", "oneOf": choices })
    }
}
