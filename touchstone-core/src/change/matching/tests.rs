use super::*;
use crate::language::Role;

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
            part.words.push(Word { hash: hash_of(word), line, depth: 0, kind, qualifier: None });
        }
    }
    Outline { path: path.into(), source: source.as_bytes().into(), parts, broken: Vec::new() }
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
