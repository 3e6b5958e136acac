//! A table's rows as they lie in memory, in consecutive chunks. Joining them would cost a copy.

use std::ops::Range;

/// Consecutive chunks of rows, each of which is a `C`.
pub struct Chunks<C> {
    chunks: Vec<C>,
    /// The first row of each chunk, and the number of rows.
    starts: Vec<usize>,
}

/// Collects chunks, each with its number of rows.
impl<C> FromIterator<(C, usize)> for Chunks<C> {
    fn from_iter<I: IntoIterator<Item = (C, usize)>>(sized: I) -> Self {
        let mut all = Self { chunks: Vec::new(), starts: vec![0] };
        for (chunk, rows) in sized.into_iter().filter(|&(_, rows)| rows > 0) {
            all.chunks.push(chunk);
            all.starts.push(all.rows() + rows);
        }
        all
    }
}

impl<C> Chunks<C> {
    /// One chunk of `rows` rows.
    pub fn single(chunk: C, rows: usize) -> Self {
        Self::from_iter([(chunk, rows)])
    }

    /// The number of rows in all chunks.
    pub fn rows(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// The chunk that holds `row`, and the row's number within it.
    #[inline]
    pub fn locate(&self, row: usize) -> (&C, usize) {
        let index = self.starts[1..self.chunks.len()].partition_point(|&start| start <= row);
        (&self.chunks[index], row - self.starts[index])
    }

    /// The value in `row`, where each chunk is a function of its own rows.
    #[inline]
    pub fn get<T>(&self, row: u32) -> T
    where
        C: Fn(usize) -> T,
    {
        let (value, row) = self.locate(row as usize);
        value(row)
    }

    /// Each chunk that holds some of `rows`, with its own numbers for them and its first row.
    pub fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = (&C, Range<usize>, usize)> {
        self.chunks.iter().zip(self.starts.windows(2)).filter_map(move |(chunk, bounds)| {
            let (start, end) = (rows.start.max(bounds[0]), rows.end.min(bounds[1]));
            (start < end).then(|| (chunk, start - bounds[0]..end - bounds[0], bounds[0]))
        })
    }
}
