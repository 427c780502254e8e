//! A scenario as written: values that remember where they came from, so that errors can point there.

use std::{ops::Range, path::PathBuf, sync::Arc};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::Value as Json;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::error::{Error, ErrorKind};

/// A scenario file or one command-line setting.
#[derive(Debug)]
pub(crate) struct Source {
    /// The file's name, or the option's.
    pub name: String,
    pub text: String,
    /// What its paths are relative to.
    pub folder: PathBuf,
}

/// Who wrote a value. A later layer overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    /// A default that follows from another key.
    Default,
    File,
    CommandLine,
    Sweep,
}

/// A stretch of a source's text.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    pub(crate) fn whole(source: Source) -> Self {
        Self { span: 0..source.text.len(), source: Arc::new(source) }
    }

    pub(crate) fn at(&self, span: Range<usize>) -> Self {
        Self { source: Arc::clone(&self.source), span }
    }

    /// A place with no text to quote.
    pub(crate) fn nowhere(folder: PathBuf) -> Self {
        Self::whole(Source { name: String::new(), text: String::new(), folder })
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.span == other.span
    }

    pub(crate) fn bad(&self, cause: impl Into<String>, help: impl AsRef<str>) -> Error {
        self.error(ErrorKind::BadInput, cause.into(), help.as_ref())
    }

    /// An error that quotes this place's first line.
    pub(crate) fn error(&self, kind: ErrorKind, cause: String, help: &str) -> Error {
        let text = &self.source.text;
        let mut group = Group::with_title(Level::ERROR.primary_title(cause.as_str()));
        if !text.is_empty() {
            let start = text.floor_char_boundary(self.span.start);
            let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |n| start + n);
            let end = text.floor_char_boundary(self.span.end).clamp(start, line_end);
            let mark = AnnotationKind::Primary.span(start..end);
            group = group.element(Snippet::source(text).path(&self.source.name).annotation(mark));
        }
        if !help.is_empty() {
            group = group.element(Level::HELP.message(help));
        }
        let report = Renderer::plain().render(&[group]);
        Error::with_report(kind, cause, report)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Leaf(Json),
    List(Vec<Item>),
    /// In the order written.
    Table(Vec<(String, Item)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub value: Value,
    pub key_place: Place,
    pub place: Place,
    pub layer: Layer,
}

/// The spelling of a key that the format uses: `Generation-Size` is `generation_size`.
pub(crate) fn normal_key(key: &str) -> String {
    let parts = key.split('.').map(|part| part.trim().trim_matches(['"', '\'']));
    parts.collect::<Vec<_>>().join(".").to_lowercase().replace(['-', ' '], "_")
}

