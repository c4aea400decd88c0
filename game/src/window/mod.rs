//! The only part that touches the system's window and GL: it opens them, paces frames, and presents a canvas.

#[cfg(target_family = "wasm")]
pub(crate) mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

use std::cell::RefCell;
use std::time::Duration;

#[cfg(target_family = "wasm")]
pub(crate) use browser::{now, show, sleep, system, token};
#[cfg(not(target_family = "wasm"))]
pub(crate) use desktop::{now, show, sleep, system, token};
use macroquad::miniquad::conf::Icon;
use macroquad::prelude as quad;

use crate::app::App;
use crate::devices::Devices;
use crate::paint::{ATLAS_SIDE, Art, Canvas, HEIGHT, WIDTH, point};

const BATCH_QUADS: usize = 4000;
/// Keeps a display that does not pace frames from spinning.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);

/// Whether there is a display on which a window might open.
pub fn display_available() -> bool {
    !cfg!(target_os = "linux") || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

/// The time in microseconds since 1970. A browser gives only whole milliseconds.
pub(crate) fn unix_us() -> i64 {
    (macroquad::miniquad::date::now() * 1e6).round() as i64
}

fn conf(app: &App) -> macroquad::conf::Conf {
    macroquad::conf::Conf {
        miniquad_conf: quad::Conf {
            window_title: "Snapback".into(),
            window_width: 2 * WIDTH as i32,
            window_height: 2 * HEIGHT as i32,
            high_dpi: true,
            fullscreen: app.options().full_screen,
            icon: icon(app.art()),
            ..quad::Conf::default()
        },
        draw_call_vertex_capacity: 4 * BATCH_QUADS + 1,
        draw_call_index_capacity: 6 * BATCH_QUADS + 1,
        ..Default::default()
    }
}

async fn run_frames(app: &RefCell<App>, canvas: &mut Canvas, opened: impl FnOnce()) {
    let mut screen = Screen::new();
    opened();
    quad::prevent_quit();
    let mut devices = Devices::open();
    let mut pacer = Pacer::default();
    let started = now();
    let mut cursor = true;
    let mut confined = false;
    while !quad::is_quit_requested() {
        let began = now() - started;
        let wait = pacer.wait(began);
        app.borrow_mut().note_picture(began, wait.is_none());
        if let Some(wait) = wait {
            sleep(wait);
        } else {
            canvas.begin(point(quad::screen_width(), quad::screen_height()) * quad::screen_dpi_scale());
            devices.read(began, canvas);
            let mut app = app.borrow_mut();
            #[cfg(target_family = "wasm")]
            app.note_full_screen(browser::is_full_screen());
            let full_screen = app.options().full_screen;
            let Some(requests) = app.frame(canvas, &devices.input, began.as_secs_f64()) else { break };
            canvas.finish();
            if let Some(text) = &requests.copy {
                macroquad::miniquad::window::clipboard_set(text);
            }
            confined = requests.confine;
            pacer.drew(began, requests.period);
            pacer.due = pacer.due.max(began + requests.freeze);
            if cursor != requests.cursor {
                cursor = requests.cursor;
                quad::show_mouse(cursor);
            }
            if app.options().full_screen != full_screen {
                quad::set_fullscreen(!full_screen);
            }
        }
        devices.confine(confined);
        screen.present(canvas);
        if pacer.presenting < SHORTEST_FRAME / 2 {
            sleep(SHORTEST_FRAME.saturating_sub(now() - started - began));
        }
        let handed_over = now();
        quad::next_frame().await;
        pacer.presenting = now() - handed_over;
        app.borrow_mut().note_shown();
    }
    // On macOS the process ends with the window, so the goodbye cannot wait until then.
    app.borrow_mut().end();
}

/// Holds frames to a cap by showing the last picture again. Sleeping before a frame would leave its input
/// stale, and sleeping after it would hold the picture back: either adds a delay that is not the cap's.
#[derive(Default)]
struct Pacer {
    due: Duration,
    /// How long the last picture took to reach the screen.
    presenting: Duration,
}

impl Pacer {
    /// How long to sleep before showing the last picture again; `None` if a new one is due.
    fn wait(&self, now: Duration) -> Option<Duration> {
        let left = self.due.saturating_sub(now);
        (left > self.presenting / 2).then(|| left.saturating_sub(self.presenting))
    }

    fn drew(&mut self, now: Duration, period: Duration) {
        self.due = if period.is_zero() { now } else { self.due.max(now.saturating_sub(period / 2)) + period };
    }
}

/// The texture, and the batch that is handed to GL.
struct Screen(quad::Mesh);

impl Screen {
    fn new() -> Self {
        let texture = quad::Texture2D::from_rgba8(
            ATLAS_SIDE as u16,
            ATLAS_SIDE as u16,
            &vec![0; ATLAS_SIDE * ATLAS_SIDE * 4],
        );
        texture.set_filter(quad::FilterMode::Nearest);
        Self(quad::Mesh { vertices: Vec::new(), indices: Vec::new(), texture: Some(texture) })
    }

    fn present(&mut self, canvas: &mut Canvas) {
        let mesh = &mut self.0;
        let texture = mesh.texture.as_ref().expect("the mesh is made with a texture");
        for patch in canvas.atlas.patches.drain(..) {
            let image =
                quad::Image { width: patch.width as u16, height: patch.height as u16, bytes: patch.rgba };
            texture.update_part(
                &image,
                patch.x as i32,
                patch.y as i32,
                patch.width as i32,
                patch.height as i32,
            );
        }
        // macroquad counts in the system's scaled points, and the canvas in real pixels.
        let density = quad::screen_dpi_scale();
        for batch in canvas.vertices.chunks(4 * BATCH_QUADS) {
            mesh.vertices.clear();
            mesh.vertices.extend(
                batch.iter().map(|vertex| quad::Vertex { position: vertex.position / density, ..*vertex }),
            );
            mesh.indices.clear();
            mesh.indices.extend(
                (0..batch.len() as u16).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|i| first + i)),
            );
            quad::draw_mesh(mesh);
        }
    }
}

