//! Confirmation and denial, with honest parties and with cheats.

use dashu_int::UBig;
use morpho_coding::{Meter, Stream};

use super::{big, stream};
use crate::blend::{self, Blender, Mask};
use crate::hom::Hom;
use crate::kind::Parameters;
use crate::packing::pack;
use crate::public::Pair;
use crate::ring::Ring;
use crate::{Claim, Kind, PublicKey, Purpose, Refusal, SecretKey, Strength};

const KINDS: [Kind; 5] = [Kind::Jacobi, Kind::Quartic, Kind::QuarticPiSigma, Kind::Dlog, Kind::Rsa];

fn key(kind: Kind, level: u32) -> SecretKey {
    SecretKey::generate(kind, Strength::new(level, 256).unwrap(), &mut stream("key"), &mut |_| ())
}

fn digest(stream: &mut Stream) -> [u8; 32] {
    let mut digest = [0; 32];
    stream.fill(&mut digest);
    digest
}

fn signed(key: &SecretKey, stream: &mut Stream) -> Claim {
    let digest = digest(stream);
    Claim::new(digest, key.tag(&digest, &mut Meter::new()))
}

/// Another digest under a true tag.
fn forged(key: &SecretKey, stream: &mut Stream) -> Claim {
    Claim::new(digest(stream), signed(key, stream).tag)
}

/// Whether the verifier accepts, when `alter` is shown each message by its number.
fn exchange(
    key: &SecretKey,
    (purpose, claims): (Purpose, &[Claim]),
    stream: &mut Stream,
    mut alter: impl FnMut(usize, &mut [u8]),
) -> Result<bool, Refusal> {
    let meter = &mut Meter::new();
    let (mut verifier, mut challenge) = key.public().challenge(purpose, claims, stream, meter)?;
    alter(1, &mut challenge);
    let prover = key.commit(purpose, claims, &challenge, |_| false, meter)?;
    let mut commitment = prover.commitment();
    alter(2, &mut commitment);
    let mut seed = verifier.reveal(commitment);
    alter(3, &mut seed);
    let Some(mut nonce) = prover.open(key.public(), &seed, meter) else { return Ok(false) };
    alter(4, &mut nonce);
    Ok(verifier.accepts(&nonce, meter))
}

#[test]
fn blends_give_the_known_answers() {
    let meter = &mut Meter::new();
    let key = |kind, order, n: u64, point: u64, image: u64| PublicKey {
        parameters: Parameters { order, ..Parameters::new(kind, Strength::default()) },
        ring: Ring::new(big(n)),
        counter: 0,
        pairs: vec![Pair { point: big(point), image: big(image) }],
    };
    let mut blend = |key: &PublicKey, mask, [point, image, z]: [u64; 3]| {
        let pair = key.usable(Pair { point: big(point), image: big(image) }, meter);
        let blender = Blender::new(key, meter);
        let terms = blender.terms(&[pair], meter);
        blender.blend(mask, vec![(&terms[0], z.into())], true, meter)
    };
    let (dlog, mask) = (key(Kind::Dlog, 101, 607 * 1013, 3, 78), || Mask::Small(big(10), vec![17]));
    assert_eq!(blend(&dlog, mask(), [5, 14, 29]), (big(346_876), big(15)));
    assert_eq!(blend(&dlog, mask(), [5, 21, 29]), (big(346_876), big(16)));
    let rsa = key(Kind::Rsa, 0, 1019 * 1187, 2, 32);
    let found = blend(&rsa, Mask::Rsa(big(1000)), [123_456, 982_368, 77]);
    assert_eq!(found, (big(59_019), big(355_274)));
    assert_eq!(dlog.secrets((&big(14), &big(21)), &[(big(15), &big(16))], meter), [29]);
}

