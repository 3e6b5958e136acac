//! Lists the closed, maximal or generator patterns from the automaton, without reading the data.
//!
//! Each pattern carries its *neighbors*: the states that it reaches with one item inserted or, for
//! generators, deleted. If a neighbor is the pattern's own state, the same change applies to all
//! its extensions at the same count, so the subtree is pruned.

use super::automaton::{Automaton, Distances, Edge, StateId};
use super::builder::build_automaton;
use crate::control::Result;
use crate::memory;
use crate::query::{Keep, Query};
use crate::scan::Member;
use crate::search::cost::{CACHE_MISS, LOOKUP};
use crate::search::output::Output;
use crate::search::traversal::{Path, Traversal};
use crate::trie::Node;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Neighbor {
    /// The index of the edge that leads to the pattern.
    edge: u32,
    state: StateId,
    /// How many elements it has more than the pattern.
    extra_length: u32,
}

/// A pattern in the automaton.
struct Visit<'a> {
    path: &'a Path<'a>,
    state: StateId,
    parent_state: StateId,
    neighbors: &'a [Neighbor],
    /// The count of the longest proper prefix that passes the filters.
    prefix_count: Option<u32>,
}

struct Lister<'a> {
    traversal: &'a Traversal<'a>,
    automaton: &'a Automaton,
    distances: Vec<Option<Distances>>,
    keep: Keep,
    min_length: u32,
    /// Whether elements can be added or removed only at the ends of a pattern.
    is_contiguous: bool,
    /// Whether a neighbor may differ by any number of leading elements.
    compares_suffixes: bool,
}

/// The patterns that `query.keep` selects. The layout of `traversal` has weights.
/// `trial_end` is that of `build_automaton`.
pub fn search_automaton(traversal: &Traversal, query: &Query, trial_end: u64) -> Result<Vec<Node>> {
    let automaton = &build_automaton(traversal, query, trial_end)?;
    let is_contiguous = query.constraints.has_step_limit();
    let lister = Lister {
        traversal,
        automaton,
        distances: automaton.compute_distances(&traversal.tracker)?,
        keep: query.keep,
        min_length: query.filters.min_length,
        is_contiguous,
        compares_suffixes: is_contiguous && query.filters.starts_with.is_some(),
    };
    let (path, state, mut output) = (&Path::default(), automaton.root, Output::default());
    let root = Visit { path, state, parent_state: state, neighbors: &[], prefix_count: None };
    lister.visit_children(&root, &mut output)?;
    output.finish(&traversal.tracker)
}

