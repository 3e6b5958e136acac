//! Tries of patterns that do not come from one search.

use foldhash::HashMap;

use crate::database::ItemId;
use crate::query::Constraints;
use crate::trie::{Node, Step, Trie};

const ROOT: u32 = u32::MAX;

/// Collects patterns in any order, with duplicates.
///
/// Items are given as ranks. The ranks within an element must ascend.
#[derive(Default)]
pub struct TrieBuilder {
    children: HashMap<(u32, Step), u32>,
    /// The parent and the step of each node.
    edges: Vec<(u32, Step)>,
    /// The last node of each added pattern.
    pattern_nodes: Vec<u32>,
}

impl TrieBuilder {
    fn get_or_insert_child(&mut self, parent: u32, step: Step) -> u32 {
        *self.children.entry((parent, step)).or_insert_with(|| {
            self.edges.push((parent, step));
            self.edges.len() as u32 - 1
        })
    }

    /// Adds a non-empty pattern, as each item's rank and whether it starts an element.
    pub fn add_pattern(&mut self, steps: impl Iterator<Item = (u32, bool)>) {
        let node = steps.fold(ROOT, |parent, (rank, is_new_element)| {
            self.get_or_insert_child(parent, Step::new(rank, is_new_element))
        });
        self.pattern_nodes.push(node);
    }

    /// Adds the listed patterns of `trie`. `ranks` is indexed by the database's item ids.
    pub fn add_trie(&mut self, trie: &Trie, ranks: &[u32]) {
        let mut path = vec![ROOT];
        for node in &trie.nodes {
            path.truncate(node.depth as usize);
            let rank = ranks[trie.items[node.step.item() as usize].index()];
            let step = Step::new(rank, node.step.is_new_element());
            let child = self.get_or_insert_child(path[path.len() - 1], step);
            path.push(child);
            self.pattern_nodes.extend(node.is_listed().then_some(child));
        }
    }

    /// Returns the uncounted trie, and the row in it of each added pattern. `items` has the id of
    /// each rank; the trie keeps those that it uses.
    pub fn build(self, items: &[ItemId], constraints: Constraints) -> (Trie, Vec<u32>) {
        let edges = self.edges;
        let mut item_indexes = vec![None; items.len()];
        edges.iter().for_each(|(_, step)| item_indexes[step.item() as usize] = Some(0));
        let mut used_items = Vec::new();
        for (index, &id) in item_indexes.iter_mut().zip(items).filter(|(index, _)| index.is_some())
        {
            *index = Some(used_items.len() as u32);
            used_items.push(id);
        }

        // A parent precedes its children, so one backward pass sums the subtree sizes.
        let mut sizes = vec![1; edges.len()];
        for (node, &(parent, _)) in
            edges.iter().enumerate().rev().filter(|(_, edge)| edge.0 != ROOT)
        {
            sizes[parent as usize] += sizes[node];
        }
        let mut is_listed = vec![false; edges.len()];
        self.pattern_nodes.iter().for_each(|&node| is_listed[node as usize] = true);
        let mut order: Vec<_> = (0..)
            .zip(&edges)
            .map(|(node, &(parent, step))| (parent.wrapping_add(1), step, node))
            .collect();
        order.sort_unstable();

        let mut nodes = vec![Node::default(); edges.len()];
        let mut preorder = vec![0; edges.len()];
        for siblings in order.chunk_by(|a, b| a.0 == b.0) {
            let parent = siblings[0].0.checked_sub(1).map(|parent| preorder[parent as usize]);
            let parent_node = parent.map_or(Node::default(), |index: usize| nodes[index]);
            let mut index = parent.map_or(0, |index| index + 1);
            for &(_, step, node) in siblings {
                let item = item_indexes[step.item() as usize].expect("the item is used");
                let step = Step::new(item, step.is_new_element());
                let length = parent_node.length() + u32::from(step.is_new_element());
                nodes[index] = Node::new(step, 0, parent_node.depth + 1, length, is_listed[node]);
                preorder[node] = index;
                index += sizes[node];
            }
        }
        let rows: Vec<u32> = (nodes.iter())
            .scan(0, |row, node| Some(std::mem::replace(row, *row + u32::from(node.is_listed()))))
            .collect();
        let pattern_rows = self.pattern_nodes.iter().map(|&node| rows[preorder[node as usize]]);
        let pattern_rows = pattern_rows.collect();
        (
            Trie { nodes, items: used_items, constraints, min_count: 1, ..Trie::default() },
            pattern_rows,
        )
    }
}

/// Sets the count of each listed pattern and, if `antecedent_counts` is not empty, the count of
/// the pattern without its last element.
pub fn set_counts(trie: &mut Trie, counts: &[u32], antecedent_counts: &[u32]) {
    let (mut path, mut row) = (Vec::<usize>::new(), 0);
    for index in 0..trie.nodes.len() {
        let node = trie.nodes[index];
        path.truncate(node.depth as usize - 1);
        if node.is_listed() {
            trie.nodes[index].count = counts[row];
            let antecedent =
                path.iter().rfind(|&&other| trie.nodes[other].length() < node.length());
            if let Some((&antecedent, &count)) = antecedent.zip(antecedent_counts.get(row)) {
                trie.nodes[antecedent].count = count;
            }
            row += 1;
        }
        path.push(index);
    }
}
