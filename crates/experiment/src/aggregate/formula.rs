//! Reads a formula such as `x1*x2 + 3*x3^2`.
//!
//! ```text
//! sum     = product { (+ | -) product }
//! product = power { (* | /) power }
//! power   = (+ | -) power | atom [ ^ digits ]
//! atom    = number | x digits | ( sum )
//! ```

use morpho_topology::text::excerpt;

use super::{
    decimal::Decimal,
    fraction::{Budget, Fraction},
    mistake::Mistake,
};

const LONGEST: usize = 1_000_000;
const DEEPEST: usize = 64;
const HIGHEST_POWER: u32 = 64;
const EXAMPLE: &str =
    "a formula has x1, x2 and so on, numbers, + - * / ^ and brackets, as in x1*x2 + 3*x3^2";

/// What a formula comes to, over so many readings that are signed times `scale`.
pub(super) fn parse(text: &str, readings: usize, scale: i128) -> Result<Fraction, Mistake> {
    if text.len() > LONGEST {
        let cause = format!("the formula is longer than the limit of {LONGEST} bytes");
        return Err(Mistake::new(cause, "for a long sum, use `weighted-sum`"));
    }
    let mut parser =
        Parser { text, rest: text, readings, scale, depth: 0, budget: Budget::default() };
    let fraction = parser.sum()?;
    match parser.rest.trim_start() {
        "" => Ok(fraction),
        rest if rest.starts_with(')') => {
            Err(parser.mistake("this `)` closes nothing", "remove it"))
        }
        _ => Err(parser.unexpected("an operator such as `*`")),
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    readings: usize,
    scale: i128,
    depth: usize,
    budget: Budget,
}

impl<'a> Parser<'a> {
    /// Takes the first of these spellings that comes next.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        self.rest = self.rest.trim_start();
        let rest = spellings.iter().find_map(|spelling| self.rest.strip_prefix(spelling));
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn peek(&self, belongs: impl Fn(char) -> bool) -> &'a str {
        &self.rest[..self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len())]
    }

    fn skip(&mut self, token: &str) {
        self.rest = &self.rest[token.len()..];
    }

    fn mistake(&self, cause: &str, fix: &str) -> Mistake {
        let read = &self.text[..self.text.len() - self.rest.trim_start().len()];
        let cause = format!("at character {} of the formula, {cause}", read.chars().count() + 1);
        Mistake::new(cause, fix)
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let cause = match self.rest.trim_start() {
            "" => format!("it ends where {wanted} should come"),
            rest => format!("{wanted} should come, not `{}`", excerpt(rest)),
        };
        self.mistake(&cause, EXAMPLE)
    }

    fn sum(&mut self) -> Result<Fraction, Mistake> {
        let mut sum = self.product()?;
        loop {
            let term = if self.eat(&["+"]) {
                self.product()?
            } else if self.eat(&["-", "−"]) {
                self.product()?.negated(&mut self.budget)?
            } else {
                return Ok(sum);
            };
            sum = sum.plus(&term, &mut self.budget)?;
        }
    }

    fn product(&mut self) -> Result<Fraction, Mistake> {
        let mut product = self.power()?;
        loop {
            let factor = if self.eat(&["*", "×", "·"]) {
                self.power()?
            } else if self.eat(&["/"]) {
                let divisor = self.rest;
                self.power()?.reciprocal().ok_or_else(|| {
                    self.rest = divisor;
                    self.mistake("it divides by a reading or by zero", "divide by a number only")
                })?
            } else {
                return Ok(product);
            };
            product = product.times(&factor, &mut self.budget)?;
        }
    }

    /// Every recursion passes through here, so this is where it is bounded.
    fn power(&mut self) -> Result<Fraction, Mistake> {
        if self.depth == DEEPEST {
            let cause = format!("brackets and signs are nested more than {DEEPEST} deep");
            return Err(self.mistake(&cause, "write it with fewer"));
        }
        self.depth += 1;
        let power = if self.eat(&["+"]) {
            self.power()?
        } else if self.eat(&["-", "−"]) {
            self.power()?.negated(&mut self.budget)?
        } else {
            let base = self.atom()?;
            match self.exponent()? {
                Some(exponent) => base.raised(exponent, &mut self.budget)?,
                None => base,
            }
        };
        self.depth -= 1;
        Ok(power)
    }

    fn exponent(&mut self) -> Result<Option<u32>, Mistake> {
        if let Some(raised) = [("²", 2), ("³", 3)].iter().find(|raised| self.eat(&[raised.0])) {
            return Ok(Some(raised.1));
        } else if !self.eat(&["^", "**"]) {
            return Ok(None);
        }
        self.rest = self.rest.trim_start();
        let digits = self.peek(|c| c.is_ascii_digit() || c == '.');
        let exponent = digits.parse().ok().filter(|&exponent| exponent <= HIGHEST_POWER);
        let wanted = format!("a whole number from 0 to {HIGHEST_POWER}");
        let exponent = exponent.ok_or_else(|| self.unexpected(&wanted))?;
        self.skip(digits);
        Ok(Some(exponent))
    }

    fn atom(&mut self) -> Result<Fraction, Mistake> {
        if self.eat(&["("]) {
            let inner = self.sum()?;
            return if self.eat(&[")"]) { Ok(inner) } else { Err(self.unexpected("`)`")) };
        }
        let number = self.peek(|c| c.is_ascii_digit() || c == '.');
        if let Some(decimal) = Decimal::parse(number, '.') {
            let too_long = || self.mistake("this number has too many digits", "round it");
            let constant = Fraction::constant(decimal.ratio().ok_or_else(too_long)?);
            self.skip(number);
            return Ok(constant);
        }
        let name = self.peek(|c| c.is_ascii_alphanumeric() || c == '_');
        let digits = name.strip_prefix(['x', 'X']).map(|rest| rest.trim_start_matches('_'));
        let is_index =
            |digits: &&str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
        let Some(digits) = digits.filter(is_index) else {
            return Err(self.unexpected("a reading, a number or `(`"));
        };
        match digits.parse() {
            Ok(index) if (1..=self.readings).contains(&index) => {
                self.skip(name);
                Ok(Fraction::reading(index - 1, self.scale))
            }
            _ => Err(self.mistake(
                &format!("there is no reading `{}`", excerpt(name)),
                &format!("the readings are x1 to x{}", self.readings),
            )),
        }
    }
}
