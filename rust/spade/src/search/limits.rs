//! The budget of a search, and how much of it the threads have used.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::control::{Control, Error, Result};
use crate::query::{DEFAULT_MAX_PATTERNS, Query};

/// The budget at the default `max_patterns`: a base, and an allowance for each row of the input.
/// A work unit is that of `cost.rs`, about one processor cycle.
const BASE_WORK: u64 = 8_000_000_000;
const WORK_PER_ROW: u64 = 3_000;
/// The first rows add more, so that dense data of moderate size gets a few seconds.
const FIRST_ROW_COUNT: u64 = 300_000;
const WORK_PER_FIRST_ROW: u64 = 50_000;
const BASE_MEMORY: u64 = 1_500_000_000;
const MEMORY_PER_ROW: u64 = 64;
const MAX_ITEMS: u64 = 100_000_000;

/// Threads would contend for the shared counters if they reported smaller amounts than these.
const WORK_BATCH: u64 = 1 << 17;
const MIN_TRACKED_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
pub struct Limits {
    pub listed: u64,
    /// The items in all listed patterns.
    pub items: u64,
    /// The work of the whole call, over all its traversals.
    pub work: u64,
    /// The bytes that one traversal holds at one time.
    pub memory: u64,
    /// The frequent patterns, listed or not, after which a trial traversal is abandoned.
    pub examined: u64,
}

impl Limits {
    /// The budget of `query` on a database of `row_count` rows.
    pub fn new(query: &Query, row_count: usize) -> Self {
        let scale = (query.max_patterns as f64 / DEFAULT_MAX_PATTERNS as f64).max(1.0);
        let scaled = |base: u64, per_row: u64| (base + per_row * row_count as u64) as f64 * scale;
        let base_work = BASE_WORK + WORK_PER_FIRST_ROW * FIRST_ROW_COUNT.min(row_count as u64);
        Self {
            listed: query.max_patterns,
            items: scaled(MAX_ITEMS, 0) as u64,
            work: (scaled(base_work, WORK_PER_ROW) * query.work_share) as u64,
            memory: scaled(BASE_MEMORY, MEMORY_PER_ROW) as u64,
            examined: u64::MAX,
        }
    }

    /// Checks the size of a result.
    pub fn check_result(&self, listed: u64, items: u64) -> Result {
        if listed > self.listed {
            Err(Error::TooManyPatterns(self.listed))
        } else if items > self.items {
            Err(Error::TooManyItems(self.items))
        } else {
            Ok(())
        }
    }
}

/// Counts of the patterns that a branch has visited.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub examined: u64,
    pub listed: u64,
    pub items: u64,
    /// The patterns that have the count of their parent.
    pub redundant: u64,
    /// The bytes that stay allocated until the traversal ends. Negative after a release.
    pub bytes: i64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.examined += other.examined;
        self.listed += other.listed;
        self.items += other.items;
        self.redundant += other.redundant;
        self.bytes += other.bytes;
    }
}

/// What all threads of one traversal have used of its limits.
pub struct LimitTracker<'a> {
    pub limits: Limits,
    pub control: &'a Control,
    /// The traversal is abandoned when `examined` times the square of the redundant share of the
    /// patterns exceeds this.
    pub max_redundancy: f64,
    examined: AtomicU64,
    listed: AtomicU64,
    items: AtomicU64,
    redundant: AtomicU64,
    bytes: AtomicU64,
    pending_patterns: AtomicU64,
    /// The first limit that was exceeded, which stops the other threads too.
    failure: OnceLock<Error>,
}

impl<'a> LimitTracker<'a> {
    pub fn new(limits: Limits, control: &'a Control) -> Self {
        Self {
            limits,
            control,
            max_redundancy: f64::INFINITY,
            examined: AtomicU64::new(0),
            listed: AtomicU64::new(0),
            items: AtomicU64::new(0),
            redundant: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            pending_patterns: AtomicU64::new(0),
            failure: OnceLock::new(),
        }
    }

    pub fn fail(&self, error: Error) -> Result {
        Err(*self.failure.get_or_init(|| error))
    }

    #[inline]
    pub fn check(&self) -> Result {
        self.failure.get().map_or_else(|| self.control.check(), |&error| Err(error))
    }

    /// The share of the examined patterns that have the count of their parent.
    pub fn get_redundant_share(&self) -> f64 {
        self.redundant.load(Relaxed) as f64 / self.examined.load(Relaxed).max(1) as f64
    }

    pub fn add_usage(&self, usage: Usage) -> Result {
        let add = |counter: &AtomicU64, amount| counter.fetch_add(amount, Relaxed) + amount;
        self.control.add_examined(usage.examined);
        let examined = add(&self.examined, usage.examined);
        let redundant = add(&self.redundant, usage.redundant) as f64;
        let (listed, items) = (add(&self.listed, usage.listed), add(&self.items, usage.items));
        self.limits.check_result(listed, items).or_else(|error| self.fail(error))?;
        self.add_bytes(usage.bytes)?;
        if examined > self.limits.examined
            || redundant * redundant > self.max_redundancy * examined as f64
        {
            return self.fail(Error::Abandoned);
        }
        self.check()
    }

    /// Accounts for patterns that are counted and will all be listed. A wide class holds millions
    /// before the first is visited.
    #[inline]
    pub fn add_pending_patterns(&self, count: usize) -> Result {
        let count = count as u64;
        if count >= 256
            && self.pending_patterns.fetch_add(count, Relaxed) + count > self.limits.listed
        {
            return self.fail(Error::TooManyPatterns(self.limits.listed));
        }
        Ok(())
    }

    /// Accounts for `units` of work, in batches.
    #[inline]
    pub fn add_work(&self, units: u64) -> Result {
        thread_local!(static UNREPORTED: Cell<u64> = const { Cell::new(0) });
        let batch = UNREPORTED.with(|unreported| {
            let batch = unreported.get() + units;
            unreported.set(if batch < WORK_BATCH { batch } else { 0 });
            batch
        });
        if batch < WORK_BATCH {
            Ok(())
        } else if self.control.add_work(batch) > self.limits.work {
            self.fail(Error::TooMuchWork(self.limits.work))
        } else {
            self.check()
        }
    }

    fn add_bytes(&self, bytes: i64) -> Result {
        let total = self.bytes.fetch_add(bytes as u64, Relaxed).wrapping_add(bytes as u64);
        if total as i64 > self.limits.memory as i64 {
            return self.fail(Error::TooMuchMemory(self.limits.memory));
        }
        Ok(())
    }

    /// Accounts for `bytes` until the result is dropped.
    #[inline]
    pub fn reserve_memory(&self, bytes: usize) -> Result<Reservation<'_>> {
        let reservation = Reservation { tracker: self, bytes: AtomicU64::new(0) };
        reservation.grow(bytes).map(|()| reservation)
    }
}

/// A part of the memory budget, which is released on drop.
pub struct Reservation<'a> {
    tracker: &'a LimitTracker<'a>,
    bytes: AtomicU64,
}

impl Reservation<'_> {
    #[inline]
    pub fn grow(&self, bytes: usize) -> Result {
        if (bytes as u64) < MIN_TRACKED_BYTES {
            return Ok(());
        }
        self.bytes.fetch_add(bytes as u64, Relaxed);
        self.tracker.add_bytes(bytes as i64)
    }
}

impl Drop for Reservation<'_> {
    #[inline]
    fn drop(&mut self) {
        let bytes = *self.bytes.get_mut();
        if bytes > 0 {
            self.tracker.bytes.fetch_sub(bytes, Relaxed);
        }
    }
}
