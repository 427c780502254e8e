//! Which instructions do a job, if any.

use blst::blst_fp6;
use blstrs::Scalar;
use morpho_coding::Symbol;

use super::super::coordinate::Coordinate;
use super::super::field::{Field, Fp, Fp2};
use super::super::fp12::Target;
use super::super::point::{Affine, Jacobian};
use super::instructions::LANES;
use super::pair::Pair;
#[cfg(any(test, not(target_arch = "x86_64")))]
use super::plain::Plain;
use super::{affine, fp12, pack, sparse, squares, sums};

cfg_select! {
    target_arch = "x86_64" => {
        use super::x86::{Avx2, Avx512};

        fn tokens() -> (Option<Avx512>, Option<Avx2>) {
            (Avx512::try_new(), Avx2::try_new())
        }
    }
    _ => {
        type Avx512 = Plain<8>;
        type Avx2 = Plain<4>;

        fn tokens() -> (Option<Avx512>, Option<Avx2>) {
            (None, None)
        }
    }
}

/// The instructions, or in tests their stand-in.
macro_rules! source {
    ($name:ident, $real:ty, $plain:ty) => {
        #[derive(Clone, Copy)]
        enum $name {
            Real($real),
            #[cfg(test)]
            Plain($plain),
        }
    };
}

source!(OnIfma, Avx512, Plain<8>);
source!(OnFma, Pair<Avx2>, Pair<Plain<4>>);

/// Lanes on IFMA, where eight products take little longer than one of blst's.
#[derive(Clone, Copy)]
pub(in crate::real) struct FastLanes(OnIfma);

/// Those, or lanes on FMA, where eight products take as long as about five of blst's. That pays
/// only for work that fills them.
#[derive(Clone, Copy)]
pub(in crate::real) struct Lanes(Kind);

#[derive(Clone, Copy)]
enum Kind {
    Ifma(OnIfma),
    Fma(OnFma),
}

impl Lanes {
    /// The best that this CPU has.
    pub(in crate::real) fn detect() -> Option<Self> {
        #[cfg(test)]
        if let Some(forced) = tests::FORCED.get() {
            return forced;
        }
        let (avx512, avx2) = tokens();
        let ifma = avx512.filter(|_| morpho_coding::uses_avx512()).map(OnIfma::Real);
        ifma.map(Kind::Ifma).or(avx2.map(Pair).map(OnFma::Real).map(Kind::Fma)).map(Self)
    }

    /// The same if it pays for the same work on `count` values, as IFMA does from `least` on.
    pub(in crate::real) fn side_by_side(count: usize, least: usize) -> Option<Self> {
        Self::detect().filter(|lanes| match lanes.0 {
            Kind::Ifma(_) => count >= least,
            Kind::Fma(_) => count > 0 && 4 * count >= 3 * count.next_multiple_of(LANES),
        })
    }
}

impl FastLanes {
    pub(in crate::real) fn detect() -> Option<Self> {
        match Lanes::detect()?.0 {
            Kind::Ifma(source) => Some(Self(source)),
            Kind::Fma(_) => None,
        }
    }
}

/// Calls a function that is generic over the instructions.
macro_rules! call {
    (Lanes $lanes:expr, $($rest:tt)*) => {
        match $lanes.0 {
            Kind::Ifma(source) => call!(source, OnIfma, $($rest)*),
            Kind::Fma(source) => call!(source, OnFma, $($rest)*),
        }
    };
    (FastLanes $lanes:expr, $($rest:tt)*) => {
        call!($lanes.0, OnIfma, $($rest)*)
    };
    ($source:expr, $name:ident, $function:path, $($input:ident),*) => {
        match $source {
            $name::Real(simd) => $function(simd, $($input),*),
            #[cfg(test)]
            $name::Plain(simd) => $function(simd, $($input),*),
        }
    };
}

/// Makes methods of such functions.
macro_rules! jobs {
    ($lanes:ident: $($module:ident::$name:ident $(<$field:ident: $bound:ident>)?
       ($($input:ident: $type:ty),*) -> $output:ty;)*) => {
        impl $lanes {$(
            pub(in crate::real) fn $name $(<$field: $bound>)? (self, $($input: $type),*)
                -> $output
            {
                call!($lanes self, $module::$name, $($input),*)
            }
        )*}
    };
}

jobs! { Lanes:
    pack::quarter_powers(values: &[Fp]) -> Vec<Fp>;
    sparse::times_sparse<F: Field>(points: &[Affine<F>], factors: &[u64]) -> Vec<Jacobian<F>>;
    sums::multiply<F: Coordinate>(points: &[Affine<F>], halves: [u128; 2]) -> Vec<Affine<F>>;
    squares::compressed_squares(coefficients: [Fp2; 4], runs: &[usize]) -> Vec<[Fp2; 4]>;
}

impl Lanes {
    /// Each list's sum, if these lanes are the way to it. IFMA has `horner`.
    pub(in crate::real) fn sums<F: Field>(self, lists: &[&[Affine<F>]]) -> Option<Vec<Affine<F>>> {
        let Kind::Fma(source) = self.0 else { return None };
        call!(source, OnFma, affine::sums, lists)
    }
}

jobs! { FastLanes:
    sums::combine<F: Coordinate>(points: &[Affine<F>], scalars: &[[u128; 2]]) -> Vec<Affine<F>>;
    sums::horner<F: Field>(lists: &[&[Affine<F>]], positions: usize) -> Vec<Affine<F>>;
    fp12::pairing(terms: &[([Fp; 2], &[blst_fp6; 68])]) -> Target;
    fp12::power_z(element: &Target) -> Target;
    fp12::secret_power(base: &Target, secret: &Scalar) -> Target;
    fp12::products(bases: &[Target], rows: &[&[Symbol]]) -> Vec<Target>;
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::{Kind, Lanes, OnFma, OnIfma, Pair, Plain, tokens};

    thread_local! {
        pub(super) static FORCED: Cell<Option<Option<Lanes>>> = const { Cell::new(None) };
    }

    impl Lanes {
        /// Both stand-ins, and whichever instructions this CPU has, each with its name.
        pub(in crate::real) fn all() -> Vec<(&'static str, Self)> {
            let (avx512, avx2) = tokens();
            let kinds = [
                ("plain IFMA", Some(Kind::Ifma(OnIfma::Plain(Plain)))),
                ("plain FMA", Some(Kind::Fma(OnFma::Plain(Pair(Plain))))),
                ("IFMA", avx512.map(OnIfma::Real).map(Kind::Ifma)),
                ("FMA", avx2.map(Pair).map(OnFma::Real).map(Kind::Fma)),
            ];
            kinds.into_iter().filter_map(|(name, kind)| Some((name, Self(kind?)))).collect()
        }

        /// Does `work` as a CPU with these lanes, or with none, would.
        pub(in crate::real) fn force<T>(lanes: Option<Self>, work: impl FnOnce() -> T) -> T {
            let before = FORCED.replace(Some(lanes));
            let result = work();
            FORCED.set(before);
            result
        }
    }
}
