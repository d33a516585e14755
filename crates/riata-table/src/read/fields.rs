//! Splits delimited text into cells. A quote is special only at the start of a cell, so `5" pipe` is plain text.
//!
//! A space as the delimiter stands for any run of spaces and tabs.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};

use super::decimal::short_decimal;
use crate::error::{Error, Result, option};

pub(super) struct Fields<'a> {
    text: &'a str,
    delimiter: u8,
    position: usize,
    /// The line that `position` is on.
    pub line: u64,
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a str, delimiter: u8, line: u64) -> Self {
        Self { text, delimiter, position: 0, line }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn skip_padding(&mut self) {
        while self.peek().is_some_and(|byte| is_padding(byte, self.delimiter)) {
            self.position += 1;
        }
    }

    /// Moves past a line that holds only spaces, if this is one.
    pub fn skip_blank_line(&mut self) -> bool {
        self.skip_padding();
        matches!(self.peek(), Some(b'\n') | None) && self.end_cell() == Some(true)
    }

    /// Moves past the delimiter or line end after a cell, and says whether the row ends. `None` if neither is next.
    #[inline]
    fn end_cell(&mut self) -> Option<bool> {
        if self.delimiter != b' ' && self.peek() == Some(self.delimiter) {
            self.position += 1;
            return Some(false);
        }
        let start = self.position;
        self.skip_padding();
        match self.peek() {
            None => Some(true),
            Some(b'\n') => {
                self.position += 1;
                self.line += 1;
                Some(true)
            }
            Some(byte) if byte == self.delimiter => {
                self.position += 1;
                Some(false)
            }
            Some(_) => (self.delimiter == b' ' && self.position > start).then_some(false),
        }
    }

    /// The next cell and whether it ends its row, if it is a plain number. Most cells are, and are read only once.
    #[inline]
    pub fn plain_number(&mut self, trust_points: bool) -> Option<(f64, bool)> {
        let (start, rest) = (self.position, &self.text.as_bytes()[self.position..]);
        let (value, length) = short_decimal(rest).or_else(|| fast_float2::parse_partial(rest).ok())?;
        if !value.is_finite() || !trust_points && rest[..length].contains(&b'.') {
            return None;
        }
        self.position += length;
        let ends_row = self.end_cell();
        if ends_row.is_none() {
            self.position = start;
        }
        Some((value, ends_row?))
    }

    /// The next cell, and whether it ends its row.
    #[inline]
    pub fn cell(&mut self) -> Result<(Cow<'a, str>, bool)> {
        self.skip_padding();
        let (rest, line, delimiter) = (self.rest(), self.line, self.delimiter);
        let cell = if let Some(inner) = rest.strip_prefix('"') {
            let end = closing_quote(inner.as_bytes()).ok_or_else(|| {
                Error::data(format!("row {line} opens a quote that is never closed. Close it, or remove it."))
            })?;
            let inner = &inner[..end];
            self.position += end + 2;
            self.line += inner.bytes().filter(|&byte| byte == b'\n').count() as u64;
            if inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() }
        } else {
            let other = if delimiter == b' ' { b'\t' } else { delimiter };
            // Most cells end before a vector search would have started.
            let (head, tail) = rest.as_bytes().split_at(rest.len().min(12));
            let near = head.iter().position(|&byte| byte == delimiter || byte == other || byte == b'\n');
            let end = near
                .unwrap_or_else(|| head.len() + memchr::memchr3(delimiter, other, b'\n', tail).unwrap_or(tail.len()));
            self.position += end;
            rest[..end].trim_ascii_end().into()
        };
        let ends_row = self.end_cell().ok_or_else(|| {
            Error::data(format!(
                "row {line} has text after a closing quote. Double any quote inside a quoted cell, or check {}.",
                option("delimiter")
            ))
        })?;
        Ok((cell, ends_row))
    }
}

fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte == b' ' || byte == b'\r' || byte == b'\t' && delimiter != b'\t'
}

/// Where a quoted cell ends, in the bytes after its opening quote.
fn closing_quote(bytes: &[u8]) -> Option<usize> {
    let mut quotes = memchr_iter(b'"', bytes);
    loop {
        let quote = quotes.next()?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        quotes.next();
    }
}

/// The position after the last line end that is outside quotes, in bytes that start at a row.
pub(super) fn end_of_last_row(bytes: &[u8], delimiter: u8) -> Option<usize> {
    let (mut from, mut end) = (0, None);
    loop {
        let quote = memchr(b'"', &bytes[from..]).map_or(bytes.len(), |offset| from + offset);
        end = memrchr(b'\n', &bytes[from..quote]).map(|offset| from + offset + 1).or(end);
        if quote == bytes.len() {
            return end;
        }
        let padding = bytes[..quote].iter().rev().take_while(|&&byte| is_padding(byte, delimiter)).count();
        let before = bytes[..quote - padding].last();
        from = quote + 1;
        if before.is_none_or(|&byte| byte == b'\n' || byte == delimiter) || delimiter == b' ' && padding > 0 {
            let Some(length) = closing_quote(&bytes[from..]) else { return end };
            from += length + 1;
        }
    }
}