/// The hero's head, for the task bar.
fn icon(art: &Art) -> Option<Icon> {
    fn scaled<const BYTES: usize>(sprite: &snapback_shared::content::sprite::Sprite) -> [u8; BYTES] {
        let side = (BYTES / 4).isqrt();
        let (width, height) = (usize::from(sprite.width), usize::from(sprite.height));
        std::array::from_fn(|byte| {
            let (x, y) = (byte / 4 % side * width / side, byte / 4 / side * height / side);
            sprite.frames[0][(y * width + x) * 4 + byte % 4]
        })
    }
    let sprite = &art.content.sprites[art.named("icon_life")?];
    Some(Icon { small: scaled(sprite), medium: scaled(sprite), big: scaled(sprite) })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The new pictures in ten seconds, on a display that takes one every `refresh`.
    fn frames(fps: u32, refresh: Duration) -> u32 {
        let (mut pacer, mut now, mut count) = (Pacer::default(), Duration::ZERO, 0);
        while now < Duration::from_secs(10) {
            match pacer.wait(now) {
                Some(wait) => now += wait,
                None => {
                    pacer.drew(now, Duration::from_secs(1).checked_div(fps).unwrap_or_default());
                    count += 1;
                }
            }
            pacer.presenting = refresh - Duration::from_nanos((now.as_nanos() % refresh.as_nanos()) as u64);
            now += pacer.presenting;
        }
        count
    }

    #[test]
    fn the_frame_cap_holds_on_any_display_and_zero_follows_the_display() {
        for refresh in [16_667, 6_944, 300].map(Duration::from_micros) {
            for fps in [5, 24, 30, 50] {
                assert!(frames(fps, refresh).abs_diff(10 * fps) <= 1, "{fps} a second at {refresh:?}");
            }
        }
        assert_eq!(frames(0, Duration::from_millis(10)), 1000);
    }
}
