//! Turns OpenAI's Whisper release, in Hugging Face's layout, into a ggml file. It holds one row at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use safetensors::tensor::{Dtype, Metadata};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tandem_protocol::{Explain, Outcome, remedy};
use whisper_rs::whisper_rs_sys as sys;

use super::catalogue::{CONFIG, FILTERS, TENSORS, VOCABULARY};
use super::ggml::{self, Header, Weights};
use crate::worker::{Desk, Worker};

/// Hugging Face's names and whisper.cpp's. Where one contains another, the longer comes first.
const RENAMES: [(&str, &str); 17] = [
    ("model.", ""),
    ("layers", "blocks"),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
];

#[derive(Clone, Debug)]
pub struct Converter;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub originals: PathBuf,
    pub target: PathBuf,
    pub weights: Weights,
}

impl Worker for Converter {
    const NAME: &'static str = "converter";
    type Config = ();
    type Job = Job;
    type Output = ();
    type Notice = ();

    fn serve((): (), desk: &Desk<Self>) -> Outcome<()> {
        desk.answer_with(|job, _| {
            convert(&job).explain(format_args!("Could not make {}", job.target.display()), remedy::DISK)
        });
        Ok(())
    }
}

#[derive(Deserialize)]
struct Architecture {
    vocab_size: usize,
    d_model: usize,
    num_mel_bins: usize,
    max_source_positions: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    max_target_positions: usize,
    decoder_attention_heads: usize,
    decoder_layers: usize,
}

#[derive(Deserialize)]
struct Preprocessor {
    mel_filters: Vec<Vec<f32>>,
}

fn convert(job: &Job) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(&job.target)?);
    header(job)?.write(&mut out)?;
    copy_tensors(&mut BufReader::new(File::open(job.originals.join(TENSORS))?), &mut out, job.weights)?;
    out.flush()
}

fn header(job: &Job) -> io::Result<Header> {
    let model: Architecture = read_json(&job.originals.join(CONFIG))?;
    let Preprocessor { mel_filters } = read_json(&job.originals.join(FILTERS.name))?;
    let sizes = [
        model.vocab_size,
        model.max_source_positions,
        model.d_model,
        model.encoder_attention_heads,
        model.encoder_layers,
        model.max_target_positions,
        model.d_model,
        model.decoder_attention_heads,
        model.decoder_layers,
        model.num_mel_bins,
    ];
    let tokens = raw_tokens(read_json(&job.originals.join(VOCABULARY.name))?);
    Ok(Header { sizes, weights: job.weights, mel_filters, tokens })
}

/// The tokens' bytes in order of id. GPT-2 spells the bytes that do not print with the characters from U+0100 on.
fn raw_tokens(vocabulary: HashMap<String, u32>) -> Vec<Vec<u8>> {
    let unprintable: Vec<u8> = (0..=255).filter(|byte| !matches!(byte, 33..=126 | 161..=172 | 174..=255)).collect();
    let byte = |letter: char| u8::try_from(letter).unwrap_or_else(|_| unprintable[letter as usize - 0x100]);
    let mut tokens: Vec<_> = vocabulary.into_iter().filter(|(token, _)| token != "<|endoftext|>").collect();
    tokens.sort_by_key(|(_, id)| *id);
    tokens.iter().map(|(token, _)| token.chars().map(byte).collect()).collect()
}

fn copy_tensors(source: &mut impl Read, out: &mut impl Write, weights: Weights) -> io::Result<()> {
    let mut index_length = [0; 8];
    source.read_exact(&mut index_length)?;
    let index: Metadata = serde_json::from_reader(source.take(u64::from_le_bytes(index_length)))?;
    // A valid index has no gaps, so the tensors can be read one after another.
    for original in index.offset_keys() {
        let tensor = index.info(&original).filter(|tensor| tensor.dtype == Dtype::F32);
        let mut shape = tensor.ok_or_else(|| io::Error::other(format!("{original} is not f32")))?.shape.clone();
        let name = RENAMES.iter().fold(original, |name, (from, to)| name.replace(from, to));
        let kind = match shape.len() {
            3 => sys::ggml_type_GGML_TYPE_F16,
            2 if !name.ends_with("positional_embedding") => weights.tensor_type(),
            _ => sys::ggml_type_GGML_TYPE_F32,
        };
        let (rows, mut row) = match shape.as_slice() {
            [rows, rest @ ..] if !rest.is_empty() => (*rows, vec![0.0; rest.iter().product()]),
            vector => (1, vec![0.0; vector.iter().product()]),
        };
        if name.contains("conv") && name.ends_with("bias") {
            shape.push(1);
        }
        ggml::begin_tensor(out, &name, &shape, kind)?;
        for _ in 0..rows {
            source.read_exact(bytemuck::cast_slice_mut(&mut row))?;
            ggml::write_row(out, &row, kind)?;
        }
    }
    Ok(())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_unescaped_and_put_in_order() {
        let vocabulary = [("Ġthe", 1), ("<|endoftext|>", 3), ("Ċ", 0), ("Ã©", 2)];
        let tokens = raw_tokens(vocabulary.map(|(token, id)| (token.to_owned(), id)).into());
        assert_eq!(tokens, ["\n", " the", "é"].map(str::as_bytes));
    }
}
