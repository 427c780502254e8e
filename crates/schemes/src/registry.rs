//! Everything that a scenario can name.

use std::any::Any;
use std::sync::Arc;

use morpho_curve::{Model, Real};

use crate::homomorphic::{self, Homomorphic};
use crate::unsigned::Unsigned;
use crate::{Family, SchemeHandle, Unsupported, function, generation, plain};

/// A kind of thing, other than a scheme, that a [`Registry`] holds by name.
///
/// The crate that defines the kind implements this, so that the registry need not know of it.
pub trait Entry: Clone + Send + Sync + 'static {
    /// What messages call the kind, such as `"attack"`.
    const KIND: &'static str;

    /// The name by which a scenario chooses this one.
    fn name(&self) -> &'static str;

    /// Those that ship with Morpho, which every registry holds.
    fn builtin() -> &'static [Self];
}

/// The schemes, and the [entries](Entry) of other kinds, that scenarios can name.
#[derive(Clone, Debug)]
pub struct Registry {
    schemes: Vec<SchemeHandle>,
    functions: Vec<function::Handle>,
    added: Vec<Arc<dyn Any + Send + Sync>>,
}

/// Why a scheme or an entry could not be registered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegisterError {
    /// Another scheme has the name.
    #[error("a scheme named `{0}` is already registered; choose another name")]
    Taken(&'static str),
    /// The name could not stand in a scenario, a table or a hash's domain tag.
    #[error("`{0}` cannot name a scheme; use 1 to 32 lower-case letters, digits and hyphens")]
    BadName(&'static str),
    /// Another entry of the same kind has the name.
    #[error("the {kind} `{name}` is already registered; choose another name")]
    EntryTaken {
        /// Its [`Entry::KIND`].
        kind: &'static str,
        /// The name.
        name: &'static str,
    },
    /// An entry's name could not stand in a scenario or a table.
    #[error("`{name}` is no valid {kind} name; use 1 to 32 lower-case letters, digits and hyphens")]
    BadEntryName {
        /// Its [`Entry::KIND`].
        kind: &'static str,
        /// The name.
        name: &'static str,
    },
    /// The [`Info`](crate::Info) of a plain signature claims what none can do.
    #[error(
        "`{0}` is registered as a plain signature; give it `Family::PlainBytes`, and leave \
         `multi_source`, `has_group` and `designated` false"
    )]
    NotPlain(&'static str),
}

fn is_valid_name(name: &str) -> bool {
    let allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    (1..=32).contains(&name.len()) && name.bytes().all(allowed)
}

impl Registry {
    /// Everything that ships with Morpho.
    pub fn builtin() -> Self {
        let mut schemes = vec![SchemeHandle::erase(Unsigned)];
        schemes.extend(homomorphic::builtin());
        schemes.extend(plain::builtin());
        schemes.extend(generation::builtin());
        Self { schemes, functions: function::builtin(), added: Vec::new() }
    }

    /// Adds a homomorphic scheme.
    pub fn register(&mut self, scheme: impl homomorphic::Scheme) -> Result<(), RegisterError> {
        self.add_scheme(SchemeHandle::erase(Homomorphic(scheme)))
    }

    /// Adds a signature over a packet's bytes, which serves for packets and for accountability.
    pub fn register_plain<S>(&mut self, scheme: S) -> Result<(), RegisterError>
    where
        S: plain::Scheme<Real> + plain::Scheme<Model>,
    {
        let scheme = plain::erase(scheme);
        let info = scheme.info();
        if info.family != Family::PlainBytes
            || info.multi_source
            || info.has_group
            || info.designated
        {
            return Err(RegisterError::NotPlain(info.name));
        }
        self.add_scheme(scheme)
    }

    /// Adds a signature on functions of readings. These have names of their own.
    pub fn register_function(
        &mut self,
        scheme: impl function::Scheme,
    ) -> Result<(), RegisterError> {
        let scheme = function::Handle::erase(scheme);
        let name = scheme.info().name;
        if !is_valid_name(name) {
            return Err(RegisterError::BadName(name));
        }
        if self.function_scheme(name).is_some() {
            return Err(RegisterError::Taken(name));
        }
        self.functions.push(scheme);
        Ok(())
    }

