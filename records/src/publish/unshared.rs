//! Opens a file only if no other program has it open, and so can see it change. Where that cannot be known, it fails.

use std::fs::File;
use std::path::Path;

/// Linux grants a write lease only on a file that nobody else has open.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the standard library has no leases, and does not tell a file's file system")]
pub(super) fn open(path: &Path) -> Option<File> {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;

    /// ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. On a share, the kernel does not know of another computer's readers.
    const LOCAL: [u32; 7] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0x0102_1994, 0x794c_7630];
    /// From `asm-generic/fcntl.h`.
    const F_SETSIG: libc::c_int = 10;

    // An NFS server's clients can be part of the way through a file that is not open here.
    if Path::new("/proc/fs/nfsd/threads").exists() {
        return None;
    }
    let file = File::options().read(true).write(true).open(path).ok()?;
    // A backup by hard links shares the file too.
    if file.metadata().ok()?.nlink() != 1 {
        return None;
    }
    let fd = file.as_raw_fd();
    // SAFETY: `fd` is open throughout, `system` is plain numbers, and no other call takes a pointer.
    let is_unshared = unsafe {
        let mut system: libc::statfs = std::mem::zeroed();
        libc::fstatfs(fd, &mut system) == 0
            && LOCAL.contains(&(system.f_type as u32))
            // Whoever opens the file during the lease has a signal sent to us, and the usual one would end the process.
            && libc::fcntl(fd, F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(fd, libc::F_SETLEASE, libc::F_WRLCK) == 0
            && libc::fcntl(fd, libc::F_SETLEASE, libc::F_UNLCK) == 0
    };
    is_unshared.then_some(file)
}

/// Windows refuses to open a file without sharing while another has it, on a share too.
#[cfg(windows)]
pub(super) fn open(path: &Path) -> Option<File> {
    use std::os::windows::fs::OpenOptionsExt;
    File::options().write(true).share_mode(0).open(path).ok()
}

#[cfg(not(any(target_os = "linux", windows)))]
pub(super) fn open(_: &Path) -> Option<File> {
    None
}
