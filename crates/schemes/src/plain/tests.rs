//! What the conformance checks cannot know: each scheme's own figures and features.

use crate::conformance;

#[test]
fn all_twelve_conform() {
    let schemes = super::builtin();
    assert_eq!(schemes.len(), 12);
    for scheme in schemes {
        let checks = conformance::check(&scheme);
        assert!(checks.len() >= 15);
        for check in checks {
            assert_eq!(check.failure, None, "{scheme:?}: {}", check.name);
        }
    }
}
