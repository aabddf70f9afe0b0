//! Compares the tests with their earlier selves, and runs them only to judge a changed expectation.

use std::collections::{BTreeMap, BTreeSet};

use super::behaviors::{is_named, unchanged_tests};
use super::subject::Subject;
use super::suites::{Suites, differing};
use super::testbed::Lab;
use crate::analysis::matching::Matching;
use crate::analysis::outline::{Detail, Outline};
use crate::analysis::paths::{Purpose, purpose};
use crate::analysis::suite::{Unit, Words};
use crate::gates::behaviors::Ending;
use crate::gates::tamper::{self, Comparison, Weakening};
use crate::host::tree::Tree;
use crate::language::text::mentions;
use crate::language::{FileClass, Files, Language, TestSyntax};
use crate::model::counted;
use crate::policy::marker::COMMENT_MARKER;
use crate::{Error, Finding, FindingKind, Gate, GateReport, Plan, Result, SkipReason};

/// A shorter word may leave the source by chance.
const SHORTEST_WORD: usize = 4;

pub fn measure(lab: &Lab<'_>, plan: Option<&Plan>) -> Result<GateReport> {
    let (subject, mut compared) = (lab.subject, 0);
    let (tree, base) = (&subject.scope.tree, &subject.scope.bases[0]);
    let mut findings: Vec<Finding> =
        subject.scope.looser.iter().map(|note| Finding { blocking: true, waiver: None, ..note.clone() }).collect();
    let (rules_before, rules_now) = (base.source(COMMENT_MARKER)?, tree.source(COMMENT_MARKER)?);
    let dropped =
        crate::host::diff::added_lines(&rules_now, &rules_before).into_iter().map(|(_, rule)| rule.trim().to_owned());
    let is_dropped = |rule: &String| {
        !rule.is_empty()
            && !rule.starts_with('#')
            && !String::from_utf8_lossy(&rules_now).lines().any(|line| line.trim() == rule)
    };
    findings.extend(
        dropped.filter(is_dropped).map(|rule| tamper::narrowed(COMMENT_MARKER, &format!("lacks the rule `{rule}`"))),
    );
    for (language, rules) in
        subject.selector.languages.iter().filter_map(|language| Some((language.as_ref(), language.test_syntax()?)))
    {
        let Suites { old, new, unparsed } = Suites::read(subject, language, rules)?;
        compared += old.iter().filter(|unit| unit.is_test).count();
        findings.extend(narrowings(subject, language, rules)?.into_iter().chain(new_headers(subject, language)?));
        let mut found = if unparsed.is_empty() { Comparison::new(&old, &new).weakenings() } else { Vec::new() };
        findings.extend(unparsed);
        let removed = found.iter().filter(|weakening| weakening.finding.kind == FindingKind::TestRemoved);
        let elsewhere = unchanged_tests(
            lab,
            language,
            rules,
            &Vec::from_iter(removed.map(|weakening| &*weakening.finding.symbol)),
        )?;
        let has_a_copy = |test: &Unit| elsewhere.iter().any(|other| other.is_test && other.words == test.words);
        found.retain(|Weakening { finding, .. }| {
            !old.iter().any(|test| (&test.path, &test.symbol) == (&finding.path, &finding.symbol) && has_a_copy(test))
        });
        let gone = departed(subject, language, found.iter().flat_map(|weakening| &weakening.words).collect())?;
        found.retain(|weakening| weakening.words.is_disjoint(&gone));
        match excuse_expectations(lab, language, &new, &mut found, plan) {
            Err(Error::Unmeasured { message, remedy }) => findings.push(crate::gates::unmeasured(&message, &remedy)),
            excused => excused?,
        }
        findings.extend(by_file(found, tree));
    }
    for finding in findings
        .iter_mut()
        .filter(|finding| !matches!(finding.kind, FindingKind::LooserPolicy | FindingKind::Unmeasured))
    {
        let placed = if finding.line > 0 {
            finding.clone().at(finding.line, &tree.source(&finding.path)?)
        } else {
            finding.clone()
        };
        *finding = placed.on_branch(base.files.get(&finding.path).map_or("", String::as_str));
    }
    Ok(GateReport::of(Gate::Tamper, format!("{} compared", counted(compared, "test")), findings))
}

fn by_file(found: Vec<Weakening>, tree: &Tree) -> Vec<Finding> {
    let (kept, removed): (Vec<_>, Vec<_>) =
        found.into_iter().map(|weakening| weakening.finding).partition(|finding| tree.contains(&finding.path));
    let mut files: BTreeMap<String, usize> = BTreeMap::new();
    removed.into_iter().for_each(|finding| *files.entry(finding.path).or_default() += 1);
    files.iter().map(|(path, tests)| tamper::whole_file(path, *tests)).chain(kept).collect()
}

