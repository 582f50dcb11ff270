//! The options for a server that speaks HTTP.

use std::env;

use verdict_eval::target::parse_header;

use crate::exit::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "HTTP")]
pub struct HttpArgs {
    /// Send this header with every request
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Send the value of this environment variable as a bearer token
    #[arg(long, value_name = "NAME")]
    token_env: Option<String>,
    /// Where a package or command serves HTTP, such as :8080/mcp [default: found by trying]
    #[arg(long, value_name = "[:PORT]/PATH", value_parser = endpoint)]
    pub endpoint: Option<String>,
}

impl HttpArgs {
    /// Read here because the argument parser's errors would repeat a value, which may be secret.
    pub fn headers(&self) -> Result<Vec<(String, String)>, Failure> {
        let headers = self.header.iter().map(|text| parse_header(text));
        let mut headers: Vec<_> = headers.collect::<Result<_, _>>()?;
        let Some(name) = &self.token_env else { return Ok(headers) };
        if headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
            return Err(Failure::input("--token-env and --header both set Authorization"));
        }
        // The name is not repeated: it is easy to give the token itself by mistake.
        let token =
            env::var(name).ok().filter(|token| !token.trim().is_empty()).ok_or_else(|| {
                Failure::input("--token-env names a variable that is empty or not set")
                    .with_hint("export the token, and give the variable's name without a $")
            })?;
        let token = token.trim().trim_start_matches("Bearer ");
        headers.push(parse_header(&format!("Authorization: Bearer {token}"))?);
        Ok(headers)
    }
}

fn endpoint(text: &str) -> Result<String, &'static str> {
    let is_valid = text.starts_with([':', '/']) || text.starts_with("http://");
    is_valid.then(|| text.to_owned()).ok_or("write /PATH, :PORT or :PORT/PATH")
}
