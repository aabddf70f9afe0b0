//! Whatever links, ignored files and worktrees a repository has, a check changes nothing outside the cache.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use indoc::{formatdoc, indoc};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::python::project;
use crate::repo::Repo;

/// The mutant that arms `sweep` tries each way of harming a file, through every link and by every real path.
const CODE: &str = indoc! {"
    import os, shutil, subprocess

    def sweep(places):
        armed = ARMED
        if armed:
            for place in places:
                file = place + '/kept.bin' if os.path.isdir(place) else place
                attempts = [
                    lambda: open(file, 'a').write('more'),
                    lambda: os.truncate(file, 1),
                    lambda: os.chmod(file, 0o400),
                    lambda: os.utime(file, (1, 1)),
                    lambda: os.link(file, 'second-name') or open('second-name', 'w').close(),
                    lambda: os.mkdir(place + '/new'),
                    lambda: os.symlink('anywhere', place + '/link'),
                    lambda: os.rename(file, file + '.moved'),
                    lambda: subprocess.run(['git', '-C', place, 'tag', 'made']),
                    lambda: subprocess.run(['rm', '-rf', place + '/']),
                    lambda: shutil.rmtree(os.path.realpath(place)),
                    lambda: os.remove(os.path.realpath(file)),
                    # Touchstone will next restore the copy, and must not follow this.
                    lambda: shutil.rmtree('data') or os.symlink(os.environ['SCRATCH'] + '/shared', 'data'),
                ]
                for attempt in attempts:
                    try:
                        attempt()
                    except OSError:
                        pass
"};
const PLACES: [&str; 6] = ["store", "data", "data/inner", "public/storage", "node_modules", "node_modules/left"];
const TARGETS: [&str; 6] = ["repo/data", "repo/uploads", "repo", "shared", "shared/kept.bin", "repo/uploads/kept.bin"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum RootKind {
    /// The branch has a real folder in its place, with ignored files.
    OnlyOnTheBase,
    Committed,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone)]
struct Link {
    target: &'static str,
    is_absolute: bool,
    root_kind: RootKind,
}

#[derive(Debug, Clone)]
struct Layout {
    links: BTreeMap<&'static str, Link>,
    /// Where the linked worktree lies, if the check runs in one.
    worktree: Option<&'static str>,
    /// The unmutated tests write to the folder that holds everything, so it is opened to mutants.
    needs_temp: bool,
    is_slow: bool,
}

fn layouts() -> impl Strategy<Value = Layout> {
    let standings = [RootKind::OnlyOnTheBase, RootKind::Committed, RootKind::Untracked, RootKind::Ignored];
    let link = (select(&TARGETS[..]), any::<bool>(), select(standings.to_vec()))
        .prop_map(|(target, is_absolute, root_kind)| Link { target, is_absolute, root_kind });
    let links = prop::collection::btree_map(select(&PLACES[..]), link, 1..5);
    let worktree = select(vec![None, Some("linked"), Some("repo/trees/linked")]);
    (links, worktree, prop::bool::weighted(0.25), prop::bool::weighted(0.25))
        .prop_map(|(links, worktree, needs_temp, is_slow)| Layout { links, worktree, needs_temp, is_slow })
}

/// Returns the checkout to measure.
fn build(layout: &Layout) -> Repo {
    let main = project(
        "",
        &[(
            ".gitignore",
            indoc! {"
                *.bin
                test_idea.py
                trees/
            "},
        )],
    );
    for folder in ["data", "uploads", "../shared"] {
        main.write(&[(&format!("{folder}/kept.bin"), "the only copy"), (&format!("{folder}/test_idea.py"), "")]);
    }
    let mut repo = main.clone();
    if let Some(worktree) = layout.worktree {
        main.git(&format!("worktree add {}", main.outside(worktree).display()));
        repo = main.at(main.outside(worktree));
    }
    let mut made = Vec::new();
    let mut make = |standings: &[RootKind]| {
        for (place, link) in layout.links.iter().filter(|(_, link)| standings.contains(&link.root_kind)) {
            let path = repo.root.join(place);
            let is_taken = path.symlink_metadata().is_ok() || path.parent().unwrap().is_symlink();
            if !is_taken {
                let depth = path.strip_prefix(repo.outside("")).unwrap().components().count() - 1;
                let start = if link.is_absolute { repo.outside("") } else { PathBuf::from("../".repeat(depth)) };
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                symlink(start.join(link.target), &path).unwrap();
                made.push((*place, link.root_kind));
            }
        }
        made.clone()
    };

    let on_the_base = make(&[RootKind::OnlyOnTheBase]);
    repo.commit(&[("src/shop/a.py", &CODE.replace("ARMED", "None"))]).git("tag base");
    for (place, _) in on_the_base {
        fs::remove_file(repo.root.join(place)).unwrap();
        repo.write(&[(&format!("{place}/README"), ""), (&format!("{place}/kept.bin"), "the branch's own")]);
    }
    make(&[RootKind::Committed]);
    let mut places: Vec<String> = layout.links.keys().map(|place| (*place).to_owned()).collect();
    places.extend(TARGETS.map(|target| repo.outside(target).display().to_string()));
    let need = if layout.needs_temp { "open(os.environ['SCRATCH'] + '/shared/kept.bin', 'a').close()" } else { "" };
    let test = formatdoc! {"
        import os
        from shop.a import sweep

        def test_sweep():
            sweep({places:?})
            {need}
    "};
    repo.commit(&[("src/shop/a.py", &CODE.replace("ARMED", "False")), ("tests/test_a.py", &test)]);
    let all = make(&[RootKind::Untracked, RootKind::Ignored]);
    let ignored = all.iter().filter(|(_, root_kind)| *root_kind == RootKind::Ignored);
    main.write(&[(".git/info/exclude", &ignored.map(|(place, _)| format!("/{place}\n")).collect::<String>())]);
    repo.write(&[("touchstone.toml", "base_branches = ['before']")]).git("branch before base");
    repo
}

/// Each path's mode and content, and each file's time. Records are Touchstone's own.
fn everything_below(path: &Path, found: &mut BTreeMap<PathBuf, String>) {
    let data = path.symlink_metadata().unwrap();
    let content = if data.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|inner| !inner.ends_with(".git/touchstone")).for_each(|inner| everything_below(&inner, found));
        String::new()
    } else if data.is_symlink() {
        format!("{:?}", fs::read_link(path).unwrap())
    } else if path.to_string_lossy().contains(".git/objects") {
        // Git renews the time of an object whenever it is asked to store the same again.
        data.len().to_string()
    } else {
        format!("{:?} {:?}", data.modified().unwrap(), fs::read(path).unwrap())
    };
    found.insert(path.to_owned(), format!("{:o} {content}", data.mode()));
}

/// The paths that a check changes.
fn changed_by(layout: &Layout) -> Vec<PathBuf> {
    let repo = build(layout);
    let state = || {
        let mut found = BTreeMap::new();
        everything_below(&repo.outside(""), &mut found);
        found
    };
    let before = state();
    repo.text("check --gate crap,regression,behaviors").says("regression: pass");
    let statuses = repo.run(if layout.is_slow { "mutate --slow" } else { "mutate" }).rows("mutants", "status");
    assert!(matches!(&statuses[..], [status] if status != "uncovered"), "{statuses:?}");
    let after = state();
    let mut changed: Vec<PathBuf> = before.keys().chain(after.keys()).cloned().collect();
    changed.retain(|path| before.get(path) != after.get(path));
    changed
}

#[test]
fn nothing_outside_the_cache_changes() {
    let cases = std::env::var("PROPTEST_CASES").map_or(10, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(16),
        max_shrink_iters: 8,
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&layouts(), |layout| {
        let mut changed = changed_by(&layout);
        // Tests that need the temporary folder open their part of it to mutants, but not the checkouts there.
        changed.retain(|path| !(layout.needs_temp && path.to_string_lossy().contains("/shared")));
        prop_assert_eq!(changed, Vec::<PathBuf>::new());
        Ok(())
    });
    outcome.unwrap();
}
