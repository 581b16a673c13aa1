//! Recording whether a trap passes, at its first point, or fails, at the next.

use core::ops::{ControlFlow, Deref};
use core::task::Poll;

use super::reach;

/// What `?` or `unwrap` is about to get. The compiler picks the `look` that fits its type.
pub struct Seen<'a, T: ?Sized>(pub &'a T);

macro_rules! fallible {
    ($([$($generics:tt)*] $type:ty => $failure:pat,)*) => {$(
        impl<$($generics)*> Seen<'_, $type> {
            #[inline(always)]
            pub fn look(&self, point: u32) {
                match self.0 {
                    $failure => reach(point + 1),
                    _ => reach(point),
                }
            }
        }
    )*};
}

fallible! {
    [T] Option<T> => None,
    [T] &Option<T> => None,
    [T] &mut Option<T> => None,
    [T, E] Result<T, E> => Err(_),
    [T, E] &Result<T, E> => Err(_),
    [B, C] ControlFlow<B, C> => ControlFlow::Break(_),
    [T, E] Poll<Result<T, E>> => Poll::Ready(Err(_)),
    [T, E] Poll<Option<Result<T, E>>> => Poll::Ready(Some(Err(_))),
}

/// Any other type with such a method, which is recorded at a third point.
pub struct Unknown;

impl Unknown {
    #[inline(always)]
    pub fn look(&self, point: u32) {
        reach(point + 2);
    }
}

impl<T: ?Sized> Deref for Seen<'_, T> {
    type Target = Unknown;

    fn deref(&self) -> &Unknown {
        &Unknown
    }
}

/// Stands beside a trap whose operand cannot be looked at. It is dropped only if that panics.
pub struct Guard(pub u32);

impl Guard {
    #[inline(never)]
    pub fn pass(self) {
        reach(self.0);
        core::mem::forget(self);
    }

    #[inline(always)]
    pub fn pass_with<T>(self, value: T) -> T {
        self.pass();
        value
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        reach(self.0 + 1);
    }
}
