//! Finds a scheme for the commands that take one of either kind.

use morpho_experiment::{Error, Registry, suggest};
use morpho_schemes::{Info, SchemeHandle, function::Handle};

/// What a name stands for: a scheme for transfers, one for functions, or both, as `ara19` does.
pub(super) enum Named {
    Transfers(SchemeHandle, Option<Handle>),
    Functions(Handle),
}

impl Named {
    /// As in a scenario, letter case, spaces and hyphens do not matter.
    pub(super) fn find(registry: &Registry, text: &str) -> Result<Self, Error> {
        let functions = registry.function_schemes().map(Handle::info);
        let infos = registry.iter().map(SchemeHandle::info).chain(functions);
        let mut names: Vec<&str> = Vec::new();
        for info in infos {
            names.extend(Some(info.name).filter(|name| !names.contains(name)));
        }
        let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let alike = names.iter().copied().find(|name| plain(name) == plain(text));
        let name = if names.contains(&text) { text } else { alike.unwrap_or(text) };
        match (registry.get(name), registry.function_scheme(name)) {
            (Some(scheme), functions) => Ok(Self::Transfers(scheme, functions)),
            (None, Some(scheme)) => Ok(Self::Functions(scheme)),
            (None, None) => Err(Error::bad_input(format!(
                "there is no scheme `{text}`; {}",
                suggest(text, names)
            ))),
        }
    }

    pub(super) fn info(&self) -> &Info {
        match self {
            Self::Transfers(scheme, _) => scheme.info(),
            Self::Functions(scheme) => scheme.info(),
        }
    }

    pub(super) fn for_transfers(&self) -> Option<&SchemeHandle> {
        match self {
            Self::Transfers(scheme, _) => Some(scheme),
            Self::Functions(_) => None,
        }
    }

    pub(super) fn for_functions(&self) -> Option<&Handle> {
        match self {
            Self::Transfers(_, scheme) => scheme.as_ref(),
            Self::Functions(scheme) => Some(scheme),
        }
    }
}
