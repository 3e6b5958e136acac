//! Patterns as a prefix tree in one array.

use std::ops::Range;

use crate::database::ItemId;
use crate::memory;
use crate::query::Constraints;

/// One item added to a pattern: to its last element, or as a new element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step(u32);

impl Step {
    #[inline(always)]
    pub fn new(item: u32, new_element: bool) -> Self {
        Self(item << 1 | u32::from(new_element))
    }

    #[inline(always)]
    pub fn new_element(item: u32) -> Self {
        Self::new(item, true)
    }

    #[inline(always)]
    pub fn same_element(item: u32) -> Self {
        Self::new(item, false)
    }

    #[inline(always)]
    pub fn item(self) -> u32 {
        self.0 >> 1
    }

    #[inline(always)]
    pub fn is_new_element(self) -> bool {
        self.0 & 1 == 1
    }

    /// A dense index over both kinds of step.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub step: Step,
    pub count: u32,
    /// The number of items in the pattern.
    pub depth: u32,
    /// Twice the number of elements, plus one if listed.
    shape: u32,
}

impl Node {
    #[inline]
    pub fn new(step: Step, count: u32, depth: u32, length: u32, listed: bool) -> Self {
        Self { step, count, depth, shape: length << 1 | u32::from(listed) }
    }

    /// The number of elements in the pattern.
    #[inline]
    pub fn length(self) -> u32 {
        self.shape >> 1
    }

    /// An unlisted node is only a prefix of listed ones.
    #[inline]
    pub fn is_listed(self) -> bool {
        self.shape & 1 == 1
    }

    pub fn unlist(&mut self) {
        self.shape &= !1;
    }
}

/// Nodes stand in preorder, siblings sorted by step, so the order depends on the patterns alone.
#[derive(Clone, Default)]
pub struct Trie {
    pub(crate) nodes: Vec<Node>,
    /// The database's id of each item that steps name.
    pub items: Vec<ItemId>,
    pub constraints: Constraints,
    pub min_count: u32,
    /// Whether filters narrowed the search, so that only listed nodes have their true counts.
    pub(crate) has_partial_counts: bool,
}

impl Trie {
    /// The number of listed patterns.
    pub fn len(&self) -> usize {
        self.nodes.iter().filter(|node| node.is_listed()).count()
    }

    /// The number of listed patterns and their prefixes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        !self.nodes.iter().any(|node| node.is_listed())
    }

    /// The counts of the listed patterns.
    pub fn counts(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().filter(|node| node.is_listed()).map(|node| node.count)
    }

    /// Keeps listed only the patterns that `keep` accepts by their row and count.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, u32) -> bool) {
        for (row, node) in self.nodes.iter_mut().filter(|node| node.is_listed()).enumerate() {
            if !keep(row, node.count) {
                node.unlist();
            }
        }
        self.remove_dead_branches();
    }

    /// Drops the nodes that lead to no listed pattern.
    pub(crate) fn remove_dead_branches(&mut self) {
        let (mut kept, mut depth_below) = (self.nodes.len(), 0);
        for index in (0..kept).rev() {
            let node = self.nodes[index];
            if node.is_listed() || node.depth < depth_below {
                kept -= 1;
                self.nodes[kept] = node;
                depth_below = node.depth;
            }
        }
        self.nodes.drain(..kept);
    }

    /// Calls `visit` with the indices of the nodes from the root down to each node of `range`.
    #[inline]
    pub(crate) fn for_each_path(&self, range: Range<usize>, mut visit: impl FnMut(&[u32])) {
        let mut path = self.find_ancestors(range.start);
        for index in range {
            path.truncate(self.nodes[index].depth as usize - 1);
            path.push(index as u32);
            visit(&path);
        }
    }

    /// The nodes above `index`, from the root down.
    pub(crate) fn find_ancestors(&self, index: usize) -> Vec<u32> {
        let mut missing = self.nodes.get(index).map_or(0, |node| node.depth - 1);
        let mut path = vec![0; missing as usize];
        for earlier in (0..index).rev() {
            if missing == 0 {
                break;
            }
            if self.nodes[earlier].depth == missing {
                missing -= 1;
                path[missing as usize] = earlier as u32;
            }
        }
        path
    }
}

/// Each node's children, for walking a trie downwards.
pub struct Children {
    starts: Vec<u32>,
    children: Vec<(Step, u32)>,
}

impl Children {
    /// The empty pattern, above all nodes.
    pub const ROOT: u32 = u32::MAX;

    pub fn new(trie: &Trie) -> Self {
        let all = 0..trie.nodes.len();
        let parent =
            |path: &[u32]| path.iter().rev().nth(1).map_or(0, |&parent| parent as usize + 1);
        let mut starts = memory::zeros::<u32>(all.len() + 3);
        trie.for_each_path(all.clone(), |path| starts[parent(path) + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut children = memory::repeat((Step::default(), 0), all.len());
        trie.for_each_path(all, |path| {
            let (node, next) = (path[path.len() - 1], &mut starts[parent(path) + 1]);
            children[*next as usize] = (trie.nodes[node as usize].step, node);
            *next += 1;
        });
        Self { starts, children }
    }

    #[inline]
    pub fn of(&self, node: u32) -> &[(Step, u32)] {
        let index = node.wrapping_add(1) as usize;
        &self.children[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    #[inline]
    pub fn find(&self, node: u32, step: Step) -> Option<u32> {
        let children = self.of(node);
        children.binary_search_by_key(&step, |child| child.0).ok().map(|index| children[index].1)
    }
}
