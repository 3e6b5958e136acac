//! Extending and counting patterns in a projection.

use std::cell::RefCell;

use super::vector::{Kernel, Vector};
use super::{Block, Matches, Projection, SEGMENT_ROWS, Shape, Tile, slice_row};
use crate::control::{Control, Result};
use crate::scan::Member;

/// The longest step, in events, that a projection can take.
pub const MAX_SHIFT: usize = 64 * SHIFT_WORDS - 1;
const SHIFT_WORDS: usize = 8;

/// Finds the first set bit of each segment, block after block.
pub(super) struct Segments<'a> {
    lasts: &'a [Block],
    firsts: &'a [Block],
    borrow: u32,
}

impl<'a> Segments<'a> {
    #[inline(always)]
    pub fn new(tile: &'a Tile, (lasts, firsts): (usize, usize)) -> Self {
        Self { lasts: tile.row(lasts), firsts: tile.row(firsts), borrow: 0 }
    }

    /// The bits after each segment's first set bit, and the last bit of each segment that has one.
    #[inline(always)]
    pub fn split<V: Vector>(&mut self, block: usize, bits: V) -> (V, V) {
        let lasts = V::load(&self.lasts[block]);
        // With its last bit set, no segment borrows from the next.
        let stopped = bits.or(lasts);
        let borrowed = stopped.subtract(V::load(&self.firsts[block]), &mut self.borrow);
        (stopped.xnor(borrowed), borrowed.or(bits).and(lasts))
    }
}

/// The number of bits in both rows.
#[inline(always)]
pub(super) fn count_bits<V: Vector>(a: &[Block], b: &[Block]) -> u32 {
    let mut ones = V::zero();
    for (a, b) in a.iter().zip(b) {
        ones = ones.add_ones(V::load(a).and(V::load(b)));
    }
    ones.sum()
}

/// The number of sequences with a bit in both rows.
#[inline(always)]
fn count_sequences<V: Vector>(shape: Shape, tile: &Tile, a: &[Block], b: &[Block]) -> u32 {
    let (a, b) = (&a[..tile.blocks], &b[..tile.blocks]);
    let (mut sequences, mut ones) = (Segments::new(tile, shape.sequence_rows()), V::zero());
    for block in 0..tile.blocks {
        ones = ones.add_ones(sequences.split(block, V::load(&a[block]).and(V::load(&b[block]))).1);
    }
    ones.sum()
}

/// The number of sequences in which `member` extends the pattern with these `ends` and `reach`.
#[inline(always)]
fn count_member<V: Vector>(
    shape: Shape,
    tile: &Tile,
    ends: &[Block],
    reach: &[Block],
    member: &Member,
) -> u32 {
    let row = shape.item_row(member.len_or_slot);
    if member.step.is_new_element() && !shape.max_gap && !shape.windows {
        // The reach runs to the sequence's end, so it holds the item if it holds its last event.
        count_bits::<V>(reach, tile.row(row + 1))
    } else {
        count_sequences::<V>(
            shape,
            tile,
            if member.step.is_new_element() { reach } else { ends },
            tile.row(row),
        )
    }
}

/// Keeps the events of `from` that are in `item` as `ends`, and finds their `reach`.
/// Returns the number of sequences that have one.
#[inline(always)]
pub(super) fn advance_matches<V: Vector>(
    shape: Shape,
    tile: &Tile,
    from: &[Block],
    item: &[Block],
    ends: &mut [Block],
    reach: &mut [Block],
) -> u32 {
    let blocks = tile.blocks;
    let (from, item, reach) = (&from[..blocks], &item[..blocks], &mut reach[..blocks]);
    let (mut segments, mut ones) = (Segments::new(tile, SEGMENT_ROWS), V::zero());
    for block in 0..blocks {
        let matched = V::load(&from[block]).and(V::load(&item[block]));
        let (after, any) = segments.split(block, matched);
        reach[block] = after.store();
        if let Some(ends) = ends.get_mut(block) {
            *ends = matched.store();
        }
        ones = ones.add_ones(any);
    }
    if shape.shifts > 0 {
        step_by_shifts::<V>(shape, tile, ends, reach);
    } else if shape.spread > 0 {
        step_by_spreading::<V>(shape.spread, ends, reach);
    }
    if shape.windows { count_sequences::<V>(shape, tile, ends, ends) } else { ones.sum() }
}

/// Narrows `reach`, which is all that follows a segment's first end, to `distance` from an end.
/// An end spreads into the next segment too, but there only where a nearer one has spread already.
#[inline(always)]
fn step_by_spreading<V: Vector>(distance: usize, ends: &[Block], reach: &mut [Block]) {
    // Each round covers up to a word more. What leaves a block is kept for the next.
    let mut left_before = [V::zero(); SHIFT_WORDS + 1];
    for (end, reach) in ends.iter().zip(reach) {
        let (mut spread, mut from, mut remaining) = (V::zero(), V::load(end), distance as u32);
        for left_before in &mut left_before {
            let (stays, leaves) = shift_by_range(from, remaining.min(63));
            spread = spread.or(stays).or(leaves.next_word(std::mem::replace(left_before, leaves)));
            (from, remaining) = (spread, remaining.saturating_sub(63));
            if remaining == 0 {
                break;
            }
        }
        *reach = V::load(reach).and(spread).store();
    }
}

