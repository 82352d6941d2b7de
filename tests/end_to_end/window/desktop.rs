use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::harness::{Tandem, eventually, signal};

/// Tandem on a display of its own. The fields are dropped in this order.
pub struct Desktop {
    pub tandem: Tandem,
    _window_manager: Process,
    _server: Process,
}

impl Desktop {
    pub fn start(mut tandem: Tandem) -> Self {
        // `-r` turns key repeat off: on a busy machine a key can be down for long enough to repeat.
        let mut xvfb = tool(&tandem, "Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-r"]);
        xvfb.arg("-fbdir").arg(tandem.sandbox.folder("screen")).stdout(Stdio::piped());
        let mut server = Process::start(xvfb);
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        tandem.sandbox.set("DISPLAY", format!(":{number}"));
        tandem.sandbox.set("ICED_BACKEND", "tiny-skia");

        let managed = tandem.sandbox.path("managed");
        let mut openbox = tool(&tandem, "openbox");
        openbox.args(["--startup", &format!("touch '{}'", managed.display())]).stdout(Stdio::null());
        let window_manager = Process::start(openbox);
        eventually("the window manager starts", || managed.exists());
        Self { tandem, _window_manager: window_manager, _server: server }
    }

    #[track_caller]
    pub fn open_window(&self, title: &str) -> Process {
        let window = Process::start(self.tandem.command(&[]));
        self.await_title(title);
        window
    }

    /// What the program prints, which is nothing if it fails.
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = tool(&self.tandem, program).args(arguments).output().expect("scripts/test installs it");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Four bytes a pixel, after a header.
    pub fn screen(&self) -> Vec<u8> {
        std::fs::read(self.tandem.sandbox.path("screen/Xvfb_screen0")).unwrap()
    }

    pub fn press(&self, keys: &str) {
        self.run("xdotool", &["key"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
    }

    pub fn write(&self, text: &str) {
        self.run("xdotool", &["type", text]);
    }

    pub fn enter(&self, text: &str) {
        self.write(text);
        self.press("Return");
    }

    #[track_caller]
    pub fn await_title(&self, title: &str) {
        eventually(title, || self.title() == title);
    }

    /// Less the app's name.
    pub fn title(&self) -> String {
        self.run("xdotool", &["getactivewindow", "getwindowname"]).replace(" - Tandem\n", "")
    }

    /// Waits until the window has heard all that the hub has told it about Ada, by having it told one thing more.
    pub fn catch_up(&self) {
        let name = if self.title().starts_with("Ada") { "ADA" } else { "Ada" };
        self.tandem.run(&["agent", "rename", "ada", name]);
        eventually("the window catches up", || self.title().starts_with(name));
    }

    pub fn paste(&self, text: &str) {
        self.copy(text);
        self.press("ctrl+v");
    }

    fn copy(&self, text: &str) {
        let file = self.tandem.sandbox.path("clipboard");
        std::fs::write(&file, text).unwrap();
        let mut xclip = tool(&self.tandem, "xclip");
        assert!(xclip.args(["-selection", "clipboard"]).arg(file).stdout(Stdio::null()).status().unwrap().success());
        eventually("the clipboard has it", || self.clipboard() == text);
    }

    fn clipboard(&self) -> String {
        self.run("xclip", &["-out", "-selection", "clipboard"])
    }

    pub fn last_answer(&self) -> String {
        self.press("ctrl+shift+c");
        self.clipboard()
    }

    #[track_caller]
    pub fn await_answer(&self, answer: &str) {
        self.copy("not an answer");
        eventually(answer.lines().next().unwrap(), || self.last_answer() == answer);
    }
}

/// A program from the real PATH, in the sandbox's environment.
fn tool(tandem: &Tandem, program: &str) -> Command {
    let mut command = tandem.sandbox.command(program);
    command.env("PATH", std::env::var_os("PATH").unwrap()).stderr(Stdio::null());
    command
}

/// Ended when it is dropped.
pub struct Process(Child);

impl Process {
    pub fn start(mut command: Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program())))
    }

    /// Nothing wakes its main thread for longer than a caret takes to blink.
    pub fn await_rest(&self) {
        let wakings = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
            status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
        };
        let mut last = (wakings(), Instant::now());
        eventually("the window rests", || {
            let now = wakings();
            if now != last.0 {
                last = (now, Instant::now());
            }
            last.1.elapsed() > Duration::from_millis(1200)
        });
    }

    #[track_caller]
    pub fn await_success(mut self) {
        eventually("the process ends", || self.0.try_wait().unwrap().is_some());
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Not SIGKILL: Xvfb has a socket to clear away.
        if matches!(self.0.try_wait(), Ok(None)) {
            signal(&self.0.id().into(), Some(Signal::SIGTERM));
            let _ = self.0.wait();
        }
    }
}
