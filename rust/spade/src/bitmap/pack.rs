//! Packing the bits of a row that a mask selects.
//!
//! This does not use the `pext` instruction, which takes hundreds of cycles on AMD processors
//! before Zen 3. Each word is compressed by six masked shifts instead, eight words at a time, and
//! all rows share the masks.

use super::vector::Vector;
use super::{Block, words, words_mut};

/// A bit moves down by 1, 2, 4, 8, 16 and 32 positions, or stays, in successive rounds.
const ROUNDS: usize = 6;

/// Copies bits of one compressed word into one word of the packed row.
#[derive(Clone, Copy, Default)]
struct Move {
    source: u32,
    target: u32,
    /// The source is rotated left by this, and then masked.
    rotation: u32,
    mask: u64,
    /// All ones if the target already holds bits.
    kept: u64,
}

#[derive(Default)]
pub struct RowPacker {
    /// For each block: the mask, and then the bits that move in each round.
    masks: Vec<[Block; 1 + ROUNDS]>,
    moves: Vec<Move>,
    compressed: [Vec<Block>; 2],
    /// The number of bits that all masks so far select.
    bit_count: u32,
}

#[inline(always)]
fn shift_down<V: Vector>(bits: V, distance: u32) -> V {
    bits.shift(64 - distance).1
}

/// A selected bit moves down by the number of unselected bits below it. Each round takes one binary
/// digit of that number, as the running parity of the unselected bits that remain.
#[inline(always)]
fn compute_round_masks<V: Vector>(mask: &Block) -> [Block; 1 + ROUNDS] {
    let (mut masks, mut selected) = ([*mask; 1 + ROUNDS], V::load(mask));
    let mut gaps = selected.xnor(V::zero()).shift(1).0;
    for round in 0..ROUNDS {
        let mut parity = gaps;
        for distance in [1, 2, 4, 8, 16, 32] {
            parity = parity.xor(parity.shift(distance).0);
        }
        let moving = parity.and(selected);
        masks[1 + round] = moving.store();
        selected = selected.xor(moving).or(shift_down(moving, 1 << round));
        gaps = gaps.xor(gaps.and(parity));
    }
    masks
}

impl RowPacker {
    /// Selects the bits of `mask`. They are packed after those of the previous masks.
    #[inline(always)]
    pub fn set_mask<V: Vector>(&mut self, mask: &[Block]) {
        self.masks.clear();
        self.masks.reserve(mask.len());
        for block in mask {
            self.masks.push(compute_round_masks::<V>(block));
        }
        self.compressed.iter_mut().for_each(|row| row.resize(mask.len(), Block::default()));
        self.moves.resize(16 * mask.len() + 1, Move::default());
        let (moves, mut len, mut bit_count) = (&mut self.moves[..], 0, self.bit_count);
        for (source, word) in (0..).zip(words(mask)) {
            let (target, rotation, count) = (bit_count / 64, bit_count % 64, word.count_ones());
            let (mask, kept) = (u64::MAX << rotation, u64::from(rotation != 0).wrapping_neg());
            moves[len] = Move { source, target, rotation, mask, kept };
            len += usize::from(count != 0);
            // The bits that do not fit in the target start the next word.
            moves[len] = Move { source, target: target + 1, rotation, mask: !mask, kept: 0 };
            len += usize::from(rotation + count > 64);
            bit_count += count;
        }
        self.moves.truncate(len);
        self.bit_count = bit_count;
    }

    /// Packs two rows at once, which halves the work of reading the masks and the moves.
    #[inline(always)]
    pub fn pack_rows<V: Vector>(&mut self, sources: [&[Block]; 2], targets: [&mut [Block]; 2]) {
        let Some(first) = self.moves.first() else { return };
        for (block, masks) in self.masks.iter().enumerate() {
            for (source, compressed) in sources.iter().zip(&mut self.compressed) {
                let mut bits = V::load(&source[block]).and(V::load(&masks[0]));
                for round in 0..ROUNDS {
                    let moving = bits.and(V::load(&masks[1 + round]));
                    bits = bits.xor(moving).or(shift_down(moving, 1 << round));
                }
                compressed[block] = bits.store();
            }
        }
        let [source, other_source] = self.compressed.each_ref().map(|row| words(row));
        let [target, other_target] = targets.map(words_mut);
        let (other_source, other_target) =
            (&other_source[..source.len()], &mut other_target[..target.len()]);
        let mut word = target[first.target as usize];
        let mut other_word = other_target[first.target as usize];
        for step in &self.moves {
            let (from, to) = (step.source as usize, step.target as usize);
            word = word & step.kept | source[from].rotate_left(step.rotation) & step.mask;
            other_word =
                other_word & step.kept | other_source[from].rotate_left(step.rotation) & step.mask;
            (target[to], other_target[to]) = (word, other_word);
        }
    }
}
