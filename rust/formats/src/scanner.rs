//! Walking a file line by line and token by token, in one pass.

use crate::{Cause, Fault};

/// A run of bytes between separators.
#[derive(Clone, Copy, Default)]
pub struct Token<'a> {
    pub text: &'a [u8],
    /// The value, if `text` is a minus sign or none and then only digits, and fits.
    pub number: Option<i64>,
}

impl Token<'_> {
    /// The value, if printing it gives `text` again. So `007` has none, and stays apart from `7`.
    #[inline]
    pub fn plain_number(self) -> Option<i64> {
        self.number.filter(|_| !matches!(self.text, [b'0', _, ..] | [b'-', b'0', ..]))
    }
}

pub fn parse_number(text: &[u8]) -> Option<i64> {
    str::from_utf8(text).ok().filter(|text| !text.starts_with('+'))?.parse().ok()
}

/// Lines end in LF, CRLF or CR. Tokens are parted by any run of `separators`.
pub struct Scanner<'a> {
    data: &'a [u8],
    at: usize,
    line: usize,
    line_start: usize,
    classes: [Class; 256],
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Text,
    Separator,
    LineEnd,
}

impl<'a> Scanner<'a> {
    /// Any run of this many digits fits an `i64`.
    const SAFE_DIGITS: usize = 18;

    pub fn new(data: &'a [u8], separators: &[u8]) -> Self {
        let mut classes = [Class::Text; 256];
        for &byte in separators {
            classes[usize::from(byte)] = Class::Separator;
        }
        classes[usize::from(b'\n')] = Class::LineEnd;
        classes[usize::from(b'\r')] = Class::LineEnd;
        let data = data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(data);
        Self { data, at: 0, line: 0, line_start: 0, classes }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Skips what is left of the line, and returns the first token of the next that has any.
    #[inline]
    pub fn next_line(&mut self) -> Option<Token<'a>> {
        loop {
            if self.line > 0 {
                self.at = self.line_end();
                self.at += match self.data[self.at..] {
                    [] => return None,
                    [b'\r', b'\n', ..] => 2,
                    _ => 1,
                };
            }
            self.line += 1;
            self.line_start = self.at;
            if let Some(token) = self.next_token() {
                return Some(token);
            }
        }
    }

    /// Returns the next token on this line.
    #[inline(always)]
    pub fn next_token(&mut self) -> Option<Token<'a>> {
        let mut at = self.at;
        while self.class(at) == Class::Separator {
            at += 1;
        }
        let start = at;
        let negative = self.data.get(at) == Some(&b'-');
        at += usize::from(negative);
        let first_digit = at;
        let mut value = 0_i64;
        while let Some(digit @ b'0'..=b'9') = self.data.get(at) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            at += 1;
        }
        let digits = at - first_digit;
        while self.class(at) == Class::Text {
            at += 1;
        }
        self.at = at;
        let text = &self.data[start..at];
        let number = match digits {
            _ if at != first_digit + digits => None,
            0 => None,
            1..=Self::SAFE_DIGITS => Some(if negative { -value } else { value }),
            _ => parse_number(text),
        };
        (at > start).then_some(Token { text, number })
    }

    /// Skips `text` if it comes next. Guessing a usual token is quicker than scanning for it.
    #[inline]
    pub fn skip<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let found = self.data[self.at..].first_chunk() == Some(text);
        self.at += if found { N } else { 0 };
        found
    }

    pub fn line_text(&self) -> &'a [u8] {
        self.data[self.line_start..self.line_end()].trim_ascii()
    }

    #[cold]
    pub fn fault(&self, cause: Cause, token: Token) -> Fault {
        Fault {
            cause,
            line: self.line,
            token: String::from_utf8_lossy(token.text).into_owned(),
            text: String::from_utf8_lossy(self.line_text()).into_owned(),
        }
    }

    fn line_end(&self) -> usize {
        (self.at..).find(|&at| self.class(at) == Class::LineEnd).unwrap_or(self.data.len())
    }

    #[inline]
    fn class(&self, at: usize) -> Class {
        self.data.get(at).map_or(Class::LineEnd, |&byte| self.classes[usize::from(byte)])
    }
}
