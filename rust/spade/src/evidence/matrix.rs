//! The patterns of each sequence, as the rows of a sparse matrix.
//!
//! Each sequence walks the trie alone, with a bit mask of its events for each item. Rows then come
//! out sorted, so no transposition is needed.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::description::iter_set_bits;
use crate::control::{Control, Error, Result};
use crate::database::{Database, ItemId};
use crate::layout::{End, Layout};
use crate::memory;
use crate::parallel::{split, split_groups};
use crate::trie::{Children, Step, Trie};

const NONE: u32 = u32::MAX;
/// A mask of this many words is the widest. Longer sequences are left to `find_occurrences`.
const MAX_WORDS: usize = 32;
/// A node with fewer children than this tests each. One with more may get a look-up table.
const MIN_TABLE_CHILDREN: usize = 8;
/// A look-up table has at most this many entries for each child.
const MAX_TABLE_RATIO: usize = 256;

/// A matrix in compressed sparse row form, with a row for each sequence.
pub struct RowMatches {
    /// Row `r` has the columns `offsets[r]..offsets[r + 1]`.
    pub offsets: Vec<i32>,
    /// The rows of the trie's listed patterns, ascending for each sequence.
    pub columns: Vec<i32>,
}

/// A trie node. The children of a node are adjacent.
#[derive(Clone, Copy)]
struct Vertex {
    step: Step,
    column: u32,
    first_child: u32,
    child_count: u32,
}

struct Matcher<'a> {
    layout: Layout,
    /// The root is last.
    vertices: Vec<Vertex>,
    /// For each vertex, where its table starts in `tables`, or `NONE`.
    table_starts: Vec<u32>,
    /// For each step, the child that it leads to, or `NONE`.
    tables: Vec<u32>,
    control: &'a Control,
}

/// The buffers of one thread for sequences of up to `64 * WORDS` events.
#[derive(Default)]
struct Scratch<const WORDS: usize> {
    /// For each item, the events that hold it. All are zero between sequences.
    item_masks: Vec<[u64; WORDS]>,
    /// For each event, those at which the next element may lie.
    reach_masks: Vec<[u64; WORDS]>,
    distinct_items: Vec<u32>,
    stack: Vec<(u32, [u64; WORDS])>,
}

/// Matches `trie` in each sequence of `db`, where its items have the ids `items`.
///
/// Returns `None` under a window, or if a sequence has more than 2,048 relevant events.
pub fn match_sequences(
    trie: &Trie,
    db: &Database,
    items: &[ItemId],
    max_entries: u32,
    control: &Control,
) -> Result<Option<RowMatches>> {
    let layout = Layout::new(db, items, trie.constraints, None, false);
    let is_too_long = |rows: &[u32]| {
        (rows[1] - rows[0]) as usize > 64 * MAX_WORDS
            && iter_events(&layout, rows[0]..rows[1]).count() > 64 * MAX_WORDS
    };
    if layout.has_window() || layout.starts.windows(2).any(is_too_long) {
        return Ok(None);
    }
    let (matcher, entry_count) = (Matcher::new(trie, layout, control), AtomicU64::new(0));
    let parts = split_groups(&matcher.layout.starts, 1 << 10, 16).into_par_iter().map(|part| {
        matcher.match_part(part, &|count| {
            if entry_count.fetch_add(count, Relaxed) + count > u64::from(max_entries) {
                return Err(Error::TooManyItems(u64::from(max_entries)));
            }
            Ok(())
        })
    });
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let mut offsets = vec![0];
    for part in &parts {
        let base = offsets[offsets.len() - 1];
        offsets.extend(part.offsets.iter().map(|offset| base + offset));
    }
    let mut columns = memory::with_capacity(offsets[offsets.len() - 1] as usize);
    let lengths = parts.iter().map(|part| part.columns.len());
    let targets = split(columns.spare_capacity_mut(), lengths);
    (targets, parts).into_par_iter().for_each(|(target, part)| {
        target.write_copy_of_slice(&part.columns);
    });
    // SAFETY: the parts' lengths sum to the last offset, and each was copied to its target.
    unsafe { columns.set_len(offsets[offsets.len() - 1] as usize) };
    Ok(Some(RowMatches { offsets, columns }))
}

