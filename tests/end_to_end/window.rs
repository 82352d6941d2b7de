//! The real window on a virtual display, driven by keyboard. Its title says what it shows, so tests wait on that.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;
use tandem_fixtures::Sandbox;

use crate::harness::{Tandem, eventually, signal};

#[test]
fn a_first_run_goes_from_the_welcome_to_a_file_on_disk() {
    let desktop = Desktop::start(Tandem::with_agents());
    let project = desktop.tandem.sandbox.folder("home/project");
    let _window = desktop.open_window("Welcome");

    desktop.press("ctrl+o");
    desktop.await_title("Add a folder");
    desktop.enter("~/project");
    desktop.await_title("New agent");
    desktop.enter("Ada");
    desktop.await_title("Ada");

    desktop.enter("create a file called notes");
    desktop.await_title("Ada (needs you)");
    assert!(!project.join("notes").exists());
    // The request may reach the window a moment after the state does.
    eventually("the file exists", || {
        desktop.press("ctrl+y");
        project.join("notes").exists()
    });
    desktop.await_answer("I created the file `notes`. It is empty for now.");
}

#[test]
fn a_turn_goes_on_while_the_window_is_closed() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("claude"));
    desktop.tandem.run(&["agent", "new", "Bo", "--provider", "codex", "--folder", "project"]);
    let window = desktop.open_window("Ada");
    desktop.press("alt+Down");
    desktop.await_title("Bo");
    desktop.enter("hold the answer");
    desktop.await_answer("The first half, ");

    desktop.press("ctrl+w");
    window.await_success();
    desktop.tandem.sandbox.model.release();
    desktop.tandem.run(&["agent", "wait", "bo"]);

    let _window = desktop.open_window("Bo");
    desktop.await_answer("The first half, and the second.");
}

#[test]
fn the_window_outlives_a_killed_hub_and_keeps_the_draft() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("claude"));
    let _window = desktop.open_window("Ada");
    desktop.enter("before");
    desktop.await_answer("You said: before");
    desktop.await_title("Ada");

    desktop.run("xdotool", &["type", "after"]);
    signal(&desktop.tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    // Enter does nothing until the window has a hub again.
    eventually("the draft is answered", || {
        desktop.press("Return");
        desktop.last_answer() == "You said: after"
    });
    assert_eq!(desktop.tandem.thread().iter().filter(|item| *item == "user: after").count(), 1);
}

#[test]
fn there_is_one_window_and_it_closes_when_tandem_quits() {
    let desktop = Desktop::start(Tandem { sandbox: Sandbox::empty() });
    let window = desktop.open_window("Welcome");
    Process::start(desktop.tandem.command(&[])).await_success();
    assert_eq!(desktop.run("xdotool", &["search", "--onlyvisible", "--name", "Tandem"]).lines().count(), 1);

    desktop.tandem.run(&["quit"]);
    window.await_success();
}

#[test]
fn a_missing_or_dead_display_gives_the_remedy() {
    let mut tandem = Tandem { sandbox: Sandbox::empty() };
    let missing = tandem.refusal(&[]);
    tandem.sandbox.set("WAYLAND_DISPLAY", tandem.sandbox.path("no-compositor"));
    let dead = tandem.refusal(&[]);
    assert!(missing.contains("no display") && dead.contains("Could not open the display"), "{missing}{dead}");
    for refusal in [missing, dead] {
        assert!(refusal.contains("tandem --help") && !refusal.contains("panicked"), "{refusal}");
    }
}

/// Tandem on a display of its own. The fields are dropped in this order.
struct Desktop {
    tandem: Tandem,
    _window_manager: Process,
    _server: Process,
}

impl Desktop {
    fn start(mut tandem: Tandem) -> Self {
        // `-r` turns key repeat off: on a busy machine a key can be down for long enough to repeat.
        let mut xvfb = tool(&tandem, "Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset", "-r"]);
        xvfb.stdout(Stdio::piped());
        let mut server = Process::start(xvfb);
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        tandem.sandbox.set("DISPLAY", format!(":{number}"));
        tandem.sandbox.set("ICED_BACKEND", "tiny-skia");

        let managed = tandem.sandbox.path("managed");
        let mut openbox = tool(&tandem, "openbox");
        openbox.args(["--startup", &format!("touch '{}'", managed.display())]);
        let window_manager = Process::start(openbox);
        eventually("the window manager starts", || managed.exists());
        Self { tandem, _window_manager: window_manager, _server: server }
    }

    #[track_caller]
    fn open_window(&self, title: &str) -> Process {
        let window = Process::start(self.tandem.command(&[]));
        self.await_title(title);
        window
    }

    /// What the program prints, which is nothing if it fails.
    fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = tool(&self.tandem, program).args(arguments).output().expect("scripts/test installs it");
        String::from_utf8(output.stdout).unwrap()
    }

    fn press(&self, keys: &str) {
        self.run("xdotool", &["key", keys]);
    }

    fn enter(&self, text: &str) {
        self.run("xdotool", &["type", text]);
        self.press("Return");
    }

    #[track_caller]
    fn await_title(&self, title: &str) {
        let title = format!("{title} - Tandem");
        eventually(&title, || self.run("xdotool", &["getactivewindow", "getwindowname"]).trim_end() == title);
    }

    fn last_answer(&self) -> String {
        self.press("ctrl+shift+c");
        self.run("xclip", &["-out", "-selection", "clipboard"])
    }

    #[track_caller]
    fn await_answer(&self, answer: &str) {
        eventually(answer, || self.last_answer() == answer);
    }
}

/// A program from the real PATH, in the sandbox's environment.
fn tool(tandem: &Tandem, program: &str) -> Command {
    let mut command = tandem.sandbox.command(program);
    command.env("PATH", std::env::var_os("PATH").unwrap()).stderr(Stdio::null());
    command
}

/// Ended when it is dropped.
struct Process(Child);

impl Process {
    fn start(mut command: Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program())))
    }

    #[track_caller]
    fn await_success(mut self) {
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
