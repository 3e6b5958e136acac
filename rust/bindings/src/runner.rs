//! Running a job on the thread pool, while this thread answers Ctrl-C and reports progress.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use spade::memory::catch_failure;
use spade::{Control, Error};

pyo3::create_exception!(_core, LimitError, PyException, "Holds the kind of limit, and its figure.");

mod public {
    pyo3::import_exception!(silsilah.errors, LimitError);
}

const OUT_OF_MEMORY: &str = "The operating system refused to allocate more memory. Raise the \
    memory limit of the process, use less data, or ask for fewer patterns.";
pub const MAX_INLINE_SIZE: usize = 1000;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Pools are kept by size, and by process: a forked child has none of its parent's threads.
fn get_pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    type Key = (u32, usize);
    static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let (key, mut pools) =
        ((std::process::id(), threads), POOLS.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, pool)) = pools.iter().find(|(pool_key, _)| *pool_key == key) {
        return Ok(Arc::clone(pool));
    }
    let pool = Arc::new(
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(|error| PyOSError::new_err(error.to_string()))?,
    );
    pools.push((key, Arc::clone(&pool)));
    Ok(pool)
}

/// Runs `job` on `threads` threads, or on all for 0. `advance` is told of newly examined patterns.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: usize,
    advance: Option<&Py<PyAny>>,
    job: impl FnOnce(&Control) -> Result<T, Error> + Send,
) -> PyResult<T> {
    crate::ALLOCATOR.restore_reserve();
    let (pool, control) = (get_pool(threads)?, &Control::default());
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(catch_failure(|| job(control)))));
            let mut reported = 0;
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return result.map_err(to_python_error),
                    // The job panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(to_python_error(Error::Cancelled));
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                }
                let more = control.examined() - reported;
                reported += more;
                let poll = |py: Python<'_>| {
                    py.check_signals()?;
                    advance.map_or(Ok(()), |advance| advance.call1(py, (more,)).map(drop))
                };
                Python::try_attach(poll).unwrap_or(Ok(())).inspect_err(|_| control.cancel())?;
            }
        })
    })
}

/// Whether this process is the first that asked. A job on the calling thread may use rayon's
/// global pool, whose threads a forked child lacks.
pub fn is_first_process() -> bool {
    static FIRST: OnceLock<u32> = OnceLock::new();
    *FIRST.get_or_init(std::process::id) == std::process::id()
}

/// Runs `job` on the calling thread if `size`, in rows or patterns, is so small that waking the
/// pool would take longer than the job. Otherwise it is `run`.
pub fn run_sized<T: Send>(
    py: Python<'_>,
    threads: usize,
    size: usize,
    job: impl FnOnce(&Control) -> Result<T, Error> + Send,
) -> PyResult<T> {
    if size <= MAX_INLINE_SIZE && is_first_process() {
        catch_failure(|| job(&Control::default())).map_err(to_python_error)
    } else {
        run(py, threads, None, job)
    }
}

fn to_python_error(error: Error) -> PyErr {
    match error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        Error::TooManyPatterns(limit) => LimitError::new_err(("patterns", limit)),
        Error::TooManyItems(limit) => LimitError::new_err(("items", limit)),
        Error::TooMuchWork(limit) => LimitError::new_err(("work", limit)),
        Error::TooMuchMemory(limit) => LimitError::new_err(("memory", limit)),
        Error::Abandoned => PyRuntimeError::new_err(error.to_string()),
        Error::OutOfMemory => public::LimitError::new_err(OUT_OF_MEMORY),
    }
}
