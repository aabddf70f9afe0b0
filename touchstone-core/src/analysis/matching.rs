//! Pairs each declaration with its earlier self, so that moving, renaming and reformatting change nothing.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::outline::{Outline, Part, Word, WordKind, hash_of};
use crate::language::{Role, folder_of};

/// A file's index, and a part's index in it.
pub type Place = (usize, usize);

/// The share of their words that two functions must have in common to be one function, renamed and edited.
const ALIKE: f64 = 0.6;
/// Tiny functions all look alike.
const FEWEST_WORDS: usize = 20;
/// The search for look-alikes is quadratic, so it stops at this many pairs.
const MOST_PAIRS: usize = 250_000;

pub struct Matching<'a> {
    old: &'a [Outline],
    new: &'a [Outline],
    /// From the new place to the old.
    pub pairs: HashMap<Place, Place>,
    taken: HashSet<Place>,
    /// From the hash of an old name to that of the new.
    renames: HashMap<u64, u64>,
}

fn parts(files: &[Outline]) -> impl Iterator<Item = (Place, &Outline, &Part)> {
    let files = files.iter().enumerate();
    files.flat_map(|(f, file)| file.parts.iter().enumerate().map(move |(p, part)| ((f, p), file, part)))
}

impl<'a> Matching<'a> {
    pub fn new(old: &'a [Outline], new: &'a [Outline]) -> Self {
        let mut matching = Self { old, new, pairs: HashMap::new(), taken: HashSet::new(), renames: HashMap::new() };
        if old.is_empty() {
            return matching;
        }
        let named = |part: &Part, key: u64| (!part.symbol.is_empty()).then(|| hash_of((part.base_symbol(), key)));
        matching.pair_by(|file, part, shape| Some(hash_of((&file.path, part.base_symbol(), shape))));
        matching.pair_by(|_, part, shape| Some(hash_of((part.base_symbol(), shape))));
        matching.pair_by(|file, part, _| named(part, hash_of(&file.path)));
        // A renamed function may call another, which has to be known before the first is recognised.
        while matching.pair_by(|_, _, shape| Some(shape)) {}
        matching.pair_by(|file, part, _| named(part, hash_of(folder_of(&file.path))));
        matching.pair_look_alikes();
        matching
    }

