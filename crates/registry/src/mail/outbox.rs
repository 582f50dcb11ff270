//! The folder of messages that a person must send.

use tokio::io::AsyncWriteExt;
use uuid::Uuid;

use crate::store::private_folder;
use crate::{Error, Result, Settings};

pub async fn write_to_outbox(settings: &Settings, id: Uuid, message: &str) -> Result<()> {
    private_folder(&settings.outbox())?;
    let path = settings.outbox_file(id);
    let draft = path.with_extension("part");
    let write = async {
        let mut file = tokio::fs::File::create(&draft).await?;
        file.write_all(message.as_bytes()).await?;
        file.sync_all().await?;
        tokio::fs::rename(&draft, &path).await?;
        tokio::fs::File::open(settings.outbox()).await?.sync_all().await
    };
    write.await.map_err(Error::file(&path))
}

pub async fn remove_from_outbox(settings: &Settings, id: Uuid) -> Result<()> {
    let path = settings.outbox_file(id);
    match tokio::fs::remove_file(&path).await {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::file(&path)(error))
        }
        _ => Ok(()),
    }
}
