//! Sequences of events, as flat arrays with a row for each item.

use std::hash::Hash;
use std::ops::Range;

use rayon::prelude::*;

use crate::NO_ITEM;
use crate::chunks::Chunks;
use crate::intern::intern;
use crate::memory;
use crate::parallel::{GRAIN, split, split_groups};
use crate::runs::{Keys, Runs};
use crate::unroll::Unroller;

/// Positions are `u32`, with a bit to spare for the kind of step.
pub const MAX_ROWS: usize = (1 << 31) - 2;

/// The id of an item in a database. A search numbers its own items from 0 instead, in `Step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId(pub u32);

impl ItemId {
    /// An item that the database does not contain.
    pub const ABSENT: Self = Self(NO_ITEM);

    /// The index into arrays over the database's items. It is out of range for `ABSENT`.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A table with a row for each item, in any order.
pub struct Rows<'a, S> {
    /// The sequence id and the time of each row.
    pub keys: Chunks<Keys<'a, S>>,
    /// Ids below `item_count`. `NO_ITEM` only declares that the row's sequence exists.
    pub items: Vec<u32>,
    /// The number of distinct items.
    pub item_count: usize,
}

#[derive(Clone)]
pub(crate) enum TimeColumn {
    /// Each row is one tick after the one before it. Holds each sequence's first time.
    Ticks(Vec<i64>),
    /// The time of each row.
    Times(Vec<i64>),
}

/// Rows are sorted by sequence, time and item, without duplicates.
#[derive(Clone)]
pub struct Database {
    pub(crate) starts: Vec<u32>,
    pub(crate) items: Vec<u32>,
    pub(crate) time_column: TimeColumn,
    /// Whether any event holds several items.
    pub(crate) itemsets: bool,
    /// The longest time from a sequence's first event to its last.
    pub(crate) span: u64,
    /// The most rows in a sequence.
    pub(crate) longest: u32,
    /// For each item, the number of sequences that hold it.
    pub(crate) counts: Vec<u32>,
    /// For each sequence, an input row that holds its id.
    pub source_rows: Vec<u32>,
    /// Whether the input was already sorted, with a row for each event. May err towards false.
    pub was_sorted: bool,
}