/// `Vector::shift` by every distance from 1 to `most` together. Crossing words is slow, so the
/// doubling happens inside each.
#[inline(always)]
fn shift_by_range<V: Vector>(bits: V, most: u32) -> (V, V) {
    let (mut stays, mut leaves) = (bits.shift(1).0, bits.shift(most).1);
    for by in [1, 2, 4, 8, 16] {
        if 2 * by <= most {
            (stays, leaves) = (stays.or(stays.shift(by).0), leaves.or(leaves.shift(64 - by).1));
        }
    }
    match most - (1 << most.ilog2()) {
        0 => (stays, leaves),
        by => (stays.or(stays.shift(by).0), leaves.or(leaves.shift(64 - by).1)),
    }
}

/// Moves each end by every distance that the gaps allow it.
#[inline(always)]
fn step_by_shifts<V: Vector>(shape: Shape, tile: &Tile, ends: &[Block], reach: &mut [Block]) {
    let mut segments = Segments::new(tile, SEGMENT_ROWS);
    let mut before = [V::zero(); SHIFT_WORDS];
    let masks =
        &tile.rows[shape.shift_row(0) * tile.blocks..shape.shift_row(shape.shifts) * tile.blocks];
    for (block, (end, reach)) in ends.iter().zip(reach).enumerate() {
        let (end, mut moved) = (V::load(end), V::zero());
        // Longest steps first: each round moves all that came before one word further.
        for word in (0..shape.shifts.div_ceil(64)).rev() {
            let mut staying = V::zero();
            for distance in 64 * word..shape.shifts.min(64 * word + 64) {
                let (stays, leaves) = end
                    .and(V::load(&masks[distance * tile.blocks + block]))
                    .shift(distance as u32 % 64);
                (staying, moved) = (staying.or(stays), moved.or(leaves));
            }
            moved = moved.next_word(std::mem::replace(&mut before[word], moved)).or(staying);
        }
        if !shape.max_gap {
            moved = moved.or(segments.split(block, moved).0);
        }
        *reach = moved.store();
    }
}

/// A member of a class, and the extensions to try on it.
pub struct Candidates<'a> {
    pub member: Member,
    /// Before counting, all to try. Afterwards, the frequent ones with their counts.
    pub extensions: &'a mut [Member],
    /// How many of the member's sequences lie in tiles that are yet to be counted.
    uncounted: u32,
}

impl<'a> Candidates<'a> {
    pub fn new(member: Member, extensions: &'a mut [Member]) -> Self {
        Self { member, extensions, uncounted: member.count }
    }

    fn restart(&mut self) {
        self.uncounted = self.member.count;
        self.extensions.iter_mut().for_each(|extension| extension.count = 0);
    }
}

impl Matches {
    /// The events at which `member`'s item may lie.
    #[inline(always)]
    fn before(&self, member: &Member) -> &[Block] {
        if member.step.is_new_element() { &self.reach } else { &self.ends }
    }
}

struct CountPairs<'a, 'b> {
    projection: &'a Projection,
    prefix: &'a Matches,
    class: &'a mut [Candidates<'b>],
    min_count: u32,
    control: &'a Control,
    scratch: &'a mut Vec<Block>,
    /// Count events and not sequences: a bound from above, at a third of the cost.
    counts_events: bool,
}

impl Kernel for CountPairs<'_, '_> {
    type Output = Result;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result {
        let Self { projection, prefix, class, min_count, control, scratch, counts_events } = self;
        let shape = projection.shape;
        for (tile, blocks) in projection.iter_tiles() {
            if scratch.len() < 2 * tile.blocks {
                scratch.resize(2 * tile.blocks, Block::default());
            }
            let (reach, ends) = scratch[..tile.blocks * if shape.is_plain() { 1 } else { 2 }]
                .split_at_mut(tile.blocks);
            control.check()?;
            for Candidates { member, extensions, uncounted } in class.iter_mut() {
                if extensions.is_empty() {
                    continue;
                }
                let item = tile.row(shape.item_row(member.len_or_slot));
                *uncounted -= advance_matches::<V>(
                    shape,
                    tile,
                    &prefix.before(member)[blocks.clone()],
                    item,
                    ends,
                    reach,
                );
                let mut kept = 0;
                for index in 0..extensions.len() {
                    let mut extension = extensions[index];
                    extension.count += if counts_events {
                        let from = if extension.step.is_new_element() { &*reach } else { &*ends };
                        count_bits::<V>(from, tile.row(shape.item_row(extension.len_or_slot)))
                    } else {
                        count_member::<V>(shape, tile, ends, reach, &extension)
                    };
                    extensions[kept] = extension;
                    kept += usize::from(extension.count + *uncounted >= min_count);
                }
                *extensions = &mut std::mem::take(extensions)[..kept];
            }
        }
        Ok(())
    }
}

