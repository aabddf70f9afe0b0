//! The system calls that change a file or reach a server, and what each of them asks for.

use std::ffi::OsStr;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::c_long;

use super::listener::Notification;
use super::servers::Address;
use crate::host::checkout::resolved;

/// As the kernel's audit names it. Elsewhere there is no observer.
pub(super) const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    Some(0xC000_00B7)
} else {
    None
};
const WRITING_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
const LONGEST_PATH: usize = 4096;
const MOST_LINKS: usize = 40;
/// This has one number on every architecture, and is too new for the C library to name.
const SYS_FCHMODAT2: c_long = 452;
/// A path below these means another file in each process, so it is left to Landlock.
const PER_PROCESS: [&str; 5] = ["/dev/fd", "/dev/stdout", "/dev/stderr", "/proc/self/fd", "/proc/thread-self/fd"];

pub(super) enum Request {
    Files(Vec<FileAccess>),
    Connect(Address),
}

pub(super) struct FileAccess {
    /// Without links.
    pub path: PathBuf,
    pub effect: Effect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// Asks whether a path is there, or what it is.
    Look,
    Read,
    OpenToWrite {
        flags: i32,
    },
    /// Changes the mode, the owner, the times or the length.
    Change,
    Create,
    /// Puts a file there, in place of any other.
    Replace,
    MoveAway,
    RemoveFile,
    RemoveFolder,
}

/// A call to stop at.
pub(super) struct Trap {
    pub number: c_long,
    /// An argument, and bits of which it must have one.
    pub only_with: Option<(usize, u32)>,
}

/// Which arguments hold a path.
#[derive(Clone, Copy)]
enum PathIn {
    Argument(usize),
    /// A folder's descriptor, and in the next argument a path from there.
    Pair(usize),
    Descriptor,
}

#[derive(Clone, Copy)]
enum LastLink {
    Followed,
    Kept,
    /// Followed unless this argument has `AT_SYMLINK_NOFOLLOW`.
    ByFlags(usize),
}

#[derive(Clone, Copy)]
enum Shape {
    One(PathIn, Effect, LastLink),
    Two(PathIn, Effect, PathIn, Effect),
    Open {
        path: PathIn,
        flags: usize,
    },
    /// `openat2`, whose flags begin a struct.
    OpenWithStruct,
    /// `unlinkat`, which removes a file or a folder.
    Unlink,
    Connect {
        address: usize,
    },
    Bind,
}

use Effect::{Change, Create, Look, MoveAway, Replace};
use LastLink::{ByFlags, Followed, Kept};
use PathIn::{Argument, Descriptor, Pair};
use Shape::{One, Two};

const CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_openat, Shape::Open { path: Pair(0), flags: 2 }),
    (libc::SYS_openat2, Shape::OpenWithStruct),
    (libc::SYS_unlinkat, Shape::Unlink),
    (libc::SYS_mkdirat, One(Pair(0), Create, Kept)),
    (libc::SYS_mknodat, One(Pair(0), Create, Kept)),
    (libc::SYS_symlinkat, One(Pair(1), Create, Kept)),
    (libc::SYS_linkat, Two(Pair(0), Change, Pair(2), Create)),
    (libc::SYS_renameat2, Two(Pair(0), MoveAway, Pair(2), Replace)),
    (libc::SYS_truncate, One(Argument(0), Change, Followed)),
    (libc::SYS_fchmod, One(Descriptor, Change, Kept)),
    (libc::SYS_fchmodat, One(Pair(0), Change, Followed)),
    (SYS_FCHMODAT2, One(Pair(0), Change, ByFlags(3))),
    (libc::SYS_fchown, One(Descriptor, Change, Kept)),
    (libc::SYS_fchownat, One(Pair(0), Change, ByFlags(4))),
    (libc::SYS_utimensat, One(Pair(0), Change, ByFlags(3))),
    (libc::SYS_setxattr, One(Argument(0), Change, Followed)),
    (libc::SYS_lsetxattr, One(Argument(0), Change, Kept)),
    (libc::SYS_fsetxattr, One(Descriptor, Change, Kept)),
    (libc::SYS_removexattr, One(Argument(0), Change, Followed)),
    (libc::SYS_lremovexattr, One(Argument(0), Change, Kept)),
    (libc::SYS_fremovexattr, One(Descriptor, Change, Kept)),
    (libc::SYS_connect, Shape::Connect { address: 1 }),
    (libc::SYS_sendto, Shape::Connect { address: 4 }),
    (libc::SYS_bind, Shape::Bind),
    (libc::SYS_statx, One(Pair(0), Look, ByFlags(2))),
    (libc::SYS_faccessat, One(Pair(0), Look, Followed)),
    (libc::SYS_faccessat2, One(Pair(0), Look, ByFlags(3))),
    (libc::SYS_readlinkat, One(Pair(0), Look, Kept)),
    (libc::SYS_chdir, One(Argument(0), Look, Followed)),
    (libc::SYS_execve, One(Argument(0), Look, Followed)),
];

