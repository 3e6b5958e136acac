//! Errors, cancellation and progress.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::memory::get_failure_count;

/// Why a call gave no result. Each limit carries the value that was exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// [`Control::cancel`] was called.
    Cancelled,
    /// More patterns would be listed than `max_patterns`.
    TooManyPatterns(u64),
    /// The listed patterns would hold too many items in total.
    TooManyItems(u64),
    /// The search used up its work units.
    TooMuchWork(u64),
    /// The search needs too many bytes of working memory.
    TooMuchMemory(u64),
    /// The operating system refused an allocation.
    OutOfMemory,
    /// One traversal stopped so that the search can try another. `mine` never returns this.
    Abandoned,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => write!(formatter, "the call was cancelled"),
            Self::TooManyPatterns(limit) => write!(formatter, "more than {limit} patterns"),
            Self::TooManyItems(limit) => write!(formatter, "more than {limit} items in patterns"),
            Self::TooMuchWork(limit) => write!(formatter, "more than {limit} work units"),
            Self::TooMuchMemory(limit) => write!(formatter, "more than {limit} bytes of memory"),
            Self::OutOfMemory => write!(formatter, "an allocation failed"),
            Self::Abandoned => write!(formatter, "a traversal was abandoned"),
        }
    }
}

impl std::error::Error for Error {}

/// The result of a call that can be cancelled or exceed a limit.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// The state of one call that another thread can read or change.
pub struct Control {
    cancelled: AtomicBool,
    examined: AtomicU64,
    work: AtomicU64,
    /// The number of allocations that had failed in this process when the call started.
    failure_count: u64,
}

impl Default for Control {
    fn default() -> Self {
        Self {
            cancelled: AtomicBool::new(false),
            examined: AtomicU64::new(0),
            work: AtomicU64::new(0),
            failure_count: get_failure_count(),
        }
    }
}

impl Control {
    /// Makes the call return `Error::Cancelled` soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// How many patterns the call has examined so far.
    pub fn examined(&self) -> u64 {
        self.examined.load(Relaxed)
    }

    pub(crate) fn add_examined(&self, patterns: u64) {
        self.examined.fetch_add(patterns, Relaxed);
    }

    pub(crate) fn get_work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    /// Returns the total work of the call, including `units`.
    pub(crate) fn add_work(&self, units: u64) -> u64 {
        self.work.fetch_add(units, Relaxed).saturating_add(units)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result {
        if self.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else if get_failure_count() != self.failure_count {
            Err(Error::OutOfMemory)
        } else {
            Ok(())
        }
    }
}
