//! Batch weights, and the search for the bad packets in a failed batch.

use morpho_coding::{Stream, Symbol};

/// A fresh, non-zero batch weight of 128 bits (Bellare, Garay and Rabin 1998). A batch that holds
/// a bad equation then passes with probability about 2^-128.
pub fn batch_weight(stream: &mut Stream) -> Symbol {
    loop {
        let weight = u128::from(stream.word()) << 64 | u128::from(stream.word());
        if weight != 0 {
            return weight.into();
        }
    }
}

/// Which items are valid, given the link that each came over and a check of any subset.
///
/// All are checked together first. Pollution comes from a neighbour, so a failure is split by link
/// before it is halved. When a failed set's other parts have passed, the last part is not checked
/// as a whole again. `check` gets rising indices, and never none.
pub(crate) fn find_valid(links: &[usize], mut check: impl FnMut(&[usize]) -> bool) -> Vec<bool> {
    let mut valid = vec![true; links.len()];
    let mut items: Vec<usize> = (0..links.len()).collect();
    if !items.is_empty() && !check(&items) {
        items.sort_by_key(|&item| links[item]);
        let by_link: Vec<&[usize]> = items.chunk_by(|&a, &b| links[a] == links[b]).collect();
        search(&by_link, &mut check, &mut valid);
    }
    valid
}

/// Marks the bad items of `parts`, which are known to hold one.
fn search(parts: &[&[usize]], check: &mut impl FnMut(&[usize]) -> bool, valid: &mut [bool]) {
    let mut found = false;
    for (index, part) in parts.iter().enumerate() {
        let must_be_here = !found && index + 1 == parts.len();
        if must_be_here || !check(part) {
            found = true;
            match part.split_at(part.len() / 2) {
                ([], _) => valid[part[0]] = false,
                (first, second) => search(&[first, second], check, valid),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checks_to_find(links: &[usize], valid: &[bool]) -> usize {
        let mut checks = 0;
        let found = find_valid(links, |items| {
            assert!(!items.is_empty() && items.is_sorted());
            checks += 1;
            items.iter().all(|&item| valid[item])
        });
        assert_eq!(found, valid);
        checks
    }

    #[test]
    fn finds_exactly_the_bad_items_of_every_small_batch() {
        for count in 0..=9 {
            for pattern in 0..1u32 << count {
                let valid: Vec<bool> = (0..count).map(|item| pattern >> item & 1 == 0).collect();
                for link_count in 1..=3 {
                    let links: Vec<usize> = (0..count).map(|item| item % link_count).collect();
                    checks_to_find(&links, &valid);
                }
            }
        }
    }

    #[test]
    fn one_bad_item_takes_logarithmically_many_checks() {
        assert_eq!(checks_to_find(&[0; 64], &[true; 64]), 1);
        for bad in 0..64 {
            let valid: Vec<bool> = (0..64).map(|item| item != bad).collect();
            assert!(checks_to_find(&[0; 64], &valid) <= 1 + 2 * 6);
        }
    }

    #[test]
    fn honest_links_take_one_check_each_however_bad_another_is() {
        let links: Vec<usize> = (0..64).map(|item| item % 4).collect();
        let valid: Vec<bool> = links.iter().map(|&link| link != 1).collect();
        assert_eq!(checks_to_find(&links, &valid), 1 + 3 + (2 * 16 - 1));
    }
}
