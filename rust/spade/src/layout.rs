//! The database as one search sees it: its items alone, and its constraints as position ranges.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::database::{Database, ItemId};
use crate::memory;
use crate::parallel::{GRAIN, split, split_groups};
use crate::query::Constraints;

/// Rows that are copied between two updates of the sequence starts.
const BLOCK: u32 = 512;

fn to_usize(rows: Range<u32>) -> Range<usize> {
    rows.start as usize..rows.end as usize
}

/// A position at which a pattern ends. An id-list is a slice of these, sorted by both fields.
///
/// Under `max_gap`, a window or itemsets, it holds every end, since a later one may be the only
/// one that can go on. Otherwise it holds each sequence's first.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub struct End {
    pub position: u32,
    /// No later element lies here or beyond: the end of the sequence, or of the window that opens
    /// at the latest start of a match.
    pub stop: u32,
}

/// The part of each sequence that a search needs: its first so many rows.
pub type Extent<'a> = &'a (dyn Fn(usize) -> usize + Sync);

/// Arrays over positions. One that the constraints make trivial stays empty.
#[derive(Default)]
pub struct Layout {
    /// Items are numbered from 0. This number itself marks a position whose item is not searched.
    pub item_count: usize,
    /// The item at each position, ascending within an event.
    pub items: Vec<u32>,
    /// Where each sequence starts.
    pub starts: Vec<u32>,
    pub constraints: Constraints,
    pub itemsets: bool,
    /// The gap bounds in positions, where every position is one tick.
    pub ticks: Option<(u32, u32)>,
    pub times: Vec<i64>,
    /// For each position, how many identical sequences its sequence stands for. Empty means 1.
    pub weights: Vec<u32>,
    event_ends: Vec<u32>,
    nexts: Vec<u32>,
    gap_stops: Vec<u32>,
    window_stops: Vec<u32>,
    sequence_stops: Vec<u32>,
    /// Made on first use: where each item's positions start, and all positions by item.
    by_item: OnceLock<(Vec<u32>, Vec<u32>)>,
}

impl Layout {
    /// Lays out the rows that hold one of `selected_items`, which are numbered in the order given.
    pub fn new(
        db: &Database,
        selected_items: &[ItemId],
        constraints: Constraints,
        extent: Option<Extent>,
        with_times: bool,
    ) -> Self {
        let constraints = constraints.drop_nonbinding(db);
        let Constraints { min_gap, max_gap, max_window, max_skip } = constraints;
        let gapped = min_gap.is_some() || constraints.has_step_limit();
        let counts_rows =
            db.has_unit_times() || (!db.itemsets && min_gap.is_none() && max_gap.is_none());
        let ticks = (gapped && max_window.is_none() && counts_rows).then(|| {
            let positions = |gap: u64| gap.min(u64::from(db.longest)) as u32;
            let max_step = max_skip.map(|skip| skip + 1).or(max_gap);
            (positions(min_gap.unwrap_or(1)), positions(max_step.unwrap_or(u64::MAX)))
        });
        let mut layout = Self {
            item_count: selected_items.len(),
            constraints,
            itemsets: db.itemsets,
            ticks,
            ..Self::default()
        };
        let timed = ticks.is_none() && (gapped || max_window.is_some() || db.itemsets);
        layout.copy_rows(db, selected_items, extent, timed || with_times);
        if timed {
            if db.itemsets {
                layout.event_ends = layout.find_event_ends();
            }
            if min_gap.is_some() {
                layout.nexts = layout.find_range_stops(|gap| constraints.is_below_min_gap(gap));
            }
            if max_gap.is_some() {
                layout.gap_stops =
                    layout.find_range_stops(|gap| !constraints.is_above_max_gap(gap));
            }
            if let Some(max_skip) = max_skip {
                layout.gap_stops = layout.find_skip_stops(db, max_skip as usize);
            }
            if let Some(window) = max_window {
                layout.window_stops = layout.find_range_stops(|gap| gap <= window);
                layout.sequence_stops =
                    layout.map_sequences(|_, all, stops| stops.fill(all.end as u32));
            }
        }
        if !with_times {
            layout.times = Vec::new();
        }
        layout
    }

