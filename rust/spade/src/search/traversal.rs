//! What all kernels share while they traverse the lattice: the path, the limits and the forking.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::filter::{Filter, FilterState};
use super::limits::{LimitTracker, Limits, Reservation};
use super::output::Output;
use super::{Search, cost};
use crate::bitmap::max_shift;
use crate::control::{Error, Result};
use crate::database::ItemId;
use crate::layout::{End, Layout};
use crate::parallel::with_stack_growth;
use crate::query::{Keep, Kernels};
use crate::scan::{self, AllowedSteps, ClassCounts, List, Member};
use crate::trie::{Node, Step};

/// The weight of a branch, in ends to scan, that is worth offering to another thread.
const FORK_WEIGHT: usize = 1500;
/// An upper bound on the stack that one item of a pattern takes.
const STACK_BYTES_PER_ITEM: u64 = 2048;
/// Enumeration stops at a longer pattern, whose deletions would take quadratic memory.
const MAX_ENUMERATED_DEPTH: u32 = 1000;
/// Enumeration stops at this many patterns if all are redundant, and at 100 times as many if a
/// tenth are. See `LimitTracker::max_redundancy`.
const MAX_REDUNDANCY: f64 = 50_000.0;
/// Enumeration stops when it is certain to exceed this many patterns.
const MAX_ENUMERATED_SUBSETS: u64 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Lists the result: the frequent patterns that pass the filters.
    List,
    /// Lists the frequent patterns that `keep` compares. Stops if many are redundant.
    Enumerate,
    /// Builds the automaton of `closure`, and lists the result from it.
    Automaton,
}

/// A pattern, as a linked list on the stack.
#[derive(Clone, Copy, Default)]
pub struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    pub step: Step,
    pub count: u32,
    /// The number of items, of elements, and of items in the last element.
    pub depth: u32,
    pub length: u32,
    pub size: u32,
    pub filter_state: FilterState,
}

impl Path<'_> {
    /// The steps, last first.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        std::iter::successors(Some(self), |path| path.parent)
            .take(self.depth as usize)
            .map(|path| path.step)
    }
}

pub struct Traversal<'a> {
    pub layout: &'a Layout,
    pub min_count: u32,
    pub kernels: Kernels,
    pub tracker: LimitTracker<'a>,
    pub filter: Option<Filter>,
    /// `u32::MAX` if no sequence is long enough to exceed the limit.
    pub max_length: u32,
    pub max_size: u32,
    mode: Mode,
    max_tie_depth: u32,
    max_shift: OnceLock<usize>,
    has_long_pattern: AtomicBool,
}

/// Estimates the weight of a branch from the extensions at its top.
#[inline]
pub fn estimate_weight(children: &[Member]) -> usize {
    children.iter().map(|child| child.count as usize + 30).sum()
}

impl<'a> Traversal<'a> {
    /// `items` has the database's id of each item of `layout`.
    pub fn new(search: &Search<'a>, layout: &'a Layout, items: &[ItemId], mode: Mode) -> Self {
        let Search { db, query, control, min_count, limits, max_tie_depth, .. } = *search;
        let mut tracker = LimitTracker::new(limits, control);
        if mode == Mode::Enumerate {
            tracker.limits = Limits { listed: u64::MAX, items: u64::MAX, ..limits };
            // Adjacent steps make at most quadratically many patterns, which sorting lists fast.
            if layout.ticks != Some((1, 1)) {
                tracker.max_redundancy = MAX_REDUNDANCY;
            }
        }
        // A state stands for patterns of any length, and generators are compared with shorter ones.
        let has_min_length = mode != Mode::Automaton && query.keep != Keep::Generator;
        let min_length = if has_min_length { query.filters.min_length } else { 0 };
        Self {
            layout,
            min_count,
            kernels: query.kernels,
            tracker,
            filter: Filter::new(&query.filters, min_length, items, db.counts.len()),
            max_length: query.max_length.filter(|&limit| limit < db.longest).unwrap_or(u32::MAX),
            max_size: if db.itemsets { query.max_size.unwrap_or(u32::MAX) } else { 1 },
            mode,
            max_tie_depth,
            max_shift: OnceLock::new(),
            has_long_pattern: AtomicBool::new(false),
        }
    }

    pub fn max_shift(&self) -> usize {
        // Not `get_or_init`: a thread that waits in the parallel pass may steal a task that calls it.
        self.max_shift.get().copied().unwrap_or_else(|| {
            let max_shift = max_shift(self.layout);
            *self.max_shift.get_or_init(|| max_shift)
        })
    }

