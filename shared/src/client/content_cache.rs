//! The content that a client of this process read last. Bots that play together are all sent the same, and to read
//! it and find its routes takes as long as a minute of a pair's play.

use std::sync::{Arc, Mutex, PoisonError};

use crate::content::Content;
use crate::protocol::message::unpack_content;

static LAST: Mutex<Option<(Vec<u8>, Arc<Content>)>> = Mutex::new(None);

/// The content in a server's message, or what is wrong with it.
pub(super) fn read(packed: Vec<u8>) -> Result<Arc<Content>, String> {
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, content)) = last.as_ref().filter(|(known, _)| *known == packed) {
        return Ok(content.clone());
    }
    let sources = unpack_content(&packed).map_err(|_| "damaged content")?;
    let content = Arc::new(Content::read(sources).map_err(|problem| problem.to_string())?);
    *last = Some((packed, content.clone()));
    Ok(content)
}
