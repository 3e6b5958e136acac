//! The counts behind rules. A rule splits a pattern before its last element.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{TrieBuilder, recount};
use crate::control::{Control, Result};
use crate::database::Database;
use crate::parallel::split_evenly;
use crate::query::Kernels;
use crate::trie::{Children, Step, Trie};

/// A row for each listed pattern of two elements or more.
pub struct RuleCounts {
    /// Lists just these patterns, and has the true count at every node.
    pub trie: Trie,
    /// The count of each pattern without its last element.
    pub antecedents: Vec<u32>,
    /// The count of each pattern's last element.
    pub consequents: Vec<u32>,
}

/// The number of nodes on `path` that make the antecedent.
fn antecedent_len(trie: &Trie, path: &[u32]) -> usize {
    path.iter().rposition(|&node| trie.nodes[node as usize].step.is_new_element()).unwrap_or(0)
}

/// Counts both sides of each rule in `db`, from which the counts of `trie` must come.
pub fn count_rules(
    trie: &Trie,
    db: &Database,
    kernels: Kernels,
    control: &Control,
) -> Result<RuleCounts> {
    let count_all = |trie: &Trie| recount(trie, db, trie.items.clone(), kernels, control);
    let mut trie = if trie.has_partial_counts { count_all(trie)? } else { trie.clone() };
    trie.nodes.iter_mut().filter(|node| node.length() == 1).for_each(|node| node.unlist());

    let (mut antecedents, mut consequents) = (Vec::new(), Vec::new());
    let mut rows_of_itemset: HashMap<Vec<Step>, Vec<usize>> = HashMap::default();
    trie.for_each_path(0..trie.nodes.len(), |path| {
        let node = trie.nodes[path[path.len() - 1] as usize];
        if node.is_listed() {
            let (antecedent, consequent) = path.split_at(antecedent_len(&trie, path));
            if consequent.len() > 1 {
                let steps = consequent.iter().map(|&node| trie.nodes[node as usize].step).collect();
                rows_of_itemset.entry(steps).or_default().push(consequents.len());
            }
            antecedents.push(trie.nodes[antecedent[antecedent.len() - 1] as usize].count);
            consequents.push(
                db.counts.get(trie.items[node.step.item() as usize].index()).copied().unwrap_or(0),
            );
        }
    });
    if !rows_of_itemset.is_empty() {
        let mut builder = TrieBuilder::default();
        for steps in rows_of_itemset.keys() {
            builder.add_pattern(steps.iter().map(|step| (step.item(), step.is_new_element())));
        }
        let (itemsets, itemset_rows) = builder.build(&trie.items, trie.constraints);
        let counts: Vec<u32> = count_all(&itemsets)?.counts().collect();
        for (rows, itemset_row) in rows_of_itemset.values().zip(itemset_rows) {
            rows.iter().for_each(|&row| consequents[row] = counts[itemset_row as usize]);
        }
    }
    Ok(RuleCounts { trie, antecedents, consequents })
}

/// For each rule that `trie` lists: whether it extends another with the same consequent and at
/// least its confidence.
pub fn find_redundant_rules(trie: &Trie, control: &Control) -> Result<Vec<bool>> {
    let children = Children::new(trie);
    let parts = split_evenly(trie.nodes.len(), 512, 8).into_par_iter().map(|part| {
        let mut search = GeneralizationSearch {
            trie,
            children: &children,
            antecedent: Vec::new(),
            stack: Vec::new(),
            visited: HashSet::default(),
        };
        let mut flags = Vec::new();
        trie.for_each_path(part, |path| {
            if trie.nodes[path[path.len() - 1] as usize].is_listed() && control.check().is_ok() {
                flags.push(search.has_confident_generalization(path));
            }
        });
        flags
    });
    let flags = parts.collect::<Vec<_>>().concat();
    control.check().map(|()| flags)
}

/// Walks the trie along every way to leave items out of an antecedent.
struct GeneralizationSearch<'a> {
    trie: &'a Trie,
    children: &'a Children,
    /// Each item of the antecedent, and the number of its element.
    antecedent: Vec<(u32, u32)>,
    /// Nodes to expand, each with the number of the antecedent's items that it has passed.
    stack: Vec<(u32, usize)>,
    visited: HashSet<(u32, usize)>,
}

impl GeneralizationSearch<'_> {
    fn has_confident_generalization(&mut self, path: &[u32]) -> bool {
        let get_node = |index: u32| self.trie.nodes[index as usize];
        let count = |index: u32| u64::from(get_node(index).count);
        let (antecedent, consequent) = path.split_at(antecedent_len(self.trie, path));
        let (antecedent_node, rule_node) = (antecedent[antecedent.len() - 1], path[path.len() - 1]);
        let (contiguous, last_element) =
            (self.trie.constraints.has_step_limit(), get_node(antecedent_node).length());
        self.antecedent.clear();
        self.antecedent.extend(
            antecedent.iter().map(|&index| (get_node(index).step.item(), get_node(index).length())),
        );
        self.visited.clear();
        self.stack.clear();
        self.stack.push((Children::ROOT, 0));
        while let Some((node, passed)) = self.stack.pop() {
            let element = passed.checked_sub(1).map(|index| self.antecedent[index].1);
            for (index, &(item, next_element)) in self.antecedent.iter().enumerate().skip(passed) {
                if contiguous && element.is_some_and(|element| next_element > element + 1) {
                    break;
                }
                let Some(child) =
                    self.children.find(node, Step::new(item, element != Some(next_element)))
                else {
                    continue;
                };
                // Repeated items lead to one node in exponentially many ways; short rules have few.
                if child == antecedent_node
                    || (antecedent.len() > 6 && !self.visited.insert((child, index)))
                {
                    continue;
                }
                self.stack.push((child, index + 1));
                let rule = consequent
                    .iter()
                    .try_fold(child, |from, &to| self.children.find(from, get_node(to).step));
                let is_as_confident = |rule| {
                    get_node(rule).is_listed()
                        && count(rule) * count(antecedent_node) >= count(rule_node) * count(child)
                };
                if (!contiguous || next_element == last_element)
                    && rule.is_some_and(is_as_confident)
                {
                    return true;
                }
            }
        }
        false
    }
}
