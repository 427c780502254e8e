//! The lines of tables 1 to 7 of Oswald (2005), as work to be timed: n has 1024 bits, and the
//! security level is 20.

use std::hint::black_box;
use std::rc::Rc;

use dashu_int::UBig;
use morpho_coding::{Meter, Stream};

use crate::gaussian::Gaussian;
use crate::hom::{self, Hom};
use crate::jacobi::{self, Residue};
use crate::kind::{DLOG_ORDER, Kind, Parameters, Strength};
use crate::logarithm::{Subgroup, Table};
use crate::quartic;
use crate::ring::{Ring, random};

const STRENGTH: Strength = Strength { level: 20, modulus_bits: 1024 };
/// The report does not give its d, but its iteration counts are those of one near this prime.
const REPORTS_ORDER: u32 = 600_011;

/// Does a line's work once, and gives the iterations of its main loop if it has one.
pub type Run = Box<dyn FnOnce() -> Option<usize>>;

/// One line of a table.
pub struct Line {
    /// The table's number.
    pub table: u8,
    /// What is timed.
    pub name: String,
    /// The inputs that one sample should have, so that its mean is steady.
    pub inputs: usize,
    /// Draws one input, which is not part of the time.
    pub draw: Box<dyn Fn(&mut Stream) -> Run>,
}

fn line<I: 'static, R: Fn(I) -> Option<usize> + 'static>(
    (table, name, inputs): (u8, &str, usize),
    draw: impl Fn(&mut Stream) -> I + 'static,
    run: R,
) -> Line {
    let run = Rc::new(run);
    let draw = Box::new(move |stream: &mut Stream| -> Run {
        let (input, run) = (draw(stream), run.clone());
        Box::new(move || run(input))
    });
    Line { table, name: name.into(), inputs, draw }
}

fn uncounted<T>(result: T) -> Option<usize> {
    black_box(result);
    None
}

/// The lines about one homomorphism, with keys from `stream`.
pub fn lines(kind: Kind, stream: &mut Stream) -> Vec<Line> {
    let parameters = Parameters::new(kind, STRENGTH);
    let (factors, hom) = key(&parameters, stream);
    let n = &factors[0] * &factors[1];
    let mut lines = match &hom {
        Hom::Jacobi(p) => jacobi_lines(p, &n),
        Hom::Quartic(b) if kind == Kind::Quartic => {
            [gaussian_lines(), quartic_lines(b, "π")].into_iter().flatten().collect()
        }
        Hom::Quartic(b) => quartic_lines(b, "πσ"),
        Hom::Dlog(..) => {
            let (reports, _) = key(&Parameters { order: REPORTS_ORDER, ..parameters }, stream);
            let mut lines = logarithm_lines(&reports, REPORTS_ORDER);
            lines.extend(logarithm_lines(&factors, DLOG_ORDER));
            return lines;
        }
        Hom::Rsa(_) => {
            let (ring, exponent) = (Ring::new(n.clone()), random(1024, stream));
            let power =
                move |x: Vec<UBig>| uncounted(ring.power(&x[0], &exponent, &mut Meter::new()));
            vec![line((6, "one power modulo n", 10), points(&n, 1), power)]
        }
    };
    let name = match kind {
        Kind::Jacobi => "binary, 20 symbols",
        Kind::Quartic => "π, 10 symbols",
        Kind::QuarticPiSigma => "πσ, 20 symbols",
        _ => "RSA, modulo p and q",
    };
    lines.push(line((7, name, 10), points(&n, parameters.symbols), move |points| {
        uncounted(Vec::from_iter(points.iter().map(|x| hom.of(x, &mut Meter::new()))))
    }));
    lines
}

fn key(parameters: &Parameters, stream: &mut Stream) -> ([UBig; 2], Hom) {
    loop {
        let factors = hom::factors(parameters, stream, &mut |_| ());
        if let Some(hom) = Hom::new(parameters, &factors, stream) {
            return (factors, hom);
        }
    }
}

fn points(n: &UBig, count: usize) -> impl Fn(&mut Stream) -> Vec<UBig> + use<> {
    let n = n.clone();
    move |stream| (0..count).map(|_| random(1152, stream) % &n).collect()
}

fn odd(stream: &mut Stream) -> Gaussian {
    loop {
        let number = Gaussian::random(512, stream);
        if (number.low()[0] ^ number.low()[1]) & 1 == 1 {
            return number;
        }
    }
}