#[test]
fn sizes_follow_from_the_level() {
    let sizes = KINDS.map(|kind| kind.sizes(Strength::default()));
    assert_eq!(sizes.map(|it| it.tag), [5, 5, 5, 5, 256]);
    assert_eq!(sizes.map(|it| it.confirmation), [10_240, 10_240, 10_240, 512, 256]);
    assert_eq!(sizes.map(|it| it.denial), [409_800, 205_000, 410_000, 1034, 2048]);
    let (stream, meter) = (&mut stream("sizes"), &mut Meter::new());
    for key in KINDS.map(|kind| key(kind, 21)) {
        let (public, claims) = (key.public(), [signed(&key, stream)]);
        let length = |purpose| public.challenge(purpose, &claims, stream, meter).unwrap().1.len();
        let sizes = public.sizes();
        assert_eq!(
            [Purpose::Confirm, Purpose::Deny].map(length),
            [sizes.confirmation, sizes.denial]
        );
        assert_eq!((claims[0].tag.len(), public.to_bytes().len()), (sizes.tag, sizes.public_key));
    }
}

#[test]
fn true_claims_are_confirmed_and_false_ones_denied_and_never_the_reverse() {
    let stream = &mut stream("honest");
    for key in KINDS.map(|kind| key(kind, 30)) {
        let mut claims = Vec::from_iter((0..8).map(|_| signed(&key, stream)));
        let bad = [forged(&key, stream), forged(&key, stream)];
        let mut run =
            |purpose, claims: &[Claim]| exchange(&key, (purpose, claims), stream, |_, _| ());
        assert_eq!(run(Purpose::Confirm, &claims), Ok(true), "{key:?}");
        assert_eq!(run(Purpose::Deny, &claims[..1]), Err(Refusal::True));
        assert_eq!(run(Purpose::Deny, &bad[..1]), Ok(true), "{key:?}");
        [claims[2], claims[7]] = bad;
        assert_eq!(run(Purpose::Confirm, &claims), Err(Refusal::False(vec![2, 7])));
    }
}

#[test]
fn one_wrong_symbol_anywhere_can_be_denied() {
    let stream = &mut stream("symbols");
    for key in [Kind::Jacobi, Kind::Quartic, Kind::QuarticPiSigma].map(|kind| key(kind, 8)) {
        for bit in 0..8 {
            let mut claim = signed(&key, stream);
            claim.tag[0] ^= 1 << bit;
            assert_eq!(exchange(&key, (Purpose::Deny, &[claim]), stream, |_, _| ()), Ok(true));
        }
    }
}

#[test]
fn an_altered_message_gives_no_verdict() {
    let (stream, places) = (&mut stream("altered"), &mut stream("places"));
    for key in KINDS.map(|kind| key(kind, 20)) {
        for (purpose, claim) in
            [(Purpose::Confirm, signed(&key, stream)), (Purpose::Deny, forged(&key, stream))]
        {
            for altered in [1, 1, 1, 1, 2, 3, 4] {
                let alter = |number, bytes: &mut [u8]| {
                    let bit = places.below(8 * bytes.len() as u64) as usize;
                    bytes[bit / 8] ^= u8::from(number == altered) << (bit % 8);
                };
                let outcome =
                    exchange(&key, (purpose, std::slice::from_ref(&claim)), stream, alter);
                assert_ne!(outcome, Ok(true), "{key:?}, message {altered}");
            }
        }
    }
}

#[test]
fn a_relay_that_swaps_claims_or_commits_after_the_seed_convinces_nobody() {
    let (stream, meter) = (&mut stream("relay"), &mut Meter::new());
    for key in KINDS.map(|kind| key(kind, 20)) {
        let (public, truth) = (key.public(), signed(&key, stream));
        let wrong_tag = Claim::new(truth.digest, signed(&key, stream).tag);
        let wrong_digest = Claim::new(digest(stream), truth.tag.clone());
        for (purpose, asked, shown) in [
            (Purpose::Confirm, &wrong_tag, &truth),
            (Purpose::Confirm, &wrong_digest, &truth),
            (Purpose::Deny, &truth, &wrong_tag),
            (Purpose::Deny, &truth, &wrong_digest),
        ] {
            let (asked, shown) = ([asked.clone()], [shown.clone()]);
            let (mut verifier, challenge) =
                public.challenge(purpose, &asked, stream, meter).unwrap();
            let prover = key.commit(purpose, &shown, &challenge, |_| false, meter).unwrap();
            let seed = verifier.reveal(prover.commitment());
            assert!(
                prover.open(public, &seed, meter).is_none_or(|it| !verifier.accepts(&it, meter))
            );

            let pairs = public.asserted(&asked[0], meter).unwrap();
            let (_, answer) = blend::challenge(public, (purpose, &pairs), &seed, true, meter);
            verifier.reveal(blend::commitment(purpose, &[0; 16], &answer, meter));
            assert!(!verifier.accepts(&[0; 16], meter));
        }
    }
}

