//! The layout of SPMF: each line is a sequence, in which `-1` ends an event and `-2` the line.

use crate::scanner::{Scanner, Token, parse_number};
use crate::{Cause, Fault};

/// One row for each item, and one for each sequence without items.
#[derive(Default)]
pub struct Rows {
    /// Counted from 0, as SPMF does.
    pub sequence: Vec<i64>,
    /// The event's `<time>` if it has one, and otherwise one more than the last, from 1.
    pub time: Vec<i64>,
    pub item: Vec<i64>,
    /// The rows whose item is only a filler.
    pub empty: Vec<i64>,
    pub comments: Comments,
}

/// The lines that start with `#`, `%` or `@`.
#[derive(Default)]
pub struct Comments {
    /// Each followed by a line feed.
    pub text: Vec<u8>,
    pub line: Vec<i64>,
    pub next_sequence: Vec<i64>,
}

pub fn read(data: &[u8]) -> Result<Rows, Fault> {
    let mut rows = Rows::default();
    let mut scanner = Scanner::new(data, b" \t");
    let mut sequence = 0;
    while let Some(first) = scanner.next_line() {
        if matches!(first.text, [b'#' | b'%' | b'@', ..]) {
            rows.comments.text.extend_from_slice(scanner.line_text());
            rows.comments.text.push(b'\n');
            rows.comments.line.push(scanner.line() as i64);
            rows.comments.next_sequence.push(sequence);
            continue;
        }
        read_events(&mut scanner, first, &mut rows)?;
        if rows.item.len() == rows.sequence.len() {
            rows.empty.push(rows.item.len() as i64);
            rows.item.push(0);
            rows.time.push(1);
        }
        rows.sequence.resize(rows.item.len(), sequence);
        sequence += 1;
    }
    Ok(rows)
}

fn read_events<'a>(
    scanner: &mut Scanner<'a>,
    first: Token<'a>,
    rows: &mut Rows,
) -> Result<(), Fault> {
    let mut time = 1_i64;
    let mut token = first;
    loop {
        match token.number {
            Some(item @ 0..) => {
                rows.item.push(item);
                rows.time.push(time);
                time = time.saturating_add(i64::from(scanner.skip(b" -1 ")));
            }
            Some(-1) => time = time.saturating_add(1),
            Some(-2) => break,
            _ => time = time_stamp(token).ok_or_else(|| scanner.fault(Cause::NotAnItem, token))?,
        }
        token = scanner.next_token().ok_or_else(|| scanner.fault(Cause::NoEnd, token))?;
    }
    match scanner.next_token() {
        Some(extra) if !extra.text.starts_with(b"#") => Err(scanner.fault(Cause::AfterEnd, extra)),
        _ => Ok(()),
    }
}

fn time_stamp(token: Token) -> Option<i64> {
    parse_number(token.text.strip_prefix(b"<")?.strip_suffix(b">")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_stamps_comments_and_empty_sequences() {
        let rows = read(b"1 2 -1 3 -1 -2\n# note\n-2\n<5> 4 -1 <9> 1 -2").unwrap();
        assert_eq!(rows.sequence, [0, 0, 0, 1, 2, 2]);
        assert_eq!(rows.time, [1, 1, 2, 1, 5, 9]);
        assert_eq!(rows.item, [1, 2, 3, 0, 4, 1]);
        assert_eq!(rows.empty, [3]);
        assert_eq!((rows.comments.line[0], rows.comments.next_sequence[0]), (2, 1));
    }

    #[test]
    fn faults_name_their_cause() {
        for (text, cause) in [
            ("1 -1 x -2", Cause::NotAnItem),
            ("99999999999999999999 -2", Cause::NotAnItem),
            ("1 -1 2 -1 ", Cause::NoEnd),
            ("1 -2 2 -2", Cause::AfterEnd),
        ] {
            assert_eq!(read(text.as_bytes()).err().unwrap().cause, cause);
        }
    }
}
