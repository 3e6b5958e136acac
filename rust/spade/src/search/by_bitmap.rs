//! A class, and all below it, joined by bitmap.

use rayon::prelude::*;

use super::candidates::{Pairs, Siblings};
use super::cost;
use super::output::Output;
use super::traversal::{Path, Traversal, estimate_weight};
use crate::bitmap::{Matches, Projection, Slots};
use crate::control::Result;
use crate::scan::{List, Member, find_member};

/// Blocks to join, in one class, that are worth sharing among threads.
const PARALLEL_BLOCKS: usize = 1 << 17;

/// Takes over from the scan. Under `max_gap`, `ahead` holds every item that an extension can use.
pub fn expand_class(
    traversal: &Traversal,
    path: &Path,
    list: List,
    members: &[Member],
    ahead: &[Member],
    siblings: Siblings,
    output: &mut Output,
) -> Result {
    let by_item = |members: &[Member]| {
        Vec::from_iter(
            members.iter().map(|&member| Member { len_or_slot: member.step.item(), ..member }),
        )
    };
    let (members, ahead) = (by_item(members), by_item(ahead));
    let mut pairs = generate_pairs(traversal, path, &members, &ahead, siblings);
    if pairs.extensions.is_empty() {
        return traversal.visit_leaves(path, &members, output);
    }
    let slots = pairs.assign_slots(&members, &ahead, traversal.layout.item_count);
    let (projection, matches) =
        Projection::new(traversal.layout, list, &slots, traversal.max_shift(), &traversal.kernels);
    traversal.tracker.add_work(cost::estimate_build(&projection, list, traversal.layout))?;
    let _reservation = traversal.tracker.reserve_memory(projection.size_in_bytes())?;
    let (members, ahead) = renumber_slots(&slots, members, ahead, &mut pairs);
    Class {
        traversal,
        projection: &projection,
        path,
        matches: &matches,
        members: &members,
        ahead: &ahead,
    }
    .expand_class(pairs, output)
}

fn renumber_slots(
    slots: &Slots,
    mut members: Vec<Member>,
    mut ahead: Vec<Member>,
    pairs: &mut Pairs,
) -> (Vec<Member>, Vec<Member>) {
    for all in [&mut members, &mut ahead, &mut pairs.extensions] {
        all.iter_mut().for_each(|member| member.len_or_slot = slots.get(member.len_or_slot));
    }
    (members, ahead)
}

fn generate_pairs(
    traversal: &Traversal,
    path: &Path,
    members: &[Member],
    ahead: &[Member],
    siblings: Siblings,
) -> Pairs {
    if traversal.layout.has_step_limit() {
        Pairs::from_items(traversal, path, members, ahead)
    } else {
        Pairs::among_siblings(traversal, path, members, siblings)
    }
}

#[derive(Clone, Copy)]
struct Class<'a> {
    traversal: &'a Traversal<'a>,
    projection: &'a Projection,
    /// The prefix, and its matches.
    path: &'a Path<'a>,
    matches: &'a Matches,
    members: &'a [Member],
    /// Under `max_gap`, the items that extensions of the prefix can use.
    ahead: &'a [Member],
}

impl Class<'_> {
    fn expand_class(self, mut pairs: Pairs, output: &mut Output) -> Result {
        let Self { traversal, projection, path, matches, members, .. } = self;
        let blocks = pairs.extensions.len() * projection.blocks;
        let work = cost::estimate_joins(projection, members.len(), pairs.extensions.len());
        traversal.tracker.add_work(work)?;
        let bytes = size_of_val(&pairs.extensions[..]) + matches.size_in_bytes();
        let _reservation = traversal.tracker.reserve_memory(bytes)?;
        let mut class = pairs.split_by_member(members);
        let count = |class: &mut [_]| {
            projection.count_pairs(matches, class, traversal.min_count, traversal.tracker.control)
        };
        if blocks < traversal.kernels.grain(PARALLEL_BLOCKS) {
            count(&mut class)?;
        } else {
            class
                .par_chunks_mut(members.len().div_ceil(4 * rayon::current_num_threads()))
                .try_for_each(count)?;
        }
        let children = |index: usize| &*class[index].extensions;
        traversal.add_pending_patterns(class.iter().map(|member| member.extensions.len()).sum())?;

        let siblings = |step| {
            let index = find_member(members, step)?;
            traversal
                .may_list(&traversal.extend_path(path, &members[index]))
                .then(|| children(index))
        };
        traversal.for_each_member(
            members.len(),
            |index| estimate_weight(children(index)),
            output,
            |index, output| {
                let (member, children) = (&members[index], children(index));
                let child = traversal.extend_path(path, member);
                traversal.visit_pattern(&child, traversal.passes(&child), output, |output| {
                    if children.is_empty() {
                        Ok(())
                    } else {
                        self.expand_member(&child, member, children, &siblings, output)
                    }
                })
            },
        )
    }

    /// Expands the class of `member`, in a smaller projection if that is profitable.
    fn expand_member(
        self,
        path: &Path,
        member: &Member,
        members: &[Member],
        siblings: Siblings,
        output: &mut Output,
    ) -> Result {
        let Self { traversal, projection, .. } = self;
        let missing = traversal.count_missing_elements(path);
        let row_count = self.ahead.len() + 2 * missing as usize;
        traversal.tracker.add_work(cost::estimate_joins(projection, 1, row_count))?;
        let extend = || projection.extend(self.matches, member).0;
        let mut matches = traversal.layout.has_step_limit().then(extend);
        let items_ahead = matches
            .as_ref()
            .map(|matches| projection.find_items_ahead(matches, self.ahead, traversal.min_count));
        let (ahead, items) =
            (items_ahead.as_deref().unwrap_or_default(), items_ahead.as_deref().unwrap_or(members));
        if traversal.filter.as_ref().is_some_and(|filter| !filter.may_pass_with(path, items)) {
            return Ok(());
        }
        let mut pairs = generate_pairs(traversal, path, members, ahead, siblings);
        if pairs.extensions.is_empty() {
            return traversal.visit_leaves(path, members, output);
        }
        let matches = &*matches.get_or_insert_with(extend);
        if missing > 2 && projection.count_long_suffixes(matches, missing) < traversal.min_count {
            return Ok(());
        }
        let class = Class { traversal, projection, path, matches, members, ahead };

        let is_profitable = |live_blocks| {
            cost::should_compact(
                projection,
                live_blocks,
                items.len().max(1),
                pairs.extensions.len(),
                &traversal.kernels,
            )
        };
        if !is_profitable(projection.blocks / 4) {
            return class.expand_class(pairs, output);
        }
        let slots = pairs.assign_slots(members, ahead, projection.slots);
        let live = projection.find_live_events(matches, &slots);
        if !is_profitable(live.blocks()) {
            return class.expand_class(pairs, output);
        }
        let (compacted, matches) = projection.compact(matches, &slots, &live, &traversal.kernels);
        traversal.tracker.add_work(cost::estimate_compaction(
            projection,
            slots.count(),
            &traversal.kernels,
        ))?;
        let _reservation = traversal.tracker.reserve_memory(compacted.size_in_bytes())?;
        let (members, ahead) = renumber_slots(&slots, members.to_vec(), ahead.to_vec(), &mut pairs);
        Class {
            projection: &compacted,
            matches: &matches,
            members: &members,
            ahead: &ahead,
            ..class
        }
        .expand_class(pairs, output)
    }
}
