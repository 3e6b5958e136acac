//! Making a projection from an id-list.

use rayon::prelude::*;

use super::joins::advance_matches;
use super::vector::{Kernel, Vector};
use super::{Block, Matches, Projection, SEGMENT_ROWS, Shape, Slots, TILE_BITS, Tile, words_mut};
use crate::layout::{End, Layout};
use crate::parallel::{GRAIN, split_groups};
use crate::query::Kernels;
use crate::scan::{List, scan_extensions};
use crate::unroll::Unroller;

/// The positions that a step from `end` is shifted to. Without `max_gap`, only the first.
fn get_shift_targets(layout: &Layout, end: End) -> std::ops::Range<u32> {
    let reach = layout.reach(end);
    if layout.has_step_limit() { reach } else { reach.start..reach.end.min(reach.start + 1) }
}

/// An upper bound on the events that one shift moves, or 0 where there are no gaps.
pub fn max_shift(layout: &Layout) -> usize {
    if !layout.has_gaps() {
        return 0;
    }
    if let Some((min, max)) = layout.ticks {
        return if layout.has_step_limit() { max } else { min } as usize;
    }
    let find_max_shift = |sequence: &[u32]| {
        let ends =
            (sequence[0]..sequence[1]).map(|position| layout.first_end(position, sequence[1]));
        ends.map(|end| get_shift_targets(layout, end).end.saturating_sub(end.position + 1)).max()
    };
    let parts = split_groups(&layout.starts, GRAIN, 2).into_par_iter();
    let max_shift = parts.filter_map(|part| {
        layout.starts[part.start..=part.end].windows(2).filter_map(find_max_shift).max()
    });
    max_shift.max().unwrap_or(0).max(1) as usize
}

/// The positions after `list` that hold an item of `slots`, if the suffixes are so long and the
/// items so rare that sorting the items' own positions beats reading the suffixes.
fn look_up_positions(
    layout: &Layout,
    list: List,
    slots: &Slots,
    kernels: &Kernels,
) -> Option<Vec<End>> {
    let List::Ends(mut ends) = list else { return None };
    let (to_read, sorting_cost) = (list.suffix_positions(layout) as usize, kernels.grain(30) - 2);
    let positions = || slots.items().iter().map(|&item| layout.get_item_positions(item));
    if to_read < ends.len() * kernels.grain(500)
        || positions().map(<[u32]>::len).sum::<usize>() * sorting_cost > to_read
    {
        return None;
    }
    let mut positions = positions().collect::<Vec<_>>().concat();
    positions.sort_unstable();
    let to_end = |position: u32| {
        while ends.split_first()?.0.stop <= position {
            ends = &ends[1..];
        }
        (ends[0].position < position).then_some(End { position, stop: ends[0].stop })
    };
    Some(positions.into_iter().filter_map(to_end).collect())
}

/// An item in an event.
#[derive(Clone, Copy, Default)]
struct Cell {
    bit: u32,
    slot: u32,
    segment: u32,
}

/// Gathers sequences until they fill a tile, whose length must be known before its rows are.
struct Builder<'a> {
    layout: &'a Layout,
    slots: &'a Slots,
    shape: Shape,
    bits: u32,
    cells: Vec<Cell>,
    cell_count: usize,
    /// Bits to flip in the rows before the items': the row, and the bit.
    flips: Vec<(u32, u32)>,
    prefix_ends: Vec<u32>,
    event_bits: Vec<u32>,
    tiles: Vec<(Tile, Matches)>,
}

