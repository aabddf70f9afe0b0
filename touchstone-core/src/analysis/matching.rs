//! Pairs each declaration with its earlier self, so that moving, renaming and reformatting change nothing.
//!
//! A declaration's *shape* is a hash of its words that leaves out its own name and the names of its variables.
//! Pairing goes in rounds, from the surest evidence to the weakest, and each round looks only at what is still
//! unpaired. Every pair whose names differ records a rename, which later rounds apply to the old code.
//!
//! ```text
//! before, in a.txt                     after, in b.txt
//!
//! 1  fn double(n)  return n * 2        1  fn twice(x)  return x * 2
//! 2  fn quad(n)                        2  fn fourfold(x)
//! 3      return double(double(n))      3      return twice(twice(x))
//! ```
//!
//! No symbol is the same, so the first rounds find nothing. `double` and `twice` have one shape, and are paired. With
//! that rename applied, `quad` has the shape of `fourfold`, and they are paired next. Neither has a changed line.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::outline::{Outline, Part, Word, WordKind, hash_of};
use crate::language::{Role, folder_of};

/// A file's index, and a part's index in it.
pub(crate) type Place = (usize, usize);

/// From the hash of an old name to that of the new.
type Renames = HashMap<u64, u64>;

/// The share of their word pairs that two functions must have in common to be one function, renamed and edited.
const LEAST_SIMILARITY: f64 = 0.6;
/// Tiny functions all look alike, so one with fewer word pairs than this must keep its symbol.
const FEWEST_WORD_PAIRS: usize = 20;
/// The search for look-alikes is quadratic, so it stops after this many comparisons.
const MOST_COMPARISONS: usize = 250_000;

pub(crate) struct Matching<'a> {
    old: &'a [Outline],
    new: &'a [Outline],
    /// From the new place to the old.
    pub pairs: HashMap<Place, Place>,
    /// The old places that are in `pairs`.
    taken: HashSet<Place>,
    renames: Renames,
}

impl<'a> Matching<'a> {
    pub(crate) fn new(old: &'a [Outline], new: &'a [Outline]) -> Self {
        let mut matching = Self { old, new, pairs: HashMap::new(), taken: HashSet::new(), renames: Renames::new() };
        if old.is_empty() {
            return matching;
        }
        matching.pair_by(Same::FileSymbolAndShape);
        matching.pair_by(Same::SymbolAndShape);
        matching.pair_by(Same::FileAndSymbol);
        // A renamed function may call another, which has to be known before the first is recognised.
        while matching.pair_by(Same::Shape) > 0 {}
        matching.pair_by(Same::FolderAndSymbol);
        matching.pair_look_alikes();
        matching
    }

    /// Pairs the unpaired parts that have this in common, in source order. Returns the number of new pairs.
    fn pair_by(&mut self, same: Same) -> usize {
        let mut waiting: HashMap<u64, VecDeque<Place>> = HashMap::new();
        for old in parts_of(self.old) {
            if !self.taken.contains(&old.place)
                && let Some(key) = same.key(&old, &self.renames)
            {
                waiting.entry(key).or_default().push_back(old.place);
            }
        }
        let pairs_before = self.pairs.len();
        for new in parts_of(self.new) {
            if !self.pairs.contains_key(&new.place)
                && let Some(key) = same.key(&new, &Renames::new())
                && let Some(old_place) = waiting.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(new.place, old_place);
            }
        }
        self.pairs.len() - pairs_before
    }

    fn pair(&mut self, new: Place, old: Place) {
        self.pairs.insert(new, old);
        self.taken.insert(old);
        if let Some(old_name) = part_at(self.old, old).name
            && let Some(new_name) = part_at(self.new, new).name
            && old_name != new_name
        {
            self.renames.insert(old_name, new_name);
        }
    }

    /// Pairs the remaining functions that share most of their text, the most similar first.
    fn pair_look_alikes(&mut self) {
        let old_functions = unpaired_functions(self.old, |place| self.taken.contains(&place));
        let new_functions = unpaired_functions(self.new, |place| self.pairs.contains_key(&place));
        let mut found = look_alikes(&old_functions, &new_functions);
        found.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        for LookAlike { new, old, .. } in found {
            if !self.pairs.contains_key(&new) && !self.taken.contains(&old) {
                self.pair(new, old);
            }
        }
    }

    /// The lines of a new part that were added or edited. It is `None` for a part that is the same as before, and
    /// empty for one that only lost code.
    pub(crate) fn changed_lines(&self, place: Place) -> Option<BTreeSet<u32>> {
        let new = part_at(self.new, place);
        let Some(&old_place) = self.pairs.get(&place) else {
            let (first_line, _) = new.start;
            let (last_line, _) = new.end;
            return Some((first_line..=last_line).collect());
        };
        let old = part_at(self.old, old_place);

        // The renamed word may mean something else here, so the old code is always tried without the renames too.
        let no_renames = Renames::new();
        let new_shape = shape(new, &no_renames);
        if shape(old, &self.renames) == new_shape || shape(old, &no_renames) == new_shape {
            return None;
        }

        let variables = Variables { old: variables_of(old), new: variables_of(new) };
        let mut renames = self.renames.clone();
        renames.extend(variables.renames());
        let new_lines = Lines::of(new, &no_renames);
        let added_with_renames = new_lines.added_since(&Lines::of(old, &renames));
        let added_without_renames = new_lines.added_since(&Lines::of(old, &no_renames));
        let mut changed = &added_with_renames & &added_without_renames;

        // Parameters that trade places change the meaning of each line that uses them.
        let swapped = variables.swapped_parameters(new);
        for word in &new.words {
            if swapped.contains(&word.hash) {
                changed.insert(word.line);
            }
        }
        Some(changed)
    }
}

