//! Where the text of an SVG picture lies, by Helvetica's own metrics.

use roxmltree::{Document, Node};

/// Thousandths of an em, for the characters from the space to the tilde.
const WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

/// Left, top, right and bottom.
fn bounds(text: Node) -> [f64; 4] {
    let inherited = |name| text.ancestors().find_map(|node| node.attribute(name));
    let number = |value: Option<&str>| value.map_or(0.0, |value| value.parse::<f64>().unwrap());
    let size = number(inherited("font-size"));
    let other = |c: char| if c < '\u{2000}' { 600 } else { 1000 };
    let em = |c: char| *WIDTHS.get((c as usize).wrapping_sub(32)).unwrap_or(&other(c));
    let ems: f64 = text.text().unwrap().chars().map(|c| f64::from(em(c)) / 1000.0).sum();
    let width = size * ems * if inherited("font-weight").is_some() { 1.08 } else { 1.0 };
    let before = match inherited("text-anchor") {
        Some("end") => width,
        Some("middle") => width / 2.0,
        _ => 0.0,
    };
    let (x, y) = (number(text.attribute("x")) - before, number(text.attribute("y")));
    let mut bounds = [x, y - 0.75 * size, x + width, y + 0.22 * size];
    for transform in text.ancestors().filter_map(|node| node.attribute("transform")) {
        let (shift, rest) = transform.strip_prefix("translate(").unwrap().split_once(')').unwrap();
        if rest == " rotate(-90)" {
            bounds = [bounds[1], -bounds[2], bounds[3], -bounds[0]];
        }
        let shift = Vec::from_iter(shift.split(' ').map(|part| number(Some(part))));
        bounds = [0, 1, 2, 3].map(|side| bounds[side] + shift[side % 2]);
    }
    bounds
}

/// The texts that leave the picture or cover one another.
pub(crate) fn faults(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let size = ["width", "height"].map(|side| document.root_element().attribute(side).unwrap());
    let [width, height] = size.map(|side| side.parse::<f64>().unwrap());
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    let texts = Vec::from_iter(texts.filter_map(|node| Some((node.text()?, bounds(node)))));
    let mut faults = Vec::new();
    for (index, (text, a)) in texts.iter().enumerate() {
        if a[0] < 0.0 || a[1] < 0.0 || a[2] > width || a[3] > height {
            faults.push(format!("cut off: {text}"));
        }
        let covered = |b: &[f64; 4]| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
        let others = texts[..index].iter().filter(|(_, b)| covered(b));
        faults.extend(others.map(|(other, _)| format!("{text} covers {other}")));
    }
    faults
}

/// All its text without spaces, in which a name can be found however it was wrapped.
pub(crate) fn letters(svg: &str) -> String {
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    String::from_iter(texts.filter_map(|node| node.text())).replace(' ', "")
}

#[test]
fn faults_are_found() {
    let svg = r#"<svg width="99" height="40" font-size="12"><text y="20">one</text>
        <g transform="translate(9 2)"><text y="20">two</text></g><text x="80" y="20">three</text></svg>"#;
    assert_eq!(faults(svg), ["two covers one", "cut off: three"]);
}