    /// Pairs the unpaired parts whose keys are equal, and says whether there were any.
    fn pair_by(&mut self, key: impl Fn(&Outline, &Part, u64) -> Option<u64>) -> bool {
        let mut waiting: HashMap<u64, VecDeque<Place>> = HashMap::new();
        for (place, file, part) in parts(self.old).filter(|(place, ..)| !self.taken.contains(place)) {
            if let Some(key) = key(file, part, shape(part, &self.renames)) {
                waiting.entry(key).or_default().push_back(place);
            }
        }
        let before = self.pairs.len();
        for (place, file, part) in parts(self.new) {
            if !self.pairs.contains_key(&place)
                && let Some(key) = key(file, part, shape(part, &HashMap::new()))
                && let Some(old) = waiting.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(place, old);
            }
        }
        self.pairs.len() > before
    }

    fn pair(&mut self, new: Place, old: Place) {
        self.pairs.insert(new, old);
        self.taken.insert(old);
        let names = self.old[old.0].parts[old.1].name.zip(self.new[new.0].parts[new.1].name);
        self.renames.extend(names.filter(|(old, new)| old != new));
    }

    fn pair_look_alikes(&mut self) {
        let functions =
            |files: &'a [Outline], paired: &dyn Fn(&Place) -> bool| -> Vec<(Place, &'a Part, HashSet<u64>)> {
                let unpaired = parts(files).filter(|(place, _, part)| part.role != Role::Other && !paired(place));
                unpaired.map(|(place, _, part)| (place, part, word_pairs(part))).collect()
            };
        let old = functions(self.old, &|place| self.taken.contains(place));
        let new = functions(self.new, &|place| self.pairs.contains_key(place));
        let mut likenesses = Vec::new();
        for (new, old) in new.iter().flat_map(|new| old.iter().map(move |old| (new, old))).take(MOST_PAIRS) {
            let likeness = 2.0 * new.2.intersection(&old.2).count() as f64 / (new.2.len() + old.2.len()) as f64;
            if likeness >= ALIKE && (new.1.symbol == old.1.symbol || new.2.len() >= FEWEST_WORDS) {
                likenesses.push((likeness, new.0, old.0));
            }
        }
        likenesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, new, old) in likenesses {
            if !self.pairs.contains_key(&new) && !self.taken.contains(&old) {
                self.pair(new, old);
            }
        }
    }

    /// `None` for a part that is the same as before. A part that only lost code has no lines.
    pub fn changed_lines(&self, place: Place) -> Option<BTreeSet<u32>> {
        let part = &self.new[place.0].parts[place.1];
        let Some(old) = self.pairs.get(&place).map(|old| &self.old[old.0].parts[old.1]) else {
            return Some((part.start.0..=part.end.0).collect());
        };
        let unrenamed = HashMap::new();
        // A rename may be of a namesake, so the old text is tried as it stands too.
        if [&self.renames, &unrenamed].iter().any(|renames| shape(old, renames) == shape(part, &unrenamed)) {
            return None;
        }
        let (numbers, new_lines) = lines(part, &unrenamed);
        let added = |renames: &HashMap<u64, u64>| -> BTreeSet<u32> {
            let edits = capture_diff_slices(Algorithm::Patience, &lines(old, renames).1, &new_lines);
            let added = edits.iter().filter(|edit| !matches!(edit, DiffOp::Equal { .. })).flat_map(DiffOp::new_range);
            added.map(|index| numbers[index]).collect()
        };
        let (old_names, new_names) = (variables(old), variables(part));
        let mut renames = self.renames.clone();
        let pairs = old_names.iter().copied().zip(new_names.iter().copied());
        renames.extend(pairs.clone().filter(|(old, new)| !new_names.contains(old) && !old_names.contains(new)));
        // Parameters that trade places change the meaning of each line that uses them.
        let is_parameter = |name: &u64| part.words.iter().any(|word| word.hash == *name && word.line == part.line);
        let is_traded =
            |&(old, new): &(u64, u64)| old != new && is_parameter(&new) && pairs.clone().any(|pair| pair == (new, old));
        let traded: Vec<u64> = pairs.clone().filter(is_traded).map(|(_, new)| new).collect();
        let mut changed = &added(&renames) & &added(&unrenamed);
        changed.extend(part.words.iter().filter(|word| traded.contains(&word.hash)).map(|word| word.line));
        Some(changed)
    }
}

fn renamed(word: &Word, renames: &HashMap<u64, u64>) -> u64 {
    renames.get(&word.hash).copied().unwrap_or(word.hash)
}

/// A hash of the part without the spelling of its own name or of its variables.
fn shape(part: &Part, renames: &HashMap<u64, u64>) -> u64 {
    let words = part.words.iter().map(|word| match word.kind {
        WordKind::Local(number) => u64::from(number) + 1,
        _ if part.name == Some(word.hash) => 0,
        _ => renamed(word, renames),
    });
    hash_of(words.collect::<Vec<_>>())
}

/// The number and the hash of each line that has code on it.
fn lines(part: &Part, renames: &HashMap<u64, u64>) -> (Vec<u32>, Vec<u64>) {
    let text: Vec<&Word> = part.words.iter().filter(|word| word.kind != WordKind::Structure).collect();
    let hashed =
        |line: &[&Word]| hash_of((line[0].depth, line.iter().map(|word| renamed(word, renames)).collect::<Vec<_>>()));
    text.chunk_by(|a, b| a.line == b.line).map(|line| (line[0].line, hashed(line))).unzip()
}

/// The names of its variables, in the order in which they first appear.
fn variables(part: &Part) -> Vec<u64> {
    let mut names = Vec::new();
    for word in &part.words {
        names.extend((word.kind == WordKind::Local(names.len() as u16)).then_some(word.hash));
    }
    names
}

fn word_pairs(part: &Part) -> HashSet<u64> {
    let text: Vec<u64> = part.words.iter().filter(|word| word.kind != WordKind::Structure).map(|w| w.hash).collect();
    text.windows(2).map(hash_of).collect()
}
