//! The result of a search, as columns on demand.

use std::sync::Arc;

use arrow_array::types::{Float64Type, Int64Type, UInt32Type};
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_schema::Field;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use spade::{Kernels, Part, Trie, evidence};

use crate::arrow::{Column, lists, nested, numbers};
use crate::database::Database;
use crate::options::{Bounds, to_constraints, to_item_ids};
use crate::runner::{MAX_INLINE_SIZE, run, run_sized};

type Indexes<'py> = Bound<'py, PyArray1<i32>>;

#[pyclass(frozen)]
pub struct Patterns {
    pub trie: Trie,
    pub db: Arc<spade::Database>,
    /// The value of each of the trie's items.
    pub items: ArrayRef,
    pub threads: usize,
    pub kernels: Kernels,
}

pub fn to_count_column(counts: impl IntoIterator<Item = u32>) -> Column {
    Column::of::<Int64Type>(counts.into_iter().map(i64::from).collect())
}

impl Patterns {
    fn with_trie(&self, trie: Trie, db: &Arc<spade::Database>) -> Self {
        Self { trie, db: Arc::clone(db), items: Arc::clone(&self.items), ..*self }
    }

    /// The trie with only the given rows listed, which ascend.
    fn select_rows(&self, rows: &[u32]) -> Trie {
        let (mut trie, mut rows) = (self.trie.clone(), rows.iter().peekable());
        trie.retain(|row, _| rows.next_if(|&&selected| selected as usize == row).is_some());
        trie
    }
}

#[pymethods]
impl Patterns {
    fn __len__(&self) -> usize {
        self.trie.len()
    }

    #[getter]
    fn min_count(&self) -> u32 {
        self.trie.min_count
    }

    #[getter]
    fn node_count(&self) -> usize {
        self.trie.node_count()
    }

    fn items(&self) -> Column {
        Column(Arc::clone(&self.items))
    }

    fn counts(&self) -> Column {
        to_count_column(self.trie.counts())
    }

    /// A struct column of pattern, count and support.
    fn build_table(&self, py: Python<'_>, sequence_count: usize) -> PyResult<Column> {
        let size = self.trie.node_count();
        let build_patterns = || nested(&self.trie, &self.items, Part::Whole);
        let build_measures = || {
            let (total, mut counts) = (sequence_count.max(1) as f64, Vec::new());
            self.trie.counts().for_each(|count| counts.push(count));
            let supports = counts.iter().map(|&count| f64::from(count) / total).collect();
            (to_count_column(counts).0, Column::of::<Float64Type>(supports).0)
        };
        let (patterns, (counts, supports)) = run_sized(py, self.threads, size, |_| {
            Ok(if size <= MAX_INLINE_SIZE {
                (build_patterns(), build_measures())
            } else {
                rayon::join(build_patterns, build_measures)
            })
        })?;
        let columns = [("pattern", patterns), ("count", counts), ("support", supports)].map(
            |(name, array)| (Arc::new(Field::new(name, array.data_type().clone(), true)), array),
        );
        Ok(Column(Arc::new(StructArray::from(columns.to_vec()))))
    }

    /// The columns of antecedents and consequents.
    fn split_sides(&self, py: Python<'_>) -> PyResult<(Column, Column)> {
        let build_side = |part| Column(nested(&self.trie, &self.items, part));
        run(py, self.threads, None, |_| {
            Ok(rayon::join(|| build_side(Part::Antecedent), || build_side(Part::Consequent)))
        })
    }

    /// The patterns that make rules, and the counts of their antecedents and consequents.
    fn count_rules(&self, py: Python<'_>) -> PyResult<(Self, Column, Column)> {
        run(py, self.threads, None, |control| {
            let rules = evidence::count_rules(&self.trie, &self.db, self.kernels, control)?;
            Ok((
                self.with_trie(rules.trie, &self.db),
                to_count_column(rules.antecedents),
                to_count_column(rules.consequents),
            ))
        })
    }

    /// The rows of the rules that a more general one makes redundant.
    fn find_redundant_rules(&self, py: Python<'_>) -> PyResult<Column> {
        let flags = run(py, self.threads, None, |control| {
            evidence::find_redundant_rules(&self.trie, control)
        })?;
        let rows = (0..).zip(flags).filter_map(|(row, is_redundant)| is_redundant.then_some(row));
        Ok(Column::of::<UInt32Type>(rows.collect()))
    }

    fn select(&self, rows: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(self.with_trie(self.select_rows(&numbers(rows)?), &self.db))
    }

    /// The same patterns with counts that were made elsewhere.
    fn with_counts(
        &self,
        counts: &Bound<'_, PyAny>,
        antecedent_counts: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let mut trie = self.trie.clone();
        evidence::set_counts(&mut trie, &numbers(counts)?, &numbers(antecedent_counts)?);
        Ok(self.with_trie(trie, &self.db))
    }

    /// The same patterns counted in `other`, where `self.items()` have the ids `items`.
    fn count_in(
        &self,
        other: &Database,
        items: &Bound<'_, PyAny>,
        bounds: Bounds,
    ) -> PyResult<Self> {
        let (ids, mut trie) = (to_item_ids(numbers(items)?), self.trie.clone());
        trie.constraints = to_constraints(bounds);
        run(items.py(), self.threads, None, |control| {
            let counted = evidence::recount(&trie, &other.db, ids, self.kernels, control)?;
            Ok(self.with_trie(counted, &other.db))
        })
    }

    /// The row offsets and column indexes of the matches in `other`, as `count_in` defines them.
    /// `None` means that the caller must use `find_occurrences`.
    fn match_sequences<'py>(
        &self,
        other: &Database,
        items: &Bound<'py, PyAny>,
        bounds: Bounds,
        max_entries: u32,
    ) -> PyResult<Option<(Indexes<'py>, Indexes<'py>)>> {
        let (py, ids, mut trie) = (items.py(), to_item_ids(numbers(items)?), self.trie.clone());
        trie.constraints = to_constraints(bounds);
        let matches = run(py, self.threads, None, |control| {
            evidence::match_sequences(&trie, &other.db, &ids, max_entries, control)
        })?;
        Ok(matches.map(|rows| (rows.offsets.into_pyarray(py), rows.columns.into_pyarray(py))))
    }

    /// The columns of pattern rows, sequence indexes and times, for the given rows. `reordered`
    /// holds the sequences that were counted, in any order.
    fn find_occurrences(
        &self,
        reordered: &Database,
        rows: &Bound<'_, PyAny>,
    ) -> PyResult<(Column, Column, Column)> {
        let (py, rows) = (rows.py(), numbers(rows)?);
        let matches = run(py, self.threads, None, |control| {
            let trie = self.select_rows(&rows);
            evidence::find_occurrences(&trie, &rows, &reordered.db, self.kernels, control)
        })?;
        Ok((
            Column::of::<UInt32Type>(matches.patterns),
            Column::of::<UInt32Type>(matches.sequences),
            Column(lists(matches.offsets, Column::of::<Int64Type>(matches.times).0)),
        ))
    }
}
