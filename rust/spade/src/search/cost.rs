//! The cost rule: which kernel is cheapest for a class, and when compacting a projection is profitable.
//!
//! All costs are in the time that AVX-512 takes to join one block, about a cycle. They were fitted
//! over sparse, dense, itemset and gapped data; halving or doubling one moves a run by a tenth.

use crate::bitmap::{BLOCK_BITS, MAX_SHIFT, Projection, Shape};
use crate::layout::Layout;
use crate::query::{Join, Kernels};
use crate::ranks::MAX_WIDTH;
use crate::scan::{ClassCounts, List};

const SCAN_END: u64 = 40;
const SCAN_POSITION: u64 = 6;
const BUILD: u64 = 1500;
const BUILD_POSITION: u64 = 2;
const BUILD_BIT: u64 = 6;
const BUILD_BLOCK: u64 = 4;
const JOIN: u64 = 16;
const COMPACT: u64 = 2000;
const COMPACT_ITEM_BLOCK: u64 = 6;

// These enter only the work that is counted against the budget.
pub const VISIT: u64 = 60;
pub const LOOKUP: u64 = 30;
pub const CACHE_MISS: u64 = 100;
pub const HASH_END: u64 = 6;
pub const SORT_END: u64 = 30;
const SCAN_CALL: u64 = 200;
pub const SCAN_MEMBER: u64 = 30;
const BITMAP_MEMBER: u64 = 100;
const SETUP_ROW: u64 = 10;
const SETUP_ITEM: u64 = 300;

const MAX_PROJECTION_BYTES: u64 = 256 << 20;
const MAX_JOINS: u64 = 4 << 20;
const MAX_SORTED_ENDS: usize = 512;

/// The work that a class would be in either join.
#[derive(Clone, Copy)]
pub struct Work {
    /// The ends that the scan would start from, and the positions it would read after each.
    pub ends: u64,
    pub positions_per_end: u64,
    /// The positions that a projection is built from, and the events and items that it keeps.
    pub positions: u64,
    pub bits: u64,
    pub items: u64,
    /// The patterns whose reach is needed, and the extensions to count.
    pub patterns: u64,
    pub joins: u64,
}

pub fn prefers_bitmaps(
    work: Work,
    layout: &Layout,
    max_shift: impl FnOnce() -> usize,
    kernels: &Kernels,
) -> bool {
    let scan = work.ends.saturating_mul(SCAN_END + SCAN_POSITION * work.positions_per_end);
    let blocks = work.bits / BLOCK_BITS as u64 + 1;
    let is_preferred = |max_shift| {
        let shape = Shape::new(layout, max_shift, kernels.simd);
        let (count, reach) = shape.block_costs();
        let all_blocks = shape.rows(work.items as usize) as u64 * blocks;
        let numbering = layout.item_count as u64 / 16;
        let build = BUILD
            + numbering
            + work.positions * BUILD_POSITION
            + work.bits * BUILD_BIT
            + all_blocks * BUILD_BLOCK;
        all_blocks * 64 <= MAX_PROJECTION_BYTES
            && match kernels.join {
                Join::Cheapest => {
                    build + work.joins * (JOIN + count * blocks) + work.patterns * reach * blocks
                        < scan
                }
                Join::Scan => false,
                Join::Bitmap => true,
                Join::Mixed => work.ends.is_multiple_of(3),
            }
    };
    // Finding the widest step takes a pass, so first see whether the narrowest would do.
    work.joins <= MAX_JOINS && is_preferred(1) && {
        let max_shift = max_shift();
        max_shift <= MAX_SHIFT && is_preferred(max_shift)
    }
}