struct PlacedPart<'a> {
    place: Place,
    path: &'a str,
    part: &'a Part,
}

fn parts_of(files: &[Outline]) -> Vec<PlacedPart<'_>> {
    let mut parts = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (part_index, part) in file.parts.iter().enumerate() {
            parts.push(PlacedPart { place: (file_index, part_index), path: &file.path, part });
        }
    }
    parts
}

fn part_at(files: &[Outline], (file, part): Place) -> &Part {
    &files[file].parts[part]
}

/// What two parts must have in common to be paired in one round.
#[derive(Clone, Copy)]
enum Same {
    FileSymbolAndShape,
    SymbolAndShape,
    FileAndSymbol,
    Shape,
    FolderAndSymbol,
}

impl Same {
    /// Parts with equal keys are paired. One without a key sits the round out.
    fn key(self, placed: &PlacedPart<'_>, renames: &Renames) -> Option<u64> {
        let PlacedPart { path, part, .. } = *placed;
        let symbol = part.base_symbol();
        match self {
            Self::FileSymbolAndShape => Some(hash_of((path, symbol, shape(part, renames)))),
            Self::SymbolAndShape => Some(hash_of((symbol, shape(part, renames)))),
            Self::Shape => Some(shape(part, renames)),
            Self::FileAndSymbol | Self::FolderAndSymbol if part.symbol.is_empty() => None,
            Self::FileAndSymbol => Some(hash_of((path, symbol))),
            Self::FolderAndSymbol => Some(hash_of((folder_of(path), symbol))),
        }
    }
}

/// A hash of the part without the spelling of its own name or of its variables.
fn shape(part: &Part, renames: &Renames) -> u64 {
    const OWN_NAME: u64 = 0;
    let mut hashes = Vec::with_capacity(part.words.len());
    for word in &part.words {
        hashes.push(match word.kind {
            WordKind::Local(number) => u64::from(number) + 1,
            _ if part.name == Some(word.hash) => OWN_NAME,
            _ => renamed(word, renames),
        });
    }
    hash_of(hashes)
}

fn renamed(word: &Word, renames: &Renames) -> u64 {
    renames.get(&word.hash).copied().unwrap_or(word.hash)
}

/// The words that are spelled out in the source.
fn written_words(part: &Part) -> impl Iterator<Item = &Word> {
    part.words.iter().filter(|word| word.kind != WordKind::Structure)
}

struct UnpairedFunction<'a> {
    place: Place,
    symbol: &'a str,
    /// A hash of each two words that follow one another.
    word_pairs: HashSet<u64>,
}

fn unpaired_functions(files: &[Outline], is_paired: impl Fn(Place) -> bool) -> Vec<UnpairedFunction<'_>> {
    let mut functions = Vec::new();
    for PlacedPart { place, part, .. } in parts_of(files) {
        if part.role == Role::Other || is_paired(place) {
            continue;
        }
        let hashes: Vec<u64> = written_words(part).map(|word| word.hash).collect();
        let word_pairs = hashes.windows(2).map(hash_of).collect();
        functions.push(UnpairedFunction { place, symbol: &part.symbol, word_pairs });
    }
    functions
}

