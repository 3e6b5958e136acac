//! Builds the automaton by a parallel depth-first search that scans each distinct id-list once.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use rayon::prelude::*;

use super::automaton::{Automaton, Edge, State, StateId};
use crate::control::{Error, Result};
use crate::layout::{End, Layout};
use crate::memory;
use crate::parallel::{split, with_stack_growth};
use crate::query::{Keep, Query};
use crate::scan::{self, ClassCounts, List, Member};
use crate::search::cost::{CACHE_MISS, HASH_END, LOOKUP};
use crate::search::limits::Usage;
use crate::search::traversal::{Path, Traversal};
use crate::trie::Step;

/// Threads lock one of this many parts of the state table.
const SHARD_COUNT: usize = 64;
/// The states that a shard adds between two reports to the tracker.
const STATE_BATCH: usize = 32;
/// The sizes in the table and in the finished automaton, with spare capacity.
const BYTES_PER_STATE: usize = 160;
const BYTES_PER_EDGE: usize = 3 * size_of::<Edge>();

/// Children are expanded in parallel near the root, and wherever they have this many ends.
const PARALLEL_ENDS: usize = 1024;
const PARALLEL_DEPTH: u32 = 6;
/// A narrower class is not searched for members that a fallback can replace.
const MIN_FALLBACK_MEMBERS: usize = 32;

/// With more states than this for each merging edge, enumeration is faster.
const MAX_STATES_PER_MERGE: i64 = 10;

/// A 128-bit hash of an id-list and of the parts of a pattern that restrict its extensions.
type StateKey = [u64; 2];

#[derive(Default)]
struct Shard {
    indexes: HashMap<StateKey, u32>,
    states: Vec<State>,
    edges: Vec<Edge>,
    reported_bytes: usize,
}

struct Builder<'a> {
    traversal: &'a Traversal<'a>,
    shards: Vec<Mutex<Shard>>,
    hashers: [RandomState; 2],
    /// Whether the limit can be reached. The size of the last element is then part of a state.
    has_max_size: bool,
    has_max_length: bool,
    /// Whether an extension may be omitted if an insertion before it gives the same id-list.
    uses_fallbacks: bool,
    has_starts_with: bool,
    trial_end: u64,
    /// Rises for each edge that merges patterns, and falls for each that adds a state.
    merge_score: AtomicI64,
}

/// Once the work of the call exceeds `trial_end`, fails with `Abandoned` if few patterns merge.
pub fn build_automaton(traversal: &Traversal, query: &Query, trial_end: u64) -> Result<Automaton> {
    let layout = traversal.layout;
    let has_max_length = traversal.max_length != u32::MAX;
    let builder = Builder {
        traversal,
        shards: (0..SHARD_COUNT).map(|_| Mutex::default()).collect(),
        hashers: Default::default(),
        has_max_size: traversal.max_size < layout.compute_max_event_size(),
        has_max_length,
        uses_fallbacks: query.keep != Keep::Generator
            && !(has_max_length || query.constraints.has_step_limit() || layout.has_window()),
        has_starts_with: query.filters.starts_with.is_some(),
        trial_end,
        merge_score: AtomicI64::new(0),
    };
    let mut path = Path::default();
    path.count = layout.count_nonempty_sequences();
    let (root, _) = builder.insert_state(&path, &[])?;
    builder.expand_state(root, &path, None)?;
    Ok(builder.finish(root))
}

