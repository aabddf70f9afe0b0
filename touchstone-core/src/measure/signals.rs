//! The risk signals. One that cannot be taken says why, and stops none of the others.

use std::collections::BTreeSet;

use super::subject::Subject;
use super::workshop::{Workshop, not_run};
use super::{deadcode, reading};
use crate::analysis::outline::{Detail, Outline};
use crate::analysis::paths::{Purpose, is_manifest, purpose};
use crate::analysis::prose::only_for_people;
use crate::host::diff::FileDiff;
use crate::host::records::Records;
use crate::language::{FileClass, Tool, ToolJob, folder_of};
use crate::process::Processes;
use crate::{Error, FindingKind, FunctionScore, Gate, Result, Signal, SignalValue as Value, Verdict};

type Taken = Result<(Value, String)>;

pub fn take(subject: &Subject<'_>, processes: &Processes, commit: &str) -> Result<Vec<Signal>> {
    let (scope, all, files) = (subject.scope, subject.diff()?, reading::reviewed(subject)?);
    let (added, deleted) =
        files.iter().fold((0, 0), |(added, deleted), file| (added + file.added, deleted + file.deleted));
    let old = files
        .iter()
        .filter_map(|file| file.old_path.as_ref())
        .map(|path| Ok(scope.bases[0].source(path)?.split_inclusive(|&byte| byte == b'\n').count() as u32));
    let before: u32 = old.sum::<Result<u32>>()?;
    let lines = |count| Ok((Value::Count(count), "in the files that `size` counts".to_owned()));
    let paths = |wanted: &dyn Fn(&str) -> bool| {
        BTreeSet::from_iter(all.iter().map(|file| &*file.path).filter(|path| wanted(path)))
    };
    let folders: BTreeSet<&str> =
        all.iter().map(|file| Some(folder_of(&file.path)).filter(|folder| !folder.is_empty()).unwrap_or(".")).collect();
    let dependencies = paths(&|path| is_manifest(path) || purpose(path, subject.selector.languages) == Purpose::Lock);
    let defective = crate::pipeline::record::defect_files(&scope.git);
    let shop = &mut Workshop::new(subject, processes, None);
    let taken: [(&str, Taken); 14] = [
        ("la", lines(added)),
        ("ld", lines(deleted)),
        ("lt", lines(before)),
        (
            "la_lt",
            if before == 0 {
                Err(none("every file is new"))
            } else {
                Ok((Value::Number(f64::from(added) / f64::from(before)), format!("{added} of {before}")))
            },
        ),
        ("files", Ok(count_of(paths(&|_| true)))),
        ("directories", Ok(count_of(folders))),
        ("dependency_surface", Ok(any_of(dependencies))),
        ("api_broken", api_broken(shop, commit)),
        ("security_pattern", security_pattern(shop)),
        ("semantic_noop", semantic_noop(subject, all)),
        ("crap_max", extreme(subject, |function| function.crap, 1.0)),
        ("coverage_min", extreme(subject, |function| function.coverage, -1.0)),
        ("reachable", reachable(subject)),
        ("defect_files", Ok(count_of(paths(&|path| defective.contains(path))))),
    ];
    let signal = |(name, taken): (&str, Taken)| match taken {
        Ok((value, evidence)) => Ok(Signal { name: name.to_owned(), value: Some(value), evidence }),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => Ok(Signal {
            name: name.to_owned(),
            value: None,
            evidence: error.to_string().lines().take(2).collect::<Vec<_>>().join(": "),
        }),
    };
    taken.into_iter().map(signal).collect()
}

fn none(why: &str) -> Error {
    Error::unmeasured(why, "")
}

fn count_of(items: impl IntoIterator<Item = impl AsRef<str>>) -> (Value, String) {
    const SHOWN: usize = 5;
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    let more = if items.len() > SHOWN { format!(" and {} more", items.len() - SHOWN) } else { String::new() };
    (
        Value::Count(items.len() as u32),
        if items.is_empty() { "none".to_owned() } else { items[..items.len().min(SHOWN)].join(", ") + &more },
    )
}

fn any_of(items: impl IntoIterator<Item = impl AsRef<str>>) -> (Value, String) {
    let (count, evidence) = count_of(items);
    (Value::Truth(count != Value::Count(0)), evidence)
}