#[cfg(target_arch = "x86_64")]
const CALLS_OF_THIS_ARCHITECTURE: &[(c_long, Shape)] = &[
    (libc::SYS_open, Shape::Open { path: Argument(0), flags: 1 }),
    (libc::SYS_creat, One(Argument(0), Effect::OpenToWrite { flags: WRITING_FLAGS & !libc::O_RDWR }, Followed)),
    (libc::SYS_mkdir, One(Argument(0), Create, Kept)),
    (libc::SYS_mknod, One(Argument(0), Create, Kept)),
    (libc::SYS_symlink, One(Argument(1), Create, Kept)),
    (libc::SYS_link, Two(Argument(0), Change, Argument(1), Create)),
    (libc::SYS_rename, Two(Argument(0), MoveAway, Argument(1), Replace)),
    (libc::SYS_renameat, Two(Pair(0), MoveAway, Pair(2), Replace)),
    (libc::SYS_unlink, One(Argument(0), Effect::RemoveFile, Kept)),
    (libc::SYS_rmdir, One(Argument(0), Effect::RemoveFolder, Kept)),
    (libc::SYS_chmod, One(Argument(0), Change, Followed)),
    (libc::SYS_chown, One(Argument(0), Change, Followed)),
    (libc::SYS_lchown, One(Argument(0), Change, Kept)),
    (libc::SYS_utime, One(Argument(0), Change, Followed)),
    (libc::SYS_utimes, One(Argument(0), Change, Followed)),
    (libc::SYS_futimesat, One(Pair(0), Change, Followed)),
    (libc::SYS_stat, One(Argument(0), Look, Followed)),
    (libc::SYS_lstat, One(Argument(0), Look, Kept)),
    (libc::SYS_newfstatat, One(Pair(0), Look, ByFlags(3))),
    (libc::SYS_access, One(Argument(0), Look, Followed)),
    (libc::SYS_readlink, One(Argument(0), Look, Kept)),
];

/// `renameat` and `newfstatat`.
#[cfg(not(target_arch = "x86_64"))]
const CALLS_OF_THIS_ARCHITECTURE: &[(c_long, Shape)] =
    &[(38, Two(Pair(0), MoveAway, Pair(2), Replace)), (79, One(Pair(0), Look, ByFlags(3)))];

fn all_calls() -> impl Iterator<Item = &'static (c_long, Shape)> {
    CALLS.iter().chain(CALLS_OF_THIS_ARCHITECTURE)
}

/// Reads are many, so only a run that pretends stops at them.
pub(super) fn traps(sees_reads: bool) -> Vec<Trap> {
    let mut traps = Vec::new();
    for &(number, shape) in all_calls() {
        let only_with = match shape {
            One(_, Look, _) if !sees_reads => continue,
            Shape::Open { flags, .. } if !sees_reads => Some((flags, WRITING_FLAGS as u32)),
            // On a socket that is connected, the address has no length.
            Shape::Connect { address } => Some((address + 1, u32::MAX)),
            _ => None,
        };
        traps.push(Trap { number, only_with });
    }
    traps
}

/// `None` where the call names nothing that can be judged, and is left to Landlock.
pub(super) fn request(call: &Notification) -> Option<Request> {
    let (_, shape) = all_calls().find(|(number, _)| *number == call.number())?;
    let access = |place, effect, last_link| Some(FileAccess { path: path(call, place, last_link)?, effect });
    let accesses = match *shape {
        One(place, effect, last_link) => vec![access(place, effect, last_link)?],
        Two(from, on_old, to, on_new) => vec![access(from, on_old, Kept)?, access(to, on_new, Kept)?],
        Shape::Open { path, flags } => vec![opening(call, path, call.argument(flags) as i32)?],
        Shape::OpenWithStruct => {
            let flags = u64::from_ne_bytes(call.memory_at(2, size_of::<u64>())?.try_into().ok()?);
            vec![opening(call, Pair(0), flags as i32)?]
        }
        Shape::Unlink if call.argument(2) as i32 & libc::AT_REMOVEDIR != 0 => {
            vec![access(Pair(0), Effect::RemoveFolder, Kept)?]
        }
        Shape::Unlink => vec![access(Pair(0), Effect::RemoveFile, Kept)?],
        Shape::Connect { address: argument } => return address(call, argument).map(Request::Connect),
        Shape::Bind => match address(call, 1)? {
            Address::SocketFile(path) => vec![FileAccess { path, effect: Create }],
            Address::Internet(_) | Address::Abstract(_) => return None,
        },
    };
    Some(Request::Files(accesses))
}

