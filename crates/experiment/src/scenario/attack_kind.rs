//! An attack's name in a scenario. The choices are whatever the node crate registers.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What an attacker does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttackKind(pub(crate) morpho_node::AttackKind);

impl AttackKind {
    /// Its name in scenarios and results.
    pub fn name(self) -> &'static str {
        self.0.name()
    }
}

impl fmt::Display for AttackKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for AttackKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for AttackKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || D::Error::custom(format!("there is no attack `{}`", name.escape_debug()));
        morpho_node::AttackKind::named(&name).map(Self).ok_or_else(unknown)
    }
}

impl JsonSchema for AttackKind {
    fn schema_name() -> Cow<'static, str> {
        "AttackKind".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let choice = |kind: &morpho_node::AttackKind| json_schema!({ "type": "string", "const": kind.name(), "description": kind.summary() });
        let choices: Vec<Schema> = morpho_node::AttackKind::all().iter().map(choice).collect();
        json_schema!({ "description": "What an attacker does.", "oneOf": choices })
    }
}