/// Whether the pairs of `class_counts`, counted in `list`, are faster to compare by rank than to scan.
#[inline]
pub fn prefers_ranks(
    layout: &Layout,
    list: List,
    class_counts: &ClassCounts,
    kernels: &Kernels,
) -> bool {
    let (members, sequences) = (class_counts.members.len() as u64, list.len() as u64);
    let is_preferred = match kernels.join {
        // A member's suffix is half its prefix's, and 64 ranks take about as long as a position.
        Join::Cheapest => {
            members >= 128
                && class_counts.positions
                    > sequences * (64 + members * kernels.simd.block_cost() / 32)
        }
        Join::Mixed => members > 1,
        Join::Scan | Join::Bitmap => false,
    };
    is_preferred
        && layout.is_plain()
        && members.max(sequences) <= MAX_WIDTH as u64
        && members * sequences * 2 <= MAX_PROJECTION_BYTES
}

/// Whether an id-list of adjacent steps is faster to sort than to scan.
#[inline]
pub fn prefers_sorting(ends: usize, kernels: &Kernels) -> bool {
    kernels.join == Join::Cheapest && ends <= kernels.grain(MAX_SORTED_ENDS)
}

/// Whether to compact `projection` to `live_blocks`, for a class of `items` with `joins` to count.
pub fn should_compact(
    projection: &Projection,
    live_blocks: usize,
    items: usize,
    joins: usize,
    kernels: &Kernels,
) -> bool {
    if kernels.join == Join::Mixed {
        return !joins.is_multiple_of(3);
    }
    let (count, reach) = projection.shape.block_costs();
    let compaction = estimate_compaction(projection, items, kernels);
    let (items, joins) = (items as u64, joins as u64);
    // The denser a class, the more joins lie below it.
    let joins_below = joins + joins * joins / items / 4;
    let saved_blocks = projection.blocks.saturating_sub(live_blocks) as u64;
    (joins_below * count + items * reach) * saved_blocks > compaction
}

/// The work of compacting `projection` to `item_count` items.
pub fn estimate_compaction(projection: &Projection, item_count: usize, kernels: &Kernels) -> u64 {
    let packing = projection.rows_to_pack(item_count) as u64 * kernels.simd.pack_cost();
    COMPACT + (packing + item_count as u64 * COMPACT_ITEM_BLOCK) * projection.blocks as u64
}

/// The work of finding the reach of `pattern_count` patterns and counting `join_count` extensions.
#[inline]
pub fn estimate_joins(projection: &Projection, pattern_count: usize, join_count: usize) -> u64 {
    let ((count, reach), blocks) = (projection.shape.block_costs(), projection.blocks as u64);
    pattern_count as u64 * (BITMAP_MEMBER + reach * blocks)
        + join_count as u64 * (JOIN + count * blocks)
}

/// The work of building `projection` from `list`.
pub fn estimate_build(projection: &Projection, list: List, layout: &Layout) -> u64 {
    BUILD
        + layout.item_count as u64 / 16
        + list.suffix_positions(layout) * BUILD_POSITION
        + (projection.blocks * BLOCK_BITS) as u64 * BUILD_BIT
        + projection.size_in_bytes() as u64 / 64 * BUILD_BLOCK
}

/// The work of one of the scan's two passes.
#[inline]
pub fn estimate_pass(end_count: u64, position_count: u64) -> u64 {
    SCAN_CALL + (end_count * SCAN_END + position_count * SCAN_POSITION) / 2
}

/// The work of counting, or of filling the id-lists of, the extensions of `list`.
#[inline]
pub fn estimate_scan(list: List, counts: &ClassCounts) -> u64 {
    estimate_pass(list.len() as u64, counts.positions) + counts.members.len() as u64 * SCAN_MEMBER
}

/// The work of comparing `end_count` ends with the ranks of `member_count` members.
pub fn estimate_ranks(end_count: usize, member_count: usize, kernels: &Kernels) -> u64 {
    end_count as u64 * (SCAN_END + member_count as u64 * kernels.simd.block_cost() / 16)
}

/// The work of selecting and sorting the items, and of making their layout.
pub fn estimate_setup(row_count: usize, item_count: usize) -> u64 {
    BUILD + row_count as u64 * SETUP_ROW + item_count as u64 * SETUP_ITEM
}
