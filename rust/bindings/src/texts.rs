//! Arrow string views as keys. A view is 16 bytes: a short text itself, or where a longer one lies.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::hint::select_unpredictable;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, StringViewArray};
use spade::{Chunks, Interned, intern};

use crate::arrow::{chunks, strings};

/// A view starts with the length, and holds all of a text of up to twelve bytes.
fn is_inline(view: u128) -> bool {
    view as u32 <= 12
}

/// The id of each row of the first column, and the text of each id.
pub fn intern_texts(batches: &[RecordBatch]) -> (Vec<u32>, ArrayRef) {
    let mut buffers = Vec::new();
    // Views into one list of all the chunks' buffers.
    let views = chunks(batches, |columns| {
        let (texts, shift) = (columns[0].as_string_view(), (buffers.len() as u128) << 64);
        buffers.extend_from_slice(texts.data_buffers());
        let views: &[u128] = texts.views();
        move |row: usize| views[row] + select_unpredictable(is_inline(views[row]), 0, shift)
    });
    let bytes = chunks(batches, |columns| {
        let texts = columns[0].as_string_view();
        |row: usize| texts.value(row).as_bytes()
    });
    let interned = if holds_much_text(batches) {
        intern(&bytes)
    } else {
        let mut by_view = intern(&views);
        let text = |id: usize| bytes.get(by_view.examples[id]);
        let by_text = intern(&Chunks::single(text, by_view.examples.len()));
        by_view.merge(&by_text);
        by_view
    };
    let Interned { ids, examples } = interned;
    (ids, strings(buffers, examples.iter().map(|&row| views.get(row)).collect()))
}

/// With little text, most rows repeat another's view, which is quicker to hash than its text.
fn holds_much_text(batches: &[RecordBatch]) -> bool {
    let buffers =
        batches.iter().flat_map(|batch| batch.column(0).as_string_view().data_buffers().iter());
    let sizes: HashMap<_, _> = buffers.map(|buffer| (buffer.as_ptr(), buffer.len())).collect();
    sizes.values().sum::<usize>() > 4 * batches.iter().map(RecordBatch::num_rows).sum::<usize>()
}

/// A string id. Rows of one sequence mostly share its view, and then its text is never read.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    view: u128,
    texts: &'a StringViewArray,
    row: usize,
}

impl<'a> Text<'a> {
    /// Reads the id of each row.
    pub fn reader(column: &'a dyn Array) -> impl Fn(usize) -> Self + Sync {
        let texts = column.as_string_view();
        let views: &[u128] = texts.views();
        move |row| Self { view: views[row], texts, row }
    }

    fn text(&self) -> &str {
        self.texts.value(self.row)
    }
}

impl PartialEq for Text<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if is_inline(self.view) || self.view as u64 != other.view as u64 {
            return self.view == other.view;
        }
        (self.view == other.view && std::ptr::eq(self.texts, other.texts))
            || self.text() == other.text()
    }
}

impl Eq for Text<'_> {}

impl Ord for Text<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text().cmp(other.text())
    }
}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.text().as_bytes());
    }
}
