//! Where each pattern occurs: in every sequence, the match that ends first.

use std::sync::Mutex;

use super::scanner::TrieScanner;
use crate::control::{Control, Result};
use crate::database::Database;
use crate::layout::{End, Layout};
use crate::memory;
use crate::query::Kernels;
use crate::scan::List;
use crate::trie::{Children, Trie};

/// A row for each listed pattern and each of its sequences, in that order.
pub struct Occurrences {
    /// The pattern of each row.
    pub patterns: Vec<u32>,
    /// The sequence index of each row.
    pub sequences: Vec<u32>,
    /// Row `r` has the times `offsets[r]..offsets[r + 1]`, one for each element.
    pub offsets: Vec<i64>,
    /// The times of all rows.
    pub times: Vec<i64>,
}

/// One pattern's share of the output.
struct OutputSlices<'a> {
    row: u32,
    first_time: usize,
    patterns: &'a mut [u32],
    sequences: &'a mut [u32],
    offsets: &'a mut [i64],
    times: &'a mut [i64],
}

/// The id-list of a pattern's element, and those of the elements before it.
struct ListChain<'a> {
    ends: &'a [End],
    before: Option<&'a ListChain<'a>>,
}

/// The occurrences of a trie's listed patterns in `db`, from which their counts must come.
/// `rows` gives the number by which each is known.
pub fn find_occurrences(
    trie: &Trie,
    rows: &[u32],
    db: &Database,
    kernels: Kernels,
    control: &Control,
) -> Result<Occurrences> {
    let listed = || trie.nodes.iter().filter(|node| node.is_listed());
    let len = listed().map(|node| node.count as usize).sum();
    let mut result = Occurrences {
        patterns: memory::zeros(len),
        sequences: memory::zeros(len),
        offsets: memory::zeros(len + 1),
        times: memory::zeros(
            listed().map(|node| node.count as usize * node.length() as usize).sum(),
        ),
    };
    let mut rest = (
        &mut result.patterns[..],
        &mut result.sequences[..],
        &mut result.offsets[1..],
        &mut result.times[..],
    );
    let (mut rows, mut first_time) = (rows.iter(), 0);
    let output_slices = trie.nodes.iter().map(|node| {
        let row = *node.is_listed().then(|| rows.next())??;
        let (count, times) = (node.count as usize, node.count as usize * node.length() as usize);
        first_time += times;
        Some(Mutex::new(OutputSlices {
            row,
            first_time: first_time - times,
            patterns: rest.0.split_off_mut(..count)?,
            sequences: rest.1.split_off_mut(..count)?,
            offsets: rest.2.split_off_mut(..count)?,
            times: rest.3.split_off_mut(..times)?,
        }))
    });
    let layout = Layout::new(db, &trie.items, trie.constraints, None, true);
    let sequence_of_position = (0..)
        .zip(layout.starts.windows(2))
        .flat_map(|(number, rows)| (rows[0]..rows[1]).map(move |_| number))
        .collect();
    let search = Search {
        scanner: TrieScanner { trie, children: Children::new(trie), layout, kernels, control },
        output_slices: output_slices.collect(),
        sequence_of_position,
    };
    search.visit_children(Children::ROOT, None)?;
    drop(search);
    Ok(result)
}

struct Search<'a> {
    scanner: TrieScanner<'a>,
    output_slices: Vec<Option<Mutex<OutputSlices<'a>>>>,
    sequence_of_position: Vec<u32>,
}

impl Search<'_> {
    fn visit_children(&self, node: u32, chain: Option<&ListChain>) -> Result {
        let scanner = &self.scanner;
        if scanner.children.of(node).is_empty() {
            return Ok(());
        }
        let list =
            chain.map_or(List::Empty(&scanner.layout.starts), |chain| List::Ends(chain.ends));
        scanner.for_each_member(node, list, &scanner.count(node, list)?, |child, ends| {
            let new_element = scanner.trie.nodes[child as usize].step.is_new_element();
            let chain = ListChain {
                ends,
                before: if new_element { chain } else { chain.and_then(|chain| chain.before) },
            };
            if let Some(slices) = &self.output_slices[child as usize] {
                self.write_rows(&chain, &mut slices.lock().expect("one thread visits a node"));
            }
            self.visit_children(child, Some(&chain))
        })
    }

    /// From each sequence's first end, goes back by the earliest end that can lead to it.
    fn write_rows(&self, chain: &ListChain, slices: &mut OutputSlices) {
        let layout = &self.scanner.layout;
        let mut lists: Vec<&[End]> = std::iter::successors(chain.before, |chain| chain.before)
            .map(|chain| chain.ends)
            .collect();
        let length = lists.len() + 1;
        slices.patterns.fill(slices.row);
        let rows = slices
            .sequences
            .iter_mut()
            .zip(slices.offsets.iter_mut())
            .zip(slices.times.chunks_mut(length));
        for (index, (((sequence, offset), times), ends)) in
            rows.zip(layout.group_by_sequence(chain.ends)).enumerate()
        {
            let (last, mut position) = (ends[0].position, ends[0].position);
            *sequence = self.sequence_of_position[last as usize];
            *offset = (slices.first_time + (index + 1) * length) as i64;
            times[length - 1] = layout.times[last as usize];
            for (time, list) in times[..length - 1].iter_mut().rev().zip(&mut lists) {
                skip_while(list, |&end| end.stop <= last || layout.reach(end).end <= position);
                position = list[0].position;
                *time = layout.times[position as usize];
            }
        }
    }
}

/// Drops the leading ends that satisfy `is_skipped`, in time that grows with the logarithm of their number.
#[inline]
fn skip_while(list: &mut &[End], is_skipped: impl Fn(&End) -> bool) {
    let mut stride = 8;
    while list.get(stride).is_some_and(&is_skipped) {
        *list = &list[stride..];
        stride *= 2;
    }
    *list = &list[list[..stride.min(list.len())].partition_point(is_skipped)..];
}
