//! whisper.cpp's model file: a header, mel filters, a vocabulary, then tensors. Numbers are little-endian.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use whisper_rs::whisper_rs_sys as sys;

const MAGIC: usize = 0x6767_6d6c;
/// Ten sizes and the file type.
const HEADER_FIELDS: usize = 11;
/// No size in a real header comes near this.
const MAX_SIZE: usize = 1 << 20;

/// How a converted model keeps its matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weights {
    /// ggml repacks these for its AVX2 and NEON kernels, which makes them the fastest on a CPU.
    Q4_0,
    /// As in whisper.cpp's published models.
    Q5_1,
}

impl Weights {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Q4_0 => "q4_0",
            Self::Q5_1 => "q5_1",
        }
    }

    fn file_type(self) -> usize {
        match self {
            Self::Q4_0 => 2002,
            Self::Q5_1 => 2009,
        }
    }

    pub(super) fn tensor_type(self) -> sys::ggml_type {
        match self {
            Self::Q4_0 => sys::ggml_type_GGML_TYPE_Q4_0,
            Self::Q5_1 => sys::ggml_type_GGML_TYPE_Q5_1,
        }
    }
}

pub struct Header {
    pub sizes: [usize; HEADER_FIELDS - 1],
    pub weights: Weights,
    pub mel_filters: Vec<Vec<f32>>,
    pub tokens: Vec<Vec<u8>>,
}

impl Header {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_numbers(out, &[MAGIC])?;
        write_numbers(out, &self.sizes)?;
        let bins = self.mel_filters.first().map_or(0, Vec::len);
        write_numbers(out, &[self.weights.file_type(), self.mel_filters.len(), bins])?;
        out.write_all(bytemuck::cast_slice(&self.mel_filters.concat()))?;
        write_numbers(out, &[self.tokens.len()])?;
        self.tokens.iter().try_for_each(|token| write_numbers(out, &[token.len()]).and_then(|()| out.write_all(token)))
    }
}

/// The tensor's rows follow, from [`write_row`].
pub fn begin_tensor(out: &mut impl Write, name: &str, shape: &[usize], kind: sys::ggml_type) -> io::Result<()> {
    write_numbers(out, &[shape.len(), name.len(), kind as usize])?;
    shape.iter().rev().try_for_each(|&size| write_numbers(out, &[size]))?;
    out.write_all(name.as_bytes())
}

pub fn write_row(out: &mut impl Write, row: &[f32], kind: sys::ggml_type) -> io::Result<()> {
    let length = row_bytes(kind, row.len())?;
    // Words, because ggml writes floats into it.
    let mut packed = vec![0u32; length.div_ceil(4)];
    // SAFETY: the row is whole blocks of a known type, and `packed` has the room that ggml gives for such a row.
    unsafe {
        sys::ggml_quantize_chunk(
            kind,
            row.as_ptr(),
            packed.as_mut_ptr().cast(),
            0,
            1,
            row.len() as i64,
            std::ptr::null(),
        );
    }
    out.write_all(&bytemuck::cast_slice(&packed)[..length])
}

/// Walks the file to its end. whisper.cpp would load one that is cut in its last tensor or before its first, and
/// aborts on a wild header.
pub fn check_layout(path: &Path) -> io::Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    let length = file.get_ref().metadata()?.len();
    require(read_number(&mut file)? == MAGIC)?;
    let mut header = [0; HEADER_FIELDS];
    for field in &mut header {
        *field = read_size(&mut file)?;
    }
    let [_, _, encoder_width, encoder_heads, _, _, decoder_width, decoder_heads, ..] = header;
    require(encoder_width.is_multiple_of(encoder_heads) && decoder_width.is_multiple_of(decoder_heads))?;
    let filters = read_size(&mut file)? * read_size(&mut file)?;
    file.seek_relative((filters * size_of::<f32>()) as i64)?;
    for _ in 0..read_size(&mut file)? {
        let token = read_size(&mut file)?;
        file.seek_relative(token as i64)?;
    }
    loop {
        let (rank, name, kind) = (read_size(&mut file)?, read_size(&mut file)?, read_size(&mut file)?);
        require((1..=4).contains(&rank))?;
        let mut bytes = row_bytes(kind as sys::ggml_type, read_size(&mut file)?)?;
        for _ in 1..rank {
            bytes = bytes.saturating_mul(read_size(&mut file)?);
        }
        require(bytes as u64 <= length)?;
        file.seek_relative((name + bytes) as i64)?;
        if file.stream_position()? == length {
            return Ok(());
        }
    }
}

fn row_bytes(kind: sys::ggml_type, values: usize) -> io::Result<usize> {
    require(kind < sys::ggml_type_GGML_TYPE_COUNT)?;
    // SAFETY: both look the type up in a table, and it is within the table.
    let (block_values, block_bytes) = unsafe { (sys::ggml_blck_size(kind) as usize, sys::ggml_type_size(kind)) };
    require(block_values > 0 && values.is_multiple_of(block_values))?;
    Ok(values / block_values * block_bytes)
}

fn write_numbers(out: &mut impl Write, numbers: &[usize]) -> io::Result<()> {
    numbers.iter().try_for_each(|&number| out.write_all(&(number as u32).to_le_bytes()))
}

fn read_number(file: &mut impl Read) -> io::Result<usize> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes) as usize)
}

fn read_size(file: &mut impl Read) -> io::Result<usize> {
    read_number(file).and_then(|size| require(size <= MAX_SIZE).map(|()| size))
}

fn require(holds: bool) -> io::Result<()> {
    if holds { Ok(()) } else { Err(ErrorKind::InvalidData.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_file_passes_and_every_shortening_of_it_fails() {
        let weights = Weights::Q4_0;
        let mut bytes = Vec::new();
        let header = Header { sizes: [1; 10], weights, mel_filters: vec![vec![0.5; 3]; 2], tokens: vec![b"hi".into()] };
        header.write(&mut bytes).unwrap();
        begin_tensor(&mut bytes, "weight", &[1, 64], weights.tensor_type()).unwrap();
        write_row(&mut bytes, &[0.25; 64], weights.tensor_type()).unwrap();

        let file = tempfile::NamedTempFile::new().unwrap();
        for length in 0..=bytes.len() {
            std::fs::write(&file, &bytes[..length]).unwrap();
            assert_eq!(check_layout(file.path()).is_ok(), length == bytes.len(), "{length} bytes");
        }
    }
}
