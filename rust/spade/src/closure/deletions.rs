//! Closed, maximal and generator patterns in a trie of all frequent patterns that pass the filters.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::control::Result;
use crate::memory;
use crate::parallel::split_evenly;
use crate::query::{Keep, Query};
use crate::search::cost::LOOKUP;
use crate::search::limits::LimitTracker;
use crate::trie::{Children, Node, Step, Trie};

/// A node on the path from the root.
#[derive(Clone)]
struct Level {
    node: u32,
    /// The entries of the deletion stack that hold its pattern without one item. The last is its
    /// parent. Each other is derived from the same deletion in the parent, by one look-up.
    deletions: Range<usize>,
    /// The deepest listed node down to this one.
    last_listed: Option<u32>,
}

/// Unlists the patterns that `query.keep` or `min_length` rejects.
pub fn unlist_dominated(trie: &mut Trie, query: &Query, tracker: &LimitTracker) -> Result {
    let (nodes, children) = (&trie.nodes[..], &Children::new(trie));
    let is_contiguous = trie.constraints.has_step_limit();
    let compares_suffixes = is_contiguous && query.filters.starts_with.is_some();
    let dominated = memory::collect(nodes.iter().map(|_| AtomicBool::new(false)));
    let compare = |larger: u32, smaller: u32| {
        let Some(node) = nodes.get(smaller as usize).filter(|node| node.is_listed()) else {
            return;
        };
        if query.keep == Keep::Maximal || node.count == nodes[larger as usize].count {
            let index = if query.keep == Keep::Generator { larger } else { smaller };
            dominated[index as usize].store(true, Relaxed);
        }
    };
    split_evenly(nodes.len(), 1024, 8).into_par_iter().try_for_each(|part| {
        let (mut stack, mut path) = (Vec::<u32>::new(), Vec::<Level>::new());
        let root = Level { node: Children::ROOT, deletions: 0..0, last_listed: None };
        let indexes = part.start as u32..part.end as u32;
        for index in trie.find_ancestors(part.start).into_iter().chain(indexes) {
            let node = nodes[index as usize];
            path.truncate(node.depth as usize - 1);
            let parent = path.last().unwrap_or(&root).clone();
            tracker.add_work(LOOKUP * (1 + parent.deletions.len() as u64))?;
            stack.truncate(parent.deletions.end);
            for entry in parent.deletions.clone() {
                let (source, mut step) = (stack[entry], node.step);
                if entry + 1 == parent.deletions.end
                    && nodes[parent.node as usize].step.is_new_element()
                {
                    // The deleted item opened an element. This item opens it, or it is removed.
                    if step.is_new_element() && is_contiguous && source != Children::ROOT {
                        continue;
                    }
                    step = Step::new_element(step.item());
                }
                stack.extend(children.find(source, step));
            }
            let last_listed = node.is_listed().then_some(index).or(parent.last_listed);
            let deletions = parent.deletions.end..stack.len() + 1;
            path.push(Level { node: index, deletions, last_listed });
            if node.is_listed() {
                let suffix = compares_suffixes.then(|| find_listed_suffix(nodes, children, &path));
                let others = parent.last_listed.into_iter().chain(suffix.flatten());
                let deletions = stack[parent.deletions.end..].iter().copied();
                deletions.chain(others).for_each(|smaller| compare(index, smaller));
                tracker.add_work(LOOKUP * u64::from(compares_suffixes) * u64::from(node.depth))?;
            }
            stack.push(parent.node);
        }
        Ok(())
    })?;
    for (node, dominated) in trie.nodes.iter_mut().zip(dominated) {
        if dominated.into_inner() || node.length() < query.filters.min_length {
            node.unlist();
        }
    }
    trie.remove_dead_branches();
    Ok(())
}

/// The longest listed pattern that is `path` without one or more leading elements.
fn find_listed_suffix(nodes: &[Node], children: &Children, path: &[Level]) -> Option<u32> {
    let get_step = |level: &Level| nodes[level.node as usize].step;
    (1..path.len()).filter(|&start| get_step(&path[start]).is_new_element()).find_map(|start| {
        let mut steps = path[start..].iter().map(get_step);
        let suffix = steps.try_fold(Children::ROOT, |node, step| children.find(node, step))?;
        nodes[suffix as usize].is_listed().then_some(suffix)
    })
}
