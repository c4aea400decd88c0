//! The secret by which a server knows this player's seat, kept in a file so that a crashed game gets the seat
//! back. The file is locked while in use, so two windows on one computer never share one.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use snapback_shared::protocol::greeting::Token;
use snapback_shared::random::derive;
use snapback_shared::sim::MAX_SEATS;

/// A draft follows the token in its file.
const DRAFT_START: SeekFrom = SeekFrom::Start(size_of::<Token>() as u64);

/// How long a game that was killed may still hold its file.
const DYING: Duration = Duration::from_millis(1500);

/// A token, and the file that keeps it if one could be written.
pub(crate) struct RejoinToken {
    pub token: Token,
    /// Whether an earlier run left it.
    pub found: bool,
    file: Option<(File, PathBuf)>,
}

impl RejoinToken {
    /// A new token that is not stored.
    pub(crate) fn unstored() -> Self {
        Self { token: crate::window::token(), found: false, file: None }
    }

    /// A token that an earlier run left for this server and participant, or else a new one.
    pub(crate) fn take(home: &Path, server: SocketAddr, participant: Option<&str>) -> Self {
        let folder = home.join("tickets");
        drop(fs::create_dir_all(&folder));
        let name = derive(0, &format!("{server} {}", participant.unwrap_or_default()), 0);
        let path = |number| folder.join(format!("{name:016x}-{number}"));
        let (left, unused): (Vec<_>, Vec<_>) = (1..=MAX_SEATS).map(path).partition(|path| path.exists());
        Self::await_any(&left)
            .or_else(|| unused.into_iter().find_map(Self::open))
            .unwrap_or_else(Self::unstored)
    }

    /// The first of these files that no other game holds, if there is one within a moment.
    fn await_any(paths: &[PathBuf]) -> Option<Self> {
        let start = Instant::now();
        loop {
            let free = paths.iter().cloned().find_map(Self::open);
            if free.is_some() || paths.is_empty() || start.elapsed() > DYING {
                return free;
            }
            std::thread::sleep(DYING / 30);
        }
    }

    fn open(path: PathBuf) -> Option<Self> {
        let mut how = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut how, 0o600);
        let mut file = how.read(true).write(true).create(true).truncate(false).open(&path).ok()?;
        file.try_lock().ok()?;
        let mut bytes = [0; size_of::<Token>()];
        let found = file.read_exact(&mut bytes).is_ok();
        if !found {
            bytes = crate::window::token().to_le_bytes();
            file.rewind().and_then(|()| file.write_all(&bytes)).ok()?;
        }
        Some(Self { token: Token::from_le_bytes(bytes), found, file: Some((file, path)) })
    }

    /// The bytes of the draft that is kept with it.
    pub(crate) fn draft(&self) -> Vec<u8> {
        #[cfg(target_family = "wasm")]
        let mut bytes = crate::window::browser::given("draft");
        #[cfg(not(target_family = "wasm"))]
        let mut bytes = Vec::new();
        if let Some(mut file) = self.file.as_ref().map(|(file, _)| file) {
            drop(file.seek(DRAFT_START).and_then(|_| file.read_to_end(&mut bytes)));
        }
        bytes
    }

    /// Keeps these in their place, if it can.
    pub(crate) fn keep_draft(&mut self, bytes: &[u8]) {
        #[cfg(target_family = "wasm")]
        crate::window::browser::keep_draft(bytes);
        if let Some((file, _)) = &mut self.file {
            let written = file.seek(DRAFT_START).and_then(|_| file.write_all(bytes));
            drop(written.and_then(|()| file.set_len((size_of::<Token>() + bytes.len()) as u64)));
        }
    }

    /// Deletes the file, once there is no seat to come back to.
    pub(crate) fn discard(&mut self) {
        if let Some((_locked, path)) = self.file.take() {
            drop(fs::remove_file(path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(home: &Path, participant: Option<&str>) -> RejoinToken {
        RejoinToken::take(home, ([127, 0, 0, 1], 7360).into(), participant)
    }

    #[test]
    fn each_open_window_has_its_own_token_and_a_crashed_one_gets_it_back() {
        let home = tempfile::tempdir().unwrap();
        let (mut first, second) = (take(home.path(), None), take(home.path(), None));
        let (finished, crashed) = (first.token, second.token);
        assert_ne!(finished, crashed);
        first.discard();
        drop(second);
        assert_ne!(take(home.path(), Some("p2")).token, crashed);
        let back = take(home.path(), None);
        assert_eq!(back.token, crashed);
        assert_ne!(take(home.path(), None).token, finished);
    }

    #[test]
    fn a_game_that_is_still_dying_hands_on_its_token() {
        let home = tempfile::tempdir().unwrap();
        let dying = take(home.path(), None);
        let token = dying.token;
        let death = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(100));
            drop(dying);
        });
        assert_eq!(take(home.path(), None).token, token);
        death.join().unwrap();
    }

    #[test]
    fn the_latest_draft_outlasts_a_crash_and_leaves_the_token_as_it_was() {
        let home = tempfile::tempdir().unwrap();
        let mut crashed = take(home.path(), None);
        crashed.keep_draft(b"a longer draft");
        crashed.keep_draft(b"short");
        let token = crashed.token;
        drop(crashed);
        let back = take(home.path(), None);
        assert_eq!((back.token, back.draft()), (token, b"short".to_vec()));
    }

    #[test]
    fn a_folder_that_cannot_be_written_still_gives_tokens() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_ne!(take(file.path(), None).token, take(file.path(), None).token);
    }
}