fn narrowings(subject: &Subject<'_>, language: &dyn Language, rules: &dyn TestSyntax) -> Result<Vec<Finding>> {
    let (tree, base) = (&subject.scope.tree, &subject.scope.bases[0]);
    let can_exclude = |path: &&str| rules.exclusions(path, b"", &[]).is_some();
    let changed = |tree, other| Vec::from_iter(differing(subject, tree, other).into_iter().filter(can_exclude));
    let (now, before) = (changed(tree, base), changed(base, tree));
    let is_old_test = |path: &&str| base.files.contains_key(*path) && language.classify(path) == Some(FileClass::Test);
    let tests: Vec<&str> =
        if now.is_empty() { Vec::new() } else { tree.paths().into_iter().filter(is_old_test).collect() };
    let exclusions = |tree: &Tree, path: &str| {
        Ok::<_, Error>(rules.exclusions(path, &tree.source(path)?, &tests).unwrap_or_default())
    };
    // Settings may move from one file to another.
    let known: BTreeSet<String> =
        before.iter().map(|path| exclusions(base, path)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let mut findings = Vec::new();
    for path in now.into_iter().filter(|_| !tests.is_empty()) {
        findings.extend(exclusions(tree, path)?.difference(&known).map(|exclusion| tamper::narrowed(path, exclusion)));
    }
    Ok(findings)
}

fn new_headers(subject: &Subject<'_>, language: &dyn Language) -> Result<Vec<Finding>> {
    let (tree, base, mut findings) = (&subject.scope.tree, &subject.scope.bases[0], Vec::new());
    let is_code = |path: &&str| {
        matches!(language.classify(path), Some(FileClass::Source | FileClass::Test)) && base.files.contains_key(*path)
    };
    for path in differing(subject, tree, base).into_iter().filter(is_code) {
        let is_generated =
            |tree: &Tree| Ok::<_, Error>(language.skip_reason(&tree.source(path)?) == Some(SkipReason::Generated));
        findings.extend((is_generated(tree)? && !is_generated(base)?).then(|| tamper::marked_generated(path)));
    }
    Ok(findings)
}

/// Those of `words` that name code which the branch deletes. A renamed declaration is still there.
fn departed(subject: &Subject<'_>, language: &dyn Language, words: BTreeSet<&String>) -> Result<Words> {
    let (tree, base) = (&subject.scope.tree, &subject.scope.bases[0]);
    if words.is_empty() {
        return Ok(Words::new());
    }
    let is_source = |path: &&str| {
        language.classify(path) == Some(FileClass::Source) && purpose(path, subject.selector.languages) != Purpose::Test
    };
    let outlines = |tree, other| -> Result<Vec<Outline>> {
        let paths = crate::analysis::selection::differing(tree, other).into_iter().filter(is_source);
        paths.map(|path| Ok(Outline::new(language, path, Tree::source(tree, path)?, Detail::Words))).collect()
    };
    let (old, new) = (outlines(base, tree)?, outlines(tree, base)?);
    let kept: BTreeSet<_> = Matching::new(&old, &new).pairs.into_values().collect();
    let (mut deleted, mut surviving) = (Words::new(), Words::new());
    for (file, outline) in old.iter().enumerate() {
        for (index, part) in outline.parts.iter().enumerate() {
            let name = part.base_symbol().rsplit(['.', ':']).next().unwrap_or_default().to_owned();
            if kept.contains(&(file, index)) { &mut surviving } else { &mut deleted }.insert(name);
        }
    }
    let is_in = |files: &[Outline], word: &str| files.iter().any(|file| mentions(&file.source, word));
    let candidates = words.iter().filter(|word| {
        word.len() >= SHORTEST_WORD && !surviving.contains(**word) && is_in(&old, word) && !is_in(&new, word)
    });
    let mut vanished: Words = candidates.map(|word| (*word).clone()).collect();
    let others: Vec<&str> = tree.paths().into_iter().filter(|_| !vanished.is_empty()).filter(is_source).collect();
    tree.preload(others.iter().copied())?;
    for path in others {
        let source = tree.source(path)?;
        vanished.retain(|word| !mentions(&source, word));
    }
    let names_deleted =
        words.into_iter().filter(|word| !word.is_empty() && deleted.contains(*word) && !surviving.contains(*word));
    Ok(names_deleted.cloned().chain(vanished).collect())
}

/// A changed expectation is a note if its test is red on the base's source and green now, and the plan declares it.
fn excuse_expectations(
    lab: &Lab<'_>,
    language: &dyn Language,
    units: &[Unit],
    found: &mut [Weakening],
    plan: Option<&Plan>,
) -> Result<()> {
    let indexes: Vec<usize> =
        found.iter().flat_map(|weakening| weakening.tests.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    let share = lab.subject.shares.iter().position(|share| share.language.name() == language.name());
    let changes_source = lab
        .subject
        .diff()?
        .iter()
        .any(|file| !matches!(purpose(&file.path, lab.subject.selector.languages), Purpose::Test | Purpose::Docs));
    let Some(share) = share.filter(|_| !indexes.is_empty() && changes_source) else { return Ok(()) };
    let (bed, tests) = (lab.testbed(share)?, Vec::from_iter(indexes.iter().map(|&index| &units[index])));
    let Some(now) = bed.endings_now(&tests)? else { return Ok(()) };
    let endings: BTreeMap<usize, (Ending, Ending)> =
        indexes.into_iter().zip(now.into_iter().zip(bed.endings_on_base(&tests)?)).collect();
    for Weakening { finding, tests, .. } in found.iter_mut().filter(|weakening| !weakening.tests.is_empty()) {
        let is_among =
            |names: &[String]| names.iter().any(|name| tests.iter().any(|&test| is_named(&units[test], name)));
        let follows_the_code =
            tests.iter().any(|test| endings[test].0 == Ending::Green && endings[test].1 >= Ending::Unbuilt);
        match plan {
            Some(plan) if is_among(plan.probe.as_slice()) => {
                finding.next = "The probe is frozen. Put it back, and fix the code.".to_owned()
            }
            Some(plan) if !is_among(&plan.expectations) => {
                finding.next = "The plan does not declare this. Put it back.".to_owned()
            }
            _ => finding.blocking = !follows_the_code,
        }
    }
    Ok(())
}
