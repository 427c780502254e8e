//! One node's part: signing trees, and checking paths against the roots that it knows.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{Memo, Meter, Op, Symbol};
use morpho_curve::ed25519::{self, SigningKey};
use morpho_curve::{Backend, Crypto};

use super::tree::{HASH_BYTES, Hash, Tree, climb, depth, leaf};
use crate::agent::Role;
use crate::transfer::Descriptor;
use crate::{
    Body, Claim, Dealer, Generation, GenerationCache, Malformed, Message, Sealed, Signature,
    Transfer, Verdict,
};

pub(super) const SIGNATURE_BYTES: usize = size_of::<ed25519::Signature>();
/// An honest source signs one root in each generation. One that signs more must not fill memory.
const MOST_ROOTS: usize = 4;

/// What all nodes of a transfer share.
struct Context<B: Backend> {
    descriptor: Arc<Descriptor>,
    depth: usize,
    /// By session, its source's key. Only that node signs with it.
    keys: Vec<SigningKey<B>>,
    /// The roots that paths lead to, and those of whole generations.
    paths: Memo<Hashed>,
    trees: Memo<Hashed>,
}

struct Hashed {
    input: Vec<Vec<u8>>,
    root: Option<Hash>,
    blocks: usize,
}

pub(super) fn dealer<B: Backend>(name: &'static str, transfer: &Transfer) -> Dealer {
    let key = |signer| SigningKey::<B>::random(&mut transfer.key_stream(name, "sign", signer));
    let keys: Vec<_> = (0..transfer.sessions.len()).map(key).collect();
    let public: Vec<_> = keys.iter().map(|key| key.verifying_key().to_bytes().to_vec()).collect();
    let descriptor = Arc::new(Descriptor::new(name, transfer, &public));
    let (paths, trees) = Default::default();
    let context = Arc::new(Context {
        descriptor: descriptor.clone(),
        depth: depth(transfer),
        keys,
        paths,
        trees,
    });
    Dealer::new(move |node, _| MerkleRole {
        context: context.clone(),
        node,
        checked: GenerationCache::new(),
    })
    .described_by(descriptor)
}

/// What a [`Signature`] holds: the root's signature and the path, as they travel.
struct Proof(Box<[u8]>);

impl<B: Backend> Context<B> {
    fn proof_bytes(&self) -> usize {
        SIGNATURE_BYTES + self.depth * HASH_BYTES
    }

    /// A packet's generation, the root that its path leads to, and what should sign that.
    fn follow(
        &self,
        Claim { message, signature, .. }: &Claim,
        meter: &mut Meter,
    ) -> Option<(Generation<'_>, Hash, ed25519::Signature)> {
        let (signature, path) = signature.get::<Proof>()?.0.split_first_chunk()?;
        let generation = self.descriptor.generation(message.generation, meter)?;
        let root = Self::root(&self.paths, &[*message], path, meter, |meter| {
            climb(leaf(&generation.id, *message, meter), message.slot, path.as_chunks().0, meter)
        })?;
        Some((generation, root, *signature))
    }

    /// The root that `hash` gives for these packets of one generation and this path. Under `model`,
    /// the nodes of a process hash the same plain bytes only once.
    fn root(
        memo: &Memo<Hashed>,
        messages: &[Message],
        path: &[u8],
        meter: &mut Meter,
        hash: impl FnOnce(&mut Meter) -> Option<Hash>,
    ) -> Option<Hash> {
        let slots: Vec<u8> = messages.iter().flat_map(|it| it.slot.to_le_bytes()).collect();
        let bodies = messages.iter().map(|message| match message.body {
            Body::Bytes(bytes) => Some(bytes),
            Body::Coded(_) => None,
        });
        let input: Option<Vec<&[u8]>> = bodies.chain([Some(&slots[..]), Some(path)]).collect();
        let Some((input, first)) =
            input.zip(messages.first()).filter(|_| B::CRYPTO == Crypto::Model)
        else {
            return hash(meter);
        };
        let place = (first.generation, first.slot);
        if let Some(known) = memo.get(place).filter(|known| known.input == input) {
            meter.record(Op::Sha256Block, known.blocks);
            return known.root;
        }
        let before = meter.count(Op::Sha256Block);
        let (root, blocks) = (hash(meter), (meter.count(Op::Sha256Block) - before) as usize);
        let bytes = input.iter().map(|part| part.len()).sum();
        let input = input.into_iter().map(Vec::from).collect();
        memo.put(place, Hashed { input, root, blocks }, bytes);
        root
    }
}

