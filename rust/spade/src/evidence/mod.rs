//! Questions about patterns that are already known: their counts, their matches and their rules.

mod builder;
mod description;
mod matrix;
mod occurrences;
mod recount;
mod resampling;
mod rules;
mod scanner;

pub use builder::{TrieBuilder, set_counts};
pub use description::{Description, describe_database};
pub use matrix::{RowMatches, match_sequences};
pub use occurrences::{Occurrences, find_occurrences};
pub use recount::{count_pattern, recount};
pub use resampling::{select_sequences, shuffle_events};
pub use rules::{RuleCounts, count_rules, find_redundant_rules};
