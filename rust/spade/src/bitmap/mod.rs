//! The join by bitmap, for dense classes: one bit an event, 512 events an instruction.
//!
//! A [`Projection`] lays what follows a pattern end to end, unpadded, as *segments*: one for each
//! sequence or, under a window, for each window. Subtracting a segment's first bit borrows up to
//! its first set bit, so one subtraction finds what follows the first match in every segment.

mod build;
mod compact;
mod joins;
mod pack;
mod slots;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use build::max_shift;
pub use joins::{Candidates, MAX_SHIFT};
pub use slots::Slots;
pub use vector::{Kernel, Simd, Vector};

use crate::layout::Layout;
use crate::memory;

pub const BLOCK_BITS: usize = 512;

/// The bits in a tile. A class counts all its pairs in one tile, in cache, before the next.
const TILE_BITS: usize = 1 << 15;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Block([u64; 8]);

/// The words of a row.
fn words(row: &[Block]) -> &[u64] {
    // SAFETY: a block is exactly eight words, without padding.
    unsafe { std::slice::from_raw_parts(row.as_ptr().cast(), row.len() * 8) }
}

fn words_mut(row: &mut [Block]) -> &mut [u64] {
    // SAFETY: as in `words`, and any bits are a valid block.
    unsafe { std::slice::from_raw_parts_mut(row.as_mut_ptr().cast(), row.len() * 8) }
}

/// Which rows a projection has, and so how a step is taken.
#[derive(Clone, Copy)]
pub struct Shape {
    itemsets: bool,
    /// Whether a sequence may have several segments.
    windows: bool,
    max_gap: bool,
    /// Under gaps, row `k` of this many marks the events that may step `k` events on. Without
    /// `max_gap` it marks only the nearest step, and all events past that follow too.
    shifts: usize,
    /// Instead of those rows, where a step may simply go from 1 to this many events on.
    spread: usize,
    simd: Simd,
}

/// The last and the first bit of each segment. Padding is made of one-bit segments.
const SEGMENT_ROWS: (usize, usize) = (0, 1);

impl Shape {
    /// `max_shift` is the layout's.
    pub fn new(layout: &Layout, max_shift: usize, simd: Simd) -> Self {
        let spreads = layout.has_step_limit()
            && layout.ticks.is_some_and(|(min, _)| min == 1)
            && max_shift > 0;
        Self {
            itemsets: layout.itemsets,
            windows: layout.has_window(),
            max_gap: layout.has_step_limit(),
            shifts: if layout.has_gaps() && !spreads { max_shift + 1 } else { 0 },
            spread: if spreads { max_shift } else { 0 },
            simd,
        }
    }

    /// The time to count an extension in a block, and to find a pattern's reach in it.
    pub fn block_costs(self) -> (u64, u64) {
        let count = if self.max_gap || self.windows { 3 } else { 1 + u64::from(self.itemsets) };
        let reach = 4 + 2 * self.shifts as u64 + 2 * u64::from((self.spread + 1).ilog2());
        (count * self.simd.block_cost(), reach * self.simd.block_cost())
    }

    /// The number of rows in a projection of this many items.
    pub fn rows(self, items: usize) -> usize {
        self.item_row(items as u32)
    }

    /// Whether there is one item to an event, and no constraint on time.
    #[inline(always)]
    fn is_plain(self) -> bool {
        !self.itemsets && !self.windows && !self.has_gaps()
    }

    #[inline(always)]
    fn has_gaps(self) -> bool {
        self.shifts + self.spread > 0
    }

    /// The last and the first bit of each sequence.
    #[inline(always)]
    fn sequence_rows(self) -> (usize, usize) {
        if self.windows { (2, 3) } else { SEGMENT_ROWS }
    }

    #[inline(always)]
    fn shift_row(self, distance: usize) -> usize {
        self.sequence_rows().1 + 1 + distance
    }

    /// The events that hold the item in `slot`. The next row has its last one in each segment.
    #[inline(always)]
    fn item_row(self, slot: u32) -> usize {
        self.shift_row(self.shifts) + 2 * slot as usize
    }
}

/// Whole sequences, so that no borrow or shift crosses into the next tile.
struct Tile {
    blocks: usize,
    rows: Vec<Block>,
}

impl Tile {
    fn new(shape: Shape, slots: usize, bits: usize) -> Self {
        let blocks = bits.div_ceil(BLOCK_BITS);
        Self {
            blocks,
            rows: memory::repeat(Block::default(), blocks * shape.item_row(slots as u32)),
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[Block] {
        &self.rows[row * self.blocks..][..self.blocks]
    }

    /// Pads the rows of last bits from `bits` on, and derives the rows of first bits from them.
    fn close(&mut self, shape: Shape, bits: usize) {
        let len = self.blocks * 8;
        for lasts in (0..shape.shift_row(0)).step_by(2) {
            let (lasts, firsts) = words_mut(&mut self.rows)[lasts * len..].split_at_mut(len);
            let mut carry = 1;
            for (index, (last, first)) in lasts.iter_mut().zip(firsts).enumerate() {
                *last |= u64::MAX.unbounded_shl(bits.saturating_sub(64 * index) as u32);
                (*first, carry) = (*last << 1 | carry, *last >> 63);
            }
        }
    }
}

pub struct Projection {
    pub shape: Shape,
    tiles: Vec<Tile>,
    /// The length of a row over all tiles.
    pub blocks: usize,
    /// The number of items.
    pub slots: usize,
}

/// One pattern's id-list in a projection.
#[derive(Default)]
pub struct Matches {
    /// The events at which it ends. Empty in a plain projection, which never needs them.
    ends: Vec<Block>,
    /// The events at which its next element may lie.
    reach: Vec<Block>,
}

impl Matches {
    pub fn size_in_bytes(&self) -> usize {
        (self.ends.len() + self.reach.len()) * size_of::<Block>()
    }
}

/// A tile's part of a row that may be empty.
#[inline(always)]
fn slice_row(row: &[Block], blocks: std::ops::Range<usize>) -> &[Block] {
    row.get(blocks).unwrap_or_default()
}

impl Projection {
    pub fn size_in_bytes(&self) -> usize {
        self.shape.rows(self.slots) * self.blocks * size_of::<Block>()
    }

    /// Joins tiles, each with its part of one pattern's matches.
    fn assemble(shape: Shape, slots: usize, parts: Vec<(Tile, Matches)>) -> (Self, Matches) {
        let mut projection =
            Self { shape, tiles: Vec::with_capacity(parts.len()), blocks: 0, slots };
        let mut matches = Matches::default();
        for (tile, part) in parts {
            if projection.blocks == 0 {
                matches = part;
            } else {
                matches.ends.extend(part.ends);
                matches.reach.extend(part.reach);
            }
            projection.blocks += tile.blocks;
            projection.tiles.push(tile);
        }
        (projection, matches)
    }

    /// Each tile, with its range of blocks in a row over all tiles.
    #[inline(always)]
    fn iter_tiles(&self) -> impl Iterator<Item = (&Tile, std::ops::Range<usize>)> {
        self.tiles.iter().scan(0, |start, tile| {
            *start += tile.blocks;
            Some((tile, *start - tile.blocks..*start))
        })
    }
}