impl Item {
    /// Parses a whole TOML document.
    pub(crate) fn parse(source: Source) -> Result<Self, Error> {
        let whole = Place::whole(source);
        let text = &whole.source.text;
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let help = syntax_help(text, span.start);
            whole.at(span).bad(format!("this is not valid TOML: {}", error.message()), help)
        })?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        Self::from_toml(&root, &whole.at(0..0), 0, Layer::File)
    }

    /// Parses the text at `place` as a TOML value, or else takes it as a plain string.
    pub(crate) fn parse_setting(key_place: &Place, place: Place) -> Result<Self, Error> {
        let text = &place.source.text[place.span.clone()];
        match DeValue::parse(text) {
            Ok(value) if !matches!(value.get_ref(), DeValue::Datetime(_)) => {
                Self::from_toml(&value, key_place, place.span.start, Layer::CommandLine)
            }
            _ => Ok(Self {
                value: Value::Leaf(text.into()),
                key_place: key_place.clone(),
                place,
                layer: Layer::CommandLine,
            }),
        }
    }

    fn from_toml(
        toml: &Spanned<DeValue<'_>>,
        key_place: &Place,
        offset: usize,
        layer: Layer,
    ) -> Result<Self, Error> {
        let at = |span: Range<usize>| key_place.at(span.start + offset..span.end + offset);
        let place = at(toml.span());
        let value = match toml.get_ref() {
            DeValue::String(text) => Value::Leaf(text.as_ref().into()),
            DeValue::Boolean(flag) => Value::Leaf((*flag).into()),
            DeValue::Datetime(date) => Value::Leaf(date.to_string().into()),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .ok()
                .and_then(serde_json::Number::from_i128)
                .map(|number| Value::Leaf(number.into()))
                .ok_or_else(|| place.bad("this number is too large", ""))?,
            DeValue::Float(number) => (number.as_str().parse().ok())
                .and_then(serde_json::Number::from_f64)
                .map(|number| Value::Leaf(number.into()))
                .ok_or_else(|| place.bad("this is not a finite number", ""))?,
            DeValue::Array(items) => Value::List(
                (items.iter())
                    .map(|item| Self::from_toml(item, &at(item.span()), offset, layer))
                    .collect::<Result<_, _>>()?,
            ),
            DeValue::Table(table) => {
                let mut written: Vec<_> = table.iter().collect();
                written.sort_by_key(|(key, _)| key.span().start);
                let mut seen = std::collections::BTreeSet::new();
                let mut entries = Vec::with_capacity(written.len());
                for (key, item) in written {
                    let (name, key_place) = (normal_key(key.get_ref()), at(key.span()));
                    if !seen.insert(name.clone()) {
                        return Err(
                            key_place.bad(format!("`{name}` is given twice"), "keep one of them")
                        );
                    }
                    entries.push((name, Self::from_toml(item, &key_place, offset, layer)?));
                }
                Value::Table(entries)
            }
        };
        Ok(Self { value, key_place: key_place.clone(), place, layer })
    }

    /// A tree whose every value points at `place`. Nulls are left out, as TOML has none.
    pub(crate) fn from_json(json: &Json, place: &Place, layer: Layer) -> Self {
        let value = match json {
            Json::Array(items) => {
                Value::List(items.iter().map(|item| Self::from_json(item, place, layer)).collect())
            }
            Json::Object(entries) => Value::Table(
                (entries.iter().filter(|(_, item)| !item.is_null()))
                    .map(|(key, item)| (key.clone(), Self::from_json(item, place, layer)))
                    .collect(),
            ),
            leaf => Value::Leaf(leaf.clone()),
        };
        Self { value, key_place: place.clone(), place: place.clone(), layer }
    }

    pub(crate) fn to_json(&self) -> Json {
        match &self.value {
            Value::Leaf(leaf) => leaf.clone(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(entries) => Json::Object(
                entries.iter().map(|(key, item)| (key.clone(), item.to_json())).collect(),
            ),
        }
    }

    /// The entries of a list; none for anything else.
    pub(crate) fn entries(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// Moves this and all within it to `layer`.
    pub(crate) fn lift(&mut self, layer: Layer) {
        self.layer = layer;
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.lift(layer)),
            Value::Table(entries) => entries.iter_mut().for_each(|(_, item)| item.lift(layer)),
            Value::Leaf(_) => {}
        }
    }

    fn child(&self, name: &str) -> Option<&Self> {
        match &self.value {
            Value::Table(entries) => {
                entries.iter().find(|(key, _)| key == name).map(|(_, item)| item)
            }
            Value::List(items) => items.get(name.parse::<usize>().ok()?),
            Value::Leaf(_) => None,
        }
    }

    /// The value at a dotted path such as `attack.0.node`.
    pub(crate) fn get(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, Self::child)
    }

    /// The value at `path`, or else the innermost written value around it.
    pub(crate) fn closest(&self, path: &str) -> Option<&Self> {
        path.split('.')
            .scan(self, |item, name| {
                *item = item.child(name)?;
                Some(*item)
            })
            .last()
    }

    /// Where an error about `path` points: at its value, or at its section if it has none.
    pub(crate) fn place_of(&self, path: &str) -> Place {
        self.closest(path).map_or_else(|| Place::nowhere(PathBuf::new()), |item| item.place.clone())
    }

    /// Removes the table entry at a dotted path.
    pub(crate) fn remove(&mut self, path: &str) -> Option<Self> {
        match (&mut self.value, path.split_once('.')) {
            (Value::Table(entries), None) => {
                let index = entries.iter().position(|(key, _)| key == path)?;
                Some(entries.remove(index).1)
            }
            (Value::Table(entries), Some((name, rest))) => {
                entries.iter_mut().find(|(key, _)| key == name)?.1.remove(rest)
            }
            (Value::List(items), Some((index, rest))) => {
                items.get_mut(index.parse::<usize>().ok()?)?.remove(rest)
            }
            _ => None,
        }
    }

    /// Puts `new` at a dotted path, making the tables and lists on the way.
    pub(crate) fn set(&mut self, path: &str, new: Self) -> Result<(), Error> {
        const DEEPEST: usize = 16;
        // The keys under `vary` and `set` are themselves dotted paths.
        let levels = match path.split('.').collect::<Vec<_>>()[..] {
            ["sweep", "vary", ..] => 3,
            ["sweep", "case", _, "set", ..] => 5,
            _ => usize::MAX,
        };
        let names: Vec<&str> = path.splitn(levels, '.').collect();
        if names.len() > DEEPEST || names.contains(&"") {
            return Err(new.key_place.bad(
                format!("`{path}` is not a key"),
                "keys look like `links.loss` or `attack.0.probability`",
            ));
        }
        let mut item = self;
        for (depth, name) in names.iter().enumerate() {
            let above = names[..depth].join(".");
            let empty = || Self {
                value: match names.get(depth + 1).map(|next| next.parse::<usize>()) {
                    Some(Ok(_)) => Value::List(Vec::new()),
                    _ => Value::Table(Vec::new()),
                },
                key_place: new.key_place.clone(),
                place: new.key_place.clone(),
                layer: new.layer,
            };
            item = match &mut item.value {
                Value::Table(entries) => {
                    let index =
                        entries.iter().position(|(key, _)| key == name).unwrap_or_else(|| {
                            entries.push((name.to_string(), empty()));
                            entries.len() - 1
                        });
                    &mut entries[index].1
                }
                Value::List(items) => {
                    let count = items.len();
                    let index = name.parse::<usize>().map_err(|_| {
                        let rest = names[depth..].join(".");
                        new.key_place.bad(
                            format!("`{above}` is a list"),
                            format!("say which entry, as in `{above}.0.{rest}`"),
                        )
                    })?;
                    if index > count {
                        let help = format!("entries count from 0, and `{above}.{count}` adds one");
                        return Err(new
                            .key_place
                            .bad(format!("`{above}` has no entry {index}"), help));
                    }
                    if index == count {
                        items.push(empty());
                    }
                    &mut items[index]
                }
                Value::Leaf(_) => {
                    return Err(new
                        .key_place
                        .bad(format!("`{above}` is a single value, with no `{name}` in it"), ""));
                }
            };
        }
        *item = new;
        Ok(())
    }
}

