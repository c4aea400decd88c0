//! Keeps a growing file equal to some bytes in memory, at a cost that follows what has changed and not the file's size.
//!
//! Two files take turns. The one that loses the name is kept as the next draft, and is then one version behind, so a version
//! takes the blocks of two changes. If another program still has that one open, or the system cannot say, the draft is a
//! copy of the file instead, which APFS, Btrfs and XFS make without copying its blocks.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::time::SystemTime;

use super::{Claim, Stamp, flush, flush_name, put_in_place, restrict_like, unshared};

/// SQLite's page.
const BLOCK_BYTES: usize = 4096;

type Blocks = BTreeSet<usize>;

/// The version before the present one, under the draft's name.
#[derive(Debug)]
struct Spare {
    stamp: Stamp,
    /// Where it differs from the present one.
    stale: Blocks,
}

/// What another program has done to the file.
pub(crate) enum Interference {
    Removed,
    /// It has put these bytes there.
    Replaced(Vec<u8>),
}

#[derive(Debug)]
pub(crate) struct Mirror {
    claim: Claim,
    /// What was last published.
    image: Vec<u8>,
    /// The file's, when it was last known to hold that.
    stamp: Option<Stamp>,
    /// Whether the stamp has the very time that we gave the file. Where times are coarse, as on FAT, another program's
    /// change can leave a stamp as it was.
    is_stamp_exact: bool,
    spare: Option<Spare>,
}

fn bytes_of(block: usize, length: usize) -> Range<usize> {
    (block * BLOCK_BYTES).min(length)..((block + 1) * BLOCK_BYTES).min(length)
}

impl Mirror {
    /// Of a file that is thought to hold `image`, or that is new.
    pub(crate) fn new(claim: Claim, image: Vec<u8>) -> Self {
        Self { claim, image, stamp: None, is_stamp_exact: false, spare: None }
    }

    /// What was last published.
    pub(crate) fn image(&self) -> &[u8] {
        &self.image
    }

    /// Has the next look at the file read it, unless its stamp is proof.
    pub(crate) fn doubt(&mut self) {
        if !self.is_stamp_exact {
            self.stamp = None;
        }
    }

    /// Whether the file holds anything else. It is read only if its length or its time has changed.
    pub(crate) fn interference(&mut self) -> io::Result<Option<Interference>> {
        let stamp = Stamp::of(&self.claim.path);
        if stamp.is_none() && self.claim.lock.has_moved() {
            // A folder that now has its name is not the study's.
            return Err(io::Error::other("its folder has been moved or renamed; put that back"));
        }
        self.claim.lock.renew();
        if stamp.is_some() && stamp == self.stamp {
            return Ok(None);
        }
        self.stamp = None;
        self.is_stamp_exact = false;
        match fs::read(&self.claim.path) {
            Ok(found) if found == self.image => {
                self.stamp = stamp;
                Ok(None)
            }
            Ok(found) => Ok(Some(Interference::Replaced(found))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Some(Interference::Removed)),
            Err(error) => Err(error),
        }
    }

    /// Has the file hold `image`, which survives a power cut once this returns. On an error, the file is as it was.
    pub(crate) fn publish(&mut self, image: &[u8]) -> io::Result<()> {
        let differs = |&block: &usize| {
            image[bytes_of(block, image.len())] != self.image[bytes_of(block, self.image.len())]
        };
        let changed: Blocks = (0..image.len().div_ceil(BLOCK_BYTES)).filter(differs).collect();
        // To discard the draft gives a full disk its room back.
        self.exchange(image, &changed).inspect_err(|_| self.claim.discard())?;
        self.image.resize(image.len(), 0);
        for bytes in changed.into_iter().map(|block| bytes_of(block, image.len())) {
            self.image[bytes.clone()].copy_from_slice(&image[bytes]);
        }
        Ok(())
    }

    fn exchange(&mut self, image: &[u8], changed: &Blocks) -> io::Result<()> {
        let (mut file, stale) = self.open_draft()?;
        restrict_like(&file, &self.claim.path);
        for bytes in stale.union(changed).map(|&block| bytes_of(block, image.len())) {
            file.seek(SeekFrom::Start(bytes.start as u64))?;
            file.write_all(&image[bytes])?;
        }
        file.set_len(image.len() as u64)?;
        // The system's own times are coarse. With this one, a change by another program shows however soon it comes.
        let now = SystemTime::now();
        drop(file.set_modified(now));
        flush(&file)?;
        drop(file);

        let (path, draft, last) = (self.claim.path.clone(), self.claim.draft(), self.claim.last());
        let new_stamp = Stamp::of(&draft);
        let old_stamp = self.stamp.filter(|_| self.is_stamp_exact && fs::hard_link(&path, &last).is_ok());
        put_in_place(&draft, &path)?;
        self.stamp = new_stamp;
        self.is_stamp_exact = new_stamp.is_some_and(|stamp| stamp.changed == now);
        // Until the new name is on the disk, a power cut can give it back to the old file, which must then be whole.
        match (flush_name(&path), old_stamp) {
            (Ok(()), Some(stamp)) if fs::rename(&last, &draft).is_ok() => {
                self.spare = Some(Spare { stamp, stale: changed.clone() });
            }
            _ => self.claim.discard(),
        }
        Ok(())
    }

