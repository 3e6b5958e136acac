//! Many short ranges as one flat run of positions.
//!
//! A loop over each range would mispredict its exit nearly every time, which costs more than the
//! work inside it. Writing a fixed number of positions, and keeping those that count, does not.

use std::ops::Range;

use crate::layout::End;

const BATCH: usize = 256;

/// Room for one batch.
pub struct Unroller([End; 2 * BATCH]);

impl Default for Unroller {
    fn default() -> Self {
        Self([End::default(); 2 * BATCH])
    }
}

impl Unroller {
    /// Calls `visit` with batches of every position of every range, each with its range's tag as
    /// its `stop`. Ranges should mostly be no longer than `WIDTH`. Returns how many there were.
    /// `items` is what `visit` will read at those positions.
    #[inline(always)]
    pub fn run<const WIDTH: usize>(
        &mut self,
        items: &[u32],
        ranges: impl Iterator<Item = (Range<u32>, u32)>,
        visit: &mut dyn FnMut(&[End]),
    ) -> u64 {
        let (mut len, mut total) = (0, 0);
        for (Range { start: mut position, end }, stop) in ranges {
            prefetch(items, position);
            if WIDTH > 1 {
                prefetch(items, end.wrapping_sub(1));
            }
            loop {
                self.0[len % BATCH..][..WIDTH].copy_from_slice(
                    &std::array::from_fn::<_, WIDTH, _>(|i| End {
                        position: position.wrapping_add(i as u32),
                        stop,
                    }),
                );
                let left = end.saturating_sub(position) as usize;
                len += left.min(WIDTH);
                if len >= BATCH {
                    visit(&self.0[..len]);
                    total += std::mem::take(&mut len);
                }
                if left <= WIDTH {
                    break;
                }
                position += WIDTH as u32;
            }
        }
        visit(&self.0[..len]);
        (total + len) as u64
    }
}

/// Starts to load `items[position]`. The ranges of a large database lie far apart, each in its own
/// cache line, and a batch gives them time to arrive together.
#[inline(always)]
fn prefetch(items: &[u32], position: u32) {
    let address = items.as_ptr().wrapping_add(position as usize);
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and it faults on no address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
