//! The real window on a virtual display, driven by keyboard. Its title says what it shows, so tests wait on that.

mod conversing;
mod desktop;
mod sessions;

use nix::sys::signal::Signal;
use tandem_fixtures::Sandbox;

use self::desktop::{Desktop, Process};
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
fn a_thread_is_painted_whole_after_a_shorter_one() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("grok"));
    let tandem = &desktop.tandem;
    tandem.run(&["agent", "new", "Bo", "--provider", "codex", "--folder", "project"]);
    tandem.run(&["agent", "send", "bo", "hello"]);
    ["hello", "run: echo one"].into_iter().for_each(|text| drop(tandem.exchange(text)));
    tandem.run(&["agent", "wait", "bo"]);
    let window = desktop.open_window("Ada");
    for title in ["Bo", "Ada"] {
        desktop.press("alt+Down");
        desktop.await_title(title);
        window.await_rest();
    }
    let in_parts = desktop.screen();
    for theme in ["dark", "light"] {
        tandem.run(&["settings", "set", "theme", theme]);
        window.await_rest();
    }
    let wrong = in_parts.iter().zip(desktop.screen()).filter(|(part, whole)| part.abs_diff(*whole) > 100).count();
    assert!(wrong < 30, "{wrong} bytes differ from a whole repaint");
}

#[test]
fn the_window_outlives_a_killed_hub_and_keeps_the_draft() {
    let desktop = Desktop::start(Tandem::with_agents().add_agent("claude"));
    let _window = desktop.open_window("Ada");
    desktop.enter("before");
    desktop.await_answer("You said: before");
    desktop.await_title("Ada");

    desktop.write("after");
    signal(&desktop.tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    // Enter does nothing until the window has a hub again.
    eventually("the draft is answered", || {
        desktop.press("Return");
        desktop.last_answer() == "You said: after"
    });
    assert_eq!(desktop.tandem.thread().iter().filter(|item| *item == "user: after").count(), 1);
}

#[test]
fn there_is_one_window_which_fits_the_screen_and_closes_when_tandem_quits() {
    let desktop = Desktop::start(Tandem { sandbox: Sandbox::empty() });
    let window = desktop.open_window("Welcome");
    Process::start(desktop.tandem.command(&[])).await_success();
    assert_eq!(desktop.run("xdotool", &["search", "--onlyvisible", "--name", "Tandem"]).lines().count(), 1);
    eventually("it fits", || desktop.run("xdotool", &["getactivewindow", "getwindowgeometry"]).contains("1200x680"));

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
