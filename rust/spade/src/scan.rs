//! The join by scan: one pass over what follows a pattern joins it with all its siblings at once.

use std::cell::RefCell;
use std::ops::Range;

use rayon::prelude::*;

use crate::layout::{End, Layout};
use crate::memory;
use crate::parallel::{Scatter, split_evenly, split_groups};
use crate::query::Kernels;
use crate::trie::Step;
use crate::unroll::Unroller;

/// The id-list of a pattern, or of the empty pattern, which every position follows.
#[derive(Clone, Copy)]
pub enum List<'a> {
    /// The starts of a run of sequences, and the stop of the last.
    Empty(&'a [u32]),
    Ends(&'a [End]),
}

impl<'a> List<'a> {
    /// Cuts the list between sequences, into parts worth a thread each.
    pub fn parts(self, layout: &Layout, kernels: &Kernels) -> Vec<Range<usize>> {
        match self {
            Self::Empty(starts) => split_groups(starts, kernels.grain(1 << 14), 2),
            Self::Ends(ends) => {
                let boundary = |index: usize| match ends[..index].last() {
                    None => 0,
                    Some(&last) => {
                        ends.partition_point(|end| end.position < layout.sequence_stop(last))
                    }
                };
                let parts = split_evenly(ends.len(), kernels.grain(PARALLEL_ENDS / 2), 2);
                parts.into_iter().map(|part| boundary(part.start)..boundary(part.end)).collect()
            }
        }
    }

    pub fn part(self, part: Range<usize>) -> Self {
        match self {
            Self::Empty(starts) => Self::Empty(&starts[part.start..=part.end]),
            Self::Ends(ends) => Self::Ends(&ends[part]),
        }
    }

    /// The positions from each window's first end to its stop.
    pub fn suffix_positions(self, layout: &Layout) -> u64 {
        match self {
            Self::Empty(_) => layout.items.len() as u64,
            Self::Ends(ends) => ends
                .chunk_by(|a, b| a.stop == b.stop)
                .map(|same| u64::from(same[0].stop - same[0].position))
                .sum(),
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Empty(starts) => starts.len() - 1,
            Self::Ends(ends) => ends.len(),
        }
    }

    /// For each sequence, where an element after its first end may lie.
    pub fn first_reaches(self, layout: &Layout) -> Vec<Range<u32>> {
        match self {
            Self::Empty(starts) => starts
                .windows(2)
                .map(|rows| rows[0]..rows[1])
                .filter(|rows| !rows.is_empty())
                .collect(),
            Self::Ends(ends) => {
                layout.group_by_sequence(ends).map(|sequence| layout.reach(sequence[0])).collect()
            }
        }
    }

    fn is_long(self, kernels: &Kernels) -> bool {
        match self {
            Self::Empty(_) => true,
            Self::Ends(ends) => ends.len() >= kernels.grain(PARALLEL_ENDS),
        }
    }
}

const PARALLEL_ENDS: usize = 1 << 14;

/// A pattern's extension by one item.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    pub step: Step,
    pub count: u32,
    /// Under a scan, the length of its id-list. Under bitmaps, its item's row.
    pub len_or_slot: u32,
}

/// The index of the member with `step`.
#[inline]
pub fn find_member(members: &[Member], step: Step) -> Option<usize> {
    // The top class, by far the widest, usually has every item at its own index.
    match members.get(step.item() as usize) {
        Some(member) if member.step == step => Some(step.item() as usize),
        _ => members.binary_search_by_key(&step, |member| member.step).ok(),
    }
}

/// The kinds of extension that the limits on length and size leave open.
#[derive(Clone, Copy)]
pub struct AllowedSteps {
    pub new_element: bool,
    pub same_element: bool,
}

impl AllowedSteps {
    pub const ANY: Self = Self { new_element: true, same_element: true };

    #[inline]
    pub fn allows(self, step: Step) -> bool {
        if step.is_new_element() { self.new_element } else { self.same_element }
    }
}

/// The extensions of one pattern, sorted by step.
#[derive(Default)]
pub struct ClassCounts {
    pub members: Vec<Member>,
    /// How many positions the scan read.
    pub positions: u64,
    /// How many of those hold a member.
    pub hits: u64,
    /// For a list scanned in parts: each part, and all the extensions in it.
    parts: Vec<(Range<usize>, Vec<Member>)>,
}

impl ClassCounts {
    pub fn size_in_bytes(&self) -> usize {
        let in_parts: usize = self.parts.iter().map(|part| part.1.len()).sum();
        (self.members.len() + in_parts) * size_of::<Member>()
    }

