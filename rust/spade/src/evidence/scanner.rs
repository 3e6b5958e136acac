//! Joins by scan along the branches of a trie, whatever their counts.

use rayon::prelude::*;

use crate::control::{Control, Result};
use crate::layout::{End, Layout};
use crate::parallel::with_stack_growth;
use crate::query::Kernels;
use crate::scan::{self, AllowedSteps, ClassCounts, List};
use crate::trie::{Children, Trie};

pub struct TrieScanner<'a> {
    pub trie: &'a Trie,
    pub children: Children,
    pub layout: Layout,
    pub kernels: Kernels,
    pub control: &'a Control,
}

impl TrieScanner<'_> {
    /// Counts the children of `node` that occur at all.
    pub fn count(&self, node: u32, list: List) -> Result<ClassCounts> {
        self.control.check()?;
        Ok(scan::count_extensions(
            &self.layout,
            list,
            AllowedSteps::ANY,
            &self.kernels,
            |step, _| self.children.find(node, step).is_some(),
        ))
    }

    /// Calls `visit` with the node and the id-list of each member of `class_counts`, in any order.
    pub fn for_each_member(
        &self,
        node: u32,
        list: List,
        class_counts: &ClassCounts,
        visit: impl Fn(u32, &[End]) -> Result + Sync,
    ) -> Result {
        if class_counts.members.is_empty() {
            return Ok(());
        }
        let filled = scan::fill_id_lists(&self.layout, list, class_counts);
        let nodes =
            class_counts.members.iter().filter_map(|member| self.children.find(node, member.step));
        let mut members = nodes.zip(scan::split_id_lists(&filled, &class_counts.members));
        let visit = |(child, ends)| with_stack_growth(|| visit(child, ends));
        if filled.len() < self.kernels.grain(2000) {
            return members.try_for_each(visit);
        }
        members.collect::<Vec<_>>().into_par_iter().with_max_len(8).try_for_each(visit)
    }
}
