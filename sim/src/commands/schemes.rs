use morpho_experiment::{Error, Registry, catalogue, prepare::find_scheme};
use morpho_schemes::conformance;
use serde_json::json;

use crate::terminal;

/// List the signature schemes, with their sizes, assumptions and known forgeries
#[derive(clap::Args)]
pub(crate) struct Schemes {
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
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
        match self.json {
            true => terminal::answer_json(&json!(entries)),
            false => terminal::answer(&morpho_report::terminal::schemes(&entries)),
        }
    }

    fn check(&self, registry: &Registry, name: &str) -> Result<(), Error> {
        let scheme = find_scheme(registry, name)?;
        let (name, known_forgery) = (scheme.info().name, scheme.info().known_forgery);
        let checks = conformance::check(&scheme);
        let failed = checks.iter().filter(|check| check.failure.is_some()).count();
        if self.json {
            terminal::answer_json(
                &json!({ "name": name, "known_forgery": known_forgery, "checks": checks }),
            )?;
        } else {
            let results = checks.iter().map(|check| match &check.failure {
                None => ("ok", check.name.to_string()),
                Some(failure) => ("FAILED", format!("{}: {failure}", check.name)),
            });
            let mut text = morpho_report::terminal::labelled(results);
            text +=
                &format!("\n{name} passes {} of {} checks.\n", checks.len() - failed, checks.len());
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
