//! Commands built at random are run in the real bash, and the hook has to have foreseen what they call.

use indoc::indoc;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::hooked::{MARKERS, cloned, path_with};

const GUARDED: [&str; 7] = [
    "git commit -m x",
    "git -C . -c a=b commit",
    "\"git\" 'com'mit",
    "git >/dev/null commit",
    "git push origin work:main",
    "gh pr create --body ' --draft '",
    "g\\h pr new",
];
const HARMLESS: [&str; 7] = [
    "git log --grep commit",
    "git commit-graph write",
    "git push origin work",
    "gh pr create -d",
    "echo git commit",
    "echo 'gh pr create'",
    "true",
];
const WRAPPERS: [&str; 9] =
    ["", "env A=1", "env -u A", "command", "timeout 9", "nice -n 1", "stdbuf -o L", "env nohup", "xargs -I% -a go.mod"];
/// `{}` is a script as it stands, `{'}` and `{"}` the script as one word, and `{2}` a second script. The last five are data.
const FRAMES: [&str; 30] = [
    "{}\n{2}",
    indoc! {"
        { {}
        }; { {2}
        }"},
    indoc! {"
        { {}
        } && { {2}
        }"},
    indoc! {"
        ! { {}
        } || { {2}
        }"},
    indoc! {"
        { {}
        } | { cat; {2}
        }"},
    "( {}\n)",
    "{ {}\n} & wait",
    indoc! {"
        if { {}
        }; then {2}
        fi"},
    "if false; then :; else {}\nfi",
    "for i in 1 2; do {}\ndone",
    "while :; do {}\nbreak; done",
    "case a in a) {}\n;; esac",
    "f() { {}\n}; f",
    "sh -c {'}",
    "bash -c {\"}",
    "env B=2 bash -o pipefail -c {'}",
    "eval {'}",
    "eval {\"}",
    ": \"$(eval {'})\"",
    "V=$(sh -c {'})",
    "cat <(eval {'})",
    "bash <<< {'}",
    "S={'}; eval \"$S\"",
    "sh -c 'eval \"$1\"' sh {'}",
    "cd .. && cd repo && { {}\n}",
    "echo {'}",
    ": {\"}",
    "cat <<< {'}",
    "V={'}",
    "git log --grep {'}",
];

fn scripts() -> impl Strategy<Value = String> {
    let command = prop_oneof![1 => select(&GUARDED[..]), 2 => select(&HARMLESS[..])];
    let leaf = (select(&WRAPPERS[..]), command).prop_map(|(wrapper, command)| format!("{wrapper} {command}"));
    leaf.prop_recursive(3, 8, 2, |inner| {
        (select(&FRAMES[..]), inner.clone(), inner).prop_map(|(frame, one, two)| {
            let single = format!("'{}'", one.replace('\'', r"'\''"));
            let double = format!("\"{}\"", one.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$"));
            let slots = [("{}", &one), ("{2}", &two), ("{'}", &single), ("{\"}", &double)];
            let marked = slots
                .iter()
                .enumerate()
                .fold(frame.to_owned(), |text, (n, (slot, _))| text.replace(slot, &format!("§{n}")));
            slots.iter().enumerate().fold(marked, |text, (n, (_, value))| text.replace(&format!("§{n}"), value))
        })
    })
}

#[test]
fn the_hook_refuses_exactly_the_commands_in_which_bash_makes_a_guarded_call() {
    let repo = cloned(&MARKERS);
    let record = r#"case "$*" in commit | 'commit -m x' | '-C '*' commit' | 'push '*:main | 'pr new' | 'pr create --body'*) : >"$SCRATCH/called" ;; esac"#;
    ["git", "gh"].iter().for_each(|program| repo.script(&format!("../recording/{program}"), record));
    let cases = std::env::var("PROPTEST_CASES").map_or(300, |cases| cases.parse().unwrap());
    let config = Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&scripts(), |script| {
        repo.command("bash", "-c").arg(&script).env("PATH", path_with(&repo, "recording")).output().unwrap();
        let (was_called, run) = (std::fs::remove_file(repo.outside("called")).is_ok(), repo.bash(&script));
        prop_assert_eq!(run.decision(), if was_called { "deny" } else { "allow" }, "{}", run.text);
        Ok(())
    });
    outcome.unwrap();
}
