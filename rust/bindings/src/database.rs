//! Columns into a database, and the calls that search it.

use std::hash::Hash;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, PrimitiveArray, RecordBatch, downcast_integer_array,
};
use pyo3::prelude::*;
use spade::memory::{self, catch_failure};
use spade::{
    Control, Interned, ItemId, Kernels, Keys, NO_ITEM, Query, Rows, intern_integers, sort_by_bytes,
};

use crate::arrow::{Column, batch, chunks, like, numbers, take};
use crate::options::{Bounds, Options, parse_kernels, to_constraints, to_item_ids};
use crate::patterns::Patterns;
use crate::runner::{MAX_INLINE_SIZE, is_first_process, run, run_sized};
use crate::texts::{Text, intern_texts};

/// A search of so few rows is first tried on the calling thread, with this share of the budget.
const MAX_INLINE_ROWS: usize = 200;
const INLINE_WORK_SHARE: f64 = 1e-4;

fn count_rows(batches: &[RecordBatch]) -> usize {
    batches.iter().map(RecordBatch::num_rows).sum()
}

/// A column of integers or strings as ids. It is made first, so that the column can be freed.
#[pyclass]
pub struct Items {
    ids: Vec<u32>,
    values: ArrayRef,
}

/// Reads the integer of each row.
fn integers<'a, T: ArrowPrimitiveType>(
    _like: &PrimitiveArray<T>,
    column: &'a dyn Array,
) -> impl Fn(usize) -> T::Native + Sync + use<'a, T> {
    let values: &[_] = column.as_primitive::<T>().values();
    move |row| values[row]
}

#[pymethods]
impl Items {
    /// `frames`, one or more, have the items that are present. They go to the `rows` of a column, if given.
    #[new]
    fn new(
        py: Python<'_>,
        frames: Vec<Bound<'_, PyAny>>,
        rows: Option<(Bound<'_, PyAny>, usize)>,
    ) -> PyResult<Self> {
        let batches = frames.iter().map(batch).collect::<PyResult<Vec<_>>>()?;
        let rows = rows.map(|(rows, len)| numbers(&rows).map(|rows| (rows, len))).transpose()?;
        run_sized(py, 0, count_rows(&batches), |_| {
            let first = &**batches[0].column(0);
            let (mut ids, values) = downcast_integer_array!(
                first => {
                    let chunks = chunks(&batches, |columns| integers(first, &columns[0]));
                    let Interned { ids, examples } = intern_integers(&chunks);
                    (ids, like(first, examples.iter().map(|&row| chunks.get(row)).collect()))
                }
                _ => intern_texts(&batches),
            );
            if let Some((rows, len)) = rows {
                let present = std::mem::replace(&mut ids, memory::repeat(NO_ITEM, len));
                rows.iter().zip(present).for_each(|(&row, id)| ids[row as usize] = id);
            }
            Ok(Self { ids, values })
        })
    }
}

#[pyclass(frozen)]
pub struct Database {
    pub db: Arc<spade::Database>,
    pub items: ArrayRef,
    /// The kernel selection of every search, which its results inherit.
    pub kernels: Kernels,
}

#[pymethods]
impl Database {
    /// `frames` have the sequence ids and, unless rows are in order, `Int64` times.
    #[new]
    fn new(py: Python<'_>, frames: Vec<Bound<'_, PyAny>>, items: &mut Items) -> PyResult<Self> {
        fn build<'a, K: Hash + Ord + Copy + Send + Sync, S: Fn(usize) -> K + Sync>(
            batches: &'a [RecordBatch],
            read: impl Fn(&'a dyn Array) -> S,
            items: &mut Items,
        ) -> spade::Database {
            let keys = chunks(batches, |columns| Keys {
                sequence: read(&columns[0]),
                times: columns.get(1).map(|times| &times.as_primitive::<Int64Type>().values()[..]),
            });
            let (items, item_count) = (std::mem::take(&mut items.ids), items.values.len());
            spade::Database::new(Rows { keys, items, item_count })
        }
        let batches = frames.iter().map(batch).collect::<PyResult<Vec<_>>>()?;
        run_sized(py, 0, count_rows(&batches), |_| {
            let first = &**batches[0].column(0);
            let db = downcast_integer_array!(
                first => build(&batches, |ids| integers(first, ids), items),
                _ => build(&batches, Text::reader, items),
            );
            Ok(Self {
                db: Arc::new(db),
                items: Arc::clone(&items.values),
                kernels: Kernels::default(),
            })
        })
    }

    /// The same data with a fixed kernel selection. Results do not depend on it; tests use it to
    /// reach every code path.
    #[pyo3(signature = (join="cheapest", vectors=None, always_prune=false, always_split=false))]
    fn with_kernels(
        &self,
        join: &str,
        vectors: Option<&str>,
        always_prune: bool,
        always_split: bool,
    ) -> PyResult<Self> {
        let kernels = Kernels { always_prune, always_split, ..parse_kernels(join, vectors)? };
        Ok(Self { db: Arc::clone(&self.db), items: Arc::clone(&self.items), kernels })
    }

    fn __len__(&self) -> usize {
        self.db.len()
    }

    #[getter]
    fn was_sorted(&self) -> bool {
        self.db.was_sorted
    }

    /// The value of each item id.
    fn items(&self) -> Column {
        Column(Arc::clone(&self.items))
    }

    /// For each sequence, an input row that holds its id.
    fn source_rows(&self) -> Column {
        Column::of::<UInt32Type>(self.db.source_rows.clone())
    }

    fn mine(
        &self,
        py: Python<'_>,
        options: Options,
        threads: usize,
        advance: Py<PyAny>,
    ) -> PyResult<Patterns> {
        let (query, items) = (options.into_query(self.kernels), &*self.items);
        let sort_items = |ids: &mut [ItemId]| {
            downcast_integer_array!(
                items => {
                    let mut keyed: Vec<_> = ids.iter().map(|&id| (items.value(id.index()), id)).collect();
                    keyed.sort_unstable_by_key(|&(value, _)| value);
                    ids.iter_mut().zip(keyed).for_each(|(id, (_, sorted))| *id = sorted);
                }
                _ => {
                    let texts = items.as_string_view();
                    sort_by_bytes(ids, |id| texts.value(id.index()).as_bytes());
                }
            )
        };
        let search = |query: &Query, control: &Control| {
            let trie = spade::mine(&self.db, query, &sort_items, control)?;
            let (items, db) = (take(items, &trie.items), Arc::clone(&self.db));
            Ok(Patterns { items, trie, db, threads, kernels: self.kernels })
        };
        if self.db.row_count() <= MAX_INLINE_ROWS
            && !self.kernels.always_split
            && is_first_process()
        {
            // Even a few rows can hold billions of patterns, and only the pool can be interrupted.
            let brief = Query {
                work_share: INLINE_WORK_SHARE,
                max_patterns: query.max_patterns.min(MAX_INLINE_SIZE as u64),
                ..query.clone()
            };
            if let Ok(patterns) = catch_failure(|| search(&brief, &Control::default())) {
                return Ok(patterns);
            }
        }
        run(py, threads, Some(&advance), |control| search(&query, control))
    }

    /// The count of one pattern, whose elements hold item ids.
    fn count(&self, py: Python<'_>, elements: Vec<Vec<u32>>, bounds: Bounds) -> PyResult<u32> {
        let elements: Vec<_> = elements.into_iter().map(to_item_ids).collect();
        run(py, 0, None, |control| {
            spade::evidence::count_pattern(&self.db, &elements, to_constraints(bounds), control)
        })
    }
}