    fn copy_rows(
        &mut self,
        db: &Database,
        selected_items: &[ItemId],
        extent: Option<Extent>,
        with_times: bool,
    ) {
        let filler = selected_items.len() as u32;
        let mut item_indexes = vec![filler; db.counts.len()];
        for (new, &old) in
            selected_items.iter().enumerate().filter(|(_, old)| **old != ItemId::ABSENT)
        {
            item_indexes[old.index()] = new as u32;
        }
        // Counting gaps in positions needs every row to keep its position.
        let keep_below = filler + u32::from(self.ticks.is_some());
        let reorders = db.itemsets && !selected_items.is_sorted();
        let rows_of = |sequence: usize| {
            let rows = db.rows(sequence);
            rows.start as u32
                ..extent.map_or(rows.end, |extent| rows.start + extent(sequence)) as u32
        };
        let parts = split_groups(&db.starts, GRAIN, 4);
        let kept = |rows: Range<u32>| match self.ticks {
            Some(_) => rows.len(),
            None => db.items[to_usize(rows)]
                .iter()
                .filter(|&&item| item_indexes[item as usize] < filler)
                .count(),
        };
        let sizes: Vec<usize> = (parts.par_iter())
            .map(|part| match extent {
                None => kept(db.starts[part.start]..db.starts[part.end]),
                Some(_) => part.clone().map(|sequence| kept(rows_of(sequence))).sum(),
            })
            .collect();
        let offsets: Vec<usize> =
            sizes.iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect();
        let total = sizes.iter().sum();
        self.items = memory::zeros(total);
        self.times = memory::zeros(if with_times { total } else { 0 });
        self.starts = memory::zeros(db.len() + 1);
        let items = split(&mut self.items, sizes.iter().copied());
        let times =
            split(&mut self.times, sizes.iter().map(|&size| if with_times { size } else { 0 }));
        let stops = split(&mut self.starts[1..], parts.iter().map(|part| part.len()));
        (parts, offsets, items, times, stops).into_par_iter().for_each(
            |(part, offset, items, times, stops)| {
                let mut len = 0;
                // Copies rows, and notes in `lens` how many are kept after each.
                let mut copy = |rows: Range<u32>, lens: &mut [u32]| {
                    let mut kept = len;
                    for (index, &item) in db.items[to_usize(rows)].iter().enumerate() {
                        let item = item_indexes[item as usize];
                        if let Some(target) = items.get_mut(kept) {
                            *target = item;
                        }
                        kept += usize::from(item < keep_below);
                        if let Some(len_after_row) = lens.get_mut(index + 1) {
                            *len_after_row = (offset + kept) as u32;
                        }
                    }
                    lens[0] = (offset + std::mem::replace(&mut len, kept)) as u32;
                    (offset + kept) as u32
                };
                if extent.is_some() {
                    for (stop, sequence) in stops.iter_mut().zip(part.clone()) {
                        *stop = copy(rows_of(sequence), &mut [0]);
                    }
                } else {
                    // A loop over each sequence would mispredict its exit.
                    let (first, last) = (db.starts[part.start], db.starts[part.end]);
                    let (mut lens, mut done) = ([0; BLOCK as usize + 1], 0);
                    for start in (first..=last).step_by(BLOCK as usize) {
                        copy(start..last.min(start + BLOCK), &mut lens);
                        let ends = db.starts[part.start + done + 1..=part.end].iter();
                        for end in ends.take_while(|&&end| end <= start + BLOCK) {
                            stops[done] = lens[(end - start) as usize];
                            done += 1;
                        }
                    }
                }
                if !with_times {
                    return;
                }
                let mut len = 0;
                for sequence in part {
                    let first = len;
                    for row in to_usize(rows_of(sequence)) {
                        if let Some(target) = times.get_mut(len) {
                            *target = db.time(sequence, row);
                        }
                        len += usize::from(item_indexes[db.items[row] as usize] < keep_below);
                    }
                    if reorders {
                        let sizes = times[first..len].chunk_by(|a, b| a == b).map(<[i64]>::len);
                        sizes.fold(first, |start, size| {
                            items[start..start + size].sort_unstable();
                            start + size
                        });
                    }
                }
            },
        );
    }