/// A language whose source changed and that has no tool leaves the whole signal unmeasured.
fn tools(shop: &Workshop<'_>, job: ToolJob<'_>) -> Result<Vec<Tool>> {
    let mut all = Vec::new();
    for share in
        shop.subject.shares.iter().filter(|share| !share.files[0].new.is_empty() || !share.files[0].old.is_empty())
    {
        let scope = shop.subject.scope;
        let site = scope.checkout_site(share.language.name(), &scope.tree, shop.processes);
        let files = &share.files[0];
        let changed =
            if matches!(job, ToolJob::Security) { files.new.clone() } else { [&files.new[..], &files.old].concat() };
        let tools = share.language.toolbox().map_or(Ok(Vec::new()), |toolbox| toolbox.tools(&site, job, &changed))?;
        if tools.is_empty() && !changed.is_empty() {
            return Err(none(&format!("this {} project has no tool for it", share.language.name())));
        }
        all.extend(tools);
    }
    Ok(all)
}

fn api_broken(shop: &mut Workshop<'_>, commit: &str) -> Taken {
    let (scope, scratch, mut breaks) = (shop.subject.scope, shop.processes.scratch_path("api"), Vec::new());
    std::fs::create_dir(&scratch).map_err(Error::file(&scratch))?;
    for tool in tools(shop, ToolJob::Api { base: &scope.base_commits[0], commit, scratch: &scratch })? {
        if !tool.on_base.is_empty() {
            shop.hold(&scope.bases[0])?.run(&tool, &tool.on_base)?;
        }
        let ended = shop.hold(&scope.tree)?.run(&tool, &tool.words)?;
        let found: Vec<String> =
            ended.lines().filter(|line| line.contains(tool.sign)).map(|line| line.trim().to_owned()).collect();
        if !ended.status.success() && (found.is_empty() || ended.text().contains("Traceback")) {
            return Err(not_run(&tool.name, "failed", &ended));
        }
        breaks.extend(found);
    }
    Ok(any_of(breaks))
}

fn security_pattern(shop: &mut Workshop<'_>) -> Taken {
    let (subject, mut found) = (shop.subject, Vec::new());
    for tool in tools(shop, ToolJob::Security)? {
        for pattern in shop.hold(&subject.scope.tree)?.diagnostics(&tool)? {
            let is_added = subject.is_added(&pattern.path, pattern.line)?;
            found.extend(is_added.then(|| format!("{}:{}: {}", pattern.path, pattern.line, pattern.message)));
        }
    }
    Ok(count_of(found))
}

fn semantic_noop(subject: &Subject<'_>, files: &[FileDiff]) -> Taken {
    let (tree, base, languages) = (&subject.scope.tree, &subject.scope.bases[0], subject.selector.languages);
    let prose = only_for_people(&Vec::from_iter(files.iter().map(|file| &*file.path)), tree, languages)?;
    for file in files.iter().filter(|file| !prose.contains(&&*file.path)) {
        let language = languages
            .iter()
            .find(|language| matches!(language.classify(&file.path), Some(FileClass::Source | FileClass::Test)));
        let words = |source| {
            language
                .map(|language| Outline::new(language.as_ref(), &file.path, source, Detail::Words))
                .filter(|outline| outline.broken.is_empty())
        };
        let hashes =
            |outline: Outline| Vec::from_iter(outline.parts.iter().flat_map(|part| &part.words).map(|word| word.hash));
        let (old, new) = (words(base.source(&file.path)?).map(hashes), words(tree.source(&file.path)?).map(hashes));
        if new.is_none() || old != new {
            return Ok((Value::Truth(false), format!("{} differs", file.path)));
        }
    }
    Ok((Value::Truth(true), "only layout, comments and docs differ".to_owned()))
}

/// The highest figure of a changed function, or with a `sign` of -1 the lowest.
fn extreme(subject: &Subject<'_>, figure: fn(&FunctionScore) -> f64, sign: f64) -> Taken {
    let record = Records::of(&subject.scope.git).load(&subject.scope.key(Gate::Crap));
    let report = record.ok_or_else(|| none("`crap` has no record of this tree; run `touchstone check` first"))?.report;
    let function = report
        .functions
        .iter()
        .max_by(|a, b| (sign * figure(a)).total_cmp(&(sign * figure(b))))
        .ok_or_else(|| none(&report.reason))?;
    Ok((Value::Number(figure(function)), format!("`{}` in {}", function.name, function.path)))
}

fn reachable(subject: &Subject<'_>) -> Taken {
    let report = deadcode::measure(subject)?;
    if report.verdict != Verdict::Pass || report.findings.iter().any(|finding| finding.kind == FindingKind::Unmeasured)
    {
        return Err(none(report.findings.first().map_or(&report.reason, |finding| &finding.message)));
    }
    let dead: Vec<&str> =
        report.findings.iter().filter(|finding| finding.blocking).map(|finding| &*finding.message).collect();
    Ok((Value::Truth(dead.is_empty()), if dead.is_empty() { report.reason.clone() } else { count_of(dead).1 }))
}
