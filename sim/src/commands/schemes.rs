use morpho_experiment::{Error, Registry, catalogue};
use morpho_schemes::{
    Info, conformance,
    function::{Function, Handle, Sizes, Task},
};
use serde_json::json;

use super::named::Named;
use crate::terminal;

/// The dataset for which the sizes of a scheme for functions are listed.
const READINGS: usize = 20;

/// List the signature schemes, with their sizes, assumptions and known forgeries
#[derive(clap::Args)]
pub(crate) struct Schemes {
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
    /// Also print each scheme's source, assumptions, notes and forgeries
    #[arg(long, conflicts_with_all = ["json", "check"])]
    full: bool,
    /// Run the conformance suite on one scheme
    #[arg(long, value_name = "NAME")]
    check: Option<String>,
}

impl Schemes {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        if let Some(name) = &self.check {
            return self.check(registry, name);
        }
        let entries = catalogue(registry)?;
        let functions = Vec::from_iter(registry.function_schemes().map(sized));
        if !self.json && !self.full {
            return terminal::answer(&morpho_report::terminal::scheme_tables(
                &entries, &functions, READINGS,
            ));
        }
        if self.full {
            let transfers = morpho_report::terminal::schemes(&entries);
            let functions = morpho_report::terminal::function_schemes(&functions, READINGS);
            return terminal::answer(&format!("{transfers}\n{functions}"));
        }
        // A name is listed once, so a scheme of both kinds has one entry.
        let mut list = Vec::from_iter(entries.iter().map(|entry| json!(entry)));
        for (info, [sum, variance]) in functions {
            let at =
                list.iter().position(|entry| entry["name"] == info.name).unwrap_or_else(|| {
                    list.push(json!(info));
                    list.len() - 1
                });
            list[at]["aggregate_bytes"] =
                json!({ "readings": READINGS, "sum": sum, "variance": variance });
        }
        terminal::answer_json(&json!(list))
    }

    fn check(&self, registry: &Registry, name: &str) -> Result<(), Error> {
        let scheme = Named::find(registry, name)?;
        let Info { name, known_forgery, caveat, .. } = *scheme.info();
        let mut checks = Vec::from_iter(scheme.for_transfers().map(conformance::check)).concat();
        checks.extend(scheme.for_functions().into_iter().flat_map(conformance::check_function));
        let failed = checks.iter().filter(|check| check.failure.is_some()).count();
        if self.json {
            terminal::answer_json(
                &json!({ "name": name, "known_forgery": known_forgery, "caveat": caveat, "checks": checks }),
            )?;
        } else {
            let results = checks.iter().map(|check| match &check.failure {
                None => ("ok", check.name.to_string()),
                Some(failure) => ("FAILED", format!("{}: {failure}", check.name)),
            });
            let mut text = morpho_report::terminal::labelled(results);
            let (label, all) = (scheme.info().label(), checks.len());
            text += &format!("\n{label} passes {} of {all} checks.\n", all - failed);
            text.extend(known_forgery.map(|how| format!("It can still be forged: {how}\n")));
            terminal::answer(&text)?;
        }
        if failed == 0 {
            Ok(())
        } else {
            Err(Error::failed(format!("{name} fails {failed} checks")))
        }
    }
}

/// A scheme's sizes for a sum and for a variance, where it can compute them.
fn sized(scheme: &Handle) -> (Info, [Option<Sizes>; 2]) {
    let functions = [Function::sum(READINGS), Function::variance(READINGS)];
    let sizes = functions.map(|function| scheme.check(&Task::new(function.ok()?, 0..=255, 1)).ok());
    (scheme.info().clone(), sizes)
}
