//! Compares the two sides over all graphs.

use crate::setting::Figures;

pub const TOLERANCE: f64 = 0.2;
pub const HEADING: &str = "\
| Messages    | Duplicates: Morpho, libp2p, ratio | Median (ms): Morpho, libp2p, ratio | Mesh: Morpho, libp2p |
|-------------|-----------------------------------|------------------------------------|----------------------|";

/// One figure's means.
struct Comparison {
    morpho: f64,
    real: f64,
    /// The standard error of their ratio. One graph gives none.
    error: f64,
}

impl Comparison {
    fn new(runs: &[(Figures, Figures)], figure: fn(&Figures) -> f64) -> Self {
        let count = runs.len() as f64;
        let pairs = || runs.iter().map(|(morpho, real)| (figure(morpho), figure(real)));
        let morpho = pairs().map(|pair| pair.0).sum::<f64>() / count;
        let real = pairs().map(|pair| pair.1).sum::<f64>() / count;
        let squares: f64 = pairs().map(|pair| (pair.0 - pair.1 * morpho / real).powi(2)).sum();
        Self { morpho, real, error: (squares / (count * (count - 1.0))).sqrt() / real }
    }

    fn agrees(&self) -> bool {
        (self.morpho - self.real).abs() <= TOLERANCE * self.real
    }

    fn ratio(&self) -> String {
        let error =
            if self.error.is_finite() { format!("± {:.2}", self.error) } else { "".into() };
        let mark = if self.agrees() { ' ' } else { '!' };
        format!("{:.2} {error:6} {mark}", self.morpho / self.real)
    }
}

/// The row for Morpho's and libp2p's figures on each graph, and whether they agree.
pub fn row(name: &str, runs: &[(Figures, Figures)]) -> (String, bool) {
    let copies = Comparison::new(runs, |figures| figures.duplicates);
    let time = Comparison::new(runs, |figures| figures.median * 1000.0);
    let mesh = Comparison::new(runs, |figures| figures.mesh_degree);
    let cells = [
        format!("{:8.2} {:8.2}   {}", copies.morpho, copies.real, copies.ratio()),
        format!("{:9.0} {:8.0}   {}", time.morpho, time.real, time.ratio()),
        format!("{:11.2} {:8.2}", mesh.morpho, mesh.real),
    ];
    (format!("| {name:11} | {} |", cells.join(" | ")), copies.agrees() && time.agrees())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_figure_fails_a_row_in_either_direction() {
        let figures = |duplicates, median| Figures { duplicates, median, mesh_degree: 8.0 };
        let agrees = |copies, time| row("", &[(figures(copies, time), figures(5.0, 1.0))]).1;
        assert!(agrees(5.9, 0.81) && agrees(4.1, 1.19));
        for (copies, time) in [(6.1, 1.0), (3.9, 1.0), (5.0, 1.21), (5.0, 0.79), (f64::NAN, 1.0)] {
            assert!(!agrees(copies, time));
        }
    }
}
