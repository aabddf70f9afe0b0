//! seccomp's notifications: a filter stops a process at chosen system calls, until the listener answers for it.
//! All the unsafe code of confinement is here.

use std::fs::File;
use std::io;
use std::mem::offset_of;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::{seccomp_data, seccomp_notif, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use super::calls::{self, Trap};

/// Has the kernel switch straight between a process and the listener, which is several times as fast.
const SYNC_WAKE_UP: u64 = 1;

pub(super) struct Listener(OwnedFd);

/// A system call that waits for its answer.
pub(super) struct Notification(seccomp_notif);

pub(super) enum Answer {
    /// The kernel carries the call out, if Landlock lets it.
    Proceed,
    Fail(Errno),
    /// The call does nothing, and returns 0.
    Succeed,
    /// The call does nothing, and returns a descriptor of this file.
    Opened(File),
}

impl Listener {
    /// The thread must have given up new privileges, as it has once Landlock restricts it.
    pub(super) fn filter_this_thread(sees_reads: bool) -> io::Result<Self> {
        let architecture = calls::ARCHITECTURE.ok_or_else(|| io::Error::other("unknown system calls"))?;
        let mut filter = filter(architecture, &calls::traps(sees_reads));
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // Without the second flag, older kernels slow a filtered process down to guard it against speculation.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: `program` points to a filter of its length, and both outlive the call.
        let install = |flags: libc::c_ulong| unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        };
        // From Linux 5.19, this keeps a signal from interrupting a call that the listener has taken up.
        let mut descriptor = install(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
        if descriptor < 0 {
            descriptor = install(flags);
        }
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
        let listener = Self(unsafe { OwnedFd::from_raw_fd(descriptor as i32) });
        // SAFETY: this request takes a number and no pointer. A kernel before 6.6 refuses it, which does no harm.
        unsafe { libc::ioctl(listener.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Ok(listener)
    }

    /// `None` once `stop` is closed, or no filtered process is left.
    pub(super) fn next(&self, stop: &io::PipeReader) -> Option<Notification> {
        loop {
            let mut waiting = [PollFd::new(&self.0, PollFlags::IN), PollFd::new(stop, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut waiting, None)).ok()?;
            if !waiting[0].revents().contains(PollFlags::IN) {
                return None;
            }
            // SAFETY: the struct is all integers, and the kernel wants it zeroed.
            let mut notification: seccomp_notif = unsafe { std::mem::zeroed() };
            // SAFETY: the kernel writes one `seccomp_notif` there. It fails if the process has died meanwhile.
            if unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notification) } == 0 {
                return Some(Notification(notification));
            }
        }
    }

    /// A process that has died meanwhile needs no answer, so a failure is not reported.
    pub(super) fn answer(&self, notification: &Notification, answer: Answer) {
        let mut response = libc::seccomp_notif_resp { id: notification.0.id, val: 0, error: 0, flags: 0 };
        match answer {
            Answer::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Fail(errno) => response.error = -errno.raw_os_error(),
            Answer::Succeed => {}
            Answer::Opened(file) => match self.hand_over(notification, &file) {
                ..0 => response.error = -libc::EACCES,
                descriptor => response.val = descriptor.into(),
            },
        }
        // SAFETY: the kernel reads one `seccomp_notif_resp` from there.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    fn hand_over(&self, notification: &Notification, file: &File) -> i32 {
        let request = libc::seccomp_notif_addfd {
            id: notification.0.id,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: libc::O_CLOEXEC as u32,
        };
        // SAFETY: the kernel reads one `seccomp_notif_addfd` from there.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request) }
    }
}

impl Notification {
    pub(super) fn number(&self) -> libc::c_long {
        self.0.data.nr.into()
    }

    pub(super) fn thread(&self) -> u32 {
        self.0.pid
    }

    pub(super) fn argument(&self, index: usize) -> u64 {
        self.0.data.args[index]
    }

    /// Up to `length` bytes of the process's memory, from where an argument points.
    pub(super) fn memory_at(&self, argument: usize, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let theirs = libc::iovec { iov_base: self.argument(argument) as *mut libc::c_void, iov_len: length };
        // SAFETY: the kernel writes at most `length` bytes to `bytes`, and checks the other process's address itself.
        let read = unsafe { libc::process_vm_readv(self.0.pid as i32, &ours, 1, &theirs, 1, 0) };
        bytes.truncate(usize::try_from(read).ok()?);
        Some(bytes)
    }
}

/// A BPF program. Each trap is a comparison that jumps over the trap's own instructions for any other call.
fn filter(architecture: u32, traps: &[Trap]) -> Vec<sock_filter> {
    let instruction = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0);
    let give = |action: u32| instruction(libc::BPF_RET | libc::BPF_K, action, 0, 0);
    let unless_equal = |value: u32, skip: u8| instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, value, 0, skip);
    let unless_any = |bits: u32, skip: u8| instruction(libc::BPF_JMP | libc::BPF_JSET | libc::BPF_K, bits, 0, skip);
    let notify = give(libc::SECCOMP_RET_USER_NOTIF);
    let allow = give(libc::SECCOMP_RET_ALLOW);

    let mut program = vec![
        // A program for another architecture has other numbers, and is left to Landlock.
        load(offset_of!(seccomp_data, arch)),
        instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, architecture, 1, 0),
        allow,
        load(offset_of!(seccomp_data, nr)),
        // A write through io_uring would pass unseen. Programs do without it, as they must in Docker.
        unless_equal(libc::SYS_io_uring_setup as u32, 1),
        give(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ];
    for trap in traps {
        let number = trap.number as u32;
        match trap.only_with {
            None => program.extend([unless_equal(number, 1), notify]),
            Some((argument, bits)) => {
                let argument = offset_of!(seccomp_data, args) + argument * size_of::<u64>();
                program.extend([unless_equal(number, 4), load(argument), unless_any(bits, 1), notify, allow]);
            }
        }
    }
    program.push(allow);
    program
}
