//! Asks the system to wake a thread on time, even when every core is busy. It needs no privilege.

/// Linux 6.12 and later let a thread with a short time slice run ahead of others as soon as it wakes, without
/// giving it more time in all. Timers are also told not to round its deadlines up. Older kernels ignore the slice.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no safe crate exposes the time slice in `sched_setattr`")]
pub fn wake_this_thread_promptly() {
    const SLICE_NS: u64 = 100_000;
    const KEEP_POLICY: u64 = 0x08;
    // SAFETY: `getpriority` and `prctl` take only numbers. `sched_setattr` reads `size` bytes of a struct that
    // outlives the call. All three act on the calling thread alone, and a refusal changes nothing.
    unsafe {
        let attributes = libc::sched_attr {
            size: size_of::<libc::sched_attr>() as u32,
            sched_policy: 0,
            sched_flags: KEEP_POLICY,
            sched_nice: libc::getpriority(libc::PRIO_PROCESS, 0),
            sched_priority: 0,
            sched_runtime: SLICE_NS,
            sched_deadline: 0,
            sched_period: 0,
        };
        libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong);
    }
}

/// Elsewhere, threads are left as they are.
#[cfg(not(target_os = "linux"))]
pub fn wake_this_thread_promptly() {}
