//! Whatever has run before, a reused record says what `--fresh` says.

use indoc::indoc;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::repo::{GO_MOD, Repo, Run};

/// It passes while the ignored file and the linked module agree, and is skipped if `QUICK` is set.
const TEST: &str = indoc! {r#"
    package m

    import ("os"; "testing"; "example.com/rates")

    func TestFee(t *testing.T) {
        if os.Getenv("QUICK") != "" {
            t.SkipNow()
        }
        if fee, _ := os.ReadFile("fee.local"); string(fee) != rates.Fee {
            t.Fail()
        }
    }
"#};
const SCOPES: [&str; 2] = ["", "--base main"];

#[derive(Debug, Clone)]
enum Step {
    IgnoredFile(u8),
    LinkedModule(u8),
    Marker(bool),
    Check { scope: usize, is_quick: bool },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        1 => (5..7u8).prop_map(Step::IgnoredFile),
        1 => (5..7u8).prop_map(Step::LinkedModule),
        1 => any::<bool>().prop_map(Step::Marker),
        3 => (0..SCOPES.len(), any::<bool>()).prop_map(|(scope, is_quick)| Step::Check { scope, is_quick }),
    ]
}

fn take(step: &Step, repo: &Repo) {
    match *step {
        Step::IgnoredFile(fee) => drop(repo.write(&[("fee.local", &fee.to_string())])),
        Step::LinkedModule(fee) => drop(repo.write(&[("../rates/rates.go", &format!("const Fee = \"{fee}\""))])),
        Step::Marker(true) => drop(repo.commit(&[(".mutation-gated", "")])),
        Step::Marker(false) => {
            repo.git("rm --ignore-unmatch .mutation-gated");
            repo.commit(&[]);
        }
        Step::Check { scope, is_quick } => {
            let [reused, fresh] = ["", "--fresh"].map(|option| {
                let line = format!("--format=json check --gate regression,tamper,behaviors {} {option}", SCOPES[scope]);
                let run =
                    Run::from(repo.touchstone(&line).env("QUICK", if is_quick { "1" } else { "" }).output().unwrap());
                (run.code, run.rows("findings", "id blocking"))
            });
            assert_eq!(reused, fresh, "{step:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_reused_record_equals_a_fresh_run(steps in prop::collection::vec(step(), 10)) {
        let manifest = format!("{GO_MOD}require example.com/rates v0.0.0\nreplace example.com/rates => ../rates\n");
        let repo = Repo::new(&[("go.mod", &manifest), (".gitignore", "*.local\n"), (".mutation-gated", "")]);
        repo.write(&[("../rates/go.mod", "module example.com/rates\n")]).commit(&[("fee_test.go", TEST)]);
        let passing = Step::Check { scope: 0, is_quick: false };
        // Whatever is drawn, there is a record of a pass that must not be reused.
        let opening = [Step::IgnoredFile(5), Step::LinkedModule(5), passing.clone(), Step::LinkedModule(6), passing];
        for step in opening.iter().chain(&steps) {
            take(step, &repo);
        }
    }
}
