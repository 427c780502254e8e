//! Packets whose payload is not held, as it follows from their coefficients and the source's rows.
//!
//! That saves only the simulator's memory and time. Such a packet equals the one that holds its
//! payload, and the same work is metered for both.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::rows::{combine_rows, uses_avx512};
use crate::sum::{Term, sum_of_products};
use crate::{Meter, Shape, Symbol};

/// One source's rows of one generation.
#[derive(Debug)]
pub(crate) struct Rows {
    shape: Shape,
    /// The first one's number.
    first: usize,
    count: usize,
    payloads: Vec<Symbol>,
    /// A one between zeros, of which every unit vector is a stretch.
    units: Vec<Symbol>,
    products: OnceLock<Products>,
}

/// Each row's dot product with some weights.
#[derive(Debug)]
struct Products {
    weights: Arc<[Symbol]>,
    by_row: Vec<Symbol>,
    is_dense: Vec<bool>,
}

impl Rows {
    #[inline]
    fn payload(&self, at: usize) -> &[Symbol] {
        &self.payloads[at * self.shape.symbols..][..self.shape.symbols]
    }

    #[inline]
    fn unit(&self, at: usize) -> &[Symbol] {
        let size = self.shape.generation_size;
        &self.units[size - (self.first + at)..][..size]
    }
}

#[derive(Debug)]
pub(crate) struct Implied {
    rows: Arc<Rows>,
    recipe: Recipe,
    /// Its coefficients and payload side by side, once they have been asked for. A clone does without.
    elements: OnceLock<Vec<Symbol>>,
}

#[derive(Clone, Debug)]
enum Recipe {
    /// A place among the rows.
    Row(usize),
    /// Coefficients, and the bits of the widest.
    Mix(Arc<[Symbol]>, u32),
}

impl Clone for Implied {
    fn clone(&self) -> Self {
        Self::new(&self.rows, self.recipe.clone())
    }
}

impl Implied {
    fn new(rows: &Arc<Rows>, recipe: Recipe) -> Self {
        Self { rows: rows.clone(), recipe, elements: OnceLock::new() }
    }

    /// The rows from number `first` on, each holding the start of its bytes.
    pub(crate) fn rows(
        shape: Shape,
        first: usize,
        rows: impl Iterator<Item = impl AsRef<[u8]>>,
    ) -> impl Iterator<Item = Self> {
        let mut units = vec![Symbol::ZERO; 2 * shape.generation_size];
        units[shape.generation_size] = Symbol::ONE;
        let most = rows.size_hint().1.unwrap_or(0);
        let (mut payloads, mut count) = (Vec::with_capacity(most * shape.symbols), 0);
        for bytes in rows {
            count += 1;
            payloads.extend(Symbol::all_from_file(bytes.as_ref()).take(shape.symbols));
            payloads.resize(count * shape.symbols, Symbol::ZERO);
        }
        let rows =
            Arc::new(Rows { shape, first, count, payloads, units, products: OnceLock::new() });
        (0..count).map(move |at| Self::new(&rows, Recipe::Row(at)))
    }

    /// The sum of each packet times its factor. All must have the rows of the first.
    pub(crate) fn combine<'a>(
        &self,
        terms: impl Iterator<Item = (Symbol, &'a Self)> + Clone,
    ) -> Self {
        let mixes = terms.clone().filter_map(|(factor, packet)| match &packet.recipe {
            Recipe::Mix(coefficients, _) => Some((factor, &coefficients[..])),
            Recipe::Row(_) => None,
        });
        let mixes: Vec<Term> = mixes.collect();
        let mut shared: Arc<[Symbol]> =
            std::iter::repeat_n(Symbol::ZERO, self.shape().generation_size).collect();
        let coefficients = Arc::make_mut(&mut shared);
        if !mixes.is_empty() {
            combine_rows(&mixes, coefficients, &mut Meter::new());
        }
        for (factor, packet) in terms {
            if let Recipe::Row(at) = packet.recipe {
                coefficients[self.rows.first + at] += factor;
            }
        }
        let bits = Symbol::widest(&*coefficients);
        Self::new(&self.rows, Recipe::Mix(shared, bits))
    }

