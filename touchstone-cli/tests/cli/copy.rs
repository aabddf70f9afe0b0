//! The private copy is true to the checkout, and its cache is the user's alone.
//!
//! Most of these look at the copy with a line under `## Checks`, which needs no toolchain.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use indoc::indoc;

use crate::php;
use crate::python::{self, project};
use crate::repo::{ADD, ADD_TEST, Repo, Run};

/// A repository whose one check runs `../look.sh` in the copy.
fn looking(files: &[(&str, &str)]) -> Repo {
    let check = (
        "AGENTS.md",
        indoc! {"
            ## Checks
            ```
            sh -ex \"$SCRATCH/look.sh\"
            ```
        "},
    );
    Repo::new(&[&[check], files].concat())
}

#[track_caller]
fn holds_in_the_copy(repo: &Repo, script: &str) {
    fs::write(repo.outside("look.sh"), script).unwrap();
    repo.run("check --gate checks --fresh").finds(0, &[]);
}

fn link(repo: &Repo, path: &str, target: impl AsRef<Path>) {
    let path = repo.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

fn with_cache(repo: &Repo, cache: &Path, line: &str) -> Run {
    repo.touchstone(line).env("TOUCHSTONE_CACHE_DIR", cache).output().unwrap().into()
}

#[test]
fn git_gives_the_checkouts_answers_and_a_test_changes_only_the_copys_repository() {
    let repo = looking(&[]);
    repo.git("tag --annotate --message=First v1");
    repo.git("remote add origin ../nowhere.git");
    repo.commit(&[("notes.txt", "new")]);
    let described = repo.git("describe --dirty");
    let objects = repo.git("count-objects -v");
    let config = repo.read(".git/config");
    let before = repo.state();
    let script = format!(
        r#"
        test "$(git describe --dirty)" = {described}
        test "$(git branch --show-current)" = work
        test "$(git rev-parse --show-toplevel)" = "$PWD"
        test "$(git config remote.origin.url)" = ../nowhere.git
        test -z "$(git status --porcelain)"
        git commit --allow-empty --message=Inside
        git tag v2
        git tag --delete v1
        git branch --delete --force main
        git config user.name Other
        git gc --prune=now
        "#
    );
    // The second time shows that the first was undone.
    holds_in_the_copy(&repo, &script);
    holds_in_the_copy(&repo, &script);
    assert_eq!(repo.state(), before);
    assert_eq!(repo.git("count-objects -v"), objects);
    assert_eq!(repo.read(".git/config"), config);
}

#[test]
fn a_shallow_clone_and_sha_256_have_their_history_too() {
    let repo = looking(&[]);
    repo.commit(&[]).git("switch main");
    repo.git("merge work");
    repo.git(&format!("clone --depth=1 file://{} ../shallow", repo.root.display()));
    holds_in_the_copy(&repo.at("../shallow"), "test $(git log --oneline | wc -l) = 1");

    repo.git("init --object-format=sha256 --initial-branch=main ../long");
    let long = repo.at("../long");
    holds_in_the_copy(long.commit(&[("AGENTS.md", &repo.read("AGENTS.md"))]), "git log");
}

#[test]
fn a_test_that_asks_for_a_tag_is_green_on_the_base_and_can_turn_red() {
    let code = r#"func Banner() string {
        tag, _ := exec.Command("git", "describe", "--tags", "--abbrev=0").Output()
        return "build " + string(tag)
    }"#;
    let test = r#"func TestBanner(t *testing.T) { if Banner() != "build v1\n" { t.Fail() } }"#;
    let repo = Repo::new(&[("a.go", code), ("a_test.go", test)]);
    repo.git("tag v1");
    repo.commit(&[("a.go", &code.replace("build ", "broken "))]);
    repo.run("check --base main --gate regression").finds(1, &["test_failed TestBanner"]);
}

#[test]
fn a_tag_that_one_mutant_makes_kills_no_other() {
    let tests = indoc! {"

        import subprocess
        from shop.cart import add

        def test_add():
            add(2, 3)
            subprocess.run(['git', 'tag', 'once'], check=True)
    "};
    let repo = project("", &[]);
    repo.commit(&[python::ADD, (python::ADD_TEST.0, tests)]);
    repo.run("mutate --base main").finds(1, &["survived add"; 2]);
}

#[test]
fn a_link_into_the_checkout_leads_into_the_copy_and_one_out_of_it_resolves() {
    let repo = looking(&[(".gitignore", "ignored/\nstorage/\n")]);
    repo.write(&[("storage/upload", "kept"), ("../shared/rate", "4")]);
    for folder in ["tracked", "ignored"] {
        link(&repo, &format!("{folder}/absolute"), repo.root.join("storage"));
        link(&repo, &format!("{folder}/around"), "../../repo/storage");
        link(&repo, &format!("{folder}/outside"), "../../shared");
    }
    repo.commit(&[]);
    let script = r#"
        for folder in tracked ignored; do
            test "$(cd -P $folder/absolute && pwd)" = "$PWD/storage"
            test "$(cd -P $folder/around && pwd)" = "$PWD/storage"
            test "$(cat $folder/outside/rate)" = 4
        done
        test -z "$(git status --porcelain)"
        rm tracked/absolute/upload
    "#;
    holds_in_the_copy(&repo, script);
    holds_in_the_copy(&repo, script);
    assert_eq!(repo.read("storage/upload"), "kept");
}

#[test]
fn a_worktrees_link_to_the_main_checkouts_data_becomes_a_copy_of_it() {
    let repo = looking(&[(".gitignore", "data/*\nlarge/*\n")]);
    repo.write(&[("data/rate", "4"), ("data/test_idea.py", "kept"), ("large/model", "")]);
    fs::File::create(repo.root.join("large/model")).unwrap().set_len(2 << 30).unwrap();
    repo.git("worktree add ../linked");
    let linked = repo.at("../linked");
    link(&linked, "data", repo.root.join("data"));
    link(&linked, "large", "../repo/large");
    for _ in 0..2 {
        holds_in_the_copy(&linked, "test ! -L data; test ! -L large; test $(cat data/rate) = 4; rm data/rate");
    }
    assert_eq!(repo.read("data/rate") + &repo.read("data/test_idea.py"), "4kept");
    assert!(repo.root.join("large/model").exists());
}

#[test]
fn a_link_on_the_base_takes_none_of_the_branchs_ignored_files() {
    let repo = Repo::unborn();
    repo.write(&[("../shared/app.db", "the only copy"), ("go.mod", crate::repo::GO_MOD), (".gitignore", "*.db")]);
    link(&repo, "store", repo.outside("shared"));
    repo.commit(&[]).git("switch --create work");
    repo.git("rm store");
    repo.commit(&[("store/README", ""), ("store/app.db", "scratch"), ADD, ADD_TEST]);
    repo.run("check --base main --gate behaviors").exits(0).says("unable to build");
    assert_eq!(repo.read("../shared/app.db"), "the only copy");
}

#[test]
fn node_modules_of_any_size_is_a_real_folder_whose_workspace_links_lead_into_the_copy() {
    for files in [1, 2100] {
        let repo = looking(&[(".gitignore", "node_modules\n"), ("packages/ui/index.txt", "")]);
        repo.write(&[("node_modules/.vite/old", ""), ("node_modules/@acme/tool/index.txt", "tool")]);
        for number in 0..files {
            repo.write(&[(&format!("node_modules/left/{number}"), "left")]);
        }
        link(&repo, "node_modules/ui", "../packages/ui");
        link(&repo, "node_modules/@acme/ui", repo.root.join("packages/ui"));
        let script = r#"
            test ! -L node_modules
            test "$(cat node_modules/left/0 node_modules/@acme/tool/index.txt)" = lefttool
            test "$(cd -P node_modules/ui && pwd)" = "$PWD/packages/ui"
            test "$(cd -P node_modules/@acme/ui && pwd)" = "$PWD/packages/ui"
            touch node_modules/.vite/new node_modules/new
        "#;
        holds_in_the_copy(&repo, script);
        assert!(!repo.root.join("node_modules/.vite/new").exists() && !repo.root.join("node_modules/new").exists());
    }
}

#[test]
fn a_file_is_checked_out_again_when_only_its_attributes_change() {
    let repo = looking(&[("a.txt", "a\n")]);
    holds_in_the_copy(&repo, "test $(wc -c <a.txt) = 2");
    holds_in_the_copy(repo.commit(&[(".gitattributes", "a.txt text eol=crlf")]), "test $(wc -c <a.txt) = 3");
}

#[test]
fn coverage_and_verdicts_are_the_same_under_every_conversion() {
    let header = |comment: &str| format!("{comment} $Id$ of a file with a long head\n").repeat(40);
    let go = format!(
        "package m\n{}func Fee(n int) int {{\n\tif n > 1 {{\n\t\treturn 7\n\t}}\n\treturn len(\"$Id$\") * n\n}}\n",
        header("//")
    );
    let python = format!("{}def fee(n):\n    if n > 1:\n        return 7\n    return len('$Id$') * n\n", header("#"));
    let php = php::source(&format!(
        "{}final class Cart {{\nstatic function fee($n) {{\nif ($n > 1) {{\nreturn 7;\n}}\nreturn strlen('$Id$') * $n;\n}}\n}}",
        header("//")
    ));
    let php_test = php::test_class("function testFee() { $this->assertSame(7, Cart::fee(2)); }");
    let measured = |attributes: &str| {
        let repo = project("", &[("go.mod", crate::repo::GO_MOD)]);
        php::install(&repo, 9);
        repo.git("config filter.banner.clean cat");
        repo.script("../smudge", "sed 3G");
        repo.git(&format!("config filter.banner.smudge {}", repo.outside("smudge").display()));
        repo.commit(&[
            (".gitattributes", attributes),
            ("fee.go", &go),
            ("fee_test.go", "func TestFee(t *testing.T) { if Fee(2) != 7 { t.Fail() } }"),
            ("src/shop/fee.py", &python),
            ("tests/test_fee.py", "from shop.fee import fee\ndef test_fee(): assert fee(2) == 7\n"),
            ("src/Cart.php", &php),
            ("tests/CartTest.php", &php_test),
        ]);
        let run = repo.run("check --base main --gate crap,mutation").exits(1);
        [
            run.rows("functions", "path coverage"),
            run.rows("mutants", "id line status"),
            run.rows("findings", "id detail"),
        ]
    };
    let plain = measured("");
    assert_eq!(plain[0].len(), 3);
    for attributes in ["* text eol=crlf", "* ident", "[fC]e*.* filter=banner\nCart.php filter=banner"] {
        assert_eq!(measured(attributes), plain, "{attributes}");
    }
}

#[test]
fn untracked_files_stay_out_of_the_users_repository_and_a_report_of_them_can_be_shown() {
    let repo = Repo::new(&[]);
    let objects = repo.write(&[ADD, ADD_TEST, ("dump.sql", "secret")]).git("count-objects -v");
    let report = repo.run("check").exits(0).text;
    repo.run("metrics").exits(0);
    repo.run("doctor").exits(0);
    assert_eq!(repo.git("count-objects -v"), objects);
    repo.write(&[("../report.json", &report)]).text("--format stryker show ../report.json").says("a + b");
}

#[test]
fn the_cache_is_private_and_keeps_nothing_of_a_repository_that_is_gone() {
    let secret = ("src/shop/local.py", "TOKEN = 'made-up-token'\n");
    let repo = project("", &[(".git/info/exclude", "local.py"), ("conftest.py", "import shop.local\n")]);
    repo.write(&[secret, python::ADD, python::ADD_TEST, ("dump.sql", "made-up-token")]);
    let cache = repo.outside("cache");
    with_cache(&repo, &cache, "check --gate crap,mutation").exits(0);
    assert_eq!(cache.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    let other = Repo::new(&[]);
    let holders = || Run::from(other.command("grep", "-rl made-up-token").arg(&cache).output().unwrap()).text;
    with_cache(&other, &cache, "check --gate size").exits(0);
    assert!(holders().contains("local.py\n") && holders().contains(".pyc\n"), "{}", holders());
    fs::remove_dir_all(&repo.root).unwrap();
    with_cache(&other, &cache, "check --gate size").exits(0);
    assert_eq!(holders(), "");
}

#[test]
fn the_cache_may_lie_inside_the_repository() {
    for ignored in [".cache/", ""] {
        let repo = Repo::new(&[(".gitignore", ignored)]);
        let before = repo.write(&[ADD, ADD_TEST]).git("status --porcelain");
        let cache = repo.root.join(".cache/touchstone");
        for _ in 0..2 {
            with_cache(&repo, &cache, "check --fresh").exits(0).says("size: pass (2 lines in 1 file)");
        }
        assert_eq!(repo.git("status --porcelain"), before);
        assert_eq!(Run::from(repo.command("find", ".cache -name copies").output().unwrap()).text.lines().count(), 1);
    }
}

#[test]
fn a_folder_that_a_test_leaves_read_only_stops_no_later_run() {
    let repo = looking(&[(".gitignore", "out/\n"), ("docs/a.txt", "")]);
    repo.write(&[("../look.sh", "test ! -e out; mkdir -p out/in; touch out/in/a; chmod 0 out/in; chmod 555 out docs")]);
    // Root may remove anything, so it hands the repository to a user who may not.
    let as_a_user = r#"
        cp "$0" ../touchstone
        if [ "$(id -u)" = 0 ]; then
            chown -R 65534 "$SCRATCH"
            set -- setpriv --reuid=65534 --regid=65534 --clear-groups
        fi
        export HOME=$SCRATCH TOUCHSTONE_CACHE_DIR=$SCRATCH/cache
        "$@" ../touchstone check --gate checks && "$@" ../touchstone check --gate checks --fresh
    "#;
    let ended = repo.command("sh", "-c").args([as_a_user, env!("CARGO_BIN_EXE_touchstone")]).output().unwrap();
    assert_eq!(Run::from(ended).exits(0).text.matches("checks: pass").count(), 2);
}

#[test]
fn twenty_thousand_ignored_files_are_there() {
    let folder = "assets/generated/thumbnails/by-product";
    let repo = looking(&[(".gitignore", "*.thumb"), (&format!("{folder}/README"), "")]);
    for number in 0..20_000 {
        fs::File::create(repo.root.join(format!("{folder}/product-{number:06}.thumb"))).unwrap();
    }
    holds_in_the_copy(&repo, &format!("test $(ls {folder} | wc -l) = 20001"));
}

#[test]
fn a_nested_empty_repository_and_a_file_outside_a_sparse_cone_stop_nothing() {
    let repo = Repo::new(&[("a/notes.txt", "one\n"), ("b/notes.txt", "one\n")]);
    repo.git("sparse-checkout set --cone a");
    repo.git("init scratch");
    repo.write(&[("a/notes.txt", "one\ntwo\n"), ("c/notes.txt", "new\n")]);
    repo.text("check --gate size").exits(0).says("2 lines in 2 files");
}

#[test]
fn a_long_or_odd_temporary_folder_keeps_the_fast_path() {
    let repo = project("", &[]);
    repo.commit(&[python::ADD, (python::ADD_TEST.0, "def test_nothing(): pass\n")]);
    for name in ["folder-".repeat(16).as_bytes(), b"caf\xe9", b"two\nlines"] {
        let temp = repo.outside("").join(OsStr::from_bytes(name));
        fs::create_dir(&temp).unwrap();
        let ended = repo.touchstone("mutate --base main --fresh").env("TMPDIR", temp).output().unwrap();
        // The slow way would call them survivors.
        Run::from(ended).exits(1).says("2 uncovered");
    }
}

#[test]
fn paths_that_are_not_utf_8_are_measured() {
    let repo = project("", &[(".gitignore", "*.local\n")]);
    let test = r"
import runpy
add = runpy.run_path('caf\udce9/cart.py')['add']

def test_add():
    assert add(2, 0) == int(open(b'caf\xe9/\xe8.local').read())
";
    let folder = repo.root.join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("cart.py"), python::ADD.1).unwrap();
    fs::write(folder.join(OsStr::from_bytes(b"\xe8.local")), "2").unwrap();
    repo.commit(&[(python::ADD_TEST.0, test)]);
    let moved = repo.at(repo.outside("").join(OsStr::from_bytes(b"d\xe9p\xf4t")));
    fs::rename(&repo.root, &moved.root).unwrap();

    let run = moved.run("check --base main --gate crap,behaviors,mutation").finds(1, &["survived add"]);
    assert_eq!(run.rows("functions", "path coverage"), [r"caf\xE9/cart.py 1.0"]);
}

#[test]
fn control_characters_in_a_path_stay_text() {
    let repo = Repo::new(&[]);
    repo.commit(&[("a\x1b[2J\ndeadcode: pass.py", "def fee(): return 5\n"), ("b\x07\nsize: pass.rs", "")]);
    for line in ["check --base main", "mutate --base main --list", "metrics", "--format markdown check --base main"] {
        let text = repo.text(line).says("pass.py").text;
        assert!(!text.contains(['\x1b', '\x07']), "{line}: {text}");
        assert!(!text.contains("\ndeadcode: pass.") && !text.contains("\nsize: pass."), "{line}: {text}");
    }
}

#[test]
fn a_test_that_notices_any_edit_kills_no_mutant() {
    let tests = indoc! {"

        import subprocess
        from shop.cart import add

        def test_add():
            add(2, 3)

        def test_the_tree_is_clean():
            assert not subprocess.check_output(['git', 'status', '--porcelain', '--untracked-files=no'])
    "};
    let repo = project("", &[]);
    repo.commit(&[python::ADD, ("tests/test_cart.py", tests)]);
    for way in ["", "--slow"] {
        let run = repo.run(&format!("mutate --base main --fresh {way}")).exits(1);
        assert_eq!(run.rows("mutants", "status"), ["survived", "survived"], "{}", run.text);
    }
}