impl Database {
    /// Groups, sorts and deduplicates `rows`.
    pub fn new<K, S>(rows: Rows<S>) -> Self
    where
        K: Hash + Ord + Copy + Send + Sync,
        S: Fn(usize) -> K + Sync,
    {
        let Rows { keys, mut items, item_count } = rows;
        assert!(items.len() <= MAX_ROWS && keys.rows() == items.len());
        let Runs { mut starts, ascending, has_unit_times, mut first_times, has_missing_items } =
            Runs::find(&keys, &items);
        let time = |row: u32| {
            let (chunk, row) = keys.locate(row as usize);
            chunk.times.map_or(1, |times| times[row])
        };
        let times = || keys.pieces(0..keys.rows()).filter_map(|(chunk, ..)| chunk.times);
        let is_timed = times().next().is_some();
        let mut source_rows = memory::collect(starts[..starts.len() - 1].iter().copied());
        let mut regrouped_times = None;
        if !ascending {
            let sequence = |run: usize| {
                let (chunk, row) = keys.locate(starts[run] as usize);
                (chunk.sequence)(row)
            };
            let runs = intern(&Chunks::single(sequence, source_rows.len()));
            if runs.examples.len() < source_rows.len() {
                source_rows = runs.examples.iter().map(|&run| starts[run as usize]).collect();
                let order;
                (order, starts) = group_runs(&starts, &runs.ids, source_rows.len());
                items = gather_rows(&order, |row| items[row as usize]);
                regrouped_times = is_timed.then(|| gather_rows(&order, time));
            }
        }

        let (time_column, itemsets) = if has_unit_times
            && !has_missing_items
            && regrouped_times.is_none()
        {
            first_times.resize(source_rows.len(), 1);
            (TimeColumn::Ticks(first_times), false)
        } else {
            let times = regrouped_times.unwrap_or_else(|| {
                let mut all = memory::with_capacity(items.len());
                times().for_each(|times| all.par_extend(times.par_iter().with_min_len(GRAIN)));
                if !is_timed {
                    all.extend(starts.windows(2).flat_map(|run| 1..=i64::from(run[1] - run[0])));
                }
                all
            });
            normalize_rows(&mut starts, &mut items, times)
        };
        let was_sorted = ascending && has_unit_times && !has_missing_items;
        let mut db = Self {
            was_sorted,
            starts,
            items,
            time_column,
            itemsets,
            span: 0,
            longest: 0,
            counts: Vec::new(),
            source_rows,
        };
        db.compute_statistics(item_count);
        db
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of rows, which is the number of items in all events.
    pub fn row_count(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no sequences.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn rows(&self, sequence: usize) -> Range<usize> {
        self.starts[sequence] as usize..self.starts[sequence + 1] as usize
    }

    #[inline]
    pub(crate) fn time(&self, sequence: usize, row: usize) -> i64 {
        match &self.time_column {
            TimeColumn::Ticks(first) => {
                first[sequence] + (row - self.starts[sequence] as usize) as i64
            }
            TimeColumn::Times(times) => times[row],
        }
    }

    /// Whether gaps can be counted in rows.
    pub(crate) fn has_unit_times(&self) -> bool {
        matches!(self.time_column, TimeColumn::Ticks(_))
    }

    pub(crate) fn compute_statistics(&mut self, item_count: usize) {
        let parts: Vec<_> = split_groups(&self.starts, GRAIN.max(item_count), 1)
            .into_par_iter()
            .map(|part| {
                let sequences =
                    || self.starts[part.start..=part.end].windows(2).map(|rows| rows[0]..rows[1]);
                let longest = sequences().map(|rows| rows.end - rows.start).max().unwrap_or(0);
                let span = match &self.time_column {
                    TimeColumn::Ticks(_) => u64::from(longest.saturating_sub(1)),
                    TimeColumn::Times(times) => {
                        let spans = sequences().filter(|rows| !rows.is_empty());
                        spans
                            .map(|rows| {
                                times[rows.end as usize - 1].abs_diff(times[rows.start as usize])
                            })
                            .max()
                            .unwrap_or(0)
                    }
                };
                // For each item, its count and the stop of the sequence that was counted last.
                let mut seen = memory::repeat((0, 0), item_count);
                Unroller::default().run::<8>(
                    &self.items,
                    sequences().map(|rows| (rows.clone(), rows.end)),
                    &mut |rows| {
                        let (seen, items) = (&mut seen[..], &self.items[..]);
                        for row in rows {
                            let (count, latest) = &mut seen[items[row.position as usize] as usize];
                            *count += u32::from(std::mem::replace(latest, row.stop) != row.stop);
                        }
                    },
                );
                (span, longest, seen)
            })
            .collect();
        self.span = parts.iter().map(|part| part.0).max().unwrap_or(0);
        self.longest = parts.iter().map(|part| part.1).max().unwrap_or(0);
        let count = |item: usize| parts.iter().map(|part| part.2[item].0).sum();
        self.counts = (0..item_count).into_par_iter().with_min_len(GRAIN).map(count).collect();
    }
}

/// A stable counting sort of runs by sequence: the new order of rows, and where sequences start.
fn group_runs(
    run_starts: &[u32],
    sequence_of_run: &[u32],
    sequences: usize,
) -> (Vec<u32>, Vec<u32>) {
    let runs = || run_starts.windows(2).zip(sequence_of_run);
    let mut starts = memory::zeros::<u32>(sequences + 1);
    runs().for_each(|(run, &sequence)| starts[sequence as usize + 1] += run[1] - run[0]);
    (0..sequences).for_each(|sequence| starts[sequence + 1] += starts[sequence]);

    let mut order = memory::zeros(starts[sequences] as usize);
    let parts = split_groups(&starts, GRAIN, 1);
    let slices = split(
        &mut order,
        parts.iter().map(|part| (starts[part.end] - starts[part.start]) as usize),
    );
    slices.into_par_iter().zip(parts).for_each(|(order, part)| {
        let mut next: Vec<u32> =
            starts[part.clone()].iter().map(|start| start - starts[part.start]).collect();
        for (run, &sequence) in runs() {
            if let Some(next) = next.get_mut((sequence as usize).wrapping_sub(part.start)) {
                for row in run[0]..run[1] {
                    order[*next as usize] = row;
                    *next += 1;
                }
            }
        }
    });
    (order, starts)
}

fn gather_rows<T: Send>(rows: &[u32], value: impl Fn(u32) -> T + Sync) -> Vec<T> {
    let mut values = memory::with_capacity(rows.len());
    values.par_extend(rows.par_iter().with_min_len(GRAIN).map(|&row| value(row)));
    values
}

/// Sorts each sequence and drops empty and repeated rows. Also tells whether events hold itemsets.
fn normalize_rows(
    starts: &mut [u32],
    items: &mut Vec<u32>,
    mut times: Vec<i64>,
) -> (TimeColumn, bool) {
    let parts = split_groups(starts, GRAIN, 4);
    let bounds: Vec<_> =
        parts.iter().map(|part| starts[part.start] as usize..starts[part.end] as usize).collect();
    let lengths = || bounds.iter().map(|rows| rows.len());
    let mut sizes: Vec<u32> = starts.windows(2).map(|run| run[1] - run[0]).collect();
    let part_sizes = split(&mut sizes, parts.iter().map(|part| part.len()));
    let part_summaries: Vec<(usize, bool, bool)> =
        (split(items, lengths()), split(&mut times, lengths()), part_sizes)
            .into_par_iter()
            .map(|(items, times, sizes)| {
                let (mut read, mut kept, mut itemsets, mut has_unit_times) = (0, 0, false, true);
                let mut sorted = Vec::new();
                for size in sizes {
                    let rows = read..read + *size as usize;
                    read = rows.end;
                    let pairs = times[rows.clone()].windows(2).zip(items[rows.clone()].windows(2));
                    let in_order = pairs.fold(true, |so_far, (time, item)| {
                        so_far
                            & ((time[0] < time[1]) | ((time[0] == time[1]) & (item[0] < item[1])))
                    }) && !items[rows.clone()].contains(&NO_ITEM);
                    if !in_order || kept != rows.start {
                        sorted.clear();
                        sorted.extend(
                            rows.map(|row| (times[row], items[row])).filter(|row| row.1 != NO_ITEM),
                        );
                        sorted.sort_unstable();
                        sorted.dedup();
                        for (row, &pair) in (kept..).zip(&sorted) {
                            (times[row], items[row]) = pair;
                        }
                        *size = sorted.len() as u32;
                    }
                    for pair in times[kept..kept + *size as usize].windows(2) {
                        itemsets |= pair[0] == pair[1];
                        has_unit_times &= pair[1].abs_diff(pair[0]) == 1;
                    }
                    kept += *size as usize;
                }
                (kept, itemsets, has_unit_times)
            })
            .collect();

    let mut end = 0;
    for (rows, &(kept, ..)) in bounds.iter().zip(&part_summaries) {
        if rows.start != end {
            items.copy_within(rows.start..rows.start + kept, end);
            times.copy_within(rows.start..rows.start + kept, end);
        }
        end += kept;
    }
    items.truncate(end);
    times.truncate(end);
    sizes
        .iter()
        .enumerate()
        .for_each(|(sequence, size)| starts[sequence + 1] = starts[sequence] + size);
    if part_summaries.iter().all(|part| part.2) {
        let first = |&start: &u32| times.get(start as usize).copied().unwrap_or(0);
        return (TimeColumn::Ticks(starts[..sizes.len()].iter().map(first).collect()), false);
    }
    (TimeColumn::Times(times), part_summaries.iter().any(|part| part.1))
}