    /// For each position, the one after its event.
    fn find_event_ends(&self) -> Vec<u32> {
        self.map_sequences(|_, sequence, bounds| {
            let (mut end, mut later) = (sequence.end as u32, None);
            for (bound, position) in bounds.iter_mut().zip(sequence).rev() {
                let time = Some(self.times[position]);
                end = select_unpredictable(time == later, end, position as u32 + 1);
                (*bound, later) = (end, time);
            }
        })
    }

    /// For each position, the first later one in its sequence whose distance is not `within`.
    fn find_range_stops(&self, within: impl Fn(u64) -> bool + Sync) -> Vec<u32> {
        self.map_sequences(|_, sequence, bounds| {
            let (mut beyond, stop) = (sequence.start, sequence.end);
            for (bound, position) in bounds.iter_mut().zip(sequence) {
                while beyond < stop && within(self.times[beyond].abs_diff(self.times[position])) {
                    beyond += 1;
                }
                *bound = beyond as u32;
            }
        })
    }

    /// For each position, the first later one that `max_skip` or `gap_stops` puts out of reach.
    /// Events are counted in `db`, because the layout omits those without a searched item.
    fn find_skip_stops(&self, db: &Database, max_skip: usize) -> Vec<u32> {
        self.map_sequences(|sequence, positions, stops| {
            let rows = db.rows(sequence);
            let mut event_times: Vec<i64> = rows.map(|row| db.time(sequence, row)).collect();
            event_times.dedup();
            let (mut event, mut beyond) = (0, positions.start);
            for (stop, position) in stops.iter_mut().zip(positions.clone()) {
                while event_times[event] < self.times[position] {
                    event += 1;
                }
                let last_time = event_times.get(event + max_skip + 1).unwrap_or(&i64::MAX);
                while beyond < positions.end && self.times[beyond] <= *last_time {
                    beyond += 1;
                }
                *stop = (beyond as u32).min(*self.gap_stops.get(position).unwrap_or(&u32::MAX));
            }
        })
    }

    /// A number for each position. `fill` receives one sequence's index and positions at a time.
    fn map_sequences(&self, fill: impl Fn(usize, Range<usize>, &mut [u32]) + Sync) -> Vec<u32> {
        let mut bounds = memory::zeros(self.items.len());
        let parts = split_groups(&self.starts, GRAIN, 4);
        let sizes =
            parts.iter().map(|part| (self.starts[part.end] - self.starts[part.start]) as usize);
        split(&mut bounds, sizes).into_par_iter().zip(&parts).for_each(|(mut bounds, part)| {
            for sequence in part.clone() {
                let positions = to_usize(self.starts[sequence]..self.starts[sequence + 1]);
                let sequence_bounds =
                    bounds.split_off_mut(..positions.len()).expect("the parts fit");
                fill(sequence, positions, sequence_bounds);
            }
        });
        bounds
    }

    /// A layout of the same items and constraints, without sequences.
    pub fn copy_settings(&self) -> Self {
        let Self { item_count, constraints, itemsets, ticks, .. } = *self;
        Self { item_count, constraints, itemsets, ticks, ..Self::default() }
    }

    /// The arrays whose values are positions.
    pub fn get_position_arrays(&self) -> [&Vec<u32>; 5] {
        [&self.event_ends, &self.nexts, &self.gap_stops, &self.window_stops, &self.sequence_stops]
    }

    pub fn set_position_arrays(&mut self, arrays: [Vec<u32>; 5]) {
        [self.event_ends, self.nexts, self.gap_stops, self.window_stops, self.sequence_stops] =
            arrays;
    }

    /// The most items in an event.
    pub fn compute_max_event_size(&self) -> u32 {
        self.event_ends.iter().zip(0..).map(|(end, position)| end - position).max().unwrap_or(1)
    }

