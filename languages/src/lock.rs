use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread that panicked ends the run anyway, so the others need not panic too.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
