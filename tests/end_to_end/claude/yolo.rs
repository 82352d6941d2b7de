//! YOLO, which Claude Code refuses to root. The tests may be root.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Output;

use super::*;

const NOBODY: u32 = 65534;

/// Gives the commands, as an ordinary user.
struct Person<'a>(&'a Tandem);

fn is_root() -> bool {
    nix::unistd::getuid().is_root()
}

impl<'a> Person<'a> {
    /// Root's own folders are closed to others, so the programs are put in the sandbox.
    fn take_over(tandem: &'a Tandem) -> Self {
        tandem.run(&["quit"]);
        if is_root() {
            let owner = format!("{NOBODY}:{NOBODY}");
            assert!(tandem.sandbox.command("chown").args(["-Rh", &owner, "."]).status().unwrap().success());
        }
        let claude = tandem.sandbox.path("bin/claude").canonicalize().unwrap();
        fs::remove_file(tandem.sandbox.path("bin/claude")).unwrap();
        for (program, name) in [(&*claude, "bin/claude"), (Path::new(env!("CARGO_BIN_EXE_tandem")), "bin/tandem")] {
            // A file that this process had open for writing could not be run while other tests start theirs.
            let copy = tandem.sandbox.path(name);
            let copied = || Command::new("cp").arg(program).arg(&copy).status().unwrap().success();
            assert!(fs::hard_link(program, &copy).is_ok() || copied());
        }
        Self(tandem)
    }

    fn output(&self, arguments: &[&str]) -> Output {
        let mut command = self.0.sandbox.command(self.0.sandbox.path("bin/tandem"));
        if is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(arguments).output().unwrap()
    }

    /// Gives a command about the agent, and returns whether that ends in a request.
    #[track_caller]
    fn is_asked(&self, command: &str, arguments: &[&str]) -> bool {
        let given = self.output(&[&["agent", command, "ada"], arguments].concat());
        let code = self.output(&["agent", "wait", "ada", "--timeout", "120"]).status.code();
        assert!(given.status.success() && matches!(code, Some(0 | 10)), "{:?}", self.output(&["agent", "read", "ada"]));
        code == Some(10)
    }
}

impl Drop for Person<'_> {
    fn drop(&mut self) {
        self.output(&["quit"]);
    }
}

#[test]
fn yolo_is_refused_to_root_asks_others_nothing_and_can_be_left() {
    let tandem = claude_with(Tandem::with_agents(), &["--permissions", "yolo"]);
    assert!(!is_root() || failure(&tandem, "hello").contains("refuses YOLO to root"));
    let person = Person::take_over(&tandem);
    let creates_unasked = |name: &str| {
        let is_asked = person.is_asked("send", &[&format!("create a file called {name}")]);
        assert!(!is_asked || !person.is_asked("answer", &["deny"]));
        tandem.sandbox.path("project").join(name).exists()
    };
    assert!(creates_unasked("first"));

    assert!(!person.is_asked("send", &["/plan think"]));
    assert!(!creates_unasked("early"));
    assert!(!person.is_asked("send", &[&asking::write_plan(&tandem, "Do it")]));
    assert!(person.is_asked("send", &[&call("ExitPlanMode", json!({}))]));
    assert!(!person.is_asked("answer", &["allow"]) && creates_unasked("planned"));

    // Leaving takes hold at once, even while background work keeps the process.
    assert!(!person.is_asked("send", &[&call("Bash", json!({"command": "sleep 600", "run_in_background": true}))]));
    person.is_asked("set", &["--permissions", "ask"]);
    assert!(!creates_unasked("left"));
    person.is_asked("set", &["--permissions", "yolo"]);
    assert!(creates_unasked("back"));
}
