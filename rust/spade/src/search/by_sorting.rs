//! Short id-lists where each step goes to the very next position, as along a chain of narrators.
//!
//! Every end then has one successor, so a class is its ends sorted by that item: an in-place
//! string sort, without the counters and new lists that cost a scan more than the ends do.

use super::output::Output;
use super::traversal::{Path, Traversal};
use crate::control::Result;
use crate::layout::End;
use crate::parallel::with_stack_growth;
use crate::scan::Member;
use crate::trie::Step;

/// Visits every extension of `path`, which ends at `ends`.
pub fn expand_class(
    traversal: &Traversal,
    path: &Path,
    ends: &[End],
    output: &mut Output,
) -> Result {
    let mut keys: Vec<u64> = (0..ends.len() as u64).collect();
    Sorter { traversal, ends }.expand_class(path, 1, &mut keys, output)
}

struct Sorter<'a> {
    traversal: &'a Traversal<'a>,
    ends: &'a [End],
}

impl Sorter<'_> {
    /// A key is the index of an end in its low half, and the item `distance` after it in its high.
    fn expand_class(
        &self,
        path: &Path,
        distance: u32,
        keys: &mut [u64],
        output: &mut Output,
    ) -> Result {
        let (traversal, end) = (self.traversal, |key: u64| self.ends[key as u32 as usize]);
        if !traversal.may_list(path) || !traversal.get_allowed_steps(path).new_element {
            return Ok(());
        }
        traversal.tracker.add_work(super::cost::SORT_END * keys.len() as u64)?;
        let (items, filler) = (&traversal.layout.items[..], traversal.layout.item_count as u32);
        for key in keys.iter_mut() {
            let End { position, stop } = end(*key);
            let item = items[(position + distance).min(stop - 1) as usize];
            *key = u64::from(std::hint::select_unpredictable(
                position + distance < stop,
                item,
                filler,
            )) << 32
                | u64::from(*key as u32);
        }
        if !keys.is_sorted() {
            keys.sort_unstable();
        }
        for keys in keys
            .chunk_by_mut(|a, b| a >> 32 == b >> 32)
            .filter(|keys| keys.len() >= traversal.min_count as usize)
        {
            let item = (keys[0] >> 32) as u32;
            if item == filler {
                break;
            }
            let count =
                1 + keys.windows(2).filter(|pair| end(pair[0]).stop != end(pair[1]).stop).count()
                    as u32;
            if count >= traversal.min_count {
                let child = traversal.extend_path(
                    path,
                    &Member { step: Step::new_element(item), count, len_or_slot: 0 },
                );
                traversal.visit_pattern(&child, traversal.passes(&child), output, |output| {
                    let mut below = || self.expand_class(&child, distance + 1, keys, output);
                    if distance.is_multiple_of(64) { with_stack_growth(below) } else { below() }
                })?;
            }
        }
        Ok(())
    }
}
