//! Which packets a link loses.

mod bursty;
mod independent;
mod interface;

use morpho_topology::Link;

pub(crate) use self::interface::Loss;

/// Gives a model if it is the one that the link asks for.
type Choice = fn(&Link) -> Option<Box<dyn Loss>>;

/// The first that applies is used.
const MODELS: &[Choice] = &[bursty::choose, independent::choose];

/// A link's model; `None` if it loses nothing.
pub(crate) fn model(link: &Link) -> Option<Box<dyn Loss>> {
    MODELS.iter().find_map(|choose| choose(link))
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;

    /// The share of packets lost, and the mean length of a run of losses.
    fn measure(loss: f64, loss_burst: Option<f64>) -> (f64, f64) {
        let mut link = Link::default();
        (link.loss, link.loss_burst) = (loss, loss_burst);
        let mut model = model(&link).unwrap();
        let mut stream = Stream::new(1, "test", 0);
        let lost: Vec<bool> = (0..400_000).map(|_| model.loses_next(&mut stream)).collect();
        let losses = lost.iter().filter(|&&lost| lost).count() as f64;
        let bursts = lost.windows(2).filter(|pair| !pair[0] && pair[1]).count() as f64;
        (losses / lost.len() as f64, losses / bursts)
    }

    #[test]
    fn models_lose_their_share_in_bursts_of_their_length() {
        let cases = [
            (0.1, None, 1.0 / 0.9),
            (0.1, Some(5.0), 5.0),
            (0.3, Some(1.0), 1.0),
            (0.8, Some(2.0), 4.0),
        ];
        for (loss, burst, expected_burst) in cases {
            let (share, length) = measure(loss, burst);
            assert!((share / loss - 1.0).abs() < 0.04, "{share} lost of {loss}");
            assert!((length / expected_burst - 1.0).abs() < 0.04, "bursts of {length}");
        }
    }
}
