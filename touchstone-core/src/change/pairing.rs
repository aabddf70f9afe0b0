//! Pairs old things with new ones, the best fit first. Declarations, tests and assertions are all paired this way.

use std::collections::HashSet;
use std::hash::Hash;

/// An old thing and a new one that might be the same.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Candidate<T> {
    pub fit: f64,
    pub old: T,
    pub new: T,
}

/// Takes each candidate whose two sides are still free. Of two that fit equally well, the earlier goes first.
pub(crate) fn best_first<T: Copy + Eq + Hash>(mut candidates: Vec<Candidate<T>>) -> Vec<Candidate<T>> {
    candidates.sort_by(|a, b| b.fit.total_cmp(&a.fit));
    let mut taken_old = HashSet::new();
    let mut taken_new = HashSet::new();
    let mut pairs = Vec::new();
    for candidate in candidates {
        if !taken_old.contains(&candidate.old) && !taken_new.contains(&candidate.new) {
            taken_old.insert(candidate.old);
            taken_new.insert(candidate.new);
            pairs.push(candidate);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(candidates: &[(f64, char, char)]) -> Vec<String> {
        let candidates = candidates.iter().map(|&(fit, old, new)| Candidate { fit, old, new }).collect();
        best_first(candidates).iter().map(|pair| format!("{}{}", pair.old, pair.new)).collect()
    }

    #[test]
    fn the_best_fit_takes_its_partner_from_a_worse_one() {
        assert_eq!(pairs(&[(0.7, 'a', 'x'), (0.9, 'b', 'x'), (0.8, 'b', 'y'), (0.6, 'a', 'y')]), ["bx", "ay"]);
    }

    #[test]
    fn a_tie_goes_to_the_earlier() {
        assert_eq!(pairs(&[(1.0, 'a', 'x'), (1.0, 'b', 'x')]), ["ax"]);
    }
}
