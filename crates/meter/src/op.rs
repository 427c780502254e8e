//! The list of metered operations.

macro_rules! operations {
    ($($(#[$doc:meta])+ $op:ident = $name:literal $($sized:ident)?,)+) => {
        /// A kind of operation that a CPU profile prices.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Op {
            $($(#[$doc])+ $op,)+
        }

        impl Op {
            /// Every kind, in order: `Op::ALL[op as usize] == op`.
            pub const ALL: &[Self] = &[$(Self::$op),+];

            /// The name in profiles and results, which never changes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op => $name,)+
                }
            }

            /// Whether the price depends on a number of terms and a width.
            pub fn is_sized(self) -> bool {
                match self {
                    $(Self::$op => !stringify!($($sized)?).is_empty(),)+
                }
            }
        }
    };
}

operations! {
    /// A sum of `size` products of a symbol and a factor of at most `bits` bits, reduced once.
    FieldSum = "field_sum" sized,
    /// One such sum alone, rather than as a column among many.
    FieldDot = "field_dot" sized,
    /// One multiplication of two field elements.
    FieldMul = "field_mul",
    /// One inversion of a field element.
    FieldInvert = "field_invert",
    /// One symbol read from or written to bytes.
    SymbolCopy = "symbol_copy",
    /// One constant-time multiplication and addition of field elements.
    SecretMul = "secret_mul",
    /// 64 bytes through SHA-256.
    Sha256Block = "sha256_block",
    /// A short input hashed to a field element.
    ScalarHash = "scalar_hash",
    /// A short input hashed to G1.
    G1Hash = "g1_hash",
    /// `size` short inputs hashed to the curve together, without clearing the cofactor.
    G1Map = "g1_map" sized,
    /// The step that takes such a point, or a sum of them, into G1, for `size` points together.
    G1ClearCofactor = "g1_clear_cofactor" sized,
    /// One group operation in G1.
    G1Add = "g1_add",
    /// A sum of `size` elements of G1 times public scalars of at most `bits` bits.
    G1Msm = "g1_msm" sized,
    /// One more such sum in G1, over the same elements.
    G1MsmShared = "g1_msm_shared" sized,
    /// Such a sum over points of G1 whose multiples are in a table.
    G1MsmFixed = "g1_msm_fixed" sized,
    /// `size` elements of G1 times one secret, in constant time.
    G1MulSecret = "g1_mul_secret" sized,
    /// The generator of G1 times each of `size` secrets, in constant time.
    G1MulGenerator = "g1_mul_generator" sized,
    /// An element of G1 compressed.
    G1Encode = "g1_encode",
    /// `size` elements of G1 decompressed together, and checked to be in the subgroup.
    G1Decode = "g1_decode" sized,
    /// A short input hashed to G2.
    G2Hash = "g2_hash",
    /// One group operation in G2.
    G2Add = "g2_add",
    /// A sum of `size` elements of G2 times public scalars of at most `bits` bits.
    G2Msm = "g2_msm" sized,
    /// One more such sum in G2, over the same elements.
    G2MsmShared = "g2_msm_shared" sized,
    /// `size` elements of G2 times one secret, in constant time.
    G2MulSecret = "g2_mul_secret" sized,
    /// The generator of G2 times each of `size` secrets, in constant time.
    G2MulGenerator = "g2_mul_generator" sized,
    /// An element of G2 compressed.
    G2Encode = "g2_encode",
    /// `size` elements of G2 decompressed together, and checked to be in the subgroup.
    G2Decode = "g2_decode" sized,
    /// One group operation in GT.
    GtAdd = "gt_add",
    /// A sum of `size` elements of GT times public scalars of at most `bits` bits.
    GtMsm = "gt_msm" sized,
    /// One more such sum in GT, over the same elements.
    GtMsmShared = "gt_msm_shared" sized,
    /// An element of GT times a secret, in constant time.
    GtMulSecret = "gt_mul_secret",
    /// An element of GT compressed.
    GtEncode = "gt_encode",
    /// An element of GT decompressed and checked to be in the subgroup.
    GtDecode = "gt_decode",
    /// The lines of a Miller loop, computed for one point of G2.
    G2Prepare = "g2_prepare",
    /// One term of a product of pairings.
    MillerLoop = "miller_loop",
    /// What the terms of a product of pairings share: squarings and the final exponentiation.
    FinalExponentiation = "final_exponentiation",
    /// An Ed25519 signature made on a short message.
    Ed25519Sign = "ed25519_sign",
    /// One such signature checked alone.
    Ed25519Verify = "ed25519_verify",
    /// `size` such signatures checked together.
    Ed25519Batch = "ed25519_batch" sized,
    /// A row of `size` bytes times an element of GF(256), added to another row.
    Gf256MulAdd = "gf256_mul_add" sized,
    /// 64 bytes of each parity shard computed, in a Reed-Solomon code of `size` shards in all.
    ReedSolomonEncode = "reed_solomon_encode" sized,
    /// 64 bytes of each missing shard recovered, in such a code.
    ReedSolomonDecode = "reed_solomon_decode" sized,
    /// What such a recovery takes however long its shards are: the erasure locator.
    ReedSolomonLocate = "reed_solomon_locate",
    /// One multiplication and addition of 64-bit integers, in a long sum.
    IntegerMulAdd = "integer_mul_add",
    /// The same in floating point.
    FloatMulAdd = "float_mul_add",
    /// 64 bits of a long pseudorandom string.
    RandomWord = "random_word",
    /// One number drawn from the normal distribution.
    NormalSample = "normal_sample",
    /// One integer drawn from a discrete Gaussian.
    GaussianSample = "gaussian_sample",
    /// One multiplication modulo an odd number of `size` bits.
    ModularMul = "modular_mul" sized,
    /// 64 bits of the exponent of a power modulo such a number.
    ModularPowerWord = "modular_power_word" sized,
    /// One inversion modulo such a number.
    ModularInvert = "modular_invert" sized,
    /// One iteration towards a Jacobi symbol over a number of `size` bits.
    JacobiStep = "jacobi_step" sized,
    /// One iteration towards a quartic residue symbol over a number whose norm has `size` bits.
    QuarticStep = "quartic_step" sized,
    /// A node's bookkeeping for one message that it takes in or makes: queues, copies and acks.
    PacketHandling = "packet_handling",
    /// The bookkeeping for one homomorphic signature, in one step such as opening or combining.
    SignatureHandling = "signature_handling",
}

impl std::fmt::Display for Op {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