struct MerkleRole<B: Backend> {
    context: Arc<Context<B>>,
    node: usize,
    /// Roots found valid. Each keeps its signature, as a known root must not excuse a bad one that
    /// this node would then pass on.
    checked: GenerationCache<Vec<(Hash, ed25519::Signature)>>,
}

impl<B: Backend> MerkleRole<B> {
    fn is_valid(&mut self, claim: &Claim, meter: &mut Meter) -> bool {
        let Some((generation, root, signature)) = self.context.follow(claim, meter) else {
            return false;
        };
        let known = self.checked.get(generation.index);
        if known.is_some_and(|known| known.contains(&(root, signature))) {
            return true;
        }
        let key = self.context.keys[generation.session].verifying_key();
        let is_valid = key.verify([generation.id, root].as_flattened(), &signature, meter);
        if is_valid {
            let known = self.checked.get_or_insert_with(generation.index, Vec::new);
            known.truncate(MOST_ROOTS - 1);
            known.push((root, signature));
        }
        is_valid
    }
}

impl<B: Backend> Role for MerkleRole<B> {
    fn signs_generations(&self) -> bool {
        true
    }

    fn sign(&mut self, message: Message, meter: &mut Meter) -> Signature {
        self.sign_all(&[message], meter).remove(0)
    }

    fn sign_all(&mut self, messages: &[Message], meter: &mut Meter) -> Vec<Signature> {
        let Context { descriptor, depth, keys, .. } = &*self.context;
        let mut by_generation = BTreeMap::<u32, Vec<usize>>::new();
        for (place, message) in messages.iter().enumerate() {
            by_generation.entry(message.generation).or_default().push(place);
        }
        let mut signatures = vec![self.zero_signature(); messages.len()];
        for (index, places) in by_generation {
            let is_own = |generation: &Generation| generation.position_of(self.node).is_some();
            let Some(Generation { id, session, .. }) =
                descriptor.generation(index, meter).filter(is_own)
            else {
                continue;
            };
            let tree = Tree::new(&id, *depth, places.iter().map(|&place| messages[place]), meter);
            let signature = keys[session].sign([id, tree.root()].as_flattened(), meter);
            for place in places {
                let mut proof = signature.to_vec();
                tree.path(messages[place].slot).for_each(|hash| proof.extend_from_slice(hash));
                signatures[place] = Signature::new(Proof(proof.into()));
            }
        }
        signatures
    }

    fn open_all(&mut self, sealed: &[Sealed], _: &mut Meter) -> Vec<Result<Signature, Malformed>> {
        let open = |Sealed { bytes, .. }: &Sealed| match bytes.len() == self.context.proof_bytes() {
            true => Ok(Signature::new(Proof((*bytes).into()))),
            false => Err(Malformed),
        };
        sealed.iter().map(open).collect()
    }

    fn seal(&mut self, _: Message, proof: &Signature, _: usize, _: &mut Meter) -> Option<Vec<u8>> {
        Some(proof.get::<Proof>()?.0.to_vec())
    }

    fn verify(&mut self, claims: &[Claim], meter: &mut Meter) -> Vec<Verdict> {
        let verdict = |is_valid| if is_valid { Verdict::Valid } else { Verdict::Invalid };
        claims.iter().map(|claim| verdict(self.is_valid(claim, meter))).collect()
    }

    fn confirm(&mut self, valid: &Claim, messages: &[Message], meter: &mut Meter) -> bool {
        self.context.follow(valid, meter).is_some_and(|(generation, root, _)| {
            let Context { depth, trees, .. } = &*self.context;
            let hash = |meter: &mut Meter| {
                Some(Tree::new(&generation.id, *depth, messages.iter().copied(), meter).root())
            };
            Context::<B>::root(trees, messages, &generation.id, meter, hash) == Some(root)
        })
    }

    fn combine(&mut self, _: &[&Signature], rows: &[Vec<Symbol>], _: &mut Meter) -> Vec<Signature> {
        vec![self.zero_signature(); rows.len()]
    }

    fn forget(&mut self, generation: u32) {
        self.checked.forget(generation);
    }

    fn alter(&mut self, signature: &Signature, error: Symbol, _: &mut Meter) -> Option<Signature> {
        let mut proof = signature.get::<Proof>()?.0.clone();
        proof.iter_mut().zip(error.to_bytes()).for_each(|(byte, error)| *byte ^= error);
        Some(Signature::new(Proof(proof)))
    }

    fn zero_signature(&self) -> Signature {
        Signature::new(Proof(vec![0; self.context.proof_bytes()].into()))
    }

    fn is_linear_in_payload(&self) -> bool {
        false
    }
}
