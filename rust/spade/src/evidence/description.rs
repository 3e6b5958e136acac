//! The statistics that a printed summary shows, from one pass over a database.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::database::{Database, TimeColumn};
use crate::parallel::{GRAIN, split_groups};

/// Transitions are counted between this many of the most frequent items, in a dense table.
const TRANSITION_ITEMS: usize = 63;
const TABLE_WIDTH: usize = TRANSITION_ITEMS + 1;
/// Values below this are counted in a histogram instead of being stored.
const HISTOGRAM_SIZE: usize = 1024;

/// The statistics of a database.
pub struct Description {
    /// The number of events.
    pub event_count: u64,
    /// The minimum, median and maximum of sequence lengths, event sizes, gaps and spans.
    pub ranges: [Option<[u64; 3]>; 4],
    /// For each item id, the number of sequences that hold it.
    pub sequence_counts: Vec<u32>,
    /// For each item id, the number of events that hold it.
    pub event_counts: Vec<u32>,
    /// The item, next item, number of sequences and number of events of every transition that
    /// occurs in more sequences than any item outside the dense table.
    pub transitions: Vec<[u32; 4]>,
}

struct Distribution {
    histogram: Vec<u64>,
    large_values: Vec<u64>,
}

impl Distribution {
    fn new() -> Self {
        Self { histogram: vec![0; HISTOGRAM_SIZE], large_values: Vec::new() }
    }

    #[inline]
    fn add_value(&mut self, value: u64) {
        match self.histogram.get_mut(value as usize) {
            Some(count) => *count += 1,
            None => self.large_values.push(value),
        }
    }

    fn len(&self) -> u64 {
        self.histogram.iter().sum::<u64>() + self.large_values.len() as u64
    }

    fn select_value(&mut self, mut rank: u64) -> u64 {
        for (value, &count) in (0..).zip(&self.histogram) {
            let Some(remainder) = rank.checked_sub(count) else { return value };
            rank = remainder;
        }
        *self.large_values.select_nth_unstable(rank as usize).1
    }

    fn compute_range(mut self) -> Option<[u64; 3]> {
        let last = self.len().checked_sub(1)?;
        Some([0, last / 2, last].map(|rank| self.select_value(rank)))
    }
}

#[derive(Clone, Copy, Default)]
struct TransitionCounter {
    sequences: u32,
    events: u32,
    /// The index of the sequence that was counted last, plus one.
    last_sequence: u32,
}

struct Accumulator {
    distributions: [Distribution; 4],
    event_counts: Vec<u32>,
    transitions: Vec<TransitionCounter>,
}

impl Accumulator {
    fn new(item_count: usize) -> Self {
        Self {
            distributions: std::array::from_fn(|_| Distribution::new()),
            event_counts: vec![0; item_count],
            transitions: vec![TransitionCounter::default(); TABLE_WIDTH * TABLE_WIDTH],
        }
    }

    /// `slots` has each item's row in the table of transitions. The last row is for all others.
    fn add_sequence(&mut self, db: &Database, sequence: usize, slots: &[u8]) {
        let [lengths, sizes, gaps, spans] = &mut self.distributions;
        let (rows, label) = (db.rows(sequence), sequence as u32 + 1);
        let items = &db.items[rows.clone()];
        if rows.is_empty() {
            return lengths.add_value(0);
        }
        spans.add_value(db.time(sequence, rows.end - 1).abs_diff(db.time(sequence, rows.start)));
        let mut add_transition = |source: usize, target: usize| {
            let counter = &mut self.transitions[source * TABLE_WIDTH + target];
            counter.events += 1;
            counter.sequences +=
                u32::from(std::mem::replace(&mut counter.last_sequence, label) != label);
        };
        let mut get_slot = |item: u32| {
            self.event_counts[item as usize] += 1;
            usize::from(slots[item as usize])
        };
        let TimeColumn::Times(times) = &db.time_column else {
            lengths.add_value(items.len() as u64);
            sizes.histogram[1] += items.len() as u64;
            gaps.histogram[1] += items.len() as u64 - 1;
            let mut previous = get_slot(items[0]);
            for &item in &items[1..] {
                let slot = get_slot(item);
                add_transition(std::mem::replace(&mut previous, slot), slot);
            }
            return;
        };
        let (mut length, mut start, mut previous_slots) = (0, rows.start, 0);
        for event in times[rows.clone()].chunk_by(|a, b| a == b) {
            let event_items = db.items[start..start + event.len()].iter();
            let event_slots = event_items.fold(0, |mask, &item| mask | 1 << get_slot(item))
                & !(1u64 << TRANSITION_ITEMS);
            for source in iter_set_bits(previous_slots) {
                iter_set_bits(event_slots).for_each(|target| add_transition(source, target));
            }
            if length > 0 {
                gaps.add_value(event[0].abs_diff(times[start - 1]));
            }
            sizes.add_value(event.len() as u64);
            (length, start, previous_slots) = (length + 1, start + event.len(), event_slots);
        }
        lengths.add_value(length);
    }

    fn merge(mut self, other: Self) -> Self {
        for (total, part) in self.distributions.iter_mut().zip(other.distributions) {
            total.histogram.iter_mut().zip(part.histogram).for_each(|(sum, count)| *sum += count);
            total.large_values.extend(part.large_values);
        }
        self.event_counts.iter_mut().zip(other.event_counts).for_each(|(sum, count)| *sum += count);
        for (total, part) in self.transitions.iter_mut().zip(other.transitions) {
            total.sequences += part.sequences;
            total.events += part.events;
        }
        self
    }
}

pub(super) fn iter_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}

/// Computes the statistics of `db`.
pub fn describe_database(db: &Database) -> Description {
    let item_count = db.counts.len();
    let (mut frequent, mut excluded_count) = (Vec::from_iter(0..item_count), 0);
    if item_count > TRANSITION_ITEMS {
        frequent.select_nth_unstable_by_key(TRANSITION_ITEMS, |&item| Reverse(db.counts[item]));
        excluded_count = db.counts[frequent[TRANSITION_ITEMS]];
        frequent.truncate(TRANSITION_ITEMS);
    }
    let mut slots = vec![TRANSITION_ITEMS as u8; item_count];
    (0..).zip(&frequent).for_each(|(slot, &item)| slots[item] = slot);
    let total = split_groups(&db.starts, GRAIN.max(item_count), 1)
        .into_par_iter()
        .map(|part| {
            let mut accumulator = Accumulator::new(item_count);
            part.for_each(|sequence| accumulator.add_sequence(db, sequence, &slots));
            accumulator
        })
        .reduce_with(Accumulator::merge)
        .unwrap_or_else(|| Accumulator::new(item_count));
    let mut transitions = Vec::new();
    for (row, &item) in total.transitions.chunks(TABLE_WIDTH).zip(&frequent) {
        for (counter, &next) in row.iter().zip(&frequent) {
            if counter.sequences > excluded_count {
                transitions.push([item as u32, next as u32, counter.sequences, counter.events]);
            }
        }
    }
    Description {
        event_count: total.distributions[1].len(),
        ranges: total.distributions.map(Distribution::compute_range),
        sequence_counts: db.counts.clone(),
        event_counts: total.event_counts,
        transitions,
    }
}
