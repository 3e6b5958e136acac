//! Cutting work into parts, and letting the parts write one output.

use std::marker::PhantomData;
use std::ops::Range;

/// Rows below which a pass is faster on one thread.
pub const GRAIN: usize = 1 << 14;

/// Cuts `0..len` into even parts of at least `grain`, at most `per_thread` for each thread.
pub fn split_evenly(len: usize, grain: usize, per_thread: usize) -> Vec<Range<usize>> {
    let threads = rayon::current_num_threads();
    let max_parts = if threads == 1 { 1 } else { threads * per_thread };
    let parts = (len / grain).clamp(1, max_parts);
    (0..parts).map(|part| len * part / parts..len * (part + 1) / parts).collect()
}

/// Cuts the groups that `starts` delimits into runs that hold about equally many rows.
pub fn split_groups(starts: &[u32], grain: usize, per_thread: usize) -> Vec<Range<usize>> {
    let groups = starts.len() - 1;
    let mut cuts: Vec<usize> = split_evenly(starts[groups] as usize, grain, per_thread)
        .iter()
        .map(|rows| starts.partition_point(|&start| (start as usize) < rows.start))
        .collect();
    cuts.push(groups);
    cuts.windows(2).map(|cut| cut[0]..cut[1]).collect()
}

/// Splits off consecutive slices of the given lengths.
pub fn split<T>(mut whole: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    let mut take = |len| whole.split_off_mut(..len).expect("the parts fit the whole");
    lengths.into_iter().map(&mut take).collect()
}

/// Runs `work` with room on the stack: a search is as deep as its longest pattern.
#[inline]
pub fn with_stack_growth<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}

/// A slice that several threads write at interleaved indexes, which `split` cannot express.
#[derive(Clone, Copy)]
pub struct Scatter<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the slice is borrowed exclusively, and `set` makes its callers keep writes apart.
unsafe impl<T: Send> Sync for Scatter<'_, T> {}

impl<'a, T: Copy> Scatter<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { start: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }

    /// Writes `value` at `index` if `enabled`, without a branch that could be mispredicted.
    ///
    /// # Safety
    /// No other thread may write `index` of this slice.
    #[inline(always)]
    pub unsafe fn set(&self, enabled: bool, index: usize, value: T) {
        let mut discarded = value;
        let inside = enabled & (index < self.len);
        let target = std::hint::select_unpredictable(
            inside,
            self.start.wrapping_add(index),
            &raw mut discarded,
        );
        // SAFETY: `target` is a local or lies inside the slice, where only this thread writes it.
        unsafe { target.write(value) }
    }
}
