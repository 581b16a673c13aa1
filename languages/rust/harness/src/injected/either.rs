//! One type for iterators that differ, as a function's body and its edited copy may.

use core::cmp::Ordering;
use core::iter::{FusedIterator, Product, Sum};

#[derive(Clone, Debug)]
pub enum Either<L, R> {
    Left(L),
    Right(R),
}

/// The project's iterator may have its own version of any of these, and that must be the one to run.
macro_rules! forward {
    ($(
        fn $method:ident $([$($generics:tt)*])? ($receiver:ty $(, $name:ident: $type:ty)*)
            $(-> $result:ty)? $(where [$($bound:tt)*])?;
    )*) => {$(
        fn $method $(<$($generics)*>)? (self: $receiver $(, $name: $type)*) $(-> $result)?
        $(where $($bound)*)?
        {
            match self {
                Either::Left(inner) => L::$method(inner $(, $name)*),
                Either::Right(inner) => R::$method(inner $(, $name)*),
            }
        }
    )*};
}

impl<T, L: Iterator<Item = T>, R: Iterator<Item = T>> Iterator for Either<L, R> {
    type Item = T;

    forward! {
        fn next(&mut Self) -> Option<T>;
        fn nth(&mut Self, skipped: usize) -> Option<T>;
        fn size_hint(&Self) -> (usize, Option<usize>);
        fn count(Self) -> usize;
        fn last(Self) -> Option<T>;
        fn fold[B, F: FnMut(B, T) -> B](Self, start: B, add: F) -> B;
        fn for_each[F: FnMut(T)](Self, visit: F);
        fn reduce[F: FnMut(T, T) -> T](Self, add: F) -> Option<T>;
        fn collect[B: FromIterator<T>](Self) -> B;
        fn partition[B: Default + Extend<T>, F: FnMut(&T) -> bool](Self, test: F) -> (B, B);
        fn all[F: FnMut(T) -> bool](&mut Self, test: F) -> bool;
        fn any[F: FnMut(T) -> bool](&mut Self, test: F) -> bool;
        fn find[F: FnMut(&T) -> bool](&mut Self, test: F) -> Option<T>;
        fn find_map[B, F: FnMut(T) -> Option<B>](&mut Self, test: F) -> Option<B>;
        fn position[F: FnMut(T) -> bool](&mut Self, test: F) -> Option<usize>;
        fn max(Self) -> Option<T> where [T: Ord];
        fn min(Self) -> Option<T> where [T: Ord];
        fn max_by[F: FnMut(&T, &T) -> Ordering](Self, order: F) -> Option<T>;
        fn min_by[F: FnMut(&T, &T) -> Ordering](Self, order: F) -> Option<T>;
        fn max_by_key[B: Ord, F: FnMut(&T) -> B](Self, key: F) -> Option<T>;
        fn min_by_key[B: Ord, F: FnMut(&T) -> B](Self, key: F) -> Option<T>;
        fn sum[B: Sum<T>](Self) -> B;
        fn product[B: Product<T>](Self) -> B;
        fn is_sorted(Self) -> bool where [T: PartialOrd];
    }
}

impl<T, L, R> DoubleEndedIterator for Either<L, R>
where
    L: DoubleEndedIterator<Item = T>,
    R: DoubleEndedIterator<Item = T>,
{
    forward! {
        fn next_back(&mut Self) -> Option<T>;
        fn nth_back(&mut Self, skipped: usize) -> Option<T>;
        fn rfold[B, F: FnMut(B, T) -> B](Self, start: B, add: F) -> B;
        fn rfind[F: FnMut(&T) -> bool](&mut Self, test: F) -> Option<T>;
    }
}

impl<L: ExactSizeIterator, R: ExactSizeIterator<Item = L::Item>> ExactSizeIterator
    for Either<L, R>
{
    forward! {
        fn len(&Self) -> usize;
    }
}

impl<L: FusedIterator, R: FusedIterator<Item = L::Item>> FusedIterator for Either<L, R> {}