/// The usual reason why the line around `offset` is not TOML.
fn syntax_help(text: &str, offset: usize) -> String {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |n| n + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let line = line.split('#').next().unwrap_or_default().trim();
    if line.contains(|c: char| !c.is_ascii() && (c.is_whitespace() || c == '\u{200b}')) {
        return "this line has a non-breaking or invisible space; type an ordinary one".into();
    }
    if line.contains(['“', '”', '‘', '’']) {
        return "use straight quotes (\") in place of curly ones".into();
    }
    if line.contains('"') && line.contains('\\') {
        return "write paths with / or in single quotes, where \\ is an ordinary character".into();
    }
    let Some((key, value)) = line.split_once('=') else {
        return "a line is `key = value` or a `[section]`, and comments start with #".into();
    };
    let (key, value) = (key.trim(), value.trim());
    if value.is_empty()
        || value.len() > 80
        || value.contains(['"', '\'', '[', '{'])
        || DeValue::parse(value).is_ok()
    {
        String::new()
    } else if ["true", "false"].contains(&value.to_lowercase().as_str()) {
        format!("write `{key} = {}`", value.to_lowercase())
    } else if value.chars().all(|c| c.is_ascii_digit() || ",.;".contains(c)) {
        "write numbers like 0.05 or 1500: with a decimal point, a digit before it and no separators"
            .into()
    } else {
        format!("text and quantities go in quotes: `{key} = \"{value}\"`")
    }
}
