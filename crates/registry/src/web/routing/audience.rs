//! Who a route is for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Anyone. It must answer alike whether an entry is held or still being evaluated.
    Public,
    /// Needs a session, and a `csrf` field in a post. The handler can extract a `Reviewer`.
    Reviewer,
    /// Needs a live link in the path's `{token}`. The handler can extract a `Link`.
    Maintainer,
    /// Needs a builder's session, and a `csrf` field in a post. The handler can extract a `Builder`.
    Builder,
    /// Needs the operator's bearer token.
    Operator,
    /// Needs a worker's bearer token. Its path is under `/api/worker`, and it reads its own body.
    Worker,
}
