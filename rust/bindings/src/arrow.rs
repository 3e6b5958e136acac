//! Columns in and out through the Arrow C interface, without copies.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::types::{Int64Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, LargeListArray, PrimitiveArray, RecordBatch,
    RecordBatchReader, StringViewArray, downcast_integer_array,
};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyString, PyTuple};
use spade::{Chunks, Flat, ItemId, Part, Trie};

fn to_type_error(error: ArrowError) -> PyErr {
    PyTypeError::new_err(error.to_string())
}

/// A non-empty Python list of integers or of strings.
fn convert_list(list: &Bound<'_, PyAny>) -> PyResult<ArrayRef> {
    if !list.get_item(0)?.is_instance_of::<PyString>() {
        return Ok(Column::of::<Int64Type>(list.extract()?).0);
    }
    Ok(Arc::new(StringViewArray::from_iter_values(list.extract::<Vec<String>>()?)))
}

/// A Polars frame that is in one chunk, or a tuple of lists, which is faster for a few rows.
pub fn batch(frame: &Bound<'_, PyAny>) -> PyResult<RecordBatch> {
    if let Ok(lists) = frame.cast::<PyTuple>() {
        let columns = lists.iter().map(|list| Ok(("", convert_list(&list)?)));
        return RecordBatch::try_from_iter(columns.collect::<PyResult<Vec<_>>>()?)
            .map_err(to_type_error);
    }
    let capsule = frame.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream =
        capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: a capsule of this name holds such a stream, which its consumer may move out.
    let mut reader =
        unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr()) }.map_err(to_type_error)?;
    let batch = reader.next().unwrap_or_else(|| Ok(RecordBatch::new_empty(reader.schema())));
    match reader.next() {
        None => batch.map_err(to_type_error),
        Some(_) => Err(PyTypeError::new_err("the frame is in several chunks")),
    }
}

/// What `read` makes of the columns of each batch.
pub fn chunks<'a, C>(
    batches: &'a [RecordBatch],
    mut read: impl FnMut(&'a [ArrayRef]) -> C,
) -> Chunks<C> {
    batches.iter().map(|batch| (read(batch.columns()), batch.num_rows())).collect()
}

pub fn numbers(frame: &Bound<'_, PyAny>) -> PyResult<Vec<u32>> {
    Ok(batch(frame)?.column(0).as_primitive::<UInt32Type>().values().to_vec())
}

/// What `polars.Series(column)` takes over.
#[pyclass(frozen)]
pub struct Column(pub ArrayRef);

impl Column {
    pub fn of<T: ArrowPrimitiveType>(values: Vec<T::Native>) -> Self {
        Self(Arc::new(PrimitiveArray::<T>::new(values.into(), None)))
    }
}

#[pymethods]
impl Column {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        // The protocol lets a producer keep its own schema.
        drop(requested_schema);
        let schema = FFI_ArrowSchema::try_from(self.0.data_type()).map_err(to_type_error)?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, FFI_ArrowArray::new(&self.0.to_data()), c"arrow_array")?,
        ))
    }
}

/// Lists over `values`. The engine writes offsets that rise from 0 to the number of values.
pub fn lists(offsets: Vec<i64>, values: ArrayRef) -> ArrayRef {
    let field = Arc::new(Field::new_list_field(values.data_type().clone(), true));
    // SAFETY: as above; checking again would cost a pass over the whole result.
    Arc::new(LargeListArray::new(
        field,
        unsafe { OffsetBuffer::new_unchecked(offsets.into()) },
        values,
        None,
    ))
}

/// Strings given by `views`, each of which came from a column with these `buffers`.
pub fn strings(buffers: Vec<Buffer>, views: Vec<u128>) -> ArrayRef {
    // SAFETY: a view is valid with the buffers of its column.
    Arc::new(unsafe { StringViewArray::new_unchecked(views.into(), buffers.into(), None) })
}

/// Integers of the same type as another column's.
pub fn like<T: ArrowPrimitiveType>(_other: &PrimitiveArray<T>, values: Vec<T::Native>) -> ArrayRef {
    Column::of::<T>(values).0
}

/// The given rows of a column of integers or strings, without nulls.
pub fn take(column: &dyn Array, rows: &[ItemId]) -> ArrayRef {
    downcast_integer_array!(
        column => like(column, rows.iter().map(|&row| column.value(row.index())).collect()),
        _ => {
            let texts = column.as_string_view();
            strings(texts.data_buffers().to_vec(), rows.iter().map(|&row| texts.views()[row.index()]).collect())
        }
    )
}

/// `part` of each listed pattern as a list of lists of `items`.
pub fn nested(trie: &Trie, items: &dyn Array, part: Part) -> ArrayRef {
    fn nest<T>(flat: Flat<T>, array: impl FnOnce(Vec<T>) -> ArrayRef) -> ArrayRef {
        lists(flat.patterns, lists(flat.elements, array(flat.values)))
    }
    downcast_integer_array!(
        items => nest(trie.flatten(items.values(), part), |values| like(items, values)),
        _ => {
            let texts = items.as_string_view();
            nest(trie.flatten(texts.views(), part), |views| strings(texts.data_buffers().to_vec(), views))
        }
    )
}
