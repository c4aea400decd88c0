//! The sound device on Windows and macOS, where cpal needs no package to be installed.

use std::sync::atomic::Ordering;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Error, ErrorKind, Stream, StreamConfig};

use super::PERIOD_FRAMES;
use super::reopening::Lost;
use super::synth::SAMPLE_RATE;

/// Opens the default output, which asks `fill` for interleaved stereo samples until it is dropped or `lost`.
pub(crate) fn open(mut fill: impl FnMut(&mut [f32]) + Send + 'static, lost: Lost) -> Option<Stream> {
    // It panics on a Windows that has no sound system at all.
    let device = std::panic::catch_unwind(|| cpal::default_host().default_output_device()).ok()??;
    let takes_short_buffers = match *device.default_output_config().ok()?.buffer_size() {
        cpal::SupportedBufferSize::Range { min, max } => (min..=max).contains(&PERIOD_FRAMES),
        cpal::SupportedBufferSize::Unknown => false,
    };
    let buffer_size =
        if takes_short_buffers { BufferSize::Fixed(PERIOD_FRAMES) } else { BufferSize::Default };
    let config = StreamConfig { channels: 2, sample_rate: SAMPLE_RATE, buffer_size };
    let on_error = move |error: Error| {
        let plays_on =
            matches!(error.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied | ErrorKind::DeviceChanged);
        lost.fetch_or(!plays_on, Ordering::Relaxed);
    };
    let stream = device.build_output_stream(config, move |buffer, _| fill(buffer), on_error, None).ok()?;
    stream.play().ok()?;
    Some(stream)
}
