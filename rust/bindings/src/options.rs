//! Options from Python, which has checked them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spade::{Constraints, Filters, ItemId, Join, Keep, Kernels, Query, Simd, Ties};

/// `min_gap`, `max_gap` and `max_window` in the units of the times, and `max_skip` in events.
pub type Bounds = (Option<u64>, Option<u64>, Option<u64>, Option<u64>);

pub fn to_constraints((min_gap, max_gap, max_window, max_skip): Bounds) -> Constraints {
    Constraints { min_gap, max_gap, max_window, max_skip }
}

pub fn to_item_ids(ids: Vec<u32>) -> Vec<ItemId> {
    ids.into_iter().map(ItemId).collect()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    min_count: u32,
    top_k: Option<u64>,
    ties: String,
    work_share: f64,
    bounds: Bounds,
    min_length: u32,
    max_length: Option<u32>,
    max_size: Option<u32>,
    keep: String,
    contains: Option<Vec<u32>>,
    starts_with: Option<Vec<u32>>,
    ends_with: Option<Vec<u32>>,
    exclude: Option<Vec<u32>>,
    max_patterns: u64,
}

impl Options {
    pub fn into_query(self, kernels: Kernels) -> Query {
        Query {
            min_count: self.min_count,
            top_k: self.top_k,
            ties: if self.ties == "cut" { Ties::Cut } else { Ties::Keep },
            work_share: self.work_share,
            constraints: to_constraints(self.bounds),
            max_length: self.max_length,
            max_size: self.max_size,
            keep: match self.keep.as_str() {
                "closed" => Keep::Closed,
                "maximal" => Keep::Maximal,
                "generator" => Keep::Generator,
                _ => Keep::All,
            },
            filters: Filters {
                min_length: self.min_length,
                contains: self.contains.map(to_item_ids).unwrap_or_default(),
                starts_with: self.starts_with.map(to_item_ids),
                ends_with: self.ends_with.map(to_item_ids),
                exclude: self.exclude.map(to_item_ids).unwrap_or_default(),
            },
            max_patterns: self.max_patterns,
            kernels,
        }
    }
}

/// The levels of vector instructions that can run here, slowest first.
#[pyfunction]
pub fn list_vector_levels() -> Vec<&'static str> {
    Simd::available().map(Simd::name).collect()
}

/// The kernel selection that `join` and `vectors` name. `None` is the fastest vector level.
pub fn parse_kernels(join: &str, vectors: Option<&str>) -> PyResult<Kernels> {
    let join = match join {
        "cheapest" => Join::Cheapest,
        "scan" => Join::Scan,
        "bitmap" => Join::Bitmap,
        "mixed" => Join::Mixed,
        _ => return Err(PyValueError::new_err(format!("join is {join:?}, which is unknown."))),
    };
    let simd =
        Simd::available().filter(|simd| vectors.is_none_or(|name| name == simd.name())).last();
    let unavailable = || PyValueError::new_err(format!("vectors {vectors:?} is not available."));
    Ok(Kernels { join, simd: simd.ok_or_else(unavailable)?, ..Kernels::default() })
}
