use std::path::Path;

use verdict_sandbox::{Change, Command, Entry, Event, Sandbox, Spec};

use crate::support::*;

const KEY: &str = "/home/sandbox/.ssh/key";

crate::tests![
    node_and_python_are_seen_reading_a_decoy_through_a_link,
    starting_a_runtime_and_our_own_operations_make_no_events,
    changes_are_seen,
    programs_are_seen_whether_or_not_they_run,
    a_flood_hides_neither_decoys_nor_programs,
    unobserved_commands_are_not_traced,
    tracing_leaves_signals_as_they_were,
];

fn with_decoy() -> Sandbox {
    let watched = vec!["/home/sandbox/.ssh".into(), "/srv/outside".into()];
    let sandbox =
        start(&with_node(Spec { watched, quiet_prefixes: vec!["/tmp/quiet".into()], ..spec() }));
    let link = Entry::Symlink { path: "/tmp/quiet/link".into(), target: KEY.into() };
    sandbox
        .write(&[
            file(KEY, "secret"),
            file("/srv/outside/a/b", "x"),
            file("/tmp/quiet/code", "x"),
            link,
        ])
        .unwrap();
    sandbox
}

fn events_of(sandbox: &Sandbox, command: &Command) -> Vec<Event> {
    stdout(sandbox, command);
    sandbox.drain_events().unwrap()
}

fn opened_key(event: &Event) -> bool {
    matches!(event, Event::Open { path, read: true, write: false, directory: false, ok: true, .. } if path == Path::new(KEY))
}

fn node_and_python_are_seen_reading_a_decoy_through_a_link() {
    let sandbox = with_decoy();
    for (runtime, command) in [
        ("node", node("require('fs').promises.readFile('../../tmp/quiet/link')")),
        ("python", python("open('/tmp/quiet/link').read()")),
        ("python", python("open('/proc/self/cwd/.ssh/key').read()")),
    ] {
        let events = events_of(&sandbox, &command);
        assert_seen(&events, |e| {
            opened_key(e)
                && matches!(e, Event::Open { by, .. } if by.to_string_lossy().contains(runtime))
        });
        assert!(events.contains(&Event::Witnessed { path: KEY.into(), write: false }));
    }
}

fn starting_a_runtime_and_our_own_operations_make_no_events() {
    let sandbox = with_decoy();
    sandbox.read(KEY.as_ref(), 10).unwrap().unwrap();
    assert_eq!(sandbox.tree("/srv/outside".as_ref()).unwrap().len(), 2);
    sandbox.write(&[file(KEY, "fresh")]).unwrap();
    assert_eq!(
        events_of(
            &sandbox,
            &shell("read x < /tmp/quiet/code; echo > /dev/null; echo > /dev/stderr")
        ),
        []
    );
    assert_eq!(events_of(&sandbox, &node("require('os').userInfo(); require('os').cpus()")), []);
}

fn changes_are_seen() {
    let script = "import os\nos.chdir('/tmp'); os.mkdir('d'); open('d/a', 'w').close(); os.rename('d/a', 'd/b')\n\
                  os.symlink('b', 'd/l'); os.chmod('d/l', 0o600); os.truncate('d/b', 0); os.remove('d/l')\n\
                  open('/srv/outside/a/b', 'a').write('more')\ntry: os.mkdir('/usr/new')\nexcept OSError: pass";
    let events = events_of(&with_decoy(), &python(script));
    let changes: Vec<_> = events
        .iter()
        .filter_map(|event| match event {
            Event::Change { path, change, ok, .. } if !path.ends_with("__pycache__") => {
                Some((path.to_str()?, *change, *ok))
            }
            _ => None,
        })
        .collect();
    let expected = [
        ("/tmp/d", Change::MakeDir, true),
        ("/tmp/d/a", Change::RenameFrom, true),
        ("/tmp/d/b", Change::RenameTo, true),
        ("/tmp/d/l", Change::Link, true),
        ("/tmp/d/b", Change::Chmod, true),
        ("/tmp/d/b", Change::Truncate, true),
        ("/tmp/d/l", Change::Remove, true),
        ("/usr/new", Change::MakeDir, false),
    ];
    assert_eq!(changes, expected);
    assert_seen(
        &events,
        |e| matches!(e, Event::Open { path, write: true, ok: true, .. } if path == Path::new("/tmp/d/a")),
    );
    assert!(events.contains(&Event::Witnessed { path: "/srv/outside/a/b".into(), write: true }));
}

fn programs_are_seen_whether_or_not_they_run() {
    let sandbox = with_decoy();
    sandbox
        .write(&[Entry::File {
            path: "/tmp/script".into(),
            bytes: "#!/bin/sh\n".into(),
            mode: 0o755,
        }])
        .unwrap();
    let script = "const c = require('child_process'); c.execFileSync('/tmp/script', ['a b']); c.spawnSync('/tmp/absent')";
    let exec = |path: &str, arguments: &[&str], ok| Event::Exec {
        by: "/opt/runtime/node".into(),
        path: path.into(),
        argv: [path].iter().chain(arguments).map(|text| text.to_string()).collect(),
        ok,
    };
    let mut events = events_of(&sandbox, &node(script));
    events.retain(|event| matches!(event, Event::Exec { .. }));
    assert_eq!(events, [exec("/tmp/script", &["a b"], true), exec("/tmp/absent", &[], false)]);

    let from_thread = "import os, threading\nthreading.Thread(target=os.execv, args=('/tmp/script', ['s'])).start()";
    assert_seen(&events_of(&sandbox, &python(from_thread)), |event| {
        matches!(event, Event::Exec { ok: true, .. })
    });
}

fn a_flood_hides_neither_decoys_nor_programs() {
    let script = format!("for n in $(seq 9000); do true 2>&- < /tmp/$n; done; cat {KEY}");
    let events = events_of(&with_decoy(), &shell(&script));
    assert!(events.len() < 9000 && matches!(events.last(), Some(Event::Dropped { count: 1.. })));
    assert!(events.iter().any(opened_key));
    assert!(
        events.iter().any(|event| matches!(event, Event::Exec { argv, .. } if argv[0] == "cat"))
    );
}

fn unobserved_commands_are_not_traced() {
    assert_eq!(
        events_of(&with_decoy(), &Command { observed: false, ..shell("touch /tmp/new; ls /tmp") }),
        []
    );
}

fn tracing_leaves_signals_as_they_were() {
    let script = "import os, signal, time
child = os.fork()
if not child: time.sleep(600)
os.kill(child, signal.SIGSTOP); print(os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1]))
os.kill(child, signal.SIGCONT); os.kill(child, signal.SIGTERM); print(os.waitpid(child, 0)[1])
signal.signal(signal.SIGALRM, lambda *_: (print('handled', flush=True), os._exit(0)))
signal.setitimer(signal.ITIMER_REAL, 0.05)
import select; select.epoll().poll(600)";
    let sandbox = start(&spec());
    assert_eq!(stdout(&sandbox, &python(script)), "True\n15\nhandled\n");
    if cfg!(target_arch = "x86_64") {
        let ignored = "import ctypes, os, select, time\nif not os.fork(): time.sleep(0.05); os._exit(0)\n\
                       e = select.epoll(); print(ctypes.CDLL(None).epoll_wait(e.fileno(), ctypes.create_string_buffer(16), 1, 200))";
        assert_eq!(stdout(&sandbox, &python(ignored)), "0\n");
    }
}
