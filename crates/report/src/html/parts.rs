//! The pieces that every page is made of. `maud` escapes all text that enters them.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use morpho_experiment::Scenario;

use super::script::Script;
use crate::{chart::Figure, format::percent};

/// Should markup ever slip through, a browser would still fetch nothing, and run none of it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const SCENARIO_LINES: usize = 300;

/// How the news at the top of a page should strike its reader.
#[derive(Clone, Copy)]
pub(super) enum Tone {
    Neutral,
    Good,
    Doubtful,
    Bad,
}

pub(super) struct Page {
    /// What it reports on, such as `run`.
    pub kind: &'static str,
    pub tone: Tone,
    /// The answer, in one sentence.
    pub headline: String,
    pub subtitles: Vec<String>,
    pub body: Markup,
    pub footer: Markup,
}

impl Page {
    pub(super) fn render(self) -> String {
        self.render_with(None)
    }

    pub(super) fn render_with(self, script: Option<Script>) -> String {
        let tone = match self.tone {
            Tone::Neutral => None,
            Tone::Good => Some("good"),
            Tone::Doubtful => Some("doubtful"),
            Tone::Bad => Some("bad"),
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content={ (POLICY) @if let Some(script) = &script { "; script-src " (script.source) } };
                    link rel="icon" href="data:,";
                    title { "Morpho " (self.kind) ". " (self.headline) }
                    style { (PreEscaped(include_str!("style.css"))) }
                    @if let Some(script) = script { script type="module" { (PreEscaped(script.code)) } }
                }
                body {
                    header class=[tone] {
                        div.faint { "Morpho " (self.kind) }
                        h1 { (self.headline) }
                        @for subtitle in &self.subtitles { p { (subtitle) } }
                    }
                    main { (self.body) }
                    footer { (self.footer) }
                }
            }
        };
        page.into_string() + "\n"
    }
}

/// Headline figures: each a name, a value and a line of context.
pub(super) fn tiles<'a>(tiles: impl IntoIterator<Item = (&'a str, String, String)>) -> Markup {
    html! {
        dl.tiles {
            @for (name, value, context) in tiles { div { dt { (name) } dd { (value) } dd { (context) } } }
        }
    }
}

/// Remarks, each after a word for its kind.
pub(super) fn notes<'a>(notes: impl IntoIterator<Item = (&'a str, String)>) -> Markup {
    html! {
        ul.notes {
            @for (kind, text) in notes {
                li {
                    @match kind {
                        "" => {}
                        "Note" | "Key" => b { (kind) ": " }
                        _ => { mark { (kind) } " " }
                    }
                    (prose(&text))
                }
            }
        }
    }
}

/// One of Morpho's messages, with what it puts in backticks as code.
pub(super) fn prose(text: &str) -> Markup {
    let paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @for (index, piece) in text.split(|c| paired && c == '`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

/// A table that scrolls by itself when narrow. Columns whose name starts with `>` hold numbers.
pub(super) fn table<S: AsRef<str>>(
    header: &[S],
    rows: impl IntoIterator<Item = Vec<Markup>>,
) -> Markup {
    let class = |name: &S| name.as_ref().starts_with('>').then_some("number");
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr { @for name in header {
                    th class=[class(name)] { (name.as_ref().trim_start_matches('>')) }
                } } }
                tbody { @for row in rows {
                    tr { @for (name, cell) in header.iter().zip(row) { td class=[class(name)] { (cell) } } }
                } }
            }
        }
    }
}

/// A table's row of plain text.
pub(super) fn cells(texts: impl IntoIterator<Item = String>) -> Vec<Markup> {
    texts.into_iter().map(|text| html! { (text) }).collect()
}

/// The parts of a whole, each with a bar, its amount and its share.
pub(super) fn shares(parts: &[(&str, f64)], show: impl Fn(f64) -> String) -> Markup {
    let whole = parts.iter().map(|(_, amount)| amount).sum::<f64>().max(f64::MIN_POSITIVE);
    html! {
        div.shares {
            @for &(name, amount) in parts {
                span { (name) }
                span { i style=(format!("width:{:.1}%", 100.0 * amount / whole)) {} }
                span.number { (show(amount)) }
                span.number.faint { (percent(amount / whole)) }
            }
        }
    }
}

/// Each panel of a figure as a block of its own.
pub(super) fn panels(figure: &Figure) -> Markup {
    html! { @for svg in figure.svg_by_panel() { figure { (svg) } } }
}

/// A figure under its title, if there is one. Several panels take the page's whole width.
pub(super) fn section(figure: Option<Figure>) -> Markup {
    let Some(figure) = figure else { return html! {} };
    let is_wide = figure.panels.len() > 1;
    html! {
        section.wide[is_wide] {
            h2 { (figure.title) }
            @if is_wide { div.columns { (panels(&figure)) } } @else { (panels(&figure)) }
        }
    }
}

/// A scenario as TOML, folded away.
pub(super) fn scenario(title: &str, scenario: &Scenario) -> Markup {
    let Ok(text) = toml::to_string(scenario) else { return html! {} };
    let hidden = text.lines().count().saturating_sub(SCENARIO_LINES);
    html! {
        details {
            summary { (title) }
            pre {
                @for line in text.lines().take(SCENARIO_LINES) { (line) "\n" }
                @if hidden > 0 { "... and " (hidden) " more lines" }
            }
        }
    }
}

pub(super) fn sentence(text: &str) -> String {
    let mut chars = text.chars();
    let mut sentence: String = chars.next().into_iter().flat_map(char::to_uppercase).collect();
    sentence.extend(chars);
    if !sentence.ends_with('.') {
        sentence.push('.');
    }
    sentence
}