type Algorithm = fn(&Gaussian, &Gaussian) -> Residue;
const ALGORITHMS: [(&str, Algorithm); 3] = [
    ("basic", quartic::basic),
    ("Damgård-Frandsen", quartic::damgard_frandsen),
    ("mixed", quartic::mixed),
];

fn symbol_line(
    (table, name): (u8, &str),
    algorithm: Algorithm,
    draw: impl Fn(&mut Stream) -> [Gaussian; 2] + 'static,
) -> Line {
    line((table, name, 30), draw, move |[a, b]| Some(black_box(algorithm(&a, &b)).iterations))
}

fn gaussian_lines() -> Vec<Line> {
    let pair = |bits| move |stream: &mut Stream| [Gaussian::random(bits, stream), odd(stream)];
    let even = |stream: &mut Stream| {
        let (number, twos) = (odd(stream).times(&Gaussian::new(1, 1)), stream.below(8) as usize);
        Gaussian::new(number.re << twos, number.im << twos)
    };
    let mut lines = vec![
        line((1, "product", 1000), pair(512), |[a, b]| uncounted(a.times(&b))),
        line((1, "remainder", 1000), pair(512), |[a, b]| uncounted(a.remainder(&b))),
        line((1, "division by (1 + i)^r", 1000), even, |mut a| uncounted((a.make_odd(), a))),
        line((1, "making primary", 1000), odd, |mut a| uncounted((a.make_primary(), a))),
    ];
    lines.extend(ALGORITHMS[..2].iter().map(|&(name, it)| symbol_line((2, name), it, pair(512))));
    let random_b = |(name, it)| symbol_line((3, &format!("random B, {name}")), it, pair(1024));
    lines.extend(ALGORITHMS.map(random_b));
    lines
}

fn quartic_lines(b: &Gaussian, called: &str) -> Vec<Line> {
    let line = |(name, algorithm)| {
        let b = b.clone();
        let draw = move |stream: &mut Stream| [Gaussian::random(1024, stream), b.clone()];
        symbol_line((3, &format!("{called}, {name}")), algorithm, draw)
    };
    ALGORITHMS.map(line).into()
}

fn jacobi_lines(p: &UBig, n: &UBig) -> Vec<Line> {
    let pair = |stream: &mut Stream| [random(1024, stream), random(512, stream) | UBig::ONE];
    let p = p.clone();
    vec![
        line((4, "Euclid's way", 200), pair, |[a, b]| Some(jacobi::euclid(&a, &b).iterations)),
        line((4, "binary", 200), pair, |[a, b]| Some(jacobi::binary(&a, &b).iterations)),
        line((7, "Euclid's way, 20 symbols", 10), points(n, 20), move |points| {
            uncounted(Vec::from_iter(points.iter().map(|x| jacobi::euclid(x, &p))))
        }),
    ]
}

/// A tag has one symbol here, so the lines of table 7 are those of table 5.
fn logarithm_lines([p, q]: &[UBig; 2], order: u32) -> Vec<Line> {
    let (group, n) = (Rc::new(Subgroup::new(p, order)), p * q);
    let named = |name| format!("d = {order}, {name}");
    type Build = fn(&Subgroup, &mut Meter) -> Option<Table>;
    let mut lines = Vec::new();
    for (name, build, inputs) in
        [("table", Table::full as Build, 100), ("steps", Table::baby_steps, 600)]
    {
        let (own, building) = (group.clone(), named(format!("building the {name}")));
        let work = move |()| uncounted(build(&own, &mut Meter::new()));
        lines.push(line((5, &building, 1), |_| (), work));
        let (group, table) = (group.clone(), Rc::new(std::cell::OnceCell::new()));
        let (draw, own, kept) = (points(&n, 1), group.clone(), table.clone());
        let draw = move |stream: &mut Stream| {
            kept.get_or_init(|| build(&own, &mut Meter::new()));
            draw(stream)
        };
        lines.push(line((5, &named(format!("Hom by {name}")), inputs), draw, move |x| {
            let meter = &mut Meter::new();
            Some(table.get()?.as_ref()?.find(&group, group.project(&x[0], meter), meter)?.1)
        }));
    }
    let own = group.clone();
    lines.push(line((5, &named("Hom by rho".into()), 400), points(&n, 1), move |x| {
        let meter = &mut Meter::new();
        Some(own.rho(&own.project(&x[0], meter), meter)?.1)
    }));
    lines.push(line((5, &named("the power alone".into()), 100), points(&n, 1), move |x| {
        uncounted(group.project(&x[0], &mut Meter::new()))
    }));
    lines
}
