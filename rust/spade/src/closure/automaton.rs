//! An acyclic automaton that accepts the frequent patterns.
//!
//! Patterns with one id-list and one filter state have the same extensions at the same counts, so
//! they share a state. An event log with billions of frequent patterns may have a few thousand.

use crate::control::Result;
use crate::memory;
use crate::parallel::with_stack_growth;
use crate::search::cost::CACHE_MISS;
use crate::search::limits::LimitTracker;
use crate::trie::Step;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateId(pub u32);

#[derive(Clone, Copy)]
pub struct Edge {
    pub step: Step,
    pub target: StateId,
}

#[derive(Clone, Copy, Default)]
pub struct State {
    /// The count of its patterns. It is 0 for an unused id.
    pub count: u32,
    /// Whether its patterns pass the filters on items.
    pub passes: bool,
    /// The number of elements of its shortest pattern. Exact only if `max_length` binds.
    pub min_length: u32,
    pub first_edge: u32,
    pub edge_count: u32,
    /// A new element without an edge here leads to the same id-list as it does from this child.
    pub fallback: Option<StateId>,
}

/// What lies below a state, measured in elements.
#[derive(Clone, Copy)]
pub struct Distances {
    /// The length of the longest extension.
    pub longest: u32,
    /// The length of the shortest extension that passes the filters, if there is one.
    pub passing: Option<u32>,
    /// The same among the extensions that have the state's count.
    pub passing_at_count: Option<u32>,
}

pub struct Automaton {
    pub root: StateId,
    pub states: Vec<State>,
    /// The edges of each state, sorted by step.
    pub edges: Vec<Edge>,
}

impl Automaton {
    #[inline]
    pub fn get_state(&self, id: StateId) -> &State {
        &self.states[id.0 as usize]
    }

    #[inline]
    pub fn get_edges(&self, id: StateId) -> &[Edge] {
        let state = self.get_state(id);
        &self.edges[state.first_edge as usize..][..state.edge_count as usize]
    }

    /// For each of `edges` whose kind is `is_new_element`, follows its item from `source` as a
    /// step of the kind `as_new_element`, and calls `visit` with its index and the target.
    /// Returns the number of look-ups.
    #[inline]
    pub fn follow_edges(
        &self,
        edges: &[Edge],
        is_new_element: bool,
        source: StateId,
        as_new_element: bool,
        mut visit: impl FnMut(usize, StateId),
    ) -> u64 {
        let find_edge = |edges: &[Edge], edge: &Edge, new_element| {
            edges.binary_search_by_key(&Step::new(edge.step.item(), new_element), |e| e.step).ok()
        };
        let source_edges = self.get_edges(source);
        let get_fallback = |id| self.get_state(id).fallback.filter(|_| as_new_element);
        if source_edges.len() < edges.len() && get_fallback(source).is_none() {
            for edge in source_edges.iter().filter(|e| e.step.is_new_element() == as_new_element) {
                if let Some(index) = find_edge(edges, edge, is_new_element) {
                    visit(index, edge.target);
                }
            }
            return source_edges.len() as u64;
        }
        let mut lookup_count = 0;
        for (index, edge) in edges.iter().enumerate() {
            let mut next = (edge.step.is_new_element() == is_new_element).then_some(source);
            while let Some(id) = next {
                lookup_count += 1;
                let source_edges = self.get_edges(id);
                if let Some(matching) = find_edge(source_edges, edge, as_new_element) {
                    visit(index, source_edges[matching].target);
                    break;
                }
                next = get_fallback(id);
            }
        }
        lookup_count
    }

    /// The distances of each state that the root reaches, by id.
    pub fn compute_distances(&self, tracker: &LimitTracker) -> Result<Vec<Option<Distances>>> {
        let mut all = memory::repeat(None, self.states.len());
        self.fill_distances(self.root, &mut all, tracker).map(|_| all)
    }

    fn fill_distances(
        &self,
        id: StateId,
        all: &mut [Option<Distances>],
        tracker: &LimitTracker,
    ) -> Result<Distances> {
        if let Some(distances) = all[id.0 as usize] {
            return Ok(distances);
        }
        let mut distances = Distances { longest: 0, passing: None, passing_at_count: None };
        tracker.add_work(3 * CACHE_MISS * u64::from(self.get_state(id).edge_count))?;
        for edge in self.get_edges(id) {
            let below = with_stack_growth(|| self.fill_distances(edge.target, all, tracker))?;
            let (child, step) =
                (self.get_state(edge.target), u32::from(edge.step.is_new_element()));
            let shorten = |shortest: Option<u32>, below: Option<u32>| {
                let through_child = child.passes.then_some(0).or(below).map(|rest| step + rest);
                shortest.into_iter().chain(through_child).min()
            };
            distances.longest = distances.longest.max(step + below.longest);
            distances.passing = shorten(distances.passing, below.passing);
            if child.count == self.get_state(id).count {
                distances.passing_at_count =
                    shorten(distances.passing_at_count, below.passing_at_count);
            }
        }
        all[id.0 as usize] = Some(distances);
        Ok(distances)
    }
}
