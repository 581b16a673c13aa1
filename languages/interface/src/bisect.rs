//! Finding what breaks a build by halves, when the compiler's errors point at nothing.

/// The position of the first culprit among `count` suspects. A build with none of them is known to
/// pass, and one with all to fail. `fails_with_first` builds with only so many of them.
pub fn first_culprit<E>(
    count: usize,
    mut fails_with_first: impl FnMut(usize) -> Result<bool, E>,
) -> Result<usize, E> {
    let (mut passes, mut fails) = (0, count);
    while fails - passes > 1 {
        let middle = passes.midpoint(fails);
        *(if fails_with_first(middle)? { &mut fails } else { &mut passes }) = middle;
    }
    Ok(passes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_one_of_64_is_found_in_six_builds() {
        for culprit in 0..64 {
            let mut builds = 0;
            let found = super::first_culprit(64, |first| {
                builds += 1;
                Ok::<_, ()>(culprit < first)
            });
            assert_eq!((found, builds), (Ok(culprit), 6));
        }
    }
}