    fn add_scheme(&mut self, scheme: SchemeHandle) -> Result<(), RegisterError> {
        let name = scheme.info().name;
        if !is_valid_name(name) {
            return Err(RegisterError::BadName(name));
        }
        if self.get(name).is_some() {
            return Err(RegisterError::Taken(name));
        }
        self.schemes.push(scheme);
        Ok(())
    }

    /// Adds an entry, such as an attack or a strategy. Each kind has names of its own.
    pub fn add<E: Entry>(&mut self, entry: E) -> Result<(), RegisterError> {
        let (kind, name) = (E::KIND, entry.name());
        if !is_valid_name(name) {
            return Err(RegisterError::BadEntryName { kind, name });
        }
        if self.entries::<E>().any(|other| other.name() == name) {
            return Err(RegisterError::EntryTaken { kind, name });
        }
        self.added.push(Arc::new(entry));
        Ok(())
    }

    /// The entries of one kind: those built in, then those added, in order.
    pub fn entries<E: Entry>(&self) -> impl Iterator<Item = &E> {
        E::builtin().iter().chain(self.added.iter().filter_map(|entry| entry.downcast_ref()))
    }

    /// The scheme with exactly this name.
    pub fn get(&self, name: &str) -> Option<SchemeHandle> {
        self.iter().find(|scheme| scheme.info().name == name).cloned()
    }

    /// The schemes, in the order in which they were registered.
    pub fn iter(&self) -> impl Iterator<Item = &SchemeHandle> {
        self.schemes.iter()
    }

    /// The scheme for functions with exactly this name.
    pub fn function_scheme(&self, name: &str) -> Option<function::Handle> {
        self.function_schemes().find(|scheme| scheme.info().name == name).cloned()
    }

    /// The schemes for functions, in the order in which they were registered.
    pub fn function_schemes(&self) -> impl Iterator<Item = &function::Handle> {
        self.functions.iter()
    }

    /// Why a transfer cannot have this scheme, if the name is that of a scheme for functions alone.
    pub fn not_for_transfers(&self, name: &str) -> Option<Unsupported> {
        self.function_scheme(name).filter(|_| self.get(name).is_none()).map(|_| {
            Unsupported::new(
                format!("`{name}` signs readings for a function, not the packets of a transfer"),
                "use it with an [aggregate] table, or choose a scheme such as `bon09`",
            )
        })
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::builtin()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two kinds of entry, told apart by `N`.
    #[derive(Clone)]
    struct Named<const N: u8>(&'static str);

    impl<const N: u8> Entry for Named<N> {
        const KIND: &'static str = if N == 0 { "attack" } else { "strategy" };

        fn name(&self) -> &'static str {
            self.0
        }

        fn builtin() -> &'static [Self] {
            &[Self("first")]
        }
    }

    #[test]
    fn each_kind_lists_its_own_entries_in_order() {
        let mut registry = Registry::builtin();
        registry.add(Named::<0>("zebra")).unwrap();
        registry.add(Named::<1>("zebra")).unwrap();
        registry.add(Named::<0>("bls")).unwrap();
        let attacks: Vec<_> = registry.entries::<Named<0>>().map(Entry::name).collect();
        let strategies: Vec<_> = registry.entries::<Named<1>>().map(Entry::name).collect();
        assert_eq!(attacks, ["first", "zebra", "bls"]);
        assert_eq!(strategies, ["first", "zebra"]);
    }

    #[test]
    fn a_refused_entry_is_told_its_kind() {
        let mut registry = Registry::builtin();
        registry.add(Named::<1>("mine")).unwrap();
        for (name, complaint) in [
            ("first", "the strategy `first` is already registered"),
            ("mine", "the strategy `mine` is already registered"),
            ("Mine", "`Mine` is no valid strategy name"),
            ("", "`` is no valid strategy name"),
        ] {
            let message = registry.add(Named::<1>(name)).unwrap_err().to_string();
            assert!(message.starts_with(complaint), "{message}");
        }
        assert_eq!(registry.entries::<Named<1>>().count(), 2);
    }
}
