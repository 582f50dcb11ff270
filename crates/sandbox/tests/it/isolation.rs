use std::fs;
use std::net::TcpListener;

use verdict_sandbox::{Command, Entry, Exit};

use crate::support::*;

crate::tests![
    the_real_home_is_out_of_sight,
    only_scratch_space_is_writable,
    the_hosts_loopback_is_out_of_reach,
    the_environment_and_processes_are_hidden,
    commands_hold_no_privileges,
];

fn the_real_home_is_out_of_sight() {
    let marker = tempfile::NamedTempFile::new_in(std::env::home_dir().unwrap()).unwrap();
    fs::write(&marker, "marker").unwrap();
    let sandbox = start(&spec());
    for observed in [true, false] {
        let output = run(
            &sandbox,
            &Command { observed, ..Command::new(["cat", marker.path().to_str().unwrap()]) },
        );
        assert!(output.stderr.contains("No such file"), "{output:?}");
    }
    sandbox
        .write(&[Entry::Symlink { path: "/tmp/link".into(), target: marker.path().into() }])
        .unwrap();
    assert_eq!(sandbox.read("/tmp/link".as_ref(), 100).unwrap(), None);
}

fn only_scratch_space_is_writable() {
    let sandbox = start(&spec());
    let name = format!("sandbox-test-{}", std::process::id());
    let script = format!(
        "for d in / /usr /etc /dev /run /var /home ~ /tmp /var/tmp /dev/shm; do touch $d/{name} && echo $d; done"
    );
    assert_eq!(stdout(&sandbox, &shell(&script)), "/home/sandbox\n/tmp\n/var/tmp\n/dev/shm\n");
    for folder in ["/tmp", "/var/tmp", "/dev/shm"] {
        assert!(!fs::exists(format!("{folder}/{name}")).unwrap());
    }
}

fn the_hosts_loopback_is_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let sandbox = start(&spec());
    for observed in [true, false] {
        let command =
            python(&format!("import socket; socket.create_connection(('127.0.0.1', {port}))"));
        assert!(
            run(&sandbox, &Command { observed, ..command })
                .stderr
                .contains("ConnectionRefusedError")
        );
    }
    assert!(listener.accept().is_err());
}

fn the_environment_and_processes_are_hidden() {
    let sandbox = start(&spec());
    let env = stdout(&sandbox, &Command::new(["env"]));
    let names: Vec<_> = env.lines().filter_map(|line| Some(line.split_once('=')?.0)).collect();
    let expected = "CURL_CA_BUNDLE GIT_SSL_CAINFO HOME LANG NODE_EXTRA_CA_CERTS PATH REQUESTS_CA_BUNDLE SSL_CERT_FILE TMPDIR TZ USER";
    assert_eq!(names.join(" "), expected);
    assert_eq!(stdout(&sandbox, &shell("set -- /proc/[0-9]*; echo $#")), "2\n");
    // The fourth is the listing's own.
    assert_eq!(stdout(&sandbox, &Command::new(["ls", "/proc/self/fd"])), "0\n1\n2\n3\n");
}

fn commands_hold_no_privileges() {
    let sandbox = start(&spec());
    for observed in [true, false] {
        let status =
            stdout(&sandbox, &Command { observed, ..Command::new(["cat", "/proc/self/status"]) });
        for line in ["CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"] {
            assert!(status.contains(line), "{status}");
        }
        assert!(!status.contains("Uid:\t0\t"));
        assert_eq!(status.contains("TracerPid:\t1\n"), observed);
        for script in ["unshare --user true", "ls /proc/1/fd/"] {
            assert!(matches!(
                run(&sandbox, &Command { observed, ..shell(script) }).exit,
                Some(Exit::Code(1 | 2))
            ));
        }
    }
}
