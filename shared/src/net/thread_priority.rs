//! Asks the system to wake a thread on time, even when every core is busy.

/// Takes the lowest real-time priority if the user may have it (`ulimit -r` is 1 or more, or they are root).
/// Otherwise it asks for a short time slice, with which Linux 6.12 and later run a waking thread sooner.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no safe crate exposes the time slice in `sched_setattr`")]
pub fn raise_thread_priority() {
    const SLICE_NS: u64 = 100_000;
    const RESET_ON_FORK: u64 = 0x01;
    const KEEP_POLICY: u64 = 0x08;
    // SAFETY: `getpriority` and `prctl` take only numbers. `sched_setattr` reads `size` bytes of a struct that
    // outlives the call. All three act on the calling thread alone, and a refusal changes nothing.
    unsafe {
        let ask = |policy: i32, sched_flags, sched_priority, sched_runtime| {
            let attributes = libc::sched_attr {
                size: size_of::<libc::sched_attr>() as u32,
                sched_policy: policy as u32,
                sched_nice: libc::getpriority(libc::PRIO_PROCESS, 0),
                sched_deadline: 0,
                sched_period: 0,
                sched_flags,
                sched_priority,
                sched_runtime,
            };
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0) == 0
        };
        if !ask(libc::SCHED_RR, RESET_ON_FORK, 1, 0) {
            ask(libc::SCHED_OTHER, KEEP_POLICY, 0, SLICE_NS);
            libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong);
        }
    }
}

/// Takes the highest priority of an ordinary program, which needs no privilege there.
#[cfg(any(windows, target_os = "macos"))]
pub fn raise_thread_priority() {
    _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Max);
}

/// Elsewhere, threads are left as they are.
#[cfg(not(any(target_os = "linux", windows, target_os = "macos")))]
pub fn raise_thread_priority() {}
