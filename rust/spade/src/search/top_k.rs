//! The highest count that lists at least k patterns.
//!
//! Each trial is an ordinary search that stops soon after k patterns, so a trial that is too low
//! costs little, and the trials bisect the range of counts. All share one budget of work.

use std::cmp::Reverse;

use super::Search;
use super::limits::Limits;
use crate::control::{Error, Result};
use crate::memory;
use crate::query::{Keep, Ties};
use crate::trie::{Node, Trie};

/// The top `k` patterns among those with at least `search.min_count`.
pub(super) fn find_top_patterns(search: Search, k: u64) -> Result<Trie> {
    let floor = search.min_count;
    let mut counts = memory::collect(search.db.counts.iter().copied());
    counts.sort_unstable_by_key(|&count| Reverse(count));
    // The answer lies in `low..high`: `high` lists too few, and a `low` above the floor too many.
    let max_count = counts.first().map_or(floor, |&count| count.max(floor));
    let (mut low, mut high) = (floor, max_count.saturating_add(1));
    // As a first estimate, k patterns are made of about √k items.
    let mut trial =
        counts.get(k.isqrt() as usize).or(counts.last()).map_or(floor, |&count| count.max(floor));
    let listed = k.saturating_mul(8).saturating_add(search.query.kernels.grain(1000) as u64);
    let mut trial_limits = Limits {
        listed: listed.min(search.limits.listed),
        examined: listed.saturating_mul(4),
        ..search.limits
    };
    loop {
        let is_settled = high - low <= 1;
        let result = if is_settled {
            find_final_patterns(Search { min_count: low, ..search }, k, trial_limits)
        } else {
            Search { min_count: trial, limits: trial_limits, ..search }.find_patterns()
        };
        match result {
            Ok(trie) if trie.len() as u64 >= k => {
                return Ok(select_top(trie, k, search.query.ties));
            }
            Ok(trie) if trie.min_count == floor => return Ok(trie),
            // The trial at `low` was abandoned for the patterns that it examined but did not list.
            Ok(trie) if trie.min_count == low => {
                (low, high) = (floor, low);
                trial_limits.examined = trial_limits.examined.saturating_mul(8);
            }
            Ok(trie) => {
                high = trial;
                // The number of patterns grows about as the inverse square of the count.
                let shortfall = (trie.len() as f64 / (2.0 * k as f64)).sqrt().clamp(0.5, 0.9);
                trial = (f64::from(trial) * shortfall) as u32;
            }
            Err(error @ (Error::Cancelled | Error::TooMuchWork(_) | Error::OutOfMemory)) => {
                return Err(error);
            }
            Err(error) if is_settled => return Err(error),
            Err(_) => low = trial,
        }
        if (trial <= low || trial >= high) && high - low > 1 {
            trial = ((u64::from(low) * u64::from(high)).isqrt() as u32).clamp(low + 1, high - 1);
        }
    }
}

/// The search at the final count. If ties are cut, the shortest are kept, so it lists longer ties
/// only until there are `k` patterns: there may be exponentially many.
fn find_final_patterns(mut search: Search, k: u64, trial_limits: Limits) -> Result<Trie> {
    if search.query.ties == Ties::Keep || search.query.keep != Keep::All {
        return search.find_patterns();
    }
    if let Ok(trie) = (Search { limits: trial_limits, ..search }).find_patterns() {
        return Ok(trie);
    }
    search.max_tie_depth = search.query.filters.min_length.max(1);
    loop {
        let trie = search.find_patterns()?;
        let is_final = |node: &&Node| {
            node.is_listed()
                && (node.count > search.min_count || node.depth <= search.max_tie_depth)
        };
        if trie.nodes.iter().filter(is_final).count() as u64 >= k
            || search.max_tie_depth >= search.db.longest
        {
            return Ok(trie);
        }
        search.max_tie_depth += 1 + search.max_tie_depth / 8;
    }
}

/// Keeps the first `k` patterns by descending count, then fewest items, then row.
fn select_top(mut trie: Trie, k: u64, ties: Ties) -> Trie {
    let listed = trie.nodes.iter().filter(|node| node.is_listed());
    let mut ranks = memory::with_capacity(trie.len());
    ranks.extend(listed.zip(0_u32..).map(|(node, row)| (Reverse(node.count), node.depth, row)));
    let last = *ranks.select_nth_unstable(k as usize - 1).1;
    trie.min_count = last.0.0;
    for (node, row) in trie.nodes.iter_mut().filter(|node| node.is_listed()).zip(0..) {
        let is_cut = ties == Ties::Cut && (Reverse(node.count), node.depth, row) > last;
        if is_cut || node.count < trie.min_count {
            node.unlist();
        }
    }
    trie.remove_dead_branches();
    trie
}