    /// Whether enumeration was abandoned because of one long pattern.
    pub fn has_long_pattern(&self) -> bool {
        self.has_long_pattern.load(Relaxed)
    }

    #[inline]
    pub fn extend_path<'p>(&self, parent: &'p Path<'p>, member: &Member) -> Path<'p> {
        let new_element = member.step.is_new_element();
        Path {
            parent: Some(parent),
            step: member.step,
            count: member.count,
            depth: parent.depth + 1,
            length: parent.length + u32::from(new_element),
            size: if new_element { 1 } else { parent.size + 1 },
            filter_state: self
                .filter
                .as_ref()
                .map_or_else(FilterState::default, |filter| filter.extend(parent, member)),
        }
    }

    #[inline]
    pub fn get_allowed_steps(&self, path: &Path) -> AllowedSteps {
        let may_grow = path.depth < self.max_tie_depth || path.count > self.min_count;
        AllowedSteps {
            new_element: may_grow && path.length < self.max_length,
            same_element: may_grow && path.size < self.max_size,
        }
    }

    /// Whether the pattern or an extension may be listed.
    #[inline]
    pub fn may_list(&self, path: &Path) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.may_pass(path, self.layout.itemsets))
    }

    #[inline]
    pub fn passes(&self, path: &Path) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.passes(path))
    }

    /// How many more elements a listed extension needs.
    #[inline]
    pub fn count_missing_elements(&self, path: &Path) -> u32 {
        self.filter.as_ref().map_or(0, |filter| filter.min_length.saturating_sub(path.length))
    }

    /// Accounts for patterns that are counted but not yet visited.
    #[inline]
    pub fn add_pending_patterns(&self, count: usize) -> Result {
        let lists_all = self.mode == Mode::List && self.filter.is_none();
        self.tracker.add_pending_patterns(if lists_all { count } else { 0 })
    }

    /// Counts the frequent extensions of `path`, which ends at `list`, by scan.
    #[inline]
    pub fn count_extensions(&self, path: &Path, list: List) -> Result<ClassCounts> {
        let (steps, is_frequent) = (self.get_allowed_steps(path), |_, n| n >= self.min_count);
        let counts = scan::count_extensions(self.layout, list, steps, &self.kernels, is_frequent);
        self.tracker.add_work(cost::estimate_scan(list, &counts))?;
        self.add_pending_patterns(counts.members.len()).map(|()| counts)
    }

    /// The id-lists of the members of `counts`, and their part of the memory budget.
    #[inline]
    pub fn fill_id_lists(
        &self,
        list: List,
        counts: &ClassCounts,
    ) -> Result<(Vec<End>, Reservation<'_>)> {
        let end_count: usize = counts.members.iter().map(|m| m.len_or_slot as usize).sum();
        let bytes = end_count * size_of::<End>() + counts.members.len() * size_of::<ClassCounts>();
        let reservation = self.tracker.reserve_memory(bytes)?;
        self.tracker.add_work(cost::estimate_scan(list, counts))?;
        Ok((scan::fill_id_lists(self.layout, list, counts), reservation))
    }

    /// Whether the data after `list` lets an extension of `path` pass the filters.
    #[inline]
    pub fn can_pass_filters(&self, path: &Path, list: List, members: &[Member]) -> Result<bool> {
        let (Some(filter), List::Ends(ends)) = (&self.filter, list) else { return Ok(true) };
        let (layout, missing) = (self.layout, self.count_missing_elements(path));
        let is_long_enough =
            |sequence: &&[End]| sequence.iter().any(|end| end.stop - end.position > missing);
        if missing > 1
            && layout.group_by_sequence(ends).filter(is_long_enough).count()
                < self.min_count as usize
        {
            return Ok(false);
        }
        if !filter.looks_ahead(path) {
            return Ok(true);
        }
        // Without a step limit, every item that can still follow is a member.
        if !layout.has_step_limit() {
            return Ok(filter.may_pass_with(path, members));
        }
        Ok(filter.may_pass_with(path, &self.find_items_ahead(ends)?))
    }

    /// The items that are frequent anywhere after `ends`.
    pub fn find_items_ahead(&self, ends: &[End]) -> Result<Vec<Member>> {
        let positions = List::Ends(ends).suffix_positions(self.layout);
        self.tracker.add_work(cost::estimate_pass(ends.len() as u64, positions))?;
        Ok(scan::find_items_ahead(self.layout, ends, self.min_count))
    }

    /// Records a pattern, and then whatever `visit_children` records.
    #[inline]
    pub fn visit_pattern(
        &self,
        path: &Path,
        is_listed: bool,
        output: &mut Output,
        visit_children: impl FnOnce(&mut Output) -> Result,
    ) -> Result {
        if path.depth.is_multiple_of(8) {
            self.check_depth(path)?;
        }
        let node = Node::new(path.step, path.count, path.depth, path.length, is_listed);
        let is_redundant = path.parent.is_some_and(|parent| parent.count == path.count);
        output.push(node, is_redundant, &self.tracker)?;
        let len = output.len();
        visit_children(output)?;
        if !is_listed && output.len() == len {
            output.pop();
        }
        Ok(())
    }

    /// Records patterns that have no extensions.
    #[inline]
    pub fn visit_leaves(&self, parent: &Path, members: &[Member], output: &mut Output) -> Result {
        members.iter().try_for_each(|member| {
            let path = self.extend_path(parent, member);
            self.visit_pattern(&path, self.passes(&path), output, |_| Ok(()))
        })
    }

    /// Fails early if the length of `path` shows that a limit will be exceeded.
    #[cold]
    pub fn check_depth(&self, path: &Path) -> Result {
        let limits = &self.tracker.limits;
        if u64::from(path.depth) * STACK_BYTES_PER_ITEM > limits.memory {
            return self.tracker.fail(Error::TooMuchMemory(limits.memory));
        }
        if let Some(filter) = &self.filter {
            self.tracker.add_work(filter.estimate_path_work(path))?;
        }
        match self.mode {
            Mode::List if self.filter.is_none() && self.has_more_subsets(path, limits.listed) => {
                self.tracker.fail(Error::TooManyPatterns(limits.listed))
            }
            Mode::Enumerate
                if path.depth > MAX_ENUMERATED_DEPTH
                    || self.has_more_subsets(path, MAX_ENUMERATED_SUBSETS) =>
            {
                self.has_long_pattern.store(true, Relaxed);
                self.tracker.fail(Error::Abandoned)
            }
            _ => Ok(()),
        }
    }

    /// Whether `path` has more than `limit` frequent sub-patterns. Without a step limit, every
    /// subset of its distinct items makes one.
    fn has_more_subsets(&self, path: &Path, limit: u64) -> bool {
        if self.layout.has_step_limit()
            || self.max_tie_depth != u32::MAX
            || !(limit.max(1).ilog2() + 1..=64).contains(&path.depth)
        {
            return false;
        }
        let mut items: Vec<u32> = path.steps().map(Step::item).collect();
        items.sort_unstable();
        items.dedup();
        u64::MAX >> (64 - items.len()) > limit
    }

    /// Runs `branch` for each of a class's members in order, sharing heavy ones among threads.
    #[inline]
    pub fn for_each_member(
        &self,
        member_count: usize,
        get_weight: impl Fn(usize) -> usize,
        output: &mut Output,
        branch: impl Fn(usize, &mut Output) -> Result + Sync,
    ) -> Result {
        with_stack_growth(|| {
            let mut members = 0..member_count;
            if member_count < 2
                || members.clone().map(&get_weight).sum::<usize>()
                    < self.kernels.grain(2 * FORK_WEIGHT)
            {
                return members.try_for_each(|index| branch(index, output));
            }
            let mut sums = vec![0; member_count + 1];
            members.for_each(|index| sums[index + 1] = sums[index] + get_weight(index) + 1);
            self.fork_members(0..member_count, &sums, output, &branch)
        })
    }

    /// `sums` has the total weight of the members before each.
    fn fork_members(
        &self,
        mut range: Range<usize>,
        sums: &[usize],
        output: &mut Output,
        branch: &(dyn Fn(usize, &mut Output) -> Result + Sync),
    ) -> Result {
        let (low, high) = (sums[range.start], sums[range.end]);
        if range.len() < 2 || high - low < self.kernels.grain(2 * FORK_WEIGHT) {
            return range.try_for_each(|index| branch(index, output));
        }
        let middle = sums
            .partition_point(|&sum| sum < low.midpoint(high))
            .clamp(range.start + 1, range.end - 1);
        let mut later = Output::default();
        let results = rayon::join(
            || self.fork_members(range.start..middle, sums, output, branch),
            || {
                self.tracker.check()?;
                with_stack_growth(|| self.fork_members(middle..range.end, sums, &mut later, branch))
            },
        );
        results.0.and(results.1)?;
        output.append(later, &self.tracker)
    }
}
