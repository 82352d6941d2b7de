//! Reads an audio file a packet at a time, as mono at [`RATE`].

use std::fs::File;
use std::io::{ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use tandem_protocol::{Explain, Outcome, Problem};

use crate::RATE;
use crate::resample::Resampler;
use crate::sound::power;

const FORMATS: &str = "Use a WAV, FLAC, MP3, Ogg or M4A file.";
const OTHER_CODECS: &str = "Convert it to a mono or stereo WAV file, or install `ffmpeg` and Tandem will do that.";
/// A mix this much weaker than one of its channels has cancelled itself out.
const CANCELLED_OUT: f64 = 0.01;

/// An iterator over pieces of the file's audio.
pub struct Recording {
    path: PathBuf,
    format: Box<dyn FormatReader>,
    track: u32,
    decoder: Box<dyn AudioDecoder>,
    mixer: Mixer,
    /// With the rate it converts from, which can change within a file.
    resampler: Option<(u32, Resampler)>,
    good_packets: u64,
    bad_packets: u64,
    ended: bool,
}

impl Recording {
    pub fn open(path: &Path) -> Outcome<Self> {
        let name = path.display();
        let (unopened, check) = (format!("Could not open {name}"), "Check the path, and that you may read the file.");
        let metadata = path.metadata().explain(&unopened, check)?;
        if !metadata.is_file() {
            return Err(Problem::new(format!("{name} is not a file."), FORMATS));
        }
        if metadata.len() == 0 {
            return Err(Problem::new(format!("{name} is empty."), FORMATS));
        }
        let mut format =
            probe(File::open(path).explain(&unopened, check)?).map_err(|error| unreadable(path, &error))?;
        let (track, decoder) = decoder_for(&*format).or_else(|error| {
            let problem = Problem { remedy: OTHER_CODECS.to_owned(), ..unreadable(path, &error) };
            format = through_ffmpeg(path).ok_or(problem)?;
            decoder_for(&*format).map_err(|error| unreadable(path, &error))
        })?;
        Ok(Self {
            path: path.to_owned(),
            format,
            track,
            decoder,
            mixer: Mixer::default(),
            resampler: None,
            good_packets: 0,
            bad_packets: 0,
            ended: false,
        })
    }

    /// The next packet's rate and samples. Like a player, this passes over a damaged packet or a cut-off end.
    fn decode(&mut self) -> Result<Option<(u32, Vec<f32>)>, Error> {
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break,
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof && self.good_packets > 0 => {
                    break;
                }
                Err(Error::ResetRequired) => {
                    (self.track, self.decoder) = decoder_for(&*self.format)?;
                    continue;
                }
                Err(error) => return Err(error),
            };
            match self.decoder.decode(&packet) {
                Ok(audio) => {
                    self.good_packets += 1;
                    let mut channels = Vec::new();
                    audio.copy_to_vecs_planar(&mut channels);
                    return Ok(Some((audio.spec().rate(), self.mixer.mix(channels))));
                }
                Err(Error::DecodeError(_) | Error::IoError(_)) => self.bad_packets += 1,
                Err(error) => return Err(error),
            }
        }
        if self.bad_packets > self.good_packets { Err(Error::DecodeError("most of it is damaged")) } else { Ok(None) }
    }

    fn read(&mut self) -> Outcome<Vec<f32>> {
        let packet = self.decode().map_err(|error| unreadable(&self.path, &error))?;
        let outdated = self.resampler.take_if(|(old, _)| packet.as_ref().is_none_or(|(rate, _)| rate != old));
        let mut samples = outdated.map_or_else(Vec::new, |(_, resampler)| resampler.finish());
        let Some((rate, mono)) = packet else {
            self.ended = true;
            return Ok(samples);
        };
        let (_, resampler) = match &mut self.resampler {
            Some(current) => current,
            none => none.insert((rate, Resampler::new(rate, RATE).map_err(|why| unreadable(&self.path, &why.cause))?)),
        };
        samples.extend(resampler.push(&mono));
        Ok(samples)
    }
}