    /// A class that was counted by other means, in a list that `positions` follow.
    pub fn of(members: Vec<Member>, positions: u64) -> Self {
        let hits = members.iter().map(|member| u64::from(member.len_or_slot)).sum();
        Self { members, positions, hits, parts: Vec::new() }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Counter {
    /// The number of ends in the high half and of sequences in the low, to add both at once.
    counts: u64,
    /// The sequence that was counted last.
    sequence: u32,
    /// While filling: where the next end goes, plus one; 0 for a step that is not wanted.
    cursor: u32,
}

/// A counter for each step, all zero between passes, and the steps that a pass touched.
#[derive(Default)]
struct Scratch {
    counters: Vec<Counter>,
    touched: Vec<Step>,
    unroller: Unroller,
}

/// Lends this thread's scratch. `work` must not fork: a stolen task would borrow it again.
#[inline(always)]
fn with_scratch<R>(layout: &Layout, work: impl FnOnce(Count, &mut Unroller) -> R) -> R {
    thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
    SCRATCH.with_borrow_mut(|Scratch { counters, touched, unroller }| {
        let steps = 2 * layout.item_count + 3;
        if touched.len() < steps {
            memory::reserve(counters, steps - counters.len());
            counters.resize(steps, Counter::default());
            touched.resize(steps, Step::default());
        }
        work(Count { counters, touched, len: 0 }, unroller)
    })
}

/// Calls `visit` with the ends of all extensions by a new element, or all by the same, in order.
/// Returns their number.
#[inline]
pub fn scan_extensions(
    layout: &Layout,
    list: List,
    new_element: bool,
    unroller: &mut Unroller,
    visit: &mut dyn FnMut(&[End]),
) -> u64 {
    let ends = match list {
        List::Ends(ends) => ends,
        List::Empty(_) if !new_element => return 0,
        List::Empty(starts) => {
            let sequences = starts.windows(2).map(|rows| (rows[0]..rows[1], rows[1]));
            if !layout.has_window() {
                return unroller.run::<8>(&layout.items, sequences, visit);
            }
            let windows = sequences.flat_map(|(rows, stop)| {
                rows.map(move |position| {
                    (position..position + 1, layout.first_end(position, stop).stop)
                })
            });
            return unroller.run::<1>(&layout.items, windows, visit);
        }
    };
    if !new_element {
        return unroller.run::<4>(
            &layout.items,
            ends.iter().map(|end| (end.position + 1..layout.event_end(end.position), end.stop)),
            visit,
        );
    }
    // Where two ends reach one position the later wins, as its window closes no sooner.
    fn make_disjoint(
        ends: &[End],
        reach: impl Fn(End) -> Range<u32>,
    ) -> impl Iterator<Item = (Range<u32>, u32)> {
        ends.iter().enumerate().map(move |(index, &end)| {
            let (current, later) =
                (reach(end), ends.get(index + 1).map_or(u32::MAX, |&later| reach(later).start));
            (current.start..current.end.min(later), end.stop)
        })
    }
    let unit_reach =
        |min, max| move |end: End| end.position + min..end.stop.min(end.position + max + 1);
    match layout.ticks {
        Some((1, 1)) => unroller.run::<1>(
            &layout.items,
            ends.iter().map(|&end| (unit_reach(1, 1)(end), end.stop)),
            visit,
        ),
        Some((min, max)) if max < min + 4 => {
            unroller.run::<4>(&layout.items, make_disjoint(ends, unit_reach(min, max)), visit)
        }
        _ if layout.has_gaps() || layout.keeps_every_end() => {
            unroller.run::<8>(&layout.items, make_disjoint(ends, |end| layout.reach(end)), visit)
        }
        _ => unroller.run::<8>(
            &layout.items,
            ends.iter().map(|end| (end.position + 1..end.stop, end.stop)),
            visit,
        ),
    }
}

struct Count<'a> {
    counters: &'a mut [Counter],
    touched: &'a mut [Step],
    len: usize,
}

impl Count<'_> {
    #[inline(always)]
    fn add<const TOUCH: bool>(&mut self, step: Step, counts: impl FnOnce(&mut Counter) -> u64) {
        let counter = &mut self.counters[step.index()];
        if TOUCH {
            self.touched[self.len] = step;
            self.len += usize::from(counter.counts == 0);
        }
        counter.counts += counts(counter);
    }

