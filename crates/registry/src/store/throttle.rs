//! Rate limits, counted in the database so that every process shares them.

use jiff::SignedDuration;

use super::Tx;
use crate::model::token;
use crate::{Error, Result};

pub struct Throttle {
    /// What is counted, in the plural.
    pub what: &'static str,
    pub whose: String,
    pub most: u32,
    pub period: SignedDuration,
}

impl Throttle {
    pub fn hourly(what: &'static str, whose: String, most: u32) -> Self {
        Self { what, whose, most, period: SignedDuration::from_hours(1) }
    }

    /// Counts one use, or refuses it.
    pub async fn spend(&self, tx: &mut Tx) -> Result<()> {
        let row = rows!(
            (i64, i64),
            "SELECT used, expires_at FROM throttles WHERE bucket = $1 AND expires_at > $2",
            self.bucket(),
            tx.now_ms()
        );
        let fresh = (0, (tx.now + self.period).as_millisecond());
        let (used, expires_at) = row.fetch_optional(tx.db()).await?.unwrap_or(fresh);
        if used >= self.most.into() {
            return Err(Error::Throttled {
                limit: format!("{} {} in {:#}", self.most, self.what, self.period),
                retry_seconds: (expires_at - tx.now_ms()).unsigned_abs().div_ceil(1000),
            });
        }
        let upsert = sql!(
            "INSERT INTO throttles (bucket, used, expires_at) VALUES ($1, $2, $3)
             ON CONFLICT (bucket) DO UPDATE SET used = $2, expires_at = $3",
            self.bucket(),
            used + 1,
            expires_at
        );
        upsert.execute(tx.db()).await?;
        Ok(())
    }

    pub async fn refund(&self, tx: &mut Tx) -> Result<()> {
        sql!("UPDATE throttles SET used = used - 1 WHERE bucket = $1", self.bucket())
            .execute(tx.db())
            .await?;
        Ok(())
    }

    fn bucket(&self) -> String {
        token::hash(format!("{} {}", self.what, self.whose))
    }
}