/// The only way to an image is the nonce, so a challenge that holds a point of the asker's choice
/// must never be opened, and its commitment must not be one that the asker can compute.
#[test]
fn the_image_of_an_unsigned_point_stays_secret() {
    let (stream, meter) = (&mut stream("oracle"), &mut Meter::new());
    for key in KINDS.map(|kind| key(kind, 4)) {
        let (public, claims) = (key.public(), [signed(&key, stream)]);
        let (mut verifier, honest) =
            public.challenge(Purpose::Confirm, &claims, stream, meter).unwrap();
        let mut challenge = honest.clone();
        challenge[..32].copy_from_slice(&pack(&public.points_of(&[9; 32], meter)[..1], 256));
        let mut commit =
            |bytes| key.commit(Purpose::Confirm, &claims, bytes, |_| false, meter).unwrap();
        let (prover, again, fair) = (commit(&challenge), commit(&challenge), commit(&honest));
        assert_eq!(prover.commitment(), again.commitment());
        let seed = verifier.reveal(prover.commitment());
        assert_eq!(prover.open(public, &seed, meter), None);

        let nonce = fair.open(public, &seed, meter).unwrap();
        let images = challenge.chunks(32).map(|u| key.hom.of(&UBig::from_le_bytes(u), meter));
        let answer = pack(&Vec::from_iter(images), public.parameters.image_bits());
        assert_ne!(
            blend::commitment(Purpose::Confirm, &nonce, &answer, meter),
            prover.commitment()
        );
    }
}

#[test]
fn malformed_and_oversized_requests_are_refused() {
    let (stream, meter) = (&mut stream("malformed"), &mut Meter::new());
    for key in KINDS.map(|kind| key(kind, 3)) {
        let (public, claim) = (key.public(), signed(&key, stream));
        let claims = [claim.clone()];
        let refuses = |purpose, claims: &[Claim], challenge: &[u8]| {
            let reply = key.commit(purpose, claims, challenge, |_| false, &mut Meter::new());
            assert_eq!(reply.err(), Some(Refusal::Malformed), "{key:?}");
        };
        for purpose in [Purpose::Confirm, Purpose::Deny] {
            let (_, good) = public.challenge(purpose, &claims, stream, meter).unwrap();
            let with_first = |u: &UBig| [&pack(std::slice::from_ref(u), 256), &good[32..]].concat();
            for bad in [
                Vec::new(),
                good[1..].to_vec(),
                [&good[..], &[0]].concat(),
                good.repeat(1000),
                vec![0xff; good.len()],
                with_first(&UBig::ZERO),
                with_first(&public.ring.modulus),
            ] {
                refuses(purpose, &claims, &bad);
            }
            for tag in [Vec::new(), vec![0xff; claim.tag.len()], vec![0; 1 << 20]] {
                refuses(purpose, &[Claim::new(claim.digest, tag)], &good);
            }
            refuses(purpose, &[], &good);
            refuses(purpose, &vec![claim.clone(); PublicKey::MOST_CLAIMS + 1], &good);
        }
    }
}

