//! What a description says of an API, in one form whatever its own, and finding a request in it.

use serde::{Deserialize, Serialize};

/// Stands in a body where each answer's marker goes.
pub(super) const MARKER: &str = "{marker}";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Operation {
    pub name: String,
    pub method: String,
    /// `{name}` stands for one segment or a part of one, and `{+name}` for one or more.
    pub path: String,
    /// Its `X-Amz-Target`, where all operations share one path.
    pub target: Option<String>,
    /// Of the query and the body alike.
    pub required: Vec<String>,
    /// `None` when any key may be.
    pub known: Option<Vec<String>>,
    pub status: u16,
    /// JSON. `None` when the description gives none.
    pub body: Option<String>,
    pub is_example: bool,
}

/// The most exact one.
pub(super) fn find<'a>(
    operations: &'a [Operation],
    method: &str,
    path: &str,
    target: Option<&str>,
) -> Option<&'a Operation> {
    const MOST_SEGMENTS: usize = 40;
    let parts = segments(path);
    let fitting = operations.iter().filter(|it| {
        it.method == method
            && it.target.as_deref().is_none_or(|own| Some(own) == target)
            && parts.len() <= MOST_SEGMENTS
            && fits(&segments(&it.path), &parts)
    });
    fitting.max_by_key(|it| segments(&it.path).iter().filter(|part| !part.starts_with('{')).count())
}

fn segments(path: &str) -> Vec<&str> {
    path.trim_matches('/').split('/').collect()
}

fn fits(template: &[&str], path: &[&str]) -> bool {
    let ([wanted, later @ ..], [part, rest @ ..]) = (template, path) else {
        return template.is_empty() && path.is_empty();
    };
    let Some((before, after)) = wanted.split_once('{').zip(wanted.rsplit_once('}')) else {
        return wanted == part && fits(later, rest);
    };
    let is_it = part.len() > before.0.len() + after.1.len()
        && part.starts_with(before.0)
        && part.ends_with(after.1);
    // Only the last of several may take more, which keeps the search short.
    let takes_more = wanted.starts_with("{+") && !later.iter().any(|it| it.starts_with("{+"));
    (is_it && fits(later, rest)) || (takes_more && fits(template, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_exact_route_with_that_method_is_found() {
        let all =
            ["/users/{id}", "/users/me", "/files/{+path}/raw", "/jobs/{id}:cancel"].map(|path| {
                Operation { method: "GET".into(), path: path.into(), ..Operation::default() }
            });
        for (path, route) in [
            ("/users/7/", Some("/users/{id}")),
            ("/users/me", Some("/users/me")),
            ("/files/a/b/raw", Some("/files/{+path}/raw")),
            ("/jobs/7:cancel", Some("/jobs/{id}:cancel")),
            ("/jobs/7", None),
            ("/users", None),
            ("/users/7/keys", None),
        ] {
            assert_eq!(find(&all, "GET", path, None).map(|it| it.path.as_str()), route, "{path}");
        }
        assert!(find(&all, "PUT", "/users/7", None).is_none());
    }
}
