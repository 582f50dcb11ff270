//! A service in a sandbox of its own, so that none of its files, memory or time is put down to a server.

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use verdict_sandbox::{Access, Command, Entry, Limits, Mount, Process, Sandbox, Spec};
use verdict_text::excerpt;

use super::service::Service;
use crate::install::{self, Fetched, InstallError, Manner, Options, Wanted};
use crate::target::Invocation;

const PROGRAMS: &str = "/opt/service";
const DATA: &str = "/srv/service";
const SEED: &str = "/tmp/seed";
const LIMITS: Limits = Limits { memory_bytes: 2 << 30, processes: 256, scratch_bytes: 1 << 30 };
const PATIENCE: Duration = Duration::from_mins(3);
const GLANCE: Duration = Duration::from_millis(5);

/// A service whose programs and seeded data are in the cache.
#[derive(Debug, Clone)]
pub struct Seeded {
    pub service: &'static Service,
    fetched: Fetched,
    /// What a profile adds, in the form of the service's own seed.
    pub more_data: Option<String>,
}

pub struct Running {
    pub service: &'static Service,
    process: Process,
    sandbox: Arc<Sandbox>,
}

impl Seeded {
    pub(crate) fn get(
        service: &'static Service,
        how: (Manner, &Invocation, &Options),
        progress: &dyn Fn(&str),
    ) -> Result<Self, InstallError> {
        let recipe = [service.make, service.set_up, service.load, service.seed].concat();
        let wanted = Wanted {
            title: service.title,
            packages: service.packages,
            prefix: Some(PROGRAMS),
            recipe: &recipe,
        };
        let fetched = install::fetch_programs(how, &wanted, progress, |fetched| {
            progress(&format!("Putting the sample data into {}", service.title));
            seed(service, fetched)
        })?;
        Ok(Self { service, fetched, more_data: None })
    }

    pub fn version(&self) -> &str {
        &self.fetched.version
    }

    pub(crate) fn programs(&self) -> Mount {
        programs(&self.fetched)
    }

    /// On a fresh copy of the seed.
    pub fn start(&self) -> Result<Running, InstallError> {
        let running = Running::start(self.service, sandbox(&self.fetched, Access::Throwaway)?)?;
        self.more_data.iter().try_for_each(|data| running.load(data))?;
        Ok(running)
    }
}

fn seed(service: &'static Service, fetched: &Fetched) -> Result<(), InstallError> {
    std::fs::create_dir(fetched.data()).map_err(InstallError::writing(&fetched.data()))?;
    let sandbox = sandbox(fetched, Access::Writable)?;
    run(&sandbox, service.make)?;
    let running = Running::start(service, sandbox)?;
    run(&running.sandbox, service.set_up)?;
    running.load(service.seed)?;
    // After a clean end, it need not recover at each start.
    run(&running.sandbox, "kill $(cat /tmp/pid)")?;
    running.process.wait(PATIENCE).map(drop).ok_or_else(|| InstallError::machine("it did not stop"))
}

fn programs(fetched: &Fetched) -> Mount {
    Mount { source: fetched.programs(), target: PROGRAMS.into(), access: Access::ReadOnly }
}

fn sandbox(fetched: &Fetched, access: Access) -> Result<Sandbox, InstallError> {
    let mut spec = Spec::new(LIMITS);
    spec.mounts =
        vec![programs(fetched), Mount { source: fetched.data(), target: DATA.into(), access }];
    spec.allows_shared_memory = true;
    Ok(Sandbox::start(&spec)?)
}

fn command(script: &str) -> Command {
    let mut command = Command::new(["/bin/sh", "-ec", script]);
    command.env =
        [("PATH".into(), format!("{PROGRAMS}/bin:/usr/bin:/bin")), ("SEED".into(), SEED.into())]
            .into();
    (command.cwd, command.observed) = (Path::new(DATA).into(), false);
    command
}

/// What a script prints.
fn run(sandbox: &Sandbox, script: &str) -> Result<String, InstallError> {
    let output = sandbox.run(&command(script), PATIENCE)?;
    match output.exit {
        Some(verdict_sandbox::Exit::Code(0)) => Ok(output.stdout),
        _ => {
            Err(InstallError::machine(last_words(&format!("{}\n{}", output.stdout, output.stderr))))
        }
    }
}

fn last_words(output: &str) -> String {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    excerpt(&lines[lines.len().saturating_sub(3)..].join(" "))
}

impl Running {
    fn start(service: &'static Service, sandbox: Sandbox) -> Result<Self, InstallError> {
        let process =
            sandbox.spawn(&command(&format!("echo $$ >/tmp/pid; exec >&2\n{}", service.start)))?;
        let (running, began) = (Self { service, process, sandbox: sandbox.into() }, Instant::now());
        while running.sandbox.connect(service.port).is_err()
            || run(&running.sandbox, service.is_ready).is_err()
        {
            if let Some(how) = running.ending() {
                return Err(InstallError::machine(how));
            }
            if began.elapsed() > PATIENCE {
                return Err(InstallError::machine(format!(
                    "it was not ready within {PATIENCE:.0?}"
                )));
            }
            thread::sleep(GLANCE.max(began.elapsed() / 20));
        }
        Ok(running)
    }

    fn load(&self, data: &str) -> Result<(), InstallError> {
        self.sandbox.write(&[Entry::File {
            path: SEED.into(),
            bytes: data.into(),
            mode: 0o644,
        }])?;
        run(&self.sandbox, self.service.load).map(drop)
    }

    /// Makes it answer on its port in a server's sandbox.
    pub fn serve(&self, server: &Sandbox) -> Result<(), InstallError> {
        Ok(server.forward(self.service.port, &self.sandbox)?)
    }

    /// All that it holds now.
    pub fn state(&self) -> Option<String> {
        run(&self.sandbox, self.service.dump).ok()
    }

    /// How it ended, if it has.
    pub fn ending(&self) -> Option<String> {
        self.process
            .wait(Duration::ZERO)
            .map(|_| format!("it ended, and last said: {}", last_words(&self.process.stderr())))
    }
}