impl Lister<'_> {
    fn get_distances(&self, id: StateId) -> Distances {
        self.distances[id.0 as usize].expect("the root reaches every state")
    }

    /// Whether `path` is within `max_length` after `extra_length` more elements.
    fn fits(&self, path: &Path, extra_length: u32) -> bool {
        path.length.saturating_add(extra_length) <= self.traversal.max_length
    }

    fn visit_children(&self, parent: &Visit, output: &mut Output) -> Result {
        let (traversal, edges) = (self.traversal, self.automaton.get_edges(parent.state));
        if edges.is_empty() {
            return Ok(());
        }
        let neighbors = self.find_neighbors(parent, edges)?;
        let _reservation = traversal.tracker.reserve_memory(size_of_val(&neighbors[..]))?;
        let passes = self.automaton.get_state(parent.state).passes;
        let prefix_count = passes.then_some(parent.path.count).or(parent.prefix_count);
        let estimate_weight = |index: usize| {
            20 * (1 + self.get_distances(edges[index].target).longest.min(1000) as usize).pow(2)
        };
        traversal.for_each_member(edges.len(), estimate_weight, output, |index, output| {
            let Edge { step, target: state } = edges[index];
            let count = self.automaton.get_state(state).count;
            let path = &traversal.extend_path(parent.path, &Member { step, count, len_or_slot: 0 });
            let find_start = |index| neighbors.partition_point(|n| (n.edge as usize) < index);
            let neighbors = &neighbors[find_start(index)..find_start(index + 1)];
            let child = Visit { path, state, parent_state: parent.state, neighbors, prefix_count };
            if self.can_prune_subtree(&child) {
                return Ok(());
            }
            let is_listed = self.automaton.get_state(state).passes
                && path.length >= self.min_length
                && !self.is_dominated(&child);
            traversal.visit_pattern(path, is_listed, output, |output| {
                self.visit_children(&child, output)
            })
        })
    }

    /// Whether neither the pattern nor any extension can be listed.
    fn can_prune_subtree(&self, visit: &Visit) -> bool {
        let (path, distances) = (visit.path, self.get_distances(visit.state));
        let passes = self.automaton.get_state(visit.state).passes;
        let passing_length = passes.then_some(0).or(distances.passing);
        let is_equivalent = |neighbor: &Neighbor| {
            neighbor.state == visit.state
                && (neighbor.extra_length == 0
                    || self.fits(path, neighbor.extra_length + distances.longest))
        };
        !passing_length.is_some_and(|length| self.fits(path, length))
            || path.length + distances.longest < self.min_length
            || visit.neighbors.iter().any(is_equivalent)
    }

    /// Whether another pattern that passes the filters shows that this one is not kept.
    fn is_dominated(&self, visit: &Visit) -> bool {
        let (path, distances) = (visit.path, self.get_distances(visit.state));
        let fits = |extra_length| self.fits(path, extra_length);
        let dominates = |neighbor: &Neighbor| {
            let state = self.automaton.get_state(neighbor.state);
            state.passes
                && fits(neighbor.extra_length)
                && (self.keep == Keep::Maximal || state.count == path.count)
        };
        let is_dominated_at_end = match self.keep {
            Keep::Generator => visit.prefix_count == Some(path.count),
            Keep::Maximal => distances.passing.is_some_and(fits),
            Keep::Closed | Keep::All => distances.passing_at_count.is_some_and(fits),
        };
        is_dominated_at_end || visit.neighbors.iter().any(dominates)
    }

    /// The neighbors of each child of `parent`, sorted by edge. They differ from the child before
    /// its last item.
    fn find_neighbors(&self, parent: &Visit, edges: &[Edge]) -> Result<Vec<Neighbor>> {
        const NEW: bool = true;
        const SAME: bool = false;
        let (automaton, path, tracker) = (self.automaton, parent.path, &self.traversal.tracker);
        let mut neighbors = Vec::new();
        let mut follow = |kind, source, source_kind, extra_length| {
            if !(self.traversal.layout.itemsets || kind && source_kind) {
                return Ok(());
            }
            let lookups =
                automaton.follow_edges(edges, kind, source, source_kind, |edge, state| {
                    memory::push(
                        &mut neighbors,
                        Neighbor { edge: edge as u32, state, extra_length },
                    );
                });
            tracker.add_work(CACHE_MISS + 2 * LOOKUP * lookups)
        };
        for neighbor in parent.neighbors {
            follow(NEW, neighbor.state, NEW, neighbor.extra_length)?;
            follow(SAME, neighbor.state, SAME, neighbor.extra_length)?;
        }
        if self.keep != Keep::Generator {
            // An only child could be inserted only before itself, which is the same as after
            // itself. Looking for that here would follow a long chain of fallbacks to its end.
            let is_repetition =
                edges.len() == 1 && !self.is_contiguous && !self.traversal.layout.itemsets;
            // Insert the item of a sibling before the child's.
            for &Edge { step, target } in edges {
                if !step.is_new_element() {
                    follow(NEW, target, NEW, 0)?;
                    follow(SAME, target, SAME, 0)?;
                    continue;
                }
                follow(NEW, target, SAME, 0)?;
                if !is_repetition && (!self.is_contiguous || path.depth == 0) {
                    follow(NEW, target, NEW, 1)?;
                }
            }
            if self.compares_suffixes && path.depth == 0 {
                for (id, state) in (0..).map(StateId).zip(&automaton.states) {
                    if id != automaton.root && state.edge_count > 0 {
                        follow(NEW, id, NEW, state.min_length)?;
                    }
                }
            }
        } else if path.depth > 0 {
            // Delete the parent's last item. If it opened an element, the child's item may.
            let opens_element = path.step.is_new_element();
            follow(SAME, parent.parent_state, opens_element, 0)?;
            if !(opens_element && self.is_contiguous) || path.depth == 1 {
                follow(NEW, parent.parent_state, NEW, 0)?;
            }
            if self.compares_suffixes {
                follow(NEW, automaton.root, NEW, 0)?;
            }
        }
        neighbors.sort_unstable();
        neighbors.dedup_by_key(|neighbor| (neighbor.edge, neighbor.state));
        Ok(neighbors)
    }
}