impl Builder<'_> {
    /// Capacity for `more` cells, and for one that is written but not kept.
    fn reserve(&mut self, more: usize) {
        if self.cells.len() <= self.cell_count + more {
            let len = 2 * (self.cell_count + more) + 1;
            let additional = len - self.cells.len();
            crate::memory::reserve(&mut self.cells, additional);
            self.cells.resize(len, Cell::default());
        }
    }

    /// Adds positions that are an event each, where only those with an item need a bit.
    fn add_positions(&mut self, positions: &[End]) {
        self.reserve(positions.len());
        let (cells, items, slots, mut len) =
            (&mut self.cells[..], &self.layout.items[..], &self.slots.of_item[..], self.cell_count);
        for end in positions {
            let slot = slots[items[end.position as usize] as usize];
            cells[len] = Cell { bit: len as u32, slot, segment: end.stop };
            len += usize::from(slot != Slots::NONE);
        }
        (self.cell_count, self.bits) = (len, len as u32);
    }

    /// Adds the positions `from..stop` as a segment. The prefix ends at `ends` in it.
    fn add_segment(&mut self, from: u32, stop: u32, ends: &[End]) {
        let (layout, first_bit) = (self.layout, self.bits);
        let items = &layout.items[from as usize..stop as usize];
        self.reserve(items.len());
        let (cells, mut len, mut bit) = (&mut self.cells[self.cell_count..], 0, first_bit);
        self.event_bits.clear();
        let (mut ends, mut keep) = (ends.iter().peekable(), false);
        for (position, &item) in (from..stop).zip(items) {
            if ends.next_if(|end| end.position == position).is_some() {
                self.prefix_ends.push(bit);
                keep = true;
            }
            let slot = self.slots.get(item);
            cells[len] = Cell { bit, slot, segment: first_bit };
            len += usize::from(slot != Slots::NONE);
            // Shifts count every event. Otherwise one without items only takes space.
            keep |= (slot != Slots::NONE) | self.shape.has_gaps();
            self.event_bits.push(bit);
            let closes = layout.event_end(position) == position + 1;
            (bit, keep) = (bit + u32::from(keep & closes), keep & !closes);
        }
        self.bits = bit;
        self.cell_count += len;
        if self.shape.shifts > 0 {
            self.add_shifts(from, stop);
        }
        if self.bits > first_bit {
            self.flips.push((SEGMENT_ROWS.0 as u32, self.bits - 1));
        }
    }

    /// Flips each event's bit at its shortest step and past its longest; `finish` fills between.
    fn add_shifts(&mut self, from: u32, stop: u32) {
        let get_bit = |position: u32| self.event_bits[(position - from) as usize];
        let mut position = from;
        while position < stop {
            let (bit, to) =
                (get_bit(position), get_shift_targets(self.layout, End { position, stop }));
            if !to.is_empty() {
                for distance in [get_bit(to.start) - bit, get_bit(to.end - 1) + 1 - bit] {
                    if (distance as usize) < self.shape.shifts {
                        self.flips.push((self.shape.shift_row(distance as usize) as u32, bit));
                    }
                }
            }
            position = self.layout.event_end(position);
        }
    }

    /// Adds one sequence's ends: a segment for each window among them.
    fn add_ends(&mut self, ends: &[End]) {
        let first_bit = self.bits;
        for window in ends.chunk_by(|a, b| a.stop == b.stop) {
            self.add_segment(window[0].position, window[0].stop, window);
        }
        if self.shape.windows && self.bits > first_bit {
            self.flips.push((self.shape.sequence_rows().0 as u32, self.bits - 1));
        }
    }

    fn finish_tile(&mut self, empty_prefix: bool) {
        let (shape, bits) = (self.shape, std::mem::take(&mut self.bits) as usize);
        if bits == 0 {
            return;
        }
        let mut tile = Tile::new(shape, self.slots.count(), bits);
        let (len, rows) = (tile.blocks * 8, words_mut(&mut tile.rows));
        for (row, bit) in self.flips.drain(..) {
            rows[row as usize * len + bit as usize / 64] ^= 1 << (bit % 64);
        }
        for word in shape.shift_row(1) * len..shape.shift_row(shape.shifts) * len {
            rows[word] ^= rows[word - len];
        }
        let mut segment_seen = vec![u32::MAX; self.slots.count()];
        let (mut later_segment, mut lasts) = (u32::MAX, 0);
        for cell in self.cells[..std::mem::take(&mut self.cell_count)].iter().rev() {
            if shape.is_plain() {
                lasts = lasts << 1
                    | u64::from(
                        std::mem::replace(&mut later_segment, cell.segment) != cell.segment,
                    );
                rows[SEGMENT_ROWS.0 * len + cell.bit as usize / 64] = lasts;
            }
            let word = shape.item_row(cell.slot) * len + cell.bit as usize / 64;
            let is_last = std::mem::replace(&mut segment_seen[cell.slot as usize], cell.segment)
                != cell.segment;
            rows[word] |= 1 << (cell.bit % 64);
            rows[word + len] |= u64::from(is_last) << (cell.bit % 64);
        }
        tile.close(shape, bits);

        let row = |word| vec![Block([word; 8]); tile.blocks];
        let mut matches = Matches {
            ends: if shape.is_plain() { Vec::new() } else { row(0) },
            reach: row(u64::MAX),
        };
        if !empty_prefix && !shape.is_plain() {
            let mut ends = row(0);
            self.prefix_ends
                .drain(..)
                .for_each(|bit| words_mut(&mut ends)[bit as usize / 64] |= 1 << (bit % 64));
            shape.simd.run(Reach(shape, &tile, &ends, &mut matches));
        }
        self.tiles.push((tile, matches));
    }
}

