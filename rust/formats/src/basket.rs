//! The layout of arulesSequences: each line is `sequence time size item item ...`.

use crate::scanner::{Scanner, Token};
use crate::{Cause, Column, Fault};

/// One row for each item, and one for each event without items.
#[derive(Default)]
pub struct Rows {
    pub sequence: Column,
    pub time: Column,
    pub item: Column,
    /// The rows whose item is only a filler.
    pub empty: Vec<i64>,
}

const FILLER: Token = Token { text: b"0", number: Some(0) };

/// Reads lines whose fields are parted by runs of `separators`.
///
/// A line that starts with a lone `#` is a comment, and the first line may name the fields.
pub fn read(data: &[u8], separators: &[u8]) -> Result<Rows, Fault> {
    let mut rows = Rows::default();
    let mut scanner = Scanner::new(data, separators);
    while let Some(sequence) = scanner.next_line() {
        if sequence.text == b"#" || sequence.text.starts_with(b"# ") {
            continue;
        }
        let (Some(time), Some(size)) = (scanner.next_token(), scanner.next_token()) else {
            return Err(scanner.fault(Cause::TooFewFields, sequence));
        };
        let before = rows.item.values.len();
        if before == 0 && is_size_heading(size) {
            continue;
        }
        let line = scanner.line();
        while let Some(item) = scanner.next_token() {
            rows.item.push(item, line, 1);
        }
        let items = rows.item.values.len() - before;
        if size.number != Some(items as i64) {
            return Err(scanner.fault(Cause::WrongSize, size));
        }
        if items == 0 {
            rows.empty.push(before as i64);
            rows.item.push(FILLER, line, 1);
        }
        rows.sequence.push(sequence, line, items.max(1));
        rows.time.push(time, line, items.max(1));
    }
    Ok(rows)
}

fn is_size_heading(token: Token) -> bool {
    [b"size".as_slice(), b"\"size\""].iter().any(|name| token.text.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_turn_into_words_when_one_would_not_print_back() {
        let rows = read(b"7 1 2 5 6\r\n\n007 -2 0\n", b" ").unwrap();
        assert_eq!(rows.sequence.words, b"7\n007\n");
        assert_eq!(rows.sequence.values, [0, 0, 1]);
        assert_eq!(rows.sequence.first_lines, [0, 3]);
        assert_eq!(rows.time.values, [1, 1, -2]);
        assert_eq!(rows.empty, [2]);
    }

    #[test]
    fn a_wrong_size_is_a_fault() {
        let fault = read(b"1 1 1 A\r1 2 3 A B", b" ").err().unwrap();
        assert_eq!((fault.cause, fault.line, &*fault.token), (Cause::WrongSize, 2, "3"));
    }
}
