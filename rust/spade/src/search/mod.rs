//! The search of the lattice of prefix classes.
//!
//! A class is the frequent one-item extensions of a pattern. The search is depth first, but counts
//! the extensions of all members before it descends, so that siblings can prune one another.

mod by_bitmap;
mod by_scan;
mod by_sorting;
mod candidates;
pub(crate) mod cost;
mod filter;
pub(crate) mod limits;
pub(crate) mod output;
mod top_k;
pub(crate) mod traversal;

use crate::closure;
use crate::control::{Control, Error, Result};
use crate::database::{Database, ItemId};
use crate::layout::{Extent, Layout};
use crate::query::{Keep, Query};
use crate::trie::Trie;
use limits::{LimitTracker, Limits};
use traversal::{Mode, Traversal};

/// Finds the patterns that `query` asks for. `sort_items` puts item ids in their values' order.
pub fn mine(
    db: &Database,
    query: &Query,
    sort_items: &(dyn Fn(&mut [ItemId]) + Sync),
    control: &Control,
) -> Result<Trie> {
    let search = Search {
        db,
        query,
        sort_items,
        control,
        min_count: query.min_count.max(1),
        limits: Limits::new(query, db.items.len()),
        max_tie_depth: u32::MAX,
    };
    match query.top_k {
        None => search.find_patterns(),
        Some(k) => top_k::find_top_patterns(search, k.max(1)),
    }
}

/// If a failed enumeration had a smaller share of redundant patterns, the automaton would have
/// nearly as many states as there are patterns, and fail more slowly.
const MIN_REDUNDANT_SHARE: f64 = 1.0 / 16.0;

/// The work of one trial of enumeration or of the automaton.
const TRIAL_WORK: u64 = 300_000_000;
const TRIAL_WORK_PER_ROW: u64 = 300;

/// A search at one threshold.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    db: &'a Database,
    query: &'a Query,
    sort_items: &'a (dyn Fn(&mut [ItemId]) + Sync),
    control: &'a Control,
    min_count: u32,
    limits: Limits,
    /// A pattern whose count equals `min_count` is extended only if it has fewer items than this.
    max_tie_depth: u32,
}

impl Search<'_> {
    fn find_patterns(&self) -> Result<Trie> {
        let Self { db, query, min_count, .. } = *self;
        let items = self.select_items();
        let extent = filter::create_extent(db, &query.filters);
        let extent = extent.as_ref().map(|extent| extent as Extent);
        let layout = Layout::new(db, &items, query.constraints, extent, false);
        let setup_work = cost::estimate_setup(db.items.len(), items.len());
        LimitTracker::new(self.limits, self.control).add_work(setup_work)?;
        let trie = Trie {
            nodes: Vec::new(),
            items,
            constraints: query.constraints,
            min_count,
            has_partial_counts: extent.is_some(),
        };
        if query.keep != Keep::All {
            return self.find_condensed_patterns(layout, trie);
        }
        let traversal = Traversal::new(self, &layout, &trie.items, Mode::List);
        Ok(Trie { nodes: by_scan::search_lattice(&traversal)?, ..trie })
    }

    /// The frequent items that are not excluded, in their values' order.
    fn select_items(&self) -> Vec<ItemId> {
        let mut excluded = self.query.filters.exclude.clone();
        excluded.sort_unstable();
        let mut items: Vec<ItemId> = (0..)
            .zip(&self.db.counts)
            .filter_map(|(item, &count)| (count >= self.min_count).then_some(ItemId(item)))
            .filter(|item| excluded.binary_search(item).is_err())
            .collect();
        (self.sort_items)(&mut items);
        items
    }

    /// Fills `trie` with the closed, maximal or generator patterns.
    ///
    /// Enumeration costs far less for each pattern, and the automaton may have far fewer states
    /// than there are patterns. Each gets a short trial before the other runs to the end.
    fn find_condensed_patterns(&self, layout: Layout, trie: Trie) -> Result<Trie> {
        let trial_work =
            (TRIAL_WORK + TRIAL_WORK_PER_ROW * layout.items.len() as u64).min(self.limits.work / 8);
        let get_trial_end =
            || self.control.get_work() + self.query.kernels.grain(trial_work as usize) as u64;
        let search_automaton = |trial_end| {
            let layout = layout.merge_duplicates();
            let traversal = Traversal::new(self, &layout, &trie.items, Mode::Automaton);
            let nodes = closure::search_automaton(&traversal, self.query, trial_end)?;
            Ok(Trie { nodes, ..trie.clone() })
        };
        if self.query.kernels.always_prune {
            return search_automaton(u64::MAX);
        }
        let limits = Limits { work: get_trial_end().min(self.limits.work), ..self.limits };
        let mut result = Search { limits, ..*self }.enumerate_patterns(&layout, &trie);
        if let Err(Error::TooMuchWork(_) | Error::TooMuchMemory(_)) = result {
            result = match search_automaton(get_trial_end()) {
                Err(Error::Abandoned) => self.enumerate_patterns(&layout, &trie),
                result => return result,
            };
        }
        result?.map_or_else(|| search_automaton(u64::MAX), Ok)
    }

    /// Lists the frequent patterns and compares them. `None` means that too many are redundant.
    fn enumerate_patterns(&self, layout: &Layout, empty: &Trie) -> Result<Option<Trie>> {
        let traversal = Traversal::new(self, layout, &empty.items, Mode::Enumerate);
        let mut trie = match by_scan::search_lattice(&traversal) {
            Ok(nodes) => Trie { nodes, ..empty.clone() },
            Err(Error::Abandoned | Error::TooMuchMemory(_))
                if traversal.has_long_pattern()
                    || traversal.tracker.get_redundant_share() >= MIN_REDUNDANT_SHARE =>
            {
                return Ok(None);
            }
            Err(Error::Abandoned) if self.limits.examined == u64::MAX => return Ok(None),
            Err(error) => return Err(error),
        };
        // A finished enumeration is compared under the full budget, even in a trial.
        let tracker = LimitTracker::new(Limits::new(self.query, self.db.items.len()), self.control);
        closure::unlist_dominated(&mut trie, self.query, &tracker)?;
        let listed = trie.nodes.iter().filter(|node| node.is_listed());
        let item_count = listed.map(|node| u64::from(node.depth)).sum();
        self.limits.check_result(trie.len() as u64, item_count).map(|()| Some(trie))
    }
}
