//! `bon09` by the method that Hondelink (2022) measured: the `bls12_381` crate, one multiplication
//! per term, full-width coefficients and two whole pairings. As there, rows whose coefficient is
//! zero are skipped. Full coefficients leave room for 32 symbols.
//!
//! The crate has become much faster since, so the same code runs on two of its releases.

const ROWS: usize = 16;
const SYMBOLS: usize = 32;

/// The three operations, each from or to a signature's bytes.
pub(crate) trait Method {
    fn sign(&self) -> [u8; 48];
    fn combine(&self) -> [u8; 48];
    fn verify(&self);
}

/// The method on the release of 2022 and on the current one, with their version numbers.
pub(crate) fn releases() -> [(&'static str, Box<dyn Method>); 2] {
    [("0.7", Box::new(of_2022::Textbook::new())), ("0.9", Box::new(current::Textbook::new()))]
}

macro_rules! textbook {
    ($curve:ident) => {
        use morpho_coding::Stream;
        use $curve::hash_to_curve::{ExpandMsgXmd, HashToCurve};
        use $curve::{G1Affine, G1Projective, G2Affine, Scalar, pairing};

        use super::{Method, ROWS, SYMBOLS};

        struct Packet {
            coefficients: Vec<Scalar>,
            payload: Vec<Scalar>,
        }

        pub(crate) struct Textbook {
            secret: Scalar,
            public: G2Affine,
            generators: Vec<G1Projective>,
            rows: Vec<Packet>,
            signatures: Vec<G1Projective>,
            coded: Packet,
            coded_signature: [u8; 48],
        }

        impl Textbook {
            pub(crate) fn new() -> Self {
                let mut stream = Stream::new(1, "textbook", 0);
                let mut random = |count: usize| -> Vec<Scalar> {
                    let draw = |_| {
                        let mut bytes = [0; 64];
                        stream.fill(&mut bytes);
                        Scalar::from_bytes_wide(&bytes)
                    };
                    (0..count).map(draw).collect()
                };
                let row = |row| Packet {
                    coefficients: (0..ROWS).map(|i| Scalar::from(u64::from(i == row))).collect(),
                    payload: random(SYMBOLS),
                };
                let rows: Vec<Packet> = (0..ROWS).map(row).collect();
                let (secret, coefficients) = (random(1)[0], random(ROWS));
                let column =
                    |j| rows.iter().zip(&coefficients).map(|(row, c)| row.payload[j] * c).sum();
                let payload = (0..SYMBOLS).map(column).collect();
                let mut textbook = Self {
                    secret,
                    public: (G2Affine::generator() * secret).into(),
                    generators: (0..SYMBOLS).map(|j| hash("column", j)).collect(),
                    rows,
                    signatures: Vec::new(),
                    coded: Packet { coefficients, payload },
                    coded_signature: [0; 48],
                };
                let sign = |row| textbook.message(row) * secret;
                textbook.signatures = textbook.rows.iter().map(sign).collect();
                textbook.coded_signature = textbook.combine();
                textbook
            }

            fn message(&self, packet: &Packet) -> G1Projective {
                let used =
                    packet.coefficients.iter().enumerate().filter(|(_, u)| **u != Scalar::zero());
                let rows = used.map(|(i, u)| hash("row", i) * u);
                let columns = self.generators.iter().zip(&packet.payload).map(|(g, v)| g * v);
                rows.chain(columns).sum()
            }
        }

        impl Method for Textbook {
            fn sign(&self) -> [u8; 48] {
                G1Affine::from(self.message(&self.rows[0]) * self.secret).to_compressed()
            }

            fn combine(&self) -> [u8; 48] {
                let terms = self.signatures.iter().zip(&self.coded.coefficients);
                G1Affine::from(terms.map(|(s, c)| s * c).sum::<G1Projective>()).to_compressed()
            }

            fn verify(&self) {
                let signature =
                    G1Affine::from_compressed(&self.coded_signature).expect("a valid point");
                let message = self.message(&self.coded).into();
                assert_eq!(
                    pairing(&signature, &G2Affine::generator()),
                    pairing(&message, &self.public)
                );
            }
        }
    };
}

mod of_2022 {
    textbook!(bls12_381_2022);

    fn hash(purpose: &str, index: usize) -> G1Projective {
        type Expander = ExpandMsgXmd<sha2_2022::Sha256>;
        let message = [[7; 32].as_slice(), &index.to_le_bytes()].concat();
        <G1Projective as HashToCurve<Expander>>::hash_to_curve(message, purpose.as_bytes())
    }
}

mod current {
    textbook!(bls12_381);

    fn hash(purpose: &str, index: usize) -> G1Projective {
        type Expander = ExpandMsgXmd<sha2_previous::Sha256>;
        let message = [[7; 32].as_slice(), &index.to_le_bytes()];
        <G1Projective as HashToCurve<Expander>>::hash_to_curve(message, purpose.as_bytes())
    }
}
