//! `--sign-in`: a person signs in at a browser, and the tokens are kept for the next time.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use verdict_oauth::{Error, Grant, Identity, Store, Url};

use crate::output::{self, Label};

#[derive(clap::Args)]
#[command(next_help_heading = "Signing in")]
pub struct SignInArgs {
    /// Sign in to a remote server with OAuth, in your browser
    #[arg(long)]
    pub sign_in: bool,
    /// Sign in as this client, and register none; its secret goes in MCP_VERDICT_CLIENT_SECRET
    #[arg(long, value_name = "ID", requires = "sign_in")]
    client_id: Option<String>,
    /// Ask for this scope [default: the one that the server names]
    #[arg(long, value_name = "SCOPE", requires = "sign_in")]
    scope: Option<String>,
    /// Take the answer at http://127.0.0.1:PORT/callback [default: a free port]
    #[arg(long, value_name = "PORT", requires = "sign_in")]
    redirect_port: Option<u16>,
}

impl SignInArgs {
    /// The header that signs in to this server. Without one, a warning has said why.
    pub fn header(&self, url: &str) -> Option<(String, String)> {
        let server: Url = url.parse().ok().filter(|_| self.sign_in)?;
        let store = folder().map(Store::new);
        let asks_anew = self.client_id.is_some() || self.scope.is_some();
        let kept = store.as_ref().and_then(|store| store.load(&server)).filter(|_| !asks_anew);
        let grant = match kept.map(|mut grant| grant.keep_fresh().map(|()| grant)) {
            None | Some(Err(Error::Refused(_))) => self.grant(&server),
            Some(renewed) => renewed,
        };
        let warn = |message: String| output::tell(Label::Warning, &message);
        let host = server.host_str().unwrap_or_default();
        let grant =
            grant.map_err(|error| warn(format!("not signed in to {host}: {error}"))).ok()?;
        if let Some(Err(error)) = store.map(|store| store.save(&grant)) {
            warn(format!("the sign-in could not be kept: {error}"));
        }
        Some(("Authorization".to_owned(), format!("Bearer {}", grant.access_token())))
    }

    /// A new sign-in, which is kept nowhere.
    pub fn grant(&self, server: &Url) -> Result<Grant, Error> {
        let mut identity = Identity::default();
        identity.client_id.clone_from(&self.client_id);
        identity.client_secret =
            env::var("MCP_VERDICT_CLIENT_SECRET").ok().filter(|it| !it.is_empty());
        identity.scope.clone_from(&self.scope);
        identity.port = self.redirect_port.unwrap_or(0);
        verdict_oauth::sign_in(server, &identity, open)
    }
}

fn folder() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(
        state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("mcp-verdict/sign-ins"),
    )
}

/// The address is printed too, since a browser may not start.
fn open(page: &Url) {
    // On a line of its own and never wrapped, so that it can be copied.
    anstream::eprintln!("Sign in at this address:\n{page}");
    let browser = env::var("BROWSER").ok().and_then(|line| shlex::split(&line));
    let words = browser.filter(|it| !it.is_empty()).unwrap_or_else(|| vec!["xdg-open".to_owned()]);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).arg(page.as_str());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || command.status());
}
