//! Records how the operands of a comparison were ordered, if they are primitives, and which values
//! may have been read.

use core::any::type_name;
use core::cmp::Ordering;
use core::sync::atomic::Ordering::Relaxed;

use super::{ATTENDED, PROBE, control};

/// Any two types will do, so that a watch compiles wherever the comparison does.
pub fn order<'l, 'r, L: ?Sized, R: ?Sized>(
    first_cell: u32,
    left: &'l L,
    right: &'r R,
) -> (&'l L, &'r R) {
    if is_a_probe() {
        let values = [left as *const L as *const u8, right as *const R as *const u8];
        // SAFETY: each points to a value of the type with that name.
        unsafe { record(first_cell, [type_name::<L>(), type_name::<R>()], values) }
    }
    (left, right)
}

#[inline(never)]
pub(super) extern "C" fn is_a_probe() -> bool {
    ATTENDED.load(Relaxed) == PROBE && control().site.load(Relaxed) == PROBE
}

/// The name of any type but a primitive has a path or a sign in it.
#[inline(never)]
unsafe fn record(first_cell: u32, [name, other]: [&str; 2], [left, right]: [*const u8; 2]) {
    macro_rules! compare_as {
        ($($primitive:ident)*) => {
            match name {
                _ if name != other => None,
                // SAFETY: the caller says that both are of this type.
                $(stringify!($primitive) => unsafe {
                    (*left.cast::<$primitive>()).partial_cmp(&*right.cast::<$primitive>())
                },)*
                _ => None,
            }
        };
    }
    let cell = match compare_as!(usize u8 char bool u16 u32 u64 u128 isize i8 i16 i32 i64 i128 f32 f64)
    {
        Some(Ordering::Less) => 0,
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        None => 3,
    };
    set(first_cell + cell);
}

/// Records that a function which names a thawed value was entered.
#[inline(never)]
pub extern "C" fn read(cell: u32) {
    if is_a_probe() {
        set(cell);
    }
}

/// These cells count back from the end of the record.
pub(super) fn set(cell: u32) {
    let control = control();
    control.record((control.points.load(Relaxed) as u32).wrapping_sub(cell + 1));
}
