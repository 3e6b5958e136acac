//! Patterns that no search made, resampled databases, and summary statistics.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use pyo3::prelude::*;
use spade::evidence::{self, TrieBuilder};
use spade::{Constraints, ItemId};

use crate::arrow::{Column, batch, numbers, take};
use crate::database::Database;
use crate::options::{Bounds, to_constraints, to_item_ids};
use crate::patterns::{Patterns, to_count_column};
use crate::runner::run;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(build_patterns, module)?)?;
    module.add_function(wrap_pyfunction!(merge_patterns, module)?)?;
    module.add_function(wrap_pyfunction!(select_sequences, module)?)?;
    module.add_function(wrap_pyfunction!(shuffle_events, module)?)?;
    module.add_function(wrap_pyfunction!(describe_database, module)?)
}

fn get_values(table: &RecordBatch, column: usize) -> &[u32] {
    table.column(column).as_primitive::<UInt32Type>().values()
}

/// Returns uncounted patterns, and the row in them of each input pattern.
///
/// `steps` has a row for each item of each pattern: the pattern's index, the element's index and
/// the item's row in `items`. It is sorted. `db` is a placeholder until `count_in`.
#[pyfunction]
fn build_patterns(
    steps: &Bound<'_, PyAny>,
    items: &Bound<'_, PyAny>,
    db: &Database,
    bounds: Bounds,
) -> PyResult<(Patterns, Column)> {
    let (py, steps, values) = (steps.py(), batch(steps)?, batch(items)?.remove_column(0));
    let [patterns, elements, ranks] = [0, 1, 2].map(|column| get_values(&steps, column));
    let (mut trie, rows) = run(py, 0, None, |_| {
        let (mut builder, mut start) = (TrieBuilder::default(), 0);
        for pattern in patterns.chunk_by(|a, b| a == b) {
            let is_new_element = |row: usize| row == start || elements[row] != elements[row - 1];
            builder.add_pattern(
                (start..start + pattern.len()).map(|row| (ranks[row], is_new_element(row))),
            );
            start += pattern.len();
        }
        let ids: Vec<_> = (0..values.len() as u32).map(ItemId).collect();
        Ok(builder.build(&ids, to_constraints(bounds)))
    })?;
    let items = take(&values, &trie.items);
    trie.items.fill(ItemId::ABSENT);
    let patterns =
        Patterns { trie, db: Arc::clone(&db.db), items, threads: 0, kernels: db.kernels };
    Ok((patterns, Column::of::<UInt32Type>(rows)))
}

/// Returns the uncounted union of `parts`, the ids of its items, and the row in it of each pattern
/// of each part. The parts use the item ids of `db`, which `sorted_ids` lists by value.
#[pyfunction]
fn merge_patterns(
    parts: Vec<Bound<'_, Patterns>>,
    db: &Database,
    sorted_ids: &Bound<'_, PyAny>,
) -> PyResult<(Patterns, Column, Column)> {
    let (py, ids) = (sorted_ids.py(), to_item_ids(numbers(sorted_ids)?));
    let parts: Vec<&Patterns> = parts.iter().map(Bound::get).collect();
    let threads = parts.first().map_or(0, |part| part.threads);
    let (trie, rows) = run(py, threads, None, |_| {
        let (mut builder, mut ranks) = (TrieBuilder::default(), vec![0; ids.len()]);
        (0..).zip(&ids).for_each(|(rank, id)| ranks[id.index()] = rank);
        parts.iter().for_each(|part| builder.add_trie(&part.trie, &ranks));
        Ok(builder.build(&ids, Constraints::default()))
    })?;
    let used_ids = Column::of::<UInt32Type>(trie.items.iter().map(|id| id.0).collect());
    let items = take(&db.items, &trie.items);
    let patterns = Patterns { trie, db: Arc::clone(&db.db), items, threads, kernels: db.kernels };
    Ok((patterns, used_ids, Column::of::<UInt32Type>(rows)))
}

fn replace_sequences(db: &Database, sequences: spade::Database) -> Database {
    Database { db: Arc::new(sequences), items: Arc::clone(&db.items), kernels: db.kernels }
}

/// The sequences with the given indexes, in that order.
#[pyfunction]
fn select_sequences(db: &Database, indexes: &Bound<'_, PyAny>) -> PyResult<Database> {
    let (py, indexes) = (indexes.py(), numbers(indexes)?);
    run(py, 0, None, |_| Ok(replace_sequences(db, evidence::select_sequences(&db.db, &indexes))))
}

/// The sequences with their events in a random order.
#[pyfunction]
fn shuffle_events(py: Python<'_>, db: &Database, seed: u64) -> PyResult<Database> {
    run(py, 0, None, |_| Ok(replace_sequences(db, evidence::shuffle_events(&db.db, seed))))
}

type Description = (u64, [Option<[u64; 3]>; 4], Column, Column, Vec<[u32; 4]>);

/// The fields of `evidence::Description`, with the transitions that reach the top `row_count`.
#[pyfunction]
fn describe_database(py: Python<'_>, db: &Database, row_count: usize) -> PyResult<Description> {
    let mut result = run(py, 0, None, |_| Ok(evidence::describe_database(&db.db)))?;
    let transitions = &mut result.transitions;
    transitions.sort_unstable_by_key(|transition| std::cmp::Reverse(transition[2]));
    let min_count = transitions.get(row_count.saturating_sub(1)).map_or(0, |last| last[2]);
    transitions.retain(|transition| transition[2] >= min_count);
    Ok((
        result.event_count,
        result.ranges,
        to_count_column(result.sequence_counts),
        to_count_column(result.event_counts),
        result.transitions,
    ))
}
