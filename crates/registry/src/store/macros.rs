//! Statements and queries. They are in scope only in the store, which keeps all SQL here.

/// A statement with its values bound.
macro_rules! sql {
    ($sql:expr $(, $value:expr)* $(,)?) => { sqlx::query::<sqlx::Any>($sql)$(.bind($value))* };
}

/// A query whose rows are read as a tuple or a struct.
macro_rules! rows {
    ($row:ty, $sql:expr $(, $value:expr)* $(,)?) => {
        sqlx::query_as::<sqlx::Any, $row>($sql)$(.bind($value))*
    };
}

/// A query of one column.
macro_rules! column {
    ($kind:ty, $sql:expr $(, $value:expr)* $(,)?) => {
        sqlx::query_scalar::<sqlx::Any, $kind>($sql)$(.bind($value))*
    };
}