    pub fn has_gaps(&self) -> bool {
        self.constraints.min_gap.is_some() || self.constraints.has_step_limit()
    }

    pub fn has_step_limit(&self) -> bool {
        self.constraints.has_step_limit()
    }

    pub fn has_window(&self) -> bool {
        self.constraints.max_window.is_some()
    }

    /// Whether there is one item to an event, and no constraint on time.
    pub fn is_plain(&self) -> bool {
        !self.itemsets && !self.has_gaps() && !self.has_window()
    }

    /// The positions of `item`, in order.
    pub fn get_item_positions(&self, item: u32) -> &[u32] {
        let (starts, positions) = self.by_item.get_or_init(|| {
            let mut starts = vec![0; self.item_count + 3];
            self.items.iter().for_each(|&item| starts[item as usize + 2] += 1);
            (1..starts.len()).for_each(|item| starts[item] += starts[item - 1]);
            let mut positions = memory::zeros(self.items.len());
            for (position, &item) in (0..).zip(&self.items) {
                positions[starts[item as usize + 1] as usize] = position;
                starts[item as usize + 1] += 1;
            }
            (starts, positions)
        });
        &positions[starts[item as usize] as usize..starts[item as usize + 1] as usize]
    }

    /// Whether an id-list holds every end, or only the first in each sequence.
    pub fn keeps_every_end(&self) -> bool {
        self.itemsets || self.has_step_limit() || self.has_window()
    }

    /// The position after the event that holds `position`.
    #[inline(always)]
    pub fn event_end(&self, position: u32) -> u32 {
        self.event_ends.get(position as usize).copied().unwrap_or(position + 1)
    }

    /// Where the element after one that ends at `end` may lie. May be empty or reversed.
    #[inline(always)]
    pub fn reach(&self, end: End) -> Range<u32> {
        if let Some((min, max)) = self.ticks {
            return end.position + min..end.stop.min(end.position + max + 1);
        }
        let position = end.position as usize;
        let from =
            self.nexts.get(position).copied().unwrap_or_else(|| self.event_end(end.position));
        from..self.gap_stops.get(position).map_or(end.stop, |&stop| stop.min(end.stop))
    }

    /// The end of a pattern's first item at `position`, in a sequence that stops at `stop`.
    #[inline(always)]
    pub fn first_end(&self, position: u32, stop: u32) -> End {
        End { position, stop: self.window_stops.get(position as usize).copied().unwrap_or(stop) }
    }

    /// The position after the sequence of `end`. It is never 0, and tells sequences apart.
    #[inline(always)]
    pub fn sequence_stop(&self, end: End) -> u32 {
        self.sequence_stops.get(end.position as usize).copied().unwrap_or(end.stop)
    }

    /// Calls `visit` with each end and its `sequence_stop`.
    #[inline(always)]
    pub fn for_each_end(&self, ends: &[End], mut visit: impl FnMut(End, u32)) {
        if self.sequence_stops.is_empty() {
            ends.iter().for_each(|&end| visit(end, end.stop));
        } else {
            ends.iter().for_each(|&end| visit(end, self.sequence_stop(end)));
        }
    }

    /// The mean number of positions in an item's reach, from a sample.
    pub fn mean_reach(&self) -> u64 {
        let sample = (0..self.items.len() as u32).step_by(self.items.len() / 128 + 1);
        let reach = |position| {
            self.reach(self.first_end(position, self.starts[self.find_sequence(position) + 1]))
                .len() as u64
        };
        sample.clone().map(reach).sum::<u64>() / sample.len().max(1) as u64
    }

    /// Splits an id-list by sequence.
    pub fn group_by_sequence<'a>(&self, ends: &'a [End]) -> impl Iterator<Item = &'a [End]> {
        ends.chunk_by(|&a, &b| self.sequence_stop(a) == self.sequence_stop(b))
    }

    /// The number of the sequence that holds `position`.
    pub fn find_sequence(&self, position: u32) -> usize {
        self.starts.partition_point(|&start| start <= position) - 1
    }
}
