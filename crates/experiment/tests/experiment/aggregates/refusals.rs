//! What cannot be computed is refused at once, whatever it is.

use proptest::prelude::*;

use super::*;

fn with_formula(text: &str) -> Result<RunResult, Error> {
    attempt(LINE, "none", &[&format!("aggregate.function='{text}'")])
}

#[test]
fn a_task_beyond_its_scheme_is_told_the_cause_and_a_fix() {
    let function = |text: &str| format!("aggregate.function={text}");
    refused(attempt(LINE, "cft22", &[&function("x1^4")]), &["degree 4", "`bcfl23`"]);
    refused(attempt(LINE, "ara19", &[&function("variance")]), &["degree 2", "`cft22`"]);
    let many = [&*function("variance"), "aggregate.readings=20000"];
    refused(attempt(LINE, "bcfl23", &many), &["key", "past the limit"]);
    refused(attempt(LINE, "gvw15", &["aggregate.readings=5000"]), &["5000"]);
    refused(attempt(THREE_GATEWAYS, "cft22", &[]), &["3 gateways", "`ara19`"]);
    refused(attempt(LINE, "bon09", &[]), &["`bon09`", "`cft22`", "`ed25519`"]);
    for scheme in ["cft22", "ed25519"] {
        refused(over_table(b"9e15\n1\n", scheme, &[&function("x1^3")]), &["could wrap"]);
    }
    let mut transfer = ScenarioFile::default();
    refused(transfer.set("security.scheme=cft22").unwrap().run(), &["[aggregate]"]);
}

#[test]
fn keys_that_do_not_go_together_are_not_ignored() {
    let weighted = "aggregate.function=weighted-sum";
    refused(attempt(LINE, "cft22", &[weighted, "aggregate.weights=[1,2]"]), &["2 weights for 20"]);
    refused(over_table(b"1\n2\n", "cft22", &[weighted]), &["no weights"]);
    refused(attempt(LINE, "cft22", &["aggregate.weights=[1]"]), &["does not apply"]);
    refused(attempt(LINE, "cft22", &["aggregate.column=v"]), &["aggregate.file"]);
    refused(attempt("transfer.size = 5", "cft22", &[]), &["`transfer.size` does not apply"]);
    refused(attempt(LINE, "cft22", &["aggregate.at=r9"]), &["r9"]);
    let idle =
        attempt(LINE, "cft22", &["coding.mode=routing", "aggregate.per_signature=2"]).unwrap();
    assert_eq!(idle.warnings.iter().filter(|text| text.contains("no effect")).count(), 2);
}

#[test]
fn a_bad_formula_is_told_its_place() {
    for (text, expected) in [
        ("varience", &["did you mean `variance`"][..]),
        ("x1 + x21", &["character 6", "x1 to x20"]),
        ("x0", &["x1 to x20"]),
        ("3 x1", &["character 3", "operator"]),
        ("(x1 + x2", &["character 9", "`)`"]),
        ("x1)", &["closes nothing"]),
        ("x1 / x2", &["character 6", "divides"]),
        ("x1 / (2 - 2)", &["by zero"]),
        ("x1^-1", &["whole number"]),
        ("x1^0.5", &["whole number"]),
        ("x1 - x1 + 2", &["any reading"]),
    ] {
        refused(with_formula(text), expected);
    }
}

#[test]
fn a_formula_that_would_explode_is_refused() {
    let wide = Vec::from_iter((1..=20).map(|at| format!("x{at}^2"))).join("+");
    for (text, expected) in [
        (format!("{}x1", "(".repeat(100_000)), "nested"),
        (format!("{}x1", "-".repeat(100_000)), "nested"),
        (format!("({wide})^20"), "steps"),
        ("((x1^64)^64)^64".into(), "degree"),
        ("x1 * (9^64)^64".into(), "bits"),
        (format!("x1{}", "/7".repeat(1000)), "bits"),
        (format!("x1^{}", "9".repeat(50)), "whole number"),
        ("x1+".repeat(400_000), "longer"),
    ] {
        refused(with_formula(&text), &[expected]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 60,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_formula_and_any_table_give_a_value_or_a_refusal(
        text in r"(x[0-3]|[-+*/^()²é. ]|[0-9]{1,20}){0,8}",
        table in "(v|[0-9]{1,3}|[-,;.\"\t\n\r e]){0,14}",
    ) {
        let named = over_table(table.as_bytes(), "none", &["aggregate.column=v"]);
        for outcome in [with_formula(&text), named, over_table(table.as_bytes(), "none", &[])] {
            prop_assert!(outcome.ok().is_none_or(|result| result.outcome == Outcome::Complete));
        }
    }
}