fn opening(call: &Notification, place: PathIn, flags: i32) -> Option<FileAccess> {
    let keeps_link = flags & (libc::O_NOFOLLOW | libc::O_EXCL) != 0;
    let path = path(call, place, if keeps_link { Kept } else { Followed })?;
    if flags & libc::O_TMPFILE == libc::O_TMPFILE {
        let flags = libc::O_WRONLY | libc::O_CREAT;
        return Some(FileAccess { path: path.join("a temporary file"), effect: Effect::OpenToWrite { flags } });
    }
    let only_reads = flags & (WRITING_FLAGS & !libc::O_CREAT) == 0 && (flags & libc::O_CREAT == 0 || path.exists());
    Some(FileAccess { path, effect: if only_reads { Effect::Read } else { Effect::OpenToWrite { flags } } })
}

fn path(call: &Notification, place: PathIn, last_link: LastLink) -> Option<PathBuf> {
    let (descriptor, text) = match place {
        Argument(index) => (libc::AT_FDCWD, text_at(call, index)?),
        Pair(index) if call.argument(index + 1) != 0 => (call.argument(index) as i32, text_at(call, index + 1)?),
        Pair(_) | Descriptor => (call.argument(0) as i32, Vec::new()),
    };
    let follows = match last_link {
        Followed => true,
        Kept => false,
        ByFlags(index) => call.argument(index) as i32 & libc::AT_SYMLINK_NOFOLLOW == 0,
    };
    located(call, descriptor, Path::new(OsStr::from_bytes(&text)), follows)
}

fn text_at(call: &Notification, argument: usize) -> Option<Vec<u8>> {
    let mut bytes = call.memory_at(argument, LONGEST_PATH)?;
    bytes.truncate(memchr::memchr(0, &bytes)?);
    Some(bytes)
}

/// The path that the kernel would arrive at.
fn located(call: &Notification, descriptor: i32, given: &Path, follows: bool) -> Option<PathBuf> {
    let mut path = given.to_owned();
    if path.is_relative() {
        let start = if descriptor == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{descriptor}") };
        path = std::fs::read_link(format!("/proc/{}/{start}", call.thread())).ok()?.join(given);
    }
    for _ in 0..MOST_LINKS {
        // A pipe or a socket has no path.
        if path.is_relative() || PER_PROCESS.iter().any(|start| path.starts_with(start)) {
            return None;
        }
        path = match path.parent().zip(path.file_name()) {
            Some((folder, name)) => resolved(folder).join(name),
            None => resolved(&path),
        };
        match std::fs::read_link(&path) {
            Ok(target) if follows => path = path.with_file_name("").join(target),
            _ => return Some(path),
        }
    }
    None
}

fn address(call: &Notification, argument: usize) -> Option<Address> {
    let length = (call.argument(argument + 1) as u32 as usize).min(size_of::<libc::sockaddr_storage>());
    let bytes = call.memory_at(argument, length)?;
    let (family, rest) = bytes.split_first_chunk::<2>()?;
    let internet = |host: IpAddr| Some(SocketAddr::new(host.to_canonical(), u16::from_be_bytes(*rest.first_chunk()?)));
    match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => internet(IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?)).map(Address::Internet),
        libc::AF_INET6 => internet(IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?)).map(Address::Internet),
        libc::AF_UNIX if *rest.first()? == 0 => {
            Some(Address::Abstract(String::from_utf8_lossy(rest).replace('\0', "@")))
        }
        libc::AF_UNIX => {
            let name = rest.split(|&byte| byte == 0).next()?;
            located(call, libc::AT_FDCWD, Path::new(OsStr::from_bytes(name)), true).map(Address::SocketFile)
        }
        _ => None,
    }
}
