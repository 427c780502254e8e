//! SNDlib's XML format for networks, version 1.0.

use roxmltree::Node;

use super::draft::Draft;
use super::format::{Format, Sign, Source};
use super::sndlib::Instance;
use super::xml::{Xml, attribute, children, own_text};
use crate::Error;

pub(super) const FORMAT: Format = Format {
    name: "sndlib-xml",
    summary: "SNDlib's XML",
    extensions: &[],
    sign: Sign::Signature(recognises),
    read,
};

fn recognises(text: &str) -> bool {
    let text = text.trim_start();
    let start = text[..text.floor_char_boundary(20_000)].to_ascii_lowercase();
    start.starts_with('<') && start.contains("networkstructure") && !start.contains("<graphml")
}

fn child<'a, 'i>(parent: Node<'a, 'i>, name: &'static str) -> Option<Node<'a, 'i>> {
    children(parent, name).next()
}

fn read(source: &Source) -> Result<Draft, Error> {
    let xml = Xml::parse(source.text)?;
    let text = |parent: Node, name: &'static str| {
        child(parent, name).map(own_text).ok_or_else(|| xml.lacks(parent, name))
    };
    let root = xml.root();
    let structure =
        child(root, "networkStructure").ok_or_else(|| xml.lacks(root, "networkStructure"))?;
    let mut instance = Instance::default();
    if let Some(unit) = child(root, "meta").and_then(|meta| child(meta, "unit")) {
        instance.set_unit(own_text(unit).trim(), xml.line(unit))?;
    }
    for nodes in children(structure, "nodes") {
        let kind = attribute(nodes, "coordinatesType");
        let on_earth = kind.is_none_or(|kind| !kind.trim().eq_ignore_ascii_case("pixel"));
        for node in children(nodes, "node") {
            let place = match child(node, "coordinates") {
                Some(place) => Some([text(place, "x")?, text(place, "y")?]),
                None => None,
            };
            let place = place.as_ref().map(|[x, y]| [x.as_str(), y.as_str()]);
            instance.node(xml.required(node, "id")?, place, on_earth, xml.line(node))?;
        }
    }
    for link in children(structure, "links").flat_map(|links| children(links, "link")) {
        let capacity = match child(link, "preInstalledModule") {
            Some(module) => text(module, "capacity")?,
            None => "0".to_owned(),
        };
        let module = child(link, "additionalModules").and_then(|all| child(all, "addModule"));
        let (from, to) = (text(link, "source")?, text(link, "target")?);
        instance.link([&from, &to], &capacity, module.is_some(), xml.line(link))?;
    }
    instance.finish()
}