/// The first position of each event among `positions`.
fn iter_events(layout: &Layout, positions: Range<u32>) -> impl Iterator<Item = u32> {
    let is_inside = move |position: &u32| *position < positions.end;
    std::iter::successors(Some(positions.start).filter(is_inside), move |&position| {
        Some(layout.event_end(position)).filter(is_inside)
    })
}

/// The mask of the bits in `range`, which may be reversed.
#[inline]
fn create_mask<const WORDS: usize>(range: Range<u32>) -> [u64; WORDS] {
    std::array::from_fn(|word| {
        let from = |bit: u32| u64::MAX.unbounded_shl(bit.saturating_sub(64 * word as u32));
        from(range.start) & !from(range.end)
    })
}

impl<'a> Matcher<'a> {
    fn new(trie: &Trie, layout: Layout, control: &'a Control) -> Self {
        let (children, node_count) = (Children::new(trie), trie.nodes.len());
        let mut vertex_of_node = vec![0; node_count];
        let root = Vertex { step: Step::default(), column: NONE, first_child: 0, child_count: 0 };
        let mut vertices = memory::repeat(root, node_count + 1);
        let (mut table_starts, mut tables) = (memory::repeat(NONE, node_count + 1), Vec::new());
        let (mut first_child, mut next_column, table_size) = (0, 0, 2 * layout.item_count + 2);
        for node in std::iter::once(Children::ROOT).chain(0..node_count as u32) {
            let index =
                vertex_of_node.get(node as usize).map_or(node_count, |&index| index as usize);
            let (edges, mut vertex) = (children.of(node), root);
            if let Some(node) = trie.nodes.get(node as usize) {
                vertex.step = node.step;
                vertex.column = if node.is_listed() { next_column } else { NONE };
                next_column += u32::from(node.is_listed());
            }
            vertices[index] = Vertex { first_child, child_count: edges.len() as u32, ..vertex };
            if edges.len() >= MIN_TABLE_CHILDREN.max(table_size / MAX_TABLE_RATIO)
                && tables.len() < 1 << 26
            {
                let start = tables.len();
                table_starts[index] = start as u32;
                tables.resize(start + table_size, NONE);
                for (child, (step, _)) in (first_child..).zip(edges) {
                    tables[start + step.index()] = child;
                }
            }
            for &(_, child) in edges {
                vertex_of_node[child as usize] = first_child;
                first_child += 1;
            }
        }
        Self { layout, vertices, table_starts, tables, control }
    }

    /// The offsets of the result omit the leading zero.
    fn match_part(
        &self,
        sequences: Range<usize>,
        add_entries: &(dyn Fn(u64) -> Result + Sync),
    ) -> Result<RowMatches> {
        let mut output = RowMatches { offsets: Vec::new(), columns: Vec::new() };
        let mut scratch: (Scratch<1>, Scratch<2>, Scratch<4>, Scratch<MAX_WORDS>) =
            Default::default();
        let (mut events, mut reported) = (Vec::new(), 0);
        for rows in self.layout.starts[sequences.start..=sequences.end].windows(2) {
            events.clear();
            events.extend(iter_events(&self.layout, rows[0]..rows[1]));
            let columns = &mut output.columns;
            match events.len().div_ceil(64) {
                0 => {}
                1 => self.match_sequence(&events, rows[1], &mut scratch.0, columns),
                2 => self.match_sequence(&events, rows[1], &mut scratch.1, columns),
                3 | 4 => self.match_sequence(&events, rows[1], &mut scratch.2, columns),
                _ => self.match_sequence(&events, rows[1], &mut scratch.3, columns),
            }
            output.offsets.push(columns.len() as i32);
            if columns.len() > reported + (1 << 16) {
                add_entries(
                    (columns.len() - std::mem::replace(&mut reported, columns.len())) as u64,
                )?;
            }
            self.control.check()?;
        }
        add_entries((output.columns.len() - reported) as u64).map(|()| output)
    }

