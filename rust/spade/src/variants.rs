//! Merging the identical sequences of a layout into weighted variants.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::chunks::Chunks;
use crate::intern::{Interned, intern};
use crate::layout::Layout;
use crate::memory;

/// A sequence, compared by its items and by the positions that the constraints let follow each.
#[derive(Clone, Copy)]
struct Variant<'a> {
    layout: &'a Layout,
    index: usize,
}

impl Variant<'_> {
    fn positions(&self) -> Range<usize> {
        self.layout.starts[self.index] as usize..self.layout.starts[self.index + 1] as usize
    }

    fn items(&self) -> &[u32] {
        &self.layout.items[self.positions()]
    }

    /// The sequence's part of an array of positions, counted from the sequence's start.
    fn iter_offsets<'a>(&self, array: &'a [u32]) -> impl Iterator<Item = u32> + use<'a> {
        let start = self.layout.starts[self.index];
        array.get(self.positions()).unwrap_or_default().iter().map(move |bound| bound - start)
    }
}

impl Hash for Variant<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items().hash(state);
        for array in self.layout.get_position_arrays() {
            self.iter_offsets(array).for_each(|offset| state.write_u32(offset));
        }
    }
}

impl PartialEq for Variant<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_equal = |array: &&Vec<u32>| self.iter_offsets(array).eq(other.iter_offsets(array));
        self.items() == other.items() && self.layout.get_position_arrays().iter().all(is_equal)
    }
}

impl Eq for Variant<'_> {}

impl Layout {
    /// A layout with one weighted copy of each distinct sequence. Only scans read weights.
    pub fn merge_duplicates(&self) -> Self {
        let get_variant = |index| Variant { layout: self, index };
        let Interned { ids, examples } =
            intern(&Chunks::single(get_variant, self.starts.len() - 1));
        let mut weights: Vec<u32> = memory::zeros(examples.len());
        ids.iter().for_each(|&id| weights[id as usize] += 1);
        let variants = || examples.iter().map(|&index| get_variant(index as usize));
        let len = variants().map(|variant| variant.items().len()).sum();

        let mut merged = self.copy_settings();
        merged.starts = memory::with_capacity(examples.len() + 1);
        (merged.items, merged.weights) = (memory::with_capacity(len), memory::with_capacity(len));
        merged.starts.push(0);
        for (variant, weight) in variants().zip(weights) {
            merged.items.extend_from_slice(variant.items());
            merged.weights.resize(merged.items.len(), weight);
            merged.starts.push(merged.items.len() as u32);
        }
        let arrays = self.get_position_arrays().map(|source| {
            let mut array = memory::with_capacity(len.min(source.len()));
            for (variant, start) in variants().zip(&merged.starts) {
                array.extend(variant.iter_offsets(source).map(|offset| start + offset));
            }
            array
        });
        merged.set_position_arrays(arrays);
        merged
    }

    /// The total weight of the sequences that have an item, in a layout with weights.
    pub fn count_nonempty_sequences(&self) -> u32 {
        let nonempty = self.starts.windows(2).filter(|bounds| bounds[0] < bounds[1]);
        nonempty.map(|bounds| self.weights[bounds[0] as usize]).sum()
    }
}