impl Builder<'_> {
    fn lock_shard(&self, index: usize) -> MutexGuard<'_, Shard> {
        self.shards[index % SHARD_COUNT].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state of `path`, and whether the caller must expand it.
    fn insert_state(&self, path: &Path, ends: &[End]) -> Result<(StateId, bool)> {
        let mut hashers = self.hashers.each_ref().map(RandomState::build_hasher);
        for hasher in &mut hashers {
            (path.filter_state, if self.has_max_size { path.size } else { 0 }).hash(hasher);
        }
        for end in ends {
            let bits = u64::from(end.stop) << 32 | u64::from(end.position);
            hashers.iter_mut().for_each(|hasher| hasher.write_u64(bits));
        }
        let key: StateKey = hashers.map(|hasher| hasher.finish());
        let tracker = &self.traversal.tracker;
        tracker.add_work(8 * CACHE_MISS + HASH_END * ends.len() as u64)?;

        let shard_index = key[0] as usize % SHARD_COUNT;
        let to_id = |index: u32| StateId(index * SHARD_COUNT as u32 + shard_index as u32);
        let Shard { indexes, states, edges, reported_bytes } = &mut *self.lock_shard(shard_index);
        indexes.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
        let index = match indexes.entry(key) {
            Entry::Vacant(entry) => *entry.insert(states.len() as u32),
            Entry::Occupied(entry) => {
                // A shorter pattern has extensions that `max_length` denied to the earlier one.
                let state = &mut states[*entry.get() as usize];
                let is_shorter = self.has_max_length && path.length < state.min_length;
                state.min_length = state.min_length.min(path.length);
                return Ok((to_id(*entry.get()), is_shorter));
            }
        };
        let passes = path.depth > 0 && self.traversal.passes(path);
        let state =
            State { count: path.count, passes, min_length: path.length, ..State::default() };
        memory::push(states, state);
        if states.len().is_multiple_of(STATE_BATCH) {
            let total = states.len() * BYTES_PER_STATE + edges.len() * BYTES_PER_EDGE;
            let bytes = (total - std::mem::replace(reported_bytes, total)) as i64;
            tracker.add_usage(Usage { examined: STATE_BATCH as u64, bytes, ..Usage::default() })?;
            if states.len().max(edges.len()) >= u32::MAX as usize / SHARD_COUNT - STATE_BATCH {
                tracker.fail(Error::OutOfMemory)?;
            }
        }
        Ok((to_id(index), true))
    }

    fn set_edges(&self, id: StateId, new_edges: &[Edge], fallback: Option<StateId>) -> Result {
        let Shard { states, edges, reported_bytes, .. } = &mut *self.lock_shard(id.0 as usize);
        let state = &mut states[id.0 as usize / SHARD_COUNT];
        // The edges that a shorter pattern of the state found are a superset.
        if new_edges.len() <= state.edge_count as usize {
            return Ok(());
        }
        (state.first_edge, state.edge_count) = (edges.len() as u32, new_edges.len() as u32);
        state.fallback = fallback;
        memory::reserve(edges, new_edges.len());
        edges.extend_from_slice(new_edges);
        if new_edges.len() < 256 {
            return Ok(());
        }
        let bytes = new_edges.len() * BYTES_PER_EDGE;
        *reported_bytes += bytes;
        self.traversal.tracker.add_usage(Usage { bytes: bytes as i64, ..Usage::default() })
    }

    /// Adds the edges of a state and expands the new targets. `ends` is `None` for the root.
    fn expand_state(&self, id: StateId, path: &Path, ends: Option<Cow<[End]>>) -> Result {
        let (traversal, layout) = (self.traversal, self.traversal.layout);
        traversal.check_depth(path)?;
        let list = ends.as_deref().map_or(List::Empty(&layout.starts), List::Ends);
        let uses_fallback = self.uses_fallbacks && (path.depth > 0 || !self.has_starts_with);
        let (members, mut filled, leader, reservation);
        if uses_fallback
            && let Some((member, next_ends)) = find_common_successor(layout, path, list)
        {
            reservation = traversal.tracker.reserve_memory(size_of_val(&next_ends[..]))?;
            (members, filled, leader) = (vec![member], next_ends, Some(member.step));
        } else {
            let mut counts = traversal.count_extensions(path, list)?;
            if counts.members.is_empty()
                || !traversal.can_pass_filters(path, list, &counts.members)?
            {
                return Ok(());
            }
            counts.members.retain(|m| traversal.may_list(&traversal.extend_path(path, m)));
            let is_wide = counts.members.len() >= traversal.kernels.grain(MIN_FALLBACK_MEMBERS);
            leader = if uses_fallback && is_wide {
                traversal.tracker.add_work(LOOKUP * counts.positions)?;
                remove_dominated_members(layout, path, list, &mut counts)
            } else {
                None
            };
            (filled, reservation) = traversal.fill_id_lists(list, &counts)?;
            members = counts.members;
        }
        drop(ends);

        let (mut edges, mut children) = (Vec::with_capacity(members.len()), Vec::new());
        let lists = split(&mut filled, members.iter().map(|member| member.len_or_slot as usize));
        for (member, list) in members.iter().zip(lists) {
            let (child, list) = (traversal.extend_path(path, member), normalize_ends(layout, list));
            let (target, is_new) = self.insert_state(&child, list)?;
            edges.push(Edge { step: member.step, target });
            children.extend(is_new.then_some((target, child, list)));
        }
        let fallback = edges.iter().find(|edge| Some(edge.step) == leader);
        self.set_edges(id, &edges, fallback.map(|edge| edge.target))?;
        let merged_count = edges.len() - children.len() + usize::from(leader.is_some());
        let change = MAX_STATES_PER_MERGE * merged_count as i64 - children.len() as i64;
        if self.merge_score.fetch_add(change, Relaxed) + change < 0
            && traversal.tracker.control.get_work() > self.trial_end
        {
            return traversal.tracker.fail(Error::Abandoned);
        }
        drop((edges, members));

        if let [(target, child, list)] = children[..] {
            // Along an unbranched path, only the newest id-list stays in memory.
            let list = Cow::Owned(memory::collect(list.iter().copied()));
            drop(children);
            drop((filled, reservation));
            return with_stack_growth(|| self.expand_state(target, &child, Some(list)));
        }
        let expand_child = |(target, child, list): &(StateId, Path, &[End])| {
            with_stack_growth(|| self.expand_state(*target, child, Some(Cow::Borrowed(list))))
        };
        let end_count: usize = children.iter().map(|child| child.2.len()).sum();
        let is_shallow = path.depth < PARALLEL_DEPTH && layout.items.len() >= PARALLEL_ENDS;
        if is_shallow || end_count >= traversal.kernels.grain(PARALLEL_ENDS) {
            children.par_iter().with_max_len(1).try_for_each(expand_child)
        } else {
            children.iter().try_for_each(expand_child)
        }
    }

    fn finish(self, root: StateId) -> Automaton {
        let into_shard = |shard: Mutex<Shard>| {
            let shard = shard.into_inner().unwrap_or_else(PoisonError::into_inner);
            (shard.states, shard.edges)
        };
        let shards: Vec<_> = self.shards.into_iter().map(into_shard).collect();
        let max_len = shards.iter().map(|shard| shard.0.len()).max().unwrap_or(0);
        let mut states = memory::repeat(State::default(), max_len * SHARD_COUNT);
        let mut edges = memory::with_capacity(shards.iter().map(|shard| shard.1.len()).sum());
        for (index, (shard_states, shard_edges)) in shards.into_iter().enumerate() {
            for (target, state) in states[index..].iter_mut().step_by(SHARD_COUNT).zip(shard_states)
            {
                *target = State { first_edge: state.first_edge + edges.len() as u32, ..state };
            }
            edges.extend(shard_edges);
        }
        Automaton { root, states, edges }
    }
}

