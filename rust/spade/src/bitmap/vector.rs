//! Arithmetic on 512 bits at a time, and the choice of instructions at run time.

use super::Block;

/// A level of vector instructions that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Default for Simd {
    fn default() -> Self {
        Self::available().last().unwrap_or(Self(Level::Portable))
    }
}

impl Simd {
    /// Every level that can run here, slowest first. There is no other way to get one.
    pub fn available() -> impl Iterator<Item = Self> {
        let levels = [
            Some(Level::Portable),
            #[cfg(target_arch = "x86_64")]
            super::x86::has_avx2().then_some(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            super::x86::has_avx512().then_some(Level::Avx512),
        ];
        levels.into_iter().flatten().map(Self)
    }

    /// The name of the instruction set.
    pub fn name(self) -> &'static str {
        self.get_name_and_cost().0
    }

    /// The time to join one block, where AVX-512 takes 1.
    pub(crate) fn block_cost(self) -> u64 {
        self.get_name_and_cost().1
    }

    /// The time to pack one block of a row, likewise.
    pub(crate) fn pack_cost(self) -> u64 {
        if self.0 == Level::Portable { 120 } else { 40 }
    }

    fn get_name_and_cost(self) -> (&'static str, u64) {
        match self.0 {
            Level::Portable => ("portable", 6),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => ("avx2", 3),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => ("avx512", 1),
        }
    }

    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => kernel.run::<Block>(),
            // SAFETY: `available` made this level only after finding its instructions.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { super::x86::run_avx2(kernel) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { super::x86::run_avx512(kernel) },
        }
    }
}

/// A loop that is compiled once for each level. `run` and all it calls must be inlined.
pub trait Kernel {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}

/// Eight words, lowest first.
pub trait Vector: Copy {
    fn zero() -> Self;
    fn load(block: &Block) -> Self;
    fn store(self) -> Block;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// The bits that are equal in both.
    fn xnor(self, other: Self) -> Self;
    /// Subtracts as one 512-bit number. `borrow` is 0 or 1, and passes on to the next block.
    /// No borrow may reach a bit of `other`: each must stop at a bit of `self` before then.
    fn subtract(self, other: Self, borrow: &mut u32) -> Self;
    /// Shifts each word up by less than 64: the bits that stay, and those that leave it.
    fn shift(self, by: u32) -> (Self, Self);
    /// Moves each word up by one, taking in the top word of the block before.
    fn next_word(self, before: Self) -> Self;
    /// Adds the number of set bits in `bits` to a total, which only `sum` can read.
    fn add_ones(self, bits: Self) -> Self;
    fn sum(self) -> u32;
}

impl Block {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl Vector for Block {
    #[inline(always)]
    fn zero() -> Self {
        Self::default()
    }

    #[inline(always)]
    fn load(block: &Block) -> Self {
        *block
    }

    #[inline(always)]
    fn store(self) -> Block {
        self
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }

    #[inline(always)]
    fn xnor(self, other: Self) -> Self {
        self.zip(other, |a, b| !(a ^ b))
    }

    #[inline(always)]
    fn subtract(self, other: Self, borrow: &mut u32) -> Self {
        Self(std::array::from_fn(|word| {
            let (difference, under) = self.0[word].borrowing_sub(other.0[word], *borrow != 0);
            *borrow = u32::from(under);
            difference
        }))
    }

    #[inline(always)]
    fn shift(self, by: u32) -> (Self, Self) {
        (Self(self.0.map(|word| word << by)), Self(self.0.map(|word| word >> 1 >> (63 - by))))
    }

    #[inline(always)]
    fn next_word(self, before: Self) -> Self {
        Self(std::array::from_fn(|word| if word == 0 { before.0[7] } else { self.0[word - 1] }))
    }

    #[inline(always)]
    fn add_ones(self, bits: Self) -> Self {
        self.zip(bits, |sum, bits| sum + u64::from(bits.count_ones()))
    }

    #[inline(always)]
    fn sum(self) -> u32 {
        self.0.iter().sum::<u64>() as u32
    }
}
