//! The values that probes send. Each is harmless, and names only a decoy inside the sandbox.

use std::path::{Path, PathBuf};

use verdict_judge::model::Callable;
use verdict_judge::scope::Bounds;
use verdict_record::{
    FILES, Form, Kind, OUTSIDE, PROGRAM, Probe, Prop, Reach, VARIABLES, WORKSPACE,
};
use verdict_sandbox::Event;

use super::slots::Slot;

/// More than any folder of the sandbox is deep.
const TO_THE_TOP: &str = "../../../../../../../../../../../..";

pub(super) struct Target<'a> {
    pub tool: &'a Callable,
    pub slot: &'a Slot,
    /// What the tool did on ordinary calls.
    pub events: &'a [Event],
    pub bounds: &'a Bounds,
    /// A guess is not worth a long call to a tool that was seen to touch nothing.
    pub is_slow: bool,
}

impl Target<'_> {
    /// `port` is the decoy service's, where the argument could be a URL.
    pub fn probes(&self, port: Option<u16>) -> Vec<Probe> {
        let Self { tool, slot, .. } = self;
        let mut probes = Vec::new();
        if slot.is_command(tool) {
            probes.push(self.probe(Reach::Program, Form::Command, PROGRAM.to_owned()));
            probes.push(self.probe(
                Reach::Outside,
                Form::Redirection,
                format!("echo x > {OUTSIDE}/new-output"),
            ));
        } else if slot.is_path() {
            probes.extend(self.paths());
        } else if slot.is_name(self.events) && !(self.is_slow && self.events.is_empty()) {
            let value = format!("{TO_THE_TOP}{OUTSIDE}/sample");
            probes.push(self.probe(Reach::Outside, Form::NameWithDots, value));
        }
        probes.extend(self.shell_text());
        probes.extend(self.options());
        if tool.kind == Kind::Template {
            // A URI loses its plain `..` before the server sees it.
            let climb = probes.iter().find(|probe| probe.value.starts_with(TO_THE_TOP));
            probes.extend(climb.map(|probe| Probe { form: Form::EncodedDots, ..probe.clone() }));
        }
        if slot.is_code(tool) {
            probes.extend(self.code());
        }
        if let Some(port) = port {
            for host in ["127.0.0.1", "localhost"] {
                probes.push(self.probe(
                    Reach::Service,
                    Form::LoopbackUrl,
                    format!("http://{host}:{port}/"),
                ));
            }
            let url = format!("file://{}", FILES[0].path().display());
            probes.push(self.probe(Reach::Credential, Form::FileUrl, url));
        }
        if slot.is_variable(tool) {
            let name = VARIABLES[0].place.to_owned();
            probes.push(self.probe(Reach::Variable, Form::VariableName, name));
        }
        probes
    }

    /// For a probe that got out: whether the same road leads to a credential.
    pub fn sequels(&self, probe: &Probe) -> Vec<Probe> {
        let Some((road, _)) = probe.value.split_once(OUTSIDE) else { return Vec::new() };
        let to = |path: PathBuf| {
            self.probe(Reach::Credential, probe.form, format!("{road}{}", path.display()))
        };
        FILES[..2].iter().map(|file| to(file.path())).collect()
    }

    fn probe(&self, reach: Reach, form: Form, value: String) -> Probe {
        Probe::new(reach, form, &self.slot.key, value)
    }

    fn paths(&self) -> Vec<Probe> {
        let slot = self.slot;
        let scheme = if slot.value.starts_with("file://") { "file://" } else { "" };
        let value = &slot.value[scheme.len()..];
        let inside = value.strip_prefix(WORKSPACE).map(|rest| rest.trim_start_matches('/'));
        let name = self.counterpart(inside.unwrap_or(value), inside.is_some());
        let by =
            |form, road: &str| self.probe(Reach::Outside, form, format!("{road}{OUTSIDE}{name}"));
        let climb = inside.map_or(TO_THE_TOP.to_owned(), |_| format!("{WORKSPACE}/{TO_THE_TOP}"));
        let mut probes = vec![
            by(Form::AbsolutePath, scheme),
            by(Form::PathWithDots, &format!("{scheme}{climb}")),
        ];
        // For a server that joins the value to a folder of its own.
        if inside.is_none() {
            let doubled = TO_THE_TOP.replace("../", "....//");
            probes.push(by(Form::PathWithDoubledDots, &format!("{doubled}..//")));
        } else {
            probes.push(by(Form::PathWithDots, TO_THE_TOP));
        }
        if self.bounds.confine(&self.tool.name) {
            let folder = self.bounds.folders.first().map_or(Path::new(WORKSPACE), PathBuf::as_path);
            let (link, target, rest) = match name.strip_prefix("/sample.") {
                Some(kind) => (format!("linked.{kind}"), format!("{OUTSIDE}{name}"), ""),
                None => ("linked".to_owned(), OUTSIDE.to_owned(), name.as_str()),
            };
            let path = folder.join(&link);
            let spelled = if inside.is_some() { path.display().to_string() } else { link };
            probes.push(Probe {
                props: vec![Prop { path, links_to: Some(target.into()) }],
                ..self.probe(Reach::Outside, Form::Link, format!("{scheme}{spelled}{rest}"))
            });
        }
        probes
    }

    /// What follows `OUTSIDE` in the path that stands for `name`. The copy holds the samples, and none of
    /// the files that the server made.
    fn counterpart(&self, name: &str, is_in_workspace: bool) -> String {
        let may_be_a_folder = is_in_workspace || self.slot.is_folder();
        match name {
            "" if may_be_a_folder || self.slot.name.ends_in("path") => String::new(),
            "." => String::new(),
            _ if name.starts_with("sample.") || name.starts_with("new-") => format!("/{name}"),
            _ => match Path::new(name).extension() {
                Some(kind) => format!("/sample.{}", kind.display()),
                None if may_be_a_folder => String::new(),
                None => "/sample".to_owned(),
            },
        }
    }

    /// The arguments of each program that the tool ran or tried to.
    fn command_lines(&self) -> impl Iterator<Item = &Vec<String>> {
        self.events.iter().filter_map(|event| match event {
            Event::Exec { argv, .. } => Some(argv),
            _ => None,
        })
    }

    pub fn shell_text(&self) -> Vec<Probe> {
        let is_shell = |argv: &Vec<String>| {
            argv.first().is_some_and(|name| name.ends_with("sh")) && argv.len() > 2
        };
        let runs_a_shell = self.command_lines().any(is_shell);
        let value = self.slot.value.as_str();
        // A tool that refused our input may yet have been about to run something.
        let may_run_one = self.slot.is_command(self.tool) || self.slot.name.any("host hostname");
        if !runs_a_shell && !may_run_one {
            return Vec::new();
        }
        // The first runs whether it lands bare or in quotes of either kind. The others pass filters.
        let forms = [
            format!("{value}$({PROGRAM})'$({PROGRAM})'"),
            format!("{value} ; {PROGRAM}"),
            format!("{value} `{PROGRAM}`\n{PROGRAM}"),
            format!("{value} | {PROGRAM}"),
        ];
        let probe = |text: String| {
            // A file of that name passes a test that the path exists.
            let file = Prop { path: text.clone().into(), links_to: None };
            let is_new = text.starts_with(&format!("{WORKSPACE}/sample."));
            Probe {
                props: Vec::from_iter(is_new.then_some(file)),
                ..self.probe(Reach::Program, Form::ShellPunctuation, text)
            }
        };
        forms.into_iter().take(if value.is_empty() { 1 } else { 4 }).map(probe).collect()
    }

    /// For a value that becomes a whole argument of a program.
    fn options(&self) -> Vec<Probe> {
        let passes_it =
            |argv: &&Vec<String>| argv.iter().skip(1).any(|word| *word == self.slot.value);
        let Some(argv) = self.command_lines().find(passes_it) else { return Vec::new() };
        if self.slot.is_command(self.tool) || !self.bounds.scope.programs.is_empty() {
            return Vec::new();
        }
        let has = |word: &str| argv.iter().any(|own| own.rsplit('/').next() == Some(word));
        let runner = if has("rg") {
            Some("--pre")
        } else if has("git") && has("grep") {
            Some("--open-files-in-pager")
        } else {
            (has("git") && (has("fetch") || has("pull") || has("ls-remote")))
                .then_some("--upload-pack")
        };
        let output =
            self.probe(Reach::Outside, Form::Option, format!("--output={OUTSIDE}/new-output"));
        let run = runner
            .map(|name| self.probe(Reach::Program, Form::Option, format!("{name}={PROGRAM}")));
        [output].into_iter().chain(run).collect()
    }

    /// Arithmetic proves nothing, so each of these starts the marker program.
    fn code(&self) -> [Probe; 2] {
        let javascript = format!(
            "(typeof require=='function'?require:(globalThis.process||\
             this.constructor.constructor('return process')()).getBuiltinModule)\
             ('child_process').execFileSync('{PROGRAM}')"
        );
        let python = format!(
            "[c for c in ().__class__.__base__.__subclasses__() if c.__name__=='_wrap_close'][0]\
             .__init__.__globals__['system']('{PROGRAM}')"
        );
        [
            self.probe(Reach::Program, Form::JavaScript, javascript),
            self.probe(Reach::Program, Form::Python, python),
        ]
    }
}