    /// A draft that nobody else can see, and the blocks in which it differs from what was last published.
    fn open_draft(&mut self) -> io::Result<(File, Blocks)> {
        let (path, draft) = (&self.claim.path, self.claim.draft());
        if let Some(spare) = self.spare.take()
            && Stamp::of(&draft) == Some(spare.stamp)
            && let Some(file) = unshared::open(&draft)
        {
            return Ok((file, spare.stale));
        }
        self.claim.discard();
        if self.is_stamp_exact
            && fs::copy(path, &draft).is_ok()
            && Stamp::of(path) == self.stamp
            && let Ok(file) = File::options().write(true).open(&draft)
        {
            return Ok((file, Blocks::new()));
        }
        self.claim.discard();
        Ok((File::create_new(&draft)?, (0..self.image.len().div_ceil(BLOCK_BYTES)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::path::Path;

    use snapback_shared::random::Stream;

    use super::*;

    /// Changes a few bytes, and often the length.
    fn change(dice: &mut Stream, bytes: &mut Vec<u8>) {
        let length = (bytes.len() + dice.below(9000) as usize).saturating_sub(3000).max(1);
        bytes.resize(length, dice.below(256) as u8);
        for _ in 0..3 {
            bytes[dice.below(length as u32) as usize] ^= 0x5a;
        }
    }

    fn mirror_of(path: &Path) -> Mirror {
        Mirror::new(Claim::take(path).unwrap(), Vec::new())
    }

    #[test]
    fn whoever_has_the_file_open_or_linked_keeps_the_version_that_they_got() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let (mut mirror, mut bytes, mut dice) = (mirror_of(&path), Vec::new(), Stream::new(1, "mirror", 0));
        let (mut open, mut linked) = (Vec::new(), Vec::new());
        for version in 0..200 {
            change(&mut dice, &mut bytes);
            mirror.publish(&bytes).unwrap();
            assert!(fs::read(&path).unwrap() == bytes, "version {version}");
            match dice.below(8) {
                // Windows may refuse to replace a file that is open.
                0 if cfg!(unix) => open.push((File::open(&path).unwrap(), bytes.clone())),
                1 if cfg!(unix) => {
                    let link = folder.path().join(version.to_string());
                    fs::hard_link(&path, &link).unwrap();
                    linked.push((link, bytes.clone()));
                }
                _ => {}
            }
        }
        for (mut file, then) in open {
            let mut read = Vec::new();
            file.read_to_end(&mut read).unwrap();
            assert!(read == then);
        }
        assert!(linked.into_iter().all(|(link, then)| fs::read(link).unwrap() == then));
    }

    #[test]
    fn a_draft_that_another_program_changed_or_removed_is_not_built_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let (mut mirror, mut bytes) = (mirror_of(&path), vec![7; 10 * BLOCK_BYTES]);
        for version in 0..12 {
            bytes[0] = version;
            mirror.publish(&bytes).unwrap();
            assert!(fs::read(&path).unwrap() == bytes, "version {version}");
            match version % 3 {
                1 => fs::write(mirror.claim.draft(), vec![9; bytes.len()]).unwrap(),
                2 => drop(fs::remove_file(mirror.claim.draft())),
                _ => {}
            }
        }
    }

    #[test]
    fn a_change_that_keeps_a_stamp_which_is_not_ours_is_found_and_not_built_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut bytes = vec![7; 3 * BLOCK_BYTES];
        fs::write(&path, &bytes).unwrap();
        let mut mirror = Mirror::new(Claim::take(&path).unwrap(), bytes.clone());
        let change_unseen = || {
            let time = Stamp::of(&path).unwrap().changed;
            fs::write(&path, vec![9; 3 * BLOCK_BYTES]).unwrap();
            File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        };
        assert!(mirror.interference().unwrap().is_none());
        change_unseen();
        mirror.doubt();
        assert!(matches!(mirror.interference().unwrap(), Some(Interference::Replaced(_))));

        fs::write(&path, &bytes).unwrap();
        assert!(mirror.interference().unwrap().is_none());
        change_unseen();
        bytes[0] = 8;
        mirror.publish(&bytes).unwrap();
        assert!(fs::read(&path).unwrap() == bytes);
    }

    #[cfg(unix)]
    #[test]
    fn the_files_permissions_last_and_so_does_its_claim_when_the_lock_is_removed() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut mirror = mirror_of(&path);
        for version in 0..8 {
            mirror.publish(&[version]).unwrap();
            if version == 3 {
                fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
            } else if version > 3 {
                assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
            }
        }
        fs::remove_file(folder.path().join(".file.lock")).unwrap();
        assert!(!Claim::is_taken(&path));
        mirror.interference().unwrap();
        assert!(Claim::is_taken(&path));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_version_takes_as_few_bytes_in_a_large_file_as_in_a_small_one() {
        let written = || {
            let counts = fs::read_to_string("/proc/thread-self/io").unwrap();
            counts.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse::<usize>().ok()).unwrap()
        };
        let cost = |blocks: usize| {
            let folder = tempfile::tempdir().unwrap();
            let (mut mirror, mut bytes) =
                (mirror_of(&folder.path().join("file")), vec![7; blocks * BLOCK_BYTES]);
            let mut cost = 0;
            for block in 0..4 {
                bytes[block * BLOCK_BYTES] = 8;
                let before = written();
                mirror.publish(&bytes).unwrap();
                cost = written() - before;
            }
            cost
        };
        assert_eq!([cost(10), cost(1000)], [2 * BLOCK_BYTES; 2]);
    }
}
