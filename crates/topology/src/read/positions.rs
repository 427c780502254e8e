//! Where nodes stand, and how far apart.

use super::attributes::{Attributes, Field};
use crate::text::excerpt;
use crate::{Graph, LinkKey, Position};

const EARTH_RADIUS_KM: f64 = 6371.0;

pub(super) fn position(attributes: &Attributes, pairs_are_degrees: bool) -> Option<Position> {
    let number = |text: &str| text.trim().parse().ok().filter(|value: &f64| value.abs() < 1e15);
    let get = |field| number(&attributes.first(field)?.value.replace(',', "."));
    if let Some((latitude, longitude)) = get(Field::Latitude).zip(get(Field::Longitude)) {
        return Some(Position::Geographic { latitude, longitude });
    }
    if let Some((x, y)) = get(Field::X).zip(get(Field::Y)) {
        return Some(Position::Plane { x, y });
    }
    let parts = attributes.first(Field::Pair)?.value.split([',', ' ', '!', '(', ')', '[', ']']);
    let mut parts = parts.filter(|part| !part.is_empty()).map(number);
    let (x, y) = (parts.next()??, parts.next()??);
    // In Graphviz and in plots, y grows upwards.
    Some(if pairs_are_degrees {
        Position::Geographic { latitude: y, longitude: x }
    } else {
        Position::Plane { x, y: -y }
    })
}

/// Some generators store plane coordinates as latitude and longitude.
pub(super) fn flatten_if_off_the_globe(graph: &mut Graph) {
    let off = |position| matches!(position, Some(Position::Geographic { latitude, longitude }) if latitude.abs() > 90.0 || longitude.abs() > 360.0);
    let Some(node) = graph.nodes.iter().find(|node| off(node.position)) else { return };
    let id = excerpt(&node.id);
    let note =
        format!("the coordinates of node `{id}` are not on the globe, so none gives a delay");
    graph.note_on(Some(LinkKey::Delay), note);
    for node in &mut graph.nodes {
        if let Some(Position::Geographic { latitude, longitude }) = node.position {
            node.position = Some(Position::Plane { x: longitude, y: -latitude });
        }
    }
}

/// The haversine formula.
pub(super) fn great_circle_km(ends: (Position, Position)) -> Option<f64> {
    let radians = |position| match position {
        Position::Geographic { latitude, longitude } => {
            Some((latitude.to_radians(), longitude.to_radians()))
        }
        Position::Plane { .. } => None,
    };
    let (a, b) = (radians(ends.0)?, radians(ends.1)?);
    let haversine = |angle: f64| libm::sin(angle / 2.0) * libm::sin(angle / 2.0);
    let h = haversine(b.0 - a.0) + libm::cos(a.0) * libm::cos(b.0) * haversine(b.1 - a.1);
    Some(2.0 * EARTH_RADIUS_KM * libm::asin(libm::sqrt(h.clamp(0.0, 1.0))))
}
