//! A class joined by scan, and the transition to bitmaps.

use std::borrow::Cow;

use rayon::prelude::*;

use super::candidates::{Siblings, get_sibling_extensions};
use super::cost::{self, Work, prefers_bitmaps, prefers_ranks, prefers_sorting};
use super::output::Output;
use super::traversal::{Path, Traversal, estimate_weight};
use super::{by_bitmap, by_sorting};
use crate::control::Result;
use crate::layout::End;
use crate::parallel::with_stack_growth;
use crate::query::Join;
use crate::ranks::Ranks;
use crate::scan::{self, ClassCounts, List, Member, find_member};
use crate::trie::{Node, Step};

/// Ends to scan, in one class, that are worth sharing among threads.
const PARALLEL_ENDS: usize = 1 << 12;

/// Traverses the whole lattice.
pub fn search_lattice(traversal: &Traversal) -> Result<Vec<Node>> {
    let (root, mut output) = (Path::default(), Output::default());
    let counts = traversal.count_extensions(&root, List::Empty(&traversal.layout.starts))?;
    expand_class(traversal, &root, None, &counts, &|_| None, &mut output)?;
    output.finish(&traversal.tracker)
}

/// Visits the members of `counts`, which extend `path`. `ends` is `None` for the empty pattern.
fn expand_class(
    traversal: &Traversal,
    path: &Path,
    ends: Option<Cow<[End]>>,
    counts: &ClassCounts,
    siblings: Siblings,
    output: &mut Output,
) -> Result {
    let (layout, kernels, members) = (traversal.layout, &traversal.kernels, &counts.members[..]);
    let list = ends.as_deref().map_or(List::Empty(&layout.starts), List::Ends);
    if !traversal.can_pass_filters(path, list, members)? {
        return Ok(());
    }
    if let Some(ahead) = select_bitmap_items(traversal, path, list, counts, siblings)? {
        return by_bitmap::expand_class(traversal, path, list, members, &ahead, siblings, output);
    }
    let (filled, reservation) = traversal.fill_id_lists(list, counts)?;
    let ranks = prefers_ranks(layout, list, counts, kernels)
        .then(|| Ranks::new(layout, &list.first_reaches(layout), members));
    // Along a pattern thousands of elements long, only the newest id-list stays in memory.
    drop(ends);
    let count_member = |(member, ends): (&Member, &[End])| {
        let child = traversal.extend_path(path, member);
        if !traversal.may_list(&child) || uses_sorting(traversal, ends) {
            return Ok(ClassCounts::default());
        }
        let counts = traversal.count_extensions(&child, List::Ends(ends))?;
        reservation.grow(counts.size_in_bytes()).map(|()| counts)
    };
    if let [member] = members {
        let (child, counts) =
            (traversal.extend_path(path, member), count_member((member, &filled))?);
        drop(reservation);
        let siblings = |step| {
            (step == member.step && traversal.may_list(&child)).then_some(&counts.members[..])
        };
        return with_stack_growth(|| {
            visit_member(traversal, &child, Cow::Owned(filled), &counts, &siblings, output)
        });
    }

    let lists: Vec<&[End]> = scan::split_id_lists(&filled, members).collect();
    let child_counts: Vec<ClassCounts> = if let Some(ranks) = ranks {
        let select_ends = |(member, &ends)| {
            let child = traversal.extend_path(path, member);
            let may_grow = traversal.get_allowed_steps(&child).new_element;
            if may_grow && traversal.may_list(&child) { ends } else { &[][..] }
        };
        let lists: Vec<&[End]> = members.iter().zip(&lists).map(select_ends).collect();
        ranks.count(&lists, traversal.min_count, kernels.simd, |end_count, pattern_count| {
            traversal.tracker.add_work(cost::estimate_ranks(end_count, members.len(), kernels))?;
            traversal.tracker.add_work(pattern_count as u64 * cost::SCAN_MEMBER)?;
            reservation.grow(pattern_count * size_of::<Member>())?;
            traversal.add_pending_patterns(pattern_count)
        })?
    } else if filled.len() < kernels.grain(PARALLEL_ENDS) {
        let mut child_counts = Vec::with_capacity(members.len());
        for pair in members.iter().zip(lists.iter().copied()) {
            child_counts.push(count_member(pair)?);
        }
        child_counts
    } else {
        let max_batch = members.len().div_ceil(32 * rayon::current_num_threads());
        let pairs = members.par_iter().zip(lists.par_iter().copied());
        pairs.with_max_len(max_batch).map(count_member).collect::<Result<_>>()?
    };
    let get_children = |index: usize| &child_counts[index].members[..];
    let siblings = |step: Step| {
        let index = find_member(members, step)?;
        let sibling = traversal.extend_path(path, &members[index]);
        traversal.may_list(&sibling).then(|| get_children(index))
    };
    let get_weight = |index| estimate_weight(get_children(index)) + lists[index].len();
    traversal.for_each_member(members.len(), get_weight, output, |index, output| {
        let (child, ends) = (traversal.extend_path(path, &members[index]), lists[index].into());
        visit_member(traversal, &child, ends, &child_counts[index], &siblings, output)
    })
}

