//! A user's function as whole-number outputs, and the way from those back to the user's units.

use morpho_coding::Stream;
use morpho_schemes::function::Function;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::{decimal::Decimal, formula, mistake::Mistake, readings::Readings};
use crate::{error::nearest, scenario::Aggregate};

#[derive(Clone)]
pub(crate) struct Query {
    pub(crate) function: Function,
    /// The answer is the sum of the outputs times these, over `divisor`.
    factors: Vec<i128>,
    divisor: BigInt,
}

impl Query {
    pub(crate) fn new(
        section: &Aggregate,
        readings: &Readings,
        seed: u64,
    ) -> Result<Self, Mistake> {
        let (count, scale) = (readings.values.len(), 10i128.pow(readings.places));
        let (function, factors, divisor) = match section.function.as_str() {
            "sum" => (Function::sum(count)?, vec![1], scale.into()),
            "mean" => (Function::sum(count)?, vec![1], BigInt::from(scale) * count),
            "variance" => {
                let divisor = (BigInt::from(scale) * count).pow(2);
                (Function::variance(count)?, vec![count as i128, -1], divisor)
            }
            "weighted-sum" => {
                let (weights, places) = weights(section, count, seed)?;
                let divisor = BigInt::from(10).pow(places) * scale;
                (Function::weighted_sum(&weights)?, vec![1], divisor)
            }
            text => {
                let fraction =
                    formula::parse(text, count, scale).map_err(|it| misspelt(text, it))?;
                if fraction.numerator.degree() == 0 {
                    let cause = "the formula does not depend on any reading";
                    return Err(Mistake::new(cause, "use x1, x2 and so on in it"));
                }
                (
                    Function::new(count, vec![fraction.numerator])?,
                    vec![1],
                    fraction.denominator.into(),
                )
            }
        };
        Ok(Self { function, factors, divisor })
    }

    /// What the function's outputs come to in the user's units.
    pub(crate) fn answer(&self, outputs: &[i128]) -> BigRational {
        let terms =
            outputs.iter().zip(&self.factors).map(|(&it, &factor)| BigInt::from(it) * factor);
        BigRational::new(terms.sum(), self.divisor.clone())
    }
}

/// A word without a digit was meant as a name rather than as a formula.
fn misspelt(text: &str, mistake: Mistake) -> Mistake {
    if text.len() > 40 || text.contains(|c: char| c.is_ascii_digit()) {
        return mistake;
    }
    let guess = nearest(text, Aggregate::NAMED).map(|name| format!("did you mean `{name}`? "));
    Mistake::new(
        format!("there is no function `{}`", text.escape_debug()),
        format!(
            "{}the choices are {}, or a formula such as x1*x2 + 3*x3^2",
            guess.unwrap_or_default(),
            Aggregate::NAMED.join(", ")
        ),
    )
}

/// Whole weights, and the decimal places that they were shifted by.
fn weights(section: &Aggregate, count: usize, seed: u64) -> Result<(Vec<i128>, u32), Mistake> {
    let fix = "give aggregate.weights one number for each reading";
    let weights = match &section.weights {
        None if section.file.is_none() => {
            let mut stream = Stream::new(seed, "reading weights", 0);
            return Ok(((0..count).map(|_| i128::from(1 + stream.below(255))).collect(), 0));
        }
        None => {
            return Err(Mistake::new(format!("the file's {count} readings have no weights"), fix));
        }
        Some(weights) if weights.len() != count => {
            let cause = format!("there are {} weights for {count} readings", weights.len());
            return Err(Mistake::new(cause, fix));
        }
        Some(weights) => weights,
    };
    // The shortest decimal that gives a float is the one that was written, up to 15 digits.
    let written = |weight: &f64| Decimal::parse(&format!("{weight:e}"), '.');
    let whole = weights.iter().map(written).collect::<Option<Vec<_>>>().and_then(|decimals| {
        let places = decimals.iter().map(|weight| weight.places()).max()?;
        Some((decimals.iter().map(|weight| weight.scaled(places)).collect::<Option<_>>()?, places))
    });
    whole.ok_or_else(|| {
        Mistake::new("the weights span more than 38 digits, so the result could wrap", "round them")
    })
}

/// A decimal if one is exact, and otherwise a fraction such as `-7/3`.
pub(crate) fn exactly(value: &BigRational) -> String {
    let (mut rest, mut places) = (value.denom().clone(), 0);
    for (factor, mut count) in [(2, 0), (5, 0)] {
        while (&rest % BigInt::from(factor)).is_zero() {
            (rest, count) = (rest / factor, count + 1);
        }
        places = places.max(count);
    }
    if places == 0 || !rest.is_one() {
        return value.to_string();
    }
    let digits = (value.abs() * BigInt::from(10).pow(places as u32)).to_integer().to_string();
    let digits = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{}{whole}.{fraction}", if value.is_negative() { "-" } else { "" })
}
