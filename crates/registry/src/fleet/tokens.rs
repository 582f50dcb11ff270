//! Each worker's token. Revoking one takes effect on its next request.

use serde::Serialize;

use crate::log::{Deed, OPERATOR};
use crate::{Error, Registry, Result, input, token};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Worker {
    pub name: String,
    pub revoked: bool,
    pub running: i64,
    pub results: i64,
}

impl Registry {
    /// Gives a new token, which ends any earlier one of that name.
    pub async fn add_worker(&self, name: &str) -> Result<String> {
        let (name, secret) = (input::line("the worker's name", name)?, token::secret());
        let mut tx = self.begin().await?;
        let upsert = sql!(
            "INSERT INTO workers (name, token_hash) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET token_hash = $2",
            &name,
            token::hash(&secret)
        );
        upsert.execute(tx.db()).await?;
        Deed::new(OPERATOR, format!("gave the worker {name} a token"))
            .record(&mut tx, None)
            .await?;
        self.commit(tx).await.map(|()| secret)
    }

    pub async fn revoke_worker(&self, name: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let revoke = sql!("UPDATE workers SET token_hash = NULL WHERE name = $1", name);
        if revoke.execute(tx.db()).await?.rows_affected() == 0 {
            return Err(Error::no_such("worker"));
        }
        Deed::new(OPERATOR, format!("revoked the worker {name}")).record(&mut tx, None).await?;
        self.commit(tx).await
    }

    pub async fn workers(&self) -> Result<Vec<Worker>> {
        let rows = rows!(
            (String, i64, i64, i64),
            "SELECT w.name, COUNT(w.token_hash), COUNT(e.lease), COUNT(e.finished_at)
             FROM workers w LEFT JOIN evaluations e ON e.worker = w.name
             GROUP BY w.name ORDER BY w.name"
        );
        let worker = |(name, tokens, running, results)| Worker {
            name,
            revoked: tokens == 0,
            running,
            results,
        };
        Ok(rows.fetch_all(self.db()).await?.into_iter().map(worker).collect())
    }

    /// The name of the worker whose `Authorization` header this is.
    pub(crate) async fn worker_named_by(&self, authorization: &str) -> Result<String> {
        let hash = token::hash(authorization.strip_prefix("Bearer ").unwrap_or_default());
        let name = column!(String, "SELECT name FROM workers WHERE token_hash = $1", hash);
        let refusal = || Error::Denied("the worker's token is unknown or revoked".to_owned());
        name.fetch_optional(self.db()).await?.ok_or_else(refusal)
    }
}
