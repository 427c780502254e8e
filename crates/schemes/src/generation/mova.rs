//! `mova-*`: the undeniable signature of Monnerat and Vaudenay (2004) on each generation's digest.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use morpho_coding::Meter;
use morpho_curve::Crypto;
use morpho_mova::{BadStrength, Kind, PublicKey, SecretKey, Strength};

use super::role::{Deal, Scheme};
use crate::tagger::Keys;
use crate::{Family, Info, Sizes, Transfer, Unsupported};

const NOTE: &str = "relays check nothing, and a sink needs the source's help to check a tag";
const RSA_NOTE: &str = "its confirmation and denial are a reconstruction, made without Gennaro, \
    Krawczyk and Rabin's paper; relays check nothing";

pub(super) const ALL: [Mova; 5] = [
    Mova::new(Kind::Dlog, "mova-dlog", "an undeniable tag on each generation, by logarithms"),
    Mova::new(
        Kind::Jacobi,
        "mova-jacobi",
        "an undeniable tag on each generation, by Jacobi symbols",
    ),
    Mova::new(
        Kind::Quartic,
        "mova-quartic",
        "an undeniable tag on each generation, by quartic symbols over π",
    ),
    Mova::new(
        Kind::QuarticPiSigma,
        "mova-quartic-pi-sigma",
        "an undeniable tag on each generation, by quartic symbols over πσ",
    ),
    Mova::new(Kind::Rsa, "mova-rsa", "an undeniable tag on each generation, by a secret RSA power"),
];

#[derive(Clone, Copy)]
pub(super) struct Mova {
    kind: Kind,
    name: &'static str,
    summary: &'static str,
}

/// Each source's key.
type Signers = Arc<[Arc<SecretKey>]>;
/// All that they follow from: the last two are the seed and the number of sources.
type Origin = (Kind, Strength, u64, usize);

/// The keys made last. They take seconds, and the runs of a sweep share a few seeds.
static MADE: Mutex<VecDeque<(Origin, Arc<OnceLock<Signers>>)>> = Mutex::new(VecDeque::new());
const MOST_KEPT: usize = 256;

/// The homomorphism of the scheme with this name, if it is one of these.
pub(crate) fn kind(name: &str) -> Option<Kind> {
    ALL.iter().find(|scheme| scheme.name == name).map(|scheme| scheme.kind)
}

fn strength(transfer: &Transfer) -> Result<Strength, BadStrength> {
    let usual = Strength::default();
    let level = transfer.level.unwrap_or(usual.level());
    Strength::new(level, transfer.modulus_bits.unwrap_or(usual.modulus_bits()))
}

impl Mova {
    const fn new(kind: Kind, name: &'static str, summary: &'static str) -> Self {
        Self { kind, name, summary }
    }

    fn signers(
        &self,
        transfer: &Transfer,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Signers, BadStrength> {
        let (strength, count) = (strength(transfer)?, transfer.sessions.len());
        let origin = (self.kind, strength, transfer.seed, count);
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        let known = made.iter().position(|known| known.0 == origin).and_then(|at| made.remove(at));
        let keys = known.map(|known| known.1).unwrap_or_default();
        made.truncate(MOST_KEPT);
        made.push_front((origin, keys.clone()));
        drop(made);
        let make = |signer: usize| {
            let stream = &mut transfer.key_stream(self.name, "tags", signer);
            let progress = &mut |share| progress((signer as f64 + share) / count as f64);
            Arc::new(SecretKey::generate(self.kind, strength, stream, progress))
        };
        Ok(keys.get_or_init(|| (0..count).map(make).collect()).clone())
    }
}

impl Scheme for Mova {
    fn info(&self) -> Info {
        let is_rsa = self.kind == Kind::Rsa;
        Info {
            summary: self.summary,
            citation: "Monnerat and Vaudenay 2004; Oswald 2005",
            assumption: if is_rsa { "RSA" } else { "group homomorphism interpolation" },
            security_model: if is_rsa { "none" } else { "random oracle" },
            note: Some(if is_rsa { RSA_NOTE } else { NOTE }),
            caveat: is_rsa.then_some("reconstruction"),
            undeniable: true,
            ..Info::new(self.name, Family::Generation)
        }
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let sizes = self.kind.sizes(strength(transfer).unwrap_or_default());
        Sizes::new(0, sizes.public_key, sizes.secret_key).with_material(sizes.tag)
    }

    fn make_keys(&self, transfer: &Transfer, progress: &mut dyn FnMut(f64)) {
        // Dealing says what is wrong.
        self.signers(transfer, progress).ok();
    }

    fn deal(&self, transfer: &Transfer, _: Crypto) -> Result<(Deal, Vec<Vec<u8>>), Unsupported> {
        let signers = self.signers(transfer, &mut |_| ()).map_err(|why| {
            Unsupported::new(why.to_string(), "the defaults are a level of 40, and 2048 bits")
        })?;
        let public: Arc<[_]> = signers.iter().map(|key| key.public().clone()).collect();
        let encodings = public.iter().map(|key| key.to_bytes()).collect();
        let sources = Vec::from_iter(transfer.signers());
        let deal: Deal = Box::new(move |node, _| {
            let own = sources.iter().position(|&source| source == node);
            Box::new(Held { public: public.clone(), secret: own.map(|at| signers[at].clone()) })
        });
        Ok((deal, encodings))
    }
}

struct Held {
    public: Arc<[Arc<PublicKey>]>,
    secret: Option<Arc<SecretKey>>,
}

impl Keys for Held {
    fn tag(&mut self, digest: &[u8; 32], meter: &mut Meter) -> Vec<u8> {
        self.secret.as_ref().map(|key| key.tag(digest, meter)).unwrap_or_default()
    }

    fn alter(&mut self, tag: &[u8]) -> Vec<u8> {
        tag.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == 0)).collect()
    }

    fn public_key(&self, session: usize) -> Option<&Arc<PublicKey>> {
        self.public.get(session)
    }

    fn secret_key(&self) -> Option<&Arc<SecretKey>> {
        self.secret.as_ref()
    }
}
