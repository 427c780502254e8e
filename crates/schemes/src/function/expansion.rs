//! Products of linear forms multiplied out, as the pairing schemes' keys need them.

use morpho_coding::Symbol;

use super::points::scalar;
use super::polynomial::Form;
use crate::Unsupported;

/// The most multiplications that expanding a function, or one proof under a general key, may take.
const MAX_WORK: u128 = 1 << 26;

/// How many monomials [`expand`] visits.
pub(super) fn count<'a>(factors: impl IntoIterator<Item = &'a Form>) -> u128 {
    factors.into_iter().fold(1, |count, form| count.saturating_mul(form.weights().len() as u128))
}

/// Visits each way to take one reading from every factor, with its coefficient. Like terms are not
/// merged.
pub(super) fn expand(
    coefficient: i128,
    factors: &[&Form],
    visit: &mut impl FnMut(&[usize], Symbol),
) {
    fn step(
        coefficient: Symbol,
        factors: &[&Form],
        taken: &mut Vec<usize>,
        visit: &mut impl FnMut(&[usize], Symbol),
    ) {
        let Some((form, rest)) = factors.split_first() else { return visit(taken, coefficient) };
        for &(index, weight) in form.weights() {
            taken.push(index);
            step(coefficient * scalar(weight), rest, taken, visit);
            taken.pop();
        }
    }
    step(scalar(coefficient), factors, &mut Vec::new(), visit);
}

pub(super) fn check_work(scheme: &str, multiplications: u128) -> Result<(), Unsupported> {
    if multiplications <= MAX_WORK {
        return Ok(());
    }
    Err(Unsupported::new(
        format!(
            "`{scheme}` would take {multiplications} multiplications for this function, past the \
             limit of {MAX_WORK}"
        ),
        "use fewer readings or fewer products",
    ))
}
