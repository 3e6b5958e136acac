//! Counting known patterns in a database.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::TrieBuilder;
use super::scanner::TrieScanner;
use crate::bitmap::{Matches, Projection, Slots, max_shift};
use crate::control::{Control, Result};
use crate::database::{Database, ItemId};
use crate::layout::Layout;
use crate::parallel::with_stack_growth;
use crate::query::{Constraints, Kernels};
use crate::scan::{List, Member};
use crate::search::cost::{Work, prefers_bitmaps};
use crate::trie::{Children, Step, Trie};

/// The patterns of `trie` with their counts in `db`, where its items have the ids `items`.
pub fn recount(
    trie: &Trie,
    db: &Database,
    items: Vec<ItemId>,
    kernels: Kernels,
    control: &Control,
) -> Result<Trie> {
    let layout = Layout::new(db, &items, trie.constraints, None, false);
    let mut counts_before = vec![0; trie.nodes.len() + 1];
    for (index, node) in trie.nodes.iter().enumerate() {
        counts_before[index + 1] = counts_before[index] + u64::from(node.count.max(1));
    }
    let recount = Recount {
        max_shift: max_shift(&layout),
        scanner: TrieScanner { trie, children: Children::new(trie), layout, kernels, control },
        counts: trie.nodes.iter().map(|_| AtomicU32::new(0)).collect(),
        counts_before,
    };
    recount.count_by_scan(Children::ROOT, List::Empty(&recount.scanner.layout.starts))?;
    let mut nodes = trie.nodes.clone();
    nodes.iter_mut().zip(recount.counts).for_each(|(node, count)| node.count = count.into_inner());
    Ok(Trie { nodes, items, has_partial_counts: false, ..*trie })
}

/// The count of one pattern. Its elements hold the database's item ids, and none is empty.
pub fn count_pattern(
    db: &Database,
    elements: &[Vec<ItemId>],
    constraints: Constraints,
    control: &Control,
) -> Result<u32> {
    let mut items = elements.concat();
    items.sort_unstable();
    items.dedup();
    let mut builder = TrieBuilder::default();
    builder.add_pattern(elements.iter().flat_map(|element| {
        let ranks = (0..).zip(&items).filter(|(_, item)| element.contains(item));
        ranks.enumerate().map(|(index, (rank, _))| (rank, index == 0))
    }));
    let (trie, _) = builder.build(&items, constraints);
    Ok(recount(&trie, db, items, Kernels::default(), control)?.counts().sum())
}

struct Recount<'a> {
    scanner: TrieScanner<'a>,
    max_shift: usize,
    counts: Vec<AtomicU32>,
    /// Running sums of the old counts, from which the work below a node is estimated.
    counts_before: Vec<u64>,
}

impl Recount<'_> {
    /// The nodes below `node`.
    fn find_descendants(&self, node: u32) -> Range<usize> {
        let mut last = node;
        while let Some(&(_, child)) = self.scanner.children.of(last).last() {
            last = child;
        }
        node.wrapping_add(1) as usize..last.wrapping_add(1) as usize
    }

    fn count_by_scan(&self, node: u32, list: List) -> Result {
        let scanner = &self.scanner;
        if let Some(slots) = self.choose_bitmap_slots(node, list) {
            let (projection, matches) =
                Projection::new(&scanner.layout, list, &slots, self.max_shift, &scanner.kernels);
            return self.count_by_bitmap(node, &projection, &matches, &slots);
        }
        let mut class_counts = scanner.count(node, list)?;
        class_counts.members.retain(|member| {
            scanner.children.find(node, member.step).is_some_and(|child| {
                self.counts[child as usize].store(member.count, Relaxed);
                !scanner.children.of(child).is_empty()
            })
        });
        scanner.for_each_member(node, list, &class_counts, |child, ends| {
            self.count_by_scan(child, List::Ends(ends))
        })
    }

    fn choose_bitmap_slots(&self, node: u32, list: List) -> Option<Slots> {
        let TrieScanner { trie, layout, kernels, .. } = &self.scanner;
        let List::Ends(ends) = list else { return None };
        if layout.ticks == Some((1, 1)) || self.scanner.children.of(node).len() < kernels.grain(3) {
            return None;
        }
        let below = self.find_descendants(node);
        let old_counts = self.counts_before[below.end] - self.counts_before[below.start];
        let (positions, nodes) = (list.suffix_positions(layout), below.len() as u64);
        let reach = ends.iter().map(|&end| layout.reach(end).len() as u64).sum::<u64>();
        let mut work = Work {
            // Only nodes with children are scanned, which is about a third of them.
            ends: old_counts.saturating_mul(ends.len() as u64)
                / u64::from(trie.nodes[node as usize].count.max(1))
                / 3,
            positions_per_end: reach / ends.len() as u64,
            positions,
            bits: positions,
            items: 1,
            patterns: nodes / 3,
            joins: nodes,
        };
        if !prefers_bitmaps(work, layout, || self.max_shift, kernels) {
            return None;
        }
        let slots =
            Slots::new(layout.item_count, trie.nodes[below].iter().map(|node| node.step.item()));
        work.items = slots.count() as u64;
        prefers_bitmaps(work, layout, || self.max_shift, kernels).then_some(slots)
    }

    fn count_by_bitmap(
        &self,
        node: u32,
        projection: &Projection,
        matches: &Matches,
        slots: &Slots,
    ) -> Result {
        self.scanner.control.check()?;
        let visit = |&(step, child): &(Step, u32)| {
            let member = Member { step, count: 0, len_or_slot: slots.get(step.item()) };
            if !step.is_new_element() && !self.scanner.layout.itemsets {
                return Ok(());
            }
            if self.scanner.children.of(child).is_empty() {
                self.counts[child as usize].store(projection.count(matches, &member), Relaxed);
                return Ok(());
            }
            let (matches, count) = projection.extend(matches, &member);
            self.counts[child as usize].store(count, Relaxed);
            if count == 0 {
                Ok(())
            } else {
                with_stack_growth(|| self.count_by_bitmap(child, projection, &matches, slots))
            }
        };
        let children = self.scanner.children.of(node);
        if children.len() > 1
            && self.find_descendants(node).len() * projection.blocks
                > self.scanner.kernels.grain(1 << 16)
        {
            children.par_iter().with_max_len(1).try_for_each(visit)
        } else {
            children.iter().try_for_each(visit)
        }
    }
}
