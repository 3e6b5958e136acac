//! What to search for.

use crate::bitmap::Simd;
use crate::database::{Database, ItemId};

/// The default limit on listed patterns.
pub const DEFAULT_MAX_PATTERNS: u64 = 10_000_000;

/// When a pattern occurs in a sequence. All bounds are inclusive.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constraints {
    /// The least time between consecutive elements.
    pub min_gap: Option<u64>,
    /// The most time between consecutive elements.
    pub max_gap: Option<u64>,
    /// The most time from the first element to the last.
    pub max_window: Option<u64>,
    /// The most events that may lie between two consecutive elements of a match.
    pub max_skip: Option<u64>,
}

impl Constraints {
    /// Drops the bounds that no sequence of `db` can break, which opens the cheaper joins.
    pub(crate) fn drop_nonbinding(mut self, db: &Database) -> Self {
        if db.has_unit_times()
            && let Some(max_skip) = self.max_skip.take()
        {
            self.max_gap = Some(max_skip.saturating_add(1).min(self.max_gap.unwrap_or(u64::MAX)));
        }
        let max_window = self.max_window.filter(|&window| window < db.span);
        Self {
            min_gap: self.min_gap.filter(|&gap| gap > 1),
            max_gap: self.max_gap.filter(|&gap| gap < max_window.unwrap_or(db.span)),
            max_window,
            max_skip: self.max_skip.filter(|&skip| skip.saturating_add(2) < u64::from(db.longest)),
        }
    }

    /// Whether `max_gap` or `max_skip` is set. Removing an inner element may then break a match,
    /// so a pattern extends only its contiguous runs of elements.
    #[inline]
    pub fn has_step_limit(&self) -> bool {
        self.max_gap.is_some() || self.max_skip.is_some()
    }

    #[inline]
    pub(crate) fn is_below_min_gap(&self, gap: u64) -> bool {
        gap < self.min_gap.unwrap_or(1).max(1)
    }

    #[inline]
    pub(crate) fn is_above_max_gap(&self, gap: u64) -> bool {
        gap > self.max_gap.unwrap_or(u64::MAX)
    }
}

/// What `top_k` does with the patterns that tie with the k-th.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ties {
    /// Lists them all.
    #[default]
    Keep,
    /// Lists exactly k patterns. Ties with fewer items come first, and then earlier rows.
    Cut,
}

/// Which of the frequent patterns that pass the filters on items are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// Every pattern.
    #[default]
    All,
    /// Those that no other extends at the same count.
    Closed,
    /// Those that no other extends.
    Maximal,
    /// Those that extend no other at the same count.
    Generator,
}

/// Which patterns are listed.
#[derive(Clone, Debug, Default)]
pub struct Filters {
    /// The fewest elements. It applies after `keep`, and the other filters before.
    pub min_length: u32,
    /// A pattern has all of these.
    pub contains: Vec<ItemId>,
    /// The first element has one of these.
    pub starts_with: Option<Vec<ItemId>>,
    /// The last element has one of these.
    pub ends_with: Option<Vec<ItemId>>,
    /// A pattern has none of these.
    pub exclude: Vec<ItemId>,
}

/// The kernel that counts a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Join {
    /// The cost model chooses for each class.
    #[default]
    Cheapest,
    /// Always the scan.
    Scan,
    /// Bitmaps wherever they are possible.
    Bitmap,
    /// Changes join and compacts wherever it can, to exercise the transitions on small inputs.
    Mixed,
}

/// How the work is done. No choice here changes a result; tests use them to reach every path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kernels {
    /// The choice of kernel.
    pub join: Join,
    /// The vector instructions.
    pub simd: Simd,
    /// Applies `keep` through the automaton, without trying enumeration first.
    pub always_prune: bool,
    /// Splits even the smallest work into parallel parts and tiles.
    pub always_split: bool,
}

impl Kernels {
    /// The amount of work worth a part of its own, where `default_size` is the measured choice.
    pub(crate) fn grain(&self, default_size: usize) -> usize {
        if self.always_split { 2 } else { default_size }
    }
}

/// The options of one search.
#[derive(Clone, Debug)]
pub struct Query {
    /// The lowest count of a listed pattern.
    pub min_count: u32,
    /// Raises the threshold to the highest count that lists at least this many patterns.
    pub top_k: Option<u64>,
    /// Applies with `top_k`.
    pub ties: Ties,
    /// When a pattern occurs.
    pub constraints: Constraints,
    /// The most elements in a pattern.
    pub max_length: Option<u32>,
    /// The most items in an element.
    pub max_size: Option<u32>,
    /// Which of the patterns that pass `filters` are listed.
    pub keep: Keep,
    /// The conditions on a listed pattern.
    pub filters: Filters,
    /// The limit on listed patterns. Above its default, it raises the other limits in proportion.
    pub max_patterns: u64,
    /// The share of the work budget that the search may use.
    pub work_share: f64,
    /// How the work is done.
    pub kernels: Kernels,
}

impl Query {
    /// All patterns with at least `min_count`, under the default limits.
    pub fn new(min_count: u32) -> Self {
        Self {
            min_count,
            top_k: None,
            ties: Ties::Keep,
            constraints: Constraints::default(),
            max_length: None,
            max_size: None,
            keep: Keep::All,
            filters: Filters::default(),
            max_patterns: DEFAULT_MAX_PATTERNS,
            work_share: 1.0,
            kernels: Kernels::default(),
        }
    }
}
