//! Counting the pairs of a very wide class over very long sequences, where a scan is quadratic.
//!
//! In each sequence, number the items' last occurrences from the back. Then y follows x exactly
//! if y's number is at most the number of last occurrences after x, which compares 32 items an
//! instruction. This holds for plain layouts: one item to an event, and no constraint on time.

use rayon::prelude::*;

use crate::bitmap::{Kernel, Simd, Slots, Vector};
use crate::control::Result;
use crate::layout::{End, Layout};
use crate::memory;
use crate::scan::{ClassCounts, Member};

/// Ranks and counts are 16 bits.
pub const MAX_WIDTH: usize = u16::MAX as usize - 1;

/// Items compared together, whose counts stay in registers.
const COLUMNS: usize = 256;
const ABSENT: u16 = u16::MAX;

pub struct Ranks<'a> {
    members: &'a [Member],
    /// The stop of each sequence.
    stops: Vec<u32>,
    /// For each sequence, the positions of its last occurrences, from the back.
    lasts: Vec<Vec<u32>>,
    /// For each run of `COLUMNS` members, their ranks in each sequence.
    table: Vec<Vec<[u16; COLUMNS]>>,
}

impl<'a> Ranks<'a> {
    /// Ranks `members` in `suffixes`. There are at most `MAX_WIDTH` of either.
    pub fn new(layout: &Layout, suffixes: &[std::ops::Range<u32>], members: &'a [Member]) -> Self {
        let slots = Slots::new(layout.item_count, members.iter().map(|member| member.step.item()));
        let rank = |suffix: &std::ops::Range<u32>| {
            let (mut ranks, mut lasts) =
                (memory::repeat(ABSENT, members.len().next_multiple_of(COLUMNS)), Vec::new());
            for position in suffix.clone().rev() {
                if let Some(rank @ &mut ABSENT) =
                    ranks.get_mut(slots.get(layout.items[position as usize]) as usize)
                {
                    *rank = lasts.len() as u16;
                    lasts.push(position);
                }
            }
            (ranks, lasts)
        };
        let (rows, lasts): (Vec<Vec<u16>>, _) = suffixes.par_iter().map(rank).unzip();
        let columns = |run: usize| memory::collect(rows.iter().map(|row| row.as_chunks().0[run]));
        let table = (0..members.len().div_ceil(COLUMNS)).into_par_iter().map(columns).collect();
        Self { members, stops: suffixes.iter().map(|suffix| suffix.end).collect(), lasts, table }
    }

    /// The frequent extensions of each of `lists`. `report_batch` receives the numbers of ends
    /// and of extensions in each batch.
    pub fn count(
        &self,
        lists: &[&[End]],
        min_count: u32,
        simd: Simd,
        report_batch: impl Fn(usize, usize) -> Result + Sync,
    ) -> Result<Vec<ClassCounts>> {
        // A batch of lists shares each run of columns while it is in cache.
        let batches = lists.par_chunks(32).map(|lists| {
            let child_counts = simd.run(Compare { ranks: self, lists, min_count });
            let end_count = lists.iter().map(|ends| ends.len()).sum();
            report_batch(
                end_count,
                child_counts.iter().map(|class_counts| class_counts.members.len()).sum(),
            )
            .map(|()| child_counts)
        });
        Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

struct Compare<'a> {
    ranks: &'a Ranks<'a>,
    lists: &'a [&'a [End]],
    min_count: u32,
}

impl Kernel for Compare<'_> {
    type Output = Vec<ClassCounts>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Vec<ClassCounts> {
        let Self { ranks, lists, min_count } = self;
        let lasts_after = |end: &End| {
            let sequence = ranks.stops.partition_point(|&stop| stop < end.stop);
            (
                sequence,
                ranks.lasts[sequence].partition_point(|&position| position > end.position) as u16,
            )
        };
        let bounds: Vec<Vec<(usize, u16)>> =
            lists.iter().map(|ends| ends.iter().map(lasts_after).collect()).collect();
        let mut extensions = vec![Vec::new(); lists.len()];
        for (table, members) in ranks.table.iter().zip(ranks.members.chunks(COLUMNS)) {
            for (bounds, extensions) in bounds.iter().zip(&mut extensions) {
                let mut counts = [0_u16; COLUMNS];
                for &(sequence, bound) in bounds {
                    for (count, &rank) in counts.iter_mut().zip(&table[sequence]) {
                        *count += u16::from(rank < bound);
                    }
                }
                if u32::from(counts.iter().fold(0, |maximum, &count| count.max(maximum)))
                    >= min_count
                {
                    let counted = members
                        .iter()
                        .zip(counts.map(u32::from))
                        .filter(|&(_, count)| count >= min_count);
                    extensions.extend(counted.map(|(member, count)| Member {
                        step: member.step,
                        count,
                        len_or_slot: count,
                    }));
                }
            }
        }
        let positions =
            |ends: &[End]| ends.iter().map(|end| u64::from(end.stop - end.position - 1)).sum();
        lists
            .iter()
            .zip(extensions)
            .map(|(ends, members)| ClassCounts::of(members, positions(ends)))
            .collect()
    }
}