#[inline]
fn visit_member(
    traversal: &Traversal,
    path: &Path,
    ends: Cow<[End]>,
    counts: &ClassCounts,
    siblings: Siblings,
    output: &mut Output,
) -> Result {
    traversal.visit_pattern(path, traversal.passes(path), output, |output| {
        if !counts.members.is_empty() {
            expand_class(traversal, path, Some(ends), counts, siblings, output)
        } else if uses_sorting(traversal, &ends) {
            by_sorting::expand_class(traversal, path, &ends, output)
        } else {
            Ok(())
        }
    })
}

/// Whether all extensions of `ends` are found by sorting, and so need no count beforehand.
#[inline]
fn uses_sorting(traversal: &Traversal, ends: &[End]) -> bool {
    traversal.layout.ticks == Some((1, 1)) && prefers_sorting(ends.len(), &traversal.kernels)
}

/// If this class is cheaper in bitmaps, the items after it that a step limit makes them need.
#[inline]
fn select_bitmap_items(
    traversal: &Traversal,
    path: &Path,
    list: List,
    class_counts: &ClassCounts,
    siblings: Siblings,
) -> Result<Option<Vec<Member>>> {
    let (layout, members) = (traversal.layout, &class_counts.members[..]);
    let cheapest = traversal.kernels.join == Join::Cheapest;
    // With few positions, or one for each end, there is nothing for a bitmap to save.
    let is_small =
        class_counts.positions * (members.len() as u64) < 100 || layout.ticks == Some((1, 1));
    if (cheapest && is_small) || (path.depth == 0 && layout.has_window()) {
        return Ok(None);
    }
    let patterns = members.len() as u64;
    let ends = members.iter().map(|member| u64::from(member.len_or_slot)).sum();
    let prefers =
        |work| prefers_bitmaps(work, layout, || traversal.max_shift(), &traversal.kernels);
    let positions_per_end = class_counts.positions / list.len().max(1) as u64;
    let mut work = Work {
        ends,
        positions_per_end,
        positions: class_counts.positions,
        bits: class_counts.hits,
        items: patterns,
        patterns,
        joins: patterns,
    };
    if let List::Empty(_) = list {
        work.positions_per_end = layout.mean_reach();
    }
    if !prefers(work) {
        return Ok(None);
    }
    if !layout.has_step_limit() {
        let tried = |member| {
            get_sibling_extensions(siblings, path, member)
                .map_or(members.len(), |sibling_children| sibling_children.len().min(members.len()))
        };
        work.joins = members.iter().map(tried).sum::<usize>() as u64;
        if layout.has_gaps() || layout.has_window() {
            work.bits = list.suffix_positions(layout);
        }
        return Ok(prefers(work).then(Vec::new));
    }
    work.bits = list.suffix_positions(layout);
    (work.positions, work.joins) = (2 * work.bits, patterns * patterns);
    if !prefers(work) {
        return Ok(None);
    }
    let ahead = match list {
        List::Empty(_) => members.to_vec(),
        List::Ends(ends) => traversal.find_items_ahead(ends)?,
    };
    (work.items, work.joins) = (ahead.len() as u64, patterns * ahead.len() as u64);
    Ok(prefers(work).then_some(ahead))
}
