//! A file's lines from the last to the first, holding no more than the longest and a block.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const BLOCK_BYTES: u64 = 64 << 10;

pub struct Backwards<'a> {
    file: &'a File,
    /// Where in the file the buffer starts.
    start: u64,
    buffer: Vec<u8>,
    /// How much of the buffer has not been given out.
    unread: usize,
}

impl<'a> Backwards<'a> {
    pub fn new(file: &'a File, end: u64) -> Self {
        Self { file, start: end, buffer: Vec::new(), unread: 0 }
    }

    /// The line, and where it starts.
    pub fn next(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        if self.start > 0 && self.last_break().is_none() {
            self.refill()?;
        }
        if self.unread == 0 {
            return Ok(None);
        }
        let (end, last_break) = (self.unread, self.last_break());
        let begin = last_break.map_or(0, |at| at + 1);
        self.unread = last_break.unwrap_or(0);
        Ok(Some((self.start + begin as u64, &self.buffer[begin..end])))
    }

    fn last_break(&self) -> Option<usize> {
        memchr::memrchr(b'\n', &self.buffer[..self.unread])
    }

    /// A long line's start is found first, so that the line is held once.
    fn refill(&mut self) -> io::Result<()> {
        let end = self.start + self.unread as u64;
        self.load(end.saturating_sub(BLOCK_BYTES), end)?;
        if self.start == 0 || self.last_break().is_some() {
            return Ok(());
        }
        while self.start > 0 && self.last_break().is_none() {
            self.load(self.start.saturating_sub(BLOCK_BYTES), self.start)?;
        }
        self.load(self.start, end)
    }

    fn load(&mut self, start: u64, end: u64) -> io::Result<()> {
        (self.start, self.unread) = (start, (end - start) as usize);
        self.buffer.resize(self.unread, 0);
        self.buffer.shrink_to_fit();
        self.file.read_exact_at(&mut self.buffer, start)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_line_comes_whole_from_its_place(sizes in prop::collection::vec((0..3_usize, 0..4_usize), 0..7)) {
            let line = |(blocks, more): &(usize, usize)| "x".repeat((blocks * BLOCK_BYTES as usize + more).saturating_sub(2));
            let text = sizes.iter().map(line).collect::<Vec<_>>().join("\n");
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            let (mut lines, mut read) = (Backwards::new(&file, text.len() as u64), Vec::new());
            while let Some((start, line)) = lines.next().unwrap() {
                read.extend((!line.is_empty()).then_some((start as usize, line.len())));
            }
            let place = |line: &str| (line.as_ptr().addr() - text.as_ptr().addr(), line.len());
            prop_assert_eq!(read, text.rsplit('\n').filter(|line| !line.is_empty()).map(place).collect::<Vec<_>>());
        }
    }
}
