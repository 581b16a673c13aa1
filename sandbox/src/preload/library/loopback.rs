//! A loopback address of the group's own, so that several groups can serve one fixed TCP port.

use core::ffi::{CStr, c_int, c_long, c_uint};

use crate::layout;
use crate::system::{self, call, number};

pub(crate) const VERSION_4: u16 = 2;
pub(crate) const VERSION_6: u16 = 10;
const STREAM: c_int = 1;
const SOCKET_LEVEL: c_long = 1;
const LOCALHOST: u32 = 0x7f00_0001;
/// How version 6 writes an address of version 4.
const MAPPED: u128 = 0xffff << 32;

/// A `sockaddr_in` or a `sockaddr_in6`.
#[repr(align(4))]
pub(crate) struct Moved {
    bytes: [u8; 28],
    host: u32,
}

impl Moved {
    /// The same port at the group's address. `None` unless the group has one, and `address` is a
    /// fixed TCP port of localhost, or of every address.
    pub(crate) unsafe fn of(socket: c_int, address: *const u16, length: c_uint) -> Option<Self> {
        let host = unsafe { own_host() }.filter(|_| !address.is_null())?;
        let given = unsafe { core::slice::from_raw_parts(address.cast::<u8>(), length as usize) };
        let mut bytes = [0; 28];
        bytes.get_mut(..given.len())?.copy_from_slice(given);
        let is_local = match u16::from_ne_bytes([bytes[0], bytes[1]]) {
            VERSION_4 => {
                let old = core::mem::replace(bytes[4..].first_chunk_mut()?, host.to_be_bytes());
                [0, LOCALHOST].contains(&u32::from_be_bytes(old))
            }
            VERSION_6 => {
                let new = (MAPPED | u128::from(host)).to_be_bytes();
                let old = core::mem::replace(bytes[8..].first_chunk_mut()?, new);
                [0, 1, MAPPED | u128::from(LOCALHOST)].contains(&u128::from_be_bytes(old))
            }
            _ => false,
        };
        let is_fixed = bytes[2..4] != [0, 0];
        (is_local && is_fixed && unsafe { is_a_stream(socket) }).then_some(Self { bytes, host })
    }

    pub(crate) fn address(&self) -> *const u16 {
        self.bytes.as_ptr().cast()
    }

    /// Whether a server listens there. A socket that may reuse an address can bind any other.
    pub(crate) unsafe fn is_served(&self) -> bool {
        const REUSE_ADDRESS: c_long = 2;
        const IN_USE: c_long = -98;
        const CLOSE_ON_EXEC: c_long = 0o2000000;
        let (mut plain, yes) = ([0_u8; 16], 1 as c_int);
        plain[..2].copy_from_slice(&VERSION_4.to_ne_bytes());
        plain[2..4].copy_from_slice(&self.bytes[2..4]);
        plain[4..8].copy_from_slice(&self.host.to_be_bytes());
        unsafe {
            let socket = call(number::SOCKET, [VERSION_4.into(), c_long::from(STREAM) | CLOSE_ON_EXEC]);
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
    text.to_str().ok()?.parse().ok().map(core::net::Ipv4Addr::to_bits)
}

unsafe fn is_a_stream(socket: c_int) -> bool {
    const TYPE: c_long = 3;
    let (mut kind, mut length): (c_int, c_uint) = (0, 4);
    let places = [&raw mut kind as c_long, &raw mut length as c_long];
    unsafe { call(number::GETSOCKOPT, [socket.into(), SOCKET_LEVEL, TYPE, places[0], places[1]]) };
    kind == STREAM
}
