//! Collecting nodes in order from parallel branches.

use rayon::prelude::*;

use super::cost::VISIT;
use super::limits::{LimitTracker, Usage};
use crate::control::Result;
use crate::memory;
use crate::parallel::split;
use crate::trie::Node;

/// The nodes that a branch visits between two reports to the tracker.
const BATCH: u64 = 512;

/// A node is stored in its piece and again in the result, and a piece has spare capacity.
const BYTES_PER_NODE: i64 = 3 * size_of::<Node>() as i64;

/// The nodes of one branch, in pieces so that joining two branches copies little.
#[derive(Default)]
pub struct Output {
    pieces: Vec<Vec<Node>>,
    last: Vec<Node>,
    len: usize,
    unreported: Usage,
}

impl Output {
    pub fn len(&self) -> usize {
        self.len
    }

    /// `is_redundant` tells whether the node has the count of its parent.
    #[inline]
    pub fn push(&mut self, node: Node, is_redundant: bool, tracker: &LimitTracker) -> Result {
        memory::push(&mut self.last, node);
        self.len += 1;
        let listed = u64::from(node.is_listed());
        let usage = Usage {
            examined: 1,
            listed,
            items: listed * u64::from(node.depth),
            redundant: u64::from(is_redundant),
            bytes: BYTES_PER_NODE,
        };
        self.add_usage(usage, tracker)
    }

    /// Removes the node that was pushed last, if nothing was appended since.
    pub fn pop(&mut self) {
        self.last.pop();
        self.len -= 1;
        self.unreported.bytes -= BYTES_PER_NODE;
    }

    #[inline]
    fn add_usage(&mut self, usage: Usage, tracker: &LimitTracker) -> Result {
        self.unreported += usage;
        if self.unreported.examined >= BATCH { self.report_usage(tracker) } else { Ok(()) }
    }

    fn report_usage(&mut self, tracker: &LimitTracker) -> Result {
        tracker.add_work(self.unreported.examined * VISIT)?;
        tracker.add_usage(std::mem::take(&mut self.unreported))
    }

    pub fn append(&mut self, mut later: Self, tracker: &LimitTracker) -> Result {
        self.len += later.len;
        if later.len < 1024 {
            memory::reserve(&mut self.last, later.len);
            self.last.extend_from_slice(&later.last);
        } else {
            self.pieces.push(std::mem::replace(&mut self.last, later.last));
            self.pieces.append(&mut later.pieces);
        }
        self.add_usage(later.unreported, tracker)
    }

    pub fn finish(mut self, tracker: &LimitTracker) -> Result<Vec<Node>> {
        self.report_usage(tracker)?;
        if self.pieces.is_empty() {
            return Ok(self.last);
        }
        self.pieces.push(self.last);
        let mut nodes = memory::zeros(self.len);
        let targets = split(&mut nodes, self.pieces.iter().map(Vec::len));
        (targets, self.pieces)
            .into_par_iter()
            .with_min_len(16)
            .for_each(|(target, piece)| target.copy_from_slice(&piece));
        Ok(nodes)
    }
}
