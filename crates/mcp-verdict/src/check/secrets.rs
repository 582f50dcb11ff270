//! `--secret NAME`: a value from the environment that is never shown.

use std::env;

use verdict_eval::Request;
use verdict_eval::target::{Target, parse_header};

use crate::exit::Failure;

/// A worker passes a secret on under this prefix, so that no name can steer the evaluator itself.
pub const PREFIX: &str = "MCP_VERDICT_SECRET_";

pub fn value_of(name: &str) -> Result<String, Failure> {
    let value = env::var(format!("{PREFIX}{name}")).or_else(|_| env::var(name));
    // The name is not repeated: it is easy to give the secret itself by mistake.
    value.ok().filter(|value| !value.trim().is_empty()).ok_or_else(|| {
        Failure::input("a secret names a variable that is empty or not set")
            .with_hint("export the secret, and give the variable's name without a $")
    })
}

/// A package gets the variable. A remote server gets `X_API_KEY` as that header, and any other as
/// a bearer token.
pub fn add_to(request: &mut Request, name: &str) -> Result<(), Failure> {
    let value = value_of(name)?;
    if !matches!(request.invocation.target, Target::Remote { .. }) {
        request.secret_names.push(name.to_owned());
        request.env.insert(name.to_owned(), value);
        return Ok(());
    }
    let (header, value) = parse_header(&match name.starts_with("X_") {
        true => format!("{}: {}", name.replace('_', "-"), value.trim()),
        false => format!("Authorization: Bearer {}", value.trim().trim_start_matches("Bearer ")),
    })?;
    request.secret_names.push(header.clone());
    request.headers.push((header, value));
    Ok(())
}
