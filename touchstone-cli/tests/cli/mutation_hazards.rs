//! Mutants that misbehave, and tests that could hide a killer or invent one.

use std::time::Duration;

use indoc::{formatdoc, indoc};

use crate::mutation::both_ways;
use crate::repo::{ADD, Repo, Run};

const SLOW: &str = "func TestSlow(t *testing.T) { time.Sleep(400 * time.Millisecond); os.CreateTemp(os.Getenv(\"SCRATCH\"), \"slow\") }";

fn branch(code: &str, tests: &str) -> Repo {
    let repo = Repo::new(&[]).with_writable_scratch();
    repo.commit(&[("a.go", code), ("a_test.go", tests)]);
    repo
}

/// The status of the one mutant that turns `ok` false, when that sends the function into `misbehaviour`.
fn misbehaving(misbehaviour: &str) -> (Repo, String) {
    let code = |value| {
        formatdoc! {"
            func F() {{
            \tok := {value}
            \tif !ok {{
            \t\t{misbehaviour}
            \t}}
            }}"}
    };
    let repo = Repo::new(&[("a.go", &code("false")), ("a_test.go", "func TestF(t *testing.T) { F() }")])
        .with_writable_scratch();
    let status = repo.commit(&[("a.go", &code("true"))]).run("mutate --base main").rows("mutants", "status").concat();
    (repo, status)
}

fn slow_runs(repo: &Repo) -> usize {
    let names = std::fs::read_dir(repo.outside("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with("slow")).count()
}

fn statuses(run: &Run) -> Vec<String> {
    run.rows("mutants", "status killed_by")
}

#[test]
fn a_mutant_that_never_ends_is_a_timeout() {
    let endless = [
        "for n := 0; ; n++ {}",
        "time.Sleep(time.Hour)",
        "select {}",
        "for range time.Tick(1) { os.Stdout.WriteString(strings.Repeat(\"\\xff\", 1<<20)) }",
        "var kept []string; for range time.Tick(1) { kept = append(kept, strings.Repeat(\"x\", 1<<22)) }",
    ];
    for misbehaviour in endless {
        assert_eq!(misbehaving(misbehaviour).1, "timeout", "{misbehaviour}");
    }
}

#[test]
fn a_mutant_that_only_takes_longer_survives() {
    for misbehaviour in ["for n := 0; n < 3_000_000; n++ {}", "time.Sleep(time.Second)"] {
        assert_eq!(misbehaving(misbehaviour).1, "survived", "{misbehaviour}");
    }
}

#[test]
fn a_deadlock_beside_c_code_is_seen_and_a_lock_that_is_released_is_none() {
    let locked = "_ = net.IPv4len; var lock sync.Mutex; lock.Lock()";
    let late = "time.AfterFunc(3*time.Second, func() { os.Create(os.Getenv(\"SCRATCH\") + \"/late\") })";
    let (repo, status) = misbehaving(&format!("{locked}; {late}; lock.Lock()"));
    assert_eq!((&*status, repo.outside("late").exists()), ("timeout", false));
    let release = "go func() { time.Sleep(time.Second); lock.Unlock() }()";
    assert_eq!(misbehaving(&format!("{locked}; {release}; lock.Lock()")).1, "survived");
}

#[test]
fn a_test_that_is_red_on_the_base_costs_no_worker() {
    let tests = "func TestRed(t *testing.T) { t.Fail() }\n\
        func TestAdd(t *testing.T) { Add(1, 1); os.Create(os.Getenv(\"SCRATCH\") + \"/worker\" + os.Getenv(\"TOUCHSTONE_WORKER\")); time.Sleep(50 * time.Millisecond) }";
    let repo = Repo::new(&[("a.go", ADD.1), ("a_test.go", tests)]);
    repo.commit(&[("a.go", "func Add(a, b int) int { return a + b + a + b }")])
        .run("mutate --base main --jobs 2")
        .exits(1);
    assert!(repo.outside("worker1").exists());
}

#[test]
fn a_crash_of_any_kind_is_a_kill() {
    for misbehaviour in ["os.Exit(0)", "F()", "go panic(1); time.Sleep(time.Second)"] {
        assert_eq!(misbehaving(misbehaviour).1, "killed", "{misbehaviour}");
    }
}

#[test]
fn no_child_outlives_its_mutant() {
    let (repo, status) = misbehaving("exec.Command(\"sh\", \"-c\", \"sleep 1; touch $SCRATCH/alive\").Start()");
    std::thread::sleep(Duration::from_millis(1500));
    assert_eq!((&*status, repo.outside("alive").exists()), ("survived", false));
}

#[test]
fn a_machine_that_slows_down_causes_no_timeout() {
    let test = "func TestAdd(t *testing.T) { Add(1, 1); if os.Mkdir(os.Getenv(\"SCRATCH\")+\"/busy\", 0o700) != nil && os.Getenv(\"TOUCHSTONE_CRASH\") == \"\" { time.Sleep(4500 * time.Millisecond) } }";
    let repo = branch(ADD.1, test);
    assert_eq!(repo.run("mutate --base main").rows("mutants", "status"), ["survived"; 2]);
}

#[test]
fn constants_cases_and_initialisers_are_judged() {
    let code = indoc! {"
        const Size = 4
        var half = divide(8)
        func divide(n int) int { return n }
        var _ = 1 / half
        func Name(n int) (s string) {
        \tswitch n {
        \tcase 7:
        \t\ts = \"x\"
        \t}
        \treturn
        }"};
    let run = both_ways(&branch(code, "func TestA(t *testing.T) { if Size != 4 || Name(7) != \"x\" { t.Fail() } }"));
    let rows = run.rows("mutants", "symbol operator status killed_by");
    for expected in [
        "Size number killed TestA",
        "divide return_value killed the set-up of ./",
        "Name number killed TestA",
        "half number survived null",
    ] {
        assert!(rows.contains(&expected.to_owned()), "{rows:?}");
    }
}

#[test]
fn a_killer_behind_a_cache_is_found_even_if_it_is_slow() {
    let code = "var Five = sync.OnceValue(func() int { a, b := len(\"aa\"), len(\"bbb\"); return a + b })";
    for pause in [0, 400] {
        let tests = formatdoc! {"
            func TestWarm(t *testing.T) {{ Five() }}
            func TestIdle(t *testing.T) {{ time.Sleep(20 * time.Millisecond) }}
            func TestRead(t *testing.T) {{ time.Sleep({pause} * time.Millisecond); if Five() != 5 {{ t.Fail() }} }}"};
        assert_eq!(statuses(&branch(code, &tests).run("mutate --base main")), ["killed TestRead"; 2]);
    }
}

#[test]
fn a_slow_test_that_cannot_notice_is_not_run_for_each_survivor() {
    let tests = format!("func TestAdd(t *testing.T) {{ Add(1, 1) }}\n{SLOW}");
    let repo = branch("func Add(a, b int) int { return a + b + a + b + a }", &tests);
    repo.run("mutate --base main").finds(1, &["survived Add"; 5]);
    assert_eq!(slow_runs(&repo), 2, "once with the others, and once alone");
}

#[test]
fn a_slow_test_is_not_run_again_to_find_a_parallel_test_or_a_collision() {
    let parallel = "func TestIdle(t *testing.T) { t.Parallel() }\n\
                    func TestAdd(t *testing.T) { t.Parallel(); time.Sleep(100 * time.Millisecond); Add(1, 1) }";
    let colliding = "func TestAdd(t *testing.T) { Add(1, 1); lock := os.Getenv(\"SCRATCH\") + \"/lock\"\n\
                     if os.Mkdir(lock, 0o700) != nil { t.FailNow() }; time.Sleep(50 * time.Millisecond); os.Remove(lock) }";
    // After a collision it is tried alone a second time.
    for (tests, most) in [(parallel, 2), (colliding, 3)] {
        let repo = branch("func Add(a, b int) int { return a + b + a + b }", &format!("{SLOW}\n{tests}"));
        repo.run("mutate --base main --jobs 2").finds(1, &["survived Add"; 4]);
        assert!(slow_runs(&repo) <= most, "{} runs beside {tests}", slow_runs(&repo));
    }
}

#[test]
fn a_test_that_needs_an_earlier_one_neither_invents_nor_misses_a_kill() {
    let tests = indoc! {"
        var ready bool
        func TestFirst(t *testing.T) { time.Sleep(300 * time.Millisecond); ready = true }
        func TestSecond(t *testing.T) { if Add(2, 0) != 2 || !ready { t.Fail() } }"};
    assert_eq!(statuses(&both_ways(&branch(ADD.1, tests))), ["killed TestSecond", "survived null"]);
}

#[test]
fn examples_parallel_tests_and_a_test_main_kill() {
    let suites = [
        (
            indoc! {"
                func ExampleAdd() {
                \tfmt.Println(Add(2, 3))
                \t// Output: 5
                }"},
            "ExampleAdd",
        ),
        (
            "func TestA(t *testing.T) { t.Parallel(); if Add(2, 3) != 5 { t.Fail() } }\nfunc TestB(t *testing.T) { time.Sleep(1e8) }",
            "TestA",
        ),
        (
            indoc! {"
                var sum int
                func TestMain(m *testing.M) { sum = Add(2, 3); os.Exit(m.Run()) }
                func TestA(t *testing.T) { if sum != 5 { t.Fail() } }"},
            "TestA",
        ),
    ];
    for (tests, killer) in suites {
        assert_eq!(
            branch(ADD.1, tests).run("mutate --base main").finds(0, &[]).rows("mutants", "killed_by"),
            [killer; 2]
        );
    }
}

#[test]
fn a_program_that_a_test_builds_and_runs_is_mutated_whatever_its_environment() {
    for environment in ["os.Environ()", "[]string{}"] {
        let test = format!(
            "func TestRun(t *testing.T) {{ binary := t.TempDir() + \"/sum\"; exec.Command(\"go\", \"build\", \"-o\", binary, \"../sum\").Run()\n\
             run := exec.Command(binary); run.Env = {environment}; if out, _ := run.Output(); string(out) != \"5\" {{ t.Fail() }} }}"
        );
        let repo = Repo::new(&[("e2e/run_test.go", &test)]);
        repo.commit(&[("sum/main.go", &format!("func main() {{ fmt.Print(Add(2, 3)) }}\n{}", ADD.1))]);
        assert_eq!(statuses(&repo.run("mutate --base main")), ["killed TestRun"; 2], "{environment}");
    }
}

#[test]
fn a_test_that_the_harness_upsets_gives_no_false_kill_and_hides_no_true_one() {
    let tests = "func TestSource(t *testing.T) { text, _ := os.ReadFile(\"a.go\"); if len(text) > 99 || Add(2, 0) != 2 { t.Fail() } }";
    assert_eq!(statuses(&both_ways(&branch(ADD.1, tests))), ["killed TestSource", "survived null"]);
}

#[test]
fn a_flaky_test_gives_no_kill() {
    let tests = indoc! {"
        func TestFlaky(t *testing.T) { Add(1, 1); count := os.Getenv(\"SCRATCH\") + \"/count\"; runs, _ := os.ReadFile(count)
        os.WriteFile(count, append(runs, 'x'), 0o600); if len(runs)%3 != 0 { t.Fail() } }
        func TestCalm(t *testing.T) { Add(1, 1) }"};
    branch(ADD.1, tests)
        .run("mutate --base main --jobs 1")
        .finds(1, &["survived Add", "survived Add", "test_left_out TestFlaky"]);
}

#[test]
fn a_test_that_is_flaky_only_when_alone_gives_no_kill() {
    let tests = indoc! {"
        var warm bool
        func TestWarm(t *testing.T) { warm = true; time.Sleep(80 * time.Millisecond); if !Yes() { t.Fail() } }
        func TestCold(t *testing.T) { sum := Add(1, 1); if warm { return }
        if sum != 2 || os.Mkdir(os.Getenv(\"SCRATCH\") + \"/passed-once\", 0o700) != nil { t.Fail() } }"};
    branch(&format!("{}\nfunc Yes() bool {{ return true }}", ADD.1), tests)
        .run("mutate --base main --jobs 1")
        .finds(1, &["survived Add"; 2]);
}

#[test]
fn tests_that_collide_give_no_kill() {
    for folder in ["os.Getenv(\"SCRATCH\")", "\".\""] {
        let tests = format!(
            "func TestLock(t *testing.T) {{ Add(1, 1); lock := {folder} + \"/lock\"; if os.Mkdir(lock, 0o700) != nil {{ t.FailNow() }}\n\
             time.Sleep(50 * time.Millisecond); os.Remove(lock) }}"
        );
        branch("func Add(a, b int) int { return a + b + a + b }", &tests)
            .run("mutate --base main --jobs 2")
            .finds(1, &["survived Add"; 4]);
    }
}