    /// Marks all steps as touched, which for a long list is faster than noting each as it comes.
    fn touch_all(&mut self, layout: &Layout) {
        let kinds: &[bool] = if layout.itemsets { &[false, true] } else { &[true] };
        for step in (0..=layout.item_count as u32)
            .flat_map(|item| kinds.iter().map(move |&kind| Step::new(item, kind)))
        {
            self.touched[self.len] = step;
            self.len += 1;
        }
    }

    fn add_ends<const TOUCH: bool>(&mut self, layout: &Layout, new_element: bool, ends: &[End]) {
        // A local copy lets the compiler keep the fields in registers.
        let mut count = Count { counters: self.counters, touched: self.touched, len: self.len };
        let items = &layout.items[..];
        let get_step = |end: End| Step::new(items[end.position as usize], new_element);
        let is_first = |counter: &mut Counter, sequence| {
            u64::from(std::mem::replace(&mut counter.sequence, sequence) != sequence)
        };
        if layout.weights.is_empty() {
            layout.for_each_end(ends, |end, sequence| {
                count.add::<TOUCH>(get_step(end), |counter| 1 << 32 | is_first(counter, sequence));
            });
        } else {
            let (weights, every_end) = (&layout.weights[..], u64::from(layout.keeps_every_end()));
            layout.for_each_end(ends, |end, sequence| {
                let first = 1 << 32 | u64::from(weights[sequence as usize - 1]);
                count.add::<TOUCH>(get_step(end), |counter| {
                    every_end << 32 | first & is_first(counter, sequence).wrapping_neg()
                });
            });
        }
        self.len = count.len;
    }

    /// Collects the touched counters that `accept` selects, and clears them all.
    #[inline(always)]
    fn collect_members(self, layout: &Layout, accept: impl Fn(Step, u32) -> bool) -> ClassCounts {
        let Self { counters, touched, len } = self;
        let mut kept = 0;
        for index in 0..len {
            let step = touched[index];
            let counts = counters[step.index()].counts;
            let keep = accept(step, counts as u32)
                & (counts != 0)
                & ((step.item() as usize) < layout.item_count);
            counters[step.index()] =
                Counter { counts: counts * u64::from(keep), ..Counter::default() };
            touched[kept] = step;
            kept += usize::from(keep);
        }
        let (has_lengths, mut hits) = (layout.keeps_every_end() || !layout.weights.is_empty(), 0);
        let member = |&step: &Step| {
            let counts = std::mem::take(&mut counters[step.index()].counts);
            hits += counts >> 32;
            Member {
                step,
                count: counts as u32,
                len_or_slot: if has_lengths { counts >> 32 } else { counts } as u32,
            }
        };
        touched[..kept].sort_unstable();
        let members = touched[..kept].iter().map(member).collect();
        ClassCounts { members, hits, ..ClassCounts::default() }
    }
}

#[inline(always)]
fn count_part(
    layout: &Layout,
    list: List,
    allowed_steps: AllowedSteps,
    accept: impl Fn(Step, u32) -> bool,
) -> ClassCounts {
    with_scratch(layout, |mut count, unroller| {
        let dense = list.len() > layout.item_count;
        if dense {
            count.touch_all(layout);
        }
        let add_ends = if dense { Count::add_ends::<false> } else { Count::add_ends::<true> };
        let mut positions = 0;
        for (new_element, allowed) in [
            (false, allowed_steps.same_element && layout.itemsets),
            (true, allowed_steps.new_element),
        ] {
            if allowed {
                positions += scan_extensions(layout, list, new_element, unroller, &mut |ends| {
                    add_ends(&mut count, layout, new_element, ends)
                });
            }
        }
        ClassCounts { positions, ..count.collect_members(layout, accept) }
    })
}

/// Counts the sequences of every extension, and keeps those that `accept` selects at their count.
pub fn count_extensions(
    layout: &Layout,
    list: List,
    allowed_steps: AllowedSteps,
    kernels: &Kernels,
    accept: impl Fn(Step, u32) -> bool,
) -> ClassCounts {
    if !list.is_long(kernels) {
        return count_part(layout, list, allowed_steps, accept);
    }
    let ranges = list.parts(layout, kernels);
    let child_counts: Vec<ClassCounts> = ranges
        .par_iter()
        .map(|part| count_part(layout, list.part(part.clone()), allowed_steps, |_, _| true))
        .collect();
    let merged = with_scratch(layout, |mut count, _| {
        for member in child_counts.iter().flat_map(|class_counts| &class_counts.members) {
            count.add::<true>(member.step, |_| {
                u64::from(member.len_or_slot) << 32 | u64::from(member.count)
            });
        }
        count.collect_members(layout, accept)
    });
    let positions = child_counts.iter().map(|class_counts| class_counts.positions).sum();
    let parts = ranges
        .into_iter()
        .zip(child_counts.into_iter().map(|class_counts| class_counts.members))
        .collect();
    ClassCounts { positions, parts, ..merged }
}