impl Iterator for Recording {
    type Item = Outcome<Vec<f32>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.ended).then(|| self.read().inspect_err(|_| self.ended = true))
    }
}

fn probe(file: File) -> Result<Box<dyn FormatReader>, Error> {
    let source = MediaSourceStream::new(Box::new(file), Default::default());
    symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default())
}

/// For what our decoders refuse, chiefly AAC and Opus in surround sound.
fn through_ffmpeg(path: &Path) -> Option<Box<dyn FormatReader>> {
    let mut converted = tempfile::tempfile().ok()?;
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-protocol_whitelist", "file", "-i"]).arg(path.canonicalize().ok()?);
    ffmpeg.args(["-vn", "-ac", "1", "-ar", &RATE.to_string(), "-f", "wav", "-"]);
    ffmpeg.stdin(Stdio::null()).stdout(converted.try_clone().ok()?).status().ok().filter(|status| status.success())?;
    converted.rewind().ok()?;
    probe(converted).ok()
}

fn decoder_for(format: &dyn FormatReader) -> Result<(u32, Box<dyn AudioDecoder>), Error> {
    let track = format.default_track(TrackType::Audio);
    let (id, codec) = track
        .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)))
        .ok_or(Error::Unsupported("it has no sound track"))?;
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    Ok((id, codecs.make_audio_decoder(codec, &Default::default())?))
}

fn unreadable(path: &Path, why: &impl ToString) -> Problem {
    let why = why.to_string();
    Problem::new(
        format!("{} is not audio that Tandem can read ({}).", path.display(), why.trim_end_matches('.')),
        FORMATS,
    )
}

/// Averages the channels, unless they have so far been opposite in phase: then it takes the loudest.
#[derive(Default)]
struct Mixer {
    mix_energy: f64,
    channel_energy: Vec<f64>,
}

impl Mixer {
    fn mix(&mut self, mut channels: Vec<Vec<f32>>) -> Vec<f32> {
        let mut mix = vec![0.0; channels.first().map_or(0, Vec::len)];
        let share = 1.0 / channels.len() as f32;
        self.channel_energy.resize(channels.len(), 0.0);
        for (channel, energy) in channels.iter_mut().zip(&mut self.channel_energy) {
            for (sample, sum) in channel.iter_mut().zip(&mut mix) {
                *sample = if sample.is_finite() { *sample } else { 0.0 };
                *sum += *sample * share;
            }
            *energy += f64::from(power(channel));
        }
        self.mix_energy += f64::from(power(&mix));
        let loudest = channels.into_iter().zip(&self.channel_energy).max_by(|a, b| a.1.total_cmp(b.1));
        loudest.filter(|(_, energy)| self.mix_energy < *energy * CANCELLED_OUT).map_or(mix, |(channel, _)| channel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sound;

    #[test]
    fn a_file_is_read_whole_whatever_its_extension() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("really-a-wav.mp3");
        Sound { samples: vec![0.5; 44_100], rate: 44_100 }.write_wav(&path).unwrap();
        let samples = Recording::open(&path).unwrap().collect::<Outcome<Vec<_>>>().unwrap().concat();
        assert_eq!(samples.len(), RATE as usize);
        assert!((samples[8_000] - 0.5).abs() < 0.01);
    }

    #[test]
    fn a_refusal_names_the_file() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("empty.wav"), "").unwrap();
        std::fs::write(folder.path().join("text.wav"), "Dear reader,").unwrap();
        std::fs::create_dir(folder.path().join("folder.wav")).unwrap();
        for name in ["empty.wav", "text.wav", "folder.wav", "missing.wav"] {
            let problem = Recording::open(&folder.path().join(name)).err().unwrap();
            assert!(problem.cause.contains(name), "{problem}");
        }
    }

    #[test]
    fn channels_are_averaged_unless_they_cancel() {
        assert_eq!(Mixer::default().mix(vec![vec![0.0, f32::NAN], vec![0.5, 1.0]]), [0.25, 0.5]);
        assert_eq!(Mixer::default().mix(vec![vec![-0.5], vec![0.5]]), [0.5]);
    }
}
