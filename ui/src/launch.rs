//! Opening the window, and saying why when it cannot open.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, panic};

use iced::{Point, Size, Task, window};
use tandem_protocol::{Explain, Home, Outcome, Problem};

use crate::app::App;
use crate::look::{font, size, style};

const DISPLAY_REMEDY: &str =
    "Run `tandem` in a desktop session. The other commands work without a display: see `tandem --help`.";
const LIBRARY_REMEDY: &str = "Install the window's libraries with `scripts/run`; on Debian or Ubuntu they are \
    libxkbcommon-x11-0, libxcursor1, libxi6 and libx11-xcb1.";

const SIZE: Size = Size::new(1200.0, 780.0);
const MIN_SIZE: Size = Size::new(760.0, 520.0);
/// What is left of a small screen for the title bar and the desktop's panels.
const MARGINS: Size = Size::new(40.0, 120.0);

static DISPLAY_OPENED: AtomicBool = AtomicBool::new(false);

/// Shows the window until it is closed. Call it on the main thread, before any other thread starts.
pub fn run(home: Home) -> Outcome<()> {
    check_display()?;
    prefer("WGPU_POWER_PREF", "low");
    if !has_gpu() {
        // wgpu would fall back to a software driver, at four times the memory.
        prefer("ICED_BACKEND", "tiny-skia");
    }

    // The toolkit panics when it cannot reach the display. That is the person's to mend, not a bug to report.
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if DISPLAY_OPENED.load(Ordering::Relaxed) {
            report(panic);
        }
    }));
    match panic::catch_unwind(|| show(home)) {
        Ok(shown) => shown.explain("Could not draw the window", "Try `ICED_BACKEND=tiny-skia tandem`."),
        Err(panic) if DISPLAY_OPENED.load(Ordering::Relaxed) => panic::resume_unwind(panic),
        Err(panic) => Err(display_problem(panic.downcast_ref::<String>().map_or("", String::as_str))),
    }
}

/// Whether the environment names a display. Only opening the window shows whether that display works.
pub fn check_display() -> Outcome<()> {
    if cfg!(target_os = "linux") && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set) {
        return Err(Problem::new("There is no display to open the window on.", DISPLAY_REMEDY));
    }
    Ok(())
}

fn show(home: Home) -> iced::Result {
    font::load();
    let boot = move || {
        DISPLAY_OPENED.store(true, Ordering::Relaxed);
        (App::new(home.clone()), shrink_to_screen())
    };
    iced::application(boot, App::update, App::view)
        .settings(iced::Settings {
            default_font: font::REGULAR,
            default_text_size: size::UI.into(),
            ..iced::Settings::default()
        })
        .window(window::Settings {
            size: SIZE,
            min_size: Some(MIN_SIZE),
            exit_on_close_request: false,
            position: window::Position::SpecificWith(|_, screen| centred(screen)),
            #[cfg(target_os = "linux")]
            platform_specific: window::settings::PlatformSpecific {
                application_id: "tandem".into(),
                ..Default::default()
            },
            ..window::Settings::default()
        })
        .title(App::title)
        .theme(App::theme)
        .style(|_, theme| style::window(theme))
        .subscription(App::subscription)
        .run()
}

fn fitted(screen: Size) -> Size {
    SIZE.min(screen - MARGINS).max(MIN_SIZE)
}

fn centred(screen: Size) -> Point {
    let spare = (screen - fitted(screen)).max(Size::ZERO);
    Point::new(spare.width / 2.0, spare.height / 2.0)
}

/// The toolkit tells the screen's size only once the window is open.
fn shrink_to_screen<M: Send + 'static>() -> Task<M> {
    window::latest().and_then(|id| {
        let smaller = window::monitor_size(id).map(|screen| screen.map(fitted).filter(|size| *size != SIZE));
        smaller.and_then(move |size| window::resize(id, size))
    })
}

fn display_problem(panic: &str) -> Problem {
    if panic.to_lowercase().contains("library") || panic.contains("NoWaylandLib") {
        Problem::new("A library that the window needs to use the display is missing.", LIBRARY_REMEDY)
    } else {
        Problem::new("Could not open the display that DISPLAY or WAYLAND_DISPLAY names.", DISPLAY_REMEDY)
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// The toolkit takes these choices only from the environment.
fn prefer(variable: &str, value: &str) {
    if !is_set(variable) {
        // SAFETY: `run` is called before any other thread exists, so nothing reads the environment meanwhile.
        unsafe { env::set_var(variable, value) };
    }
}

fn has_gpu() -> bool {
    let has_render_node = |devices: fs::ReadDir| {
        devices.flatten().any(|device| device.file_name().to_string_lossy().starts_with("render"))
    };
    !cfg!(target_os = "linux")
        || fs::read_dir("/dev/dri").is_ok_and(has_render_node)
        || fs::exists("/dev/nvidia0").unwrap_or(false)
}
