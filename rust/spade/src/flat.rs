//! A trie's patterns as flat arrays: lists of lists of values.

use std::mem::MaybeUninit;

use rayon::prelude::*;

use crate::memory;
use crate::parallel::{split, split_evenly};
use crate::trie::Trie;

/// The part of each pattern to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// All elements.
    Whole,
    /// All but the last element.
    Antecedent,
    /// The last element.
    Consequent,
}

/// Pattern `p` has the elements `patterns[p]..patterns[p + 1]`, and likewise each element's values.
pub struct Flat<T> {
    /// Offsets into `elements`.
    pub patterns: Vec<i64>,
    /// Offsets into `values`.
    pub elements: Vec<i64>,
    /// The items of all elements.
    pub values: Vec<T>,
}

/// Appends to reserved memory. Zeroing it first would add a third to the time.
struct Writer<'a, T>(&'a mut [MaybeUninit<T>]);

impl<T: Copy> Writer<'_, T> {
    #[inline(always)]
    fn extend(&mut self, values: impl ExactSizeIterator<Item = T>) {
        let targets = self.0.split_off_mut(..values.len()).expect("the length was counted");
        for (target, value) in targets.iter_mut().zip(values) {
            target.write(value);
        }
    }
}

impl Trie {
    /// Writes `part` of each listed pattern, with `values[item]` for each item.
    pub fn flatten<T: Copy + Send + Sync>(&self, values: &[T], part: Part) -> Flat<T> {
        let ranges = split_evenly(self.nodes.len(), 2048, 2);
        let sizes: Vec<[usize; 3]> = (ranges.par_iter())
            .map(|range| {
                let mut size = [0; 3];
                if part == Part::Whole {
                    for node in self.nodes[range.clone()].iter().filter(|node| node.is_listed()) {
                        size = [
                            size[0] + 1,
                            size[1] + node.length() as usize,
                            size[2] + node.depth as usize,
                        ];
                    }
                } else {
                    self.for_each_slice(range.clone(), values, part, |values, ends, _| {
                        size = [size[0] + 1, size[1] + ends.len(), size[2] + values.len()];
                    });
                }
                size
            })
            .collect();
        let mut total = [0; 3];
        let offsets: Vec<_> = (sizes.iter())
            .map(|size| {
                let after = std::array::from_fn(|level| total[level] + size[level]);
                std::mem::replace(&mut total, after)
            })
            .collect();

        let (mut patterns, mut elements) =
            (memory::with_capacity(total[0] + 1), memory::with_capacity(total[1] + 1));
        let mut flat_values = memory::with_capacity(total[2]);
        patterns.push(0);
        elements.push(0);
        let level = |level: usize| sizes.iter().map(move |size| size[level]);
        let buffers = (
            split(patterns.spare_capacity_mut(), level(0)),
            split(elements.spare_capacity_mut(), level(1)),
            split(flat_values.spare_capacity_mut(), level(2)),
        );
        (ranges, offsets, buffers).into_par_iter().for_each(|(range, offset, buffers)| {
            let (mut patterns, mut elements, mut flat) =
                (Writer(buffers.0), Writer(buffers.1), Writer(buffers.2));
            let (mut element, mut value) = (offset[1] as i64, offset[2] as i64);
            self.for_each_slice(range, values, part, |values, ends, start| {
                flat.extend(values.iter().copied());
                elements.extend(ends.iter().map(|&end| value + end - start));
                value += values.len() as i64;
                element += ends.len() as i64;
                patterns.extend(std::iter::once(element));
            });
            assert!(patterns.0.is_empty() && elements.0.is_empty() && flat.0.is_empty());
        });
        // SAFETY: the buffers cover these lengths, and each was checked to be written to its end.
        unsafe {
            patterns.set_len(total[0] + 1);
            elements.set_len(total[1] + 1);
            flat_values.set_len(total[2]);
        }
        Flat { patterns, elements, values: flat_values }
    }

    /// Calls `write` for each listed node with the values of its `part`, where each of their
    /// elements ends in the whole pattern, and where the first starts.
    #[inline(always)]
    fn for_each_slice<T: Copy>(
        &self,
        range: std::ops::Range<usize>,
        values: &[T],
        part: Part,
        mut write: impl FnMut(&[T], &[i64], i64),
    ) {
        let (mut path, mut ends): (Vec<T>, Vec<i64>) = (Vec::new(), Vec::new());
        let ancestors = self.find_ancestors(range.start);
        let indices = ancestors
            .iter()
            .map(|&index| (index as usize, false))
            .chain(range.map(|index| (index, true)));
        for (index, is_in_range) in indices {
            let node = self.nodes[index];
            let (depth, length) = (node.depth as usize, node.length() as usize);
            path.truncate(depth - 1);
            path.push(values[node.step.item() as usize]);
            ends.truncate(length - 1);
            if node.step.is_new_element()
                && let Some(previous) = ends.last_mut()
            {
                *previous = depth as i64 - 1;
            }
            let last_start = ends.last().copied().unwrap_or(0);
            ends.push(depth as i64);
            if is_in_range && node.is_listed() {
                match part {
                    Part::Whole => write(&path, &ends, 0),
                    Part::Antecedent => write(&path[..last_start as usize], &ends[..length - 1], 0),
                    Part::Consequent => {
                        write(&path[last_start as usize..], &ends[length - 1..], last_start)
                    }
                }
            }
        }
    }
}