struct LookAlike {
    new: Place,
    old: Place,
    similarity: f64,
}

fn look_alikes(old_functions: &[UnpairedFunction<'_>], new_functions: &[UnpairedFunction<'_>]) -> Vec<LookAlike> {
    let mut found = Vec::new();
    let mut comparisons = 0;
    for new in new_functions {
        for old in old_functions {
            if comparisons == MOST_COMPARISONS {
                return found;
            }
            comparisons += 1;
            let similarity = dice_coefficient(&new.word_pairs, &old.word_pairs);
            let is_distinctive = new.symbol == old.symbol || new.word_pairs.len() >= FEWEST_WORD_PAIRS;
            if similarity >= LEAST_SIMILARITY && is_distinctive {
                found.push(LookAlike { new: new.place, old: old.place, similarity });
            }
        }
    }
    found
}

/// From 0 for sets with nothing in common to 1 for equal sets.
fn dice_coefficient(one: &HashSet<u64>, other: &HashSet<u64>) -> f64 {
    let shared = one.intersection(other).count();
    2.0 * shared as f64 / (one.len() + other.len()) as f64
}

/// The lines of a part that have code on them.
struct Lines {
    numbers: Vec<u32>,
    /// Of each line's words and of how deeply it is nested.
    hashes: Vec<u64>,
}

impl Lines {
    fn of(part: &Part, renames: &Renames) -> Self {
        let words: Vec<&Word> = written_words(part).collect();
        let mut lines = Self { numbers: Vec::new(), hashes: Vec::new() };
        for line in words.chunk_by(|a, b| a.line == b.line) {
            let hashes: Vec<u64> = line.iter().map(|word| renamed(word, renames)).collect();
            lines.numbers.push(line[0].line);
            lines.hashes.push(hash_of((line[0].depth, hashes)));
        }
        lines
    }

    /// The numbers of the lines that a diff from `old` inserts or replaces.
    fn added_since(&self, old: &Self) -> BTreeSet<u32> {
        let mut added = BTreeSet::new();
        for edit in capture_diff_slices(Algorithm::Patience, &old.hashes, &self.hashes) {
            if !matches!(edit, DiffOp::Equal { .. }) {
                added.extend(edit.new_range().map(|index| self.numbers[index]));
            }
        }
        added
    }
}

/// The variables of two versions of a part, each in the order in which they first appear.
struct Variables {
    old: Vec<u64>,
    new: Vec<u64>,
}

impl Variables {
    /// Each old variable with the new one at its position.
    fn by_position(&self) -> impl Iterator<Item = (u64, u64)> {
        self.old.iter().copied().zip(self.new.iter().copied())
    }

    /// A variable was renamed if it is gone and one that was not there before has its position.
    fn renames(&self) -> impl Iterator<Item = (u64, u64)> {
        self.by_position().filter(|(old, new)| !self.new.contains(old) && !self.old.contains(new))
    }

    /// The parameters that have traded positions with another variable.
    fn swapped_parameters(&self, new_part: &Part) -> Vec<u64> {
        let is_parameter = |name| new_part.words.iter().any(|word| word.hash == name && word.line == new_part.line);
        let mut swapped = Vec::new();
        for (old, new) in self.by_position() {
            if old != new && is_parameter(new) && self.by_position().any(|pair| pair == (new, old)) {
                swapped.push(new);
            }
        }
        swapped
    }
}

