//! Why an operation was not done.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is at fault.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    /// It is published, with the reason why it has no grade.
    #[error("there is no grade: {0}")]
    Ungraded(String),
    #[error("{0}")]
    Denied(String),
    /// The input is sound, but the present state does not allow it.
    #[error("{0}")]
    Conflict(String),
    #[error("the limit of {limit} is reached; try again in {} min", .retry_seconds.div_ceil(60))]
    Throttled { limit: String, retry_seconds: u64 },
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
    /// Our own or this machine's fault.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::Invalid(message.to_string())
    }

    pub(crate) fn conflict(message: impl ToString) -> Self {
        Self::Conflict(message.to_string())
    }

    pub(crate) fn internal(message: impl ToString) -> Self {
        Self::Internal(message.to_string())
    }

    pub(crate) fn no_such(thing: &str) -> Self {
        Self::NotFound(format!("there is no such {thing}"))
    }

    pub(crate) fn file(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::Internal(format!("cannot use {}: {error}", path.display()))
    }

    /// True when the caller did nothing wrong.
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Database(_) | Self::Internal(_))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const POSTGRES_REFUSES_CHARACTER: &str = "22021";
        match error.as_database_error().and_then(|error| error.code()) {
            Some(code) if code == POSTGRES_REFUSES_CHARACTER => {
                Self::invalid("the input holds a NUL character")
            }
            _ => Self::Database(error),
        }
    }
}
