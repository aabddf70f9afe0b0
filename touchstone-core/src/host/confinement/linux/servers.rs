//! Which servers a mutant may connect to: those that its tests start, and those that the unmutated tests use.
//!
//! A test's own server has another port in every run, so it is known by elimination. A server on this machine that was
//! not yet listening when the mutation run began counts as the tests' own.

use std::collections::HashSet;
use std::fmt;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;

use crate::host::checkout::resolved;
use crate::host::confinement::Places;
use crate::model::locked;

/// Looking a name up changes nothing, and a name that does not exist should fail as it would unconfined.
const DNS_PORT: u16 = 53;
const NAME_SERVICES: [&str; 3] = ["/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb"];
/// The states of a TCP socket that listens, and of a UDP socket that is only bound, in the kernel's tables.
const LISTENING: [(&str, &str); 4] = [("tcp", "0A"), ("tcp6", "0A"), ("udp", "07"), ("udp6", "07")];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Address {
    Internet(SocketAddr),
    SocketFile(PathBuf),
    /// With `@` for each zero byte, as the kernel lists it.
    Abstract(String),
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Internet(address) => address.fmt(out),
            Self::SocketFile(path) => path.display().fmt(out),
            Self::Abstract(name) => name.fmt(out),
        }
    }
}

pub(crate) struct Servers {
    /// The kernel takes some milliseconds to list its sockets, and most tests never connect.
    listing: Mutex<Option<JoinHandle<HashSet<Address>>>>,
    listening_before: OnceLock<HashSet<Address>>,
    allowed: Mutex<HashSet<Address>>,
}

impl Servers {
    /// Without `lists`, no server counts as having been there before.
    pub(crate) fn new(lists: bool) -> Self {
        let listing = if lists { Some(std::thread::spawn(listening)) } else { None };
        Self { listing: Mutex::new(listing), listening_before: OnceLock::new(), allowed: Mutex::default() }
    }

    pub(super) fn is_somebody_elses(&self, address: &Address, places: &Places) -> bool {
        match address {
            // Port 0 reaches nobody. The C library uses it to rank the addresses of a name.
            Address::Internet(address) if [0, DNS_PORT].contains(&address.port()) => false,
            Address::Internet(address) if !is_this_machine(address.ip()) => true,
            Address::SocketFile(path) if !path.exists() => false,
            Address::SocketFile(path) if NAME_SERVICES.iter().any(|service| path.starts_with(service)) => false,
            Address::SocketFile(path) if !places.allows_write(path) => true,
            _ => self.listening_before().contains(&server_at(address)),
        }
    }

    pub(super) fn allow(&self, address: &Address) {
        locked(&self.allowed).insert(server_at(address));
    }

    pub(super) fn is_allowed(&self, address: &Address) -> bool {
        locked(&self.allowed).contains(&server_at(address))
    }

    fn listening_before(&self) -> &HashSet<Address> {
        let wait = || locked(&self.listing).take().and_then(|listing| listing.join().ok()).unwrap_or_default();
        self.listening_before.get_or_init(wait)
    }
}

/// A port of this machine is one server, by whichever address it is reached.
fn server_at(address: &Address) -> Address {
    match address {
        Address::Internet(address) if is_this_machine(address.ip()) => local_port(address.port()),
        _ => address.clone(),
    }
}

fn local_port(port: u16) -> Address {
    Address::Internet(SocketAddr::from(([127, 0, 0, 1], port)))
}

/// Only one of this machine's own addresses can be bound. That sends nothing.
fn is_this_machine(host: IpAddr) -> bool {
    host.is_loopback() || host.is_unspecified() || (!host.is_multicast() && UdpSocket::bind((host, 0)).is_ok())
}

fn listening() -> HashSet<Address> {
    let table = |name: &str| {
        String::from_utf8_lossy(&std::fs::read(format!("/proc/net/{name}")).unwrap_or_default()).into_owned()
    };
    let mut found = HashSet::new();
    for (name, wanted_state) in LISTENING {
        for row in table(name).lines() {
            if let [_, local, _, state, ..] = row.split_whitespace().collect::<Vec<_>>()[..]
                && state == wanted_state
                && let Some(port) = local.rsplit(':').next().and_then(|port| u16::from_str_radix(port, 16).ok())
            {
                found.insert(local_port(port));
            }
        }
    }
    for row in table("unix").lines() {
        match row.find(['/', '@']).map(|start| &row[start..]) {
            Some(name) if name.starts_with('@') => found.insert(Address::Abstract(name.to_owned())),
            Some(path) => found.insert(Address::SocketFile(resolved(Path::new(path)))),
            None => continue,
        };
    }
    found
}
