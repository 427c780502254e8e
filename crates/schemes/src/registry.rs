//! Everything that a scenario can name.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_curve::Crypto;

use crate::agent::Role;
use crate::homomorphic::{self, Homomorphic, Scheme};
use crate::plain::{self, Plain};
use crate::unsigned::Unsigned;
use crate::{Agent, Info, Sizes, Transfer, Unsupported};

/// A scheme of any family, on either backend.
pub(crate) trait AnyScheme: Send + Sync {
    fn info(&self) -> Info;
    /// Must not panic, even on a transfer that `deal` would never be given.
    fn sizes(&self, transfer: &Transfer) -> Sizes;
    /// The transfer has passed [`Transfer::check`].
    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported>;
    fn plain(&self) -> Option<&Plain> {
        None
    }
}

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
        Self { schemes, added: Vec::new() }
    }

    /// Adds a homomorphic scheme.
    pub fn register(&mut self, scheme: impl Scheme) -> Result<(), RegisterError> {
        self.add_scheme(SchemeHandle::homomorphic(scheme))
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
        self.iter().find(|scheme| scheme.info.name == name).cloned()
    }

    /// The schemes, in the order in which they were registered.
    pub fn iter(&self) -> impl Iterator<Item = &SchemeHandle> {
        self.schemes.iter()
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::builtin()
    }
}

/// A registered scheme.
#[derive(Clone)]
pub struct SchemeHandle {
    info: Arc<Info>,
    scheme: Arc<dyn AnyScheme>,
}

impl SchemeHandle {
    pub(crate) fn erase(scheme: impl AnyScheme + 'static) -> Self {
        Self { info: Arc::new(scheme.info()), scheme: Arc::new(scheme) }
    }

    pub(crate) fn homomorphic(scheme: impl Scheme) -> Self {
        Self::erase(Homomorphic(scheme))
    }

    pub(crate) fn plain(&self) -> Option<&Plain> {
        self.scheme.plain()
    }

    /// Its name, features and known weaknesses.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The bytes of its signatures, material and keys in this transfer.
    pub fn sizes(&self, transfer: &Transfer) -> Sizes {
        self.scheme.sizes(transfer)
    }

    /// The bytes in each packet, in the largest form that travels.
    pub fn signature_bytes(&self, transfer: &Transfer) -> usize {
        self.sizes(transfer).signature
    }

    /// The most bytes that one source announces for one generation.
    pub fn material_bytes(&self, transfer: &Transfer) -> usize {
        self.sizes(transfer).material
    }

    /// Makes the transfer's keys from its seed. This is set-up, which no node is charged for.
    pub fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        transfer.check(&self.info)?;
        self.scheme.deal(transfer, crypto)
    }
}

impl fmt::Debug for SchemeHandle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.info.name)
    }
}

/// Holds a transfer's keys, and gives each node its own.
#[derive(Clone)]
pub struct Dealer(Arc<dyn Fn(usize, Stream) -> Box<dyn Role> + Send + Sync>);

impl Dealer {
    pub(crate) fn new<R: Role + 'static>(
        role: impl Fn(usize, Stream) -> R + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |node, stream| Box::new(role(node, stream))))
    }

    /// The agent of one node, holding exactly that node's keys.
    ///
    /// `weights` gives its batch weights and signing nonces. No attacker may know it, and it must
    /// serve nothing else.
    pub fn agent(&self, node: usize, weights: Stream) -> Agent {
        Agent::new(self.0(node, weights))
    }
}

impl fmt::Debug for Dealer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Dealer").finish_non_exhaustive()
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
