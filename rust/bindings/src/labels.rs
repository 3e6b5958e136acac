//! A column of patterns as text.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::make_view;
use arrow_array::cast::AsArray;
use arrow_array::{Array, StringViewArray, downcast_integer_array};
use arrow_buffer::Buffer;
use pyo3::prelude::*;
use rayon::prelude::*;
use spade::write_label;

use crate::arrow::{Column, batch};
use crate::runner::run_sized;

/// Rows that share a buffer of text.
const CHUNK: usize = 4096;

/// `frame` has one column of lists of lists of integers or strings.
#[pyfunction]
pub fn labels(frame: &Bound<'_, PyAny>) -> PyResult<Column> {
    let column = batch(frame)?.remove_column(0);
    let patterns = column.as_list::<i64>();
    let elements = patterns.values().as_list::<i64>();
    let items = &**elements.values();
    let offsets = (patterns.value_offsets(), elements.value_offsets());
    let (views, buffers) = run_sized(frame.py(), 0, items.len(), |_| {
        Ok(downcast_integer_array!(
            items => write_all(offsets, |row, out| out.extend_from_slice(itoa::Buffer::new().format(items.value(row)).as_bytes())),
            _ => {
                let texts = items.as_string_view();
                write_all(offsets, |row, out| out.extend_from_slice(texts.value(row).as_bytes()))
            }
        ))
    })?;
    // SAFETY: `make_view` made each view from its buffer, and labels join UTF-8 with ASCII.
    Ok(Column(Arc::new(unsafe {
        StringViewArray::new_unchecked(views.into(), buffers.into(), patterns.nulls().cloned())
    })))
}

fn write_all(
    (patterns, elements): (&[i64], &[i64]),
    write_item: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> (Vec<u128>, Vec<Buffer>) {
    let range = |offsets: &[i64], index: usize| -> Range<usize> {
        offsets[index] as usize..offsets[index + 1] as usize
    };
    let mut views = vec![0; patterns.len() - 1];
    let buffers = views.par_chunks_mut(CHUNK).enumerate().map(|(chunk, views)| {
        let mut text = Vec::with_capacity(32 * CHUNK);
        for (row, view) in (chunk * CHUNK..).zip(views) {
            let start = text.len();
            write_label(
                &mut text,
                range(patterns, row).map(|element| range(elements, element)),
                &write_item,
            );
            *view = make_view(
                &text[start..],
                chunk as u32,
                u32::try_from(start).expect("labels under a megabyte"),
            );
        }
        Buffer::from_vec(text)
    });
    let buffers = buffers.collect();
    (views, buffers)
}
