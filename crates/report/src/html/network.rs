//! A run's network on its page: the replay with its controls, or a still picture.

use maud::{Markup, PreEscaped, html};
use morpho_experiment::{RunResult, replay::Replay};
use morpho_topology::Network;

use crate::{
    format::seconds,
    replay::{Picture, View, describe},
};

const LISTED_MARKS: usize = 12;

pub(super) struct Map {
    /// Whole sections.
    pub markup: Markup,
    /// Whether every node is drawn.
    pub whole: bool,
    /// Whether it needs the page's script.
    pub plays: bool,
}

pub(super) fn map(result: &RunResult, network: Option<&Network>) -> Map {
    let live = Picture::of_replay(result, network, View::Live).zip(result.replay.as_ref());
    let is_drawn = live.as_ref().is_some_and(|(picture, _)| picture.nodes > 0);
    // An overlay's links are drawn at random, so an excerpt of them would add nothing to its regions.
    let is_told = is_drawn || (live.is_some() && result.nodes.iter().any(|it| it.region.is_some()));
    let still = if is_told { None } else { Picture::of_totals(result, network) };
    let drawn = still.as_ref().or(live.as_ref().map(|(picture, _)| picture));
    let (drawn, nodes) = (drawn.map_or(0, |picture| picture.nodes), result.nodes.len());
    let markup = html! {
        section.wide {
            h2 { "The network" }
            @if let Some((picture, replay)) = &live { (player(result, replay, picture)) }
            @if let Some(picture) = &still {
                @if drawn < nodes {
                    p.faint {
                        "An excerpt: " (drawn) " of " (nodes) " nodes, on the way from a source to "
                        @if result.pollution.injected > 0 { "the most active attackers, the nodes that stopped them, " }
                        "the slowest sink and the busiest links."
                    }
                }
                figure.network { (picture.svg) }
            } @else if result.listed_links().is_empty() {
                p.faint { "Each of the " (nodes) " nodes has a link to every other, so none is drawn." }
            }
        }
    };
    Map { markup, whole: drawn == nodes, plays: live.is_some() }
}

/// The controls are hidden and the buttons disabled until the script runs.
fn player(
    result: &RunResult,
    replay: &Replay,
    Picture { svg, reel, span, .. }: &Picture,
) -> Markup {
    let [left, right] = span.map(|share| 100.0 * share);
    // `maud` writes no `/>`, without which the page's body would not be XML as well.
    let slider = format!(
        r#"<input type="range" aria-label="Simulated time" max="{0}" value="{0}"/>"#,
        reel.last
    );
    let hidden = replay.marks.len().saturating_sub(LISTED_MARKS);
    html! {
        div.replay {
            div {
                div.controls hidden="hidden" style=(format!("--left:{left:.1}%;--right:{right:.1}%")) {
                    button type="button" { "Play" }
                    (PreEscaped(slider))
                }
                figure.network { (svg) }
            }
            @if !replay.marks.is_empty() {
                ol.events aria-label="Events" {
                    @for mark in replay.marks.iter().take(LISTED_MARKS) {
                        li {
                            button type="button" disabled="disabled" value=(reel.after(mark.time_s)) { (seconds(mark.time_s)) }
                            span { (describe(result, mark)) }
                        }
                    }
                    @if hidden > 0 { li.faint { (hidden) " more are on the time line." } }
                }
            }
            div hidden="hidden" { (reel.tables()) }
        }
    }
}
