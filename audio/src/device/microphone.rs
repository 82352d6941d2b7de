use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{Device, FromSample, Host, SizedSample};
use tandem_protocol::{Explain, Outcome, Problem};

use super::stream::{OPEN_WITHIN, Stream, Wiring, with_sample_type};

const FAILURE: &str = "No microphone could be opened";
const REMEDY: &str = if cfg!(target_os = "macos") {
    "Connect one, choose it in System Settings > Sound, and allow Tandem in Privacy & Security > Microphone."
} else {
    "Connect one and make it the default input, and check with `pactl info` that PipeWire or PulseAudio is running."
};

pub fn open(host: &Host) -> Outcome<Stream> {
    // With no microphone, PulseAudio offers the sound of the speakers as the default input.
    let is_monitor = |device: &Device| device.id().is_ok_and(|id| id.to_string().ends_with(".monitor"));
    let device = host.default_input_device().filter(|device| !is_monitor(device));
    let device = device.ok_or_else(|| Problem::new("No microphone was found.", REMEDY))?;
    let supported = device.default_input_config().explain(FAILURE, REMEDY)?;
    let build = |wiring| with_sample_type!(supported.sample_format(), build(&device, wiring));
    Stream::start(&supported, (FAILURE, REMEDY), build)
}

fn build<T: SizedSample>(device: &Device, wiring: Wiring) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let Wiring { config, mut tap, on_error } = wiring;
    let channels = usize::from(config.channels);
    let on_input = move |input: &[T], _: &cpal::InputCallbackInfo| {
        for frame in input.chunks_exact(channels) {
            let sum: f32 = frame.iter().map(|sample| sample.to_sample::<f32>()).sum();
            // A full ring means that nobody has read for seconds.
            let _ = tap.push(sum / channels as f32);
        }
    };
    device.build_input_stream(config, on_input, on_error, Some(OPEN_WITHIN))
}