/// Appends each of `ends` to the list of its step, if that has a cursor.
fn scatter<const EVERY_END: bool>(
    items: &[u32],
    new_element: bool,
    ends: &[End],
    counters: &mut [Counter],
    lists: Scatter<End>,
) {
    for &end in ends {
        let counter = &mut counters[Step::new(items[end.position as usize], new_element).index()];
        let is_selected = counter.cursor != 0;
        // Without every end there is no window, so the stop tells sequences apart.
        let new = is_selected & (EVERY_END | (counter.sequence != end.stop));
        // SAFETY: this pass repeats the one that counted, so it writes exactly the indexes that
        // `fill_id_lists` set aside for this part and step.
        unsafe { lists.set(new, (counter.cursor as usize).wrapping_sub(1), end) };
        counter.cursor += u32::from(new);
        if !EVERY_END {
            counter.sequence = end.stop * u32::from(is_selected);
        }
    }
}

/// The id-lists of a class's members, one after another. `list` is the one that was counted.
pub fn fill_id_lists(layout: &Layout, list: List, class_counts: &ClassCounts) -> Vec<End> {
    let members = &class_counts.members;
    let mut ends = memory::zeros(members.iter().map(|member| member.len_or_slot as usize).sum());
    let lists = Scatter::new(&mut ends);
    let scatter = if layout.keeps_every_end() { scatter::<true> } else { scatter::<false> };
    let fill_part = |list: List, offsets: &mut dyn Iterator<Item = u32>| {
        with_scratch(layout, |Count { counters, .. }, unroller| {
            let mut kinds = [false; 2];
            for (member, offset) in members.iter().zip(offsets) {
                counters[member.step.index()].cursor = offset + 1;
                kinds[usize::from(member.step.is_new_element())] = true;
            }
            for new_element in [false, true].into_iter().filter(|&kind| kinds[usize::from(kind)]) {
                scan_extensions(layout, list, new_element, unroller, &mut |ends| {
                    scatter(&layout.items, new_element, ends, counters, lists)
                });
            }
            members.iter().for_each(|member| counters[member.step.index()] = Counter::default());
        })
    };
    let mut starts = members
        .iter()
        .scan(0, |sum, member| Some(std::mem::replace(sum, *sum + member.len_or_slot)));
    if class_counts.parts.is_empty() {
        fill_part(list, &mut starts);
        return ends;
    }
    let mut next: Vec<u32> = starts.collect();
    let mut offsets = Vec::new();
    for (_, part_members) in &class_counts.parts {
        offsets.push(next.clone());
        let mut part_members = part_members.iter().peekable();
        for (member, next) in members.iter().zip(&mut next) {
            while part_members.next_if(|other| other.step < member.step).is_some() {}
            *next += part_members
                .next_if(|other| other.step == member.step)
                .map_or(0, |other| other.len_or_slot);
        }
    }
    (&class_counts.parts, offsets).into_par_iter().for_each(|((part, _), offsets)| {
        fill_part(list.part(part.clone()), &mut offsets.into_iter());
    });
    ends
}

/// Splits what `fill_id_lists` returned into one id-list for each member.
pub fn split_id_lists<'a>(
    mut ends: &'a [End],
    members: &'a [Member],
) -> impl Iterator<Item = &'a [End]> {
    members.iter().map(move |member| {
        ends.split_off(..member.len_or_slot as usize).expect("the lengths were counted")
    })
}

/// The items that lie at or after an end of `ends` in at least `min_count` sequences, at any gap.
pub fn find_items_ahead(layout: &Layout, ends: &[End], min_count: u32) -> Vec<Member> {
    with_scratch(layout, |mut count, unroller| {
        let suffixes = layout
            .group_by_sequence(ends)
            .map(|all| (all[0].position + 1..all[all.len() - 1].stop, all[all.len() - 1].stop));
        unroller.run::<8>(&layout.items, suffixes, &mut |ends| {
            count.add_ends::<true>(layout, true, ends)
        });
        count.collect_members(layout, |_, count| count >= min_count).members
    })
}
