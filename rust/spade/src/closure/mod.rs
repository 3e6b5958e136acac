//! Closed, maximal and generator patterns.
//!
//! A pattern is *dominated* if it is not of the requested kind. It is enough to compare patterns
//! that differ by one item, as counts cannot rise along a chain of insertions. The exception is
//! `starts_with` or `ends_with` under a step limit, where the chain may pass through patterns
//! that fail the filter, so both methods also compare across whole runs of elements.
//!
//! `deletions` compares all frequent patterns after they are enumerated. `automaton` and `listing`
//! merge equal id-lists instead, for searches with far more frequent patterns than results.

mod automaton;
mod builder;
mod deletions;
mod listing;

pub use deletions::unlist_dominated;
pub use listing::search_automaton;
