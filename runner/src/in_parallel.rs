//! Work that needs no job's folder, on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Each of `states` gets a thread, which takes the items in order until they run out or `work` fails.
/// The results keep the order.
pub fn in_parallel<S: Send, I: Sync, T: Send, E: Send>(
    states: impl Iterator<Item = S>,
    items: &[I],
    work: impl Fn(&mut S, &I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let next = AtomicUsize::new(0);
    let take = |mut state: S| {
        let taken = std::iter::from_fn(|| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            Some((index, items.get(index)?))
        });
        let results = taken.map(|(index, item)| Ok((index, work(&mut state, item)?)));
        results
            .collect::<Result<Vec<_>, E>>()
            .inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    let by_thread: Vec<_> = std::thread::scope(|scope| {
        let threads = Vec::from_iter(states.map(|state| scope.spawn(|| take(state))));
        threads
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let mut results =
        Vec::from_iter(by_thread.into_iter().collect::<Result<Vec<_>, E>>()?.into_iter().flatten());
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
