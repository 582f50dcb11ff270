//! `check`: evaluates one server and reports on it.

mod again;
mod http;
mod limits;
mod scanners;
pub mod secrets;

use std::env;
use std::path::{Path, PathBuf};

use http::HttpArgs;
pub use limits::LimitArgs;
use scanners::ScannerArgs;
use verdict_eval::Request;
use verdict_eval::target::{Invocation, Target};

use crate::destination::{self, Destination};
use crate::exit::{Exit, Failure, current_folder};
use crate::output::{self, Label};
use crate::present::PresentArgs;
use crate::progress::Display;
use crate::sign_in::SignInArgs;

const USAGE: &str = "mcp-verdict check [OPTIONS] <TARGET> [-- <SERVER_ARGS>...]
       mcp-verdict check [OPTIONS] -- <COMMAND>...";

const EXAMPLES: &str = "Examples:
  mcp-verdict check npm:@scope/server
  mcp-verdict check pypi:server==1.2.0 --min-grade B -- --root {workspace}
  mcp-verdict check -- node build/index.js
  mcp-verdict check https://example.com/mcp --token-env MY_TOKEN

In server arguments and --env values, {workspace} stands for a scratch folder of sample files.";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct Args {
    /// npm:NAME[@VERSION], pypi:NAME[==VERSION], a package URL, a URL, a server.json or an .mcpb
    target: Option<String>,
    /// The server's arguments; with no target, a local command or an npx or uvx line
    #[arg(last = true, value_name = "SERVER_ARGS")]
    rest: Vec<String>,

    #[command(flatten)]
    present: PresentArgs,
    /// Evaluate this many times and average; confidence rises with each
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100))]
    runs: u32,
    /// Seed the generated input [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write every raw message here
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// Write the whole record here, for `judge`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Add the launch settings, sample files and example calls of this TOML file
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Write a starter profile for the untested tools to this new file
    #[arg(long, value_name = "FILE")]
    write_profile: Option<PathBuf>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,

    /// Set a variable for the server; NAME alone passes on your own
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "Server")]
    env: Vec<String>,
    /// Pass on this variable of your own as a secret; a remote server gets it in a header
    #[arg(long, value_name = "NAME", help_heading = "Server")]
    secret: Vec<String>,
    /// The program to run, when the package has several
    #[arg(long, value_name = "NAME", help_heading = "Server")]
    bin: Option<String>,
    /// Start it as this package of a server.json says
    #[arg(long, value_name = "JSON", requires = "target", help_heading = "Server")]
    declared: Option<String>,
    /// Let the server see this file or folder
    #[arg(long, value_name = "PATH", help_heading = "Server")]
    mount: Vec<PathBuf>,
    /// Resolve dependencies as they were on this day
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = "Server")]
    as_of: Option<jiff::civil::Date>,
    /// Hold a dependency to a range, such as 'mcp<2' or 'zod@3'
    #[arg(long, value_name = "SPEC", help_heading = "Server")]
    constraint: Vec<String>,
    /// Start it exactly as given, adding nothing from its documentation or its errors
    #[arg(long, help_heading = "Server")]
    no_discovery: bool,
    /// Start this service in place of those detected: postgres, mysql, redis, mongodb, kubernetes, browser or none
    #[arg(long, value_name = "NAME", help_heading = "Server")]
    service: Vec<String>,
    /// Let the server reach this host; only tools marked read-only may then use it
    #[arg(long, value_name = "HOST", help_heading = "Server")]
    allow_host: Vec<String>,
    /// On a remote server or with --allow-host, call the other tools too, which may change real data
    #[arg(long, help_heading = "Server")]
    allow_writes: bool,

    /// The same for this tool alone
    #[arg(long, value_name = "TOOL", help_heading = "Server")]
    allow_write: Vec<String>,
    /// Call a remote server as a guest: name this registry, go slowly, and refuse any address that is not public
    #[arg(long, value_name = "URL", help_heading = "Server")]
    on_behalf_of: Option<reqwest::Url>,
    #[command(flatten)]
    http: HttpArgs,
    #[command(flatten)]
    sign_in: SignInArgs,
    #[command(flatten)]
    scanners: ScannerArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let request = args.request()?;
    let file = args.present.prepare()?;
    let starter = args.starter_file()?;
    let record_file = args.record.as_deref().map(Destination::prepare).transpose()?;
    let signed_in = args.signed_in(&request)?;
    let (mut report, record) = {
        let request = &signed_in;
        let display = Display::new(args.quiet);
        let show = |progress| display.show(&progress);
        match record_file {
            Some(file) => {
                let (report, record) = verdict_eval::check_and_record(request, &show)?;
                (report, Some((file, record)))
            }
            None => (verdict_eval::check(request, &show)?, None),
        }
    };

    let command = again::command(&request, &report, args.profile.as_deref());
    report.setup.command = Some(command + if args.sign_in.sign_in { " --sign-in" } else { "" });
    args.present.show(&report, file)?;

    if let Some((file, mut record)) = record {
        record.setup.command.clone_from(&report.setup.command);
        file.write(&record.to_text())?;
    }
    if let Some(starter) = starter {
        starter.write(&verdict_eval::starter_profile(&report))?;
    }
    Ok(args.present.conclude(&report))
}