    pub(crate) fn has_rows_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows)
    }

    /// A row's payload; empty if it is not among the source's.
    pub(crate) fn row(&self, row: usize) -> &[Symbol] {
        let at = row.checked_sub(self.rows.first).filter(|&at| at < self.rows.count);
        at.map_or(&[], |at| self.rows.payload(at))
    }

    /// The row that it is, if it was never mixed.
    #[inline]
    pub(crate) fn as_row(&self) -> Option<usize> {
        match self.recipe {
            Recipe::Row(at) => Some(self.rows.first + at),
            Recipe::Mix(..) => None,
        }
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        self.rows.shape
    }

    #[inline]
    pub(crate) fn coefficients(&self) -> &[Symbol] {
        match &self.recipe {
            Recipe::Row(at) => self.rows.unit(*at),
            Recipe::Mix(coefficients, _) => coefficients,
        }
    }

    #[inline]
    pub(crate) fn coefficient_bits(&self) -> u32 {
        match self.recipe {
            Recipe::Row(_) => 1,
            Recipe::Mix(_, bits) => bits,
        }
    }

    #[inline]
    pub(crate) fn payload(&self) -> &[Symbol] {
        match self.recipe {
            Recipe::Row(at) => self.rows.payload(at),
            Recipe::Mix(..) => &self.elements()[self.shape().generation_size..],
        }
    }

    pub(crate) fn elements(&self) -> &[Symbol] {
        match &self.recipe {
            Recipe::Row(at) => {
                self.elements.get_or_init(|| [self.rows.unit(*at), self.rows.payload(*at)].concat())
            }
            Recipe::Mix(coefficients, _) => self.elements.get_or_init(|| {
                let mut elements = Vec::with_capacity(coefficients.len() + self.shape().symbols);
                elements.extend_from_slice(coefficients);
                elements.resize(coefficients.len() + self.shape().symbols, Symbol::ZERO);
                let terms: Vec<Term> = self.terms().map(|(factor, row)| (*factor, row)).collect();
                combine_rows(&terms, &mut elements[coefficients.len()..], &mut Meter::new());
                elements
            }),
        }
    }

    /// Some symbols of the payload, without working out the rest.
    pub(crate) fn symbols(&self, columns: Range<usize>, mut take: impl FnMut(Symbol)) {
        /// Vectors work out so many columns sooner than three are one by one.
        const LANES: usize = 8;
        let symbols = self.shape().symbols;
        match self.recipe {
            Recipe::Row(at) => self.rows.payload(at)[columns].iter().copied().for_each(take),
            Recipe::Mix(_, 65..) if columns.len() <= LANES && LANES <= symbols && uses_avx512() => {
                let first = columns.start.min(symbols - LANES);
                let terms =
                    Vec::from_iter(self.terms().map(|(factor, row)| (*factor, &row[first..])));
                let mut sums = [Symbol::ZERO; LANES];
                combine_rows(&terms, &mut sums, &mut Meter::new());
                columns.for_each(|at| take(sums[at - first]));
            }
            Recipe::Mix(_, bits) => columns.for_each(|at| {
                take(sum_of_products(bits, self.terms().map(|(factor, row)| (factor, &row[at]))));
            }),
        }
    }

    /// The payload's dot product with weights, from those of the rows, which all nodes share.
    /// `None` unless it takes in a dense row, or if the rows have been asked about other weights.
    pub(crate) fn dense_dot(&self, weights: &Arc<[Symbol]>) -> Option<Symbol> {
        let Rows { first, count, products, .. } = &*self.rows;
        let products = products.get_or_init(|| {
            let rows = (0..*count).map(|at| self.rows.payload(at));
            let is_dense = |row: &[Symbol]| {
                Symbol::widest(row) > 192 && row.iter().all(|symbol| !symbol.is_zero())
            };
            let product =
                |row: &[Symbol]| sum_of_products(Symbol::BITS, row.iter().zip(&**weights));
            Products {
                weights: weights.clone(),
                by_row: rows.clone().map(product).collect(),
                is_dense: rows.map(is_dense).collect(),
            }
        });
        let Products { by_row, is_dense, .. } =
            Some(products).filter(|it| Arc::ptr_eq(&it.weights, weights))?;
        match &self.recipe {
            Recipe::Row(at) => is_dense[*at].then(|| by_row[*at]),
            Recipe::Mix(coefficients, bits) => {
                let terms = coefficients[*first..].iter().zip(by_row);
                let mut rows = terms.clone().zip(is_dense);
                rows.any(|((factor, _), is_dense)| *is_dense && !factor.is_zero())
                    .then(|| sum_of_products(*bits, terms.filter(|term| !term.0.is_zero())))
            }
        }
    }

    pub(crate) fn shed(&mut self) {
        self.elements.take();
    }

    fn terms(&self) -> impl Iterator<Item = (&Symbol, &[Symbol])> + Clone {
        let terms = self.coefficients()[self.rows.first..].iter().zip(0..self.rows.count);
        terms
            .filter(|(factor, _)| !factor.is_zero())
            .map(|(factor, at)| (factor, self.rows.payload(at)))
    }
}
