//! What SNDlib's two formats share. An instance is a problem of network design, so a link has the
//! capacity that is installed, and offers modules that could be bought.

use std::rc::Rc;

use super::attributes::Attributes;
use super::direction;
use super::draft::Draft;
use super::quantity::is_number;
use crate::text::{excerpt, fold};
use crate::{Error, LinkKey};

#[derive(Default)]
pub(super) struct Instance {
    draft: Draft,
    has_unit: bool,
    /// Links with installed capacity, and those that offer modules.
    installed: usize,
    extensible: usize,
}

impl Instance {
    /// Takes the `unit` of the meta section.
    pub(super) fn set_unit(&mut self, unit: &str, line: usize) -> Result<(), Error> {
        let folded = fold(unit);
        let Some(prefix @ ("" | "k" | "m" | "g" | "t")) = folded.strip_suffix("bitpersec") else {
            let cause = format!("`{}` is not a unit of capacity", excerpt(unit));
            return Err(Error::new(cause, "write `MBITPERSEC` or `GBITPERSEC`").at(line));
        };
        self.draft.graph_attributes.set("capacity_unit", &format!("{prefix}bit/s"), line);
        self.has_unit = true;
        Ok(())
    }

    /// The `place` is a longitude and a latitude, or else a pixel.
    pub(super) fn node(
        &mut self,
        id: &str,
        place: Option<[&str; 2]>,
        on_earth: bool,
        line: usize,
    ) -> Result<(), Error> {
        let mut attributes = Attributes::default();
        let names = if on_earth { ["longitude", "latitude"] } else { ["x", "y"] };
        for (name, value) in names.into_iter().zip(place.into_iter().flatten()) {
            attributes.set(name, number(value, "coordinate", line)?, line);
        }
        self.draft.declare(id, attributes, line)
    }

    pub(super) fn link(
        &mut self,
        [from, to]: [&str; 2],
        capacity: &str,
        has_modules: bool,
        line: usize,
    ) -> Result<(), Error> {
        let mut attributes = Attributes::default();
        if number(capacity, "capacity", line)?.parse() != Ok(0.0) {
            attributes.set("capacity", capacity, line);
            self.installed += 1;
        }
        self.extensible += usize::from(has_modules);
        let ends = [self.draft.declared(from, line)?, self.draft.declared(to, line)?];
        self.draft.join(ends, false, Rc::new(attributes), line)
    }

    pub(super) fn finish(self) -> Result<Draft, Error> {
        let (mut draft, installed, extensible) = (self.draft, self.installed, self.extensible);
        let links = draft.graph.edges.len();
        if links == 0 {
            let fix = "give the network's own file, and not a matrix of its demands";
            return Err(Error::new("the file has no links", fix));
        }
        let mut note = |note| draft.graph.note_on(Some(LinkKey::Rate), note);
        if installed > 0 && !self.has_unit {
            note("the file names no unit, so capacities were read in Mbit/s".to_owned());
        }
        if installed < links {
            note(format!(
                "{} of {links} links have no capacity installed, and take the default rate",
                links - installed
            ));
        }
        if extensible > 0 {
            note(format!(
                "the modules that {extensible} of {links} links offer are not installed, and were not counted"
            ));
        }
        if !self.has_unit {
            draft.graph_attributes.set("capacity_unit", "Mbit/s", 1);
        }
        direction::settle(&mut draft, 0..links);
        Ok(draft)
    }
}

fn number<'a>(text: &'a str, what: &str, line: usize) -> Result<&'a str, Error> {
    Some(text.trim()).filter(|text| is_number(text)).ok_or_else(|| {
        Error::new(format!("`{}` is not a {what}", excerpt(text)), "write a number such as 40.5")
            .at(line)
    })
}