    /// Fills the masks of the sequence that has these `events` and ends at position `stop`.
    fn fill_masks<const WORDS: usize>(
        &self,
        events: &[u32],
        stop: u32,
        scratch: &mut Scratch<WORDS>,
    ) {
        let layout = &self.layout;
        scratch.item_masks.resize(layout.item_count + 1, [0; WORDS]);
        scratch.reach_masks.clear();
        let find_event = |position: u32| {
            if layout.itemsets {
                events.partition_point(|&start| start < position) as u32
            } else {
                position - events[0]
            }
        };
        for (event, &position) in events.iter().enumerate() {
            for &item in &layout.items[position as usize..layout.event_end(position) as usize] {
                let mask = &mut scratch.item_masks[item as usize];
                if *mask == [0; WORDS] {
                    scratch.distinct_items.push(item);
                }
                mask[event / 64] |= 1 << (event % 64);
            }
            let reach = layout.reach(End { position, stop });
            scratch.reach_masks.push(create_mask(find_event(reach.start)..find_event(reach.end)));
        }
        scratch.distinct_items.sort_unstable();
    }

    fn match_sequence<const WORDS: usize>(
        &self,
        events: &[u32],
        stop: u32,
        scratch: &mut Scratch<WORDS>,
        columns: &mut Vec<i32>,
    ) {
        self.fill_masks(events, stop, scratch);
        let Scratch { item_masks, reach_masks, distinct_items, stack } = scratch;
        let (has_step_limit, has_itemsets) = (self.layout.has_step_limit(), self.layout.itemsets);
        let lookup_cost = (distinct_items.len() as u32) << u32::from(has_itemsets);
        // The events at which the current pattern ends, and those of its next element.
        let mut masks = [[0; WORDS], [u64::MAX; WORDS]];
        let (mut index, mut len) = (self.vertices.len() - 1, 0);
        loop {
            let Vertex { first_child, child_count, .. } = self.vertices[index];
            if stack.len() <= len + child_count as usize {
                stack.resize(2 * (len + child_count as usize) + 1, (0, [0; WORDS]));
            }
            // Children are pushed in descending order, without a branch on whether they match.
            let mut push_child = |child: u32, step: Step| {
                let (allowed, present) =
                    (&masks[usize::from(step.is_new_element())], &item_masks[step.item() as usize]);
                let ends: [u64; WORDS] = std::array::from_fn(|word| allowed[word] & present[word]);
                stack[len] = (child, ends);
                len += usize::from(
                    (ends.iter().fold(0, |any, word| any | word) != 0) & (child != NONE),
                );
            };
            if child_count > lookup_cost && self.table_starts[index] != NONE {
                let table = &self.tables[self.table_starts[index] as usize..];
                for &item in distinct_items.iter().rev() {
                    push_child(table[Step::new_element(item).index()], Step::new_element(item));
                    if has_itemsets {
                        push_child(
                            table[Step::same_element(item).index()],
                            Step::same_element(item),
                        );
                    }
                }
            } else {
                let children = first_child..first_child + child_count;
                let vertices = &self.vertices[children.start as usize..children.end as usize];
                children
                    .zip(vertices)
                    .rev()
                    .for_each(|(child, vertex)| push_child(child, vertex.step));
            }

            memory::reserve(columns, len);
            loop {
                let Some(top) = len.checked_sub(1) else {
                    return distinct_items
                        .drain(..)
                        .for_each(|item| item_masks[item as usize] = [0; WORDS]);
                };
                (len, index) = (top, stack[top].0 as usize);
                let vertex = self.vertices[index];
                if vertex.column != NONE {
                    columns.push(vertex.column as i32);
                }
                if vertex.child_count != 0 {
                    break;
                }
            }
            let ends = stack[len].1;
            let mut end_events = (0..WORDS)
                .flat_map(|word| iter_set_bits(ends[word]).map(move |bit| 64 * word + bit));
            let mut reach = reach_masks[end_events.next().expect("the pattern occurs")];
            // Without a step limit, the first end reaches everything that a later one does.
            if has_step_limit {
                for event in end_events {
                    reach
                        .iter_mut()
                        .zip(&reach_masks[event])
                        .for_each(|(word, other)| *word |= other);
                }
            }
            masks = [ends, reach];
        }
    }
}
