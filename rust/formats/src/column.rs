//! A column that holds numbers until its first other token, and codes of words from then on.

use std::collections::HashMap;

use crate::scanner::Token;

/// Later words are listed anew each time: timestamps seldom repeat, and a table of all is slow.
const REMEMBERED_WORDS: usize = 1 << 15;

#[derive(Default)]
pub struct Column {
    /// The numbers themselves if `words` is empty, and otherwise indices of words.
    pub values: Vec<i64>,
    /// The tokens in order of appearance, each followed by a line feed. A word may repeat.
    pub words: Vec<u8>,
    /// For each word, the line it first stands on; 0 for numbers that came before any word.
    pub first_lines: Vec<i64>,
    codes: HashMap<Box<[u8]>, i64>,
}

impl Column {
    /// Appends `token`, which stands on `line`, to as many `rows`.
    #[inline]
    pub(crate) fn push(&mut self, token: Token, line: usize, rows: usize) {
        let value = match token.plain_number() {
            Some(number) if self.words.is_empty() => number,
            _ => self.encode(token.text, line),
        };
        for _ in 0..rows {
            self.values.push(value);
        }
    }

    fn encode(&mut self, word: &[u8], line: usize) -> i64 {
        if self.words.is_empty() {
            for row in 0..self.values.len() {
                self.values[row] = self.code(self.values[row].to_string().as_bytes(), 0);
            }
        }
        self.code(word, line)
    }

    fn code(&mut self, word: &[u8], line: usize) -> i64 {
        if let Some(&code) = self.codes.get(word) {
            return code;
        }
        let code = self.first_lines.len() as i64;
        if self.codes.len() < REMEMBERED_WORDS {
            self.codes.insert(word.into(), code);
        }
        self.words.extend_from_slice(word);
        self.words.push(b'\n');
        self.first_lines.push(line as i64);
        code
    }
}
