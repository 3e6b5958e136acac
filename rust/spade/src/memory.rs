//! Allocation that unwinds on failure, where that of the standard library aborts the process.
//!
//! Every buffer whose size follows the input or the result comes from here. A failure unwinds
//! with [`AllocationFailure`], which rayon passes to the caller and [`catch_failure`] converts.
//! [`ReserveAllocator`] covers the small allocations.

use std::alloc::{GlobalAlloc, Layout, alloc_zeroed};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use crate::control::{Error, Result};

struct AllocationFailure;

#[cold]
fn fail_allocation() -> ! {
    resume_unwind(Box::new(AllocationFailure))
}

/// Runs `job`, and returns `Error::OutOfMemory` if an allocation of this module fails in it.
pub fn catch_failure<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|payload| {
        // `stacker` reports a stack segment that it cannot map by an ordinary panic.
        let is_stack_failure =
            payload.downcast_ref::<String>().is_some_and(|text| text.contains("allocate stack"));
        if payload.is::<AllocationFailure>() || is_stack_failure {
            Err(Error::OutOfMemory)
        } else {
            resume_unwind(payload)
        }
    })
}

/// Unwinds if `allocate` fails, or succeeds only by taking the allocator's reserve, which the
/// other threads need in order to stop.
#[inline]
fn allocate_checked<T>(allocate: impl FnOnce() -> Option<T>) -> T {
    let failure_count = get_failure_count();
    allocate().filter(|_| get_failure_count() == failure_count).unwrap_or_else(|| fail_allocation())
}

/// `Vec::reserve`.
#[inline]
pub fn reserve<T>(values: &mut Vec<T>, additional: usize) {
    if additional > values.capacity() - values.len() {
        allocate_checked(|| values.try_reserve(additional).ok());
    }
}

/// `Vec::push`.
#[inline]
pub fn push<T>(values: &mut Vec<T>, value: T) {
    reserve(values, 1);
    values.push(value);
}

/// `Vec::with_capacity`.
#[inline]
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut values = Vec::new();
    allocate_checked(|| values.try_reserve_exact(capacity).ok());
    values
}

/// `vec![value; len]`.
#[inline]
pub fn repeat<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut values = with_capacity(len);
    values.resize(len, value);
    values
}

/// `Iterator::collect`, for an iterator of known length.
#[inline]
pub fn collect<T>(source: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut values = with_capacity(source.len());
    values.extend(source);
    values
}

/// `vec![0; len]`, which takes untouched pages from the operating system.
pub fn zeros<T: Integer>(len: usize) -> Vec<T> {
    let Ok(layout) = Layout::array::<T>(len) else { fail_allocation() };
    if len == 0 {
        return Vec::new();
    }
    allocate_checked(|| {
        // SAFETY: the layout is not empty, as no `Integer` is zero-sized.
        let start = unsafe { alloc_zeroed(layout) }.cast::<T>();
        // SAFETY: the global allocator gave `start` for `len` values, and zero bits are valid.
        (!start.is_null()).then(|| unsafe { Vec::from_raw_parts(start, len, len) })
    })
}

/// The types that `zeros` accepts.
///
/// # Safety
/// The type is not zero-sized, and all-zero bits are a valid value.
pub unsafe trait Integer {}

// SAFETY: both are primitive integers.
unsafe impl Integer for u32 {}
unsafe impl Integer for i64 {}
// SAFETY: both have integer fields only.
unsafe impl Integer for crate::layout::End {}
unsafe impl Integer for crate::trie::Node {}

static FAILURE_COUNT: AtomicU64 = AtomicU64::new(0);

/// How many allocations have failed in a [`ReserveAllocator`].
#[inline]
pub(crate) fn get_failure_count() -> u64 {
    FAILURE_COUNT.load(Ordering::Relaxed)
}

/// An allocator that keeps an untouched block in reserve. When an allocation fails, it frees the
/// block and retries, and running calls return `Error::OutOfMemory` at their next check.
pub struct ReserveAllocator<A> {
    inner: A,
    reserve: AtomicPtr<u8>,
}

impl<A: GlobalAlloc> ReserveAllocator<A> {
    const RESERVE: Layout = Layout::new::<[u64; 8 << 20]>();

    /// Wraps `inner`, with no reserve yet.
    pub const fn new(inner: A) -> Self {
        Self { inner, reserve: AtomicPtr::new(null_mut()) }
    }

    /// Allocates the reserve if there is none. Call it before each job.
    pub fn restore_reserve(&self) {
        if self.reserve.load(Ordering::Acquire).is_null() {
            // SAFETY: the layout is not empty.
            self.replace_reserve(unsafe { self.inner.alloc(Self::RESERVE) });
        }
    }

    fn replace_reserve(&self, block: *mut u8) {
        let previous = self.reserve.swap(block, Ordering::AcqRel);
        if !previous.is_null() {
            // SAFETY: `inner` allocated it with this layout, and the swap made this its only owner.
            unsafe { self.inner.dealloc(previous, Self::RESERVE) }
        }
    }

    #[inline(always)]
    fn allocate_with_retry(&self, allocate: impl Fn() -> *mut u8) -> *mut u8 {
        let block = allocate();
        if block.is_null() { self.retry_allocation(&allocate) } else { block }
    }

    #[cold]
    fn retry_allocation(&self, allocate: &dyn Fn() -> *mut u8) -> *mut u8 {
        // The lock makes a second failing thread wait until the reserve has been freed.
        static RETRYING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _guard = RETRYING.lock();
        FAILURE_COUNT.fetch_add(1, Ordering::Relaxed);
        self.replace_reserve(null_mut());
        allocate()
    }
}

// SAFETY: each method passes its arguments to `inner`. A failed `realloc` leaves its block valid.
unsafe impl<A: GlobalAlloc> GlobalAlloc for ReserveAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.allocate_with_retry(|| unsafe { self.inner.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.allocate_with_retry(|| unsafe { self.inner.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.allocate_with_retry(|| unsafe { self.inner.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.inner.dealloc(block, layout) }
    }
}
