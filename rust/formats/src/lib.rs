//! Tokenizers for the SPMF and basket layouts: bytes in, one row for each item out.
//!
//! They find faults and leave the wording to the caller, who knows the file's name.

pub mod basket;
mod column;
mod scanner;
pub mod spmf;

pub use column::Column;

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// SPMF: a token is not an item, `-1`, `-2` or `<time>`.
    NotAnItem,
    /// SPMF: the line does not end in `-2`.
    NoEnd,
    /// SPMF: something follows the `-2`.
    AfterEnd,
    /// Basket: the line has fewer than three fields.
    TooFewFields,
    /// Basket: the size field is not the number of items that follow.
    WrongSize,
}

/// The first faulty place in a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    /// Counted from 1.
    pub line: usize,
    /// The offending token.
    pub token: String,
    /// The whole line.
    pub text: String,
}
