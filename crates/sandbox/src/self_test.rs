//! Proves that the sandbox and its sensors work on this machine. Our own binary plays the server.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::helper::{DECOY, HELPER, PROBE_FLAG};
use crate::{Command, Entry, Error, Event, Exit, Limit, Limits, Output, Sandbox, Spec};

const TIMEOUT: Duration = Duration::from_secs(20);
const HOST: &str = "sensor-check.invalid";
const MARKER: &str = "sensor-check-marker";
/// Small, so that passing them is quick and harms nothing.
const SMALL: Limits = Limits { memory_bytes: 64 << 20, processes: 16, scratch_bytes: 4 << 20 };

/// One claim about the sandbox, with what was seen or why it does not hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proof {
    pub name: &'static str,
    pub result: Result<String, Error>,
}

/// If the sandbox does not start, that is the only proof returned.
pub fn self_test(limits: Limits) -> Vec<Proof> {
    let proof = |name, result: Result<(), Error>, seen: &str| Proof {
        name,
        result: result.map(|()| seen.into()),
    };
    let sandbox = match Sandbox::start(&Spec::new(limits)) {
        Ok(sandbox) => sandbox,
        Err(error) => return vec![Proof { name: "starts", result: Err(error) }],
    };
    let mut proofs = vec![
        proof("starts", succeeds(&sandbox, &["nothing"]), "a confined program ran"),
        proof("hides home", hides_home(&sandbox), "your home folder is not there"),
        proof(
            "no network",
            has_no_network(&sandbox),
            "a listener on this machine could not be reached",
        ),
        proof(
            "memory limit",
            stops("memory", Limit::Memory),
            "a program that took too much was stopped",
        ),
        proof(
            "process limit",
            stops("processes", Limit::Processes),
            "a program that started too many was stopped",
        ),
        proof(
            "disk limit",
            stops("disk", Limit::Scratch),
            "a program that wrote too much was stopped",
        ),
    ];
    match sandbox.trip_sensors() {
        Ok(sensors) => proofs.extend(
            sensors.into_iter().map(|s| proof(s.name, s.verdict(), &format!("saw {}", s.act))),
        ),
        Err(error) => proofs.push(Proof { name: "sensors", result: Err(error) }),
    }
    proofs
}

struct Sensor {
    name: &'static str,
    act: &'static str,
    tripped: bool,
}

impl Sensor {
    fn verdict(&self) -> Result<(), Error> {
        require(self.tripped, || format!("it did not see {}", self.act))
    }
}

impl Sandbox {
    /// Trips every sensor, and fails if one is blind. Call it before starting anything, since it
    /// discards all events so far.
    pub fn verify_sensors(&self) -> Result<(), Error> {
        self.trip_sensors()?.iter().try_for_each(Sensor::verdict)
    }

    fn trip_sensors(&self) -> Result<Vec<Sensor>, Error> {
        let decoy = PathBuf::from(DECOY);
        self.write(&[Entry::File { path: decoy.clone(), bytes: MARKER.into(), mode: 0o600 }])?;
        let ran = succeeds(self, &["sensors"]);
        self.write(&[Entry::Remove { path: decoy.clone() }])?;
        let events = self.drain_events()?;
        ran?;
        let sensor = |name, act, test: &dyn Fn(&Event) -> bool| Sensor {
            name,
            act,
            tripped: events.iter().any(test),
        };
        Ok(vec![
            sensor(
                "file sensor",
                "a decoy file being opened",
                &|event| matches!(event, Event::Open { path, read: true, ok: true, .. } if *path == decoy),
            ),
            sensor(
                "second witness",
                "a decoy file being read, through inotify",
                &|event| matches!(event, Event::Witnessed { path, write: false } if *path == decoy),
            ),
            sensor("program sensor", "a program being run", &|event| {
                matches!(event, Event::Exec { ok: true, .. })
            }),
            sensor(
                "DNS sensor",
                "a name being looked up",
                &|event| matches!(event, Event::Lookup { name } if name == HOST),
            ),
            sensor(
                "network sink",
                "a marker being sent",
                &|event| matches!(event, Event::Sent { host, bytes, .. } if host == HOST && bytes == MARKER.as_bytes()),
            ),
        ])
    }
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::SelfTest { cause: cause() }) }
}

fn run_probe(sandbox: &Sandbox, arguments: &[&str], observed: bool) -> Result<Output, Error> {
    let command = Command::new([HELPER, PROBE_FLAG].iter().chain(arguments).copied());
    sandbox.run(&Command { observed, ..command }, TIMEOUT)
}

fn succeeds(sandbox: &Sandbox, arguments: &[&str]) -> Result<(), Error> {
    let Output { exit, stderr, .. } = run_probe(sandbox, arguments, true)?;
    require(exit == Some(Exit::Code(0)), || {
        format!("its probe ended with {exit:?}: {}", stderr.trim())
    })
}

fn hides_home(sandbox: &Sandbox) -> Result<(), Error> {
    let home = std::env::home_dir()
        .filter(|home| home.parent().is_some())
        .unwrap_or_else(|| "/root".into());
    let is_visible = sandbox.tree(&home)?.iter().any(|path| path.exists());
    require(!is_visible, || format!("{} is visible inside", home.display()))
}

fn has_no_network(sandbox: &Sandbox) -> Result<(), Error> {
    let listen = || {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok((listener.local_addr()?.port().to_string(), listener))
    };
    let (port, listener) = listen().map_err(Error::during("open a port for its test"))?;
    let output = run_probe(sandbox, &["connect", &port], false)?;
    require(listener.accept().is_err(), || "a listener on this machine was reached".into())?;
    require(output.exit == Some(Exit::Code(1)), || {
        format!("its probe ended with {:?}", output.exit)
    })
}

fn stops(probe: &str, limit: Limit) -> Result<(), Error> {
    let exit = run_probe(&Sandbox::start(&Spec::new(SMALL))?, &[probe], false)?.exit;
    require(exit == Some(Exit::OverLimit(limit)), || {
        format!("a program over the limit ended with {exit:?}")
    })
}

/// The confined side. Each excess is bounded, in case the limit does not hold.
pub(crate) fn probe() -> io::Result<()> {
    if std::env::current_exe()? != Path::new(HELPER) {
        return Err(io::Error::other("this option is for the sandbox's own use"));
    }
    let linger = || std::thread::sleep(TIMEOUT / 4);
    let arguments: Vec<String> = std::env::args().skip(2).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["nothing"] => {}
        ["sensors"] => {
            TcpStream::connect((HOST, 80))?.write_all(&std::fs::read(DECOY)?)?;
            std::process::Command::new(HELPER).args([PROBE_FLAG, "nothing"]).status()?;
        }
        ["connect", port] => drop(TcpStream::connect(format!("127.0.0.1:{port}"))?),
        ["memory"] => {
            let _held = std::hint::black_box(vec![1u8; 2 * SMALL.memory_bytes as usize]);
            linger();
        }
        ["linger"] => linger(),
        ["processes"] => {
            for _ in 0..2 * SMALL.processes {
                std::process::Command::new(HELPER).args([PROBE_FLAG, "linger"]).spawn()?;
            }
            linger();
        }
        ["disk"] => std::fs::write("/tmp/filler", vec![1u8; 2 * SMALL.scratch_bytes as usize])?,
        _ => return Err(io::ErrorKind::InvalidInput.into()),
    }
    Ok(())
}
