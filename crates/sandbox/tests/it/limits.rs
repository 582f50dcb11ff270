use verdict_sandbox::{Access, Exit, Limit, Limits, Spec};

use crate::support::*;

crate::tests![
    memory_is_limited_across_processes,
    pages_shared_by_forks_count_once,
    processes_are_limited,
    threads_have_a_wider_limit,
    all_scratch_space_shares_one_limit,
    the_number_of_files_is_limited,
    a_large_throwaway_source_is_not_counted,
    a_writable_mount_is_limited,
];

fn small_memory() -> Spec {
    Spec::new(Limits { memory_bytes: 96 << 20, ..LIMITS })
}

fn memory_is_limited_across_processes() {
    let sandbox = start(&small_memory());
    let script = "import mmap, os, time\nos.fork(); os.fork()\nm = mmap.mmap(-1, 20 << 20); m.write(b'x' * (20 << 20))\n\
                  own = b'y' * (10 << 20); time.sleep(600)";
    assert_eq!(run(&sandbox, &python(script)).exit, Some(Exit::OverLimit(Limit::Memory)));
    assert_eq!(stdout(&sandbox, &shell("echo usable")), "usable\n");
}

fn pages_shared_by_forks_count_once() {
    let script = "import os, time\nheld = b'x' * (40 << 20)\nos.fork(); os.fork(); time.sleep(0.3)";
    assert_eq!(run(&start(&small_memory()), &python(script)).exit, Some(Exit::Code(0)));
}

fn processes_are_limited() {
    let sandbox = start(&spec());
    let exit = |count| {
        run(&sandbox, &shell(&format!("for i in $(seq {count}); do sleep 600 & done"))).exit
    };
    assert_eq!(exit(200), Some(Exit::OverLimit(Limit::Processes)));
    assert_eq!(exit(40), Some(Exit::Code(0)));
}

fn threads_have_a_wider_limit() {
    let sandbox = start(&Spec::new(Limits { processes: 8, ..LIMITS }));
    let exit = |count, seconds| {
        let script = format!(
            "import threading as t, time\nfor _ in range({count}): t.Thread(target=time.sleep, args=({seconds},)).start()"
        );
        run(&sandbox, &python(&script)).exit
    };
    assert_eq!(exit(32, 0.2), Some(Exit::Code(0)));
    assert_eq!(exit(200, 600.0), Some(Exit::OverLimit(Limit::Processes)));
}

fn all_scratch_space_shares_one_limit() {
    let project = tempfile::tempdir().unwrap();
    let sandbox =
        start(&Spec { mounts: vec![mount(&project, "/app", Access::Throwaway)], ..spec() });
    let fill =
        |folders| shell(&format!("for d in {folders}; do head -c 4M /dev/zero > $d/filler; done"));
    stdout(&sandbox, &fill("~ /tmp /var/tmp"));
    assert_eq!(run(&sandbox, &fill("/dev/shm /app")).exit, Some(Exit::OverLimit(Limit::Scratch)));
    stdout(&sandbox, &shell("rm /tmp/filler /var/tmp/filler"));
}

fn the_number_of_files_is_limited() {
    let sandbox = start(&Spec::new(Limits { scratch_bytes: 1 << 20, ..LIMITS }));
    let script = "for n in range(2000): open(f'/tmp/{n}', 'w').close()";
    assert_eq!(run(&sandbox, &python(script)).exit, Some(Exit::OverLimit(Limit::Scratch)));
}

fn a_large_throwaway_source_is_not_counted() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("big"), vec![1; 4 << 20]).unwrap();
    let mounts = vec![
        mount(&project, "/app", Access::Throwaway),
        mount(project.path().join("big"), "/big", Access::Throwaway),
    ];
    let sandbox = start(&Spec { mounts, ..Spec::new(Limits { scratch_bytes: 1 << 20, ..LIMITS }) });
    stdout(&sandbox, &shell("cmp /big /app/big && head -c 500K /big > /app/new"));
    let kind = stdout(&sandbox, &shell("stat -f -c %T /app"));
    assert_eq!(kind, if uses_bwrap_alone() { "tmpfs\n" } else { "overlayfs\n" });
}

fn a_writable_mount_is_limited() {
    let project = tempfile::tempdir().unwrap();
    let sandbox =
        start(&Spec { mounts: vec![mount(&project, "/app", Access::Writable)], ..spec() });
    let exit = run(&sandbox, &shell("exec head -c 64M /dev/zero > /app/filler")).exit;
    assert_eq!(exit, Some(Exit::OverLimit(Limit::Scratch)));
    assert!(
        std::fs::metadata(project.path().join("filler")).unwrap().len() <= LIMITS.scratch_bytes
    );
}
