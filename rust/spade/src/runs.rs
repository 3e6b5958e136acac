//! One pass over the input that finds its runs of rows with one sequence id.

use std::cmp::Ordering;
use std::ops::Range;

use rayon::prelude::*;

use crate::NO_ITEM;
use crate::chunks::Chunks;
use crate::parallel::{GRAIN, split_evenly};

/// The sequence ids and times of some rows.
pub struct Keys<'a, S> {
    /// The sequence of each row.
    pub sequence: S,
    /// `None`, in every chunk, numbers each sequence's rows from 1.
    pub times: Option<&'a [i64]>,
}

pub struct Runs {
    pub starts: Vec<u32>,
    /// Whether each run's id is above the last.
    pub ascending: bool,
    /// Whether time goes up by one from row to row of each run.
    pub has_unit_times: bool,
    /// If so, and there are times, the first of each run.
    pub first_times: Vec<i64>,
    pub has_missing_items: bool,
}

/// 0 if `after` is the next tick, and else 1. Any x86 can do this in vectors, unlike a comparison.
fn is_time_jump(before: i64, after: i64) -> u64 {
    let excess = after.wrapping_sub(before).wrapping_sub(1);
    (excess | excess.wrapping_neg() | (!before & after)) as u64 >> 63
}

impl Runs {
    pub fn find<K: Ord, S: Fn(usize) -> K + Sync>(keys: &Chunks<Keys<S>>, items: &[u32]) -> Self {
        let parts: Vec<Self> = split_evenly(items.len(), GRAIN, 4)
            .into_par_iter()
            .map(|part| {
                let has_missing_items = items[part.clone()].contains(&NO_ITEM);
                let mut runs = Self {
                    starts: Vec::new(),
                    first_times: Vec::new(),
                    ascending: true,
                    has_unit_times: true,
                    has_missing_items,
                };
                for (chunk, rows, offset) in keys.pieces(part) {
                    if rows.start == 0 {
                        runs.add_first_row(
                            offset.checked_sub(1).map(|row| keys.locate(row)),
                            chunk,
                            offset,
                        );
                    }
                    runs.add_rows(chunk, rows.start.max(1)..rows.end, offset);
                }
                runs
            })
            .collect();
        let mut starts = crate::memory::with_capacity(
            parts.iter().map(|part| part.starts.len()).sum::<usize>() + 1,
        );
        parts.iter().for_each(|part| starts.extend_from_slice(&part.starts));
        starts.push(items.len() as u32);
        Self {
            starts,
            first_times: parts
                .iter()
                .map(|part| &part.first_times[..])
                .collect::<Vec<_>>()
                .concat(),
            ascending: parts.iter().all(|part| part.ascending),
            has_unit_times: parts.iter().all(|part| part.has_unit_times),
            has_missing_items: parts.iter().any(|part| part.has_missing_items),
        }
    }

    /// Adds the first row of `chunk`, given the row before it.
    fn add_first_row<K: Ord, S: Fn(usize) -> K>(
        &mut self,
        before: Option<(&Keys<S>, usize)>,
        chunk: &Keys<S>,
        offset: usize,
    ) {
        let compare =
            |(earlier, last): (&Keys<S>, _)| (earlier.sequence)(last).cmp(&(chunk.sequence)(0));
        let order = before.map_or(Ordering::Less, compare);
        self.ascending &= order.is_le();
        if order.is_ne() {
            self.starts.push(offset as u32);
            self.first_times.extend(chunk.times.map(|times| times[0]));
        } else if let Some((earlier, last)) = before
            && let Some((earlier, times)) = earlier.times.zip(chunk.times)
        {
            self.has_unit_times &= is_time_jump(earlier[last], times[0]) == 0;
        }
    }

    /// Adds later `rows` of a chunk that starts at `offset`.
    fn add_rows<K: Ord>(
        &mut self,
        chunk: &Keys<impl Fn(usize) -> K>,
        rows: Range<usize>,
        offset: usize,
    ) {
        let (sequence, mut buffer) = (&chunk.sequence, [0; 256]);
        for first in rows.clone().step_by(buffer.len()) {
            let rows = first..rows.end.min(first + buffer.len());
            let (mut start_count, mut previous) = (0, sequence(first - 1));
            for row in rows.clone() {
                let current = sequence(row);
                buffer[start_count & 255] = row as u32;
                start_count += usize::from(current != previous);
                previous = current;
            }
            crate::memory::reserve(&mut self.starts, start_count);
            let starts = buffer[..start_count].iter().map(|&row| row as usize);
            self.ascending =
                self.ascending && starts.clone().all(|row| sequence(row - 1) < sequence(row));
            if let Some(times) = chunk.times.filter(|_| self.has_unit_times) {
                // Time may jump where a run starts, and nowhere else.
                let steps = times[first - 1..].iter().zip(&times[rows]);
                self.has_unit_times =
                    steps.map(|(&before, &after)| is_time_jump(before, after)).sum::<u64>()
                        == starts.clone().map(|row| is_time_jump(times[row - 1], times[row])).sum();
                crate::memory::reserve(&mut self.first_times, start_count);
                self.first_times.extend(starts.clone().map(|row| times[row]));
            }
            self.starts.extend(starts.map(|row| (offset + row) as u32));
        }
    }
}