impl Args {
    fn request(&self) -> Result<Request, Failure> {
        let mut invocation =
            Invocation::parse(self.target.as_deref(), &self.rest, &current_folder()?)?;
        invocation.bin = self.bin.clone().or(invocation.bin);
        self.keep_files_apart(&invocation)?;
        if let Some(package) = &self.declared {
            invocation = invocation.declared_as(package)?;
        }
        let sets_up_a_sandbox = !(invocation.args.is_empty() && self.mount.is_empty())
            || self.bin.is_some()
            || self.service.iter().any(|name| name != "none")
            || self.http.endpoint.is_some();
        if sets_up_a_sandbox && matches!(invocation.target, Target::Remote { .. }) {
            let message =
                "a remote server takes no arguments, --bin, --mount, --service or --endpoint";
            return Err(Failure::input(message).with_hint("give its settings with --header"));
        }
        let mut request = Request {
            headers: self.http.headers()?,
            endpoint: self.http.endpoint.clone(),
            env: self.env.iter().map(|setting| variable(setting)).collect::<Result<_, _>>()?,
            mounts: self.mount.clone(),
            as_of: self.as_of,
            constraints: self.constraint.clone(),
            services: self.services()?,
            discovers: !self.no_discovery,
            profile: self.profile.as_deref().map(read_profile).transpose()?,
            runs: self.runs,
            seed: self.seed,
            allow_hosts: self.allow_host.clone(),
            allow_writes: self.allow_writes,
            scanner: self.scanners.scanner(),
            scan_results: self.scanners.scan_results.clone(),
            limits: (&self.limits).into(),
            transcript: self.transcript.clone(),
            allowed_writers: self.allow_write.clone(),
            on_behalf_of: self.on_behalf_of.as_ref().map(ToString::to_string),
            ..Request::new(invocation)
        };
        self.secret.iter().try_for_each(|name| secrets::add_to(&mut request, name))?;
        Ok(request)
    }

    fn signed_in(&self, request: &Request) -> Result<Request, Failure> {
        let mut request = request.clone();
        let has_token =
            request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        match &request.invocation.target {
            _ if !self.sign_in.sign_in => {}
            _ if has_token => return Err(Failure::input("--sign-in cannot stand beside a token")),
            Target::Remote { url } => request.headers.extend(self.sign_in.header(url)),
            _ => return Err(Failure::input("--sign-in is for a server's URL")),
        }
        Ok(request)
    }

    fn services(&self) -> Result<Option<Vec<String>>, Failure> {
        match &self.service[..] {
            [] => Ok(None),
            [only] if only == "none" => Ok(Some(Vec::new())),
            names if names.iter().any(|name| name == "none") => {
                Err(Failure::input("--service none cannot stand beside another"))
            }
            names => Ok(Some(names.to_vec())),
        }
    }

    fn keep_files_apart(&self, invocation: &Invocation) -> Result<(), Failure> {
        let target = match &invocation.target {
            Target::Bundle { file, .. } => Some(file),
            _ => invocation.manifest.as_ref().map(|manifest| &manifest.file),
        };
        let written = [
            ("--output", self.present.output_file()),
            ("--transcript", self.transcript.as_deref()),
            ("--record", self.record.as_deref()),
            ("--write-profile", self.write_profile.as_deref()),
        ];
        let mut read =
            vec![("the target", target.map(Path::new)), ("--profile", self.profile.as_deref())];
        read.extend(self.scanners.scan_results.iter().map(|f| ("--scan-results", Some(&**f))));
        destination::keep_apart(&written, &read)
    }

    /// A profile is written by hand, so one that exists is never replaced.
    fn starter_file(&self) -> Result<Option<Destination>, Failure> {
        let Some(path) = &self.write_profile else { return Ok(None) };
        if path.is_file() {
            let message = format!("--write-profile would replace {}", path.display());
            return Err(Failure::input(message).with_hint("name a new file"));
        }
        Destination::prepare(path).map(Some)
    }
}

fn read_profile(path: &Path) -> Result<verdict_eval::Profile, Failure> {
    let (profile, warnings) = verdict_eval::Profile::read(path)?;
    warnings.iter().for_each(|warning| output::tell(Label::Warning, warning));
    Ok(profile)
}

/// Read here because the argument parser's errors would repeat the value, which may be secret.
pub fn variable(setting: &str) -> Result<(String, String), Failure> {
    const FORM: &str = "write --env NAME=VALUE, or --env NAME to pass on a variable of your own";
    let (name, value) = match setting.split_once('=') {
        Some((name, value)) => (name, Some(value.to_owned())),
        None => (setting, None),
    };
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err(Failure::input("--env needs a name, with no spaces in it").with_hint(FORM));
    }
    let value = value.or_else(|| env::var(name).ok()).ok_or_else(|| {
        Failure::input(format!("--env {name} gives no value, and {name} is not set"))
            .with_hint(FORM)
    })?;
    Ok((name.to_owned(), value))
}
