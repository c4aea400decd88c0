//! The sound device on Linux. maudio loads its sound libraries as it runs, where cpal would need their headers to build.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use super::PERIOD_FRAMES;
use super::reopening::Lost;
use super::synth::SAMPLE_RATE;

/// The default list also has JACK, which prints when it finds no server, and a dummy device, which
/// would mix sound for nobody.
const BACKENDS: [Backend; 3] = [Backend::PulseAudio, Backend::Alsa, Backend::Oss];

/// Opens the default output, which asks `fill` for interleaved stereo samples until it is dropped. It is never lost, since
/// the sound server moves it to another device.
pub(super) fn open(mut fill: impl FnMut(&mut [f32]) + Send + 'static, _: Lost) -> Option<Device<f32>> {
    silence_alsa();
    let context = ContextBuilder::new().preferred_backends(BACKENDS).build().ok()?;
    let mut device = DeviceBuilder::playback()
        .f32()
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::try_from(SAMPLE_RATE).ok()?)
        .period_size_frames(PERIOD_FRAMES)
        .with_callback(move |_, buffer| fill(buffer))
        .ok()?;
    device.device_start().ok()?;
    Some(device)
}

/// Stops ALSA from printing dozens of lines when it finds no card.
///
/// Its error handler can only be replaced through its C interface, hence `unsafe`. The safe way,
/// redirecting standard error for a while, would swallow other threads' messages too.
#[allow(unsafe_code)]
fn silence_alsa() {
    use std::ffi::{c_char, c_int, c_void};

    type Handler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char);
    type SetHandler = unsafe extern "C" fn(Handler) -> c_int;
    const RTLD_LAZY: c_int = 1;
    unsafe extern "C" {
        fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char) {}

    // SAFETY: both names end in NUL and both results are checked for null. `SetHandler` is the function's
    // C type, except that ALSA passes the handler further, variadic arguments, which Linux calling
    // conventions let it ignore. The library is never closed, so miniaudio later gets this same copy.
    unsafe {
        let alsa = dlopen(c"libasound.so.2".as_ptr(), RTLD_LAZY);
        if alsa.is_null() {
            return;
        }
        let set_handler = dlsym(alsa, c"snd_lib_error_set_handler".as_ptr());
        if !set_handler.is_null() {
            std::mem::transmute::<*mut c_void, SetHandler>(set_handler)(ignore);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::env;
    use std::process::Command;

    const CHILD: &str = "SNAPBACK_TEST_OPEN_DEVICE";

    /// C libraries write past the test harness's capture, so the test runs itself again as a process.
    #[test]
    fn opening_the_device_prints_nothing() {
        if env::var_os(CHILD).is_some() {
            super::open(|buffer| buffer.fill(0.0), Default::default());
            return;
        }
        let output = Command::new(env::current_exe().unwrap())
            .args(["opening_the_device_prints_nothing", "--nocapture"])
            .env(CHILD, "1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }
}