struct Extend<'a>(&'a Projection, &'a Matches, &'a Member);

impl Kernel for Extend<'_> {
    type Output = (Matches, u32);

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Self(projection, prefix, member) = self;
        let row = || vec![Block::default(); projection.blocks];
        let (mut ends, mut reach, mut count) =
            (if projection.shape.is_plain() { Vec::new() } else { row() }, row(), 0);
        for (tile, blocks) in projection.iter_tiles() {
            let (from, item) = (
                &prefix.before(member)[blocks.clone()],
                tile.row(projection.shape.item_row(member.len_or_slot)),
            );
            count += advance_matches::<V>(
                projection.shape,
                tile,
                from,
                item,
                ends.get_mut(blocks.clone()).unwrap_or_default(),
                &mut reach[blocks],
            );
        }
        (Matches { ends, reach }, count)
    }
}

struct Count<'a>(&'a Projection, &'a Matches, &'a Member);

impl Kernel for Count<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<V: Vector>(self) -> u32 {
        let Self(projection, prefix, member) = self;
        let mut count = 0;
        for (tile, blocks) in projection.iter_tiles() {
            count += count_member::<V>(
                projection.shape,
                tile,
                slice_row(&prefix.ends, blocks.clone()),
                &prefix.reach[blocks],
                member,
            );
        }
        count
    }
}

/// Counts each item until it reaches the given number.
struct CountAhead<'a>(&'a Projection, &'a Matches, &'a mut [Member], u32);

impl Kernel for CountAhead<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(projection, prefix, items, min_count) = self;
        let mut ahead = Vec::new();
        for (tile, blocks) in projection.iter_tiles() {
            if items.iter().all(|item| item.count >= min_count) {
                return;
            }
            let mut segments = Segments::new(tile, SEGMENT_ROWS);
            ahead.clear();
            for (block, ends) in prefix.ends[blocks].iter().enumerate() {
                ahead.push(segments.split(block, V::load(ends)).0.or(V::load(ends)).store());
            }
            for item in items.iter_mut().filter(|item| item.count < min_count) {
                item.count += count_bits::<V>(
                    &ahead,
                    tile.row(projection.shape.item_row(item.len_or_slot) + 1),
                );
            }
        }
    }
}

struct CountLongSuffixes<'a>(&'a Projection, &'a Matches, u32);

impl Kernel for CountLongSuffixes<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<V: Vector>(self) -> u32 {
        let Self(projection, prefix, events) = self;
        let mut count = 0;
        for (tile, blocks) in projection.iter_tiles() {
            let mut suffix = prefix.reach[blocks].to_vec();
            for _ in 1..events {
                let mut segments = Segments::new(tile, SEGMENT_ROWS);
                for (block, suffix) in suffix.iter_mut().enumerate() {
                    *suffix = segments.split(block, V::load(suffix)).0.store();
                }
            }
            count += count_sequences::<V>(projection.shape, tile, &suffix, &suffix);
        }
        count
    }
}

impl Projection {
    /// The number of sequences with at least `events` events from the reach of `prefix` on.
    pub fn count_long_suffixes(&self, prefix: &Matches, events: u32) -> u32 {
        self.shape.simd.run(CountLongSuffixes(self, prefix, events))
    }

    /// Counts every member's extensions, and gives one up once it can no longer be frequent.
    pub fn count_pairs(
        &self,
        prefix: &Matches,
        class: &mut [Candidates],
        min_count: u32,
        control: &Control,
    ) -> Result {
        thread_local!(static SCRATCH: RefCell<Vec<Block>> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            let mut count = |class: &mut [Candidates], counts_events| {
                let projection = self;
                let pairs = CountPairs {
                    projection,
                    prefix,
                    class,
                    min_count,
                    control,
                    scratch,
                    counts_events,
                };
                self.shape.simd.run(pairs)
            };
            // Under `max_gap` no sibling prunes the candidates, so most of them are infrequent.
            if self.shape.max_gap {
                count(class, true)?;
                class.iter_mut().for_each(Candidates::restart);
            }
            count(class, false)
        })
    }

    /// The matches of `prefix` extended by `member`, and the number of their sequences.
    pub fn extend(&self, prefix: &Matches, member: &Member) -> (Matches, u32) {
        self.shape.simd.run(Extend(self, prefix, member))
    }

    /// The number of sequences in which `member` extends `prefix`.
    pub fn count(&self, prefix: &Matches, member: &Member) -> u32 {
        self.shape.simd.run(Count(self, prefix, member))
    }

    /// Those of `items` that lie at or after an end in at least `min_count` segments, at any gap.
    pub fn find_items_ahead(
        &self,
        prefix: &Matches,
        items: &[Member],
        min_count: u32,
    ) -> Vec<Member> {
        let mut items: Vec<Member> =
            items.iter().map(|&item| Member { count: 0, ..item }).collect();
        self.shape.simd.run(CountAhead(self, prefix, &mut items, min_count));
        items.retain(|item| item.count >= min_count);
        items
    }
}
