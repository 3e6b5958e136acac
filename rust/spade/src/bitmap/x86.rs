//! [`Vector`] on AVX2 and AVX-512.
//!
//! Every `unsafe` block here has one argument: the two vector types are private, and only
//! `run_avx2` and `run_avx512` name them, so their methods run only where their instructions exist.
//! Blocks and registers have one size and accept any bits, which covers the transmutes.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Block;
use super::vector::{Kernel, Vector};

pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

pub fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run_avx2<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx2>()
}

#[target_feature(enable = "avx512bw,avx512dq,avx512vpopcntdq,bmi1,bmi2,popcnt")]
pub(super) fn run_avx512<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Avx512>()
}

/// The words that a borrow enters, given those that make one and those that would pass one on.
#[inline(always)]
fn borrowing_words(make: u32, pass: u32, borrow: &mut u32) -> u32 {
    let carried = (make << 1) + pass + *borrow;
    *borrow = carried >> 8;
    carried ^ pass
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

impl Vector for Avx512 {
    #[inline(always)]
    fn zero() -> Self {
        Self::load(&Block::default())
    }

    #[inline(always)]
    fn load(block: &Block) -> Self {
        unsafe { Self(_mm512_load_si512(std::ptr::from_ref(block).cast())) }
    }

    #[inline(always)]
    fn store(self) -> Block {
        unsafe { transmute(self) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        unsafe { Self(_mm512_and_si512(self.0, other.0)) }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        unsafe { Self(_mm512_or_si512(self.0, other.0)) }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        unsafe { Self(_mm512_xor_si512(self.0, other.0)) }
    }

    #[inline(always)]
    fn xnor(self, other: Self) -> Self {
        unsafe { Self(_mm512_xor_si512(_mm512_xor_si512(self.0, other.0), _mm512_set1_epi64(-1))) }
    }

    #[inline(always)]
    fn subtract(self, other: Self, borrow: &mut u32) -> Self {
        unsafe {
            let difference = _mm512_sub_epi64(self.0, other.0);
            let make = _mm512_cmplt_epu64_mask(self.0, other.0);
            let pass = _mm512_cmpeq_epi64_mask(self.0, other.0);
            let entered = borrowing_words(make.into(), pass.into(), borrow) as u8;
            Self(_mm512_mask_sub_epi64(difference, entered, difference, _mm512_set1_epi64(1)))
        }
    }

    #[inline(always)]
    fn shift(self, by: u32) -> (Self, Self) {
        unsafe {
            let up = _mm512_set1_epi64(by.into());
            let down = _mm512_sub_epi64(_mm512_set1_epi64(64), up);
            (Self(_mm512_sllv_epi64(self.0, up)), Self(_mm512_srlv_epi64(self.0, down)))
        }
    }

    #[inline(always)]
    fn next_word(self, before: Self) -> Self {
        unsafe { Self(_mm512_alignr_epi64::<7>(self.0, before.0)) }
    }

    #[inline(always)]
    fn add_ones(self, bits: Self) -> Self {
        unsafe { Self(_mm512_add_epi64(self.0, _mm512_popcnt_epi64(bits.0))) }
    }

    #[inline(always)]
    fn sum(self) -> u32 {
        unsafe { _mm512_reduce_add_epi64(self.0) as u32 }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Avx2(__m256i, __m256i);

/// Applies an intrinsic to both halves.
macro_rules! halves {
    ($intrinsic:ident($($value:expr),+)) => {
        Avx2($intrinsic($($value.0),+), $intrinsic($($value.1),+))
    };
}

/// Each number below 16, with a word for each of its bits.
static WORD_BITS: [[u64; 4]; 16] = {
    let (mut table, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        table[index / 4][index % 4] = ((index / 4) >> (index % 4)) as u64 & 1;
        index += 1;
    }
    table
};

impl Avx2 {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self::load(&Block([word; 8]))
    }

    /// The top bit of each word.
    #[inline(always)]
    fn signs(self) -> u32 {
        unsafe {
            let low = _mm256_movemask_pd(_mm256_castsi256_pd(self.0));
            (low | _mm256_movemask_pd(_mm256_castsi256_pd(self.1)) << 4) as u32
        }
    }
}

impl Vector for Avx2 {
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    #[inline(always)]
    fn load(block: &Block) -> Self {
        unsafe { transmute(*block) }
    }

    #[inline(always)]
    fn store(self) -> Block {
        unsafe { transmute(self) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        unsafe { halves!(_mm256_and_si256(self, other)) }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        unsafe { halves!(_mm256_or_si256(self, other)) }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        unsafe { halves!(_mm256_xor_si256(self, other)) }
    }

    #[inline(always)]
    fn xnor(self, other: Self) -> Self {
        unsafe {
            let different = halves!(_mm256_xor_si256(self, other));
            halves!(_mm256_xor_si256(different, Self::splat(u64::MAX)))
        }
    }

    #[inline(always)]
    fn subtract(self, other: Self, borrow: &mut u32) -> Self {
        unsafe {
            let difference = halves!(_mm256_sub_epi64(self, other));
            // A borrow that leaves a word has turned its top bit from 0 to 1.
            let make = halves!(_mm256_andnot_si256(self, difference));
            let pass = halves!(_mm256_cmpeq_epi64(self, other));
            let entered = borrowing_words(make.signs(), pass.signs(), borrow) as usize;
            let ones: Self = transmute([WORD_BITS[entered % 16], WORD_BITS[entered / 16 % 16]]);
            halves!(_mm256_sub_epi64(difference, ones))
        }
    }

    #[inline(always)]
    fn shift(self, by: u32) -> (Self, Self) {
        let (up, down) = (Self::splat(by.into()), Self::splat(64 - u64::from(by)));
        unsafe { (halves!(_mm256_sllv_epi64(self, up)), halves!(_mm256_srlv_epi64(self, down))) }
    }

    #[inline(always)]
    fn next_word(self, before: Self) -> Self {
        unsafe {
            let low = _mm256_alignr_epi8::<8>(
                self.0,
                _mm256_permute2x128_si256::<0x21>(before.1, self.0),
            );
            Self(
                low,
                _mm256_alignr_epi8::<8>(self.1, _mm256_permute2x128_si256::<0x21>(self.0, self.1)),
            )
        }
    }

    /// Adds three halves bit by bit. The second keeps their odd bits, and the first counts their
    /// carries, by looking up each half byte.
    #[inline(always)]
    fn add_ones(self, bits: Self) -> Self {
        const COUNTS: [u64; 2] = [0x0302_0201_0201_0100, 0x0403_0302_0302_0201];
        let table = Self::load(&Block(std::array::from_fn(|word| COUNTS[word % 2]))).0;
        let nibble = Self::splat(0x0f0f_0f0f_0f0f_0f0f).0;
        unsafe {
            let one = _mm256_xor_si256(bits.0, bits.1);
            let carries =
                _mm256_or_si256(_mm256_and_si256(bits.0, bits.1), _mm256_and_si256(one, self.1));
            let low = _mm256_shuffle_epi8(table, _mm256_and_si256(carries, nibble));
            let high = _mm256_and_si256(_mm256_srli_epi64::<4>(carries), nibble);
            let bytes = _mm256_add_epi8(low, _mm256_shuffle_epi8(table, high));
            let words = _mm256_sad_epu8(bytes, _mm256_setzero_si256());
            Self(_mm256_add_epi64(self.0, words), _mm256_xor_si256(one, self.1))
        }
    }

    #[inline(always)]
    fn sum(self) -> u32 {
        let Block(words) = self.store();
        (0..4).map(|word| 2 * words[word] as u32 + words[4 + word].count_ones()).sum()
    }
}
