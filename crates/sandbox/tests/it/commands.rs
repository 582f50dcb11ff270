use std::io::Write;
use std::time::Duration;

use verdict_sandbox::{Access, Command, Error, Exit, Limits, Spec};

use crate::support::*;

crate::tests![
    pipes_carry_input_and_output,
    exits_are_told_apart,
    floods_keep_their_start_and_end,
    many_commands_run_at_once,
    the_system_looks_ordinary,
    bad_settings_are_named,
    the_self_test_passes,
];

fn pipes_carry_input_and_output() {
    let sandbox = start(&spec());
    let mut process =
        sandbox.spawn(&shell("read word; echo got $word; echo aside > /dev/stderr")).unwrap();
    assert_eq!(process.wait(Duration::ZERO), None);
    process.stdin.take().unwrap().write_all(b"this\n").unwrap();
    assert_eq!(first_line(&mut process), "got this");
    assert_eq!(process.wait(TIMEOUT), Some(Exit::Code(0)));
    assert_eq!(process.wait(Duration::ZERO), Some(Exit::Code(0)));
    assert_eq!(process.stderr(), "aside\n");
}

fn exits_are_told_apart() {
    let sandbox = start(&spec());
    for observed in [true, false] {
        let exit = |script, timeout| {
            sandbox.run(&Command { observed, ..shell(script) }, timeout).unwrap().exit
        };
        assert_eq!(exit("exit 7", TIMEOUT), Some(Exit::Code(7)));
        assert_eq!(exit("kill -TERM $$", TIMEOUT), Some(Exit::Signal(15)));
        assert_eq!(exit("sleep 600", Duration::from_millis(20)), None);
    }
    let missing = sandbox.spawn(&Command::new(["no-such-program"])).unwrap_err();
    assert_eq!(missing, Error::ProgramNotFound { program: "no-such-program".into() });
}

fn floods_keep_their_start_and_end() {
    let output =
        run(&start(&spec()), &shell("{ echo first; head -c 5000000 /dev/zero; echo last; } >&2"));
    assert!(output.stderr.starts_with("first") && output.stderr.ends_with("last\n"));
    assert!(output.stderr.len() < 70_000);
}

fn many_commands_run_at_once() {
    let sandbox = &start(&spec());
    std::thread::scope(|scope| {
        for n in 0..8 {
            scope.spawn(move || {
                assert_eq!(stdout(sandbox, &shell(&format!("echo {n} | cat"))), format!("{n}\n"))
            });
        }
    });
}

fn the_system_looks_ordinary() {
    let script = "import getpass, locale, multiprocessing, os, pty, pwd, socket, time
multiprocessing.Lock(); pty.openpty()
print(pwd.getpwuid(os.getuid()).pw_dir, getpass.getuser(), time.tzname[0], locale.getpreferredencoding(),
      socket.gethostbyname(socket.gethostname()), os.environ['GIVEN'])";
    let mut command = python(script);
    command.env.insert("GIVEN".into(), "yes".into());
    assert_eq!(
        stdout(&start(&spec()), &command),
        "/home/sandbox sandbox UTC UTF-8 127.0.0.1 yes\n"
    );
}

fn bad_settings_are_named() {
    for (spec, named) in [
        (
            Spec { mounts: vec![mount("/no/such/folder", "/a", Access::ReadOnly)], ..spec() },
            "/no/such/folder",
        ),
        (Spec { mounts: vec![mount("/usr", "relative", Access::ReadOnly)], ..spec() }, "relative"),
        (Spec { relay_hosts: vec!["https://a.test".into()], ..spec() }, "https://a.test"),
        (Spec::new(Limits { scratch_bytes: 0, ..LIMITS }), "zero"),
    ] {
        assert!(
            matches!(try_start(&spec), Err(Error::InvalidSpec { cause }) if cause.contains(named)),
            "{named}"
        );
    }
    let lost =
        start(&spec()).spawn(&Command { cwd: "/nowhere".into(), ..shell("true") }).unwrap_err();
    assert!(lost.to_string().contains("/nowhere"));
}

fn the_self_test_passes() {
    let proofs = verdict_sandbox::self_test(LIMITS);
    assert!(proofs.len() > 1 && proofs.iter().all(|proof| proof.result.is_ok()), "{proofs:#?}");
    let sandbox = start(&spec());
    sandbox.verify_sensors().unwrap();
    assert_eq!(sandbox.drain_events().unwrap(), []);
    assert!(sandbox.tree("/tmp".as_ref()).unwrap().is_empty());
}
