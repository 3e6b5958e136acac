//! Databases derived from another, for permutation tests. Item ids are unchanged.

use std::ops::Range;

use rayon::prelude::*;

use crate::database::{Database, TimeColumn};
use crate::memory;
use crate::parallel::{GRAIN, split, split_groups};

/// The sequences of `db` that have the given indexes, in that order.
pub fn select_sequences(db: &Database, indexes: &[u32]) -> Database {
    let ranges = || indexes.iter().map(|&index| db.rows(index as usize));
    fn concatenate<T: Copy>(
        values: &[T],
        ranges: impl Iterator<Item = Range<usize>>,
        len: u32,
    ) -> Vec<T> {
        let mut output = memory::with_capacity(len as usize);
        ranges.for_each(|rows| output.extend_from_slice(&values[rows]));
        output
    }
    let mut starts = memory::zeros::<u32>(indexes.len() + 1);
    for (index, rows) in ranges().enumerate() {
        starts[index + 1] = starts[index] + rows.len() as u32;
    }
    let row_count = starts[indexes.len()];
    let mut selected = Database {
        starts,
        items: concatenate(&db.items, ranges(), row_count),
        time_column: match &db.time_column {
            TimeColumn::Ticks(first_times) => TimeColumn::Ticks(memory::collect(
                indexes.iter().map(|&index| first_times[index as usize]),
            )),
            TimeColumn::Times(times) => TimeColumn::Times(concatenate(times, ranges(), row_count)),
        },
        counts: Vec::new(),
        source_rows: memory::collect(indexes.iter().map(|&index| db.source_rows[index as usize])),
        was_sorted: false,
        ..*db
    };
    selected.compute_statistics(db.counts.len());
    selected
}

/// `db` with the events of each sequence assigned to its times in a uniformly random order.
///
/// The result depends on `seed` and not on the number of threads.
pub fn shuffle_events(db: &Database, seed: u64) -> Database {
    let mut shuffled = db.clone();
    let parts = split_groups(&db.starts, GRAIN, 4);
    let lengths =
        || parts.iter().map(|part| (db.starts[part.end] - db.starts[part.start]) as usize);
    let times = match (&db.time_column, &mut shuffled.time_column) {
        (TimeColumn::Times(source), TimeColumn::Times(target)) if db.itemsets => {
            split(target, lengths()).into_iter().map(|target| Some((&source[..], target))).collect()
        }
        _ => parts.iter().map(|_| None).collect::<Vec<_>>(),
    };
    (&parts, split(&mut shuffled.items, lengths()), times).into_par_iter().for_each(
        |(part, items, mut times)| {
            let (offset, mut events) = (db.starts[part.start] as usize, Vec::new());
            for sequence in part.clone() {
                let (rows, mut generator) = (db.rows(sequence), SplitMix::new(seed, sequence));
                let Some((source_times, target_times)) = &mut times else {
                    generator.shuffle(&mut items[rows.start - offset..rows.end - offset]);
                    continue;
                };
                let same_times = || source_times[rows.clone()].chunk_by(|a, b| a == b);
                events.clear();
                events.extend(same_times().scan(rows.start, |start, event| {
                    Some(std::mem::replace(start, *start + event.len())..*start)
                }));
                generator.shuffle(&mut events);
                let mut start = rows.start - offset;
                for (event, time) in events.iter().zip(same_times()) {
                    let target = start..start + event.len();
                    start = target.end;
                    items[target.clone()].copy_from_slice(&db.items[event.clone()]);
                    target_times[target].fill(time[0]);
                }
            }
        },
    );
    shuffled
}

/// The SplitMix64 generator, which is cheap enough to seed once for each sequence.
struct SplitMix(u64);

impl SplitMix {
    fn new(seed: u64, stream: usize) -> Self {
        Self(Self(Self(seed).draw_u64() ^ stream as u64).draw_u64())
    }

    fn draw_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn shuffle<T>(&mut self, values: &mut [T]) {
        for index in 1..values.len() {
            let other = (u128::from(self.draw_u64()) * (index as u128 + 1)) >> 64;
            values.swap(index, other as usize);
        }
    }
}
