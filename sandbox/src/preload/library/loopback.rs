//! A loopback address of the group's own, so that several groups can serve one fixed TCP port.

use core::ffi::{CStr, c_int, c_long, c_uint};
use core::net::{Ipv4Addr, Ipv6Addr};

use crate::layout;
use crate::system::{self, call, number};

pub(crate) const VERSION_4: u16 = 2;
pub(crate) const VERSION_6: u16 = 10;
const STREAM: c_int = 1;
const SOCKET_LEVEL: c_long = 1;
const LOCALHOST: u32 = Ipv4Addr::LOCALHOST.to_bits();
const ANY: u32 = 0;

/// A `sockaddr_in` or a `sockaddr_in6`.
#[repr(align(4))]
pub(crate) struct Moved {
    bytes: [u8; 28],
    host: u32,
}

impl Moved {
    /// Where to listen instead: at the group's address for localhost, and at the next for every address.
    pub(crate) unsafe fn for_bind(
        socket: c_int,
        address: *const u16,
        length: c_uint,
    ) -> Option<Self> {
        let (given, own) = unsafe { Self::read(socket, address, length) }?;
        match given.host {
            LOCALHOST => Some(given.at(own)),
            ANY => Some(given.at(own + 1)),
            _ => None,
        }
    }

    /// Where the group listens for a call of `address`, if it does.
    pub(crate) unsafe fn for_connect(
        socket: c_int,
        address: *const u16,
        length: c_uint,
    ) -> Option<Self> {
        let (given, own) = unsafe { Self::read(socket, address, length) }?;
        let hosts = match given.host {
            LOCALHOST | ANY => own..own + 2,
            other if Ipv4Addr::from_bits(other).is_loopback() => own + 1..own + 2,
            _ => return None,
        };
        hosts.map(|host| given.at(host)).find(|moved| unsafe { moved.is_served() })
    }

    /// With the group's address. `None` unless the group has one, and this is a fixed TCP port.
    unsafe fn read(socket: c_int, address: *const u16, length: c_uint) -> Option<(Self, u32)> {
        let own = unsafe { own_host() }.filter(|_| !address.is_null())?;
        let given = unsafe { core::slice::from_raw_parts(address.cast::<u8>(), length as usize) };
        let mut bytes = [0; 28];
        bytes.get_mut(..given.len())?.copy_from_slice(given);
        let host = match u16::from_ne_bytes([bytes[0], bytes[1]]) {
            VERSION_4 => u32::from_be_bytes(*bytes[4..].first_chunk()?),
            VERSION_6 => match Ipv6Addr::from(*bytes[8..].first_chunk::<16>()?) {
                Ipv6Addr::UNSPECIFIED => ANY,
                Ipv6Addr::LOCALHOST => LOCALHOST,
                other => other.to_ipv4_mapped()?.to_bits(),
            },
            _ => return None,
        };
        let is_fixed = bytes[2..4] != [0, 0];
        (is_fixed && unsafe { is_a_stream(socket) }).then_some((Self { bytes, host }, own))
    }

    fn at(&self, host: u32) -> Self {
        let (mut bytes, address) = (self.bytes, Ipv4Addr::from_bits(host));
        match u16::from_ne_bytes([bytes[0], bytes[1]]) {
            VERSION_4 => bytes[4..8].copy_from_slice(&address.octets()),
            _ => bytes[8..24].copy_from_slice(&address.to_ipv6_mapped().octets()),
        }
        Self { bytes, host }
    }

    pub(crate) fn address(&self) -> *const u16 {
        self.bytes.as_ptr().cast()
    }

    /// Whether a server listens there. A socket that may reuse an address can bind any other.
    unsafe fn is_served(&self) -> bool {
        const REUSE_ADDRESS: c_long = 2;
        const IN_USE: c_long = -98;
        const CLOSE_ON_EXEC: c_long = 0o2000000;
        let (mut plain, yes) = ([0_u8; 16], 1 as c_int);
        plain[..2].copy_from_slice(&VERSION_4.to_ne_bytes());
        plain[2..4].copy_from_slice(&self.bytes[2..4]);
        plain[4..8].copy_from_slice(&self.host.to_be_bytes());
        unsafe {
            let socket =
                call(number::SOCKET, [VERSION_4.into(), c_long::from(STREAM) | CLOSE_ON_EXEC]);
            call(number::SETSOCKOPT, [socket, SOCKET_LEVEL, REUSE_ADDRESS, &raw const yes as _, 4]);
            let result = call(number::BIND, [socket, plain.as_ptr() as c_long, 16]);
            call(number::CLOSE, [socket]);
            result == IN_USE
        }
    }
}

unsafe fn own_host() -> Option<u32> {
    let text = unsafe { system::variable(layout::LOOPBACK.as_bytes()) };
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?;
    text.to_str().ok()?.parse().ok().map(Ipv4Addr::to_bits)
}

unsafe fn is_a_stream(socket: c_int) -> bool {
    const TYPE: c_long = 3;
    let (mut kind, mut length): (c_int, c_uint) = (0, 4);
    let places = [&raw mut kind as c_long, &raw mut length as c_long];
    unsafe { call(number::GETSOCKOPT, [socket.into(), SOCKET_LEVEL, TYPE, places[0], places[1]]) };
    kind == STREAM
}