fn variables_of(part: &Part) -> Vec<u64> {
    let mut names = Vec::new();
    for word in &part.words {
        let is_first_use = word.kind == WordKind::Local(names.len() as u16);
        if is_first_use {
            names.push(word.hash);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Outlines a toy language: `fn NAME` starts a function, spaces part the words, and variables start with `$`.
    /// The line break that opens a raw string is not counted.
    fn outline(path: &str, source: &str) -> Outline {
        let mut parts: Vec<Part> = Vec::new();
        let mut variables = HashMap::new();
        for (line, text) in (1..).zip(source.trim().lines()) {
            let words: Vec<&str> = text.split_whitespace().collect();
            if let ["fn", name, ..] = words[..] {
                parts.push(empty_function(name, line));
                variables.clear();
            }
            let part = parts.last_mut().unwrap();
            part.end = (line, 1);
            for word in words {
                let mut kind = WordKind::Text;
                if word.starts_with('$') {
                    let next = variables.len() as u16;
                    kind = WordKind::Local(*variables.entry(word).or_insert(next));
                }
                part.words.push(Word { hash: hash_of(word), line, depth: 0, kind });
            }
        }
        Outline { path: path.to_owned(), source: source.as_bytes().into(), parts, broken: Vec::new() }
    }

    fn empty_function(name: &str, line: u32) -> Part {
        Part {
            symbol: name.to_owned(),
            role: Role::Function,
            range: 0..0,
            start: (line, 1),
            end: (line, 1),
            code: String::new(),
            counts: Default::default(),
            line,
            body_start: None,
            name: Some(hash_of(name)),
            words: Vec::new(),
        }
    }

    /// What became of each new function.
    fn compare(old: Outline, new: Outline) -> Vec<String> {
        let old = [old];
        let new = [new];
        let matching = Matching::new(&old, &new);
        let mut outcomes = Vec::new();
        for PlacedPart { place, part, .. } in parts_of(&new) {
            let origin = matching.pairs.get(&place).map_or("nothing", |&place| &part_at(&old, place).symbol);
            outcomes.push(match matching.changed_lines(place) {
                Some(lines) => format!("{} from {origin}, changed {lines:?}", part.symbol),
                None => format!("{} from {origin}", part.symbol),
            });
        }
        outcomes
    }

    fn compare_in_one_file(old: &str, new: &str) -> Vec<String> {
        compare(outline("a.txt", old), outline("a.txt", new))
    }

    #[test]
    fn moving_and_renaming_a_function_and_its_caller_changes_nothing() {
        let old = r"
            fn quad $n
                return double double $n
            fn double $n
                return $n * 2";
        let new = r"
            fn fourfold $x return twice twice $x
            fn twice $x return $x * 2";
        let outcomes = compare(outline("a.txt", old), outline("other/b.txt", new));
        assert_eq!(outcomes, ["fourfold from quad", "twice from double"]);
    }

    #[test]
    fn only_the_edited_line_changes_when_a_variable_is_renamed_too() {
        let old = r"
            fn total $price
                check $price
                return $price * 2";
        let new = r"
            fn total $cost
                check $cost
                return $cost * 3";
        assert_eq!(compare_in_one_file(old, new), ["total from total, changed {3}"]);
    }

    #[test]
    fn a_function_that_only_lost_code_is_changed_in_no_line() {
        let old = r"
            fn save $row
                check $row
                write $row";
        let new = r"
            fn save $row
                write $row";
        assert_eq!(compare_in_one_file(old, new), ["save from save, changed {}"]);
    }

    #[test]
    fn swapped_parameters_change_each_line_that_uses_them() {
        let old = r"
            fn minus $a $b
                log
                return $a - $b";
        let new = old.replace("minus $a $b", "minus $b $a");
        assert_eq!(compare_in_one_file(old, &new), ["minus from minus, changed {1, 3}"]);
    }

    #[test]
    fn a_copy_is_new_and_the_original_keeps_its_pair() {
        let new = r"
            fn copy
                return 1
            fn one
                return 1";
        assert_eq!(compare_in_one_file("fn one return 1", new), ["copy from nothing, changed {1, 2}", "one from one"]);
    }

    #[test]
    fn a_rewritten_function_is_followed_by_its_symbol_within_its_folder_only() {
        let moved_to = |path| compare(outline("a/old.txt", "fn run return 1"), outline(path, "fn run fail now"));
        assert_eq!(moved_to("a/new.txt"), ["run from run, changed {1}"]);
        assert_eq!(moved_to("b/new.txt"), ["run from nothing, changed {1}"]);
    }

    #[test]
    fn a_renamed_and_edited_function_is_recognised_unless_it_is_tiny() {
        let long = r"
            fn before
                a b c d e f g h i j k l m n o p q r s t
                return 1";
        let tiny = "fn before a b c d e f g h return 1";
        let edited = |source: &str| source.replace("before", "after").replace('1', "2");
        assert_eq!(compare_in_one_file(long, &edited(long)), ["after from before, changed {3}"]);
        assert_eq!(compare_in_one_file(tiny, &edited(tiny)), ["after from nothing, changed {1}"]);
    }
}
