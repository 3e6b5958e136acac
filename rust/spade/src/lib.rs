//! SPADE: frequent sequential patterns from vertical id-lists.
//!
//! Rows become a [`Database`]. [`mine`] lays out its frequent items (`layout`), walks the lattice
//! of prefix classes (`search`) with two main joins (`scan`, `bitmap`), and returns a [`Trie`].
//! All work runs on the current rayon pool. `docs/engine.md` explains the design.

mod bitmap;
mod chunks;
mod closure;
mod control;
mod database;
pub mod evidence;
mod flat;
mod intern;
mod label;
mod layout;
pub mod memory;
mod parallel;
mod query;
mod ranks;
mod runs;
mod scan;
mod search;
mod trie;
mod unroll;
mod variants;

pub use bitmap::Simd;
pub use chunks::Chunks;
pub use control::{Control, Error};
pub use database::{Database, ItemId, MAX_ROWS, Rows};
pub use flat::{Flat, Part};
pub use intern::{Interned, intern, intern_integers, sort_by_bytes};
pub use label::write_label;
pub use query::{Constraints, DEFAULT_MAX_PATTERNS, Filters, Join, Keep, Kernels, Query, Ties};
pub use runs::Keys;
pub use search::mine;
pub use trie::Trie;

/// Stands for an item that is absent.
pub const NO_ITEM: u32 = u32::MAX;
