//! Checks the settings that schemes which tag generations heed, and those that they do not.

use morpho_mova::Strength;
use morpho_schemes::{Family, Info};

use crate::Error;
use crate::scenario::{Checked, Security};

pub(super) fn warnings(checked: &Checked, scheme: &Info) -> Result<Vec<String>, Error> {
    let (security, usual, strong) =
        (&checked.scenario.security, Security::default(), Strength::default());
    let (level, bits) = (security.level, security.modulus_bits);
    let strength =
        Strength::new(level.unwrap_or(strong.level()), bits.unwrap_or(strong.modulus_bits()));
    let strength = strength.map_err(|why| {
        checked.bad(
            "security.modulus_bits",
            why.to_string(),
            "2048 is usual, and 3072 matches BLS12-381",
        )
    })?;
    let is_tagged = scheme.family == Family::Generation;
    let idle = [
        ("level", level.is_some() && !scheme.undeniable),
        ("modulus_bits", bits.is_some() && !scheme.undeniable),
        (
            "verify_probability",
            is_tagged && security.verify_probability != usual.verify_probability,
        ),
        ("shrink_batches", is_tagged && security.shrink_batches != usual.shrink_batches),
    ];
    let idle = idle.into_iter().filter(|(_, is_idle)| *is_idle);
    let mut warnings = Vec::from_iter(
        idle.map(|(key, _)| format!("security.{key} has no effect under `{}`", scheme.name)),
    );
    if scheme.undeniable && strength.level() < strong.level() {
        let level = strength.level();
        warnings.push(format!(
            "at security.level {level}, a guessed tag passes once in 2^{level} tries"
        ));
    }
    if scheme.undeniable && strength.modulus_bits() < strong.modulus_bits() {
        warnings.push(format!(
            "a modulus of {} bits is for experiments alone: whoever factors it can make any tag",
            strength.modulus_bits()
        ));
    }
    Ok(warnings)
}