/// Removes the ends that cannot affect an extension, so that more id-lists are equal. Without a
/// step limit or window, these are the ends after a sequence's first that also end their event.
fn normalize_ends<'a>(layout: &Layout, ends: &'a mut [End]) -> &'a [End] {
    if !layout.itemsets || layout.has_step_limit() || layout.has_window() {
        return ends;
    }
    let (mut len, mut sequence) = (0, 0);
    for index in 0..ends.len() {
        let end = ends[index];
        ends[len] = end;
        let is_first = std::mem::replace(&mut sequence, end.stop) != end.stop;
        len += usize::from(is_first | (layout.event_end(end.position) > end.position + 1));
    }
    &ends[..len]
}

/// The extension and its id-list, if one item directly follows every end. All other extensions
/// come after it, so nothing need be scanned.
fn find_common_successor(layout: &Layout, path: &Path, list: List) -> Option<(Member, Vec<End>)> {
    let List::Ends(ends) = list else { return None };
    let get_next_item =
        |end: &End| (end.position + 1 < end.stop).then(|| layout.items[end.position as usize + 1]);
    let item = get_next_item(ends.first()?).filter(|_| layout.is_plain())?;
    ends.iter().all(|end| get_next_item(end) == Some(item)).then(|| {
        let (step, len_or_slot) = (Step::new_element(item), ends.len() as u32);
        let next_ends = ends.iter().map(|end| End { position: end.position + 1, ..*end });
        (Member { step, count: path.count, len_or_slot }, memory::collect(next_ends))
    })
}

/// Finds a *leader*, an item that follows `list` in every sequence, and removes the new elements
/// that never occur before it. Their edges would make the automaton quadratic in a long sequence.
fn remove_dominated_members(
    layout: &Layout,
    path: &Path,
    list: List,
    counts: &mut ClassCounts,
) -> Option<Step> {
    let (members, suffixes) = (&mut counts.members, list.first_reaches(layout));
    let get_item = |position: u32| layout.items[position as usize];
    let find_index = |position| scan::find_member(members, Step::new_element(get_item(position)));
    let is_everywhere = |index: &usize| members[*index].count == path.count;
    let leader = members[suffixes[0].clone().filter_map(find_index).find(is_everywhere)?].step;
    let mut kept: Vec<bool> = members.iter().map(|member| !member.step.is_new_element()).collect();
    for suffix in suffixes {
        let position = suffix.clone().find(|&position| get_item(position) == leader.item())?;
        let after_leader = layout.reach(End { position, stop: suffix.end }).start.min(suffix.end);
        (suffix.start..after_leader).filter_map(find_index).for_each(|index| kept[index] = true);
    }
    let mut kept = kept.into_iter();
    members.retain(|_| kept.next() == Some(true));
    Some(leader)
}