#[test]
fn an_rsa_tag_must_be_a_unit_and_its_negative_is_as_true() {
    let (stream, meter) = (&mut stream("rsa"), &mut Meter::new());
    let factors = [big(1019), big(1187)];
    let hom = Hom::rsa(factors.each_ref(), &big(5)).unwrap();
    let parameters =
        Parameters { modulus_bits: 21, ..Parameters::new(Kind::Rsa, Strength::default()) };
    let small = SecretKey::of(parameters, &factors, hom, stream);
    let is_tag =
        [0, 1019, 3 * 1187, 1020].map(|y| small.public().is_tag(&pack(&[big(y)], 24), meter));
    assert_eq!(is_tag, [false, false, false, true]);

    let key = key(Kind::Rsa, 40);
    let mut claims = [signed(&key, stream)];
    claims[0].tag = pack(&[&key.public().ring.modulus - UBig::from_le_bytes(&claims[0].tag)], 256);
    assert_eq!(exchange(&key, (Purpose::Confirm, &claims), stream, |_, _| ()), Ok(true));
    assert_eq!(exchange(&key, (Purpose::Deny, &claims), stream, |_, _| ()), Err(Refusal::True));
}

/// Within four standard deviations.
fn assert_rate(what: &str, trials: usize, chance: f64, mut wins: impl FnMut() -> bool) {
    let (won, expected) = ((0..trials).filter(|_| wins()).count() as f64, trials as f64 * chance);
    assert!((won - expected).abs() < 4.0 * (expected * (1.0 - chance)).sqrt(), "{what}: {won}");
}

#[test]
fn at_small_levels_cheats_win_at_the_predicted_rate() {
    let level = |kind| Parameters::new(kind, Strength::new(2, 256).unwrap());
    let small_dlog =
        Parameters { order: 3, symbols: 2, confirmations: 2, denials: 2, ..level(Kind::Dlog) };
    // A signer does best to make one symbol wrong, by d / 2 where d is 4.
    for (parameters, error, chance) in [
        (level(Kind::Jacobi), 1u32, 0.25),
        (level(Kind::Quartic), 2, 0.25),
        (level(Kind::QuarticPiSigma), 2, 0.25),
        (small_dlog, 1, 1.0 / 9.0),
    ] {
        let (stream, meter) = (&mut stream("cheats"), &mut Meter::new());
        let key = SecretKey::with_parameters(parameters, stream, &mut |_| ());
        let public = key.public();
        assert_rate("guessed tags", 600, chance, || {
            exchange(&key, (Purpose::Confirm, &[forged(&key, stream)]), stream, |_, _| ())
                == Ok(true)
        });
        let mut wins = |purpose, claim: Claim, stream: &mut Stream, guess: Option<Vec<u8>>| {
            let (mut verifier, challenge) =
                public.challenge(purpose, &[claim], stream, meter).unwrap();
            let answer = guess.unwrap_or_else(|| {
                let images =
                    challenge.chunks(32).map(|u| key.hom.of(&UBig::from_le_bytes(u), meter));
                pack(&Vec::from_iter(images), parameters.image_bits())
            });
            verifier.reveal(blend::commitment(purpose, &[0; 16], &answer, meter));
            verifier.accepts(&[0; 16], meter)
        };
        assert_rate("false confirmations", 600, chance, || {
            let (digest, meter) = (digest(stream), &mut Meter::new());
            let points = public.points_of(&digest, meter);
            let mut images = Vec::from_iter(points.iter().map(|x| key.hom.of(x, meter)));
            images[0] = ((&images[0] + error) % parameters.order).into();
            wins(Purpose::Confirm, Claim::new(digest, public.tag_of(images)), stream, None)
        });
        assert_rate("false denials", 600, chance, || {
            wins(Purpose::Deny, signed(&key, stream), stream, Some(blend::answer_of(&[1, 0])))
        });
    }
}

#[test]
fn a_guess_wins_one_round_of_an_rsa_denial_in_1024() {
    let (key, stream, meter) = (key(Kind::Rsa, 10), &mut stream("guess"), &mut Meter::new());
    let claims = [signed(&key, stream)];
    // Each round tries a sixteenth of the secrets, as one guess would win too rarely to count.
    assert_rate("false denials", 600, 1.0 / 16.0, || {
        let pairs = key.public().asserted(&claims[0], meter).unwrap();
        let (_, answer) =
            blend::challenge(key.public(), (Purpose::Deny, &pairs), &digest(stream), true, meter);
        (0..64).any(|guess| blend::answer_of(&[16 * guess]) == answer)
    });
}