struct Reach<'a>(Shape, &'a Tile, &'a [Block], &'a mut Matches);

impl Kernel for Reach<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(shape, tile, ends, matches) = self;
        advance_matches::<V>(shape, tile, ends, ends, &mut matches.ends, &mut matches.reach);
    }
}

impl Projection {
    /// Lays out what follows `list`, for the items in `slots`, and returns `list` as matches.
    /// `max_shift` is the layout's. Under a window the list cannot be the empty pattern's.
    pub fn new(
        layout: &Layout,
        list: List,
        slots: &Slots,
        max_shift: usize,
        kernels: &Kernels,
    ) -> (Self, Matches) {
        let shape = Shape::new(layout, max_shift, kernels.simd);
        let tile_bits = kernels.grain(TILE_BITS) as u32;
        let build = |part| {
            let mut builder = Builder {
                layout,
                slots,
                shape,
                bits: 0,
                cells: Vec::new(),
                cell_count: 0,
                flips: Vec::new(),
                prefix_ends: Vec::new(),
                event_bits: Vec::new(),
                tiles: Vec::new(),
            };
            let empty_prefix = matches!(list, List::Empty(_));
            let next_sequence = |builder: &mut Builder| {
                if builder.bits >= tile_bits {
                    builder.finish_tile(empty_prefix);
                }
            };
            match list.part(part) {
                list if shape.is_plain() => {
                    let mut sequence = 0;
                    let mut add = |positions: &[End]| {
                        let (same_sequence, others) = positions
                            .split_at(positions.partition_point(|end| end.stop == sequence));
                        builder.add_positions(same_sequence);
                        if let Some(last) = others.last() {
                            next_sequence(&mut builder);
                            builder.add_positions(others);
                            sequence = last.stop;
                        }
                    };
                    match look_up_positions(layout, list, slots, kernels) {
                        Some(positions) => positions.chunks(256).for_each(add),
                        None => {
                            _ = scan_extensions(
                                layout,
                                list,
                                true,
                                &mut Unroller::default(),
                                &mut add,
                            )
                        }
                    }
                }
                List::Empty(starts) => starts.windows(2).for_each(|sequence| {
                    builder.add_segment(sequence[0], sequence[1], &[]);
                    next_sequence(&mut builder);
                }),
                List::Ends(ends) => layout.group_by_sequence(ends).for_each(|sequence| {
                    builder.add_ends(sequence);
                    next_sequence(&mut builder);
                }),
            }
            builder.finish_tile(empty_prefix);
            builder.tiles
        };
        let tiles = list.parts(layout, kernels).into_par_iter().flat_map_iter(build).collect();
        Self::assemble(shape, slots.count(), tiles)
    }
}
