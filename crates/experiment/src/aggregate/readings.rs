//! The readings of an aggregate, as whole numbers of the smallest unit that any of them uses.

use morpho_coding::Stream;
use morpho_topology::text::{decode, excerpt};

use super::{
    column::{self, Column},
    decimal::Decimal,
    mistake::Mistake,
};
use crate::scenario::{DecimalMark, MOST_READINGS};

/// Digits that a reading may have, from the largest one's first to the finest one's last.
const MOST_DIGITS: u32 = 18;

#[derive(Clone, Debug)]
pub(crate) struct Readings {
    /// Each times ten to the `places`.
    pub(crate) values: Vec<i64>,
    pub(crate) places: u32,
    /// The least and the most that a value can be, which every node knows.
    pub(crate) range: (i64, i64),
    /// How a number that could be read in two ways was read.
    pub(crate) doubt: Option<String>,
}

impl Readings {
    /// Random bytes. More of them begin with the same ones.
    pub(crate) fn seeded(seed: u64, count: usize) -> Self {
        let mut bytes = vec![0; count];
        Stream::new(seed, "readings", 0).fill(&mut bytes);
        let values = bytes.into_iter().map(i64::from).collect();
        Self { values, places: 0, range: (0, u8::MAX.into()), doubt: None }
    }

    /// A column of a CSV file.
    pub(crate) fn read(
        file: &[u8],
        name: Option<&str>,
        mark: Option<DecimalMark>,
    ) -> Result<Self, Mistake> {
        let text = decode(file).map_err(|error| Mistake::new(error.cause, error.fix))?;
        let column = column::find(&text, name, MOST_READINGS as usize)?;
        let (numbers, doubt) = match mark {
            Some(DecimalMark::Point) => {
                (numbers(&column, '.').map_err(|at| bad(&column, at))?, None)
            }
            Some(DecimalMark::Comma) => {
                (numbers(&column, ',').map_err(|at| bad(&column, at))?, None)
            }
            None => under_either_mark(&column)?,
        };
        let finest = (0..numbers.len()).max_by_key(|&at| numbers[at].places()).unwrap_or(0);
        let places = numbers[finest].places();
        let scale = |(at, number): (usize, &Decimal)| {
            let fits = |value: &i128| value.unsigned_abs() < 10u128.pow(MOST_DIGITS);
            let value = number.scaled(places).filter(fits).filter(|_| places <= MOST_DIGITS);
            value.map(|value| value as i64).ok_or_else(|| too_wide(&column, at, finest, places))
        };
        let values: Vec<i64> = numbers.iter().enumerate().map(scale).collect::<Result<_, _>>()?;
        let widen = |(low, high): (i64, i64), &value: &i64| (low.min(value), high.max(value));
        let range = values.iter().fold((values[0], values[0]), widen);
        Ok(Self { values, places, range, doubt })
    }
}

/// All the cells, or the place of the first that is no number with this decimal mark.
fn numbers(column: &Column, mark: char) -> Result<Vec<Decimal>, usize> {
    let cells = column.cells.iter().enumerate();
    cells.map(|(at, (_, cell))| Decimal::parse(cell, mark).ok_or(at)).collect()
}

/// The mark is the one under which every cell is a number. Only such as `1,234` leave a doubt.
fn under_either_mark(column: &Column) -> Result<(Vec<Decimal>, Option<String>), Mistake> {
    let (point, comma) = match (numbers(column, '.'), numbers(column, ',')) {
        (Ok(point), Ok(comma)) => (point, comma),
        (Ok(numbers), _) | (_, Ok(numbers)) => return Ok((numbers, None)),
        (Err(one), Err(other)) => return Err(bad(column, one.max(other))),
    };
    let Some(at) = point.iter().zip(&comma).position(|(one, other)| one != other) else {
        return Ok((point, None));
    };
    let (line, cell) = &column.cells[at];
    let holds = |mark: char| column.cells.iter().any(|(_, cell)| cell.contains(mark));
    let doubt = |mark: &str| {
        Some(format!(
            "`{cell}` on line {line} was read with a decimal {mark}; if that separates thousands, set aggregate.decimal"
        ))
    };
    match (column.separator, holds('.'), holds(',')) {
        (Some(b','), true, false) => Ok((point, None)),
        (Some(b';'), false, true) => Ok((comma, doubt("comma"))),
        (None | Some(b'\t' | b'|'), true, false) => Ok((point, doubt("point"))),
        _ => {
            let cause = format!(
                "`{cell}` in column `{}` is ambiguous: its mark may start decimals or separate thousands",
                column.name
            );
            let fix = "set aggregate.decimal to \"point\" or \"comma\"";
            Err(Mistake::new(cause, fix).on_line(*line))
        }
    }
}

fn bad(column: &Column, at: usize) -> Mistake {
    let (line, cell) = &column.cells[at];
    let (what, fix) = match ['.', ','].iter().any(|&mark| Decimal::parse(cell, mark).is_some()) {
        true => {
            ("has the wrong decimal mark", "use one throughout, as aggregate.decimal says if set")
        }
        false => {
            ("is not a number", "write it as one, such as -12.5, with no unit; or delete the row")
        }
    };
    Mistake::new(format!("`{}` in column `{}` {what}", excerpt(cell), column.name), fix)
        .on_line(*line)
}

fn too_wide(column: &Column, at: usize, finest: usize, places: u32) -> Mistake {
    let at = if places > MOST_DIGITS { finest } else { at };
    let (line, cell) = &column.cells[at];
    let mut cause = format!(
        "`{}` in column `{}` takes more than {MOST_DIGITS} digits",
        excerpt(cell),
        column.name
    );
    if at != finest && places > 0 {
        cause += &format!(" with the {places} decimals of line {}", column.cells[finest].0);
    }
    Mistake::new(cause, "round the column, or change its unit").on_line(*line)
}
