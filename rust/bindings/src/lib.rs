//! `silsilah._core`: arrays in, arrays out, with the GIL released.

mod analysis;
mod arrow;
mod database;
mod formats;
mod labels;
mod options;
mod patterns;
mod runner;
mod texts;

use mimalloc::MiMalloc;
use pyo3::prelude::*;
use spade::memory::ReserveAllocator;

/// A search takes milliseconds, so memory that stays mapped between calls matters.
#[global_allocator]
static ALLOCATOR: ReserveAllocator<MiMalloc> = ReserveAllocator::new(MiMalloc);

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("MAX_ROWS", spade::MAX_ROWS)?;
    module.add("NO_ITEM", spade::NO_ITEM)?;
    module.add("DEFAULT_MAX_PATTERNS", spade::DEFAULT_MAX_PATTERNS)?;
    module.add("LimitError", module.py().get_type::<runner::LimitError>())?;
    module.add_class::<arrow::Column>()?;
    module.add_class::<database::Items>()?;
    module.add_class::<database::Database>()?;
    module.add_class::<patterns::Patterns>()?;
    module.add_function(wrap_pyfunction!(labels::labels, module)?)?;
    module.add_function(wrap_pyfunction!(options::list_vector_levels, module)?)?;
    analysis::register(module)?;
    formats::register(module)
}
